"""Values that are one of several things: an enum's members, or the types of an `Either`."""

from collections.abc import Callable
from enum import Flag
from functools import partial
from typing import Any

from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, for_option, present
from statesearch.compiler.types.kinds import NARROW, Either, Member
from statesearch.compiler.types.values import Value, integer, known


def by_option(cx: Context, write: Callable[..., Value], *values: Value) -> Value:
    """`write(*values)`, once for each type that an `Either` among them can have."""
    at = next((at for at, value in enumerate(values) if isinstance(value.type, Either)), None)
    if at is None:
        return write(*values)
    before, after = values[:at], values[at + 1 :]
    return for_option(cx, values[at], lambda option: by_option(cx, write, *before, option, *after))


def holds_by_option(cx: Context, test: Callable[..., Operand], *values: Value) -> Operand:
    """`by_option` for a condition."""
    return cx.holds(by_option(cx, lambda *options: cx.boolean(test(*options)), *values))


def has_options(*values: Value) -> bool:
    return any(isinstance(value.type, Either) for value in values)


def for_member(cx: Context, value: Value, write: Callable[[Any], Value]) -> Value:
    """What `write` gives for the enum member that the value turns out to be."""
    kind, join = value.type, Join(cx)
    assert isinstance(kind, Member)
    if value.word.value is not None:
        return write(kind.member(value.word.value))

    def choose(choice: Any) -> None:
        join.add(write(choice))

    combines = issubclass(kind.cls, Flag)
    for choice in kind.choices if combines else kind.choices[:-1]:
        cx.code.when(cx.code.compare("eq", value.word, kind.code(choice)), partial(choose, choice))
    unnamed = partial(cx.fail, "a combination of flags is used as one of them")
    cx.code.attempt(unnamed if combines else partial(choose, kind.choices[-1]))
    return join.finish()


def underlying(cx: Context, value: Value) -> Value:
    """An enum member as the int or string that it also is; any other value as it is."""
    kind = value.type
    if isinstance(kind, Member) and issubclass(kind.cls, int):
        return integer(value.word)
    if isinstance(kind, Member) and issubclass(kind.cls, str):
        return for_member(cx, value, lambda choice: known("".join(choice)))
    return value


def comparable(cx: Context, value: Value) -> Value:
    """A value as all that is equal to it."""
    return integer(value.word) if value.type == NARROW else underlying(cx, value)


def operand(cx: Context, value: Value) -> Value:
    return underlying(cx, present(cx, value))
