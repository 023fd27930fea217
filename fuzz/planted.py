"""Bugs to plant in the lowering, one at a time, to show that the witness and the fuzzer find them.

python3 dev.py fuzz --prepare fuzz.planted:dropped_move
"""

from collections.abc import Callable
from typing import Any

from statesearch.compiled import own_code, rule_calls
from statesearch.compiler.frontend import calls
from statesearch.compiler.ir.operands import FALSE
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.operations import comparisons, integers, numbers, sequences
from statesearch.compiler.stdlib import registry
from statesearch.compiler.types.kinds import INT
from statesearch.compiler.types.values import Body, Value, integer

Patch = Callable[[Any, str, Any], None]
"""`setattr`, or a test's stand-in that undoes it."""


def _in_rules(patch: Patch, owner: Any, name: str, bug: Callable[..., Any]) -> None:
    """`bug` gets the real function and its arguments. The kernels keep the real one."""
    real = getattr(owner, name)
    patch(owner, name, lambda cx, *rest: real(cx, *rest) if cx.unchecked else bug(real, cx, *rest))


def _rule_gives(patch: Patch, member: str, change: Callable[[Any, Value], Value]) -> None:
    def bug(real: Any, cx: Any, name: str, state: Value, use: Callable[[Value], Any]) -> Any:
        return real(cx, name, state, lambda value: use(change(cx, value) if name == member else value))

    _in_rules(patch, rule_calls, "_rule", bug)


def _one_more(cx: Context, value: Value) -> Value:
    return numbers.arithmetic(cx, "+", value, integer(1)) if value.type == INT else value


def wrong_operator(patch: Patch = setattr) -> None:
    _in_rules(patch, numbers, "arithmetic", lambda real, cx, op, a, b: real(cx, op.replace("^", "|"), a, b))


def wrong_comparison(patch: Patch = setattr) -> None:
    def bug(real: Any, cx: Any, symbol: str, a: Value, b: Value) -> Any:
        return real(cx, "<=" if symbol == "<" else symbol, a, b)

    _in_rules(patch, comparisons, "compare_numbers", bug)


def division_towards_zero(patch: Patch = setattr) -> None:
    def bug(real: Any, cx: Any, symbol: str, a: Value, b: Value) -> Any:
        right, how = real(cx, symbol, a, b), "srem" if symbol == "%" else "sdiv"
        return integer(cx.code.op(how, a.word, b.word)) if a.type == b.type == INT else right

    _in_rules(patch, integers, "_divide", bug)


def idle_abs(patch: Patch = setattr) -> None:
    patch(calls, "FUNCTIONS", registry.FUNCTIONS | {abs: numbers.as_number})


def dropped_move(patch: Patch = setattr) -> None:
    def without_second(cx: Any, state: Value, cost: Value) -> Value:
        def feed(body: Body) -> None:
            count = cx.code.counter()

            def unless_second(move: Value) -> None:
                cx.code.when(cx.code.compare("ne", count.increase(), 2), lambda: body(move))

            sequences.each(cx, rule_calls._children("transitions", cx, state, cost), unless_second)

        return sequences.iterator(cx, feed)

    patch(own_code, "INTRINSICS", rule_calls.INTRINSICS | {rule_calls.children: without_second})


def wrong_bound(patch: Patch = setattr) -> None:
    _rule_gives(patch, "bound", _one_more)


def wrong_final_value(patch: Patch = setattr) -> None:
    _rule_gives(patch, "final_value", _one_more)


def missed_goal(patch: Patch = setattr) -> None:
    _rule_gives(patch, "is_goal", lambda cx, _: cx.boolean(FALSE))


def skipped_canonical(patch: Patch = setattr) -> None:
    _in_rules(patch, rule_calls, "_has", lambda real, cx, member: member != "canonical" and real(cx, member))


def wrong_large_sum(patch: Patch = setattr) -> None:
    """It shows only deep in a search."""

    def bug(real: Any, cx: Any, symbol: str, a: Value, b: Value) -> Any:
        if (result := real(cx, symbol, a, b)).type != INT or symbol != "+" or result.literal is not None:
            return result
        large = cx.code.compare("sgt", result.word, 150000)
        return integer(cx.code.select(large, cx.code.op("sub", result.word, 1), result.word))

    _in_rules(patch, integers, "arithmetic", bug)


BUGS = (
    *(wrong_operator, wrong_comparison, division_towards_zero, idle_abs, dropped_move),
    *(wrong_bound, wrong_final_value, missed_goal, skipped_canonical, wrong_large_sum),
)
