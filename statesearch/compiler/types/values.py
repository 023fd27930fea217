"""Compiled values: a type, and an operand for each of its parts. One that is known has none."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from statesearch.compiler.ir.operands import Number, Operand, constant
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    INT,
    Either,
    Group,
    Known,
    Maybe,
    Scalar,
    Transient,
    Type,
)


class Value(NamedTuple):
    type: Type
    parts: tuple[Operand, ...] = ()

    @property
    def word(self) -> Operand:
        return self.parts[0]

    @property
    def literal(self) -> int | None:
        """The int, if it is written in the rules themselves."""
        return self.word.value if self.type in (INT, BOOL) else None

    @property
    def thing(self) -> Any:
        """The Python object, or NotImplemented if this value is not known while compiling."""
        return self.type.thing if isinstance(self.type, Known) else NotImplemented

    def members(self) -> list[Value]:
        """The values that it holds. Of an `Either`, only one is real."""
        parts = iter(self.parts[isinstance(self.type, (Maybe, Either)) :])
        return [Value(item, tuple(islice(parts, len(item.words)))) for item in self.type.held]


Body = Callable[[Value], object]
Lowering = Callable[..., Value]
"""Takes the context and the arguments of a call, and writes its code."""
NONE = Value(Known(None))


def known(thing: Any) -> Value:
    return Value(Known(thing))


def scalar(kind: Scalar, number: float) -> Value:
    return Value(kind, (constant(number, kind.word),))


def integer(operand: Number) -> Value:
    return Value(INT, (constant(operand),))


def real(number: float) -> Value:
    return scalar(FLOAT, number)


def group(values: list[Value], cls: type = tuple) -> Value:
    return Value(Group(tuple(value.type for value in values), cls), tuple(p for v in values for p in v.parts))


def carrying(make: Callable[[tuple[Type, ...]], Transient], *values: Value) -> Value:
    """A transient value with what it captures. `make` gets their types."""
    return Value(make(tuple(v.type for v in values)), tuple(part for v in values for part in v.parts))
