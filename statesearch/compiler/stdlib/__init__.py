"""The built-in functions, methods and modules that compile."""
