"""Lists that the rules build. They live in a region that is emptied before each call, so nothing is freed.

A header has the address of the items, their number, the room for them, who owns the list, and the mark and
the twin that its last copying left. That of a deque, set or dict counts its changes, and the last two go on
with the words of `tables`.
"""

from collections import deque
from collections.abc import Hashable

from statesearch.compiler.ir.builder import ANYWHERE
from statesearch.compiler.ir.operands import I64, PTR, ZERO, Number, Operand, Word, constant
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.outlining import outlined
from statesearch.compiler.types.facts import MARKS, OWNERS, UNSAFE
from statesearch.compiler.types.kinds import MAPPINGS, SETS, Scalar, Scratch, Type, bytes_of
from statesearch.compiler.types.values import Value, integer

DATA, LENGTH, ROOM, OWNER, MARK, TWIN, CHANGES, SLOTS, SHIFT, TAKEN, KEYED_HEADER = range(0, 88, 8)
FREE, RECORD, FROZEN = map(constant, range(3))
MAX_LENGTH = 1 << 40
_ANY_LIST = Scalar("a list", PTR)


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
    if cx.facts.holds(MARKS):
        set_header_word(cx, value, MARK, 0)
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
    return PTR if offset in (DATA, TWIN, SLOTS) else I64


def header_word(cx: Context, value: Value, offset: int) -> Operand:
    return cx.code.load(_word_at(offset), cx.code.at(value.word, offset), f"header {offset}")


def set_header_word(cx: Context, value: Value, offset: int, operand: Number) -> None:
    cx.code.store(operand, cx.code.at(value.word, offset), f"header {offset}")


def item_type(cx: Context, value: Value) -> Type | None:
    assert isinstance(value.type, Scratch)
    return cx.facts.item_type(value.type.items)


def stride(cx: Context, value: Value) -> int:
    item = item_type(cx, value)
    return bytes_of(*item.words) + 8 * bool(_scratch_space(value)) if item else 0


def _scratch_space(value: Value) -> Hashable:
    """If there is one, each item ends with a word that says whether it has been written."""
    assert isinstance(value.type, Scratch)
    return value.type.items.root.scratch_space


def _written_flag(cx: Context, value: Value, index: Operand) -> Operand:
    size = stride(cx, value)
    return cx.code.at(cx.code.at(header_word(cx, value, DATA), index, size), size - 8)


def set_written(cx: Context, value: Value, index: Operand, is_written: bool) -> None:
    cx.code.store(int(is_written), _written_flag(cx, value, index), "item")


def _places(cx: Context, kind: Type, address: Operand) -> list[tuple[Word, Operand]]:
    return [(word, cx.code.at(address, bytes_of(*kind.words[:i]))) for i, word in enumerate(kind.words)]


def read_words(cx: Context, kind: Type, address: Operand, zone: str = "item") -> Value:
    return Value(kind, tuple(cx.code.load(word, at, zone) for word, at in _places(cx, kind, address)))


def write_words(cx: Context, value: Value, address: Operand, zone: str = "item") -> None:
    for (_, at), part in zip(_places(cx, value.type, address), value.parts, strict=True):
        cx.code.store(part, at, zone)


def list_item(cx: Context, value: Value, index: Operand) -> Value:
    item = item_type(cx, value)
    if item is None:
        cx.fail("the list is empty", raises=IndexError)
    if space := _scratch_space(value):
        is_written = cx.code.compare("ne", cx.code.load(I64, _written_flag(cx, value, index), "item"), 0)
        cx.check(
            is_written, "an item of a global is read before this move has written it", ("is restored", space)
        )
    return read_words(cx, item, cx.code.at(header_word(cx, value, DATA), index, stride(cx, value)))


def put_item(cx: Context, value: Value, index: Operand, item: Value) -> None:
    """Store an item that has the list's item type already."""
    assert isinstance(value.type, Scratch)
    cx.set_order.note_write(value.type.items, cx.open_loops)
    write_words(cx, item, cx.code.at(header_word(cx, value, DATA), index, stride(cx, value)))
    if _scratch_space(value) and item_type(cx, value):
        set_written(cx, value, index, True)


def reserve(cx: Context, value: Value, count: Operand) -> None:
    assert isinstance(value.type, Scratch)
    code, least = cx.code, 128 if value.type.cls is deque else 8  # a queue uses its room up as it moves on

    def grow(header: Value, wanted: Value, size: Value) -> None:
        cx.check(code.compare("ult", wanted.word, MAX_LENGTH), "a list is too long")
        doubled = code.op("shl", header_word(cx, header, ROOM), 1)
        room = code.function_of("smax", code.function_of("smax", doubled, wanted.word), least)
        data = cx.allocate("scratch", code.op("mul", room, size.word))
        used = code.op("mul", header_word(cx, header, LENGTH), size.word)
        code.copy(data, header_word(cx, header, DATA), used, "item")
        set_header_word(cx, header, DATA, data)
        set_header_word(cx, header, ROOM, room)

    given = Value(_ANY_LIST, value.parts), integer(count), integer(stride(cx, value))
    has_room = code.compare("sle", count, header_word(cx, value, ROOM))
    code.when(has_room, None, lambda: outlined(cx, ("grow", least), grow, *given), likely=True)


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


def check_writable(
    cx: Context,
    value: Value,
    reason: str = "the rules change a table, a frozen state, or a list that Python reads",
) -> None:
    if cx.facts.holds(OWNERS):
        unfrozen = cx.code.compare("ne", header_word(cx, value, OWNER), FROZEN)
        cx.check(unfrozen, reason, UNSAFE)


def copied_bytes(cx: Context, source: Operand, size: Number, zone: str = ANYWHERE) -> Operand:
    target = cx.allocate("scratch", cx.code.op("add", size, 8))  # strings are read a word at a time
    cx.code.copy(target, source, size, zone)
    return target


def duplicate(cx: Context, value: Value) -> Value:
    """A new container with the same items, by a copy of its bytes."""
    kind = value.type
    assert isinstance(kind, Scratch)
    code, copy = cx.code, Value(kind, (copied_bytes(cx, value.word, header_size(kind.cls)),))
    length = header_word(cx, value, LENGTH)
    size = code.op("mul", length, stride(cx, value))
    set_header_word(cx, copy, DATA, copied_bytes(cx, header_word(cx, value, DATA), size, "item"))
    set_header_word(cx, copy, ROOM, length)
    if is_keyed(kind.cls):
        size = code.op("shl", 4, code.op("sub", 64, header_word(cx, value, SHIFT)))
        set_header_word(cx, copy, SLOTS, copied_bytes(cx, header_word(cx, value, SLOTS), size))
    return copy
