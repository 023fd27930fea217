"""Python's built-ins, written in the Python that compiles. They are inlined, and never run."""
