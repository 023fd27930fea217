"""What all lowering works with: the context, memory, and values that meet or convert."""
