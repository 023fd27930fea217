"""Replaying a path through the plain Python rules: to check a solution, or to explain a fault."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import fsum
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.picture import Picture, as_picture
from statesearch.core.places import users_code
from statesearch.core.problem import Problem
from statesearch.core.snapshot import unwrapped
from statesearch.core.values import INFINITY, differ, exceeds, path_error, show
from statesearch.search.moves import move_to
from statesearch.search.rules import Fault, GainingCycle, Rules

MOVES_SHOWN = 30
BOUND_SLACK = 1e-9
"""By this share a float bound may overestimate before it is blamed, as one with a rounded constant does."""
_FALSE_GOAL = "`canonical` merges a goal with a non-goal"
_UNSTEADY = (
    "the rules gave different moves or values when the path was replayed. `transitions` must depend on the "
    "state alone, change nothing that it shares, and yield its moves in a fixed order"
)


def label_of(problem: Problem[Any], state: Any, action: Any) -> str:
    with users_code():
        return str(problem.label(unwrapped(state), action))


def picture_of(problem: Problem[Any], state: Any) -> Picture | str:
    with users_code():
        return as_picture(problem.picture(unwrapped(state)))


@dataclass
class Path:
    """Real states and the moves between them. `totals` are running values in the problem's own sense."""

    rules: Rules
    states: list[Any]
    actions: list[Any]
    totals: list[float]
    values: list[float] = field(default_factory=list)
    """The value of each move."""

    @classmethod
    def start(cls, rules: Rules) -> "Path":
        return cls(rules, [rules.initial], [], [rules.sign * rules.root_cost])

    def extend(self, move: tuple[Any, Any, float]) -> None:
        action, state, value = move
        self.actions.append(action)
        self.states.append(state)
        self.values.append(value)
        self.totals.append(self.totals[-1] + value)

    def exact_total(self) -> float:
        """The last total, without the rounding that the additions pile up."""
        terms = [self.totals[0], *self.values]
        return fsum(terms) if isinstance(self.totals[-1], float) else self.totals[-1]

    def exact_cost(self) -> float:
        """The cost of the solution that stops at the last state."""
        return self.rules.sign * self.exact_total() + self.rules.ending(self.states[-1])

    def shorten(self, moves: int) -> None:
        del self.actions[moves:], self.states[moves + 1 :], self.totals[moves + 1 :], self.values[moves:]

    def labels(self) -> list[str]:
        with users_code():
            return list(map(str, map(self.rules.problem.label, map(unwrapped, self.states), self.actions)))

    def safe_labels(self, first: int = 0, last: int | None = None) -> list[str]:
        """For the report of a fault, which matters more than a broken `label`."""
        steps = list(zip(self.states[first:], self.actions[first:last], strict=False))
        try:
            return [label_of(self.rules.problem, *step) for step in steps]
        except RuleError:
            return [brief(action) for _, action in steps]

    def describe(self, last: int | None = None) -> str:
        """A state of the path (the last by default) and the moves that led there, for an error message."""
        last = len(self.actions) if last is None else last
        first = max(0, last - MOVES_SHOWN)
        state = state_lines(*shown_state(self.rules.problem, self.states[last]))
        return "\n".join(state + move_lines(self.safe_labels(first, last), first, self.rules.from_initial))

    def error(self, fault: Fault | RuleError, last: int | None = None) -> RuleError:
        return RuleError(f"{fault}\n{self.describe(last)}", kind=fault.kind)


def shown_state(problem: Problem[Any], state: Any) -> tuple[str, str | None]:
    """A state as text, and its picture if that works and says more."""
    try:
        drawn = str(picture_of(problem, state))
    except RuleError:
        return brief(state, 1000), None
    return brief(state, 1000), None if drawn == str(state) else drawn


def state_lines(text: str, picture: str | None) -> list[str]:
    return [f"in the state {text}", *(f"    {line}" for line in (picture or "").splitlines()[:60])]


def move_lines(labels: list[str], earlier: int, from_initial: bool = True, where: str = "") -> list[str]:
    """The last moves to a state. `where` tells of the earlier ones."""
    if not from_initial:
        return []
    lines = ["after these moves:" if labels else "which is the initial state"]
    lines += [f"    ({earlier} earlier moves{where})"] if earlier else []
    return lines + [f"    {number}. {label}" for number, label in enumerate(labels, earlier + 1)]


def real_move(rules: Rules, state: Any, searched: tuple[Any, Any, float]) -> tuple[Any, Any, float]:
    """The move from a real state that matches one that the search made from its representative."""
    moves = (
        (move, rules.representative(move[1]), move[2])
        for move in rules.each_move(state)
        if move[2] == searched[2]
    )
    if found := move_to(moves, *searched[1:]):
        return found[1][0]
    raise Fault(
        "`canonical` merges states whose futures differ: a move of the representative is missing here",
        kind="canonical",
    )


def follow(
    rules: Rules, indices: Sequence[int], on_move: Callable[[int], None] | None = None
) -> tuple[Path, Any]:
    """The real path along a path, and the representative at which the search's own path ends."""
    path, searched = Path.start(rules), rules.root
    try:
        for number, index in enumerate(indices):
            if on_move:
                on_move(number)
            move = rules.move_at(searched, index)
            if move is None:
                raise Fault(_UNSTEADY)
            before, searched = searched, rules.representative(move[1]) if rules.canonical else move[1]
            if rules.canonical and path.states[-1] != before:
                move = real_move(rules, path.states[-1], (move[0], searched, move[2]))
            path.extend(move)
    except Fault as fault:
        raise path.error(fault) from fault
    return path, searched


def verified(
    rules: Rules, indices: Sequence[int], cost: float, on_move: Callable[[int], None] | None = None
) -> tuple[Path, float]:
    """A solution's path and value, recomputed from the rules and held against the problem's promises."""
    path, _ = follow(rules, indices, on_move)
    try:
        ending = rules.ending(path.states[-1])
        if ending == INFINITY:
            raise Fault(_FALSE_GOAL, kind="canonical") if rules.canonical else Fault(_UNSTEADY)
        value = path.totals[-1] + rules.sign * ending
        scale = max(abs(value), *map(abs, path.totals))
        if exceeds(rules.sign * value, cost, scale) or exceeds(cost, rules.sign * value, scale):
            raise Fault(_UNSTEADY)
    except Fault as fault:
        raise path.error(fault) from fault
    if differ(exact := path.exact_total(), path.totals[-1]):  # large values have cancelled
        path.totals[-1], value = exact, exact + rules.sign * ending
    hold_bound(rules, path, ending)
    return path, value


def hold_bound(rules: Rules, path: Path, ending: float, slack: float = BOUND_SLACK) -> None:
    """Raise an error if the bound promises more at some state than the rest of this path to a goal keeps."""
    if rules.bound is None:
        return
    rests = list(accumulate((rules.sign * value for value in reversed(path.values)), initial=ending))
    scale = max(map(abs, rests))
    rounding = path_error(min(path.totals), max(path.totals), len(rests)) if slack else 0
    for at, (state, rest) in enumerate(zip(path.states, reversed(rests), strict=True)):
        try:
            promised = rules.estimate(state)
        except Fault as fault:
            raise path.error(fault, at) from fault
        is_whole = isinstance(promised, int) and isinstance(rest, int)
        if promised > rest and (is_whole or promised - rest > slack * scale + rounding):
            claim = false_bound(rules, promised, rest, path.safe_labels(at))
            hint = (
                ""
                if promised == INFINITY
                else "\nAn estimate that can err this way belongs in `guide`. This one errs"
            )
            raise path.error(Fault(f"the bound is wrong: it {claim}{hint}", kind="bound"), at)


def false_bound(rules: Rules, promised: float, rest: float, labels: list[str]) -> str:
    """What the bound says, and the moves that refute it. Both numbers are costs."""
    moves = in_words(labels) or "stop here"
    if promised == INFINITY:
        return f"says DEAD_END, but a goal can be reached: {moves}"
    verb, side = ("cost", "least") if rules.sign > 0 else ("score", "most")
    return (
        f"promises that the rest of a path will {verb} at {side} {show(rules.sign * promised)}, "
        f"but this one {verb}s {show(rules.sign * rest)}: {moves}"
    )


def in_words(labels: list[str]) -> str:
    more = len(labels) - MOVES_SHOWN
    return "; ".join(labels[:MOVES_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")


def explain(rules: Rules, fault: Fault) -> RuleError:
    """A fault from a loop as the error that the user sees."""
    try:
        path, searched = follow(rules, fault.indices or [])
    except RuleError:
        # Rules that change shared states have spoilt the path by now.
        state = state_lines(*shown_state(rules.problem, fault.state))
        return RuleError("\n".join([str(fault), *state]), kind=fault.kind)
    if isinstance(fault, GainingCycle):
        return RuleError(_describe_cycle(path))
    if fault.state is not None and fault.state != searched:
        try:
            if found := move_to(rules.children(searched), fault.state, sign=rules.sign):
                move = found[1]
                path.extend(move if rules.canonical is None else real_move(rules, path.states[-1], move))
        except Fault:
            pass
    return path.error(fault)


def _describe_cycle(path: Path) -> str:
    classes = [path.rules.representative(state) for state in path.states]
    start = max((i for i, state in enumerate(classes[:-1]) if state == classes[-1]), default=0)
    states = " -> ".join(brief(state) for state in path.states[start:][:MOVES_SHOWN])
    return (
        f"a cycle gains {show(path.totals[-1] - path.totals[start])} each time round, so no score is best. "
        f"Set max_depth (--max-depth) to limit the moves.\n"
        f"The cycle: {states}\nIts moves: {'; '.join(path.labels()[start:][:MOVES_SHOWN])}\n"
        f"It starts {path.describe(start)}"
    )
