"""The search strategies, and the plain Python loops that are their readable reference."""
