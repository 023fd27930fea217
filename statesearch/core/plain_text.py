"""A plain value on one line: as Python writes it, but with sets sorted and a limit on its length."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from heapq import nsmallest
from typing import Any

from statesearch.core.record import Record
from statesearch.core.snapshot import attributes

_DEEPEST = 12
_LONGEST_INT = 4000  # bits; Python refuses to print much longer ones in decimal


def is_plain(value: object, *builtins: Any) -> bool:
    """Is it one of these, and written as they are? A class's own `__str__` or `__repr__` is respected."""
    cls: Any = type(value)
    return any(
        isinstance(value, builtin) and cls.__repr__ is builtin.__repr__ and cls.__str__ is builtin.__str__
        for builtin in builtins
    )


def named_fields(value: Any) -> dict[str, Any] | None:
    """The fields of a value that has no way of its own to write itself."""
    cls: Any = type(value)
    if isinstance(value, Record) or (isinstance(value, tuple) and hasattr(cls, "_fields")):
        names = cls._fields
    elif is_dataclass(cls):
        names = [field.name for field in fields(cls) if field.repr]
    elif cls.__repr__ is object.__repr__ and cls.__str__ is object.__str__:  # which would show an address
        return {name: held for name, held in attributes(value).items() if name[0] != "_"} or None
    else:
        return None
    code = getattr(getattr(cls.__repr__, "__wrapped__", cls.__repr__), "__code__", None)
    is_stock = code is None or code.co_qualname.startswith(("__create_fn__", "namedtuple.", "Record."))
    if names and is_stock and cls.__str__ is object.__str__:
        return {name: getattr(value, name) for name in names}
    return None


def plain_text(value: object, limit: int) -> str:
    """Like `str(value)`, in at most `limit` characters."""
    if type(value) is tuple and len(value) < limit and _are_small_ints(value):  # the commonest label
        text = repr(value)
    else:
        text = value[: limit + 1] if type(value) is str else _written(value, limit, 0)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _are_small_ints(items: tuple[Any, ...]) -> bool:
    for item in items:  # noqa: SIM110 (a third of the time of `all`)
        if type(item) is not int or item.bit_length() > _LONGEST_INT:
            return False
    return True


def _written(value: Any, room: int, depth: int) -> str:
    """Once it is longer than `room`, the text may be incomplete."""
    if depth > _DEEPEST:
        return "…"
    if type(value) is int:
        return hex(value) if value.bit_length() > _LONGEST_INT else str(value)
    if named := named_fields(value):
        items = ((f"{name}=", field) for name, field in named.items())
        return f"{type(value).__name__}({_joined(items, room, depth)})"
    if is_plain(value, dict):
        pairs = ((f"{_written(key, room, depth + 1)}: ", item) for key, item in value.items())
        return f"{{{_joined(pairs, room, depth)}}}"
    if is_plain(value, frozenset, set):
        value, ends = nsmallest(max(room, 0) // 3 + 2, value, key=_order), ("{", "}")
    elif is_plain(value, tuple):
        ends = "(", ",)" if len(value) == 1 else ")"
    elif is_plain(value, list):
        ends = "[", "]"
    else:
        return repr(value) if depth else str(value)
    return ends[0] + _joined((("", item) for item in value), room, depth) + ends[1]


def _joined(items: Iterable[tuple[str, Any]], room: int, depth: int) -> str:
    parts = []
    for prefix, item in items:
        parts.append(prefix + _written(item, room, depth + 1))
        room -= len(parts[-1]) + 2
        if room < -2:
            break
    return ", ".join(parts)


def _order(value: Any, depth: int = 0) -> tuple[int, Any]:
    """A sort key for any mix of values. Sets' own `<` is not a total order."""
    if isinstance(value, int | float):
        return 0, value
    if isinstance(value, complex):
        return 1, (value.real, value.imag)
    if isinstance(value, str):
        return 2, value
    if isinstance(value, tuple | frozenset) and depth < _DEEPEST:
        keys = [_order(item, depth + 1) for item in value]
        return (3, keys) if isinstance(value, tuple) else (4, sorted(keys))
    if (named := named_fields(value)) and depth < _DEEPEST:
        return 5, _order((type(value).__name__, *named.values()), depth)
    return 6, _written(value, 100, _DEEPEST)
