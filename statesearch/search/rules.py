"""A problem as the loops see it: checked, and always minimizing a cost."""

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from statesearch.core.errors import FaultKind, InputError, RuleError, brief
from statesearch.core.places import as_rule_error, users_code
from statesearch.core.problem import DEAD_END, Problem, overrides
from statesearch.core.record import Record, content_hash
from statesearch.core.snapshot import ATOMS, Snapshot, unwrapped
from statesearch.core.starts import starts_of
from statesearch.core.values import INFINITY
from statesearch.search.checks import (
    CheckedMove,
    checked_number,
    checked_value,
    complete,
    each_checked,
    freezing_lister,
    lister,
)
from statesearch.search.members import check_members
from statesearch.search.resources import Amounts, Resources
from statesearch.search.sealing import seal, surely_immutable

if TYPE_CHECKING:
    from statesearch.search.capturing import Capturer
    from statesearch.search.shared_parts import SharedParts

_CLOSELY_WATCHED, _NOW_AND_THEN = 200, 32  # expansions whose children are not trusted to be immutable
_MOST_LOST = 500_000
_INITIAL = object()
Promise = Literal["acyclic", "bound", "canonical", "dominance"]
Omitted = Promise | Literal["goal"]


class Fault(Exception):
    """The rules failed at `state`. The loop that meets it adds `indices`: the move indices that led there."""

    def __init__(
        self, message: str, state: Any = None, indices: list[int] | None = None, kind: FaultKind = "error"
    ) -> None:
        super().__init__(message)
        self.state, self.indices, self.kind = state, indices, kind


class GainingCycle(Fault):
    def __init__(self, indices: list[int]) -> None:
        super().__init__("a cycle gains score", indices=indices)


class Written(NamedTuple):
    """The rules as the user wrote them. One that the search does without is None."""

    transitions: Any
    canonical: Any
    is_goal: Any
    final_value: Any
    bound: Any
    guide: Any
    predecessors: Any


_OPTIONAL_RULES = attrgetter(*Written._fields[1:])


class Rules:
    """A score is a negative cost here, so every loop minimizes. `sign` converts either way."""

    def __init__(
        self,
        problem: Problem[Any],
        max_depth: int | None = None,
        needs_goal: bool = True,
        start: Any = _INITIAL,
        without: Collection[Omitted] = (),
        like: "Rules | None" = None,
    ) -> None:
        """From another `start`, costs count from 0. The problem keeps its `initial`, which rules may read."""
        if not isinstance(problem, Problem):
            hint = "; for an AIMA or simpleai one, use adapt(problem)" if hasattr(problem, "actions") else ""
            raise InputError(f"expected an instance of a Problem subclass, not {brief(problem)}{hint}")
        with users_code(InputError):  # a member may be a property
            check_members(problem, needs_goal and "goal" not in without)
        self.problem = problem
        self.sign = 1 if problem.sense == "minimize" else -1
        self.max_depth = problem.max_depth if max_depth is None else max_depth
        self.acyclic = bool(problem.acyclic) and "acyclic" not in without
        self.unbounded = 0 if self.sign > 0 else -INFINITY
        """What is known of the cost to come without a bound."""
        self.from_initial = start is _INITIAL
        self._without, self._start = without, start
        self._expansions = 0
        self.goal_states, self.reversible = problem.goal_states, bool(problem.reversible)
        self.goals: dict[Any, float] = {}
        """For a search from both ends, once it is chosen: each goal, with the cost of stopping there."""
        self.capturer: Capturer | None = None
        """If there is one, each state is a `Snapshot`."""
        self.lists_states = False
        """The answer names each state once, so two that are equal must never be stored apart."""
        self._has_met_mutable = False
        with users_code():
            if type(start) is Snapshot:
                self.capturer = cast("Capturer", start.copier)
            elif like:
                self.capturer = like.capturer
            else:
                first = problem.initial if self.from_initial else start
                if not (isinstance(first, Record) or surely_immutable(first)):
                    self._study(first)
            self._take_members()
            value = checked_number(problem.initial_value, "initial_value") if self.from_initial else 0
        self.root_cost = self.sign * value
        dominance = None if "dominance" in without else problem.dominance
        self.resources = Resources(dominance, unwrapped(self.root)) if dominance else None

    def _study(self, first: Any) -> None:
        from statesearch.search.first_moves import FirstMoves

        moves = partial(each_checked, "transitions", self.problem.transitions, self.unbounded)
        self.capturer = FirstMoves(self.problem, first, moves, self.max_depth).capturer

    def _take_members(self) -> None:
        problem, without, capturer = self.problem, self._without, self.capturer
        self.bound: Callable[[Any], Any] | None = None if "bound" in without else problem.bound
        self.canonical: Callable[[Any], Any] | None = None if "canonical" in without else problem.canonical
        self.final_value: Any = problem.final_value if overrides(problem, "final_value") else None
        self.is_goal: Any = problem.is_goal if overrides(problem, "is_goal") else None
        self.has_goal_state = hasattr(problem, "_goal") and "goal" not in without
        if "goal" in without:
            self.is_goal, self.final_value = _never, None
        self.guide, self.predecessors = problem.guide, None if self.reversible else problem.predecessors
        self._transitions: Callable[[Any], Any] = problem.transitions
        self.written = Written(problem.transitions, *_OPTIONAL_RULES(self))
        self.captured: Callable[[Any], Any] = capturer.capture if capturer else _as_it_is
        """A state from the user as the search holds it."""
        self.lessons = capturer.lessons if capturer else 0
        if capturer:
            self._transitions = capturer.expanding(
                partial(each_checked, "transitions", self._transitions, self.unbounded)
            )
            if backward := self.predecessors:
                self.predecessors = capturer.expanding(
                    partial(each_checked, "predecessors", backward, self.unbounded)
                )
            for name in ("bound", "final_value", "guide", "is_goal"):
                setattr(self, name, (rule := getattr(self, name)) and capturer.reading(rule))
            self.canonical = self.canonical and capturer.mapping(self.canonical)
            if self.has_goal_state:
                self.is_goal = capturer.capture(problem._goal).__eq__  # type: ignore[attr-defined]
        self.initial = seal(self.captured(problem.initial if self.from_initial else unwrapped(self._start)))
        self.root = self.initial if self.canonical is None else seal(self.canonical(self.initial))
        starts = starts_of(problem, self.initial)
        self._has_records = all(isinstance(start, Record) for start in starts)
        self._shared = _shared_parts(starts[0]) if self._has_records and not capturer else None
        self._listed = self._sliced = lister(self._transitions, self.unbounded)
        if self._has_records:
            self._listed = freezing_lister(problem.transitions, self.unbounded)
        self.lost: set[Any] = set()
        self.derived_guide: Callable[[Any], Any] | None = None

    def adopt_guide(self, guide: Callable[[Any], Any]) -> None:
        """For the plans that ask for a guide, where the problem has none."""
        self.written = self.written._replace(guide=guide)
        self.derived_guide = self.capturer.reading(guide) if self.capturer else guide

    def is_out_of_date(self, is_over: bool = False) -> bool:
        """Have the rules made or changed an object that the states so far hold as if it were constant?"""
        if not self.capturer:
            return self._has_met_mutable
        if is_over:
            self.capturer.look_for_writes()
        return self.capturer.lessons != self.lessons

    def start_again(self) -> None:
        with users_code():
            if not self.capturer:
                self._study(self.initial)
            self._take_members()
            self.goals = {self.captured(unwrapped(goal)): cost for goal, cost in self.goals.items()}

    def note_mutable(self, state: Any) -> None:
        """After a start that cannot change, a state may come that can."""
        self._has_met_mutable |= not (self._has_records or surely_immutable(state))

    def without(self, *promises: Promise) -> "Rules":
        return self.applied_to(self.problem, *promises)

    def applied_to(self, problem: Problem[Any], *without: Promise) -> "Rules":
        """Another version of the problem, from the same start and to the same depth."""
        start = _INITIAL if self.from_initial else self.initial
        like = self if problem is self.problem else None
        return Rules(problem, self.max_depth, False, start, [*self._without, *without], like)

    @property
    def has_snapshots(self) -> bool:
        return self.capturer is not None

    @property
    def needs_fronts(self) -> bool:
        """Can a way to a state be worth keeping though another is cheaper?"""
        return self.resources is not None or self.max_depth is not None

    def guess(self, state: Any) -> float:
        """How a state looks to the guide."""
        guide = self.guide or self.derived_guide
        assert guide
        try:
            guess = guide(state)
            if guess is DEAD_END:  # from a bound that serves as a guide
                return INFINITY
            return float(guess if guess in (INFINITY, -INFINITY) else checked_number(guess, "the guide"))
        except Exception as error:
            fault = _fault(error, state)
            fault.kind = "guide"
            raise fault from error

    def split(self, state: Any) -> tuple[Hashable, Amounts]:
        assert self.resources
        try:
            core, amounts = self.resources.split(unwrapped(state))
            return self.captured(core), amounts
        except Exception as error:
            raise _fault(error, state) from error

    def sealed(self, state: Any) -> Any:
        try:
            return seal(self.captured(state))
        except Exception as error:
            raise _fault(error, state) from error

    def representative(self, state: Any) -> Any:
        try:
            return state if self.canonical is None else seal(self.canonical(state))
        except Exception as error:
            raise _fault(error, state) from error

    def moves(self, state: Any) -> list[CheckedMove]:
        """The real moves from a state as `(action, state, value)`."""
        try:
            if self.capturer:
                return complete(self._transitions(state))
            self._expansions = count = self._expansions + 1
            if count >= _CLOSELY_WATCHED and count % _NOW_AND_THEN:
                return self._listed(state)
            if self._has_records:
                return complete(list(self.each_move(state)))
            return self._watched(self._listed(state))
        except Fault:
            raise
        except Exception as error:
            raise _fault(error, state) from error

    def _watched(self, moves: list[CheckedMove]) -> list[CheckedMove]:
        for _, child, _ in moves:
            for part in child if type(child) is tuple else (child,):
                if type(part) not in ATOMS:
                    self.note_mutable(child)
                    seal(child)
                    break
        return moves

    def each_move(self, state: Any, backward: bool = False) -> Iterator[CheckedMove]:
        """Like `moves`, but each is computed only when it is asked for, and frozen before the rules go on.

        `backward`, those that lead here.
        """
        predecessors = self.predecessors if backward else None
        name, rule = ("predecessors", predecessors) if predecessors else ("transitions", self._transitions)
        try:
            for move in each_checked(name, rule, self.unbounded, state):
                self._watched([move])
                if self._shared:
                    self._shared.require_unchanged()
                yield move
            if isinstance(state, Record) and content_hash(state) != hash(state):
                raise RuleError(
                    f"`{name}` changed the state it was given, which other branches share. "
                    "Build each child from a copy",
                    kind="changed_parent",
                )
        except Exception as error:
            raise _fault(error, state) from error

    def move_at(self, state: Any, index: int) -> CheckedMove | None:
        """For a path of a search, which has checked the earlier moves. The later ones are not computed."""
        try:
            found = self._watched(self._sliced(state, index, index + 1))
        except Exception as error:
            raise _fault(error, state) from error
        return found[0] if found else None

    def each_child(self, state: Any, backward: bool = False) -> Iterator[CheckedMove]:
        moves = self.each_move(state, backward)
        return ((action, self.representative(child), value) for action, child, value in moves)

    def children(self, state: Any, backward: bool = False) -> list[CheckedMove]:
        """The moves that the search follows: they lead to representatives."""
        if backward and self.predecessors:
            return list(self.each_child(state, backward))
        moves = self.moves(state)
        if self.canonical is None:
            return moves
        return [(action, self.representative(child), value) for action, child, value in moves]

    def ending(self, state: Any) -> float:
        """The cost of stopping here: infinite unless the state is a goal."""
        try:
            if self.is_goal is not None and not self.is_goal(state):
                return INFINITY
            if self.final_value is None:
                return 0
            return self.sign * checked_value(self.final_value(state), "the final value", self.unbounded)
        except Exception as error:
            raise _fault(error, state) from error

    def estimate(self, state: Any) -> float:
        """The least cost still to come, by the problem's bound: infinite at a dead end."""
        if self.bound is None:
            return self.unbounded
        try:
            promise = self.bound(state)
            if type(promise) is not int:
                if promise is DEAD_END:
                    return INFINITY
                if promise not in (INFINITY, -INFINITY):
                    promise = checked_number(promise, "the bound")
        except Exception as error:
            raise _fault(error, state) from error
        cost: float = self.sign * promise
        return cost if cost > self.unbounded else self.unbounded

    def is_lost(self, state: Any) -> bool:
        """Is it certain that no goal can be reached from here? All states found to be so join `lost`."""
        if "goal" in self._without:  # every state is then of interest
            return False
        seen, queue = {state}, [state]
        for waiting in queue:
            if len(seen) > _MOST_LOST or self.ending(waiting) < INFINITY:
                return False
            for _, child, _ in () if waiting in self.lost else self.children(waiting):
                if child not in seen:
                    seen.add(child)
                    queue.append(child)
        self.lost |= seen
        return True

    def table_index(self, state: Any) -> Any:
        """The state's place in a pattern database."""
        try:
            return self.problem.index(unwrapped(state))  # type: ignore[attr-defined]
        except Exception as error:
            raise _fault(error, state) from error


def _shared_parts(start: Record) -> "SharedParts":
    from statesearch.search.shared_parts import SharedParts

    return SharedParts(start)


def _never(state: Any) -> bool:
    return False


def _as_it_is(state: Any) -> Any:
    return state


def _fault(error: Exception, state: Any) -> Fault:
    if isinstance(error, MemoryError):
        raise error
    described = as_rule_error(error)
    return Fault(str(described), state, kind=described.kind)
