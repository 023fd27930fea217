"""The built-in functions that compile. Most are written in Python, in `prelude`."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from statesearch.compiler.ir.operands import known_truth
from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.choices import by_option, operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, fit_item, present, to_double
from statesearch.compiler.operations import (
    complexes,
    dicts,
    formatting,
    iterators,
    keys,
    numbers,
    records,
    sequences,
    sets,
    strings,
    tables,
)
from statesearch.compiler.operations.comparisons import compare, matches
from statesearch.compiler.operations.copying import deep_copy
from statesearch.compiler.operations.numbers import as_int, as_number, as_whole, is_finite, rounded
from statesearch.compiler.operations.operators import binary, special_method, truth
from statesearch.compiler.operations.sequences import any_order, class_of, indexed
from statesearch.compiler.prelude import py_builtins, py_dicts, py_lists, py_sets, py_strings
from statesearch.compiler.refusals import OTHER_ARGUMENTS, Unsafe, Unsupported, applied
from statesearch.compiler.types.classes import NUMPY
from statesearch.compiler.types.facts import BOXED
from statesearch.compiler.types.kinds import (
    BINARY,
    CHAR,
    FLOAT,
    INTS,
    MIXED,
    Either,
    Group,
    Known,
    Maybe,
    Scratch,
    Type,
    is_complex,
    is_foreign,
)
from statesearch.compiler.types.values import NONE, Lowering, Value, group, integer, known, real


def inlined(function: Callable[..., Any]) -> Lowering:
    return lambda cx, *arguments, **keywords: cx.call(function, *arguments, **keywords)


_KEYWORDS = {
    **dict.fromkeys(("max", "min"), ("key", "default")),
    **dict.fromkeys(("sort", "sorted"), ("key", "reverse")),
    **dict.fromkeys(("enumerate", "prod", "sum"), ("start",)),
    **dict.fromkeys(("combinations", "permutations"), ("r",)),
    **dict.fromkeys(("bisect_left", "bisect_right", "insort_left", "insort_right"), ("lo", "hi", "key")),
    "groupby": ("key",),
    "complex": ("real", "imag"),
    "lru_cache": ("maxsize",),
    "most_common": ("n",),
    "round": ("ndigits",),
    "split": ("sep", "maxsplit"),
    "accumulate": ("func", "initial"),
    "pow": ("base", "exp"),
    "product": ("repeat",),
    "zip": ("strict",),
}
_ANY_KEYWORDS = ("Counter", "dict", "partial", "replace", "subtract", "update")


def check_keywords(name: str, given: Iterable[str]) -> None:
    """A built-in takes Python's keywords, not whatever its lowering calls its arguments."""
    for keyword in given:
        is_free = name in _ANY_KEYWORDS and (keyword.isidentifier() or name == "replace")
        if not is_free and keyword not in _KEYWORDS.get(name, ()):
            raise Unsupported(f"`{name}` is not compiled with the keyword `{keyword}`; do without it")


def _length(cx: Context, sequence: Value) -> Value:
    if is_foreign(sequence.type) or sequences.is_foreign_constant(sequence):
        raise Unsupported(f"`len` is used on {sequence.type}")
    if method := special_method(cx, sequence, "__len__"):
        cx.check(
            cx.code.compare("sge", word := as_int(cx, cx.call(method, sequence)), 0),
            "a length is negative",
            raises=ValueError,
        )
        return integer(word)
    return integer(sequences.length(cx, strings.spelt_out(cx, sequence)))


def _iterator(cx: Context, items: Value) -> Value:
    items = sequences.as_iterable(cx, items)
    is_iterator = isinstance(items.type, sequences.Iterator)
    return items if is_iterator else sequences.indexed_iterator(cx, indexed(cx, items))


def _next(cx: Context, items: Value, *default: Value) -> Value:
    if not isinstance(items.type, sequences.Iterator) or len(default) > 1:
        is_constant = isinstance(items.type, Known) and hasattr(items.thing, "__next__")
        raise (Unsafe if is_constant else Unsupported)(
            f"`next` is used on {items.type}; keep its place in the state"
        )
    return cx.call(py_builtins.first, items, *default)


def on_ints(function: Callable[..., Any], cx: Context, *values: Value) -> Value:
    """Call a function that Python refuses floats."""
    return cx.call(function, *(binary(cx, "+", integer(0), as_whole(cx, value)) for value in values))


def on_options(lower: Lowering) -> Lowering:
    """For a function that does one thing for each type of its arguments."""
    return lambda cx, *values: by_option(
        cx, partial(applied, lower, cx), *(operand(cx, value) for value in values)
    )


def _absolute(cx: Context, number: Value) -> Value:
    return (complexes.absolute if is_complex(number.type) else numbers.absolute)(cx, number)


def _round(cx: Context, value: Value, /, ndigits: Value = NONE) -> Value:
    """Python rounds the exact value, so a tie in the product is settled by what the product lost."""
    if ndigits.thing is None:
        return rounded(cx, "roundeven", value)
    code, number = cx.code, as_number(cx, value)
    if ndigits.literal is None or not 0 <= ndigits.literal <= 15 or NUMPY in cx.parameters.quirks:
        raise Unsupported("`round` is compiled for 0 to 15 digits of a plain number; write the count out")
    if number.type in INTS:
        return rounded(cx, "trunc", number)
    scale = 10.0**ndigits.literal
    scaled = code.op("mul", number.word, scale)
    cx.check(numbers.is_within(cx, scaled, 2.0**50), "a number is too large to be rounded to digits")
    lost = cx.code.function_of("fma", number.word, scale, code.negative(scaled))
    nearest = cx.code.function_of("roundeven", scaled)
    is_tie = code.negate(numbers.is_within(cx, code.op("sub", scaled, nearest), 0.5))
    nudged = code.op("add", scaled, cx.code.function_of("copysign", 0.5, lost))
    whole = code.select(code.both(is_tie, code.compare("one", lost, 0.0)), nudged, nearest)
    return Value(number.type, (code.op("div", whole, scale),))


def _extreme(
    largest: bool, cx: Context, *values: Value, key: Value = NONE, default: Value | None = None
) -> Value:
    if not values or (default and len(values) > 1):
        raise Unsupported(OTHER_ARGUMENTS)
    if len(values) == 1 or key.thing is not None:
        items = values[0] if len(values) == 1 else group(list(values))
        items = any_order(cx, items) if key.thing is None else items
        flag = cx.boolean(known_truth(largest))
        return cx.call(py_builtins.extreme, items, flag, key, group([default] if default else []))
    best = present(cx, values[0])
    for value in values[1:]:
        join, other = Join(cx), present(cx, value)
        beats = compare(cx, ">" if largest else "<", other, best)
        cx.code.when(beats, partial(join.add, other), partial(join.add, best))
        best = join.finish()
    return best


def collected(cls: type, cx: Context, items: Value | None = None) -> Value:
    if items and cls is tuple and class_of(items) is tuple:
        return group(items.members()) if isinstance(items.type, Group) else items
    return sequences.collect(cx, items, cls) if items else sequences.new_list(cx, cls)


def _sorted(cx: Context, items: Value, /, key: Value = NONE, **keywords: Value) -> Value:
    items = any_order(cx, items) if key.thing is None else items
    return cx.call(py_lists.in_order, items, key=key, **keywords)


def _in_fixed_order(cx: Context, items: Value) -> Value:
    assert isinstance(items.type, Scratch)
    cx.set_order.sorted.add(items.type.items.root)
    return items


def _bytes(cls: type, cx: Context, items: Value = group([])) -> Value:  # noqa: B008
    if formatting.is_text(items := present(cx, items)):
        cx.fail("bytes are made of a string", raises=TypeError)
    if items.type in INTS:
        cx.check(cx.code.compare("sge", as_int(cx, items), 0), "a count is negative", raises=ValueError)
        return binary(cx, "*", _bytes(cls, cx, group([integer(0)])), items)
    result = sequences.new_list(cx, cls)
    sequences.each(cx, items, lambda item: sequences.push(cx, result, records.as_byte(cx, item)))
    return result


def _bin(cx: Context, value: Value) -> Value:
    number = binary(cx, "+", integer(0), as_whole(cx, value))
    return Value(BINARY[number.type], number.parts)


def _format(cx: Context, value: Value, spec: Value = known("")) -> Value:  # noqa: B008
    return formatting.with_spec(cx, value, [spec if formatting.is_text(spec) else formatting.BUILT_TEXT])


def _sum(cx: Context, items: Value, /, start: Value = integer(0)) -> Value:  # noqa: B008
    if formatting.is_text(start):
        cx.fail("`sum` is used on strings", raises=TypeError)
    return cx.call(py_builtins.total, items, start)


def _is_float(kind: Type) -> bool:
    return (
        any(map(_is_float, kind.held))
        if isinstance(kind, Maybe | Either)
        else kind in (FLOAT, MIXED) or is_complex(kind)
    )


def _is_exactly_float(cx: Context, value: Value) -> Value:
    if NUMPY in cx.parameters.quirks or value.type != MIXED:
        return cx.boolean(known_truth(value.type == FLOAT and NUMPY not in cx.parameters.quirks))
    return cx.boolean(cx.code.compare("une", value.word, cx.code.function_of("trunc", value.word)))


def _int(cx: Context, value: Value = integer(0), base: Value | None = None) -> Value:  # noqa: B008
    if base or strings.is_string(value):
        return cx.call(
            py_strings.parsed, strings.as_piece(cx, value), integer(as_int(cx, base) if base else 10)
        )
    return rounded(cx, "trunc", value)


def as_float(cx: Context, value: Value) -> Value:
    return Value(FLOAT, (to_double(cx, as_number(cx, value), exactly=False),))


def _float(cx: Context, value: Value = integer(0)) -> Value:  # noqa: B008
    return real(float(value.thing)) if type(value.thing) is str else as_float(cx, value)


def _square_root(cx: Context, value: Value) -> Value:
    number = as_float(cx, value).word
    cx.check(cx.code.compare("uge", number, 0.0), "a square root of a negative number", raises=ValueError)
    return Value(FLOAT, (cx.code.function_of("sqrt", number),))


def _code_of(cx: Context, character: Value) -> Value:
    return integer(sequences.unpack(cx, strings.as_piece(cx, character), 1)[0].word)


def _character_of(cx: Context, code: Value) -> Value:
    cx.check(
        cx.code.compare("ult", as_int(cx, code), 0x110000),
        "a character's code is out of range",
        raises=ValueError,
    )
    return Value(CHAR, (as_int(cx, code),))


def _fill(cx: Context, items: Value, source: Value, start: Value) -> None:
    given, first = indexed(cx, source), as_int(cx, start)
    cx.repeat(
        sequences.length(cx, items),
        lambda at: records.put_item(cx, items, at, given.item(cx.code.plus(first, at))),
    )


def _resize(cx: Context, items: Value, count: Value, like: Value | None = None) -> Value:
    if isinstance(items.type, Scratch):  # else `set_slice` has made sure that this is never reached
        if like and isinstance(like.type, Group):
            for member in like.members():
                fit_item(cx, items.type.items, member)
        scratch.resize(cx, items, as_int(cx, count))
    return NONE


def statement(write: Callable[..., object]) -> Lowering:
    def lowering(cx: Context, *arguments: Value) -> Value:
        applied(write, cx, *arguments)
        return NONE

    return lowering


FUNCTIONS: dict[Any, Lowering] = {
    abs: on_options(_absolute),
    all: inlined(py_builtins.all_true),
    any: inlined(py_builtins.any_true),
    bool: lambda cx, value=NONE: cx.boolean(truth(cx, value)),
    bytes: partial(_bytes, bytes),
    bytearray: partial(_bytes, bytearray),
    complex: complexes.make,
    Counter: dicts.make_counter,
    defaultdict: dicts.make_defaultdict,
    dict: dicts.make_dict,
    dict.fromkeys: dicts.from_keys,
    frozenset: partial(sets.new_set, frozenset),
    chr: _character_of,
    deque: partial(collected, deque),
    divmod: inlined(py_builtins.divide),
    enumerate: iterators.numbered,
    filter: lambda cx, test, items: cx.call(
        py_builtins.filtered, test, sequences.require_iterable(cx, items)
    ),
    float: _float,
    int: on_options(_int),
    len: _length,
    list: partial(collected, list),
    map: lambda cx, function, *sources: cx.call(py_builtins.mapped, function, iterators.zipped(cx, *sources)),
    max: partial(_extreme, True),
    min: partial(_extreme, False),
    iter: _iterator,
    next: _next,
    ord: _code_of,
    pow: lambda cx, base, exp: binary(cx, "**", base, exp),
    range: iterators.make_range,
    reversed: iterators.backwards,
    round: _round,
    set: partial(sets.new_set, set),
    sorted: _sorted,
    bin: _bin,
    sum: _sum,
    tuple: partial(collected, tuple),
    zip: iterators.zipped,
    format: _format,
    repr: lambda cx, value: formatting.shown(cx, repr, value),
    str: lambda cx, value=None: formatting.shown(cx, str, value) if value else known(""),
    py_builtins.item_at: lambda cx, items, position: indexed(cx, items).item(as_int(cx, position)),
    py_builtins.matches: lambda cx, a, b: cx.boolean(matches(cx, a, b)),
    py_builtins.require_ordered: statement(keys.require_ordered),
    math.ceil: lambda cx, value: rounded(cx, "ceil", value),
    math.floor: lambda cx, value: rounded(cx, "floor", value),
    math.isfinite: lambda cx, value: cx.boolean(is_finite(cx, as_float(cx, value).word)),
    math.trunc: lambda cx, value: rounded(cx, "trunc", value),
    py_builtins.as_a_record_takes: lambda cx, value: deep_copy(cx, value, "lists and records"),
    py_builtins.freeze: statement(records.freeze),
    py_builtins.any_order: any_order,
    py_builtins.cannot_resize: lambda cx: cx.fail("a list of the state changes its length", BOXED),
    py_dicts.assign: statement(dicts.assign),
    py_dicts.is_mapping: lambda cx, value: cx.boolean(known_truth(dicts.class_of(value))),
    py_sets.clear: statement(tables.clear),
    py_sets.insert: statement(tables.insert),
    py_sets.position_of: lambda cx, table, key: integer(tables.find(cx, table, key)),
    py_sets.remove_at: statement(lambda cx, table, at: tables.remove_at(cx, table, at.word)),
    py_strings.is_character: lambda cx, text: cx.boolean(known_truth(text.type == CHAR)),
    math.sqrt: _square_root,
    py_builtins.drop_first: statement(scratch.drop_first),
    py_builtins.empty_like: lambda cx, items: sequences.new_list(cx, class_of(items) or list),
    py_builtins.in_fixed_order: _in_fixed_order,
    py_builtins.is_exactly_float: _is_exactly_float,
    py_builtins.is_float: lambda cx, value: cx.boolean(known_truth(_is_float(value.type))),
    py_builtins.is_iterator: lambda cx, value: cx.boolean(
        known_truth(isinstance(value.type, sequences.Iterator))
    ),
    py_builtins.put: statement(lambda cx, items, at, item: records.put_item(cx, items, as_int(cx, at), item)),
    py_builtins.fill: statement(_fill),
    py_builtins.resize: _resize,
}
