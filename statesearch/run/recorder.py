"""The observer that records the first nodes of a search as a networkx tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx

from statesearch.core.result import displayed
from statesearch.core.snapshot import unwrapped
from statesearch.core.values import INFINITY, show
from statesearch.run.paths import label_of, real_move
from statesearch.search.loops import BeamPlan, Cut, DepthFirstPlan, Node
from statesearch.search.rules import Rules
from statesearch.search.strategies import STRATEGIES

DEFAULT_TREE_NODES = 300
_Move = tuple[Any, Any, float]


class SearchTree(nx.DiGraph):  # type: ignore[type-arg]
    """Nodes are ints in order of generation, from the root 0. docs/trees.md lists the attributes."""

    def _repr_html_(self) -> str | None:
        # networkx gives its subgraphs this class too, and they need not be trees.
        whole = 0 in self and not self.in_degree(0) and nx.is_arborescence(self)
        return displayed("tree_html", self) if whole else None


@dataclass(slots=True)
class _Seen:
    """A recorded node. `created`, `decided` and `improved` are steps of the recording."""

    state: Any
    searched: Any  # its representative, which is what the search saw
    value: float
    depth: int = 0
    parent: int | None = None
    move: _Move = (None, None, 0)
    created: int | None = 0
    status: str = "open"
    decided: int | None = None
    order: int | None = None
    omitted: int = 0
    duplicate_of: int | None = None
    improves: float | None = None
    improved: int | None = None
    to_beat: float | None = None
    best: bool = False
    overruled: "_Seen | None" = None  # as it was when it was cut, if the best path went on from it even so


class Recorder:
    """A strategy of several passes starts a new tree with each, until one overflows it.

    The recording ends with the expansion that overflows it, not when the driver next looks, so it depends
    on neither the clock nor the engine.
    """

    def __init__(self, rules: Rules, capacity: int) -> None:
        self.rules = rules
        self.capacity = capacity
        self.passes = 0
        self.full = False
        self._overflowed = False
        self._best: float | None = None

    def begin(self, plan: object = None) -> None:
        if self._overflowed:
            self.full = True
            return
        rules = self.rules
        self._expanded: dict[Node, int] = {}
        self._children: dict[tuple[int, int], int] = {}
        self._nodes = [_Seen(rules.initial, rules.root, rules.sign * rules.root_cost)]
        self._steps = 0
        self._best_before = self._best
        self._limit = plan.limit if isinstance(plan, DepthFirstPlan) else None
        self._beam = plan if isinstance(plan, BeamPlan) else None
        self.passes += 1

    def expand(self, node: Node, moves: list[_Move]) -> None:
        self.full = self._overflowed
        number = self._find(node.parent, node.index)
        if number is None:
            return
        self._expanded[node] = number
        seen = self._decide(number, "expanded")
        seen.order = len(self._expanded)
        room = self.capacity - len(self._nodes)
        seen.omitted, self._overflowed = len(moves), len(moves) > room
        self._add_children(number, moves, range(min(room, len(moves))), self._steps)

    def cut(self, parent: Node | None, index: int, why: Cut, twin: Node | None = None) -> None:
        number = self._find(parent, index)
        # A pruned node may later be replaced by a cheaper way to its state. The first verdict stands.
        if number is not None and self._nodes[number].decided is None:
            seen = self._decide(number, why)
            seen.duplicate_of = None if twin is None else self._find(twin.parent, twin.index)
            seen.to_beat = self._best

    def improve(self, node: Node, cost: float) -> None:
        self._best = self.rules.sign * cost
        number = self._find(node.parent, node.index)
        if number is not None:
            self._steps += 1
            self._nodes[number].improves, self._nodes[number].improved = self._best, self._steps

    def _find(self, parent: Node | None, index: int) -> int | None:
        if self.full:
            return None
        return 0 if parent is None else self._children.get((self._expanded.get(parent, -1), index))

    def _decide(self, number: int, status: str) -> _Seen:
        self._steps += 1
        seen = self._nodes[number]
        seen.status, seen.decided = status, self._steps
        return seen

    def _add_children(self, parent: int, moves: list[_Move], which: Sequence[int], step: int | None) -> None:
        """Under `canonical` the search moves between representatives, and the tree shows real states."""
        rules, above = self.rules, self._nodes[parent]
        # Equal dicts may give their moves in different orders.
        is_real = rules.canonical is None or (above.state == above.searched and not rules.has_snapshots)
        real = rules.moves(above.state) if rules.canonical is not None and is_real else moves
        for index in which:
            move = real[index] if is_real else real_move(rules, above.state, moves[index])
            self._nodes.append(
                _Seen(move[1], moves[index][1], above.value + move[2], above.depth + 1, parent, move, step)
            )
            self._children[parent, index] = len(self._nodes) - 1
            above.omitted -= 1

    def _mark_best(self, indices: Sequence[int]) -> _Seen:
        """Mark the best path, adding the part of it that lies outside the recording. Returns its end."""
        at = 0
        self._nodes[0].best = True
        for index in indices:
            if (at, index) not in self._children:
                above = self._nodes[at]
                moves = self.rules.children(above.searched)
                if above.status != "expanded":  # it was, but later, or in another pass
                    above.overruled = None if above.decided is None else replace(above)
                    above.status, above.omitted = "expanded", len(moves)
                    above.decided = above.duplicate_of = None
                self._add_children(at, moves, [index], None)
            at = self._children[at, index]
            self._nodes[at].best = True
        return self._nodes[at]

    def tree(self, indices: Sequence[int] | None, truncated: bool, passes: int, **facts: Any) -> SearchTree:
        """The recording with the best path. Pictures may be large, so the views ask the problem for them."""
        if not self.passes:
            self.begin()
        rules, nodes, truncated = self.rules, self._nodes, truncated or self._overflowed
        strategy = STRATEGIES[facts["strategy"]]
        informed = rules.bound is not None and strategy.informed
        tree = SearchTree(
            **facts,
            problem=rules.problem,
            sense=rules.problem.sense,
            max_depth=rules.max_depth,
            informed=informed,
            passes=self.passes,
            all_passes=max(self.passes, passes * strategy.in_passes),
            limit=self._limit,
            beam_width=self._beam and self._beam.width,
            best_before=self._best_before,
            recorded=len(nodes),
            truncated=truncated,
        )
        self._in_beam = {(seen.depth, self._rank(seen)) for seen in nodes if self._is_in_beam(seen)}
        end = None if indices is None else self._mark_best(indices)
        for number, seen in enumerate(nodes):
            if (seen is end or seen.improves is not None) and seen.status in _ENDINGS:
                seen.status = "solution"
            elif truncated and seen.status == "open":
                seen.status = "unrecorded"
            to_come = rules.estimate(seen.searched) if rules.bound else INFINITY
            bound = seen.value + rules.sign * to_come if abs(to_come) < INFINITY else None
            cut, f_value = seen.overruled, bound if informed else None
            tree.add_node(
                number,
                **{key: getattr(seen, key) for key in _ATTRIBUTES},
                state=unwrapped(seen.state),
                bound=bound,
                goal=rules.ending(seen.searched) < INFINITY,
                reason=self._reason(seen, f_value),
                cut_status=cut and cut.status,
                cut_reason=cut and self._reason(cut, f_value),
                cut_step=cut and cut.decided,
            )
            if seen.parent is not None:
                action, _, value = seen.move
                label = label_of(rules.problem, nodes[seen.parent].state, action)
                tree.add_edge(seen.parent, number, action=action, label=label, value=value, best=seen.best)
        return tree

    def _is_in_beam(self, seen: _Seen) -> bool:
        return self._beam is not None and seen.status in ("expanded", "open")

    def _rank(self, seen: _Seen) -> float:
        """What a beam looks at first."""
        rules = self.rules
        if self._beam and self._beam.guided:
            return rules.guess(seen.searched)
        return seen.value + (rules.sign * rules.estimate(seen.searched) if rules.bound else 0)

    def _reason(self, seen: _Seen, bound: float | None) -> str:
        noun = "cost" if self.rules.sign > 0 else "score"
        f_value = f"{noun} {show(seen.value)}" if bound is None else f"bound {show(bound)}"
        best = "the best" if seen.to_beat is None else show(seen.to_beat)
        twin = "another node" if seen.duplicate_of is None else f"#{seen.duplicate_of}"
        if seen.to_beat is not None and seen.to_beat == self._best_before:
            best += ", from an earlier pass"
        if seen.status == "discarded" and self._beam:
            rank = self._rank(seen)
            f_value = f"guide {show(rank)}" if self._beam.guided else f_value
            tie = "ties for the last place in" if (seen.depth, rank) in self._in_beam else "is outside"
            return f"{f_value} {tie} the beam of {self._beam.width:,}"
        # A limit that is not whole has a little slack for rounding.
        limit = self._limit or 0
        shown = show(limit if limit == int(limit) else float(f"{limit:.8g}"))
        return _REASONS[seen.status].format(f_value=f_value, best=best, twin=twin, limit=shown)


_ATTRIBUTES = (
    *("value", "depth", "status", "best", "omitted", "duplicate_of", "improves"),
    *("order", "created", "decided", "improved"),
)
_ENDINGS = ("open", "pruned", "depth_limit")  # a solution that nothing can follow was not cut off
_REASONS = {
    "expanded": "",
    "solution": "a solution ends here",
    "open": "the search ended before its turn",
    "unrecorded": "the recording ended before its turn",
    "pruned": "{f_value} cannot beat {best}",
    "dead_end": "no goal can be reached",
    "duplicate": "duplicate of {twin}",
    "dominated": "dominated by {twin}",
    "cycle": "a cycle back to {twin}",
    "depth_limit": "no moves left under the depth limit",
    "over_limit": "{f_value} is over this pass's limit of {limit}",
}
