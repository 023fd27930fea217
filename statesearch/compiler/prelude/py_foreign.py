"""Operations on objects that stay in Python. The lowering has the first three."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

from statesearch.core.values import Sentinel

END: Any = Sentinel("END", __name__)


def in_python(function: Any, /, *arguments: Any) -> Any:
    """A call that Python makes."""


def looked_up(function: Any, /, *arguments: Any) -> Any:
    """The same, for one that only reads."""


def attribute_of(constant: Any, name: str) -> Any:
    """For one of many objects of a class."""


def items_of(iterator: Any) -> Iterator[Any]:
    while (item := in_python(next, iterator, END)) is not END:
        yield item


def plain_number(number: Any) -> Any:
    """For Python to run, on a move's value."""
    if not isinstance(number, Real):
        raise TypeError
    return int(number) if isinstance(number, Integral) else float(number)
