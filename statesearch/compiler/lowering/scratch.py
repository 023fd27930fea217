"""Lists that the rules build. They live in a region that is emptied before each call, so nothing is freed.

A header has the address of the items, their number, the room for them and who owns the list. That of a deque,
set or dict counts its changes, and the last two go on with the words of `tables`.
"""

from collections import deque

from statesearch.compiler.ir.operands import I64, PTR, ZERO, Number, Operand, Word, constant
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.types.facts import OWNERS
from statesearch.compiler.types.kinds import MAPPINGS, SETS, Scratch, Type, bytes_of
from statesearch.compiler.types.values import Value

DATA, LENGTH, ROOM, OWNER, CHANGES, SLOTS, SHIFT, TAKEN, KEYED_HEADER = range(0, 72, 8)
FREE, RECORD, FROZEN = map(constant, range(3))
MAX_LENGTH = 1 << 40


def is_keyed(cls: type) -> bool:
    return cls in (*SETS, *MAPPINGS)


def header_size(cls: type) -> int:
    return KEYED_HEADER if is_keyed(cls) else SLOTS


def new_list(cx: Context, kind: Scratch) -> Value:
    value, keyed = Value(kind, (cx.allocate("scratch", header_size(kind.cls)),)), is_keyed(kind.cls)
    cx.set_order.births[kind.items.root] = cx.open_loops
    set_header_word(cx, value, DATA, value.word)
    for offset in (LENGTH, ROOM, OWNER, CHANGES)[: 4 if kind.cls is deque or keyed else 3]:
        set_header_word(cx, value, offset, 0)
    if keyed:
        new_slots(cx, value)
    return value


def new_slots(cx: Context, table: Value, bits: Number = 5) -> None:
    size = cx.code.op("shl", 4, bits)
    slots = cx.allocate("scratch", size)
    cx.code.clear(slots, size)
    for offset, operand in ((SLOTS, slots), (SHIFT, cx.code.op("sub", 64, bits)), (TAKEN, ZERO)):
        set_header_word(cx, table, offset, operand)


def _word_at(offset: int) -> Word:
    return PTR if offset in (DATA, SLOTS) else I64


def header_word(cx: Context, value: Value, offset: int) -> Operand:
    return cx.code.load(_word_at(offset), cx.code.at(value.word, offset), f"header {offset}")


def set_header_word(cx: Context, value: Value, offset: int, operand: Number) -> None:
    cx.code.store(operand, cx.code.at(value.word, offset), f"header {offset}")


def item_type(cx: Context, value: Value) -> Type | None:
    assert isinstance(value.type, Scratch)
    return cx.facts.item_type(value.type.items)


def stride(cx: Context, value: Value) -> int:
    item = item_type(cx, value)
    return bytes_of(*item.words) if item else 0


def _places(cx: Context, kind: Type, address: Operand) -> list[tuple[Word, Operand]]:
    return [(word, cx.code.at(address, bytes_of(*kind.words[:i]))) for i, word in enumerate(kind.words)]


def read_words(cx: Context, kind: Type, address: Operand) -> Value:
    return Value(kind, tuple(cx.code.load(word, at, "item") for word, at in _places(cx, kind, address)))


def write_words(cx: Context, value: Value, address: Operand) -> None:
    for (_, at), part in zip(_places(cx, value.type, address), value.parts, strict=True):
        cx.code.store(part, at, "item")


def list_item(cx: Context, value: Value, index: Operand) -> Value:
    item = item_type(cx, value)
    if item is None:
        cx.fail("the list is empty", raises=IndexError)
    return read_words(cx, item, cx.code.at(header_word(cx, value, DATA), index, stride(cx, value)))


def put_item(cx: Context, value: Value, index: Operand, item: Value) -> None:
    """Store an item that has the list's item type already."""
    assert isinstance(value.type, Scratch)
    cx.set_order.note_write(value.type.items, cx.open_loops)
    write_words(cx, item, cx.code.at(header_word(cx, value, DATA), index, stride(cx, value)))


def reserve(cx: Context, value: Value, count: Operand) -> None:
    code = cx.code

    def grow() -> None:
        cx.check(code.compare("ult", count, MAX_LENGTH), "a list is too long")
        doubled = code.op("shl", header_word(cx, value, ROOM), 1)
        room = code.function_of("smax", doubled, count)
        room = code.function_of("smax", room, 8)
        data = cx.allocate("scratch", code.op("mul", room, stride(cx, value)))
        used = code.op("mul", header_word(cx, value, LENGTH), stride(cx, value))
        code.copy(data, header_word(cx, value, DATA), used, "item")
        set_header_word(cx, value, DATA, data)
        set_header_word(cx, value, ROOM, room)

    code.when(code.compare("sle", count, header_word(cx, value, ROOM)), None, grow, likely=True)


def resize(cx: Context, value: Value, count: Operand) -> None:
    reserve(cx, value, count)
    set_header_word(cx, value, LENGTH, count)


def push_item(cx: Context, value: Value, item: Value) -> None:
    length = header_word(cx, value, LENGTH)
    resize(cx, value, cx.code.plus(length, 1))
    put_item(cx, value, length, item)


def drop_first(cx: Context, value: Value) -> None:
    set_header_word(cx, value, DATA, cx.code.at(header_word(cx, value, DATA), stride(cx, value)))
    for offset in (LENGTH, ROOM):
        set_header_word(cx, value, offset, cx.code.minus(header_word(cx, value, offset), 1))


def count_change(cx: Context, value: Value) -> None:
    set_header_word(cx, value, CHANGES, cx.code.op("add", header_word(cx, value, CHANGES), 1))


def check_writable(cx: Context, value: Value) -> None:
    if cx.facts.holds(OWNERS):
        unfrozen = cx.code.compare("ne", header_word(cx, value, OWNER), FROZEN)
        cx.check(unfrozen, "the rules change a table or a frozen state")
