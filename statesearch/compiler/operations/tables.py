"""The hash tables of sets and dicts: their items in a list, and slots that each hold a position plus one.

A constant table has its slots just before its items (see `table_hashes`). A set in a state has none.
"""

from collections.abc import Callable, Sequence
from functools import partial

from statesearch.compiler.data import table_hashes
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import FALSE, I32, I64, PTR, TRUE, Operand, constant
from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import fit_item
from statesearch.compiler.lowering.loads import as_table, view_item
from statesearch.compiler.lowering.outlining import outlined
from statesearch.compiler.lowering.scratch import LENGTH, SHIFT, SLOTS, TAKEN, header_word, set_header_word
from statesearch.compiler.lowering.unifying import item_types
from statesearch.compiler.operations import dense_keys, keys, sequences
from statesearch.compiler.prelude import py_builtins, py_sets
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.kinds import PAIRED, Handle, Known, Scratch, Type, View
from statesearch.compiler.types.values import Value

_EMPTY, _REMOVED = map(constant, (0, -1))
Probe = Callable[[Operand, Block], object]
"""Gets what a slot that is not empty holds, and the block that ends the probing."""


def item_at(cx: Context, table: Value, position: Operand) -> Value:
    table = as_table(cx, table)
    return (scratch.list_item if isinstance(table.type, Scratch) else view_item)(cx, table, position)


def _key_at(cx: Context, table: Value, position: Operand) -> Value:
    item = item_at(cx, table, position)
    return item.members()[0] if sequences.class_of(table) in PAIRED else item


def _is_at(cx: Context, table: Value, position: Operand, key: Value) -> Operand:
    return cx.holds(cx.call(py_builtins.matches, _key_at(cx, table, position), key))


def _probe(cx: Context, table: Value, key: Value, look: Probe) -> Operand:
    """Go through the slots from the key's home on. Returns the address of the last one looked at."""
    code, hashed = cx.code, keys.spread_hash(cx, key)
    if is_built := isinstance(table.type, Scratch):
        first, shift = header_word(cx, table, SLOTS), header_word(cx, table, SHIFT)
        home, mask = (code.op("lshr", word, shift) for word in (hashed, constant(-1)))
    else:
        first, count = code.at(table.word, -4), code.op("mul", table.parts[1], table_hashes.SLOTS_AN_ITEM)
        scaled = code.op("mul", code.op("lshr", hashed, 32), count)
        home, mask = code.op("lshr", scaled, 32), constant(-1)
    slot = code.variable(home)

    def address() -> Operand:
        return code.at(first, slot.get(), 4 if is_built else -4)

    def step(after: Block) -> None:
        held = code.resized(code.load(I32, address(), "slot" if is_built else "table"), I64)
        code.go_on_if(code.compare("ne", held, _EMPTY), after)
        look(held, after)
        slot.set(code.op("and", slot.increase(), mask))

    code.until(step)
    return address()


def _set_slot(cx: Context, address: Operand, held: Operand) -> None:
    cx.code.store(cx.code.resized(held, I32), address, "slot")


def _search(cx: Context, table: Value, key: Value) -> Sequence[Operand]:
    """The key's position or -1, and the address of the slot where the search ended."""
    if PTR not in key.type.words and len(key.parts) <= 3:
        return _probe_for(cx, table, key)
    return outlined(cx, "search", partial(_probe_for, cx), table, key, gives=(I64, PTR))


def _probe_for(cx: Context, table: Value, key: Value) -> tuple[Operand, Operand]:
    code, found = cx.code, cx.code.variable(-1)

    def compare(held: Operand, after: Block) -> None:
        position = code.plus(held, -1)

        def take() -> None:
            found.set(position)
            code.jump(after)

        code.when(
            code.compare("ne", held, _REMOVED) if isinstance(table.type, Scratch) else TRUE,
            lambda: code.when(_is_at(cx, table, position, key), take),
        )

    address = _probe(cx, table, key, compare)
    return found.get(), address


def _holds_handle(kind: Type) -> bool:
    return isinstance(kind, Handle) or any(map(_holds_handle, kind.held))


def find(cx: Context, table: Value, key: Value) -> Operand:
    """A key's position among the items of a set or dict, or -1."""
    keys.require_hashable(cx, key)
    if isinstance(table.type, Known) and (position := dense_keys.find(cx, table.thing, key)):
        return position
    is_whole, kind = isinstance(table.type, Known), (table := as_table(cx, table)).type
    items = item_types(cx, kind) if isinstance(kind, View) else []
    held = [item.held[0] if sequences.class_of(table) in PAIRED else item for item in items]
    if not all(keys.is_hashable(cx, item) for item in held) or (is_whole and any(map(_holds_handle, held))):
        raise Unsupported("the keys of a table have a hash of their own; use tuples of their parts")
    if isinstance(kind, View) and (kind.field or any(map(_holds_handle, held))):
        return cx.call(py_sets.scan, table, key).word
    return _search(cx, table, key)[0]


def find_again(cx: Context, table: Value, key: Value) -> Operand:
    """`find` in a built table, where a loop is likely to ask for the same key as the last time."""
    code, last = cx.code, cx.code.counter()
    is_same = code.variable(FALSE)
    code.when(
        code.compare("ult", last.get(), header_word(cx, table, LENGTH)),
        lambda: is_same.set(_is_at(cx, table, last.get(), key)),
    )
    code.when(is_same.get(), None, lambda: last.set(find(cx, table, key)))
    return last.get()


def has(cx: Context, table: Value, key: Value) -> Operand:
    return cx.code.compare("sge", find(cx, table, key), 0)


def insert(
    cx: Context, table: Value, item: Value, on_found: Callable[[Operand], object] | None = None
) -> None:
    """Add a member to a built set, or a pair to a built dict, unless the key is there."""
    assert isinstance(table.type, Scratch)
    code, items = cx.code, table.type.items
    key = item.members()[0] if table.type.cls in PAIRED else item
    keys.require_hashable(cx, key)
    position, address = _search(cx, table, key)

    def add() -> None:
        scratch.push_item(cx, table, fit_item(cx, items, item))
        _set_slot(cx, address, header_word(cx, table, LENGTH))
        scratch.count_change(cx, table)
        set_header_word(cx, table, TAKEN, taken := code.plus(header_word(cx, table, TAKEN), 1))
        rehash = partial(outlined, cx, "rehash", partial(_rehash, cx), table, use="rare")
        quarter = code.op("lshr", (1 << 62) - 1, header_word(cx, table, SHIFT))
        code.when(code.compare("ule", taken, quarter), None, rehash, likely=True)

    code.when(code.compare("slt", position, 0), add, on_found and (lambda: on_found(position)))


def _rehash(cx: Context, table: Value) -> None:
    code, length = cx.code, header_word(cx, table, LENGTH)
    cx.check(code.compare("ult", length, 1 << 29), "a set or dict is too large")
    zeros = code.function_of("ctlz", length)
    scratch.new_slots(cx, table, code.op("sub", 67, zeros))
    set_header_word(cx, table, TAKEN, length)

    def place(position: Operand) -> None:
        free = _probe(cx, table, _key_at(cx, table, position), lambda *_: None)
        _set_slot(cx, free, code.plus(position, 1))

    cx.repeat(length, place)


def _repoint(cx: Context, table: Value, position: Operand, held: Operand) -> None:
    """Change the slot of the item at a position."""
    code, own = cx.code, cx.code.plus(position, 1)
    key = _key_at(cx, table, position)
    _set_slot(
        cx, _probe(cx, table, key, lambda h, after: code.go_on_if(code.compare("ne", h, own), after)), held
    )


def remove_at(cx: Context, table: Value, position: Operand) -> None:
    """A dict keeps its order. In a set the last member fills the gap."""
    code, last = cx.code, cx.code.plus(header_word(cx, table, LENGTH), -1)

    def move(source: Operand, target: Operand) -> None:
        _repoint(cx, table, source, code.plus(target, 1))
        scratch.put_item(cx, table, target, scratch.list_item(cx, table, source))

    def move_down(offset: Operand) -> None:
        target = code.plus(position, offset)
        move(code.plus(target, 1), target)

    _repoint(cx, table, position, _REMOVED)
    if sequences.class_of(table) in PAIRED:
        cx.repeat(code.minus(last, position), move_down)
    else:
        code.when(code.compare("ne", position, last), lambda: move(last, position))
    set_header_word(cx, table, LENGTH, last)
    scratch.count_change(cx, table)


def clear(cx: Context, table: Value) -> None:
    set_header_word(cx, table, LENGTH, 0)
    scratch.new_slots(cx, table)
    scratch.count_change(cx, table)
