"""Frozensets as bit masks. A member is unknown if the universe has no bit for it."""

from collections.abc import Collection, Hashable
from operator import le
from typing import Any

from statesearch.compiler.ir.operands import FALSE, TRUE, Operand, constant, known_truth
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.exact_classes import keeps_class
from statesearch.compiler.lowering.loads import universe
from statesearch.compiler.lowering.unifying import item_types
from statesearch.compiler.operations import sequences, tables
from statesearch.compiler.types.facts import Reshape
from statesearch.compiler.types.kinds import Bits
from statesearch.compiler.types.values import Body, Value

_UNKNOWN_MEMBER = "a set of the state gets a member that was not foreseen"


def _packed(members: Collection[Any], bits: dict[Any, bool]) -> bytes:
    mask = sum(1 << at for at, member in enumerate(bits) if member in members)
    return mask.to_bytes(len(bits) // 8 + 8, "little")


def _are_all_known(members: Collection[Any], bits: dict[Any, bool]) -> bool:
    return bool(le(set(members), bits.keys()))


def _bit(cx: Context, kind: Bits, position: Operand) -> Operand:
    """Word by word, as LLVM would make a wide shift go through memory."""
    code, word = cx.code, kind.word
    bit = code.resized(code.op("shl", 1, code.op("and", position, 63)), word, signed=False)
    mask, at = bit, code.op("lshr", position, 6)
    for number in range(1, word.bits // 64):
        mask = code.select(code.compare("eq", at, number), code.op("shl", bit, 64 * number), mask)
    return mask


def mask_of(cx: Context, items: Value, kind: Bits, on_unlike: Body | None = None) -> tuple[Operand, Operand]:
    """The bits of any items, and whether all of them are known.

    `on_unlike` gets an item whose bit might stand for an equal value of another class.
    """
    code, word, bits = cx.code, kind.word, universe(cx, kind)
    if items.type == kind:
        return items.word, TRUE
    is_constant = type(items.thing) in (set, frozenset)
    if is_constant and (not on_unlike or keeps_class(cx, kind, items.type)):
        packed = code.load(word, cx.reader.table(_packed, items.thing, bits.thing).word, "table")
        return packed, known_truth(cx.reader.ask(_are_all_known, items.thing, bits.thing))
    mask, all_known = code.variable(constant(0, word)), code.variable(TRUE)

    def add(item: Value) -> None:
        if on_unlike and not all(keeps_class(cx, member, item.type) for member in item_types(cx, kind)):
            on_unlike(item)
        position = tables.find(cx, bits, item)
        code.when(
            code.compare("sge", position, 0),
            lambda: mask.set(code.op("or", mask.get(), _bit(cx, kind, position))),
            lambda: all_known.set(FALSE),
            likely=True,
        )

    sequences.each(cx, sequences.any_order(cx, items), add, unrolled=True)
    return mask.get(), all_known.get()


def whole_mask(cx: Context, items: Value, kind: Bits, otherwise: Hashable, on_unlike: Body) -> Operand:
    mask, all_known = mask_of(cx, items, kind, on_unlike)
    cx.check(all_known, _UNKNOWN_MEMBER, Reshape(otherwise))
    return mask


def contains(cx: Context, bits: Value, item: Value) -> Operand:
    assert isinstance(bits.type, Bits)
    return _overlap(cx, bits.word, mask_of(cx, sequences.single(item), bits.type)[0])


def _overlap(cx: Context, a: Operand, b: Operand) -> Operand:
    return cx.code.compare("ne", cx.code.op("and", a, b), 0)


def _complement(cx: Context, mask: Operand) -> Operand:
    return cx.code.op("xor", mask, -1)


def combine(cx: Context, symbol: str, a: Value, b: Value) -> Value | None:
    """A frozenset and any items, of which one is a mask. None where unknown members call for a hashed set."""
    kind, hashed = a.type if isinstance(a.type, Bits) else b.type, ("a hashed set", cx.place)
    assert isinstance(kind, Bits)
    kept = {"&": (), "-": (a,)}.get(symbol, (a, b))
    for value in kept:
        is_constant = type(value.thing) in (set, frozenset)
        if is_constant and not cx.reader.ask(_are_all_known, value.thing, universe(cx, kind).thing):
            return None
    if cx.facts.holds(hashed) and any(value.type != kind for value in kept or (a, b)):
        return None

    def use_hashing(_: Value) -> None:
        cx.facts.learn(hashed)

    x, y = (
        whole_mask(cx, value, kind, hashed, use_hashing)
        if is_kept
        else mask_of(cx, value, kind, None if kept else use_hashing)[0]
        for value, is_kept in ((a, len(kept) > 0), (b, len(kept) > 1))
    )
    y = _complement(cx, y) if symbol == "-" else y
    return Value(kind, (cx.code.op({"|": "or", "^": "xor"}.get(symbol, "and"), x, y),))


def relation(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    """A comparison, or `isdisjoint`, of two collections of which one is a mask."""
    code, kind = cx.code, a.type if isinstance(a.type, Bits) else b.type
    assert isinstance(kind, Bits)
    (x, x_known), (y, y_known) = (mask_of(cx, value, kind) for value in (a, b))
    if symbol == "isdisjoint":
        return code.negate(_overlap(cx, x, y))
    equal = code.both(code.both(x_known, y_known), code.compare("eq", x, y))
    if symbol == "==":
        return equal
    inner, known, outer = (x, x_known, y) if symbol[0] == "<" else (y, y_known, x)
    within = code.both(known, code.negate(_overlap(cx, inner, _complement(cx, outer))))
    return within if symbol in ("<=", ">=") else code.both(within, code.negate(equal))
