"""Python's data as bytes: the layout of states, constant tables and parameters."""
