"""Holding Python rules to the time limit, even while they are inside one endless call."""

import ctypes
import threading
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

from statesearch.strategies.loops import Cancelled

T = TypeVar("T")
_GRACE = 0.5  # seconds for an expansion to end by itself, which leaves a better bound


class _Overdue(BaseException):
    """Not an `Exception`, so that the rules' own handlers let it through."""


def before_deadline(work: Callable[[], T], deadline: float) -> T:
    seconds = max(0, deadline - perf_counter()) + _GRACE
    if seconds > threading.TIMEOUT_MAX:
        return work()
    thread, lock, working = ctypes.c_ulong(threading.get_ident()), threading.Lock(), True

    def interrupt() -> None:
        with lock:
            if working:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Overdue))

    timer = threading.Timer(seconds, interrupt)
    timer.daemon = True
    try:
        try:
            timer.start()
            return work()
        finally:
            with lock:
                working = False
            timer.cancel()  # a Python call, so an exception that is already on its way arrives here
    except _Overdue:
        raise Cancelled("time_limit") from None
