"""From the source of a function to the IR: scopes, and the walk over the syntax."""
