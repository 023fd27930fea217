"""Compiling a kernel with Numba."""

from importlib import import_module

import numba

from statesearch.compiled.kernels.primitives import OPTIONS


def kernel_ir(name: str) -> str:
    """The LLVM IR of a kernel module, with its entry point called `kernel`."""
    function = import_module(f"{__package__}.{name}").kernel
    compiled = numba.cfunc("int64(int64)", **OPTIONS)(function)
    text: str = compiled.inspect_llvm()
    return text.replace(f'@"{compiled.native_name}"', "@kernel").replace(
        f"@{compiled.native_name}", "@kernel"
    )
