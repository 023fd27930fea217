"""Where in the user's own files a piece of running code was written."""

import linecache
import sys
import sysconfig
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from statesearch.core.annotations import per_class
from statesearch.core.errors import RuleError


class Place(NamedTuple):
    path: str
    line: int
    column: int | None = None  # from 1
    text: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}{f':{self.column}' if self.column else ''}"


Locator = Callable[[int, int], Place | None]
"""From a line (from 1) and UTF-8 column offset of generated code to where the user wrote it, if they did."""

_sources: dict[str, tuple[str, Locator | None]] = {}
PACKAGE = str(Path(__file__).parent.parent / "_")[:-1]
IMPORTED_AT = time.time()
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def register_source(filename: str, text: str, locate: Locator | None = None) -> None:
    """Make the text of code given to `compile` known to tracebacks and to the compiled engine."""
    # With no modification time, linecache never replaces the entry from disk.
    linecache.cache[filename] = (len(text), None, [line + "\n" for line in text.split("\n")], filename)
    _sources[filename] = text, locate


def registered_sources() -> dict[str, tuple[str, Locator | None]]:
    return dict(_sources)


def user_place(filename: str, line: int, offset: int = 0) -> Place | None:
    """The user's place for a position in code; None for code that is ours or Python's."""
    if locate := _sources.get(filename, ("", None))[1]:
        return locate(line, offset)
    standard = filename.startswith(_STANDARD_LIBRARY) and "site-packages" not in filename
    if standard or filename.startswith((PACKAGE, "<frozen")):
        return None
    return Place(filename, line, None, linecache.getline(filename, line).strip())


def is_users(filename: str) -> bool:
    """Is it neither ours, nor Python's, nor an installed library's?"""
    return not filename.startswith((PACKAGE, _STANDARD_LIBRARY, "<frozen")) and (
        "site-packages" not in filename or "statesearch" in filename.rpartition("site-packages")[2]
    )


@per_class
def is_users_class(cls: type) -> bool:
    """Judged by its module, which in a notebook has no file."""
    if file := getattr(sys.modules.get(cls.__module__), "__file__", None):
        return is_users(file)
    return cls.__module__.partition(".")[0] not in sys.stdlib_module_names


def place_of(error: BaseException) -> Place | None:
    """The innermost line of the user's code that the exception passed through."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if place := user_place(frame.filename, frame.lineno or 0, frame.colno or 0):
            return place
    return None


def describe_exception(error: BaseException) -> str:
    """An exception from the user's code as `file:line: what`, with the line itself below."""
    ours = type(error).__module__.startswith("statesearch.")
    what = str(error) if ours else f"{type(error).__name__}: {error}".removesuffix(": ")
    place = place_of(error)
    if place is None:
        return what
    return f"{place}: {what}" + (f"\n    {place.text}" if place.text else "")


def as_rule_error(error: Exception) -> RuleError:
    return RuleError(describe_exception(error), kind=error.kind if isinstance(error, RuleError) else "error")


class users_code:
    """An exception in here is a fault in the rules, unless it is of a class that may pass."""

    def __init__(self, *passing: type[Exception]) -> None:
        self.passing = passing

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, self.passing):
            raise as_rule_error(error) from error
