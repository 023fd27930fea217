"""The machine code for costs: checking what the rules give, and adding it up as keys."""

from functools import partial

from statesearch.compiled.costs import NEVER
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.ir.operands import DOUBLE, I64, Operand
from statesearch.compiler.lowering.choices import by_option
from statesearch.compiler.lowering.conversion import TOO_BIG, coerce, narrowed, present
from statesearch.compiler.operations import numbers
from statesearch.compiler.prelude import py_foreign
from statesearch.compiler.types.kinds import BOOL, FLOAT, INT, MIXED, is_foreign
from statesearch.compiler.types.values import Value, integer, known
from statesearch.core.values import MAX_FLOAT

FLOATS, HUGE = "float costs", "int costs that need overflow checks"


def flags_for(root_cost: float) -> set[str]:
    return {FLOATS} if isinstance(root_cost, float) else {HUGE} if abs(root_cost) >> 60 else set()


def are_floats(cx: Lowerer) -> bool:
    return cx.facts.holds(FLOATS)


def sign(cx: Lowerer) -> int:
    return int(cx.reader.ask(getattr, cx.reader.subject, "sign"))


def cost_of(cx: Lowerer, key: Operand) -> Value:
    if not are_floats(cx):
        return integer(key)
    code = cx.code
    magnitude = code.converted("bitcast", code.function_of("abs", key), DOUBLE)
    negative = code.negative(magnitude)
    return Value(MIXED, (code.select(code.compare("slt", key, 0), negative, magnitude),))


def _key(cx: Lowerer, cost: Value) -> Operand:
    code = cx.code
    if not are_floats(cx):
        key = narrowed(cx, cost).word
        # The two keys that stand for infinity, and the one below them, are not costs.
        cx.check(code.compare("ult", code.op("add", key, NEVER - 1), -3), TOO_BIG)
        return key
    return float_key(cx, cost.word)


def float_key(cx: Lowerer, number: Operand) -> Operand:
    code, magnitude = cx.code, cx.code.function_of("fabs", number)
    bits = code.select(numbers.is_finite(cx, number), code.converted("bitcast", magnitude, I64), NEVER)
    return code.select(code.compare("olt", number, 0.0), code.op("sub", 0, bits), bits)


def _plain(cx: Lowerer, number: Value) -> Value:
    def fitting(plain: Value) -> Value:
        if is_foreign(plain.type):  # the only plain number that stays an object is a large int
            cx.fail(TOO_BIG)
        return plain

    if not is_foreign(number.type):
        return number
    return by_option(cx, fitting, cx.call(py_foreign.looked_up, known(py_foreign.plain_number), number))


def as_cost(cx: Lowerer, value: Value) -> Value:
    """A value of the problem's as a cost, in the form that all its costs share."""
    value = narrowed(cx, numbers.as_number(cx, by_option(cx, partial(_plain, cx), present(cx, value))))
    if value.type not in (INT, BOOL) and not are_floats(cx):
        cx.facts.learn(FLOATS)
        cx.fail("the costs are becoming floats")
    if sign(cx) < 0:
        value = numbers.unary(cx, "-", value)
    if not are_floats(cx):
        return integer(value.word)
    return value if value.type == FLOAT else coerce(cx, value, MIXED)


def as_step(cx: Lowerer, value: Value) -> Value:
    step = as_cost(cx, value)
    if are_floats(cx):
        size = cx.code.function_of("fabs", step.word)
        cx.check(cx.code.compare("ole", size, MAX_FLOAT), "a value is too large")
    if sign(cx) > 0:
        cx.check(numbers.compare_numbers(cx, ">=", step, integer(0)), "a cost is negative")
    return step


def require_small(cx: Lowerer, cost: Value, bits: int) -> bool:
    """Sums of small ints cannot overflow, and LLVM can often see that an int is small."""
    if are_floats(cx) or cx.facts.holds(HUGE):
        return False
    shifted = cx.code.op("add", cost.word, 1 << bits)
    cx.check(cx.code.compare("ult", shifted, 2 << bits), TOO_BIG, HUGE)
    return True


def add(cx: Lowerer, cost: Value, step: Value) -> tuple[Value, Value]:
    """The keys of the step and of the sum."""
    if require_small(cx, step, 60):
        return step, integer(cx.code.plus(cost.word, step.word))
    return integer(_key(cx, step)), integer(_key(cx, numbers.arithmetic(cx, "+", cost, step)))
