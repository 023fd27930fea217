"""Reading and iterating sequences of every kind. An iterator is never an object: its loop is inlined."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import field, replace
from functools import cache, partial
from typing import Any, NamedTuple

from statesearch.compiler.data.numpy_tables import is_numpy
from statesearch.compiler.ir.operands import DOUBLE, I64, ONE, PTR, ZERO, Operand, constant
from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.choices import operand
from statesearch.compiler.lowering.context import Context, Origin, Polls
from statesearch.compiler.lowering.conversion import by_case, coerce, fit_item, for_option, present
from statesearch.compiler.lowering.loads import as_table, members_of, opened, view_item
from statesearch.compiler.lowering.unifying import unify
from statesearch.compiler.operations import flags
from statesearch.compiler.operations.integers import count_ones
from statesearch.compiler.prelude import py_builtins, py_foreign
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.types.classes import FixedDict, container_class, overrides, own_method
from statesearch.compiler.types.facts import UNORDERED
from statesearch.compiler.types.kinds import (
    CHAR,
    ITEMS,
    PAIRED,
    SETS,
    VALUES,
    Bits,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Range,
    Scratch,
    Transient,
    Type,
    View,
    immutable,
    is_foreign,
)
from statesearch.compiler.types.values import Body, Value, carrying, group, integer, known
from statesearch.core.places import is_users_class

_USED_TWICE = "an iterator is used more than once, or in a later round of its loop; make a list of it first"


class Indexed(NamedTuple):
    """Writes the code for a sequence's length, and for its item at an index that is known to be valid."""

    length: Callable[[], Operand]
    item: Callable[[Operand], Value]
    polls: Polls = "seldom"


@immutable(eq=False)
class Iterator(Transient):
    """A generator or other iterator. It can be consumed once, in the round of the loop that made it."""

    feed: Callable[[Body], object]
    indexed: Indexed | None
    origin: Origin
    uses: list[object] = field(default_factory=list)

    def __str__(self) -> str:
        return "an iterator"


def iterator(cx: Context, feed: Callable[[Body], object], indexed: Indexed | None = None) -> Value:
    origin = Origin(cx)
    return carrying(partial(Iterator, feed=feed, indexed=indexed, origin=origin), origin.stamp)


def _consume(cx: Context, value: Value) -> Iterator:
    kind = value.type
    assert isinstance(kind, Iterator)
    if kind.uses:
        raise Unsupported(_USED_TWICE)
    if kind.origin.function is not cx.code.function:
        raise Unsupported("an iterator is used inside a recursive function; make a list of it first")
    kind.uses.append(cx.site)
    kind.origin.require_current(cx, value.members()[0], "an iterator", _USED_TWICE)
    kind.origin.runs.increase()
    return kind


def is_generator(value: Value) -> bool:
    return isinstance(value.type, Iterator) and not value.type.indexed


def is_foreign_constant(value: Value) -> bool:
    """Is it a collection of a class that the compiler does not know, such as a graph?"""
    cls = type(value.thing)
    is_known = container_class(cls) or cls is deque or is_numpy(value.thing) or isinstance(value.thing, type)
    return isinstance(value.type, Known) and not is_known and hasattr(cls, "__iter__")


def as_iterable(cx: Context, value: Value) -> Value:
    """For an object, what it gives to loop over. Any other value as it is."""
    cls: Any
    kind, cls = (
        value.type,
        type(value.thing) if isinstance(value.type, Known) else getattr(value.type, "cls", object),
    )
    if isinstance(kind, Known) and hasattr(cls, "__next__"):
        raise Unsafe("the rules take items from an iterator that outlasts the move; make a list of it")
    if isinstance(kind, Instance) and issubclass(cls, FixedDict):
        return group(list(map(known, cls.names)))
    if (
        isinstance(kind, Instance | Group | Known | Handle)
        and is_users_class(cls)
        and (method := own_method(cls, "__iter__"))
    ):
        return cx.call(method, value)
    if isinstance(kind, Handle) and hasattr(cls, "__next__"):
        return cx.call(py_foreign.items_of, value)
    if is_foreign(kind) or is_foreign_constant(value):
        return cx.call(py_foreign.looked_up, known(list), value)
    return value


def require_iterable(cx: Context, value: Value) -> Value:
    """Python asks for an iterator at once, even if no item is ever taken from it."""
    value = as_iterable(cx, present(cx, value))
    if not isinstance(value.type, Iterator) and class_of(value) not in SETS:
        indexed(cx, value)
    return value


def indexed_iterator(cx: Context, items: Indexed) -> Value:
    return iterator(cx, lambda body: _each_index(cx, items, body), items)


@cache
def _sequence_class(cls: type) -> type | None:
    if overrides(cls, "__getitem__", "__iter__", "__len__", "__bool__", "__reversed__"):
        return None
    return tuple if issubclass(cls, tuple) else list if cls is list else None


def class_of(value: Value) -> type | None:
    """The Python class of a sequence; None for anything else."""
    kind = value.type
    if isinstance(kind, Group):
        return _sequence_class(kind.cls)
    if isinstance(kind, View | Scratch | Bits):
        return kind.cls
    return range if isinstance(kind, Range) else str if kind == CHAR or type(value.thing) is str else None


def has_members(value: Value) -> bool:
    """Is it a sequence whose length is known while compiling?"""
    return isinstance(value.type, Group) and bool(class_of(value))


def _common_type(cx: Context, members: list[Value]) -> Type | None:
    kind: Type | None = members[0].type
    for member in members:
        kind = kind and unify(cx, kind, member.type, (cx.site, "members"))
    return kind


def _choose_member(cx: Context, value: Value, index: Operand) -> Value:
    members = value.members()
    if not members:
        cx.fail("the tuple is empty", raises=IndexError)
    if index.value is not None:
        return members[int(index.value)]
    kind = _common_type(cx, members)
    if kind is None or PTR in kind.words:
        return by_case(cx, index, [partial(Value._make, member) for member in members])
    parts = coerce(cx, members[0], kind).parts
    for position, member in enumerate(members[1:], 1):
        chosen = cx.code.compare("eq", index, position)
        choices = zip(coerce(cx, member, kind).parts, parts, strict=True)
        parts = tuple(cx.code.select(chosen, *choice) for choice in choices)
    return Value(kind, parts)


def single(item: Value) -> Value:
    return group([item])


def _each_bit(cx: Context, bits: Value, body: Body) -> None:
    """A word at a time, since a wide `x & x - 1` is slow."""
    assert isinstance(bits.type, Bits)
    code, word, members = cx.code, bits.type.word, members_of(cx, bits.type)
    words = code.variable(bits.word).address

    def each_in_word(number: Operand) -> None:
        left = code.variable(code.load(I64, code.at(words, number, 8)))

        def take(_: Operand) -> None:
            cx.follow_set_order()
            rest = left.get()
            left.set(code.op("and", rest, code.op("add", rest, -1)))
            lowest = code.function_of("cttz", rest)
            body(view_item(cx, members, code.plus(lowest, code.op("shl", number, 6))))

        cx.loop(lambda _: code.compare("ne", left.get(), 0), take, "if nested")

    each_in_word(ZERO) if word is I64 else cx.repeat(constant(word.bits // 64), each_in_word)


def any_order(cx: Context, value: Value, is_indexed: bool = False) -> Value:
    """A set's members, for a use that their order cannot affect; any other value as it is."""
    value = present(cx, value)
    if isinstance(value.type, Bits):
        members = iterator(cx, partial(_each_bit, cx, value))
        return collect(cx, members, list) if is_indexed else members
    if class_of(value := as_table(cx, value) if isinstance(value.thing, SETS) else value) in SETS:
        return Value(replace(value.type, cls=list), value.parts)  # type: ignore[type-var]
    return value


def length(cx: Context, value: Value) -> Operand:
    value = present(cx, value)
    if isinstance(value.type, Either):
        return for_option(cx, value, lambda option: integer(length(cx, option))).word
    if isinstance(value.type, Instance | Group) and not (
        class_of(value) or issubclass(value.type.cls, FixedDict)
    ):
        raise Unsupported(f"{value.type} is used where a sequence is needed")
    if isinstance(value.type, Iterator):
        cx.fail("an iterator has no length", raises=TypeError)
    if isinstance(value.type, Bits) or flags.is_flag(value):
        return count_ones(cx, (flags.named(cx, value) if flags.is_flag(value) else value).word)
    return indexed(cx, any_order(cx, value)).length()


def _changes(cx: Context, value: Value) -> Operand:
    """How often it has changed, if Python minds that in a loop over it."""
    is_watched = isinstance(value.type, Scratch) and value.type.cls in (deque, set, *PAIRED)
    return scratch.header_word(cx, value, scratch.CHANGES) if is_watched else ZERO


def _require_unchanged(cx: Context, value: Value, changes: Operand) -> None:
    if (now := _changes(cx, value)) is not ZERO:
        cx.check(
            cx.code.compare("eq", now, changes),
            f"{value.type} changes while it is iterated",
        )


def _indexed_container(cx: Context, value: Value, kind: View | Scratch) -> Indexed:
    is_built = isinstance(kind, Scratch)
    if is_set := kind.cls in SETS and (isinstance(kind, Scratch) or kind.field):
        cx.facts.learn(UNORDERED)
    changes = _changes(cx, value)

    def count() -> Operand:
        _require_unchanged(cx, value, changes)
        return scratch.header_word(cx, value, scratch.LENGTH) if is_built else value.parts[1]

    def item(index: Operand) -> Value:
        if is_set or (isinstance(kind, Scratch) and cx.set_order.reaches(kind.items)):
            cx.follow_set_order()
        found = (scratch.list_item if is_built else view_item)(cx, value, index)
        return found.members()[kind.cls is VALUES] if kind.cls in PAIRED and kind.cls is not ITEMS else found

    return Indexed(count, item, "seldom" if is_built else "if nested")


def _indexed_options(cx: Context, value: Value) -> Indexed:
    def item(index: Operand) -> Value:
        return for_option(cx, value, lambda option: indexed(cx, option).item(index))

    def count(option: Value) -> Value:
        _require_unchanged(cx, option, changes)
        return integer(indexed(cx, option).length())

    changes = for_option(cx, value, lambda option: integer(_changes(cx, option))).word
    return Indexed(lambda: for_option(cx, value, count).word, item)


def indexed(cx: Context, value: Value) -> Indexed:
    if flags.is_flag(value := present(cx, value)):
        named = cx.reader.table(list, value.type.cls)  # type: ignore[attr-defined]
        return indexed(cx, cx.call(py_builtins.flags_in, named, flags.named(cx, value)))
    value = as_table(cx, as_iterable(cx, operand(cx, value)))
    value = opened(cx, value) if isinstance(value.type, Known) else value
    code, kind = cx.code, value.type
    if isinstance(kind, Iterator) and kind.indexed:
        _consume(cx, value)
        return kind.indexed
    if isinstance(kind, View | Scratch):
        return _indexed_container(cx, value, kind)
    if isinstance(kind, Either):
        return _indexed_options(cx, value)
    if isinstance(kind, Bits):
        return indexed(cx, collect(cx, value, list))
    if isinstance(kind, Group) and class_of(value):
        return Indexed(lambda: constant(len(kind.items)), lambda i: _choose_member(cx, value, i))
    if isinstance(kind, Range):
        start, step, count = value.parts
        return Indexed(
            lambda: count,
            lambda i: integer(code.plus(start, code.times(i, step))),
        )
    if kind == CHAR:
        return Indexed(lambda: ONE, lambda _: value)
    if isinstance(kind, Iterator):
        raise Unsupported("a generator is used where a sequence is needed; make a list of it first")
    raise Unsupported(f"{kind} is used where a sequence is needed")


def _each_index(cx: Context, items: Indexed, body: Body, is_short: bool = False) -> None:
    goes_on = partial(cx.code.compare, "slt")
    cx.loop(lambda i: goes_on(i, items.length()), lambda i: body(items.item(i)), items.polls, is_short)


def _is_uniform(kind: Group) -> bool:
    return len(kind.items) > 1 and len(set(kind.items)) == 1


def each(cx: Context, value: Value, body: Body, unrolled: bool = False) -> None:
    """Write the code of `body` for every item; if `unrolled`, once for each member of a tuple."""
    value = as_iterable(cx, present(cx, value))
    if isinstance(value.type, Iterator):
        _consume(cx, value).feed(body)
    elif isinstance(value.type, Bits):
        cx.facts.learn(UNORDERED)
        _each_bit(cx, value, body)
    elif isinstance(value.type, Group) and class_of(value) and (unrolled or not _is_uniform(value.type)):
        members = value.members()
        # Unrolling keeps each item's own type; strings and ints alike would only make the code longer.
        if (
            len(members) > 4
            and _common_type(cx, members)
            and not any(m.type.words == (DOUBLE,) for m in members)
        ):
            return _each_index(cx, indexed(cx, value), body)
        for member in members:
            body(member)
    else:
        _each_index(
            cx, indexed(cx, value), body, isinstance(value.type, Group) and len(value.type.items) <= 4
        )


def new_list(cx: Context, cls: type, tag: Hashable = None) -> Value:
    return scratch.new_list(cx, Scratch(cx.facts.items_at((cx.site, "list", tag)), cls))


def push(cx: Context, target: Value, item: Value) -> None:
    assert isinstance(target.type, Scratch)
    scratch.push_item(cx, target, fit_item(cx, target.type.items, item))


def collect(cx: Context, items: Value, cls: type) -> Value:
    """`list(items)`, and the same for a tuple or a deque."""
    items = as_iterable(cx, present(cx, items))
    result = new_list(cx, cls, str(items.type))
    assert isinstance(result.type, Scratch)
    if isinstance(items.type, View | Scratch | Range):
        source, cell = indexed(cx, items), result.type.items
        count = source.length()

        def copy(index: Operand) -> None:
            scratch.put_item(cx, result, index, fit_item(cx, cell, source.item(index)))

        scratch.resize(cx, result, count)
        cx.repeat(count, copy)
    else:
        each(cx, items, lambda item: push(cx, result, item))
    return result


def unpack(cx: Context, value: Value, count: int) -> list[Value]:
    value = as_iterable(cx, present(cx, value))
    if isinstance(value.type, Group) and class_of(value):
        if len(value.type.items) != count:
            cx.fail("the number of values to unpack is wrong", raises=ValueError)
        return value.members()
    if isinstance(value.type, Either):
        return for_option(cx, value, lambda option: group(unpack(cx, option, count))).members()
    items = indexed(cx, collect(cx, value, list) if isinstance(value.type, Iterator) else value)
    cx.check(
        cx.code.compare("eq", items.length(), count),
        "the number of values to unpack is wrong",
        raises=ValueError,
    )
    return [items.item(constant(position)) for position in range(count)]
