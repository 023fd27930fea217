"""The part of a state graph that `check` examines. It holds real states and trusts no promise."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random
from time import monotonic
from typing import Any, TypeVar

from statesearch.core.errors import FaultKind, RuleError, brief
from statesearch.core.places import as_rule_error, describe_exception
from statesearch.core.record import Record
from statesearch.core.snapshot import equal_only_to_itself
from statesearch.core.values import INFINITY, differ
from statesearch.run.paths import Path, label_of, picture_of
from statesearch.search.contents import parts
from statesearch.search.moves import move_to
from statesearch.search.rules import Fault, Rules
from statesearch.search.sealing import faithful_copy
from statesearch.search.suspicions import no_equality
from statesearch.tools.check.findings import CheckReport, finding_at
from statesearch.tools.check.fingerprints import Seen, difference, digest, observe, set_orders

T = TypeVar("T")
_STATES_PER_EXPANSION = 50  # caps the memory of a very bushy problem
_DIVE = 200
_DRAWN = 50
_DEEPEST = 16
_COMPARED_IN_PAIRS = 600
_ORDERS = 4  # of one state's sets, that are compared
_CHANGED = (
    "the rules changed a state that other branches share. "
    "Build each child from a deep copy, or use a Record or a tuple"
)
_UNSTEADY = (
    "`transitions` gave {} when it was called again on the very same state, so a path cannot be replayed. "
    "It must depend on the state alone: no randomness, and no memory of earlier calls"
)


@dataclass(eq=False)
class Vertex:
    state: Any
    number: int
    parent: Vertex | None
    index: int
    """The index of the move from `parent`."""
    action: Any
    value: float
    depth: int
    """The fewest moves known to reach it."""
    hashed: int
    twin: Any
    """A copy of a state that could be changed, from when it was first seen."""
    ending: float = INFINITY
    edges: list[Edge] | None = None
    orders: list[list[tuple[Any, ...]]] = field(default_factory=list)
    """Each order in which its sets have been met. Equal sets that were built differently can differ in it."""


@dataclass(frozen=True)
class Edge:
    action: Any
    to: Vertex
    value: float


class Halt(Exception):
    """The states or moves cannot be relied on, so further findings would be noise."""


def is_plain(state: Any) -> bool:
    """Is it made of built-in values, which cannot change and whose equality and hash are sure to agree?"""
    if isinstance(state, Record):
        return type(state).__eq__ is Record.__eq__ and all(map(is_plain, vars(state).values()))
    if isinstance(state, list):
        return type(state).__hash__ is not None and all(map(is_plain, state))  # frozen in a record
    if isinstance(state, tuple | frozenset):
        return type(state).__eq__ in (tuple.__eq__, frozenset.__eq__) and all(map(is_plain, state))
    return state is None or type(state) in (int, bool, float, str, bytes)


class Survey:
    def __init__(self, rules: Rules, report: CheckReport, node_limit: int, deadline: float) -> None:
        self.rules, self.report, self.node_limit, self.deadline = rules, report, node_limit, deadline
        self.max_depth = INFINITY if rules.max_depth is None else rules.max_depth
        self.nodes: list[Vertex] = []
        self.table: dict[Any, Vertex] = {}
        self.expanded: list[Vertex] = []
        self._met_again: set[int] = set()
        self.root = self._node(None, 0, (None, rules.initial, 0))

    def path(self, node: Vertex, onwards: Iterable[Edge] = ()) -> Path:
        chain = [node]
        while chain[-1].parent:
            chain.append(chain[-1].parent)
        path = Path.start(self.rules)
        for step in reversed(chain[:-1]):
            path.extend((step.action, step.state, step.value))
        for edge in onwards:
            path.extend((edge.action, edge.to.state, edge.value))
        return path

    def note(self, node: Vertex, kind: FaultKind, message: str) -> None:
        if all(kind != fault.kind for fault in self.report.faults):
            self.report.add(finding_at(self.path(node), kind, message, node.twin))

    def halt(self, node: Vertex, kind: FaultKind, message: str) -> Halt:
        self.note(node, kind, message)
        return Halt()

    def ask(self, node: Vertex, question: Callable[[Any], T], state: Any = None) -> T:
        """Call the rules on a node's state, or one that stands for it. A fault there ends the survey."""
        try:
            answer = question(node.state if state is None else state)
            changed = _has_changed(node)
        except Exception as error:
            fault = error if isinstance(error, Fault | RuleError) else as_rule_error(error)
            raise self.halt(node, fault.kind, str(fault)) from error
        if changed:
            raise self.halt(node, "changed_parent", _CHANGED)
        return answer

    def has_room(self, share: float = 1) -> bool:
        limit = self.node_limit * share
        roomy = len(self.expanded) < limit and len(self.nodes) < _STATES_PER_EXPANSION * limit
        return roomy and (monotonic() < self.deadline or not self.expanded)

    def explore(self, solutions: Callable[[], Iterable[list[Any]]]) -> None:
        """Near the start first, then along and around solutions, then at random into the depths."""
        self._spread([self.root], 0.4)
        if self._waiting():
            for states in solutions():
                self._spread(self._follow(states)[::-1], (len(self.expanded) / self.node_limit) + 0.15)
            self._dive(0.9)
            self._spread([self.root], 1)
        self._recheck()
        self.report.complete = not self._waiting()

    def _waiting(self) -> bool:
        return any(node.edges is None and node.depth < self.max_depth for node in self.nodes)

    def _spread(self, starts: list[Vertex], share: float) -> None:
        queue, seen = list(starts), set(starts)
        for node in queue:
            if node.edges is None and not self.has_room(min(share, 1)):
                continue
            for edge in self._edges(node):
                if edge.to not in seen:
                    seen.add(edge.to)
                    queue.append(edge.to)

    def _follow(self, states: list[Any]) -> list[Vertex]:
        """The nodes of a solution. It is followed past the node limit, since only a goal tests a bound."""
        nodes = [self.root]
        for state in map(self.rules.captured, states[1:]):
            edges = self._edges(nodes[-1]) if monotonic() <= self.deadline else []
            if not (found := move_to(((edge.to, edge.to.state, edge.value) for edge in edges), state)):
                break
            nodes.append(found[1][0])
        return nodes

    def _dive(self, share: float) -> None:
        random = Random(0)
        for _ in range(self.node_limit):
            node = random.choice(self.nodes)
            for _ in range(_DIVE):
                if not self.has_room(share):
                    return
                if not (fresh := [edge.to for edge in self._edges(node) if edge.to.edges is None]):
                    break
                node = random.choice(fresh)

    def _edges(self, node: Vertex) -> list[Edge]:
        if node.edges is None and node.depth < self.max_depth:
            moves = self.ask(node, self.rules.moves)
            node.edges = [Edge(m[0], self._node(node, index, m), m[2]) for index, m in enumerate(moves)]
            self.expanded.append(node)
            self.report.expanded += 1
            self._repeat(node)
            self._show(node)
        for index, edge in enumerate(node.edges or ()):
            if (child := edge.to).depth > node.depth + 1:
                child.parent, child.index, child.depth = node, index, node.depth + 1
                child.action, child.value = edge.action, edge.value
        return node.edges or []

    def _node(self, parent: Vertex | None, index: int, move: tuple[Any, Any, float]) -> Vertex:
        action, state, value = move
        depth = parent.depth + 1 if parent else 0
        node = Vertex(state, len(self.nodes), parent, index, action, value, depth, 0, None)
        try:
            node.hashed, known = hash(state), self.table.get(state)
        except Exception as error:
            raise self.halt(node, "hashing", describe_exception(error)) from error
        if known:
            if known.state is not state:
                self._compare_orders(known, node)
                self._compare_equals(known, node)
            return known
        if hash(state) != node.hashed:
            raise self.halt(node, "hashing", "the state's hash differs from one call to the next")
        if not is_plain(state):
            node.twin = faithful_copy(state)
        if order := list(set_orders(state)):
            node.orders.append(order)
        self.table[state] = node
        self.nodes.append(node)
        self.report.states += 1
        node.ending = self.ask(node, self.rules.ending)
        return node

    def _repeat(self, node: Vertex) -> None:
        """The same state must give the same moves, to states that are recognised as the same."""
        first = [(edge.to.state, edge.value) for edge in node.edges or ()]
        again = [(state, value) for _, state, value in self.ask(node, self.rules.moves)]
        if again == first:
            for edge, (state, _) in zip(node.edges or (), again, strict=True):
                if hash(state) != edge.to.hashed:
                    raise self.halt(edge.to, "hashing", _unequal_hashes(state))
            if self.ask(node, self.rules.ending) != node.ending:
                message = "`is_goal` or `final_value` gave another answer when it was called again"
                raise self.halt(node, "error", message)
            return
        self._require_unchanged()
        earlier = set(map(id, parts(first, _DEEPEST)))
        for part in parts(again, _DEEPEST):
            if equal_only_to_itself(part) and id(part) not in earlier:
                raise self.halt(node, "hashing", no_equality(part))
        reordered = len(again) == len(first) and all(move in first for move in again)
        what = "its moves in another order" if reordered else "other moves"
        raise self.halt(node, "move_order", _UNSTEADY.format(what))

    def _compare_orders(self, known: Vertex, met: Vertex) -> None:
        """The order of a state's sets may change the order of its moves, and nothing else."""
        if not 0 < len(known.orders) < _ORDERS or max(met.depth, known.depth) >= self.max_depth:
            return
        if (order := list(set_orders(met.state))) in known.orders or not self.has_room():
            return
        known.orders.append(order)
        if digest(met.state) != digest(known.state):
            return  # they differ in more than order, which is for `_compare_equals` to judge
        when = f"between this state and the equal {brief(known.state, 300)}, whose sets were built otherwise"
        if found := difference(self.ask(met, self._observe), self.ask(known, self._observe), when):
            self._require_unchanged()
            if known.edges is not None:
                self._repeat(known)  # it would name the deeper cause
            raise self.halt(met, *found)

    def _observe(self, state: Any) -> Seen:
        return observe(self.rules, state, self.rules.moves(state))

    def _compare_equals(self, known: Vertex, met: Vertex) -> None:
        """With its own `__eq__`, a class can merge states whose futures differ."""
        if known.twin is None or (known.number in self._met_again and known.number > _COMPARED_IN_PAIRS):
            return
        self._met_again.add(known.number)
        same = not differ(self.ask(met, self.rules.ending), known.ending)
        if same and max(met.depth, known.depth) < self.max_depth:
            ours, theirs = ([move[1:] for move in self.ask(node, self.rules.moves)] for node in (met, known))
            same = _among(ours, theirs) and _among(theirs, ours)
        if not same:
            message = f"this state equals {brief(known.state, 300)}, but their moves or endings differ. "
            self._require_unchanged()
            if known.edges is not None:
                self._repeat(known)  # it would name the deeper cause
            raise self.halt(met, "hashing", message + "`__eq__` must compare all that the rules look at")

    def _show(self, node: Vertex) -> None:
        problem = self.rules.problem
        try:
            if len(self.expanded) <= _DRAWN:
                picture_of(problem, node.state)
            for edge in node.edges or ():
                label_of(problem, node.state, edge.action)
        except RuleError as error:
            self.note(node, error.kind, str(error))

    def _require_unchanged(self) -> None:
        if spoilt := next(filter(_has_changed, self.nodes), None):
            raise self.halt(spoilt, "changed_parent", _CHANGED)

    def _recheck(self) -> None:
        """What shows only later: states changed from afar, and rules that drift as they are called."""
        self._require_unchanged()
        for node in self.expanded[:_DRAWN]:
            self._repeat(node)
        own = [node for node in self.nodes[:_COMPARED_IN_PAIRS] if node.twin is not None]
        for at, node in enumerate(own):
            if monotonic() > self.deadline:
                break
            if other := next((other for other in own[:at] if other.state == node.state), None):
                raise self.halt(node, "hashing", _unequal_hashes(other.state))


def _has_changed(node: Vertex) -> bool:
    return hash(node.state) != node.hashed or (node.twin is not None and node.twin != node.state)


def _among(moves: list[tuple[Any, float]], others: list[tuple[Any, float]]) -> bool:
    return all(any(to == at and not differ(value, worth) for at, worth in others) for to, value in moves)


def _unequal_hashes(other: Any) -> str:
    return (
        f"this state equals {brief(other, 300)}, but their hashes differ, so a repeat goes unnoticed. "
        "`__hash__` must use only what `__eq__` compares"
    )
