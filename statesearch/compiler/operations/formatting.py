"""Formatting text. Unless the rules read it, it is not built, but Python's building it can still fail.

So each operation is tried in Python, on stand-ins for every kind of value that its operands can hold. If it
fails on some, the code checks as it runs that it has none of those.
"""

import math
import operator
import re
import sys
from collections.abc import Callable
from functools import partial, reduce
from itertools import count, islice, product
from string import Formatter
from types import SimpleNamespace
from typing import Any

from statesearch.compiler.ir.operands import TRUE, Operand, known_truth
from statesearch.compiler.lowering.choices import for_member
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import by_case, for_option
from statesearch.compiler.lowering.unifying import item_types
from statesearch.compiler.operations import strings
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.operations.sequences import any_order, each, indexed
from statesearch.compiler.prelude import py_builtins, py_strings
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import (
    INT_SUBCLASSES,
    field_names,
    is_generated,
    overrides,
    own_method,
    owner_of,
)
from statesearch.compiler.types.facts import DISGUISED_INTS, READS_ALL_TEXT
from statesearch.compiler.types.kinds import (
    BINARY,
    BOOL,
    CHAR,
    FLOAT,
    INT,
    INTS,
    MAPPINGS,
    MIXED,
    NARROW,
    SETS,
    WIDE,
    Bits,
    Boxed,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Maybe,
    Member,
    Packed,
    Scratch,
    Text,
    Type,
    View,
    is_complex,
    is_foreign,
)
from statesearch.compiler.types.values import Value, integer, known
from statesearch.core.record import Record

BUILT_TEXT = Value(Text("a string formatted from more than strings, ints and enums"))
_FLOATS = [0.5, -math.inf]
_STAND_INS: dict[Type, list[Any]] = {
    BOOL: [True],
    **{kind: [-1] for kind in (INT, NARROW, *WIDE)},
    FLOAT: _FLOATS,
    MIXED: [-1, *_FLOATS],
    CHAR: ["a"],
    **{kind: ["0b1"] for kind in BINARY.values()},
    BUILT_TEXT.type: [""],
}
LONGEST = 1 << 20
"""The most that a width or a repeat count may be."""
_MAX_TRIALS, _MAX_ITEMS = 5000, 12
_COMPUTED = "a format that is computed is not compiled; make the text in `label` instead"
Case = tuple[Operand, Any]
"""A condition on a value, and what stands in for the value when it holds."""


def is_text(value: Value) -> bool:
    return strings.is_string(value) or isinstance(value.type, Text)


def _require_plain_printing(cls: type) -> None:
    for name in ("__str__", "__repr__", "__format__"):
        owner = owner_of(cls, name) or object
        if owner is not Record and owner.__module__ != "builtins" and not is_generated(vars(owner)[name]):
            raise Unsupported(f"text is made by `{cls.__name__}.{name}`; do that in `label` instead")


def _stand_ins(cx: Context, kind: Type | None) -> list[Any]:
    match kind:
        case Known():
            return [kind.thing]
        case Member():
            return list(kind.choices)
        case Maybe():
            return [kind.absent, *_stand_ins(cx, kind.inner)]
        case Either():
            return [thing for option in kind.options for thing in _stand_ins(cx, option)]
        case Group() if is_complex(kind):
            return [1j, *_stand_ins(cx, kind.items[0])]
        case Group():
            _require_plain_printing(kind.cls)
            rows = islice(product(*(_stand_ins(cx, item) for item in kind.items)), _MAX_TRIALS + 1)
            if issubclass(kind.cls, tuple):
                return [tuple.__new__(kind.cls, row) for row in rows]
            names = field_names(kind.cls)
            return [SimpleNamespace(**dict(zip(names, r, strict=True))) if names else list(r) for r in rows]
        case View() | Scratch() | Bits():
            items = _stand_ins_for_items(cx, kind)
            if kind.cls in (str, bytes, *SETS, *MAPPINGS):
                return [kind.cls()]
            return [(), tuple(items)] if kind.cls is tuple else [[]]
        case Instance() | Handle():
            _require_plain_printing(kind.cls)
            if is_foreign(kind):
                raise Unsupported(f"text is made of {kind}")
        case Packed() | Boxed():
            _require_plain_printing(cx.layout.cls)
    return _STAND_INS.get(kind, [object()]) if kind else []


def _stand_ins_for_items(cx: Context, kind: View | Scratch | Bits) -> list[Any]:
    return [thing for item in item_types(cx, kind) for thing in _stand_ins(cx, item)]


def _cases(cx: Context, value: Value) -> list[Case]:
    """Stand-ins that tell more apart, with the conditions under which each speaks for the value."""
    kind, code = value.type, cx.code
    if isinstance(kind, Maybe):
        there, inner = code.compare("ne", value.word, 0), Value(kind.inner, value.parts[1:])
        cases = _cases(cx, inner) if kind.inner in (INT, FLOAT) else _any_case(cx, inner)
        return [(code.negate(there), kind.absent), *((code.both(there, c), thing) for c, thing in cases)]
    if isinstance(kind, Member) and not kind.by_value:
        return [(code.compare("eq", value.word, i), choice) for i, choice in enumerate(kind.choices)]
    if kind == INT:
        is_character = code.compare("ule", value.word, sys.maxunicode)
        return [(is_character, 65), (code.negate(is_character), -1)]
    if kind == FLOAT:
        is_finite = code.compare("oeq", code.op("sub", value.word, value.word), 0.0)
        return [(is_finite, 0.5), (code.negate(is_finite), -math.inf)]
    if isinstance(kind, View | Scratch) and kind.cls in (list, tuple, str):
        length = indexed(cx, value).length()
        items = ["a"] if kind.cls is str else _stand_ins_for_items(cx, kind)
        make = "".join if kind.cls is str else kind.cls
        return [
            (code.compare("eq" if n < _MAX_ITEMS else "sge", length, min(n, _MAX_ITEMS)), make([item] * n))
            for n in range(_MAX_ITEMS + 2)
            for item in items or [None]
        ]
    return _any_case(cx, value)


def _any_case(cx: Context, value: Value) -> list[Case]:
    return [(TRUE, thing) for thing in _stand_ins(cx, value.type)]


def _succeeds(operation: Callable[..., object], names: tuple[str, ...], *operands: Any) -> bool:
    split = len(operands) - len(names)
    try:
        operation(*operands[:split], **dict(zip(names, operands[split:], strict=True)))
    except Exception:
        return False
    return True


def built_by(cx: Context, operation: Callable[..., object], /, *values: Value, **keywords: Value) -> Value:
    """The text that an operation gives. It is a fault if Python might fail on these values."""
    if cx.facts.holds(READS_ALL_TEXT) and not cx.in_action:
        raise Unsupported("text in this format is not compiled")
    operands = [*values, *keywords.values()]
    reads_an_object = any(isinstance(v.type, Known) and not isinstance(v.thing, str | None) for v in operands)
    succeeds = partial(cx.reader.ask, _succeeds) if reads_an_object else _succeeds

    def failures(cases_of: Callable[[Context, Value], list[Case]]) -> list[tuple[Case, ...]]:
        choices = [cases_of(cx, value) for value in operands]
        if math.prod(map(len, choices)) > _MAX_TRIALS:
            raise Unsupported("this text is made of too many kinds of value; make it in `label` instead")
        trials = product(*choices)
        return [t for t in trials if not succeeds(operation, tuple(keywords), *(thing for _, thing in t))]

    trials = failures(_cases) if failures(_any_case) else []
    if trials and len(trials) == math.prod(len(_cases(cx, value)) for value in operands):
        cx.fail("this text cannot be made of the values that its parts have")
    for trial in trials:
        fails = reduce(cx.code.both, (condition for condition, _ in trial))
        cx.check(cx.code.negate(fails), "this text cannot be made of the values that its parts have")
    return BUILT_TEXT


def _is_readable(cx: Context, *values: Value) -> bool:
    """Is text to be built from these values? Known strings cost nothing."""
    if any(isinstance(value.type, Text) for value in values):
        return False
    return all(type(value.thing) is str for value in values) or strings.are_built(cx)


def concatenated(cx: Context, values: list[Value]) -> Value:
    return strings.concatenated(cx, values) if _is_readable(cx, *values) else BUILT_TEXT


def added(cx: Context, a: Value, b: Value) -> Value:
    return concatenated(cx, [a, b]) if is_text(b) else built_by(cx, operator.add, a, b)


def repeated(cx: Context, value: Value, times: Value) -> Value:
    cx.check(cx.code.compare("slt", word := as_int(cx, times), LONGEST), "this text is too long")
    if type(value.thing) is str and times.literal is not None and len(value.thing) * times.literal < 1000:
        return known(value.thing * times.literal)
    if not _is_readable(cx, value, times):
        return BUILT_TEXT
    return cx.call(py_strings.repeated, strings.as_piece(cx, value), integer(word))


def joined(cx: Context, separator: Value, parts: Value) -> Value:
    if _is_readable(cx, separator, parts):
        return strings.joined(cx, separator, parts)
    each(cx, any_order(cx, parts), lambda part: built_by(cx, str.strip, part))
    return BUILT_TEXT


def sliced(cx: Context, value: Value, ends: list[Value]) -> Value:
    is_free = ends[2].thing is None and isinstance(value.type, View | Known)
    if is_free or _is_readable(cx, value):
        return strings.sliced(cx, value, ends)
    cx.call(py_builtins.slice_range, integer(0), *ends)
    return BUILT_TEXT


def _is_plain_int(cx: Context, value: Value) -> bool:
    """A bool or an enum member that is held as an int would print otherwise."""
    return value.type in INTS[1:] and not (
        cx.facts.holds(DISGUISED_INTS) or INT_SUBCLASSES in cx.parameters.quirks
    )


def _spelt(cx: Context, convert: Callable[[object], str], value: Value) -> Value | None:
    if isinstance(value.type, Maybe | Either):
        return for_option(cx, value, partial(shown, cx, convert))
    if isinstance(value.type, Member):
        return for_member(cx, value, partial(cx.reader.read, convert))
    if value.type == BOOL:
        return by_case(cx, value.word, [partial(known, "False"), partial(known, "True")])
    if value.thing is None:
        return known("None")
    return cx.call(py_strings.digits, value, integer(10)) if _is_plain_int(cx, value) else None


def shown(cx: Context, convert: Callable[[object], str], value: Value) -> Value:
    """`str`, `repr` or `format` with no spec. A class's own method for it runs, as it may fail."""
    if is_text(value) and convert is not repr:
        return value
    if _is_readable(cx, value) and (spelt := _spelt(cx, convert, value)):
        return spelt
    is_record = isinstance(value.type, Packed | Boxed)
    cls = (
        cx.layout.cls
        if is_record
        else value.type.cls
        if isinstance(value.type, Group | Instance | Handle)
        else object
    )
    names = ("__format__", "__str__", "__repr__")[(format, str, repr).index(convert) :]
    name = next((name for name in names if overrides(cls, name)), names[-1])
    method = own_method(cls, name)
    if name == "__format__" or not method or is_generated(method) or owner_of(cls, name) is Record:
        return built_by(cx, convert, value)
    if not is_text(result := cx.call(method, value)):
        cx.fail(f"`{name}` does not return a string", raises=TypeError)
    return result


def with_spec(cx: Context, value: Value, pieces: list[Value]) -> Value:
    """`format`, with a spec made of constant strings and of ints, such as a width."""
    if all(piece.thing == "" for piece in pieces):
        return shown(cx, format, value)
    for piece in pieces:
        if piece.type == INT:
            cx.check(cx.code.compare("ult", piece.word, LONGEST), "a width is out of range")
        elif type(piece.thing) is not str:
            raise Unsupported(_COMPUTED)
    outline = "".join("*" if piece.type == INT else piece.thing.replace("*", "?") for piece in pieces)
    simple = re.fullmatch(r"(0?)(\*|[1-9][0-9]?|)([bd]?)", outline)
    if simple and value.type in INTS and _is_readable(cx, value) and (simple[3] or _is_plain_int(cx, value)):
        width = next((piece for piece in pieces if piece.type == INT), None) or integer(int(simple[2] or 0))
        digits = cx.call(py_strings.digits, value, integer(2 if simple[3] == "b" else 10))
        return cx.call(py_strings.padded, digits, width, cx.boolean(known_truth(simple[1])))
    for spec in product(*(("0", "1", "10") if piece.type == INT else (piece.thing,) for piece in pieces)):
        built_by(cx, format, value, known("".join(spec)))
    return BUILT_TEXT


def formatted(cx: Context, operation: Callable[..., object], /, *values: Value, **keywords: Value) -> Value:
    """Like `built_by`, where the first value is a format. No stand-in could speak for that."""
    if type(values[0].thing) is not str:
        raise Unsupported(_COMPUTED)
    built_by(cx, operation, *values, **keywords)
    if operation is not str.format or not _is_readable(cx, values[0], integer(0)):
        return BUILT_TEXT
    given, pieces, unnumbered = {str(at): v for at, v in enumerate(values[1:])} | keywords, [], count()
    for before, name, spec, conversion in Formatter().parse(values[0].thing):
        pieces.append(known(before))
        if name is not None:
            value = given.get(name or str(next(unnumbered)))
            if value is None or conversion or "{" in (spec or ""):
                return BUILT_TEXT
            pieces.append(with_spec(cx, value, [known(spec)]))
    return concatenated(cx, pieces)
