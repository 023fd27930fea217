"""The observer that records the first nodes of a search as a networkx tree."""

from collections.abc import Sequence
from typing import Any

import networkx as nx

from statesearch.core.result import notebook_hooks
from statesearch.core.values import INFINITY, show
from statesearch.run.paths import label_of, picture_of, real_move
from statesearch.strategies.loops import Cut, Node
from statesearch.strategies.rules import Rules

DEFAULT_TREE_NODES = 300


class SearchTree(nx.DiGraph):  # type: ignore[type-arg]
    """Nodes are ints in order of generation, from the root 0. docs/trees.md lists the attributes."""

    def _repr_html_(self) -> str:
        return notebook_hooks["tree"](self)


class Recorder:
    """A strategy of several passes starts a new tree with each, until one fills it."""

    def __init__(self, rules: Rules, capacity: int) -> None:
        self.rules = rules
        self.capacity = capacity
        self.passes = 0
        self.full = False

    def begin(self) -> None:
        if self.full:
            self._ids: dict[Node, int] = {}
            self._root_is_ours = False
            return
        self.passes += 1
        self._root_is_ours = True
        self._ids = {}  # the expanded nodes
        self._children: dict[tuple[int, int], int] = {}
        self._nodes: list[dict[str, Any]] = []
        self._edges: dict[int, tuple[int, Any, float]] = {}
        self._expansions = 0
        self._add(self.rules.initial, self.rules.sign * self.rules.root_cost, 0)

    def expand(self, node: Node, moves: list[tuple[Any, Any, float]]) -> None:
        parent = self._find(node.parent, node.index)
        if parent is None:
            return
        if self.full:
            self._nodes[parent].update(status="expanded", omitted=len(moves))
            return
        self._ids[node] = parent
        self._expansions += 1
        self._nodes[parent].update(status="expanded", order=self._expansions, omitted=len(moves))
        for index, move in enumerate(moves):
            if len(self._nodes) >= self.capacity:
                self.full = True
                break
            self._add_child(parent, index, move, node.state)

    def cut(self, parent: Node | None, index: int, why: Cut, twin: Node | None = None) -> None:
        found = self._find(parent, index)
        if found is not None:
            other = None if twin is None else self._find(twin.parent, twin.index)
            self._nodes[found].update(status=why, duplicate_of=other, decided=self._expansions)

    def improve(self, node: Node, cost: float) -> None:
        found = self._find(node.parent, node.index)
        if found is not None:
            self._nodes[found].update(improves=self.rules.sign * cost, improved=self._expansions)

    def _find(self, parent: Node | None, index: int) -> int | None:
        if parent is None:
            return 0 if self._root_is_ours else None
        return self._children.get((self._ids.get(parent, -1), index))

    def _add(self, state: Any, total: float, depth: int) -> int:
        self._nodes.append(
            {"state": state, "value": total, "depth": depth, "status": "open", "created": self._expansions}
        )
        return len(self._nodes) - 1

    def _add_child(self, parent: int, index: int, move: tuple[Any, Any, float], searched: Any) -> int:
        above = self._nodes[parent]
        if self.rules.canonical is not None:
            real = above["state"]
            move = self.rules.moves(real)[index] if real == searched else real_move(self.rules, real, move)
        child = self._children[parent, index] = self._add(
            move[1], above["value"] + move[2], above["depth"] + 1
        )
        self._edges[child] = parent, move[0], move[2]
        above["omitted"] -= 1
        return child

    def _mark_best(self, trail: Sequence[int]) -> None:
        """Mark the best path, adding the part of it that came after the recording."""
        at, searched = 0, self.rules.root
        self._nodes[0]["best"] = True
        for index in trail:
            moves = self.rules.children(searched)
            above = self._nodes[at]
            if "omitted" not in above:
                above.update(status="expanded", omitted=len(moves), duplicate_of=None)
            if (at, index) not in self._children:
                self._nodes[self._add_child(at, index, moves[index], searched)]["created"] = None
            at, searched = self._children[at, index], moves[index][1]
            self._nodes[at]["best"] = True

    def tree(self, trail: Sequence[int] | None, truncated: bool, **facts: Any) -> SearchTree:
        """The recording, with the best path and everything that a picture of it needs."""
        if not self.passes:
            self.begin()
        if trail is not None:
            self._mark_best(trail)
        rules, problem = self.rules, self.rules.problem
        tree = SearchTree(sense=problem.sense, passes=self.passes, truncated=truncated, **facts)
        for number, recorded in enumerate(self._nodes):
            node = _UNSET | recorded
            to_come, ending = rules.estimate(node["state"]), rules.ending(node["state"])
            bounded = rules.bound is not None and abs(to_come) < INFINITY
            node["bound"] = node["value"] + rules.sign * to_come if bounded else None
            node["goal"] = ending < INFINITY
            if truncated and node["status"] == "open":
                node["status"] = "unrecorded"
            tree.add_node(number, **node, reason=_reason(node), picture=picture_of(problem, node["state"]))
        for child, (parent, action, value) in self._edges.items():
            label = label_of(problem, self._nodes[parent]["state"], action)
            tree.add_edge(
                parent, child, action=action, label=label, value=value, best=tree.nodes[child]["best"]
            )
        return tree


_UNSET: dict[str, Any] = {"best": False, "omitted": 0} | dict.fromkeys(
    ("order", "decided", "duplicate_of", "improves", "improved")
)
_REASONS = {
    "expanded": "",
    "open": "the search ended before its turn",
    "unrecorded": "the recording ended before its turn",
    "pruned": "{outlook} cannot beat the best",
    "dead_end": "no goal can be reached",
    "duplicate": "reached at least as well{at}",
    "cycle": "repeats a state of its own path{at}",
    "depth_limit": "at the depth limit",
    "over_limit": "{outlook} is over this pass's limit",
    "discarded": "outside the beam",
}


def _reason(node: dict[str, Any]) -> str:
    outlook = f"value {show(node['value'])}" if node["bound"] is None else f"bound {show(node['bound'])}"
    at = "" if node["duplicate_of"] is None else f" at #{node['duplicate_of']}"
    return _REASONS[node["status"]].format(outlook=outlook, at=at)
