"""`analyze`: the best value still to come from every reachable state, and what follows from it."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from math import gcd
from time import perf_counter
from typing import Any, TypeVar

from statesearch.analysis.answers import Analysis, Solved, Step
from statesearch.analysis.count import COUNT_OPTIONS
from statesearch.analysis.diagnosis import Miss, UnusedMoves, nearness
from statesearch.analysis.prospects import (
    DepthLimited,
    Prospects,
    Unlimited,
    best_nodes,
    is_unique,
    verdicts_at,
)
from statesearch.analysis.routes import gaining_cycle, path_through, path_to
from statesearch.core.errors import InputError
from statesearch.core.options import Options
from statesearch.core.places import users_code
from statesearch.core.problem import Problem, game_of, origin_of
from statesearch.core.result import StopReason
from statesearch.core.snapshot import unwrapped
from statesearch.core.starts import Rooted, rooted
from statesearch.core.values import INFINITY
from statesearch.interpreted.graph_sweep import GraphSweep
from statesearch.run.driver import Driver
from statesearch.run.session import Progress, Session
from statesearch.run.single_loop import run_loop
from statesearch.run.solver import options_for
from statesearch.search.loops import GraphSweepLoop, GraphSweepPlan, Ledger
from statesearch.search.rules import Fault, Rules
from statesearch.search.state_graph import NOWHERE, StateGraph
from statesearch.search.suspicions import missing_return, require_equality, require_goal_like_states

T = TypeVar("T")
MOST_EXPANDED_AGAIN, MOST_ESTIMATED = 50_000, 500_000
"""How many of a compiled sweep's states Python looks at, for unused moves and for the nearest miss."""
MOST_AFTER_A_LIMIT = 5_000
_GRACE, _GRACE_SHARE = 0.5, 0.25  # of time past a limit, in which to prove what is lost so far


def analyze(problem: Problem[Any], **limits: Any) -> Analysis:
    """Find the best value still to come from every reachable state, under the limits of `solve`."""
    for name in limits.keys() - set(COUNT_OPTIONS):
        raise InputError(f"analyze has no option '{name}'; choose from {', '.join(COUNT_OPTIONS)}")
    return analyze_with(problem, options_for(problem, limits), Session())


def analyze_with(problem: Problem[Any], options: Options, session: Session) -> Analysis:
    options = Options(**{name: getattr(options, name) for name in COUNT_OPTIONS})
    return _Analyst(Driver(Rules(*rooted(game_of(problem), options.max_depth)), options, session)).analysis()


def _scattered(count: int, most: int) -> Iterator[int]:
    """Up to `most` of the numbers below `count`, so that any first few come from all over."""
    stride = next(n for n in range(int(0.618 * count), 2 * count + 2) if gcd(n, count) == 1)
    return (turn * stride % count for turn in range(min(count, most)))


class _Analyst:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.rules = driver, driver.rules
        self.first = int(isinstance(self.rules.problem, Rooted))
        """The first node that is a state. With several starts, node 0 only chooses among them."""
        self.graph: StateGraph = GraphSweep(self.rules, Ledger(0))  # in case a limit leaves no room to start
        plan = GraphSweepPlan()
        require_equality(self.rules)

        def make() -> GraphSweepLoop:
            self.graph = GraphSweep(self.rules, Ledger(0))  # what an earlier engine found makes room
            return driver.engine.graph_sweep(plan, driver.ledger)

        def keep(loop: GraphSweepLoop) -> None:
            self.graph = loop.graph()

        self.reason: StopReason = run_loop(driver, "sweeping", make, keep)
        if driver.engine.name == "python" and not isinstance(self.graph, GraphSweep):
            self.graph = GraphSweep(self.rules, Ledger(0))  # the witness objected after Ctrl-C
        self.is_swept = self.reason == "complete"
        if self.is_swept:
            driver.conclude_spot_checks()
        self.started = perf_counter() - driver.seconds
        limit = driver.options.time_limit
        self.deadline = INFINITY if limit is None else self.started + limit
        if self.reason in ("time_limit", "interrupted"):
            self._stop(self.reason)

    def _stop(self, reason: StopReason) -> None:
        self.reason, now = reason, perf_counter()
        self.deadline = now + max(_GRACE, _GRACE_SHARE * (now - self.started) * (reason == "time_limit"))

    def _finish(self, doing: str, work: Generator[None, None, T]) -> T | None:
        """None if time runs out or Ctrl-C comes first."""
        shown = perf_counter()
        try:
            while True:
                next(work)
                if (now := perf_counter()) > self.deadline:
                    return None
                if now > shown + 0.1:
                    shown = now
                    self.driver.session.report(Progress(doing))
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        except KeyboardInterrupt:
            self._stop("interrupted")
            return None

    def _solve(self) -> Solved:
        rules, graph, doing = self.rules, self.graph, "working back from the goals"
        prospects: Prospects | None = None
        if self.is_swept and rules.max_depth is not None:
            prospects = self._finish(doing, DepthLimited(graph, rules.max_depth).work_out())
        elif self.is_swept and (to_go := self._finish(doing, graph.backward(exact=True))):
            if to_go.on_gaining_cycle != NOWHERE:
                raise gaining_cycle(rules, graph, to_go)
            return Solved(rules, graph, to_go, Unlimited(to_go))
        if self.reason == "complete" and not prospects:
            self._stop("time_limit")
        losses = self._finish(doing, graph.backward(exact=False))
        if not losses and self.reason == "complete":
            self._stop("time_limit")
        return Solved(rules, graph, losses, prospects if losses else None)

    def _sample(self, end: int, most: int) -> Iterable[int]:
        if not self.is_swept:  # nothing can be proved, and the user asked for less work
            most = MOST_AFTER_A_LIMIT
        elif self.driver.engine.name != "compiled":
            most = end
        return (self.first + number for number in _scattered(max(0, end - self.first), most))

    def _unused(self) -> dict[str, Any]:
        watcher, graph = UnusedMoves(self.rules), self.graph

        def examine() -> Generator[None, None, None]:
            for node in self._sample(graph.expanded, MOST_EXPANDED_AGAIN):
                watcher.examine(graph.state(node))
                if watcher.is_settled:
                    return
                yield

        self._finish("looking for unused moves", examine())
        if self.is_swept and self.first + watcher.examined >= graph.expanded:
            return {"unused": watcher.names(), "perhaps_unused": []}
        if self.is_swept and watcher.names():
            advice = "; --engine python tries them all" * (watcher.examined == MOST_EXPANDED_AGAIN)
            self.driver.note(f"Unused moves were sought from {watcher.examined:,} of the states{advice}.")
        return {"unused": [], "perhaps_unused": watcher.names() if watcher.examined else []}

    def _nearest_miss(self) -> Miss | None:
        graph, nearest, examined = self.graph, (INFINITY, NOWHERE), 0

        def examine(estimate: Any) -> Generator[None, None, None]:
            nonlocal nearest, examined
            for examined, node in enumerate(self._sample(graph.size, MOST_ESTIMATED), 1):  # noqa: B007
                try:
                    nearest = min(nearest, (estimate(graph.state(node)), node))
                except Fault as fault:
                    raise path_to(self.rules, graph, node).error(fault) from fault
                yield

        for member, estimate in nearness(self.rules):
            self._finish("looking for the nearest miss", examine(estimate))
            if nearest[1] != NOWHERE:
                if self.first + examined < graph.size:
                    self.driver.note(f"The nearest miss is the nearest of {examined:,} of the states.")
                path = path_to(self.rules, graph, nearest[1])
                return Miss(member, nearest[0], path.labels(), unwrapped(path.states[-1]))
        return None

    def _solution(self, prospects: Prospects | None) -> dict[str, Any]:
        rules, graph = self.rules, self.graph
        if not (prospects and (nodes := best_nodes(prospects))):
            return {"best": None, "labels": [], "unique": None, "steps": []}
        path = path_through(rules, graph, nodes)
        try:
            if (ending := rules.ending(path.states[-1])) == INFINITY:
                raise Fault("`canonical` merges a goal with a non-goal", kind="canonical")
        except Fault as fault:
            raise path.error(fault) from fault
        labels, steps = path.labels(), []
        for made, label in enumerate(labels):
            kinds = Counter(verdict for _, verdict in verdicts_at(graph, prospects, nodes[made], made))
            steps.append(Step(label, kinds["best"], kinds["winnable"], kinds["lost"]))
        best = path.totals[-1] + rules.sign * ending
        return {"best": best, "labels": labels, "unique": is_unique(graph, prospects, nodes), "steps": steps}

    def analysis(self) -> Analysis:
        driver, rules, graph, solved = self.driver, self.rules, self.graph, self._solve()
        losses, prospects = solved.losses, solved.prospects
        solution, unused = self._solution(prospects), self._unused()
        lost = losses.lost - self.first * solved.is_lost(0) if losses else 0
        hopeless = prospects.hopeless - self.first * (prospects.cost(0) == INFINITY) if prospects else lost
        loss = path_to(rules, graph, max(self.first, losses.first_lost)) if losses and lost else None
        hardest, hardest_state = None, None
        if prospects and (node := prospects.hardest) != NOWHERE:
            node = prospects.next(0, 0) if node < self.first else node
            hardest, hardest_state = solved.value(prospects.cost(node)), graph.state(node)
        miss = None if graph.goals else self._nearest_miss()
        if not graph.goals:
            with users_code():
                driver.note(missing_return(rules))
            if self.is_swept:
                require_goal_like_states(rules)
        if rules.canonical:
            driver.note("The problem has `canonical`, so these are classes of states, not single states.")
        return Analysis(
            name=origin_of(rules.problem).name,
            states=graph.size - self.first,
            goals=graph.goals,
            complete=prospects is not None,
            stop_reason=self.reason,
            **solution,
            lost=lost,
            first_loss=[] if solved.is_lost(0) else loss.labels() if loss else None,
            out_of_moves=hopeless - lost,
            hardest=hardest,
            **unused,
            nearest_miss=miss,
            canonical=rules.canonical is not None,
            max_depth=rules.max_depth and rules.max_depth - self.first,
            note="\n".join(driver.notes),
            engine=driver.engine.name,
            seconds=perf_counter() - self.started,
            compile_seconds=driver.clock.compile_seconds,
            peak_bytes=driver.peak_bytes,
            hardest_state=unwrapped(hardest_state),
            first_lost_state=unwrapped(loss.states[-1]) if loss else None,
            _solved=solved,
        )
