"""What the strategies ask of an engine: resumable loops, all minimizing a cost.

A *path* is a path from the root as move indices. A node's *f-value* is its cost so far plus the bound on
what is still to come.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Protocol

from statesearch.core.result import StopReason
from statesearch.core.values import INFINITY, less
from statesearch.search.state_graph import StateGraph

Cut = Literal[
    "pruned", "dead_end", "duplicate", "dominated", "cycle", "depth_limit", "over_limit", "discarded"
]

SLICE = 0.04
"""Seconds that a loop runs at a time."""
BATCH, BATCH_AFTER = 16, 5000
"""A long `astar` or `dijkstra` takes up to BATCH nodes of equal f-value from its queue at once. Any order
among those is as good, and the compiled engine can then wait for all their memory together."""
THOROUGH = 1000
"""For so many expansions the bound is asked even about children that are dropped, to test its consistency."""


class Stopped(Exception):
    """A limit ends the search."""

    def __init__(self, reason: StopReason) -> None:
        super().__init__(reason)
        self.reason = reason


class Cancelled(Stopped):
    """A limit struck in mid-expansion, so the loop's frontier proves nothing."""


class Outgrown(Exception):
    """A finder has dived to states so large that following it would slow the search for the proof."""


class Node:
    """A state on a path, in the Python loops."""

    __slots__ = (
        *("backed_up", "breaks_ties", "closed", "cost", "depth"),
        *("index", "older", "parent", "state", "to_come"),
    )
    backed_up: float
    """Once a depth-first search has closed it: no solution through it costs less."""

    def __init__(self, state: Any, cost: float, parent: "Node | None", index: int, depth: int) -> None:
        self.state = state
        self.cost = cost
        self.parent = parent
        self.index = index
        self.depth = depth
        self.to_come: float = 0
        self.closed = False
        self.breaks_ties = False  # see `interpreted.pareto`
        self.older: Node | None = None  # on a depth-first path, the last visit to this state

    def indices(self) -> list[int]:
        indices, node = [], self
        while node.parent is not None:
            indices.append(node.index)
            node = node.parent
        return indices[::-1]


class Observer(Protocol):
    """Watches a Python loop. A child is named by its parent and move index; the root's parent is None."""

    @property
    def full(self) -> bool: ...
    def begin(self, plan: object = None) -> None: ...
    def expand(self, node: Node, moves: list[tuple[Any, Any, float]]) -> None: ...
    def cut(self, parent: Node | None, index: int, why: Cut, twin: Node | None = None) -> None: ...
    def improve(self, node: Node, cost: float) -> None: ...


class Incumbent(NamedTuple):
    cost: float
    indices: Callable[[], list[int]]  # lazy, since a long path may improve at every step


class Suspects:
    """States at which the bound is inconsistent: it falls by more than the value of a move."""

    def __init__(self) -> None:
        self.states: list[Any] = []
        """Each is nearer to a goal than the one before, by the bound."""
        self._distance = INFINITY

    def add(self, state: Any, distance: float) -> None:
        if distance < self._distance or not self.states:
            self.states, self._distance = [*self.states[-15:], state], distance


@dataclass
class Ledger:
    """What the loops of one search share."""

    memory_limit: int
    first: bool = False
    eager: bool = False
    """Pause at each improvement, so that it can be reported."""
    cutoff: float = INFINITY
    """Only what costs less is a solution."""
    best: Incumbent = field(init=False)
    """Until there is a solution, its cost is the cutoff."""
    lower_bound: float = -INFINITY
    """No solution costs less."""
    expanded: int = 0
    generated: int = 0
    reopened: int = 0
    """How often `best-score` has searched a state again, for a better way to it."""
    passes: int = 0
    """How many a strategy that works in passes has begun."""
    observer: Observer | None = None
    suspects: Suspects = field(default_factory=Suspects)
    is_finding: bool = False
    """It is the turn of a finder, which the search can do without."""
    may_widen: bool = True
    """Compiled code may be made again for states that do not fit it, which restarts the search."""
    deadline: float = INFINITY
    """When, by `perf_counter`, compiled rules that are still in one expansion are cancelled."""
    least_step: Callable[[], float] = int
    """No move costs less. It takes time to find out, so a search relies on it only from BATCH_AFTER on."""
    is_overdue: Callable[[], Exception | bool] | None = None
    """Asked from another thread: must Python rules that are still in one expansion be broken into?"""

    def __post_init__(self) -> None:
        self.best = Incumbent(self.cutoff, list)

    @property
    def solved(self) -> bool:
        return self.best.cost < self.cutoff

    def past(self, cost: float) -> float:
        """The least cost of a solution that goes on from a node with this cost."""
        return cost + self.least_step() if self.expanded >= BATCH_AFTER else cost

    @property
    def is_settled(self) -> bool:
        """Is the question answered?"""
        return self.meets_lower_bound or (self.first and self.solved)

    @property
    def meets_lower_bound(self) -> bool:
        """Is it proved that nothing beats the best?"""
        return not less(self.lower_bound, self.best.cost)


class Repeats(IntEnum):
    """Which repeated states a depth-first loop skips."""

    NONE = 0
    NO_BETTER = 1
    ANY = 2


class Subtree(NamedTuple):
    indices: tuple[int, ...]
    f_value: float
    breaks_ties: bool = False
    """Whether its root's parent was."""


@dataclass(frozen=True)
class DepthFirstPlan:
    prune: bool = False
    """Skip nodes whose f-value cannot beat the best, and stop at a solution that meets the lower bound."""
    promising_first: bool = False
    skips: Repeats = Repeats.NONE
    limit: float | None = None
    """Leave out nodes whose f-value is above this."""
    trusted_depth: int | None = None
    """Look for cycles only two moves long, and give up at a path longer than this."""

    def backs_up(self, has_dominance: bool) -> bool:
        """Does it keep a transposition table, as `search.transpositions` describes?"""
        return self.prune and self.skips is Repeats.NO_BETTER and not has_dominance


@dataclass(frozen=True)
class BestFirstPlan:
    informed: bool = True
    weight: float = 1
    """The factor on the bound in a node's priority."""
    greedy: bool = False
    guided: bool = False
    """The guide takes the bound's place in a node's priority."""
    lists_goals: bool = False
    """A goal is only noted for `take_goals`, and the search goes on."""

    @property
    def by_f_value(self) -> bool:
        return self.weight == 1 and not (self.greedy or self.guided)


@dataclass(frozen=True)
class LayeredPlan:
    reopens: bool = False
    """Search a state again if it is reached more cheaply."""
    lists_goals: bool = False


@dataclass(frozen=True)
class BeamPlan:
    width: int
    guided: bool = False
    """Rank by the guide first, and only then by f-value."""

    @property
    def most_candidates(self) -> int:
        """For the next layer. At this many, all but the best `width` are discarded."""
        return self.width + self.width // 2 + 64

    @property
    def past_room(self) -> int:
        """The nodes of earlier layers that are remembered, against cycles. It grows by a quarter each time
        that they are forgotten, so that the longest cycle is seen in the end."""
        return 4 * self.width + 50_000


@dataclass(frozen=True)
class BidirectionalPlan:
    pass


@dataclass(frozen=True)
class SweepPlan:
    paths: bool = False
    """Count the best solutions too, where that comes free."""
    table_size: int = 0
    """The size of the pattern database that it is to fill."""


@dataclass(frozen=True)
class GraphSweepPlan(SweepPlan):
    """A sweep that keeps every move."""


Plan = DepthFirstPlan | BestFirstPlan | LayeredPlan | BeamPlan | BidirectionalPlan | SweepPlan


@dataclass
class PassReport:
    """What iterative deepening learns from a depth-first pass."""

    beyond: float = INFINITY
    """The least f-value that was over the limit."""
    long_cycles: int = 0
    deepest: int = 0
    gave_up: bool = False

    def absorb(self, other: "PassReport") -> None:
        self.beyond = min(self.beyond, other.beyond)
        self.long_cycles += other.long_cycles
        self.deepest = max(self.deepest, other.deepest)
        self.gave_up |= other.gave_up


@dataclass
class Tally:
    """What a sweep has found so far."""

    per_depth: list[int]
    goals: int
    dead_ends: int
    farthest: Any
    optimal_paths: int | None = None
    """Filled in when it comes free with the sweep."""


class Loop(Protocol):
    def advance(self, until: int) -> bool:
        """Search until it is over (True), or `ledger.expanded` would pass `until`, or it pauses."""

    def frontier(self) -> float:
        """No solution that this loop has yet to find, or has let go, costs less."""

    def close(self) -> None:
        """Give back the memory."""

    @property
    def stored(self) -> int: ...
    @property
    def bytes(self) -> int: ...


class DepthFirstLoop(Loop, Protocol):
    @property
    def report(self) -> PassReport: ...


class SplittableLoop(DepthFirstLoop, Protocol):
    def start(self, indices: tuple[int, ...], breaks_ties: bool = False) -> None:
        """Drop the current work and search only the subtree at the end of a path."""

    def leftovers(self) -> list[Subtree]:
        """All that is still to be searched, in order."""

    @property
    def stack_size(self) -> int:
        """About how many moves another loop must make again to reach one of those subtrees."""


class Goal(NamedTuple):
    total: float
    state: Any
    indices: Callable[[], list[int]]
    """Good while its loop is open."""


class GraphLoop(Loop, Protocol):
    """A best-first or layered loop."""

    def take_goals(self) -> list[Goal]:
        """Those that it has reached since the last call, for the first time or more cheaply."""

    def costs(self) -> Mapping[Any, float]:
        """The least cost so far of each state. It outlives the loop."""


class SweepLoop(Loop, Protocol):
    def tally(self) -> Tally: ...
    @property
    def finished(self) -> bool: ...
    @property
    def unit_steps(self) -> bool:
        """Did every move have the value 1?"""

    def fill(self, table: bytearray, most: int) -> None:
        """Write each state's depth, up to `most`, at the problem's `index` for it. The least depth stays."""


class GraphSweepLoop(Loop, Protocol):
    def graph(self) -> StateGraph:
        """What it has found so far, which outlives the loop."""


class Engine(Protocol):
    name: str

    def depth_first(self, plan: DepthFirstPlan, ledger: Ledger) -> DepthFirstLoop: ...
    def loop(self, plan: Plan, ledger: Ledger) -> Loop: ...
    def sweep(self, plan: SweepPlan, ledger: Ledger) -> SweepLoop: ...
    def graph_sweep(self, plan: GraphSweepPlan, ledger: Ledger) -> GraphSweepLoop: ...
    def close(self) -> None: ...
    def in_python(self) -> "Engine":
        """The engine to go on with if compiled code will not do."""

    def in_python_order(self, indices: list[int]) -> list[int]:
        """A path of its latest loop's, as Python numbers the same moves."""

    def require_gain(self, expanded: int, seconds: float, python_rate: float) -> None:
        """Raise `SlowerThanPython` if it gains nothing over so many expansions a second."""

    def confirm(self, seconds: float) -> str:
        """Make the last checks before a result is reported. It may give a note on the speed."""
