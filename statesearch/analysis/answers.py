"""What `analyze` found, and the questions that it can go on to answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from statesearch.analysis.diagnosis import Miss
from statesearch.analysis.prospects import Prospects, Verdict, best_nodes, verdict_on
from statesearch.analysis.routes import nodes_to
from statesearch.core.errors import InputError, RuleError, brief
from statesearch.core.problem import Problem
from statesearch.core.result import StopReason, displayed
from statesearch.core.snapshot import unwrapped
from statesearch.core.values import INFINITY
from statesearch.run.paths import label_of
from statesearch.search.moves import move_to
from statesearch.search.rules import Fault, Rules
from statesearch.search.state_graph import NOWHERE, StateGraph, ToGo

if TYPE_CHECKING:
    import networkx as nx

Moves = list[tuple[Any, Any, float]]


class Choice(NamedTuple):
    """A move from some state, and what it does to the puzzle."""

    label: str
    action: Any
    state: Any
    value: float
    to_go: float | None
    """From the state that it leads to."""
    verdict: Verdict


class Step(NamedTuple):
    """A move of the best solution, and how many of the moves on offer there are of each kind."""

    label: str
    best: int
    winnable: int
    lost: int


@dataclass(frozen=True)
class Solved:
    """The graph, and what the backward passes proved about it."""

    rules: Rules
    graph: StateGraph
    losses: ToGo | None
    """A node is lost if its cost here is infinite."""
    prospects: Prospects | None
    """None if a limit came first."""

    def is_lost(self, node: int) -> bool:
        return self.losses is not None and self.losses.cost(node) == INFINITY

    def value(self, cost: float) -> float | None:
        return None if cost == INFINITY else self.rules.sign * cost + 0  # adding 0 turns -0.0 into 0.0


@dataclass(frozen=True)
class Analysis:
    """If it is not `complete`, the counts are lower bounds and the values are None."""

    name: str
    states: int
    goals: int
    complete: bool
    stop_reason: StopReason
    best: float | None
    """The value of a best solution, as `solve` gives it."""
    labels: list[str]
    unique: bool | None
    steps: list[Step] = field(repr=False)
    lost: int
    """States from which no goal can be reached, in any number of moves."""
    first_loss: list[str] | None
    out_of_moves: int
    """Under `max_depth`, the other states from which no goal can be reached in the moves that are left."""
    hardest: float | None
    unused: list[str]
    perhaps_unused: list[str]
    """In place of `unused`, when only some of the states were tried."""
    nearest_miss: Miss | None
    canonical: bool
    max_depth: int | None
    note: str
    engine: str
    seconds: float
    compile_seconds: float
    peak_bytes: int = field(repr=False)
    hardest_state: Any = field(repr=False)
    first_lost_state: Any = field(repr=False)
    _solved: Solved = field(repr=False, compare=False)

    @property
    def problem(self) -> Problem[Any]:
        return self._solved.rules.problem

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {key.name: getattr(self, key.name) for key in fields(self) if key.name[0] != "_"} | {
            "steps": [step._asdict() for step in self.steps],
            "nearest_miss": self.nearest_miss and self.nearest_miss.to_dict(),
            "hardest_state": None if self.hardest is None else repr(self.hardest_state),
            "first_lost_state": None if self.first_loss is None else repr(self.first_lost_state),
        }

    def __str__(self) -> str:
        return displayed("analysis_text", self)

    def _node_of(self, state: Any) -> int:
        try:
            hash(state := self._solved.rules.captured(state))
            return self._solved.graph.node_of(self._solved.rules.representative(state))
        except (TypeError, Fault) as error:
            raise InputError(f"{brief(state)} is not a state of this problem: {error}") from None

    def is_lost(self, state: Any) -> bool:
        """Is it proved that no goal can be reached from this state?"""
        node = self._node_of(state)
        return node != NOWHERE and self._solved.is_lost(node)

    def to_go(self, state: Any, moves_made: int | None = None) -> float | None:
        """The best value still to come from a reachable state; None if no goal can be reached.

        Under `max_depth` it depends on `moves_made`, which is by default the fewest that reach the state.
        """
        return self._solved.value(self._cost(state, moves_made))

    def _cost(self, state: Any, made: int | None) -> float:
        solved, node = self._solved, self._node_of(state)
        if node != NOWHERE and solved.is_lost(node):
            return INFINITY
        if solved.prospects is None:
            why = self.stop_reason.replace("_", " ")
            raise InputError(f"the analysis was stopped ({why}) before it knew the value of {brief(state)}")
        if node == NOWHERE:
            raise InputError(f"{brief(state)} cannot be reached from the start")
        if made is not None and self.max_depth is not None and made < self._depth(node):
            raise InputError(f"{brief(state)} cannot be reached with moves_made={made}")
        return solved.prospects.cost(node, made)

    def _depth(self, node: int) -> int:
        return len(nodes_to(self._solved.graph, node)) - 1

    def moves(self, state: Any, moves_made: int | None = None) -> list[Choice]:
        """The moves from a reachable state, in the rules' order. They lead to real states."""
        best, made = self._cost(state, moves_made), None
        if (max_depth := self._solved.rules.max_depth) is not None:
            made = 1 + (self._depth(self._node_of(state)) if moves_made is None else moves_made)
            if made > max_depth:
                return []
        choices = []
        for action, after, value in self._moves(self._solved.rules.moves, self._solved.rules.captured(state)):
            rest = self._cost(after, made)
            verdict = verdict_on(best, self._solved.rules.sign * value, rest)
            label = label_of(self.problem, state, action)
            choices.append(Choice(label, action, unwrapped(after), value, self._solved.value(rest), verdict))
        return choices

    def hint(
        self, state: Any, moves_made: int | None = None, among: list[Choice] | None = None
    ) -> Choice | None:
        """The next move of a best way on; None if it is best to stop, or the state is lost.

        Hints lead to a goal, whereas moves that are merely "best" may circle where moves are free.
        `among` takes the result of `moves`, from a caller that has it already.
        """
        prospects, node = self._solved.prospects, self._node_of(state)
        if self._cost(state, moves_made) == INFINITY or prospects is None:
            return None
        made = self._depth(node) if moves_made is None else moves_made
        if (following := prospects.next(node, made)) == NOWHERE:
            return None
        moves = self.moves(state, moves_made) if among is None else among
        found = move_to(
            ((it, self._node_of(it.state), it.value) for it in moves), following, sign=self._solved.rules.sign
        )
        return found[1][0] if found else None

    @staticmethod
    def _moves(rule: Callable[[Any], Moves], state: Any) -> Moves:
        try:
            return rule(state)
        except Fault as fault:
            raise RuleError(f"{fault}\nin the state {brief(state, 1000)}", kind=fault.kind) from fault

    @cached_property
    def graph(self) -> nx.MultiDiGraph[int]:
        """Every state and move. Nodes are numbered breadth first, from 0 at the start."""
        return self.nearest_part(self._solved.graph.size)

    def nearest_part(self, most: int) -> nx.MultiDiGraph[int]:
        """The graph of the `most` states nearest to the start, and of the best solution."""
        import networkx as nx

        solved, graph = self._solved, self._solved.graph
        route = best_nodes(solved.prospects) if solved.prospects else []
        facts = ("name", "states", "goals", "lost", "best", "hardest", "complete", "stop_reason", "max_depth")
        part: nx.MultiDiGraph[int] = nx.MultiDiGraph(problem=self.problem, sense=self.problem.sense)
        part.graph.update({key: getattr(self, key) for key in facts})
        on_route, steps = set(route), set(pairwise(route))
        for node in sorted({*range(min(most, graph.size)), *route}):
            parent = graph.parent(node)
            part.add_node(
                node,
                state=graph.state(node),
                depth=part.nodes[parent]["depth"] + 1 if parent in part else self._depth(node),
                goal=graph.ending(node) < INFINITY,
                lost=solved.is_lost(node),
                to_go=solved.value(solved.prospects.cost(node)) if solved.prospects else None,
                best=node in on_route,
                expanded=node < graph.expanded,
            )
        numbers = {data["state"]: node for node, data in part.nodes.items()}
        for node in [node for node in part if node < graph.expanded]:
            part.add_edges_from(self._edges(node, part.nodes[node]["state"], numbers, steps))
        for data in part.nodes.values():
            data["state"] = unwrapped(data["state"])
        return part

    def _edges(
        self, node: int, state: Any, numbers: dict[Any, int], steps: set[tuple[int, int]]
    ) -> Iterable[tuple[int, int, dict[str, Any]]]:
        edges = [
            (
                node,
                numbers[after],
                {"label": label_of(self.problem, state, action), "action": action, "value": value},
            )
            for action, after, value in self._moves(self._solved.rules.children, state)
            if after in numbers
        ]
        unmarked = {target for _, target, _ in edges if (node, target) in steps}
        for _, target, data in sorted(edges, key=lambda edge: self._solved.rules.sign * edge[2]["value"]):
            data["best"] = target in unmarked
            unmarked.discard(target)
        return edges
