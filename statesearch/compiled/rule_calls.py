"""What a kernel's entry points can ask of the rules, which are inlined there with all their checks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from statesearch.compiled import cost_code
from statesearch.compiled.costs import NEVER
from statesearch.compiled.interpreter import EXAMPLES, Interpreter
from statesearch.compiler.data.storage import Number
from statesearch.compiler.frontend import scratch_space
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.ir.operands import FALSE, I64, TRUE, Operand, constant
from statesearch.compiler.lowering import fields
from statesearch.compiler.lowering.choices import by_option
from statesearch.compiler.lowering.conversion import Join, present
from statesearch.compiler.lowering.pointers import pointer
from statesearch.compiler.machine import Bytes, Workspace
from statesearch.compiler.operations import comparisons, keys, numbers, operators, records, sequences
from statesearch.compiler.operations.copying import deep_copy
from statesearch.compiler.operations.thawing import thawed
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import attributes, python_calls
from statesearch.compiler.types.classes import field_names
from statesearch.compiler.types.kinds import INT, Either, Group, Maybe, Packed, View
from statesearch.compiler.types.values import Body, Value, group, integer, known
from statesearch.core.places import user_place
from statesearch.core.problem import DEAD_END, Move

T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    """The members of a problem that are compiled. One that it does not have is None."""

    sign: int
    transitions: Any
    canonical: Any
    is_goal: Any
    final_value: Any
    bound: Any
    guide: Any
    predecessors: Any
    table_index: Any
    has_goal_bytes: bool
    """The goal test compares a state's bytes with the workspace's."""
    interpreter: Interpreter


def children(state: Bytes, cost: int) -> Iterator[tuple[Bytes, int, int]]:
    """For each move: the representative that it leads to, the cost there, and the move's own cost."""
    raise NotImplementedError


def predecessors(state: Bytes, cost: int) -> Iterator[tuple[Bytes, int, int]]:
    """Like `children`, for the moves that lead to a state."""
    raise NotImplementedError


def kept(state: Bytes, room: Bytes) -> Bytes:
    """A state from `children`, where it lasts beyond the next move: in `room`, if states are small."""
    raise NotImplementedError


def total_of(state: Bytes, cost: int) -> int:
    """The cost of stopping here."""
    raise NotImplementedError


def f_value_of(state: Bytes, cost: int, informed: bool) -> tuple[int, int]:
    """The cost still to come, by the bound if `informed`, and its sum with the cost so far."""
    raise NotImplementedError


def guess_of(state: Bytes, guided: bool) -> int:
    """What the guide says, as the key of a float."""
    raise NotImplementedError


def index_of(state: Bytes, size: int) -> int:
    raise NotImplementedError


def is_same_state(a: Bytes, b: Bytes) -> bool:
    raise NotImplementedError


class Examiner(Workspace):
    """Once something is refused, these are translated too, so that the report covers every rule."""

    def goal(self, state: Bytes) -> int:
        return total_of(state, 0)

    def bound(self, state: Bytes) -> int:
        return f_value_of(state, 0, True)[0]


def _has(cx: Lowerer, member: str) -> bool:
    return cx.reader.read(getattr, cx.reader.subject, member).thing is not None


def _rule(cx: Lowerer, member: str, state: Value, use: Callable[[Value], T]) -> T:
    """What `use` makes of a rule's result. What goes wrong there is placed at the rule's first line."""
    rule = cx.reader.read(getattr, cx.reader.subject, member)
    if code := getattr(rule.thing, "__code__", None):
        cx.place = user_place(code.co_filename, code.co_firstlineno)
    if cx.interprets:
        cx.drains_next_call = False
        arguments = [cx.reader.handle(getattr, cx.reader.subject, "interpreter"), known(member), state]
        return use(
            python_calls.call(
                cx, Interpreter.run, arguments, member, "", examples=lambda: EXAMPLES.get(member, [0])
            )
        )
    outer, cx.set_order.matters = cx.set_order.matters, member not in ("bound", "guide")
    with scratch_space.one_call(cx, member):
        try:
            result = cx.invoke(rule, [state], {})
        finally:
            cx.set_order.matters = outer
        return use(result)


def _result_of(cx: Lowerer, member: str, address: Value) -> Value:
    return _rule(cx, member, _state(cx, address), lambda result: result)


def _record(state: Value) -> Value:
    return Value(Packed(writable=False), state.parts)


def _state(cx: Lowerer, address: Value) -> Value:
    """A packed state as the rules see it. Each gets a copy of its own of what can be changed."""
    layout = cx.layout
    if cx.interprets:
        return Value(View(Number(INT, 8, signed=False), bytes), (address.word, layout.padded.operand))
    return thawed(cx, layout.struct.members[0], address.word) if layout.is_plain else _record(address)


def _packed(cx: Lowerer, state: Value) -> Value:
    """The representative of a state that the rules made."""
    if cx.interprets:
        return records.from_bytes(cx, state)
    if not cx.layout.is_plain:
        state = records.hand_over(cx, state)
        return (
            _rule(cx, "canonical", state, partial(records.hand_over, cx)) if _has(cx, "canonical") else state
        )

    def pack(state: Value) -> Value:
        if cx.layout.mutables:
            cx.counted("latest_mark", 1)
        return records.pack(cx, [state])

    if not _has(cx, "canonical"):
        return pack(state)
    if cx.layout.mutables:
        state = deep_copy(cx, state, "not constants")
    else:
        keys.require_hashable(cx, state)
    return _rule(cx, "canonical", state, pack)


def _parts_of(cx: Lowerer, move: Value) -> Value:
    kind = move.type
    if isinstance(kind, Group) and all(
        name in field_names(kind.cls) or hasattr(kind.cls, name) for name in Move._fields
    ):
        return group([attributes.attribute(cx, move, name) for name in Move._fields][1:])
    if sequences.class_of(move) is tuple:
        return group(sequences.unpack(cx, move, 3)[1:])
    raise Unsupported(f"`transitions` yields {kind}; yield a Move")


def _children(member: str, cx: Lowerer, state: Value, cost_key: Value) -> Value:
    def feed(body: Body) -> Value:
        cost = cost_code.cost_of(cx, cost_key.word)
        cost_code.require_small(cx, cost, 61)

        def on_move(move: Value) -> None:
            reached, value = by_option(cx, partial(_parts_of, cx), present(cx, move)).members()
            child = _packed(cx, reached)
            step, total = cost_code.add(cx, cost, cost_code.as_step(cx, value))
            body(group([pointer(Bytes, child.word), total, step]))

        given, cx.drains_next_call = _state(cx, state), True
        _rule(cx, member, given, lambda moves: sequences.each(cx, moves, on_move))
        return cost

    return sequences.iterator(cx, partial(_checked, lambda _, body: feed(body), cx))


def _kept(cx: Lowerer, state: Value, room: Value) -> Value:
    if not cx.layout.is_small:
        return state
    cx.code.copy(room.word, state.word, cx.layout.padded.operand, "record")
    return room


def _total_of(cx: Lowerer, state: Value, cost_key: Value) -> Value:
    join = Join(cx)

    def stop() -> None:
        final = cost_code.as_step(
            cx, _result_of(cx, "final_value", state) if _has(cx, "final_value") else integer(0)
        )
        join.add(cost_code.add(cx, cost_code.cost_of(cx, cost_key.word), final)[1])

    if cx.reader.ask(getattr, cx.reader.subject, "has_goal_bytes"):
        is_goal = cx.holds(_is_same_state(cx, state, pointer(Bytes, cx.workspace("goal_state"))))
    else:
        is_goal = operators.truth(cx, _result_of(cx, "is_goal", state)) if _has(cx, "is_goal") else TRUE
    cx.code.when(is_goal, stop, lambda: join.add(integer(NEVER)))
    return join.finish()


def _f_value_of(cx: Lowerer, state: Value, cost_key: Value, informed: Value) -> Value:
    code = cx.code
    if not informed.literal:
        return group([integer(0), cost_key] if cost_code.sign(cx) > 0 else [integer(-NEVER)] * 2)
    promise, join = _result_of(cx, "bound", state), Join(cx)

    def bounded() -> None:
        to_come = cost_code.as_cost(cx, promise)
        if cost_code.are_floats(cx):
            cx.check(code.compare("ord", to_come.word, 0.0), "the bound is NaN")
        if cost_code.sign(cx) > 0:
            positive = numbers.compare_numbers(cx, ">", to_come, integer(0))
            to_come = Value(to_come.type, (code.select(positive, to_come.word, 0),))
        join.add(group([*cost_code.add(cx, cost_code.cost_of(cx, cost_key.word), to_come)]))

    code.when(_is_dead_end(cx, promise), lambda: join.add(group([integer(NEVER)] * 2)), bounded)
    return join.finish()


def _is_dead_end(cx: Lowerer, estimate: Value) -> Operand:
    may_be = estimate.thing is DEAD_END or isinstance(estimate.type, Maybe | Either)
    return comparisons.identical(cx, estimate, known(DEAD_END)) if may_be else FALSE


def _guess_of(cx: Lowerer, state: Value, guided: Value) -> Value:
    if not _has(cx, "guide"):
        return integer(0)
    guess = cx.code.variable(0)
    cx.code.when(operators.truth(cx, guided), lambda: guess.set(_asked_guide(cx, state).word))
    return integer(guess.get())


def _asked_guide(cx: Lowerer, state: Value) -> Value:
    guess, join = _result_of(cx, "guide", state), Join(cx)

    def as_key() -> None:
        number = cx.invoke(known(float), [numbers.as_number(cx, guess)], {}).word
        cx.check(cx.code.compare("ord", number, 0.0), "the guide is NaN")
        join.add(integer(cost_code.float_key(cx, number)))

    cx.code.when(_is_dead_end(cx, guess), lambda: join.add(integer(NEVER)), as_key)
    return join.finish()


def _index_of(cx: Lowerer, state: Value, size: Value) -> Value:
    index = numbers.as_int(cx, _result_of(cx, "table_index", state))
    cx.check(cx.code.compare("ult", index, size.word), "`index` is outside the table")
    return integer(index)


def _is_same_state(cx: Lowerer, a: Value, b: Value) -> Value:
    """Single fields usually differ, and reading them does not wait for the other writes to a new state."""
    code, struct = cx.code, cx.layout.struct

    def same_field(position: int) -> Operand:
        return comparisons.compare(cx, "==", *(fields.get_field(cx, _record(r), position) for r in (a, b)))

    def same_bytes() -> Operand:
        if records.in_registers(cx):
            differing = constant(
                0
            )  # by words, since LLVM keeps a state in memory for the sake of one wider load
            for offset in range(0, cx.layout.padded.value, 8):
                ours, theirs = (code.load(I64, code.at(state.word, offset), "record") for state in (a, b))
                differing = code.op("or", differing, code.op("xor", ours, theirs))
            return code.compare("eq", differing, 0)
        return code.compare("eq", code.order_of_bytes(a.word, b.word, struct.size.operand), 0)

    singles = [
        partial(same_field, i) for i, member in enumerate(struct.members) if isinstance(member, Number)
    ]
    return cx.boolean(operators.short_circuit(cx, [*singles, same_bytes], stop_at=False))


def _checked(lower: Callable[..., Value], cx: Lowerer, *arguments: Any) -> Value:
    """Leave the kernel's unchecked code."""
    with cx.inside(cx.outermost):
        return lower(cx, *arguments)


INTRINSICS: dict[Any, Callable[..., Value]] = {
    children: partial(_children, "transitions"),
    predecessors: partial(_children, "predecessors"),
    guess_of: partial(_checked, _guess_of),
    kept: _kept,
    total_of: partial(_checked, _total_of),
    f_value_of: partial(_checked, _f_value_of),
    index_of: partial(_checked, _index_of),
    is_same_state: partial(_checked, _is_same_state),
}
