"""The codec: pack, unpack, hash and compare, inlined into every kernel.

The rules work on a state as whole bytes. Its *key*, which is what is stored, has only the bits that vary. The
codec is driven by a table that `ranges` fills in, so a wider range needs neither new code nor a restart.
"""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiler.machine import (
    Bytes,
    Struct,
    Words,
    gather_bits,
    is_below,
    mix,
    scatter_bits,
    shift_down,
    shift_up,
)

STAGES = 6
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


def _down(value: int, stages: Words, stage: int) -> int:
    moving = value & stages[stage]
    return value ^ moving | shift_down(0, moving, 1 << stage)


def _up(bits: int, stages: Words, stage: int) -> int:
    return bits & ~stages[stage] | bits << (1 << stage) & stages[stage]


class Segment(Struct):
    """What becomes of one word of a state."""

    signs: int
    """Flipping these bits makes its numbers unsigned, in the same order."""
    low: int
    """Then this is subtracted, which leaves nothing outside `mask`."""
    mask: int
    word: int
    """Where those bits go in the key."""
    shift: int
    fills_word: bool
    stages: Words
    """Without PEXT: the bits that move by 1, 2, 4, 8, 16 and 32 places."""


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
    """Of a key. Only the bits of `last_mask` belong to it there."""
    last_mask: int

    def _squeeze(self, value: int, segment: Segment) -> int:
        if self.has_pext:
            return gather_bits(value, segment.mask)
        table = segment.stages  # LLVM would leave a loop rolled, which is much slower
        value = _down(_down(_down(value, table, 0), table, 1), table, 2)
        return _down(_down(_down(value, table, 3), table, 4), table, 5)

    def _spread(self, bits: int, segment: Segment) -> int:
        if self.has_pext:
            return scatter_bits(bits, segment.mask)
        table = segment.stages
        bits = _up(_up(_up(bits, table, 5), table, 4), table, 3)
        return _up(_up(_up(bits, table, 2), table, 1), table, 0) & segment.mask

    def pack(self, state: Bytes, key: Words) -> bool:
        """False if the state is outside the ranges. The key needs room for a word more than the state."""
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
        return stray == 0

    def unpack(self, key: Words, state: Bytes) -> None:
        carry = 0
        for position in range(self.state_words):
            segment = self.segments + position
            bits = shift_down(key[segment.word + 1], key[segment.word], segment.shift)
            partial = self._spread(bits, segment) + segment.low
            Words.at(state)[position] = (partial + carry) ^ segment.signs
            carry = is_below(partial, segment.low) | is_below(partial + carry, carry)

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
