"""The search loops in Numba. Imported only when the cache lacks their machine code."""
