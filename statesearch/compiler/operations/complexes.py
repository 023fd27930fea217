"""Complex numbers. Where the parts are `MIXED`, the value may be a real number that met a complex one."""

from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import to_double
from statesearch.compiler.operations import numbers
from statesearch.compiler.prelude import py_modules
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.kinds import FLOAT, INTS, is_complex
from statesearch.compiler.types.values import Value, group, integer


def is_operand(value: Value) -> bool:
    return is_complex(value.type) or numbers.is_number(value)


def parts_of(cx: Context, value: Value) -> list[Value]:
    return value.members() if is_complex(value.type) else [numbers.as_number(cx, value), integer(0)]


def _floats(cx: Context, parts: list[Value]) -> list[Value]:
    return [Value(FLOAT, (to_double(cx, part, exactly=False),)) for part in parts]


def _is_surely_complex(value: Value) -> bool:
    return is_complex(value.type) and value.type.held == (FLOAT, FLOAT)


def make(cx: Context, real: Value = integer(0), imag: Value = integer(0)) -> Value:  # noqa: B008
    if is_complex(real.type) and imag.literal == 0:
        return group(_floats(cx, real.members()), complex)
    return group(_floats(cx, [numbers.as_number(cx, part) for part in (real, imag)]), complex)


def arithmetic(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    if symbol == "**" and _is_surely_complex(a) and b.type in INTS:
        return cx.call(py_modules.complex_power, a, integer(numbers.as_int(cx, b)))
    if symbol not in ("+", "-", "*", "/"):
        raise Unsupported(f"the operator {symbol} is used on a complex number; use its `real` and `imag`")
    parts = parts_of(cx, a) + parts_of(cx, b)
    x, y, u, v = _floats(cx, parts) if symbol == "/" or any(map(_is_surely_complex, (a, b))) else parts

    def times(p: Value, q: Value) -> Value:
        return numbers.arithmetic(cx, "*", p, q)

    if symbol in "+-":
        return group([numbers.arithmetic(cx, symbol, *pair) for pair in ((x, u), (y, v))], complex)
    if symbol == "/":
        result = cx.call(py_modules.complex_quotient, x, y, u, v).members()
    elif not is_complex(a.type) or not is_complex(b.type):
        result = [times(x, u), times(y, u) if is_complex(a.type) else times(x, v)]
    else:
        real = numbers.arithmetic(cx, "-", times(x, u), times(y, v))
        result = [real, numbers.arithmetic(cx, "+", times(x, v), times(y, u))]
    total = cx.code.op("add", *(part.word for part in result))
    cx.check(numbers.is_finite(cx, total), "a complex number is not finite")  # Pythons differ on those
    return group(result, complex)


def unary(cx: Context, symbol: str, value: Value) -> Value:
    return group([numbers.unary(cx, symbol, part) for part in value.members()], complex)


def are_equal(cx: Context, a: Value, b: Value) -> Operand:
    pairs = zip(parts_of(cx, a), parts_of(cx, b), strict=True)
    return cx.code.both(*(numbers.compare_numbers(cx, "==", *pair) for pair in pairs))


def absolute(cx: Context, value: Value) -> Value:
    length = numbers.library_function(cx, "hypot", *(part.word for part in value.members()))
    return Value(value.type.held[0], (length,))


def conjugate(cx: Context, value: Value) -> Value:
    if not is_complex(value.type):
        return numbers.unary(cx, "+", value)
    real, imag = value.members()
    return group([real, numbers.unary(cx, "-", imag)], complex)
