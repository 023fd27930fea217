"""Python's operators, on each kind of value."""
