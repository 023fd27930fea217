"""Converting a value to a type that holds it, and joining the values of several ways through the code."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce

from statesearch.compiler.data.storage import Array, Storage, Struct, Varying
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import DOUBLE, I64, ONE, Operand, Symbol, constant
from statesearch.compiler.lowering import scratch, string_bytes
from statesearch.compiler.lowering.context import Context, Raises
from statesearch.compiler.lowering.loads import load, loaded_type, opened, view_item
from statesearch.compiler.lowering.unifying import merged, unite
from statesearch.compiler.prelude import py_dicts, py_sets
from statesearch.compiler.refusals import Diverges, Unsafe, Unsupported
from statesearch.compiler.types.facts import BOXED, DISGUISED_INTS, LASTING, LITERALS_CHANGE, OWNERS, UNSAFE
from statesearch.compiler.types.kinds import (
    CHAR,
    EXACT_FLOATS,
    FLOAT,
    INT,
    INTS,
    MIXED,
    NARROW,
    SETS,
    WIDE,
    Boxed,
    Either,
    Group,
    Handle,
    Items,
    Known,
    Maybe,
    Opaque,
    Packed,
    Scratch,
    Type,
    View,
    bytes_of,
    holds_new_record,
    is_absence,
    is_complex,
    is_transient,
)
from statesearch.compiler.types.values import NONE, Value, group, integer, known, scalar

TOO_BIG = "an int grows beyond 64 bits where it is a cost, an index or a length, or is mixed with floats"
FROZEN_FLAG = Symbol("frozen", b"\1" * 8)


def _zeros(kind: Type) -> tuple[Operand, ...]:
    return tuple(constant(0, word) for word in kind.words)


def box_records(cx: Context) -> None:
    """From the next pass on, records hold their lists by reference, as Python's do.

    Once they do, this returns: a packed record is then always a frozen one.
    """
    if cx.facts.holds(BOXED):
        return
    cx.facts.learn(BOXED)
    cx.facts.stale = True
    cx.fail("the records are being boxed")


def narrowed(cx: Context, value: Value, fix: Hashable = None) -> Value:
    """A wide int as one of 64 bits; any other value as it is."""
    if value.type not in WIDE:
        return value
    code, (word,) = cx.code, value.type.words
    low = code.resized(value.word, I64)
    cx.check(code.compare("eq", code.resized(low, word), value.word), TOO_BIG, fix)
    return integer(low)


def to_double(cx: Context, value: Value, exactly: bool) -> Operand:
    if value.type.words == (DOUBLE,):
        return value.word
    word = narrowed(cx, value).word
    if exactly and value.type != INTS[0]:
        shifted = cx.code.op("add", word, EXACT_FLOATS)
        cx.check(
            cx.code.compare("ule", shifted, 2 * EXACT_FLOATS), "an int is too large to be mixed with floats"
        )
    return cx.code.converted("sitofp", word, DOUBLE)


def coerce(cx: Context, value: Value, target: Type) -> Value:
    """A value as a type that `unify` or `unite` gave for it."""
    source = value.type
    if source == target or isinstance(target, Opaque) or {type(source), type(target)} == {Handle}:
        return Value(target, value.parts[: len(target.words)])
    if isinstance(source, Maybe | Either):
        return for_option(cx, value, lambda option: coerce(cx, option, target), tolerant=False)
    if target == MIXED:
        if source not in (*INTS[1:], FLOAT):
            cx.facts.learn(DISGUISED_INTS)
        return Value(target, (to_double(cx, value, exactly=True),))
    if target in (*INTS, NARROW):
        if source not in INTS[1:]:
            cx.facts.learn(DISGUISED_INTS)
        return Value(target, (cx.code.resized(value.word, target.words[0]),))
    if target == CHAR:
        return scalar(CHAR, ord(value.thing))
    if isinstance(target, Maybe):
        there = value.thing is not target.absent
        return Value(target, (ONE, *coerce(cx, value, target.inner).parts) if there else _zeros(target))
    if isinstance(target, Either):
        return _as_option(cx, value, target)
    if isinstance(source, Known):
        if isinstance(source.thing, set | dict):
            cx.facts.learn(LITERALS_CHANGE)
        contents = opened(cx, value)
        assert not isinstance(contents.type, Known), (source, target)
        return coerce(cx, contents, target)
    match target:
        case Group():
            members = (
                [value, integer(0)] if is_complex(target) and not is_complex(source) else value.members()
            )
            return Value(
                target, group([coerce(cx, *m) for m in zip(members, target.items, strict=True)]).parts
            )
        case View() | Packed():
            if source == CHAR:
                return string_bytes.joined(cx, [value])
            return Value(target, (*value.parts, FROZEN_FLAG)[: len(target.words)])
        case Scratch():
            # Nothing can change a table or a parent state, so a frozen copy cannot be told from it.
            if isinstance(source, View) and source.writable and source.cls is list:
                box_records(cx)
            return copy_list(
                cx, value, target, None if target.cls in (tuple, frozenset, bytes) else scratch.FROZEN
            )
    assert isinstance(target, Boxed), (source, target)
    if source == Packed(writable=True):
        cx.check(
            cx.code.compare("ne", cx.code.load(I64, value.parts[1], "flag"), 0), "two kinds of state meet"
        )
    return boxed_record(cx, packed_fields(cx, value), frozen=True)


def _as_option(cx: Context, value: Value, target: Either) -> Value:
    options = target.options
    holding = (at for at, option in enumerate(options) if merged(cx, option, value.type, cx.site) == option)
    tag = options.index(value.type) if value.type in options else next(holding, None)
    if tag is None:  # a constant that was taken apart to meet another
        contents = opened(cx, value)
        assert not isinstance(contents.type, Known), (value.type, target)
        return _as_option(cx, contents, target)
    parts = [
        coerce(cx, value, option).parts if at == tag else _zeros(option) for at, option in enumerate(options)
    ]
    return Value(target, (constant(tag), *(part for some in parts for part in some)))


def for_option(cx: Context, value: Value, write: Callable[[Value], Value], tolerant: bool = True) -> Value:
    """What `write` gives for the type that a `Maybe` or an `Either` turns out to have."""
    absence = [known(value.type.absent)] if isinstance(value.type, Maybe) else []
    return by_case(cx, value.word, [partial(write, option) for option in absence + value.members()], tolerant)


def do_for_option(cx: Context, value: Value, write: Callable[[Value], None], tolerant: bool = True) -> None:
    def statement(option: Value) -> Value:
        write(option)
        return NONE

    for_option(cx, value, statement, tolerant)


def by_case(cx: Context, tag: Operand, cases: Sequence[Callable[[], Value]], tolerant: bool = True) -> Value:
    """What the case of this number gives. The last stands for all higher numbers too.

    If `tolerant`, a case that is refused is only a fault, as the rules may never bring that one about.
    """
    code, join, site, refusals = cx.code, Join(cx), cx.site, []

    def arm(number: int) -> None:
        roll_back, was_tolerant = code.checkpoint(), cx.is_tolerant
        cx.site, cx.is_tolerant = (site, number), was_tolerant or tolerant
        try:
            join.add(cases[number]())
        except Unsupported as refusal:
            if not tolerant:
                raise
            refusals.append(refusal)
            cx.facts.has_refused = True
            roll_back()
            cx.fail(str(refusal), UNSAFE if isinstance(refusal, Unsafe) else None)
        finally:
            cx.site, cx.is_tolerant = site, was_tolerant

    def arm_if_chosen(number: int) -> None:
        code.when(code.compare("eq", tag, number), partial(arm, number))

    for number in range(len(cases)):
        code.attempt(partial(arm_if_chosen if number < len(cases) - 1 else arm, number))
    if refusals and not join.ways:
        raise refusals[0]
    return join.finish()


def copy_list(cx: Context, value: Value, target: Scratch, owner: Operand | None) -> Value:
    """A new list with a sequence's items. One that has an owner gets its own copy of each list in it."""
    copy = scratch.new_list(cx, target)

    def fitted(item: Value) -> Value:
        if owner:
            item = owned_copy(cx, item, scratch.item_type(cx, copy), owner)
        return fit_item(cx, target.items, item)

    if scratch.is_keyed(target.cls):
        cx.call(py_sets.fill if target.cls in SETS else py_dicts.fill, copy, value)
    elif isinstance(value.type, Group):
        for member in value.members():
            scratch.push_item(cx, copy, fitted(member))
    else:
        is_view = isinstance(value.type, View)
        count = value.parts[1] if is_view else scratch.header_word(cx, value, scratch.LENGTH)
        read = view_item if is_view else scratch.list_item
        scratch.resize(cx, copy, count)
        cx.repeat(count, lambda i: scratch.put_item(cx, copy, i, fitted(read(cx, value, i))))
    if owner:
        cx.facts.learn(OWNERS)
        scratch.set_header_word(cx, copy, scratch.OWNER, owner)
    return copy


def list_type(kind: Type | None) -> Scratch | None:
    """The lists that a type holds, perhaps along with None."""
    kind = kind.inner if isinstance(kind, Maybe) else kind
    return kind if isinstance(kind, Scratch) and kind.cls in (list, tuple) else None


def owned_copy(cx: Context, item: Value, held: Type | None, owner: Operand) -> Value:
    """A value as a record takes it, for a place of type `held`: a list is copied."""
    wanted = list_type(held)
    if wanted and isinstance(item.type, Maybe):
        join, inner, absent = Join(cx), Value(item.type.inner, item.parts[1:]), known(item.type.absent)
        there = cx.code.compare("ne", item.word, 0)
        cx.code.when(there, lambda: join.add(owned_copy(cx, inner, held, owner)), lambda: join.add(absent))
        return join.finish()
    if wanted and isinstance(item.type, View | Scratch | Group) and item.type.cls is wanted.cls:
        return copy_list(cx, item, wanted, owner)
    kinds = (item.type, *item.type.held, *(held or INT).held)
    is_list = [getattr(kind, "cls", None) is list for kind in kinds]
    if is_list[0] or (any(is_list) and any(isinstance(kind, Either) for kind in (item.type, held))):
        raise Unsupported(f"{item.type} is stored where {held} belongs; keep a field a list, or never one")
    return item


def fit_item(cx: Context, items: Items, item: Value) -> Value:
    """A value as an item of these lists, whose item type is widened to hold it."""
    if is_transient(item.type):
        raise Unsupported(
            "a function or iterator that the rules make is kept for later, outside the `if` or loop that "
            "made it; define the function at the top of the file, or make a list of the iterator"
        )
    if holds_new_record(item.type):
        cx.facts.learn(LASTING)
    held = items.root.type
    wanted = unite(cx, held, item.type, (items.root, "item")) if held else item.type
    cx.facts.set_item_type(items, wanted)
    return coerce(cx, item, wanted)


def packed_field(cx: Context, record: Value, position: int) -> Value:
    struct = cx.layout.struct
    address = cx.code.at(record.word, struct.offsets[position].operand)
    flag = record.parts[1] if len(record.parts) > 1 else None
    return load(cx, struct.members[position], address, flag, cx.layout.cls._fields[position])


def packed_fields(cx: Context, record: Value) -> list[Value]:
    return [packed_field(cx, record, position) for position in range(len(cx.layout.cls._fields))]


def _boxed_type(cx: Context, storage: Storage, site: Hashable) -> Type:
    if isinstance(storage, Struct):
        return Group(tuple(_boxed_type(cx, m, (site, i)) for i, m in enumerate(storage.members)), storage.cls)
    if not isinstance(storage, Array | Varying) or storage.cls not in (list, tuple):
        return loaded_type(storage, View(None, list, field="boxed")) or INT
    items = cx.facts.items_at(site)
    if items.root.type is None:
        cx.facts.set_item_type(items, _boxed_type(cx, storage.item, (site, "item")))
    return Scratch(items, storage.cls)


def boxed_slot(cx: Context, position: int) -> tuple[Items, int]:
    """The type of a boxed record's field, held like a list's item type, and its offset after the flag."""
    offset = 8
    for earlier, member in enumerate(cx.layout.struct.members):
        items = cx.facts.items_at(("field", earlier))
        if items.root.type is None:
            cx.facts.set_item_type(items, _boxed_type(cx, member, ("field list", earlier)))
        if earlier == position:
            return items, offset
        offset += bytes_of(*(cx.facts.item_type(items) or INT).words)
    return Items(), offset


def set_boxed_field(cx: Context, record: Value, position: int, value: Value, owner: Operand) -> None:
    items, offset = boxed_slot(cx, position)
    held = cx.facts.item_type(items)
    value = owned_copy(cx, value, held, owner)
    scratch.write_words(cx, fit_item(cx, items, value), cx.code.at(record.word, offset))


def boxed_record(cx: Context, values: list[Value], frozen: bool = False) -> Value:
    record = Value(Boxed(), (cx.allocate("scratch", boxed_slot(cx, len(values))[1]),))
    cx.code.store(int(frozen), record.word, "flag")
    for position, value in enumerate(values):
        set_boxed_field(cx, record, position, value, scratch.FROZEN if frozen else scratch.RECORD)
    return record


def present(cx: Context, value: Value, raises: Raises = None) -> Value:
    """A value that is about to be used, and so must not be None."""
    if isinstance(value.type, Maybe):
        cx.check(
            cx.code.compare("ne", value.word, 0), f"{value.type.absent} is used as a value", raises=raises
        )
        return Value(value.type.inner, value.parts[1:])
    if is_absence(value.thing):
        cx.fail(f"{value.thing} is used as a value", raises=raises)
    return value


class Join:
    """The value of an expression with several ways to end. Each way stays open until all are known."""

    def __init__(self, cx: Context) -> None:
        self.cx, self.site = cx, (cx.site, "join")
        self.ways: list[tuple[Block, Value]] = []

    def add(self, value: Value) -> None:
        if self.cx.code.current is not None:
            self.ways.append((self.cx.code.current, value))
            self.cx.code.current = None

    def finish(self) -> Value:
        cx, code = self.cx, self.cx.code
        if not self.ways:
            raise Diverges
        if len(self.ways) == 1:
            code.current, value = self.ways[0]
            return value
        kind = reduce(lambda a, b: unite(cx, a, b, self.site), (value.type for _, value in self.ways))
        after, arrivals = code.block(), []
        for block, value in self.ways:
            code.current = block
            try:
                parts = coerce(cx, value, kind).parts
            except Diverges:
                continue
            if code.current is not None:
                arrivals.append((code.current, parts))
                code.jump(after)
        code.enter(after)
        if not arrivals:
            raise Diverges
        sources, phis = [block for block, _ in arrivals], []
        for options in zip(*(parts for _, parts in arrivals), strict=True):
            phis.append(code.phi(options, sources))
            cx.set_order.note_choice(options, phis[-1])
        return Value(kind, tuple(phis))
