"""Breaking into Python rules from another thread, even while they are inside one endless call."""

import atexit
import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from statesearch.core.collector import without_collector
from statesearch.search.loops import Cancelled

T = TypeVar("T")
_SECOND_TRY = 0.5  # seconds, since Python swallows an exception that lands in a finalizer
_ROUND = 0.025  # seconds between looks


class _Overdue(BaseException):
    """Not an `Exception`, so that the rules' own handlers let it through."""


class _Watchdog:
    """One thread for the whole process, since starting one for each search would slow a large batch."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.watches: set[Callable[[], None]] = set()
        self.lock, self.is_dismissed = threading.Lock(), threading.Event()
        self.thread: threading.Thread | None = None

    def add(self, look: Callable[[], None]) -> None:
        with self.lock:
            self.watches.add(look)
            if not (self.thread and self.thread.is_alive()):
                self.thread = threading.Thread(target=self._patrol, name="statesearch-watchdog", daemon=True)
                self.thread.start()

    def remove(self, look: Callable[[], None]) -> None:
        with self.lock:
            self.watches.discard(look)

    def dismiss(self) -> None:
        """At exit. A live thread keeps our caches of classes, so the user's objects would miss `__del__`."""
        if (thread := self.thread) and not self.watches:
            self.is_dismissed.set()
            thread.join(_SECOND_TRY)
            self.is_dismissed.clear()

    def _patrol(self) -> None:
        idle_rounds = 0
        while not self.is_dismissed.wait(_ROUND):
            with self.lock:
                idle_rounds = 0 if self.watches else idle_rounds + 1
                if idle_rounds > 40:
                    self.thread = None
                    return
                self._look()

    def _look(self) -> None:
        """In a frame of its own, so that the thread keeps no finished search alive."""
        for look in list(self.watches):
            look()


_watchdog = _Watchdog()
atexit.register(_watchdog.dismiss)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_watchdog.reset)


def watching(work: Callable[[], T], look: Callable[[], None]) -> T:
    """Do the work, while another thread calls `look` now and then."""
    try:
        _watchdog.add(look)
        return work()
    finally:
        try:
            _watchdog.remove(look)  # a Python call, so an exception that is already on its way arrives here
        finally:
            _watchdog.watches.discard(look)  # in case that was Ctrl-C, and came first


def until_overdue(work: Callable[[], T], is_overdue: Callable[[], Exception | bool] | None) -> T:
    """Raises `Cancelled` once it is overdue, or the exception that `is_overdue` gives to say so."""
    if is_overdue is None:
        return work()
    thread, struck = threading.get_ident(), -_SECOND_TRY
    why: Exception | bool = False

    def look() -> None:
        nonlocal struck, why
        if time.perf_counter() > struck + _SECOND_TRY and (answer := is_overdue()):
            struck, why = time.perf_counter(), answer
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Overdue))

    try:
        # The collector runs finalizers, which would report the exception on standard error.
        return without_collector(lambda: watching(work, look))
    except _Overdue:
        raise why if isinstance(why, Exception) else Cancelled("time_limit") from None
