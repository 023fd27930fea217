"""Flood-It, a puzzle for statesearch."""
