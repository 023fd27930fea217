"""Machine types, and the values that have them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any


@dataclass(frozen=True, eq=False, repr=False)
class Word:
    """A machine type. Each exists once, so `is` compares them."""

    name: str
    bits: int
    items: tuple[Word, ...] = ()
    """The types of a vector's items, or of a pair's."""

    def __repr__(self) -> str:
        return self.name


@cache
def int_word(bits: int) -> Word:
    return Word(f"i{bits}", bits)


@cache
def vector_word(item: Word, count: int) -> Word:
    return Word(f"<{count} x {item}>", count * item.bits, (item,) * count)


@cache
def with_flag(item: Word) -> Word:
    return Word(f"{{{item}, i1}}", item.bits + 1, (item, I1))


I1, I8, I32, I64 = map(int_word, (1, 8, 32, 64))
DOUBLE, PTR, VOID = Word("double", 64), Word("ptr", 64), Word("void", 0)


class Operand:
    type: Word
    value: Any = None
    """The number, if it is known while compiling."""
    function: object = None
    """The one function in which it can be used, if it is not good in all."""
    name: str

    def __repr__(self) -> str:
        return self.name


class Const(Operand):
    def __init__(self, type: Word, value: float) -> None:
        self.type, self.value = type, value
        self.name = repr(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and self.type is other.type and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Parameter(Operand):
    """A number or an address that differs between instances, by its slot in the workspace's parameters."""

    def __init__(self, type: Word, slot: int) -> None:
        self.type, self.slot, self.name = type, slot, f"p{slot}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Parameter) and self.type is other.type and self.slot == other.slot

    def __hash__(self) -> int:
        return self.slot


class Argument(Operand):
    def __init__(self, type: Word, name: str, function: object = None, is_read_only: bool = False) -> None:
        """Nothing writes where a read-only pointer points while its function runs."""
        self.type, self.name, self.function, self.is_read_only = type, name, function, is_read_only


class Symbol(Operand):
    """The address of a function in the same module or, with `data`, of constant bytes."""

    def __init__(self, name: str, data: bytes | None = None) -> None:
        self.type, self.name, self.data = PTR, name, data


class Instruction(Operand):
    """`builder` has the operations, and what the `detail` of each is."""

    def __init__(
        self, op: str, type: Word, operands: tuple[Operand, ...], detail: Any, number: int, function: object
    ) -> None:
        self.op, self.type, self.operands, self.detail = op, type, operands, detail
        self.name, self.function = f"v{number}", function


Number = Operand | int | float
"""A Python number takes the type of the operands beside it."""
TRUE: Operand = Const(I1, 1)
FALSE: Operand = Const(I1, 0)
NULL: Operand = Const(PTR, 0)
ZERO: Operand = Const(I64, 0)
ONE: Operand = Const(I64, 1)
SELF = Argument(PTR, "self")
"""The workspace, which is the first argument of every function."""


def constant(number: Number, word: Word = I64) -> Operand:
    """An int wraps to the width of the word."""
    if isinstance(number, Operand):
        return number
    return Const(word, float(number)) if word is DOUBLE else _int_constant(int(number), word)


@lru_cache(maxsize=4096)
def _int_constant(number: int, word: Word) -> Operand:
    if word is I1:
        return TRUE if number & 1 else FALSE
    half = 1 << word.bits - 1
    return Const(word, (number + half) % (2 * half) - half)


def known_truth(holds: object) -> Operand:
    return TRUE if holds else FALSE
