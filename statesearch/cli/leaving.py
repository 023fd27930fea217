"""The end of the process, which loses nothing that the rules wrote and spends no time on tidying memory."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_WRITERS = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def _flush_files() -> bool:
    """Python may drop the buffer of a file that a module left open. Returns whether there is such a file."""
    found = False
    for file in [thing for thing in gc.get_objects() if issubclass(type(thing), _WRITERS)]:
        with suppress(OSError, ValueError):
            if file.writable():
                file.flush()
                found |= file.fileno() > 2
    return found


@contextmanager
def leaving_quickly() -> Iterator[None]:
    """Enter this before the user's code is loaded, so that its exit handlers run first."""
    exit_code: int | None = None

    def leave() -> None:
        has_open_files = _flush_files()
        if exit_code is not None:
            os._exit(exit_code)
        if not has_open_files:
            gc.freeze()  # the last collections would add up to a fifth to a short command

    atexit.register(leave)
    try:
        yield
    except SystemExit as end:
        compilation = sys.modules.get("statesearch.run.compilation")
        if compilation and compilation.running and isinstance(end.code, int):
            atexit.unregister(compilation.let_llvm_finish)  # Python won the race, so do not wait for LLVM
            exit_code = end.code
        raise
