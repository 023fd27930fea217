"""Starting worker processes that do not hear the terminal's Ctrl-C. Their parent ends them in good order."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker


@contextmanager
def children_deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started here inherit a blocked SIGINT. One that comes meanwhile reaches us afterwards."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
