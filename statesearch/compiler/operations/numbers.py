"""Python's arithmetic on machine words. What a word cannot hold exactly is a fault, never a wrong number."""

import operator
from collections.abc import Callable
from typing import Any

from statesearch.compiler.data.numpy_tables import narrow_range
from statesearch.compiler.ir.operands import DOUBLE, I64, Operand, known_truth
from statesearch.compiler.lowering.choices import operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import TOO_BIG, for_option, narrowed, to_double
from statesearch.compiler.operations import integers
from statesearch.compiler.prelude import py_builtins
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import INT_FLAGS, NUMPY
from statesearch.compiler.types.kinds import (
    BOOL,
    EXACT_FLOATS,
    FLOAT,
    INT,
    INTS,
    MIXED,
    NARROW,
    NUMBERS,
    Either,
)
from statesearch.compiler.types.values import Value, integer, scalar

_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    s: getattr(operator, name) for s, name in _RELATIONS.items()
}


def is_number(value: Value) -> bool:
    return value.type in NUMBERS or value.type == NARROW


def as_number(cx: Context, value: Value, wanted: str = "a number") -> Value:
    """A number by its value alone, as a conversion or an index takes it."""
    value = operand(cx, value)
    if isinstance(value.type, Either):
        return for_option(cx, value, lambda option: as_number(cx, option, wanted))
    if not is_number(value):
        raise Unsupported(f"{value.type} is used where {wanted} is needed")
    return integer(value.word) if value.type == NARROW else value


def as_whole(cx: Context, value: Value) -> Value:
    """An int of any width."""
    if (value := as_number(cx, value, "an int")).type not in INTS:
        raise Unsupported(f"{value.type} is used where an int is needed; convert it with `int`")
    return value


def as_int(cx: Context, value: Value) -> Operand:
    return narrowed(cx, as_whole(cx, value)).word


def refuse_numpy_bools(cx: Context) -> None:
    """Comparing NumPy's numbers gives NumPy's bools, which neither add nor invert as Python's do."""
    if NUMPY in cx.parameters.quirks:
        raise Unsupported("bools are computed with in rules that have NumPy numbers; convert them with `int`")


def arithmetic(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    if symbol == "@":
        raise Unsupported("the operator @ is not compiled")
    if NARROW in (a.type, b.type):
        return _narrow_arithmetic(cx, symbol, a, b)
    if a.type == b.type == BOOL and symbol not in "&|^":
        refuse_numpy_bools(cx)
    if symbol == "**":
        return _power(cx, a, b)
    if symbol in ("&", "|", "^", "<<", ">>"):
        a, b = as_whole(cx, a), as_whole(cx, b)
    if symbol == "/" or a.type not in INTS or b.type not in INTS:
        return _float_arithmetic(cx, symbol, a, b)
    return integers.arithmetic(cx, symbol, a, b)


def _narrow_arithmetic(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    if symbol in ("**", "<<") or MIXED in (a.type, b.type):
        raise Unsupported(f"the operator {symbol} is used on {NARROW}; convert it with `int`")
    result = arithmetic(cx, symbol, as_number(cx, a), as_number(cx, b))
    if result.type == FLOAT:
        return result
    low, high = narrow_range(cx.parameters)
    for number in (a, b, result):
        above_low = cx.code.op("sub", as_int(cx, number), low)
        cx.check(cx.code.compare("ule", above_low, high - low), f"{NARROW} may wrap; convert it with `int`")
    return Value(NARROW, (as_int(cx, result),))


def library_function(cx: Context, name: str, *operands: Operand) -> Operand:
    """Call a function of the C library, as Python's `math` does."""
    result = cx.code.call_c(name, DOUBLE, *operands)
    cx.check(is_finite(cx, result), f"the result of `{name}` is not a finite number")
    return result


def is_within(cx: Context, operand: Operand, limit: float) -> Operand:
    return cx.code.compare("olt", cx.code.function_of("fabs", operand), limit)


def is_finite(cx: Context, operand: Operand) -> Operand:
    return is_within(cx, operand, float("inf"))


def _float_arithmetic(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    code = cx.code
    may_be_ints = FLOAT not in (a.type, b.type)
    x, y = (to_double(cx, value, exactly=may_be_ints) for value in (a, b))
    if symbol in ("/", "//", "%"):
        cx.check(code.compare("une", y, 0.0), "a division by zero", raises=ZeroDivisionError)
    if symbol in ("//", "%"):
        rest = Value(FLOAT, (code.op("rem", x, y),))
        both = cx.call(py_builtins.float_divmod, Value(FLOAT, (x,)), Value(FLOAT, (y,)), rest)
        result = both.members()[symbol == "%"].word
    else:
        result = code.op({"+": "add", "-": "sub", "*": "mul", "/": "div"}[symbol], x, y)
    cx.set_order.note_arithmetic((x, y), result)
    if symbol == "/" or not may_be_ints:
        return Value(FLOAT, (result,))
    infinite = code.negate(code.both(is_finite(cx, x), is_finite(cx, y)))
    small = is_within(cx, result, EXACT_FLOATS)
    cx.check(code.either(small, infinite), "an int is too large to be mixed with floats")
    return Value(MIXED, (result,))


def _power(cx: Context, base: Value, exponent: Value) -> Value:
    if base.type in INTS and exponent.type in INTS and (exponent.literal or 0) >= 0:
        count = integer(as_int(cx, exponent))
        cx.check(cx.code.compare("sge", count.word, 0), "an int is raised to a negative power")
        if base.literal == 2:
            return integers.arithmetic(cx, "<<", integer(1), count)
        return cx.call(py_builtins.int_power, integer(base.word) if base.type == BOOL else base, count)
    may_be_ints = FLOAT not in (base.type, exponent.type)
    result = library_function(cx, "pow", *(to_double(cx, value, may_be_ints) for value in (base, exponent)))
    if not may_be_ints or (exponent.literal or 0) < 0:
        return Value(FLOAT, (result,))
    return _float_arithmetic(cx, "+", Value(MIXED, (result,)), integer(0))


def unary(cx: Context, symbol: str, value: Value) -> Value:
    if value.type == BOOL:
        refuse_numpy_bools(cx)
    if symbol == "~":
        if INT_FLAGS in cx.parameters.quirks or value.type == NARROW:
            raise Unsupported("`~` is used on what may be no plain int; write `x & ~y` as `x ^ x & y`")
        return integers.inverted(cx, as_whole(cx, value))
    value = value if value.type == NARROW else as_number(cx, value)
    if value.type not in (FLOAT, MIXED):
        return arithmetic(cx, symbol, integer(0), value)
    return Value(value.type, (cx.code.negative(value.word),)) if symbol == "-" else value


def absolute(cx: Context, value: Value) -> Value:
    number = as_number(cx, value)
    if number.type in INTS:
        result = integers.absolute(cx, number)
        return arithmetic(cx, "+", scalar(NARROW, 0), result) if operand(cx, value).type == NARROW else result
    return Value(number.type, (cx.code.function_of("fabs", number.word),))


def compare_numbers(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    relation = _RELATIONS[symbol]
    if a.literal is not None and b.literal is not None:
        return known_truth(RELATIONS[symbol](a.literal, b.literal))
    if a.type in INTS and b.type in INTS:
        return integers.compare(cx, relation if symbol in ("==", "!=") else f"s{relation}", a, b)
    x, y = (to_double(cx, value, exactly=True) for value in (a, b))
    return cx.code.compare(f"{'u' if symbol == '!=' else 'o'}{relation}", x, y)


def rounded(cx: Context, how: str, value: Value) -> Value:
    """An int from a number, by trunc, floor, ceil or roundeven."""
    value = as_number(cx, value)
    if value.type in INTS:
        return Value(INT, value.parts) if value.type == BOOL else value
    whole = cx.code.function_of(how, value.word)
    cx.check(is_within(cx, whole, 2.0**63), TOO_BIG)
    return integer(cx.code.converted("fptosi", whole, I64))
