"""How Python data is laid out in bytes: tables and states."""

from __future__ import annotations

import struct
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import field
from itertools import chain
from types import SimpleNamespace
from typing import Any

from statesearch.compiler.data.parameters import Handles, Parameters, Size, fixed
from statesearch.compiler.ir.operands import DOUBLE, Operand
from statesearch.compiler.types.classes import FixedDict, field_names
from statesearch.compiler.types.kinds import BOOL, CHAR, INT, Bits, Known, Member, Scalar, immutable
from statesearch.core.record import Record, freeze
from statesearch.core.snapshot import attributes

SHORT_ROW = 16


class Bag(list[Any]):
    """Items whose order does not count, and that need not be hashable."""


UNORDERED_CLASSES = (frozenset, Bag)


class Storage:
    """The packed form of one kind of value."""

    @property
    def size(self) -> Size:
        raise NotImplementedError

    def parts(self, start: int = 0) -> Iterator[tuple[Storage, int]]:
        """The members of a struct or the items of an array that lies at `start`, each with its offset."""
        if isinstance(self, Struct):
            yield from zip(self.members, (start + offset.value for offset in self.offsets), strict=False)
        elif isinstance(self, Array):
            yield from ((self.item, start + at * self.item.size.value) for at in range(self.length.value))

    def pack(self, values: Sequence[Any]) -> bytes:
        """These values, one after another."""
        raise NotImplementedError

    def unpack(self, data: bytes) -> Any:
        """The value at the start of the data. Only what states may hold can be unpacked."""
        raise NotImplementedError


@immutable()
class Number(Storage):
    type: Scalar
    bits: int
    signed: bool = True
    leaf: Hashable = None
    """In a state, the name by which it can be widened."""
    handles: Handles | None = field(default=None, compare=False)

    @property
    def size(self) -> Size:
        return fixed(self.bits // 8)

    @property
    def _is_float(self) -> bool:
        return self.type.word is DOUBLE

    @property
    def _code(self) -> str:
        return "d" if self._is_float else {8: "b", 16: "h", 32: "i", 64: "q"}[self.bits]

    def pack(self, values: Sequence[Any]) -> bytes:
        if self.bits > 64:
            return b"".join(int(value).to_bytes(self.bits // 8, "little", signed=True) for value in values)
        if self.type == CHAR:
            values = list(map(ord, values))
        elif isinstance(self.type, Member):
            values = list(map(self.type.code, values))
        elif self.handles:
            values = list(map(self.handles.number_of, values))
        elif self.leaf and self._is_float:
            values = [value + 0.0 for value in values]  # -0.0 equals 0.0, so it needs the same bytes
        return array(self._code if self.signed else self._code.upper(), values).tobytes()

    def unpack(self, data: bytes) -> Any:
        if self._is_float:
            return struct.unpack_from("d", data)[0]
        value = int.from_bytes(data[: self.bits // 8], "little", signed=self.signed)
        if self.handles:
            return self.handles.objects[value]
        if isinstance(self.type, Member):
            return self.type.member(value)
        return chr(value) if self.type == CHAR else bool(value) if self.type == BOOL else value


def letter(parameters: Parameters) -> Number:
    return Number(CHAR, parameters.text_bits)


@immutable()
class Optional(Storage):
    """A byte that says whether the value follows."""

    inner: Storage
    absent: Any

    @property
    def size(self) -> Size:
        return fixed(1 + self.inner.size.value)

    def pack(self, values: Sequence[Any]) -> bytes:
        gap = bytes(self.size.value)
        return b"".join(gap if value is self.absent else b"\1" + self.inner.pack([value]) for value in values)

    def unpack(self, data: bytes) -> Any:
        return self.inner.unpack(data[1:]) if data[0] else self.absent


@immutable()
class Struct(Storage):
    members: tuple[Storage, ...]
    offsets: tuple[Size, ...]  # and, last, the size
    cls: type
    key: Hashable = field(compare=False)
    unique: dict[type, list[Any]] = field(compare=False)

    @property
    def size(self) -> Size:
        return self.offsets[-1]

    def pack(self, values: Sequence[Any]) -> bytes:
        packed, stride = bytearray(self.size.value * len(values)), self.size.value
        for column, member, offset in zip(columns(values), self.members, self.offsets, strict=False):
            data, width = member.pack(column), member.size.value
            for byte in range(width):
                packed[offset.value + byte :: stride] = data[byte::width]
        return bytes(packed)

    def unpack(self, data: bytes) -> Any:
        values = [m.unpack(data[at.value :]) for m, at in zip(self.members, self.offsets, strict=False)]
        if issubclass(self.cls, Record):
            record = object.__new__(self.cls)
            Record.__init__(record, *values)
            return record
        if issubclass(self.cls, tuple):
            return interned(tuple.__new__(self.cls, values), self.unique)
        return interned(self.cls(*values), self.unique)


@immutable()
class Variant(Storage):
    """A byte that says which of several unlike kinds a value is of, and then a place for each kind."""

    options: Struct
    families: tuple[Hashable, ...] = field(compare=False)
    family_of: Callable[[Any], Hashable] = field(compare=False)

    @property
    def size(self) -> Size:
        return fixed(1 + self.options.size.value)

    def pack(self, values: Sequence[Any]) -> bytes:
        packed = []
        for value in values:
            tag = self.families.index(self.family_of(value))
            data = bytes(self.options.offsets[tag].value) + self.options.members[tag].pack([value])
            packed.append(bytes([tag]) + data.ljust(self.options.size.value, b"\0"))
        return b"".join(packed)

    def unpack(self, data: bytes) -> Any:
        return self.options.members[data[0]].unpack(data[1 + self.options.offsets[data[0]].value :])


@immutable()
class Constant(Storage):
    """One object, such as a function, which takes no room."""

    type: Known

    @property
    def size(self) -> Size:
        return fixed(0)

    def pack(self, values: Sequence[Any]) -> bytes:
        return b""

    def unpack(self, data: bytes) -> Any:
        return self.type.thing


def _unpack_items(item: Storage, count: int, cls: type, data: bytes) -> Any:
    width = item.size.value
    if isinstance(item, Number) and item.type == INT and item.signed:
        return cls(memoryview(data)[: count * width].cast(item._code))  # type: ignore[call-overload]
    items = (item.unpack(data[i * width : (i + 1) * width]) for i in range(count))
    return "".join(items) if cls is str else cls(items)


@immutable()
class Array(Storage):
    item: Storage
    length: Size
    bytes_: Size
    cls: type

    @property
    def size(self) -> Size:
        return self.bytes_

    def pack(self, values: Sequence[Any]) -> bytes:
        return self.item.pack(flatten(values))

    def unpack(self, data: bytes) -> Any:
        return _unpack_items(self.item, self.length.value, self.cls, data)


@immutable()
class Varying(Storage):
    """A count and room for so many items, zero where unused. A set's items are sorted by their bytes."""

    count: Number
    room: Array
    bytes_: Size
    usual: int = field(compare=False)
    """No more items than this have been seen."""

    @property
    def size(self) -> Size:
        return self.bytes_

    @property
    def item(self) -> Storage:
        return self.room.item

    @property
    def cls(self) -> type:
        return self.room.cls

    def pack(self, values: Sequence[Any]) -> bytes:
        rows = []
        for row in values:
            items = [self.item.pack([item]) for item in row]
            data = self.count.pack([len(row)]) + b"".join(
                sorted(items) if self.cls in UNORDERED_CLASSES else items
            )
            rows.append(data.ljust(self.size.value, b"\0"))
        return b"".join(rows)

    def unpack(self, data: bytes) -> Any:
        return _unpack_items(self.item, self.count.unpack(data), self.cls, data[self.count.size.value :])


@immutable()
class Mask(Storage):
    """A frozenset as a bit for each of `members`."""

    type: Bits
    members: tuple[Any, ...] = field(compare=False)
    leaf: Hashable = None

    @property
    def size(self) -> Size:
        return fixed(self.type.word.bits // 8)

    def pack(self, values: Sequence[Any]) -> bytes:
        masks = (sum(1 << at for at, member in enumerate(self.members) if member in row) for row in values)
        return b"".join(mask.to_bytes(self.size.value, "little") for mask in masks)

    def unpack(self, data: bytes) -> Any:
        mask = int.from_bytes(data[: self.size.value], "little")
        return frozenset(member for at, member in enumerate(self.members) if mask >> at & 1)


@immutable()
class Mutable(Storage):
    """A list, set, dict or object in a state, held as its `contents`."""

    inner: Storage
    cls: type
    names: tuple[str, ...] = ()
    """An object's attributes, or the keys of a `FixedDict`."""
    factory: Known | None = None
    ranks: str = ""
    """For a dict whose keys always come in one order: the universe that has it."""
    key: Hashable = field(default=None, compare=False)

    @property
    def size(self) -> Size:
        return self.inner.size

    @property
    def drops_zeros(self) -> bool:
        """A count of zero makes no difference to a counter."""
        return self.cls is Counter and isinstance(self.inner, Varying)

    def pack(self, values: Sequence[Any]) -> bytes:
        rows = [contents(value, self.cls, self.names) for value in values]
        return self.inner.pack(
            [[pair for pair in row if pair[1]] for row in rows] if self.drops_zeros else rows
        )

    def unpack(self, data: bytes) -> Any:
        held, cls = self.inner.unpack(data), self.cls
        if issubclass(cls, FixedDict):
            return dict(zip(self.names, held, strict=True))
        if issubclass(cls, dict):
            return defaultdict(self.factory.thing, held) if self.factory else cls(dict(held))
        if cls in MUTABLE_COLLECTIONS:
            return cls(held)
        if issubclass(cls, Record):
            freeze(record := cls(*held))
            return record
        thing = SimpleNamespace() if cls is SimpleNamespace else object.__new__(cls)
        for name, value in zip(self.names, held, strict=True):
            object.__setattr__(thing, name, value)
        assert isinstance(self.inner, Struct)
        return interned(thing, self.inner.unique)


def interned(thing: Any, unique: dict[type, list[Any]]) -> Any:
    """The constant itself, if the rules can tell it from its copy."""
    return next((it for it in unique[type(thing)] if it == thing), thing) if type(thing) in unique else thing


MUTABLE_COLLECTIONS = (list, deque, bytearray, set, dict, Counter, defaultdict)


def contents(value: Any, cls: type, names: tuple[str, ...]) -> Any:
    if cls in MUTABLE_COLLECTIONS:
        return list(value.items()) if isinstance(value, dict) else value
    return tuple(map((value if isinstance(value, dict) else attributes(value)).__getitem__, names))


@immutable()
class Ragged(Storage):
    """Rows of any length, each a 32-bit length, after its 32-bit offset in a pool."""

    item: Storage
    pool: Operand
    cls: type
    starts: dict[int, int] = field(compare=False)  # by the id of the row

    @property
    def size(self) -> Size:
        return fixed(8)

    def pack(self, values: Sequence[Any]) -> bytes:
        return array("I", [part for row in values for part in (self.starts[id(row)], len(row))]).tobytes()


@immutable()
class ShortRows(Storage):
    """Rows of a few bytes each, with their length in the last byte. An item is found without reading that."""

    item: Storage
    cls: type

    @property
    def size(self) -> Size:
        return fixed(SHORT_ROW)

    def pack(self, values: Sequence[Any]) -> bytes:
        rows = ((self.item.pack(flatten([row])), len(row)) for row in values)
        return b"".join(data.ljust(SHORT_ROW - 1, b"\0") + bytes([length]) for data, length in rows)


@immutable()
class Nothing(Storage):
    """Values that compiled code cannot look at, or the items of empty lists (`what` is None)."""

    what: str | None

    @property
    def size(self) -> Size:
        return fixed(0)

    def pack(self, values: Sequence[Any]) -> bytes:
        return b""


def columns(values: Sequence[Any]) -> list[Sequence[Any]]:
    if values and isinstance(values[0], int | float | complex):
        return [[value.real for value in values], [value.imag for value in values]]
    if values and not isinstance(values[0], tuple):
        names = values[0]._fields if isinstance(values[0], Record) else field_names(type(values[0]))
        return [[getattr(value, name) for value in values] for name in names]
    return list(zip(*values, strict=True))


def flatten(rows: Sequence[Any]) -> list[Any]:
    return list(chain.from_iterable(row.items() if isinstance(row, dict) else row for row in rows))


def make_struct(members: list[Storage], cls: type, key: Hashable, parameters: Parameters) -> Struct:
    """Members of a fixed size come first, so that their offsets are the same for every instance."""
    offsets, end, is_fixed = {}, 0, True
    varies = [member.size.operand.value is None for member in members]
    for position in [*sorted(range(len(members)), key=varies.__getitem__), len(members)]:
        offsets[position] = fixed(end) if is_fixed else parameters.size((key, "offset", position), end)
        if position < len(members):
            end, is_fixed = end + members[position].size.value, is_fixed and not varies[position]
    return Struct(
        tuple(members), tuple(offsets[position] for position in sorted(offsets)), cls, key, parameters.unique
    )


def make_array(item: Storage, length: int, cls: type, key: Hashable, parameters: Parameters) -> Array:
    size = parameters.size((key, "bytes"), length * item.size.value)
    return Array(item, parameters.size((key, "length"), length), size, cls)
