"""Transformations of whole functions of the IR."""
