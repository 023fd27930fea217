"""Reading users' annotations. Since Python 3.14 that evaluates them, and they may name what is not there."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import FunctionType, MethodType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def annotations_of(owner: Any) -> dict[str, Any]:
    """The annotations; all as text, if one of them cannot be evaluated."""
    try:
        return inspect.get_annotations(owner)
    except Exception:
        if sys.version_info >= (3, 14):
            from annotationlib import Format, get_annotations

            return get_annotations(owner, format=Format.STRING)
        raise


@contextmanager
def readable_annotations(function: Any) -> Iterator[None]:
    """For a library that takes `__annotations__` for granted."""
    annotate = getattr(function, "__annotate__", None)
    if annotate:
        function.__annotations__ = annotations_of(function)
    try:
        yield
    finally:
        if annotate:
            function.__annotate__ = annotate


def read_signature(function: Callable[..., Any], follow_wrapped: bool = True) -> inspect.Signature:
    """Its annotations are text, if one of them cannot be evaluated."""
    try:
        return inspect.signature(function, follow_wrapped=follow_wrapped)
    except Exception:
        if sys.version_info >= (3, 14):
            from annotationlib import Format

            return inspect.signature(function, follow_wrapped=follow_wrapped, annotation_format=Format.STRING)
        raise


def takes(function: Any, count: int) -> bool:
    """Can it be called with so many arguments? True if that cannot be told, as of many built-in functions."""
    is_method = type(function) is MethodType
    plain = function.__func__ if is_method else function
    if type(plain) is FunctionType and not plain.__dict__:  # a signature takes a hundred times as long
        code = plain.__code__
        if code.co_argcount == count + is_method and not code.co_kwonlyargcount:
            return True
    try:
        read_signature(function, follow_wrapped=False).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:
        pass
    return True


def per_class(function: F) -> F:
    """`lru_cache`, with the function's own type. The type checker takes a class for unhashable."""
    return cast(F, lru_cache(maxsize=1024)(function))
