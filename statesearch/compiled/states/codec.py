"""The codec: pack, unpack, hash and compare, inlined into every kernel.

The rules work on a state as whole bytes. Its *key*, which is what is stored, has only the bits that vary. The
codec is driven by a table that `ranges` fills in, so a wider range needs neither new code nor a restart.
"""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiler.machine import (
    Bytes,
    Routine,
    Struct,
    Words,
    gather_bits,
    is_below,
    mix,
    scatter_bits,
    shift_down,
    shift_up,
)

_SEED = 0x243F6A8885A308D3


def hash_words(words: Words, last: int, last_mask: int = -1) -> int:
    mixed = _SEED
    for position in range(last):
        mixed = mix(mixed ^ words[position])
    return mix(mix(mixed ^ (words[last] & last_mask)))


def same_words(a: Words, b: Words, last: int, last_mask: int = -1) -> bool:
    for position in range(last):
        if a[position] != b[position]:
            return False
    return (a[last] ^ b[last]) & last_mask == 0


def _down(value: int, moving: int, places: int) -> int:
    return value & ~moving | shift_down(0, value & moving, places)


def _up(bits: int, moving: int, places: int) -> int:
    return bits & ~moving | bits << places & moving


class Segment(Struct):
    """What becomes of one word of a state."""

    signs: int
    """Flipping these bits makes its numbers that may be negative unsigned, in the same order."""
    low: int
    """Then this is subtracted, which leaves nothing outside `mask`."""
    mask: int
    word: int
    """Where those bits go in the key."""
    shift: int
    fills_word: bool
    by_1: int
    """Without PEXT: the bits that move by this many places."""
    by_2: int
    by_4: int
    by_8: int
    by_16: int
    by_32: int


class Amount(Struct):
    """A number in a key that `dominance` compares."""

    word: int
    shift: int
    spare: int
    """The bits of a word that it leaves unused."""
    flip: int
    """Flipping these bits gives it the order of a signed word, or makes it a float again."""
    is_float: bool
    reverse: int
    """All ones if more is better."""

    def within(self, key: Words) -> int:
        value = shift_down(key[self.word + 1], key[self.word], self.shift) << self.spare ^ self.flip
        return (value ^ NEVER if self.is_float and value < 0 else value) ^ self.reverse


class Codec(Struct):
    has_pext: bool
    dominates: bool
    """A state is then found by its core, which is the bits of `core`."""
    core: Words
    amounts: Amount
    amounts_end: Amount
    segments: Segment
    state_words: int
    last_word: int
    """The index of a key's last word, of which only the bits of `last_mask` belong to the key."""
    last_mask: int
    packer: Routine
    """If there is one: `pack_by_table`, compiled with this table as constants."""
    unpacker: Routine

    def _squeeze(self, value: int, segment: Segment) -> int:
        if self.has_pext:
            return gather_bits(value, segment.mask)
        value = _down(_down(_down(value, segment.by_1, 1), segment.by_2, 2), segment.by_4, 4)
        return _down(_down(_down(value, segment.by_8, 8), segment.by_16, 16), segment.by_32, 32)

    def _spread(self, bits: int, segment: Segment) -> int:
        if self.has_pext:
            return scatter_bits(bits, segment.mask)
        bits = _up(_up(_up(bits, segment.by_32, 32), segment.by_16, 16), segment.by_8, 8)
        return _up(_up(_up(bits, segment.by_4, 4), segment.by_2, 2), segment.by_1, 1) & segment.mask

    def pack(self, state: Bytes, key: Words) -> bool:
        """False if the state is outside the ranges. The key needs room for a word more than the state."""
        if not self.has_pext and self.packer:
            return self.packer(self, state, key) == 0
        return self.pack_by_table(state, key) == 0

    def unpack(self, key: Words, state: Bytes) -> None:
        if not self.has_pext and self.unpacker:
            self.unpacker(self, key, state)
        else:
            self.unpack_by_table(key, state)

    def pack_by_table(self, state: Bytes, key: Words) -> int:
        """Pack a state. Returns any bits that are outside the ranges."""
        borrow = stray = held = 0
        for position in range(self.state_words):
            segment = self.segments + position
            word = Words.at(state)[position] ^ segment.signs
            value = word - segment.low - borrow
            borrow = is_below(word, segment.low) | is_below(word - segment.low, borrow)
            stray |= value & ~segment.mask
            bits = self._squeeze(value, segment)
            held |= shift_up(bits, 0, segment.shift)
            if segment.fills_word:
                key[0] = held
                key, held = key + 1, shift_up(0, bits, segment.shift)
        key[0] = held
        return stray

    def unpack_by_table(self, key: Words, state: Bytes) -> int:
        carry = 0
        for position in range(self.state_words):
            segment = self.segments + position
            bits = shift_down(key[segment.word + 1], key[segment.word], segment.shift)
            partial = self._spread(bits, segment) + segment.low
            Words.at(state)[position] = (partial + carry) ^ segment.signs
            carry = is_below(partial, segment.low) | is_below(partial + carry, carry)
        return 0

    def hash(self, key: Words) -> int:
        if not self.dominates:
            return hash_words(key, self.last_word, self.last_mask)
        mixed = _SEED
        for position in range(self.last_word + 1):
            mixed = mix(mixed ^ key[position] & self.core[position])
        return mix(mixed)

    def same_core(self, a: Words, b: Words) -> bool:
        if not self.dominates:
            return self.same(a, b)
        different = 0
        for position in range(self.last_word + 1):
            different |= (a[position] ^ b[position]) & self.core[position]
        return different == 0

    def no_worse(self, ours: Words, theirs: Words) -> bool:
        """In each amount."""
        amount = self.amounts
        while self.dominates and amount < self.amounts_end:
            if amount.within(ours) > amount.within(theirs):
                return False
            amount += 1
        return True

    def same(self, a: Words, b: Words) -> bool:
        return same_words(a, b, self.last_word, self.last_mask)
