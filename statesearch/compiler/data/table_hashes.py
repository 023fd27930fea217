"""The hashes of compiled code, as Python computes them for constant tables. `keys` must agree.

Equal values have equal hashes, whatever their types. Only the high bits of `hash * SPREAD` are used.
"""

import struct
import sys
from array import array
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

from statesearch.compiler.types.classes import compared_fields, container_class, is_number_class
from statesearch.compiler.types.kinds import member_type
from statesearch.core.record import Record

WORD = (1 << 64) - 1
SPREAD = 0xC13FA9A902A6328F
STEP = 0x91E10DA5C79E7B1D * pow(SPREAD, -1, 1 << 64) & WORD
"""With SPREAD, it scatters a grid's pairs evenly: the two are inverse powers of the plastic number."""
SCRAMBLE, IMAGINARY = 0xD6E8FEB86659FD93, 0xA0761D6478BD642F
SLOTS_AN_ITEM = 4
ENCODINGS = {8: "ascii", 16: "utf-16-le", 32: "utf-32-le"}


def _scrambled(hashed: int) -> int:
    product = hashed * SCRAMBLE & WORD
    return product ^ product >> 32


def _folded(words: Sequence[int]) -> int:
    hashed = 0
    for word in words:
        hashed = hashed * STEP + word & WORD
    return hashed


def _of_number(number: float) -> int:
    if isinstance(number, float) and not number.is_integer():
        bits: int = struct.unpack("Q", struct.pack("d", number))[0]
        return bits ^ bits >> 32
    if -1 << 63 <= (whole := int(number)) < 1 << 63:
        return whole & WORD
    rest = abs(whole + (1 << 63) >> 64)
    return _folded([rest >> 64 * at & WORD for at in range(rest.bit_length() // 64, -1, -1)] + [whole])


def hash_of_fraction(number: Any) -> int:
    """As a signed word. An equal int or float has the same."""
    return (_of_number(int(number) if number == int(number) else float(number)) ^ 1 << 63) - (1 << 63)


def hash_of(thing: Any, text_bits: int, inside: bool = False) -> int:
    """A sequence that is `inside` another is scrambled, or ((0, 1), (0, 0)) would meet ((0, 0), (1, 0))."""
    if (cls := type(thing)) is int and -1 << 63 <= thing < 1 << 63:
        return int(thing & WORD)
    if isinstance(thing, str):
        if len(thing) == 1:
            return ord(thing)
        data = str.encode(thing, ENCODINGS[text_bits], "replace" if text_bits == 8 else "surrogatepass")
        if len(data) <= 8:
            return int.from_bytes(data, sys.byteorder)
        return _folded(array("Q", data + bytes(-len(data) % 8)))
    if isinstance(thing, complex):
        return _of_number(thing.real) + _of_number(thing.imag) * IMAGINARY & WORD
    if cls is not tuple and (hashed := _of_other(thing, text_bits)) is not None:
        return hashed
    if not isinstance(thing, tuple | list | bytes):
        names = thing._fields if isinstance(thing, Record) else compared_fields(cls)
        thing = [getattr(thing, name) for name in names]
    hashed = _folded([hash_of(item, text_bits, True) for item in thing])
    return _scrambled(hashed) if inside else hashed


def _of_other(thing: Any, text_bits: int) -> int | None:
    """None for a value that is hashed as the sequence of its parts."""
    if is_number_class(cls := type(thing)):
        return _of_number(thing)
    if container_class(cls) is frozenset:
        return sum(_scrambled(hash_of(member, text_bits)) for member in thing) & WORD
    return member.code(thing) if (member := member_type(cls)) else None


def _hashes_of(keys: Sequence[Any], text_bits: int) -> list[int]:
    """Cells and words are the commonest keys of large tables, and much quicker to hash all together."""
    classes = set(map(type, keys))
    if classes == {str} and text_bits == 8 and max(map(len, keys)) <= 8 and all(map(str.isascii, keys)):
        return [int.from_bytes(key.encode(), sys.byteorder) for key in keys]
    if classes == {complex}:
        parts = [*map(attrgetter("real"), keys), *map(attrgetter("imag"), keys)]
        if all(map(float.is_integer, parts)) and max(map(abs, parts)) < 1 << 63:
            return [int(key.real) + int(key.imag) * IMAGINARY & WORD for key in keys]
    if classes == {tuple} and set(map(len, keys)) == {2}:
        parts = [*chain.from_iterable(keys)]
        if set(map(type, parts)) == {int} and max(map(abs, parts)) < 1 << 63:
            return [row * STEP + column & WORD for row, column in keys]
    return [hash_of(key, text_bits) for key in keys]


def slots_for(keys: Sequence[Any], text_bits: int) -> bytes:
    """The slots that go just before a table's items, backwards. Each has an item's position plus one.

    A key is looked for from its home onwards, up to an empty slot.
    """
    count, free = SLOTS_AN_ITEM * len(keys), 0
    homes = [((hashed * SPREAD & WORD) >> 32) * count >> 32 for hashed in _hashes_of(keys, text_bits)]
    slots = array("I", bytes(4 * (count + len(keys) + 1)))
    for position in sorted(range(len(keys)), key=homes.__getitem__):
        free = (home if (home := homes[position]) > free else free) + 1
        slots[free - 1] = position + 1
    return slots[max(free, count) :: -1].tobytes()
