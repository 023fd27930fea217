"""The compiled engine: rules lowered to machine code, run by Numba kernels."""
