"""The built-in functions and methods that compile. Most are written in Python, in `prelude`."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from statesearch.compiled.lowering import (
    prelude,
    prelude_modules,
    prelude_sets,
    prelude_text,
    records,
    scratch,
    sequences,
    sets,
)
from statesearch.compiled.lowering.context import Context
from statesearch.compiled.lowering.conversion import Join, fit_item, present, to_double
from statesearch.compiled.lowering.ir import Unsupported
from statesearch.compiled.lowering.kinds import (
    BOOL,
    CHAR,
    FLOAT,
    INT,
    NONE,
    Group,
    Known,
    Maybe,
    Scratch,
    Value,
    View,
    group,
    integer,
    known,
    real,
)
from statesearch.compiled.lowering.numbers import (
    as_int,
    as_number,
    checked,
    float_function,
    is_finite,
    rounded,
)
from statesearch.compiled.lowering.operators import (
    BUILT_TEXT,
    as_pairs,
    binary,
    compare,
    constant_condition,
    is_mapping,
    look_up,
    truth,
    when_present,
)
from statesearch.compiled.lowering.sequences import Indexed, class_of, indexed

Lowering = Callable[..., Value]
"""Takes the context and the arguments of a call, and writes its code."""


def inlined(function: Callable[..., Any]) -> Lowering:
    return lambda cx, *arguments, **keywords: cx.call(function, *arguments, **keywords)


def _length(cx: Context, sequence: Value) -> Value:
    if isinstance(sequence.thing, sequences.Iterator):
        cx.fail("an iterator has no length")
    return integer(indexed(cx, sequence).length())


def _iterator(cx: Context, items: Value) -> Value:
    is_iterator = isinstance(items.thing, sequences.Iterator)
    return items if is_iterator else sequences.indexed_iterator(cx, indexed(cx, items))


def _next(cx: Context, items: Value, *default: Value) -> Value:
    if not isinstance(items.thing, sequences.Iterator):
        cx.fail(f"`next` is used on {items.type}")
    return cx.call(prelude.first, items, *default)


def on_ints(function: Callable[..., Any], cx: Context, *numbers: Value) -> Value:
    """Call a function that Python refuses floats."""
    return cx.call(function, *(integer(as_int(cx, number)) for number in numbers))


def _power(cx: Context, base: Value, exp: Value, mod: Value = NONE) -> Value:
    return (
        binary(cx, "**", base, exp)
        if mod.thing is None
        else on_ints(prelude.modular_power, cx, base, exp, mod)
    )


def _absolute(cx: Context, number: Value) -> Value:
    number = as_number(cx, number)
    if number.type not in (INT, BOOL):
        return Value(number.type, (float_function(cx, "fabs", number.word),))
    negative = cx.code.compare("slt", number.word, 0)
    return integer(cx.code.select(negative, checked(cx, "sub", "0", number.word), number.word))


def _extreme(
    largest: bool, cx: Context, *values: Value, key: Value = NONE, default: Value | None = None
) -> Value:
    if len(values) == 1 or key.thing is not None:
        items = values[0] if len(values) == 1 else group(list(values))
        items = sets.any_order(cx, items) if key.thing is None else items
        flag = cx.boolean(constant_condition(largest))
        return cx.call(prelude.extreme, items, flag, key, group([default] if default else []))
    best = present(cx, values[0])
    for value in values[1:]:
        join, rival = Join(cx), present(cx, value)
        beats = compare(cx, ">" if largest else "<", rival, best)
        cx.code.when(beats, partial(join.add, rival), partial(join.add, best))
        best = join.finish()
    return best


def _collected(cls: type, cx: Context, items: Value | None = None) -> Value:
    if items and cls is tuple and class_of(items) is tuple and isinstance(items.type, Group):
        return group(items.members())
    return sequences.collect(cx, items, cls) if items else sequences.new_list(cx, cls)


def _sorted(cx: Context, items: Value, /, key: Value = NONE, **keywords: Value) -> Value:
    items = sets.any_order(cx, items) if key.thing is None else items
    return cx.call(prelude.in_order, items, key=key, **keywords)


@dataclass(frozen=True, eq=False)
class Binary:
    """What `bin` returns. It serves as an action, and for counting digits."""

    _number: int


def _class(cx: Context, value: Value) -> type:
    if records.is_record(cx, value):
        return cx.layout.cls
    if isinstance(value.type, Group) and value.type.cls not in (list, tuple, Binary):
        return value.type.cls
    if isinstance(value.type, Known) and not type(value.thing).__module__.startswith(__package__):
        return type(value.thing)
    raise Unsupported(f"the class of {value.type} is not known in compiled code")


def _is_instance(cx: Context, value: Value, classes: Value) -> Value:
    """Compiled code does not tell an int from a bool, nor a tuple from its subclasses."""
    wanted = classes.thing

    def test(value: Value) -> str:
        if value.type in (INT, BOOL) and wanted in (int, float, str, list, tuple):
            return constant_condition(wanted is int)
        if (cls := float if value.type == FLOAT else class_of(value)) and wanted in (
            int,
            float,
            str,
            list,
            tuple,
        ):
            return constant_condition(cls is wanted)
        return constant_condition(issubclass(_class(cx, value), wanted))

    return cx.boolean(when_present(cx, value, test) if isinstance(value.type, Maybe) else test(value))


def _joined(cx: Context, _: Value, parts: Value) -> Value:
    """A string of single characters can be compared and indexed."""
    if isinstance(parts.type, View | Scratch):
        text = sequences.collect(cx, parts, str)
        if scratch.item_type(cx, text) == CHAR:
            return text
    return BUILT_TEXT


def _int(cx: Context, value: Value) -> Value:
    return cx.call(prelude_text.digit, value) if value.type == CHAR else rounded(cx, "trunc", value)


def _float(cx: Context, value: Value) -> Value:
    if type(value.thing) is str:
        return real(float(value.thing))
    return Value(FLOAT, (to_double(cx, as_number(cx, value), exactly=False),))


def _square_root(cx: Context, value: Value) -> Value:
    number = _float(cx, value).word
    cx.check(cx.code.op(f"fcmp uge double {number}, 0.0"), "a square root of a negative number")
    return Value(FLOAT, (float_function(cx, "sqrt", number),))


def _ord(cx: Context, character: Value) -> Value:
    if class_of(present(cx, character)) is not str:
        raise Unsupported(f"`ord` is used on {character.type}")
    return integer(sequences.unpack(cx, character, 1)[0].word)


def _chr(cx: Context, code: Value) -> Value:
    cx.check(cx.code.compare("ult", as_int(cx, code), 0x110000), "a character's code is out of range")
    return Value(CHAR, (as_int(cx, code),))


def _resize(cx: Context, items: Value, count: Value, like: Value | None = None) -> Value:
    if isinstance(items.type, Scratch):  # else `set_slice` has made sure that this is never reached
        if like and isinstance(like.type, Group):
            for member in like.members():
                fit_item(cx, items.type.items, member)
        scratch.resize(cx, items, count.word)
    return NONE


def _statement(write: Callable[..., object]) -> Lowering:
    def lowering(cx: Context, *arguments: Value) -> Value:
        write(cx, *arguments)
        return NONE

    return lowering


FUNCTIONS: dict[Any, Lowering] = {
    abs: _absolute,
    all: inlined(prelude.all_true),
    any: inlined(prelude.any_true),
    bool: lambda cx, value: cx.boolean(truth(cx, value)),
    chr: _chr,
    deque: partial(_collected, deque),
    divmod: inlined(prelude.divide),
    enumerate: sequences.numbered,
    filter: inlined(prelude.filtered),
    float: _float,
    int: _int,
    len: _length,
    list: partial(_collected, list),
    map: inlined(prelude.mapped),
    max: partial(_extreme, True),
    min: partial(_extreme, False),
    iter: _iterator,
    next: _next,
    ord: _ord,
    pow: _power,
    range: sequences.make_range,
    reversed: sequences.backwards,
    round: lambda cx, value: rounded(cx, "roundeven", value),
    set: sets.new_set,
    sorted: _sorted,
    type: lambda cx, value: known(_class(cx, value)),
    isinstance: _is_instance,
    bin: lambda cx, number: group([integer(as_int(cx, number))], Binary),
    prelude_sets.any_order: sets.any_order,
    sum: inlined(prelude.total),
    tuple: partial(_collected, tuple),
    zip: sequences.zipped,
    **dict.fromkeys((format, repr, str), lambda cx, *_: BUILT_TEXT),
    math.ceil: lambda cx, value: rounded(cx, "ceil", value),
    math.floor: lambda cx, value: rounded(cx, "floor", value),
    math.isfinite: lambda cx, value: cx.boolean(is_finite(cx, _float(cx, value).word)),
    math.sqrt: _square_root,
    prelude.drop_first: _statement(scratch.drop_first),
    prelude.empty_like: lambda cx, items: sequences.new_list(cx, class_of(items) or list),
    prelude.is_float: lambda cx, value: cx.boolean(constant_condition(value.type.words == ("double",))),
    prelude.put: _statement(lambda cx, items, at, item: records.put_item(cx, items, at.word, item)),
    prelude.resize: _resize,
}


def _append(cx: Context, target: Value, item: Value) -> None:
    scratch.push_item(cx, target, records.as_item(cx, target, item))


def _extend(cx: Context, target: Value, more: Value) -> Value:
    return cx.call(
        prelude.extend_by_sequence if isinstance(more.type, Scratch) else prelude.extend, target, more
    )


def _count_bits(name: str, cx: Context, number: Value) -> Value:
    magnitude = f"i64 {_absolute(cx, number).word}"
    if name == "bit_count":
        return integer(cx.code.intrinsic("i64", "ctpop.i64", magnitude))
    return integer(cx.code.op(f"sub i64 64, {cx.code.intrinsic('i64', 'ctlz.i64', magnitude, 'i1 false')}"))


def _get(cx: Context, mapping: Value, key: Value, default: Value = NONE) -> Value:
    join = Join(cx)
    found, read = look_up(cx, mapping, key)
    cx.code.when(found, lambda: join.add(read()), lambda: join.add(default))
    return join.finish()


def _column(position: int, cx: Context, mapping: Value) -> Value:
    pairs = indexed(cx, as_pairs(cx, mapping))
    return sequences.indexed_iterator(cx, Indexed(pairs.length, lambda i: pairs.item(i).members()[position]))


def _change_set(name: str, cx: Context, target: Value, *arguments: Value) -> Value:
    sets.prepare_to_change(cx, target)
    return cx.call(getattr(prelude_sets, name), target, *arguments)


_RESIZING: dict[str, Lowering] = {
    "append": _statement(_append),
    "extend": _extend,
    **{name: inlined(getattr(prelude, name)) for name in ("insert", "pop", "remove", "clear")},
    "appendleft": inlined(prelude.append_left),
    "popleft": inlined(prelude.pop_left),
}
_MAPPING_METHODS: dict[str, Lowering] = {
    "get": _get,
    "items": as_pairs,
    "keys": partial(_column, 0),
    "values": partial(_column, 1),
}
_SET_METHODS: dict[str, Lowering] = {
    "add": sets.add,
    "copy": lambda cx, target: sets.combine(cx, "|", target, group([])),
    **{name: partial(_change_set, name) for name in ("discard", "remove", "update")},
    "union": lambda cx, target, other: sets.combine(cx, "|", target, other),
}
_CHARACTER_METHODS = ("isalpha", "isdigit", "islower", "isupper", "lower", "upper")


def method(cx: Context, target: Value, name: str) -> Lowering:
    """The lowering of a built-in type's method. It takes the target as its first argument."""
    cls = class_of(target)
    if target.type in (INT, BOOL) and name in ("bit_count", "bit_length"):
        return partial(_count_bits, name)
    if is_mapping(target) and name in _MAPPING_METHODS:
        return _MAPPING_METHODS[name]
    if target.type == CHAR and name in _CHARACTER_METHODS:
        return inlined(getattr(prelude_text, name))
    if target.thing == "" and name == "join":
        return _joined
    if isinstance(target.type, Group) and target.type.cls is Binary and name == "count":
        return lambda cx, text, digit: cx.call(prelude_modules.count_digits, *text.members(), digit)
    if sets.is_set(target) and name in _SET_METHODS:
        return _SET_METHODS[name]
    if cls is str and name in ("format", "join", "lower", "upper", "title", "strip"):
        return lambda cx, *_, **__: BUILT_TEXT
    if cls and hasattr(cls, name):
        if name in ("index", "count"):
            return partial(_search, name)
        if name == "copy" and cls in (list, deque):
            return partial(_collected, cls)
        if cls in (list, deque) and (name in _RESIZING or name in ("sort", "reverse", "rotate")):
            return partial(_change, name)
    raise Unsupported(f"`.{name}` of {target.type} is not compiled")


def _search(name: str, cx: Context, target: Value, wanted: Value, *ends: Value) -> Value:
    if class_of(target) is str:
        wanted = _chr(cx, _ord(cx, wanted))
    return cx.call(getattr(prelude, name), target, wanted, *ends)


def _change(name: str, cx: Context, target: Value, /, *arguments: Value, **keywords: Value) -> Value:
    records.prepare_to_change(cx, target, rearranges=True, resizes=name in _RESIZING)
    return (_RESIZING.get(name) or inlined(getattr(prelude, name)))(cx, target, *arguments, **keywords)
