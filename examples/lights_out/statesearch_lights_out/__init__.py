"""Lights Out, a puzzle for statesearch."""
