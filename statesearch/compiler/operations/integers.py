"""Python's ints. An operator works in 64 bits until its result outgrows them, and is then compiled wider."""

import operator
from collections.abc import Callable, Hashable

from statesearch.compiler.ir.operands import I64, TRUE, Number, Operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.types.classes import INT_FLAGS, NUMPY
from statesearch.compiler.types.kinds import BOOL, INT, INTS, WIDE, Scalar, int_type
from statesearch.compiler.types.values import Value, integer, scalar

_FOLDED: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
}
_INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}


def _operand(cx: Context, value: Value, kind: Scalar) -> Operand:
    return cx.code.resized(value.word, kind.word)


def _widest(*values: Value) -> Scalar:
    return max(INT, *(kind for kind in WIDE for value in values if value.type == kind), INT, key=INTS.index)


def _needs(cx: Context, symbol: str, kind: Scalar) -> Hashable:
    """Shifts make masks, which are of one size everywhere. Other operators widen in one function only."""
    return ("wide", symbol, kind.word, None if symbol == "<<" else cx.routine)


def _kind_for(cx: Context, symbol: str, *values: Value) -> Scalar:
    needed = [
        Value(kind)
        for kind in (() if cx.unchecked else WIDE)
        if _needs(cx, symbol, kind) in cx.facts.flags
        or (symbol == "<<" and kind.word.name in cx.parameters.quirks)
    ]
    return _widest(*values, *(() if NUMPY in cx.parameters.quirks else needed))


def _require_fit(cx: Context, fits: Operand, symbol: str, kind: Scalar) -> None:
    """NumPy's ints wrap, and cannot be told from Python's, so in rules that have them nothing widens."""
    wider = () if NUMPY in cx.parameters.quirks else INTS[INTS.index(kind) + 1 :]
    cx.check(
        fits, f"an int grows beyond {kind.word.bits} bits", _needs(cx, symbol, wider[0]) if wider else None
    )


def checked(cx: Context, name: str, a: Number, b: Number) -> Operand:
    """add, sub or mul, for counts and positions, which stay within 64 bits."""
    if cx.unchecked:
        return cx.code.op(name, a, b)
    result, overflows = cx.code.with_overflow(name, a, b)
    cx.check(cx.code.negate(overflows), "an int grows beyond 64 bits")
    return result


def _folded(symbol: str, a: Value, b: Value) -> Value | None:
    x, y = a.word.value, b.word.value
    if symbol not in _FOLDED or x is None or y is None or (symbol == "<<" and not 0 <= y < 1000):
        return None
    result = _FOLDED[symbol](x, y)
    return scalar(kind, result) if (kind := int_type(result, result)) else None


def arithmetic(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    folded = _folded(symbol, a, b)
    if folded and (folded.type == INT or not (cx.unchecked or NUMPY in cx.parameters.quirks)):
        return folded
    if symbol in "&|^":
        return _bitwise(cx, symbol, a, b)
    if symbol in ("<<", ">>"):
        return _shift(cx, symbol, a, b)
    if symbol in ("//", "%"):
        return _divide(cx, symbol, a, b)
    code, kind = cx.code, _kind_for(cx, symbol, a, b)
    x, y = _operand(cx, a, kind), _operand(cx, b, kind)
    if cx.unchecked or (symbol == "*" and kind != INT):
        result, fits = code.op(_INSTRUCTIONS[symbol], x, y), TRUE
        if kind != INT:
            lengths = (_length(cx, value) for value in (a, b))
            fits = code.compare("slt", code.op("add", *lengths), kind.word.bits)
    else:
        result, overflows = code.with_overflow(_INSTRUCTIONS[symbol], x, y)
        fits = code.negate(overflows)
    _require_fit(cx, fits, symbol, kind)
    return Value(kind, (result,))


def _bitwise(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    is_small = symbol == "&" and any(v.type == BOOL or (v.literal or 0) > 0 for v in (a, b))
    kind = INT if is_small else _widest(a, b)
    word = cx.code.op(_INSTRUCTIONS[symbol], _operand(cx, a, kind), _operand(cx, b, kind))
    if INT_FLAGS in cx.parameters.quirks:
        cx.check(cx.code.compare("sge", word, 0), "a negative int may be combined with an IntFlag")
    return Value(BOOL if a.type == b.type == BOOL else kind, (word,))


def _shift(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    code, kind = cx.code, _kind_for(cx, symbol, a)
    x, word = _operand(cx, a, kind), kind.word
    if cx.unchecked:
        return integer(code.op("shl" if symbol == "<<" else "ashr", x, b.word))
    cx.check(code.compare("sge", b.word, 0), "a shift count is negative", raises=ValueError)
    is_short = code.compare("ult", b.word, kind.word.bits)
    count = code.resized(code.select(is_short, b.word, kind.word.bits - 1), word, False)
    if symbol == ">>":
        return Value(kind, (code.op("ashr", x, count),))
    shifted = code.op("shl", x, count)
    if (a.literal or 0) > 0:
        fits = code.compare("ult", b.word, kind.word.bits - a.word.value.bit_length())
    else:
        comes_back = code.compare("eq", code.op("ashr", shifted, count), x)
        fits = code.both(comes_back, code.either(is_short, code.compare("eq", x, 0)))
    _require_fit(cx, fits, symbol, kind)
    return Value(kind, (shifted,))


def _divide(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Python rounds down, where the machine rounds towards zero."""
    code, kind, literal = cx.code, _widest(a, b), b.literal
    if literal and literal > 0 and literal.bit_count() == 1:
        how, operand = ("&", literal - 1) if symbol == "%" else (">>", literal.bit_length() - 1)
        return arithmetic(cx, how, Value(kind, a.parts), integer(operand))
    x, y, word = _operand(cx, a, kind), _operand(cx, b, kind), kind.word
    cx.check(code.compare("ne", y, 0), "a division by zero", raises=ZeroDivisionError)
    fits = code.either(code.compare("ne", x, -1 << kind.word.bits - 1), code.compare("ne", y, -1))
    cx.check(fits, f"an int grows beyond {kind.word.bits} bits")
    rest = code.op("srem", x, y)
    below, above = (code.compare(relation, rest, 0) for relation in ("slt", "sgt"))
    wrong_sign = code.select(code.compare("sgt", y, 0), below, above)
    if symbol == "%":
        result, kind = code.select(wrong_sign, code.plus(rest, y), rest), _widest(b)
    else:
        quotient = code.op("sdiv", x, y)
        result = code.op("sub", quotient, code.resized(wrong_sign, word, signed=False))
    return Value(kind, (code.resized(result, kind.word),))


def compare(cx: Context, relation: str, a: Value, b: Value) -> Operand:
    kind = _widest(a, b)
    return cx.code.compare(relation, _operand(cx, a, kind), _operand(cx, b, kind))


def inverted(cx: Context, number: Value) -> Value:
    kind = _widest(number)
    return Value(kind, (cx.code.op("xor", number.word, -1),))


def absolute(cx: Context, number: Value) -> Value:
    negated = arithmetic(cx, "-", integer(0), number)
    kind = _widest(negated, number)
    is_negative = compare(cx, "slt", number, integer(0))
    choices = (_operand(cx, value, kind) for value in (negated, number))
    return Value(kind, (cx.code.select(is_negative, *choices),))


def _magnitude(cx: Context, number: Value) -> Operand:
    """Unsigned, so that even the lowest int has one."""
    return cx.code.function_of("abs", number.word)


def _length(cx: Context, number: Value) -> Operand:
    zeros = cx.code.function_of("ctlz", _magnitude(cx, number))
    return cx.code.op("sub", zeros.type.bits, cx.code.resized(zeros, I64))


def count_ones(cx: Context, operand: Operand) -> Operand:
    return cx.code.resized(cx.code.function_of("ctpop", operand), I64)


def bit_length(cx: Context, number: Value) -> Value:
    return integer(_length(cx, number))


def bit_count(cx: Context, number: Value) -> Value:
    return integer(count_ones(cx, _magnitude(cx, number)))
