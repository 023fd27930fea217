"""Which Python the rules may use."""
