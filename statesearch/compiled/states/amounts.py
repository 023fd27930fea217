"""Where a state's resources lie in its bytes, for the codec."""

from collections.abc import Iterator
from typing import NamedTuple

from statesearch.compiled.states.codec import Amount, Codec
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.storage import Array, Mutable, Number, Storage, Struct, Varying
from statesearch.compiler.frontend.translation import cannot_compile
from statesearch.compiler.ir.operands import DOUBLE
from statesearch.compiler.machine import Bytes, Words
from statesearch.compiler.types.kinds import BOOL, FLOAT, INT, MIXED
from statesearch.core.snapshot import held_by
from statesearch.search.contents import field_names
from statesearch.search.rules import Rules


class AmountPlace(NamedTuple):
    offset: int
    size: int
    is_float: bool
    sign: int


def amount_places(layout: Layout, rules: Rules) -> list[AmountPlace]:
    assert rules.resources
    state = layout.struct.members[0] if layout.is_plain else layout.struct
    root, names = held_by(rules.root), state.names if isinstance(state, Mutable) else ()
    state = state.inner if isinstance(state, Mutable) and names == field_names(type(root)) else state
    if not isinstance(state, Struct | Array):
        raise cannot_compile(None, "under `dominance`, all states must have the same fields")
    parts = list(state.parts())
    return [
        AmountPlace(offset, number.size.value, number.type.word is DOUBLE, sign)
        for position, sign in rules.resources.signs(root).items()
        for number, offset in _numbers(*parts[position])
    ]


def describe_amounts(codec: Codec, places: list[AmountPlace], kept_bits: bytes | None) -> None:
    """Tell a codec where the amounts are in its keys. Without `kept_bits`, a key is the state itself."""
    core = (1 << 64 * codec.last_word + (codec.last_mask % (1 << 64)).bit_count()) - 1
    mask = int.from_bytes(kept_bits, "little") if kept_bits else core
    amount = codec.amounts = vars(codec)["amount_table"] = Amount.new(len(places))
    for offset, size, is_float, sign in places:
        start, end = ((mask & (1 << 8 * at) - 1).bit_count() for at in (offset, offset + size))
        if end > start:
            amount.word, amount.shift, amount.spare = start // 64, start % 64, 64 - (end - start)
            amount.flip, amount.is_float, amount.reverse = 1 << 63 if kept_bits else 0, is_float, min(0, sign)
            core, amount = core & ~((1 << end) - (1 << start)), amount + 1
    codec.amounts_end = amount
    codec.core = vars(codec)["core_table"] = Words.new(codec.last_word + 1)
    Bytes.at(codec.core).write(core.to_bytes(8 * (codec.last_word + 1), "little"))


def _numbers(storage: Storage, offset: int) -> Iterator[tuple[Number, int]]:
    """The length of a tuple stays in the core, and its unused room is zero."""
    if isinstance(storage, Number) and storage.type in (INT, BOOL, FLOAT, MIXED):
        yield storage, offset
    elif isinstance(storage, Mutable) and storage.cls is list:
        yield from _numbers(storage.inner, offset)
    elif isinstance(storage, Varying):
        yield from _numbers(storage.room, offset + storage.count.size.value)
    elif isinstance(storage, Struct | Array) and issubclass(storage.cls, tuple | list):
        for part in storage.parts(offset):
            yield from _numbers(*part)
    else:
        raise cannot_compile(None, "a field of `dominance` must always hold floats, or ints within 64 bits")
