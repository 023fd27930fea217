"""The typed intermediate representation: operands, instructions, blocks and functions."""
