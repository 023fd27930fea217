"""The range of values that each part of a state has needed so far, and the codec's table for those."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from statesearch.compiled.states.codec import Codec, Segment
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.storage import (
    Array,
    Mask,
    Mutable,
    Number,
    Optional,
    Storage,
    Struct,
    Variant,
    Varying,
)
from statesearch.compiler.ir.operands import DOUBLE
from statesearch.compiler.machine import Routine


@dataclass(eq=False, repr=False)
class _Range:
    """One field, or all the items of a list. It holds the values from `low` to just under `low + 2**bits`."""

    size: int
    offsets: list[int] = field(default_factory=list)
    low: int = 0
    bits: int = -1  # before the first state

    def admit(self, state: bytes, spare_bits: int) -> None:
        """Widen it, if need be, with the spare room on the side where the values have left it."""
        values = [int.from_bytes(state[at : at + self.size], "little", signed=True) for at in self.offsets]
        low, high, width = min(values), max(values), 8 * self.size
        if self.bits >= 0:
            if self.low <= low and high < self.low + (1 << self.bits):
                return
            low, high = min(low, self.low), max(high, self.low + (1 << self.bits) - 1)
        elif 0 <= low < 256 and len(values) == 1:  # most such numbers will go down to 0
            low = 0
        falls = self.bits >= 0 and low < self.low
        self.bits = min(width, (high - low).bit_length() + spare_bits)
        if low >= 0 and high >> self.bits == 0:
            low = 0
        elif falls:
            low = high + 1 - (1 << self.bits)
        self.low = max(-1 << width - 1, min(low, (1 << width - 1) - (1 << self.bits)))


def _places(storage: Storage, path: Hashable, offset: int) -> Iterator[tuple[Hashable, int, int, int]]:
    """Every number in a state: the range that it shares, its offset and size, and its bits or -1."""
    match storage:
        case Number() | Mask():
            size = storage.size.value
            is_float = storage.type.word is DOUBLE
            bits = len(storage.members) if isinstance(storage, Mask) else 64 if is_float else -1
            for word in range(0, size, 8):
                yield (
                    (path, "word", word),
                    offset + word,
                    min(size, 8),
                    min(64, bits - 8 * word) if bits >= 0 else -1,
                )
        case Optional() | Variant():
            yield (path, "tag"), offset, 1, -1
            yield from _places(
                storage.inner if isinstance(storage, Optional) else storage.options, path, offset + 1
            )
        case Mutable():
            yield from _places(storage.inner, path, offset)
        case Struct() | Array():
            for position, (part, at) in enumerate(storage.parts(offset)):
                yield from _places(part, (path, position if isinstance(storage, Struct) else "item"), at)
        case Varying():
            yield from _places(storage.count, (path, "count"), offset)
            yield from _places(storage.room, path, offset + storage.count.size.value)


@lru_cache(maxsize=1024)
def _stages(mask: int) -> tuple[int, ...]:
    stages = [0] * 6
    for rank, place in enumerate(place for place in range(64) if mask >> place & 1):
        for stage in range(6):
            distance = place - rank
            stages[stage] |= (distance >> stage & 1) << place - distance % (1 << stage)
    return tuple(stages)


class Ranges:
    def __init__(self, layout: Layout, root: bytes) -> None:
        self.state_bytes = layout.padded.value
        self._ranges: dict[Hashable, _Range] = {}
        for path, offset, size, bits in _places(layout.struct, (), 0):
            if path not in self._ranges:
                self._ranges[path] = _Range(size, [], -1 << 63 if bits == 64 else 0, bits)
            self._ranges[path].offsets.append(offset)
        self.admit(root)

    def admit(self, state: bytes, spare_bits: int = 0) -> None:
        for numbers in self._ranges.values():
            numbers.admit(state, spare_bits)

    @property
    def key_bytes(self) -> int:
        return max(1, -(-sum(r.bits * len(r.offsets) for r in self._ranges.values()) // 8))

    def fill_in(self, codec: Codec) -> bytes:
        """Returns the bits of a state that go into its key."""
        signs, lows, masks = tables = [bytearray(self.state_bytes) for _ in range(3)]
        for numbers in self._ranges.values():
            sign = 1 << 8 * numbers.size - 1 if numbers.low < 0 else 0
            for table, value in zip(tables, (sign, numbers.low + sign, (1 << numbers.bits) - 1), strict=True):
                data = value.to_bytes(numbers.size, "little")
                for offset in numbers.offsets:
                    table[offset : offset + numbers.size] = data
        codec.state_words, used = self.state_bytes // 8, 0
        codec.segments = first = Segment.new(codec.state_words)
        vars(codec)["table"] = first
        codec.packer = codec.unpacker = Routine()
        for position, words in enumerate(
            zip(*(memoryview(t).cast("Q") for t in (signs, lows, masks)), strict=True)
        ):
            segment = first + position
            segment.signs, segment.low, segment.mask = words
            segment.word, segment.shift = divmod(used, 64)
            used += words[2].bit_count()
            segment.fills_word = used // 64 > segment.word
            segment.by_1, segment.by_2, segment.by_4, segment.by_8, segment.by_16, segment.by_32 = _stages(
                words[2]
            )
        codec.last_word = (self.key_bytes - 1) // 8
        codec.last_mask = (1 << 8 * (self.key_bytes - 8 * codec.last_word)) - 1
        return bytes(masks)
