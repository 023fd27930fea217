"""`@cache` and `@lru_cache`. A module's function remembers for the whole search, in a region of its own."""

import functools
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import partial
from typing import Any

from statesearch.compiler.ir.operands import NULL, PTR
from statesearch.compiler.lowering import scratch, string_bytes
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import FROZEN_FLAG, Join, coerce, fit_item, for_option
from statesearch.compiler.lowering.scratch import (
    LENGTH,
    header_word,
)
from statesearch.compiler.machine import MEMO_TABLES
from statesearch.compiler.operations import dicts, keys, records, tables
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib.attributes import callee
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    MIXED,
    Boxed,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Maybe,
    Member,
    Packed,
    Scalar,
    Scratch,
    Type,
    View,
    is_transient,
)
from statesearch.compiler.types.values import NONE, Lowering, Value, group, integer, known

_USUAL_SIZE = integer(128)


def _holds_handles(cx: Context, kind: Type) -> bool:
    return (isinstance(kind, Handle) and not kind.is_lasting) or any(_holds_handles(cx, k) for k in kind.held)


def _kept_list(cx: Context, value: Value) -> Value:
    copy, length = scratch.duplicate(cx, value), header_word(cx, value, LENGTH)
    if PTR in (item := scratch.item_type(cx, value) or NONE.type).words or _holds_handles(cx, item):
        cx.repeat(length, lambda i: scratch.put_item(cx, copy, i, _kept(cx, scratch.list_item(cx, copy, i))))
    return copy


def _kept(cx: Context, value: Value) -> Value:
    """A deep copy of the same type, of all that would not outlast this call of the rules."""
    kind = value.type
    if isinstance(kind, Instance) or (isinstance(kind, Handle) and not kind.is_lasting):
        raise Unsupported(f"a cached function takes or gives {kind}; use its fields")
    if PTR not in kind.words and not _holds_handles(cx, kind):
        return value
    if isinstance(kind, Maybe | Either):
        return for_option(cx, value, lambda option: coerce(cx, _kept(cx, option), kind), tolerant=False)
    if isinstance(kind, Scratch):
        return _kept_list(cx, value)
    if kind == cx.text:
        return string_bytes.joined(cx, [value])
    if isinstance(kind, View) and kind.field:
        size = cx.code.op("mul", value.parts[1], kind.item.size.operand)
        return Value(
            kind, (scratch.copied_bytes(cx, value.word, size), value.parts[1], FROZEN_FLAG)[: len(kind.words)]
        )
    if isinstance(kind, Packed):
        return Value(
            kind,
            (scratch.copied_bytes(cx, value.word, cx.layout.padded.operand), FROZEN_FLAG)[: len(kind.words)],
        )
    if isinstance(kind, Boxed):
        raise Unsupported(
            "a cached function takes or gives a record whose lists change length; use its fields"
        )
    return (
        value if isinstance(kind, View) else Value(kind, group([_kept(cx, m) for m in value.members()]).parts)
    )


def _through(cx: Context, table: Value, compute: Callable[[], Value], key: Value, is_lasting: bool) -> Value:
    assert isinstance(table.type, Scratch)
    find = tables.find_again if is_lasting and cx.open_loops else tables.find
    items, join, position = table.type.items, Join(cx), find(cx, table, key)

    def remember() -> None:
        records.freeze(cx, result := compute())
        pair = fit_item(cx, items, group([key, result]))
        with cx.remembering() if is_lasting else nullcontext():
            tables.insert(cx, table, pair := _kept(cx, pair) if is_lasting else pair)
        join.add(pair.members()[1])

    is_new = cx.code.compare("slt", position, 0)
    cx.code.when(is_new, remember, lambda: join.add(tables.item_at(cx, table, position).members()[1]))
    return join.finish()


def _key(arguments: list[Value], keywords: dict[str, Value]) -> Value:
    return group([*arguments, *(part for name, value in keywords.items() for part in (known(name), value))])


def _sort_of(number: Value) -> int:
    """1, True and 1.0 are equal. Yet a cache keeps them apart if it is typed, or they are all its key."""
    return {BOOL: 1, FLOAT: 2, MIXED: 3}.get(number.type, 0) if isinstance(number.type, Scalar) else 0


def _class_in_key(value: Value) -> Hashable:
    return getattr(value.type, "cls", None) if isinstance(value.type, Member | Group) else _sort_of(value)


def _is_typed(cached: Any) -> bool:
    return bool(cached.cache_parameters()["typed"])


def _table_of(cx: Context, name: Hashable) -> Value | None:
    number = cx.unit.memos.setdefault(name, len(cx.unit.memos))
    if number >= MEMO_TABLES:
        return None
    code, kind = cx.code, Scratch(cx.facts.items_at(("memo", number)), dict)
    place = code.at(cx.workspace("memo"), 8 * number)

    def make() -> None:
        with cx.remembering():
            code.store(scratch.new_list(cx, kind).word, place, "memo")

    code.when(code.compare("ne", code.load(PTR, place, "memo"), NULL), None, make, likely=True)
    return Value(kind, (code.load(PTR, place, "memo"),))


def through_table(cx: Context, name: Hashable, key: Value, compute: Callable[[], Value]) -> Value:
    """What `compute` gives, which is remembered for the whole search while there is a table for it."""
    table = _table_of(cx, name)
    return _through(cx, table, compute, key, is_lasting=True) if table else compute()


def remembered(cx: Context, cached: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    compute = partial(cx.invoke, cx.reader.read(getattr, cached, "__wrapped__"), arguments, keywords)
    key = _key(arguments, keywords)
    keys.require_hashable(cx, key)
    names = len(arguments), tuple(keywords)
    tells_apart = len(key.members()) == 1 or cx.reader.ask(_is_typed, cached)
    sorts = tuple(map(_class_in_key, key.members() if tells_apart else ()))
    is_unclear = cx.reader.ask(_is_typed, cached) and any(isinstance(kind, Either) for kind in key.type.held)
    if not (is_transient(key.type) or is_unclear) and (table := _table_of(cx, (id(cached), names, sorts))):
        return _through(cx, table, compute, key, is_lasting=True)
    records.freeze(cx, result := compute())
    return result


def _cache(cx: Context, maxsize: Value, function: Value, /) -> Value:
    """A function that the rules make remembers for as long as it exists.

    It may read and change local names, so what Python would forget and work out again cannot be kept.
    """

    def call(inner: Value, table: Value, most: Value, /, *arguments: Value, **keywords: Value) -> Value:
        def compute() -> Value:
            result = cx.invoke(inner, list(arguments), keywords)
            if most.thing is not None:
                has_room = cx.code.compare("slt", header_word(cx, table, LENGTH), as_int(cx, most))
                cx.check(has_room, "an `lru_cache` inside the rules is full; use `@cache`")
            return result

        is_alone = len(arguments) == 1 and not keywords
        key = _key([*arguments, *([integer(_sort_of(arguments[0]))] if is_alone else [])], keywords)
        return _through(cx, table, compute, key, is_lasting=False)

    return callee(call, function, dicts.new_dict(cx), maxsize)


def _lru_cache(cx: Context, maxsize: Value = _USUAL_SIZE) -> Value:
    is_function = is_transient(maxsize.type) or (isinstance(maxsize.type, Known) and callable(maxsize.thing))
    return _cache(cx, _USUAL_SIZE, maxsize) if is_function else callee(partial(_cache, cx), maxsize)


FUNCTIONS: dict[Any, Lowering] = {
    functools.cache: lambda cx, function, /: _cache(cx, NONE, function),
    functools.lru_cache: _lru_cache,
}
