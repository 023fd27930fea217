"""Running a search: engines, limits, verdicts, workers and the tree recorder."""
