"""`==`, `<`, `is` and the like, on values of every kind."""

import operator
from collections import deque
from functools import partial
from types import MethodType
from typing import Any

from statesearch.compiler.data.storage import MUTABLE_COLLECTIONS
from statesearch.compiler.ir.operands import FALSE, Operand, known_truth
from statesearch.compiler.lowering import fields, pointers, scratch
from statesearch.compiler.lowering.choices import (
    comparable,
    has_options,
    holds_by_option,
)
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.operations import (
    complexes,
    dicts,
    fixed_dicts,
    keys,
    sets,
    strings,
)
from statesearch.compiler.operations.numbers import (
    RELATIONS,
    compare_numbers,
    refuse_numpy_bools,
)
from statesearch.compiler.operations.operators import (
    NOT_IMPLEMENTED,
    either,
    overloads,
    short_circuit,
    truth,
    user_class,
    when_present,
)
from statesearch.compiler.operations.sequences import class_of, indexed
from statesearch.compiler.prelude import py_builtins, py_foreign
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.types.classes import (
    FixedDict,
    compared_fields,
    field_names,
    has_identity,
    is_generated,
    is_ordinary,
    overrides,
    own_method,
    owner_of,
)
from statesearch.compiler.types.facts import IS_MADE, IS_TOLD_APART, IS_WRITTEN_TO
from statesearch.compiler.types.kinds import (
    BOOL,
    CHAR,
    NUMBERS,
    Address,
    Group,
    Handle,
    Instance,
    Known,
    Lambda,
    Maybe,
    Member,
    Opaque,
    Scratch,
    is_absence,
    is_foreign,
    is_value_handle,
)
from statesearch.compiler.types.values import Value, integer, known
from statesearch.core.record import Record

_ORDERINGS = {"<": ("lt", "gt"), ">": ("gt", "lt"), "<=": ("le", "ge"), ">=": ("ge", "le")}


def _are_one_object(cx: Context, a: Value, b: Value) -> Operand | None:
    """`is` for what the rules have made, and for handles. None if it cannot be told."""
    kinds = a.type, b.type
    if all(isinstance(kind, Scratch) and kind.cls in MUTABLE_COLLECTIONS for kind in kinds):
        for value in (a, b):  # a constant that has met a list is a copy
            scratch.check_writable(cx, value, "`is` is used on a table; use ==")
        return cx.code.compare("eq", a.word, b.word)
    if not any(isinstance(kind, Instance | Handle) for kind in kinds):
        return None
    if any(map(is_foreign, kinds)):
        is_real = all(
            isinstance(kind, Handle | Known) and not is_value_handle(kind) for kind in kinds
        ) and not is_absence(b.thing)
        return truth(cx, cx.call(py_foreign.looked_up, known(operator.is_), a, b)) if is_real else None
    cls = fields.class_with_fields(cx, a)
    if a.type == b.type and (has_identity(cls) or not _are_unique(cx, a, b)):
        cx.facts.learn((IS_TOLD_APART, cls))
        return cx.code.compare("eq", a.word, b.word)
    # A state holds a constant by its contents, unless it is equal only to itself.
    is_unlike = cls is not fields.class_with_fields(cx, b) and not issubclass(cls, FixedDict)
    return FALSE if (is_unlike or has_identity(cls)) and type(b.type) is not Opaque else None


def _are_unique(cx: Context, a: Value, b: Value) -> bool:
    """Is one of them of a dataclass or named tuple whose objects are all constants, and no two are equal?"""
    classes = [cls for value in (a, b) if field_names(cls := fields.class_with_fields(cx, value))]
    is_made = any(cx.facts.holds((flag, cls)) for cls in classes for flag in (IS_MADE, IS_WRITTEN_TO))
    if is_made or not all(cx.reader.ask(cx.unit.are_unique, cx.reader.subject, cls) for cls in classes):
        return False
    cx.parameters.unique |= {cls: [] for cls in classes}
    return bool(classes)


def _objects_equal(cx: Context, a: Value, b: Value) -> Operand | None:
    """`==`, if one of them is an object whose class does not compare its fields."""
    classes = [fields.class_with_fields(cx, value) for value in (a, b)]
    sides = [(a, b, classes[0]), (b, a, classes[1])]
    if classes[0] is not classes[1] and issubclass(classes[1], classes[0]):
        sides.reverse()
    methods = [
        (own_method(cls, "__eq__"), x, y)
        for x, y, cls in sides
        if is_ordinary(cls) and not issubclass(cls, Record)
    ]

    def ask(rest: list[tuple[Any, Value, Value]]) -> Operand:
        if not rest:
            return FALSE if classes[0] is not classes[1] else identical(cx, a, b)

        def heed(verdict: Value) -> Operand:
            if isinstance(verdict.type, Maybe):
                return when_present(cx, verdict, heed)
            return ask(rest[1:]) if verdict == NOT_IMPLEMENTED else truth(cx, verdict)

        return holds_by_option(cx, heed, cx.call(*rest[0]))

    if own := [side for side in methods if side[0] and not is_generated(side[0])]:
        return ask(own)
    if not any(isinstance(value.type, Instance | Handle) for value in (a, b)):
        return None
    if any(map(has_identity, classes)) and all(map(is_ordinary, classes)):
        return identical(cx, a, b)
    if classes[0] is not classes[1]:
        return (
            FALSE
            if all(
                is_ordinary(cls) or _family_of(cx, value) for value, cls in zip((a, b), classes, strict=True)
            )
            else None
        )
    names = compared_fields(classes[0]) or tuple(fields.by_name(cx, a))
    return _compare_members(cx, "==", _named(cx, a, names), _named(cx, b, names)) if names else None


def identical(cx: Context, a: Value, b: Value) -> Operand:
    if isinstance(a.type, Known) and not isinstance(b.type, Known):
        a, b = b, a
    if isinstance(a.type, Maybe):
        return when_present(cx, a, lambda inner: identical(cx, inner, b))
    if isinstance(b.type, Maybe):
        return identical(cx, b, a)
    if has_options(a, b):
        return holds_by_option(cx, partial(identical, cx), a, b)
    if isinstance(a.type, Member) and isinstance(b.type, Member):
        return cx.code.compare("eq", a.word, b.word) if a.type == b.type else FALSE
    if (verdict := _are_one_object(cx, a, b)) is not None:
        return verdict
    # Python makes a bound method, or a display of constants, afresh each time.
    made_afresh = isinstance(a.thing, str | set | dict | MethodType | Lambda) and type(a.thing) is type(
        b.thing
    )
    if isinstance(a.type, Known) and not made_afresh:
        return known_truth(a.thing is b.thing)
    is_object = is_absence(b.thing) or type(b.thing) is object
    if is_object and type(a.type) is not Opaque:
        return FALSE
    if a.type == b.type == BOOL:
        refuse_numpy_bools(cx)
        return compare_numbers(cx, "==", a, b)
    if _are_unique(cx, a, b):
        return compare(cx, "==", a, b)
    raise Unsafe(f"`is` is used on {a.type} and {b.type}; use ==")


def _family_of(cx: Context, value: Value) -> object:
    """Values of two different families are never equal. None if that is not known."""
    cls = fields.class_with_fields(cx, value)
    if complexes.is_operand(value):
        return float
    if isinstance(value.type, Member):
        return value.type
    if (isinstance(value.type, Known) and owner_of(cls, "__eq__") is object) or is_absence(value.thing):
        return Known
    if strings.is_string(value) or sets.is_set_like(value) or dicts.class_of(value):
        return str if strings.is_string(value) else dict if dicts.class_of(value) else set
    if fields.is_record(cx, value) or compared_fields(cls):
        return cls
    if overloads("eq ne lt le gt ge", value):
        return None
    listed = class_of(value)
    return bytes if listed is bytearray else listed if listed in (list, tuple, bytes, deque) else None


def matches(cx: Context, a: Value, b: Value) -> Operand:
    """`==` as containers ask it of their items. They take an object to equal itself, even NaN."""
    for value in (a, b):
        keys.refuse_nan(cx, value)
    return compare(cx, "==", a, b)


def _ordered_by_class(cx: Context, symbol: str, a: Value, b: Value) -> Operand | None:
    """By a method of the user's, or by the fields of a dataclass with `order=True`."""
    cls = user_class(cx, a) or fields.class_with_fields(cx, a)
    if cls is not (user_class(cx, b) or fields.class_with_fields(cx, b)):
        return None
    for name, target, operand in zip(_ORDERINGS[symbol], (a, b), (b, a), strict=True):
        if names := compared_fields(cls, f"__{name}__") if hasattr(cls, "__dataclass_fields__") else ():
            return _compare_members(cx, symbol, *(_named(cx, value, names) for value in (a, b)))
        if (method := own_method(cls, f"__{name}__")) and not is_generated(method):
            if (verdict := cx.call(method, target, operand)).type != BOOL:
                raise Unsupported(f"`__{name}__` returns {verdict.type}, not a bool")
            return truth(cx, verdict)
        if issubclass(cls, tuple | str):  # which have their own answer
            break
    return None


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    if a.type in NUMBERS and b.type in NUMBERS:
        return compare_numbers(cx, symbol, a, b)
    if isinstance(a.type, Address):
        return pointers.compare(cx, symbol, a, b)
    if symbol in _ORDERINGS:
        a, b = present(cx, a), present(cx, b)
    if isinstance(a.type, Maybe):
        return when_present(cx, a, lambda inner: compare(cx, symbol, inner, b))
    if isinstance(b.type, Maybe):
        return compare(cx, symbol, b, a)
    if has_options(a, b):
        return holds_by_option(cx, partial(compare, cx, symbol), a, b)
    if (
        symbol == "=="
        and a.type == b.type
        and is_value_handle(a.type)
        and not hasattr(fields.class_with_fields(cx, a), "tzinfo")
    ):
        return cx.code.compare("eq", a.word, b.word)
    if is_foreign(a.type) or is_foreign(b.type):
        return truth(cx, cx.call(py_foreign.looked_up, known(RELATIONS[symbol]), a, b))
    if a.type != b.type and (fixed_dicts.class_of(a) or fixed_dicts.class_of(b)):
        return compare(cx, symbol, fixed_dicts.as_dict(cx, a), fixed_dicts.as_dict(cx, b))
    if symbol == "!=":
        for value in (a, b):
            if not dicts.class_of(value) and overrides(fields.class_with_fields(cx, value), "__ne__"):
                raise Unsupported(f"{value.type} has its own `__ne__`; use `not a == b`")
        return cx.code.negate(compare(cx, "==", a, b))
    if symbol == "==" and isinstance(a.type, Member) and a.type == b.type:
        return cx.code.compare("eq", a.word, b.word)
    if symbol == "==" and (verdict := _objects_equal(cx, a, b)):
        return verdict
    if symbol != "==" and (verdict := _ordered_by_class(cx, symbol, a, b)):
        return verdict
    return _compare_values(cx, symbol, comparable(cx, a), comparable(cx, b))


def _compare_values(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    family, other = _family_of(cx, a), _family_of(cx, b)
    are_known = isinstance(a.type, Known) and isinstance(b.type, Known)
    if are_known and (family is other is str or (symbol == "==" and {family, other} <= {None, Known})):
        return known_truth(cx.reader.ask(RELATIONS[symbol], a.thing, b.thing))
    is_ordered = family in (str, set, dict, list, tuple, bytes, deque) or (
        a.type in NUMBERS and b.type in NUMBERS
    )
    if not family or not other or (symbol != "==" and (family is not other or not is_ordered)):
        raise Unsupported(f"{a.type} is compared with {b.type}; compare their parts instead")
    if family is not other:
        return FALSE
    if family is float:
        is_real = a.type in NUMBERS and b.type in NUMBERS
        return compare_numbers(cx, symbol, a, b) if is_real else complexes.are_equal(cx, a, b)
    if family in (set, dict):
        return (sets.relation if family is set else dicts.relation)(cx, symbol, a, b)
    if family is str:
        if symbol == "==":
            return strings.are_equal(cx, a, b)
        a, b = strings.as_piece(cx, a), strings.as_piece(cx, b)
        if a.type == b.type == CHAR:
            return compare_numbers(cx, symbol, integer(a.word), integer(b.word))
    if isinstance(family, type) and not class_of(a):
        names = cx.layout.cls._fields if family is cx.layout.cls else compared_fields(family)
        return _compare_members(cx, symbol, _named(cx, a, names), _named(cx, b, names))
    if isinstance(a.type, Group) and isinstance(b.type, Group):
        return _compare_members(cx, symbol, a.members(), b.members())
    return _compare_sequences(cx, symbol, a, b)


def _named(cx: Context, value: Value, names: tuple[str, ...]) -> list[Value]:
    return list(map(fields.by_name(cx, value).__getitem__, names))


def _compare_members(cx: Context, symbol: str, a: list[Value], b: list[Value]) -> Operand:
    if symbol == "==":
        tests = [partial(matches, cx, *pair) for pair in zip(a, b, strict=False)]
        return short_circuit(cx, tests, stop_at=False) if len(a) == len(b) else FALSE
    if not a or not b:
        return known_truth(RELATIONS[symbol](len(a), len(b)))
    same = matches(cx, a[0], b[0])
    return either(
        cx, same, lambda: _compare_members(cx, symbol, a[1:], b[1:]), lambda: compare(cx, symbol, a[0], b[0])
    )


def _compare_sequences(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    if symbol == "==":
        return truth(cx, cx.call(py_builtins.equal, a, b))
    at, x, y = cx.call(py_builtins.first_difference, a, b).word, indexed(cx, a), indexed(cx, b)
    return either(
        cx,
        cx.code.compare("slt", at, 0),
        lambda: compare_numbers(cx, symbol, integer(x.length()), integer(y.length())),
        lambda: compare(cx, symbol, x.item(at), y.item(at)),
    )
