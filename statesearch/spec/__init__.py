"""Problem files and plugins: from what a user names to a `Problem`."""
