"""The numbers and addresses that machine code gets as data."""

import ctypes
import struct
import threading
from array import array
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from statesearch.compiler.ir.operands import DOUBLE, I64, PTR, Operand, Parameter, Word, constant
from statesearch.compiler.types.classes import is_library_value, is_number_class, number_quirk
from statesearch.compiler.types.kinds import WIDE, Scalar, int_type

TEXT_WIDTH = ("the bits of a character",)


NUMBERED = "is held as a number"


class Size(NamedTuple):
    """A count that Python knows, and the operand that compiled code knows it by."""

    value: int
    operand: Operand


@lru_cache(maxsize=1024)
def fixed(size: int) -> Size:
    return Size(size, constant(size))


class Handles:
    """The objects that compiled code knows by their numbers."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self._numbers, self._lock = dict[Hashable, int](), threading.Lock()

    def number_of(self, thing: Any) -> int:
        cls: Any = type(thing)
        key = (cls, thing, getattr(thing, "tzinfo", None)) if is_library_value(cls) else id(thing)
        with self._lock:
            if self._numbers.setdefault(key, len(self.objects)) == len(self.objects):
                self.objects.append(thing)
        return self._numbers[key]


class Parameters:
    """The numbers and addresses that differ between instances, so that one machine code can serve them all.

    A function either loads them or, for a little more speed, has the numbers as its `constants`.
    """

    def __init__(self, bits: dict[Hashable, int], slots: dict[Hashable, int] | None = None) -> None:
        self.bits = bits
        """The widest that each table and field has been, for all who share this dict."""
        self.slots = dict(slots or {})
        self.fixes_sizes = False
        """Make the code for these very sizes."""
        self.quirks: set[str] = set()
        """The kinds of number met so far that differ from plain ones in a few operations."""
        self.universes: dict[str, dict[Any, int]] = {}
        """What the sets in a state can hold, by the kind of their members."""
        self.handles = Handles()
        self.unique: dict[type, list[Any]] = {}
        """All the objects of each class for which `is` has been compiled as `==`."""
        self._values: dict[int, tuple[Word, float]] = {}
        self._buffers: list[Any] = []

    def admit(self, kind: type) -> bool:
        """False for a subclass of int or float whose arithmetic a machine word would not follow."""
        quirk = number_quirk(kind) if is_number_class(kind) else ""
        self.quirks |= {quirk} if quirk else set()
        return quirk is not None

    def admit_ints(self, low: int, high: int) -> Scalar | None:
        """The type for ints in this range. Where there are wide ones, shifts are likely to make more."""
        kind = int_type(low, high)
        self.quirks |= {kind.word.name} if kind in WIDE else set()
        return kind

    def admit_text(self, characters: Iterable[str]) -> None:
        """All strings have one width, so a wider character makes the translation start again."""
        self.width(TEXT_WIDTH, 0, ord(max(characters, default="a")))

    def is_numbered(self, cls: type) -> bool:
        """Are its objects values, or constants that are too many to write code for each?"""
        return is_library_value(cls) or (NUMBERED, cls) in self.bits

    def number(self, cls: Any) -> None:
        self.bits[NUMBERED, cls] = True

    @property
    def notation(self) -> Hashable:
        """When this changes, constants have to be read again."""
        return self.text_bits, sum(isinstance(key, tuple) and key[0] == NUMBERED for key in list(self.bits))

    @property
    def text_bits(self) -> int:
        return self.bits.setdefault(TEXT_WIDTH, 8)

    def add(self, key: Hashable, word: Word, value: float) -> Parameter:
        slot = self.slots.setdefault(key, len(self.slots))
        self._values[slot] = word, value
        return Parameter(word, slot)

    def size(self, key: Hashable, value: int) -> Size:
        return fixed(value) if self.fixes_sizes else Size(value, self.add(key, I64, value))

    def address(self, key: Hashable, data: "bytes | bytearray | array[Any]", offset: int = 0) -> Parameter:
        if isinstance(data, bytes):
            address = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
        else:
            address = ctypes.addressof((ctypes.c_char * 0).from_buffer(data))
        self._buffers.append(data)
        return self.add(key, PTR, address + offset)

    def width(self, key: Hashable, low: int, high: int) -> int:
        """The bits for ints in this range. It never shrinks, so that a batch compiles few times."""
        needed = next(bits for bits in (8, 16, 32, 64) if max(high, ~low) < 1 << bits - 1)
        self.bits[key] = max(needed, self.bits.get(key, 8))
        return self.bits[key]

    def tables(self) -> list[bytes]:
        return list(map(bytes, self._buffers))

    def numbers(self) -> dict[int, float]:
        """All but the addresses, by their slots."""
        return {slot: value for slot, (word, value) in self._values.items() if word is not PTR}

    def block(self) -> "array[int]":
        values = (self._values.get(slot, (I64, 0)) for slot in range(len(self.slots)))
        return array("q", b"".join(struct.pack("d" if w == DOUBLE else "q", v) for w, v in values))
