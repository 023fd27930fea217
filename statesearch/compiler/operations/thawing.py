"""From a packed state to lists, dicts, sets and objects that a rule may write to."""

from collections.abc import Hashable
from functools import partial

from statesearch.compiler.data.storage import (
    MUTABLE_COLLECTIONS,
    Array,
    Bag,
    Mask,
    Mutable,
    Optional,
    Storage,
    Struct,
    Variant,
    Varying,
)
from statesearch.compiler.ir.operands import I8, I64, Operand
from statesearch.compiler.lowering import objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import by_case, fit_item
from statesearch.compiler.lowering.loads import load
from statesearch.compiler.operations import sequences, tables
from statesearch.compiler.types.facts import OWNERS, UNORDERED
from statesearch.compiler.types.kinds import Scratch
from statesearch.compiler.types.values import NONE, Value, group
from statesearch.core.record import Record

_FIELD = "state"


def has_mutables(storage: Storage) -> bool:
    match storage:
        case Struct():
            return any(map(has_mutables, storage.members))
        case Optional() | Variant():
            return has_mutables(storage.inner if isinstance(storage, Optional) else storage.options)
        case Array() | Varying():
            return has_mutables(storage.item)
    return isinstance(storage, Mutable)


def thawed(
    cx: Context, storage: Storage, address: Operand, key: Hashable = _FIELD, is_frozen: bool = False
) -> Value:
    """Records stay frozen, with their lists. Every rule gets the same types, by the `key` of each place."""
    if not has_mutables(storage):
        return load(cx, storage, address, None, _FIELD)
    code, outer, cx.site = cx.code, cx.site, key

    def members(struct: Struct, start: Operand, is_frozen: bool = is_frozen) -> list["partial[Value]"]:
        def member(position: int) -> Value:
            place = code.at(start, struct.offsets[position].operand)
            return thawed(cx, struct.members[position], place, (key, position), is_frozen)

        return [partial(member, position) for position in range(len(struct.members))]

    try:
        if isinstance(storage, Optional | Variant):
            tag, start = (
                code.resized(code.load(I8, address, "record"), I64, signed=False),
                code.at(address, 1),
            )
            if isinstance(storage, Variant):
                return by_case(cx, tag, members(storage.options, start), tolerant=False)
            there = partial(thawed, cx, storage.inner, start, (key, "there"), is_frozen)
            return by_case(cx, tag, [lambda: NONE, there], tolerant=False)
        if isinstance(storage, Struct):
            return group([member() for member in members(storage, address)], storage.cls)
        if isinstance(storage, Array | Varying):
            return _collection(cx, storage, Scratch(cx.facts.items_at(key), storage.cls), address, is_frozen)
        assert isinstance(storage, Mutable)
        if storage.cls in MUTABLE_COLLECTIONS:
            kind = Scratch(cx.facts.items_at(key), storage.cls, storage.factory and storage.factory.thing)
            result = _collection(cx, storage.inner, kind, address, is_frozen)
        else:
            assert isinstance(storage.inner, Struct)
            is_frozen = issubclass(storage.cls, Record)
            parts = zip(storage.names, members(storage.inner, address, is_frozen), strict=True)
            result = objects.made_of(cx, storage.cls, {name: member() for name, member in parts})
        if is_frozen:
            cx.facts.learn(OWNERS)
            scratch.set_header_word(cx, result, scratch.OWNER, scratch.FROZEN)
        return result
    finally:
        cx.site = outer


def _collection(cx: Context, rows: Storage, kind: Scratch, address: Operand, is_frozen: bool) -> Value:
    result, key = scratch.new_list(cx, kind), (cx.site, "item")
    if isinstance(rows, Mask):
        members = sequences.any_order(cx, load(cx, rows, address, None, _FIELD))
        sequences.each(cx, members, partial(tables.insert, cx, result))
        return result
    assert isinstance(rows, Array | Varying)
    if isinstance(rows, Varying):
        count, address = (
            load(cx, rows.count, address, None, _FIELD).word,
            cx.code.at(address, rows.count.size.value),
        )
    else:
        count = rows.length.operand
    if rows.cls is Bag or (rows.cls is frozenset and has_mutables(rows)):  # Python sorts such moves
        cx.facts.learn(UNORDERED)

    def add(index: Operand) -> None:
        item = thawed(cx, rows.item, cx.code.at(address, index, rows.item.size.operand), key, is_frozen)
        if scratch.is_keyed(kind.cls):
            tables.insert(cx, result, item)
        else:
            scratch.put_item(cx, result, index, fit_item(cx, kind.items, item))

    if not scratch.is_keyed(kind.cls):
        scratch.resize(cx, result, count)
    cx.repeat(count, add)
    return result
