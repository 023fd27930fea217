"""Showing results and trees: terminal, Graphviz and HTML."""
