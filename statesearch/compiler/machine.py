"""Raw memory and machine operations, for code that is compiled without checks.

A `Struct` is declared once. Compiled code and Python then read the same fields by the same names.
"""

from __future__ import annotations

import ctypes
import inspect
from functools import cache
from typing import Annotated, Any, ClassVar, Self, get_type_hints

U32 = Annotated[int, "32 bits, unsigned"]
_APART = 256  # so that the fields of two threads never share a cache line


class Pointer:
    """An address. Adding to it counts in items, and the null pointer is false."""

    size: ClassVar[int] = 1

    def __init__(self, address: int = 0) -> None:
        self.address = address

    @classmethod
    def at(cls, other: Pointer) -> Self:
        return cls(other.address)

    @classmethod
    def new(cls, count: int = 1) -> Self:
        """Zeroed memory that lives as long as the pointer returned."""
        memory = ctypes.create_string_buffer(count * cls.size + 2 * _APART)
        pointer = cls(ctypes.addressof(memory) + _APART)
        vars(pointer)["memory"] = memory
        return pointer

    def __add__(self, count: int) -> Self:
        return type(self)(self.address + count * self.size)

    def __sub__(self, count: int) -> Self:
        return self + -count

    def __bool__(self) -> bool:
        return bool(self.address)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and self.address == other.address

    def __lt__(self, other: Pointer) -> bool:
        return self.address < other.address

    def __ge__(self, other: Pointer) -> bool:
        return self.address >= other.address


class Bytes(Pointer):
    def read(self, count: int) -> bytes:
        return ctypes.string_at(self.address, count)

    def write(self, data: bytes) -> None:
        ctypes.memmove(self.address, data, len(data))

    def clear(self, count: int) -> None:
        ctypes.memset(self.address, 0, count)


class Room(Bytes):
    """As a field: space for a small record, inside the struct itself."""

    capacity: ClassVar[int] = 32


class Ints(Pointer):
    """An array of ints. Those of fewer than 64 bits are unsigned."""

    item: ClassVar[Any]

    def __getitem__(self, index: int) -> int:
        return int(self.item.from_address(self.address + index * self.size).value)

    def __setitem__(self, index: int, value: int) -> None:
        self.item.from_address(self.address + index * self.size).value = value


class Words(Ints):
    size, item = 8, ctypes.c_int64


class Halves(Ints):
    size, item = 4, ctypes.c_uint32


class Octets(Ints):
    size, item = 1, ctypes.c_uint8


class Routine(Pointer):
    """A compiled function. Its arguments are ints and pointers, and it gives an int."""

    def __call__(self, *arguments: int | Pointer) -> int:
        words = [getattr(argument, "address", argument) for argument in arguments]
        return int(ctypes.CFUNCTYPE(*[ctypes.c_int64] * (len(words) + 1))(self.address)(*words))


class Field:
    def __init__(self, owner: type, name: str, offset: int, hint: object) -> None:
        self.owner, self.name, self.offset = owner, name, offset
        narrow, real = hint in (U32, "U32"), hint in (float, "float")
        self.raw: Any = ctypes.c_uint32 if narrow else ctypes.c_double if real else ctypes.c_int64
        self.is_room = hint in (Room, "Room")
        self.size = Room.capacity if self.is_room else ctypes.sizeof(self.raw)

    @property
    def kind(self) -> Any:
        return _hints(self.owner)[self.name]

    def __get__(self, struct: Struct | None, _: object = None) -> Any:
        if struct is None:
            return self
        address = struct.address + self.offset
        return self.kind(address if self.is_room else self.raw.from_address(address).value)

    def __set__(self, struct: Struct, value: Any) -> None:
        self.raw.from_address(struct.address + self.offset).value = getattr(value, "address", value)


@cache
def _hints(cls: type) -> dict[str, Any]:
    return get_type_hints(cls)


class Struct(Pointer):
    """A pointer to the annotated fields, which follow those of the base class. A field is an int, a bool, a
    float, a `U32`, a `Room` or a pointer. Methods are compiled where they are called."""

    size = 0

    def __init_subclass__(cls) -> None:
        for name, hint in inspect.get_annotations(cls).items():
            setattr(cls, name, field := Field(cls, name, cls.size, hint))
            cls.size += field.size


class Workspace(Struct):
    """The first argument of every compiled function: what checked code needs from its caller."""

    parameters: Words
    records_end: Bytes
    scratch: Bytes
    scratch_end: Bytes
    memo: Bytes
    """What cached functions remember. It starts with the addresses of their tables."""
    memo_top: Bytes
    memo_end: Bytes
    cancelled: bool
    """Set from another thread, to stop a long loop."""
    overflow: int
    """After a fault, the int that was too wide for its field."""
    state_bytes: int
    unreached: Bytes
    """For the probes: a byte for each block, which is 1 until it runs."""
    is_new: bool
    log_top: Bytes
    """Where the next state goes that reaches a block first, after the number of its entry point."""
    log_end: Bytes
    latest_mark: int
    """Goes up for each copy of a nest of objects."""
    calls: int
    """Goes up for each call of an entry point that calls Python."""
    python: Routine
    goal_state: Bytes
    """The goal state, if the test is to compare bytes with it."""


# What a compiled function gives when it cannot finish. Any lower number is FIRST_SITE minus a fault site.
CALLER_FULL, RECORDS_FULL, SCRATCH_FULL, MEMO_FULL, CANCELLED, FIRST_SITE = range(-1, -7, -1)
MEMO_TABLES = 64


def _compiled_only() -> Any:
    raise NotImplementedError("this exists only in compiled code")


def prefetch(pointer: Pointer) -> None:
    _compiled_only()


def move_bytes(target: Pointer, source: Pointer, count: int) -> None:
    _compiled_only()


def load_shared(word: Words) -> int:
    """A word that other threads change. What they wrote before that is then seen too."""
    return int(_compiled_only())


def compare_and_swap(word: Words, old: int, new: int) -> bool:
    return bool(_compiled_only())


def mix(word: int) -> int:
    """A word in which each bit depends on many of this one's."""
    return int(_compiled_only())


def shift_down(high: int, low: int, count: int) -> int:
    """The low word of `high` and `low` side by side, shifted right by 0 to 63 bits."""
    return int(_compiled_only())


def shift_up(high: int, low: int, count: int) -> int:
    """The high word of `high` and `low` side by side, shifted left by 0 to 63 bits."""
    return int(_compiled_only())


def is_below(a: int, b: int) -> bool:
    """`a < b` for unsigned words."""
    return bool(_compiled_only())


def gather_bits(word: int, mask: int) -> int:
    """x86's PEXT."""
    return int(_compiled_only())


def scatter_bits(word: int, mask: int) -> int:
    """x86's PDEP."""
    return int(_compiled_only())


def bits_as_float(word: int) -> float:
    return float(_compiled_only())


def float_as_bits(number: float) -> int:
    return int(_compiled_only())


def start_records(address: Bytes) -> None:
    """New records go here from now on, and the lists that were built so far are dropped."""
    _compiled_only()


def take_bytes(count: int) -> Bytes:
    """Room among the records. With 0, where they end."""
    return Bytes(_compiled_only())
