"""Why is there no solution? The rules that never made a move, and the state that came nearest to a goal."""

import dis
import inspect
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, GeneratorType
from typing import Any, NamedTuple

from statesearch.core.define import Defined
from statesearch.core.places import user_place, users_code
from statesearch.core.snapshot import unwrapped
from statesearch.core.starts import ROOT, unrooted
from statesearch.core.values import INFINITY, show
from statesearch.search.rules import Rules

Line = tuple[str, int]
"""A file of code, and a line of it."""


@lru_cache(maxsize=256)
def _yield_lines(code: CodeType) -> list[int]:
    yields = (step.positions for step in dis.get_instructions(code) if step.opname == "YIELD_VALUE")
    return sorted({place.lineno for place in yields if place and place.lineno})


class UnusedMoves:
    """Watches where the rules' generator stands at each move, and those that it runs by `yield from`."""

    def __init__(self, rules: Rules) -> None:
        from statesearch.language.problem import RulesProblem

        problem: Any = unrooted(rules.problem)
        is_wrapped = isinstance(problem, Defined) and "transitions" not in vars(problem)
        self._expand = problem._expand if is_wrapped else problem.transitions
        # YAML's moves are the lines of one generator. What those call says nothing more.
        moves = problem.code.analysis.rules.moves if isinstance(problem, RulesProblem) else ()
        self._titles = {move.spot: move.title for move in moves}
        self._seen: set[int] = set()
        self._unused: dict[Line, str] = {}
        if inspect.isgeneratorfunction(self._expand) and hasattr(self._expand, "__code__"):
            self._meet(self._expand.__code__)
        self.examined = 0

    def _meet(self, code: CodeType) -> None:
        self._seen.add(id(code))
        for line in _yield_lines(code):
            place = user_place(code.co_filename, line, 4)
            if place:
                title = self._titles.get((place.line, place.column or 0), place.text or "yield")
                self._unused[code.co_filename, line] = f"{place.path}:{place.line}: {title}"

    def examine(self, state: Any) -> None:
        with users_code():
            moves = () if (state := unwrapped(state)) is ROOT else self._expand(state)
            for _ in moves if isinstance(moves, GeneratorType) else ():
                running: Any = moves
                while isinstance(running, GeneratorType) and running.gi_frame:
                    if id(running.gi_code) not in self._seen:
                        self._meet(running.gi_code)
                    self._unused.pop((running.gi_code.co_filename, running.gi_frame.f_lineno), None)
                    running = None if self._titles else running.gi_yieldfrom
        self.examined += 1

    @property
    def is_settled(self) -> bool:
        """Has every one made a move?"""
        return self.examined > 0 and not self._unused

    def names(self) -> list[str]:
        return list(self._unused.values())


class Miss(NamedTuple):
    """The state that looks nearest to a goal, by the member `by`, and a way there."""

    by: str
    estimate: float
    labels: list[str]
    state: Any

    def __str__(self) -> str:
        return f"its `{self.by}` is {show(self.estimate)}"

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"state": repr(self.state)}


def nearness(rules: Rules) -> Iterator[tuple[str, Callable[[Any], float]]]:
    """The members that say how far off a goal looks, the better first. Infinity says nothing."""

    def by_bound(state: Any) -> float:
        cost = rules.estimate(state)
        return INFINITY if abs(cost) == INFINITY else rules.sign * cost

    if rules.guide:
        yield "guide", rules.guess
    if rules.bound:
        yield "bound", by_bound
