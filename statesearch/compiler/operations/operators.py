"""Python's arithmetic and truth on values of every kind. Conditions are operands of one bit."""

import ast
import operator
from collections.abc import Callable, Iterable
from functools import partial
from types import UnionType
from typing import Any

from statesearch.compiler.data.numpy_tables import ndarray
from statesearch.compiler.ir.operands import NULL, TRUE, Operand, known_truth
from statesearch.compiler.lowering import fields, pointers
from statesearch.compiler.lowering.choices import (
    by_option,
    for_member,
    has_options,
    holds_by_option,
    underlying,
)
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, present
from statesearch.compiler.operations import (
    complexes,
    dicts,
    fixed_dicts,
    flags,
    formatting,
    numbers,
    sequences,
    sets,
)
from statesearch.compiler.operations.numbers import (
    as_int,
    compare_numbers,
    is_number,
)
from statesearch.compiler.operations.sequences import class_of
from statesearch.compiler.prelude import py_foreign, py_lists
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import (
    overrides,
    own_method,
)
from statesearch.compiler.types.kinds import (
    BOOL,
    INTS,
    NUMBERS,
    Address,
    Group,
    Handle,
    Instance,
    Known,
    Maybe,
    Member,
    Transient,
    is_complex,
    is_foreign,
    is_value_handle,
)
from statesearch.compiler.types.values import Value, group, integer, known
from statesearch.core.values import Sentinel

SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Invert: "~",
}
Condition = Callable[[], Operand]
METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow"} | {
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
    "@": "matmul",
}
NOT_IMPLEMENTED = known(Sentinel("NotImplemented", "builtins"))
"""A value's `thing` is the real one when it is not known."""
_SEQUENCES = (list, tuple, bytes, bytearray)


def either(cx: Context, test: Operand, then: Condition, otherwise: Condition) -> Operand:
    join = Join(cx)
    cx.code.when(test, lambda: join.add(cx.boolean(then())), lambda: join.add(cx.boolean(otherwise())))
    return truth(cx, join.finish())


def short_circuit(cx: Context, conditions: Iterable[Condition], stop_at: bool) -> Operand:
    """`or` if it stops at True, `and` if at False."""
    code, join, settled = cx.code, Join(cx), cx.code.block()

    def test_all() -> None:
        for condition in conditions:
            holds = condition()
            code.go_on_if(code.negate(holds) if stop_at else holds, settled)
        join.add(cx.boolean(known_truth(not stop_at)))

    code.attempt(test_all)
    code.enter(settled)
    join.add(cx.boolean(known_truth(stop_at)))
    return truth(cx, join.finish())


def when_present(cx: Context, value: Value, test: Callable[[Value], Operand]) -> Operand:
    """A test of a value that may be None, written once for each case."""
    assert isinstance(value.type, Maybe)
    inner, absent = Value(value.type.inner, value.parts[1:]), known(value.type.absent)
    return either(cx, cx.code.compare("ne", value.word, 0), lambda: test(inner), lambda: test(absent))


def truth(cx: Context, value: Value) -> Operand:
    kind = value.type
    if kind == BOOL:
        return cx.holds(value)
    if is_number(value) or (isinstance(kind, Member) and kind.by_value):
        return compare_numbers(cx, "!=", value if kind in NUMBERS else integer(value.word), integer(0))
    if isinstance(kind, Member):
        return truth(cx, for_member(cx, value, lambda choice: cx.boolean(truth(cx, known(choice)))))
    if isinstance(kind, Known):
        return known_truth(cx.reader.ask(bool, dicts.observed(cx, value).thing))
    if isinstance(kind, Address):
        return cx.code.compare("ne", value.word, NULL)
    if isinstance(kind, Maybe):
        return when_present(cx, value, partial(truth, cx))
    if has_options(value):
        return holds_by_option(cx, partial(truth, cx), value)
    if isinstance(kind, Transient):
        return known_truth(kind)
    if is_complex(kind):
        return cx.code.negate(complexes.are_equal(cx, value, integer(0)))
    if class_of(value) not in (None, ndarray):
        return truth(cx, integer(sequences.length(cx, value)))
    if is_foreign(kind):
        return truth(cx, cx.call(py_foreign.looked_up, known(bool), value))
    if method := special_method(cx, value, "__bool__"):
        return truth(cx, cx.call(method, value))
    if not overrides(user_class(cx, value) or object, "__bool__") and special_method(cx, value, "__len__"):
        return truth(cx, cx.call(len, value))
    if (cls := user_class(cx, value)) and not any(hasattr(cls, name) for name in ("__bool__", "__len__")):
        return TRUE
    raise Unsupported(f"{kind} is used as a condition")


def user_class(cx: Context, value: Value) -> type | None:
    if fields.is_record(cx, value):
        return cx.layout.cls
    is_enum = isinstance(value.type, Member) and not value.type.by_value
    is_object = isinstance(value.type, Group | Address | Instance | Handle) and not is_foreign(value.type)
    return value.type.cls if is_enum or is_object else None  # type: ignore[attr-defined]


def special_method(cx: Context, value: Value, name: str) -> Any:
    """The method of a state, named tuple, dataclass or enum that gives an operator its meaning, or None."""
    return own_method(user_class(cx, value) or object, name)


def unary(cx: Context, symbol: str, value: Value) -> Value:
    if is_foreign((value := present(cx, value)).type):
        raise Unsupported(f"the operator {symbol} is used on {value.type}")
    if has_options(value):
        return by_option(cx, partial(unary, cx, symbol), value)
    if symbol == "~" and flags.is_flag(value):
        return flags.inverted(cx, value)
    if symbol == "-" and (method := special_method(cx, value, "__neg__")):
        return cx.call(method, value)
    return (complexes.unary if is_complex(value.type) else numbers.unary)(cx, symbol, value)


def binary(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    if symbol == "|" and type(a.thing) in (type, UnionType) and (type(b.thing) is type or b.thing is None):
        return known(a.thing | b.thing)
    a, b = present(cx, a), present(cx, b)
    if is_number(a) and is_number(b):
        return numbers.arithmetic(cx, symbol, a, b)
    if isinstance(a.type, Address):
        return pointers.moved(cx, symbol, a, b)
    if formatting.is_text(a) and symbol == "%":
        return formatting.formatted(cx, operator.mod, a, b)
    if has_options(a, b):
        return by_option(cx, partial(binary, cx, symbol), a, b)
    if is_foreign(a.type) or is_foreign(b.type):
        is_pure = all(is_value_handle(value.type) or not is_foreign(value.type) for value in (a, b))
        call = py_foreign.looked_up if is_pure else py_foreign.in_python
        return cx.call(call, known(getattr(operator, f"__{METHODS[symbol]}__")), a, b)
    if fixed_dicts.class_of(a) or fixed_dicts.class_of(b):
        return binary(cx, symbol, fixed_dicts.as_dict(cx, a), fixed_dicts.as_dict(cx, b))
    if method := _operator_method(cx, METHODS.get(symbol), a, b):
        return method()
    if flags.is_flag(a) and a.type == b.type and symbol in "&|^":
        return flags.combine(cx, symbol, a, b)
    if (plain := (underlying(cx, a), underlying(cx, b))) != (a, b):
        return binary(cx, symbol, *plain)
    if complexes.is_operand(a) and complexes.is_operand(b):
        return complexes.arithmetic(cx, symbol, a, b)
    if sets.is_set_like(a) and sets.is_set_like(b):
        return sets.combine(cx, symbol, a, b)
    if dicts.class_of(a) and dicts.class_of(b):
        return dicts.combine(cx, symbol, a, b)
    if symbol == "*" and a.type in NUMBERS:
        a, b = b, a
    if formatting.is_text(a) and symbol in ("+", "*"):
        return formatting.added(cx, a, b) if symbol == "+" else formatting.repeated(cx, a, b)
    cls = class_of(a)
    if cls in _SEQUENCES and not overloads("add radd iadd mul rmul imul", a, b):
        if symbol == "+" and class_of(b) is cls:
            if cls is tuple and isinstance(a.type, Group) and isinstance(b.type, Group):
                return group(a.members() + b.members())
            return cx.call(py_lists.joined, a, b)
        if symbol == "*" and b.type in INTS:
            return cx.call(py_lists.repeated, a, integer(as_int(cx, b)))
    raise Unsupported(f"the operator {symbol} is used on {a.type} and {b.type}")


def _operator_method(cx: Context, name: str | None, a: Value, b: Value) -> Callable[[], Value] | None:
    """The call of a user's method that an arithmetic operator stands for."""
    left, right = (user_class(cx, value) or object for value in (a, b))
    if not name:
        return None
    reflected = own_method(right, f"__r{name}__") if left is not right else None
    if overrides(left, f"__{name}__"):
        method = own_method(left, f"__{name}__")
        subclass_first = issubclass(right, left) and left is not right and overrides(right, f"__r{name}__")
        return partial(cx.call, method, a, b) if method and not subclass_first else None
    return reflected and partial(cx.call, reflected, b, a)


def overloads(names: str, *values: Value) -> bool:
    """Is one of them a named tuple or dataclass whose class changes what one of these operators means?"""
    classes = [value.type.cls for value in values if isinstance(value.type, Group)]
    return any(overrides(cls, f"__{name}__") for cls in classes for name in names.split())
