"""Pausing the garbage collector for work that makes many objects and little garbage."""

import gc
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_FROZEN_BY_PYTHON = 1000  # some versions start with a few hundred objects frozen


def without_collector(work: Callable[[], T], lasts: bool = False) -> T:
    """If what it makes `lasts`, that goes to the oldest generation without being walked twice on the way.

    So does all else, whose cycles then wait for a full collection, so this is for once in a process.
    """
    if not gc.isenabled():
        return work()
    try:
        gc.disable()
        return work()
    finally:
        if lasts and gc.get_freeze_count() < _FROZEN_BY_PYTHON:  # what the user froze must stay so
            gc.freeze()
            gc.unfreeze()
        gc.enable()
