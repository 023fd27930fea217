"""The strategies. Each arranges an engine's loops, so one description serves both engines."""

from collections.abc import Callable, Generator
from copy import copy
from functools import partial
from typing import Literal, NamedTuple, Protocol

from statesearch.core.errors import InputError
from statesearch.core.options import Options
from statesearch.core.result import StopReason
from statesearch.core.values import INFINITY, NOISE
from statesearch.search.loops import (
    BeamPlan,
    BestFirstPlan,
    BidirectionalPlan,
    DepthFirstPlan,
    Engine,
    LayeredPlan,
    Ledger,
    Loop,
    Repeats,
)
from statesearch.search.rules import Rules
from statesearch.search.two_ends import TooManyGoals, goals_of, lack

DEFAULT_WEIGHT = 2.0

Steps = Generator[None, None, StopReason]
"""A strategy at work. It yields between slices, and returns why it stopped if it proved nothing."""


class Run(NamedTuple):
    finished: bool
    expanded: int


class Search(Protocol):
    rules: Rules
    options: Options
    ledger: Ledger
    doing: str
    turn_end: float
    """A slice ends when `ledger.expanded` gets here."""
    finder_restarts: int
    """How often compiled code was made again for a finder's sake."""

    @property
    def engine(self) -> Engine: ...
    def drive(self, loop: Loop, proves: bool = True, budget: float = INFINITY) -> Generator[None, None, Run]:
        """Run a loop to its end, or for `budget` expansions. If it `proves`, raise the lower bound by it."""

    def note(self, text: str, urgent: bool = False) -> None: ...
    def derive_guide(self) -> bool: ...


def _dfs(search: Search) -> Steps:
    first, ledger = search.options.first, search.ledger
    # Skipping every repeated state may skip the cheaper way to it, which forfeits all but "no solution".
    skips = Repeats.NONE if not first else Repeats.ANY if ledger.cutoff == INFINITY else Repeats.NO_BETTER
    yield from search.drive(search.engine.depth_first(DepthFirstPlan(skips=skips), ledger), proves=not first)
    if not ledger.solved:
        ledger.lower_bound = INFINITY
    return "first"


def _best_score(search: Search) -> Steps:
    plan = DepthFirstPlan(prune=True, promising_first=True, skips=Repeats.NO_BETTER)
    yield from search.drive(search.engine.depth_first(plan, search.ledger))
    return "first"


def _one_loop(search: Search, plan: BestFirstPlan | LayeredPlan | BidirectionalPlan) -> Steps:
    yield from search.drive(search.engine.loop(plan, search.ledger))
    return "first"


def _dijkstra(search: Search) -> Steps:
    return _one_loop(search, BestFirstPlan(informed=False))


def _astar(search: Search) -> Steps:
    return _one_loop(search, BestFirstPlan())


def _weighted_astar(search: Search) -> Steps:
    weight, guided = search.options.weight or DEFAULT_WEIGHT, search.rules.guide is not None
    # A bound on score is optimistic from above, so distrusting it means shrinking it.
    weight = weight if search.rules.sign > 0 or guided else 1 / weight
    return _one_loop(search, BestFirstPlan(weight=weight, guided=guided))


def _greedy(search: Search, guided: bool | None = None) -> Steps:
    guided = search.rules.guide is not None if guided is None else guided
    return _one_loop(search, BestFirstPlan(greedy=True, guided=guided))


def _bfs(search: Search) -> Steps:
    return _one_loop(
        search, LayeredPlan(search.rules.resources is not None or search.ledger.cutoff < INFINITY)
    )


def _bidirectional(search: Search) -> Steps:
    if search.rules.max_depth is None:
        return _one_loop(search, BidirectionalPlan())
    search.note("Under max_depth, bidirectional searches from the start alone.")
    return _dijkstra(search)


def _beam(search: Search, guided: bool | None = None) -> Steps:
    width, guided = (
        search.options.beam_width or 1,
        search.rules.guide is not None if guided is None else guided,
    )
    while True:
        search.ledger.passes += 1
        yield from search.drive(search.engine.loop(BeamPlan(width, guided), search.ledger))
        if search.options.beam_width or search.ledger.is_settled:
            return "beam_width"
        width *= 2


_PATIENT_PASSES = 16
_LARGE_PASS = 10_000


def _idastar(search: Search) -> Steps:
    """Depth-first passes under a rising limit on the f-value.

    Two departures from the textbook keep it fast, and neither can change the answer. Where passes hardly
    grow (a corridor, or many distinct floats) the limit rises by doubling strides, and the pass prunes by
    the best solution. Where a large pass met few cycles longer than two moves, later passes look only for
    those, until a path gets suspiciously long.
    """
    ledger = search.ledger
    passes, last_size, stride, trusted_depth = 0, 0, 0.0, None
    while not ledger.is_settled:
        lower_bound = ledger.lower_bound
        limit = lower_bound + stride if stride else lower_bound
        if limit != int(limit):
            limit += NOISE * abs(limit)
        plan = DepthFirstPlan(prune=True, limit=limit, trusted_depth=trusted_depth)
        ledger.passes += 1
        loop = search.engine.depth_first(plan, ledger)
        budget = 8 * last_size + 1000 if stride else INFINITY
        finished, size = yield from search.drive(loop, proves=False, budget=budget)
        report = loop.report
        if ledger.is_settled:
            break
        if not finished or report.gave_up:
            stride, trusted_depth = (stride, None) if finished else (0, trusted_depth)
            continue
        ledger.lower_bound = max(ledger.lower_bound, min(report.beyond, ledger.best.cost))
        passes += 1
        slow = passes > _PATIENT_PASSES and size < 2.5 * last_size and ledger.lower_bound < INFINITY
        stride = (2 * stride or ledger.lower_bound - lower_bound) if slow else 0
        if trusted_depth is None and size >= _LARGE_PASS and report.long_cycles * 64 < size:
            trusted_depth = 2 * report.deepest + 16
        last_size = size
    return "first"


class Strategy(NamedTuple):
    name: str
    run: Callable[[Search], Steps]
    maximizes: Literal["never", "with_bound", "always"] = "with_bound"
    informed: bool = True  # it looks at the bound
    depth_first: bool = False  # so workers, and a cluster too, can split one instance
    guided: bool = False  # it looks at the guide
    derives_guide: bool = False  # its guide is made from the goal
    two_ended: bool = False
    exact: bool = False  # it proves the best value without walking every path
    exhaustive: bool = False  # it proves only by walking every path, never by trusting the bound
    in_passes: bool = False  # it may start from the root many times
    option: str = ""  # a search option that only this strategy reads
    fallback: str = ""  # what `auto` goes on with at the memory limit
    why_unproved: str = ""  # a note for when it ends by itself, at a solution that it did not prove

    def objection(self, rules: Rules) -> str | None:
        """Why it cannot solve these rules soundly, if it cannot."""
        if self.two_ended and rules.sign > 0 and (lacking := lack(rules)):
            return f"{self.name} needs {lacking}"
        if rules.sign > 0 or self.maximizes == "always":
            return None
        if self.maximizes == "never":
            return f"{self.name} only minimizes, and this problem maximizes"
        if rules.bound or (self.guided and rules.guide):
            return None
        return f"{self.name} needs a `bound` to maximize, and this problem has none"

    @property
    def uses_workers(self) -> bool:
        return not self.two_ended


_UNEQUAL_MOVES = "The moves differ in value, so bfs proves nothing; dijkstra and astar do."
_ALL = (
    Strategy("dfs", _dfs, maximizes="always", informed=False, depth_first=True, exhaustive=True),
    Strategy("best-score", _best_score, maximizes="always", depth_first=True, exact=True),
    Strategy("bfs", _bfs, maximizes="never", informed=False, why_unproved=_UNEQUAL_MOVES),
    Strategy("dijkstra", _dijkstra, maximizes="never", informed=False, exact=True, fallback="idastar"),
    Strategy("astar", _astar, exact=True, fallback="idastar"),
    Strategy("weighted-astar", _weighted_astar, guided=True, option="weight"),
    Strategy("greedy", _greedy, guided=True),
    Strategy("idastar", _idastar, maximizes="never", depth_first=True, exact=True, in_passes=True),
    Strategy("beam", _beam, guided=True, in_passes=True, option="beam_width"),
    Strategy(
        "bidirectional",
        _bidirectional,
        "never",
        informed=False,
        two_ended=True,
        exact=True,
        fallback="idastar",
    ),
)
STRATEGIES = {strategy.name: strategy for strategy in _ALL}
beam_by_f_value = STRATEGIES["beam"]._replace(run=partial(_beam, guided=False), guided=False)
greedy_to_goal = STRATEGIES["greedy"]._replace(run=partial(_greedy, guided=True), derives_guide=True)
beam_to_goal = STRATEGIES["beam"]._replace(run=partial(_beam, guided=True), derives_guide=True)


class Choice(NamedTuple):
    strategy: Strategy
    rules: Rules
    """The rules in the form that the strategy needs."""
    why: str = ""
    """If `auto` chose it."""


def choose(rules: Rules, options: Options) -> Choice:
    if options.strategy == "auto":
        return _choose_for_user(rules, options)
    return _prepared(STRATEGIES[options.strategy], rules)


def _choose_for_user(rules: Rules, options: Options) -> Choice:
    if options.beam_width:
        name, why = "beam", "a beam width was given"
    elif options.weight:
        name, why = "weighted-astar", "a weight was given"
    elif rules.sign < 0:
        name, why = "best-score", "the problem maximizes"
    elif rules.bound:
        name, why = "astar", "the problem minimizes and has a bound"
    else:
        name, why = "dijkstra", "the problem minimizes and has no bound"
    if name == "dijkstra" and rules.max_depth is None and not lack(rules):
        try:
            why = "auto chose bidirectional: the problem has no bound, and can be searched backwards."
            return _prepared(STRATEGIES["bidirectional"], rules, why)
        except TooManyGoals as error:
            why = f"the problem has no bound, and cannot be searched backwards, since {error}"
    return _prepared(STRATEGIES[name], rules, f"auto chose {name}: {why}.")


def _prepared(strategy: Strategy, rules: Rules, why: str = "") -> Choice:
    if reason := strategy.objection(rules):
        raise InputError(reason + "; use the strategy best-score" * (rules.sign < 0))
    if strategy.two_ended and rules.max_depth is None:
        # States with equal futures need not have equal pasts, unless each move can be undone.
        rules = copy(rules) if rules.reversible else rules.without("canonical")
        rules.goals = goals_of(rules)
    return Choice(strategy, rules, why)
