"""Child processes: they do not hear the terminal's Ctrl-C, and their parent ends them in good order."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any


@contextmanager
def children_with_safe_path() -> Iterator[None]:
    """Python started here imports nothing from the current folder, which may be a stranger's."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = before or "1"
    try:
        yield
    finally:
        if not before:
            os.environ.pop("PYTHONSAFEPATH", None)


@contextmanager
def children_deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started here inherit a blocked SIGINT. One that comes meanwhile reaches us afterwards."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def descendants() -> list[Any]:
    import psutil

    return psutil.Process().children(recursive=True)


def end_descendants(known: Iterable[Any] = ()) -> None:
    """End all child processes, and those `known` earlier, which may have lost their parent since."""
    import psutil

    for process in {*known, *descendants()}:
        with suppress(psutil.Error):
            process.terminate()  # not `kill`: multiprocessing's tracker must live to remove the semaphores
