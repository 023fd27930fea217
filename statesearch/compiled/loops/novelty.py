"""The host of the novelty table. It lists the parts of a state, so that its atoms are those of Python."""

import random
from typing import NamedTuple

from statesearch.compiled.loops.novelty_kernel import BITS, GUARD, VALUE, Novelty, Part
from statesearch.compiled.memory import Memory
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.storage import (
    UNORDERED_CLASSES,
    Array,
    Mask,
    Mutable,
    Optional,
    Storage,
    Struct,
    Variant,
    Varying,
)
from statesearch.compiler.machine import Words
from statesearch.search.novelty import FIRST_CAPACITY, MOST_PAIRS


class _Part(NamedTuple):
    kind: int
    offset: int
    size: int
    place: int = 0
    low: int = 0
    high: int = 0
    guarded: int = 0


def _guarded(offset: int, size: int, low: int, high: int, parts: list[_Part]) -> list[_Part]:
    return [_Part(GUARD, offset, size, 0, low, high, len(parts)), *parts]


def _parts(storage: Storage, offset: int, places: random.Random) -> list[_Part]:
    match storage:
        case Mask():
            return [
                _Part(BITS, offset + at, 8, places.getrandbits(63)) for at in range(0, storage.size.value, 8)
            ]
        case Optional():
            return _guarded(offset, 1, 1, 1, _parts(storage.inner, offset + 1, places))
        case Variant():
            inside = enumerate(_parts(*option, places) for option in storage.options.parts(offset + 1))
            return [part for tag, parts in inside for part in _guarded(offset, 1, tag, tag, parts)]
        case Mutable():
            return _parts(storage.inner, offset, places)
        case Struct() | Array():
            return [part for inner in storage.parts(offset) for part in _parts(*inner, places)]
        case Varying():
            size, room, place = storage.item.size.value, storage.room.length.value, places.getrandbits(63)
            parts = []
            for at in range(room):
                start = offset + storage.count.size.value + at * size
                is_set = storage.cls in UNORDERED_CLASSES
                item = [_Part(VALUE, start, size, place)] if is_set else _parts(storage.item, start, places)
                parts += _guarded(offset, storage.count.size.value, at + 1, room, item)
            return parts
    return [_Part(VALUE, offset, storage.size.value, places.getrandbits(63))]


class NoveltyHost:
    def __init__(self, layout: Layout, memory: Memory) -> None:
        self.memory, parts = memory, _parts(layout.struct, 0, random.Random(0))
        self.most_atoms = sum(64 if part.kind == BITS else 1 for part in parts)
        self.novelty = novelty = Novelty.new()
        self._buffers = Part.new(len(parts)), Words.new(self.most_atoms), Words.new(self.most_atoms)
        novelty.parts, novelty.before, novelty.atoms = self._buffers
        novelty.parts_end = novelty.parts + len(parts)
        for number, (kind, offset, size, *rest) in enumerate(parts):
            part = novelty.parts + number
            part.kind, part.offset, part.last_word = kind, offset, max(0, size - 1) // 8
            part.last_mask = (1 << 8 * (size - 8 * part.last_word)) - 1
            part.place, part.low, part.high, part.guarded = rest
        self.slots = memory.region(1024)
        self.forget(FIRST_CAPACITY)

    def forget(self, capacity: int) -> None:
        novelty = self.novelty
        slots = 1 << (3 * (capacity + self.most_atoms + MOST_PAIRS) // 2).bit_length()
        self.slots.grow(8 * slots)
        self.slots.start.clear(8 * slots)
        novelty.slots, novelty.slot_mask = Words.at(self.slots.start), slots - 1
        novelty.count, novelty.capacity = 0, capacity
