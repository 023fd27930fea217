"""From the IR to machine code. No other package knows of LLVM."""
