"""Putting a verdict to the test, by searching in Python without the promises on which it rests."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple, get_args

from statesearch.core.adapt import Adapted
from statesearch.core.errors import RuleError
from statesearch.core.options import Options
from statesearch.core.problem import S
from statesearch.core.result import Result, Status
from statesearch.core.values import INFINITY, less, path_error, show
from statesearch.run.driver import Driver, finish
from statesearch.run.paths import Path, follow, hold_bound, in_words
from statesearch.run.promises import backward_fault, canonical_fault
from statesearch.run.session import Session
from statesearch.search.rules import Fault, GainingCycle, Promise, Rules
from statesearch.search.strategies import STRATEGIES

_SHARE, _LEAST_SECONDS = 0.025, 0.5
"""A bound that has proved inconsistent is tested for this share of the search's time, plus these seconds."""
_SPARE_SECONDS = 0.1
_MEMORY = 1 << 28


class _Outcome(NamedTuple):
    is_settled: bool
    better: Path | None = None


class Audit:
    def __init__(self, driver: Driver, path: Path | None) -> None:
        """`path` is the best solution of the search that the driver has run."""
        self.driver, self.rules, self.path = driver, driver.rules, path
        self.best = driver.best.cost if path else driver.ledger.cutoff

    def examine(self, result: Result[S], uses_bound: bool) -> Result[S]:
        """A proved result with what it `assumes`. Raises a `RuleError` if a promise is refuted."""
        rules, driver, started = self.rules, self.driver, perf_counter()
        used = {
            "bound": rules.bound and uses_bound,
            "canonical": rules.canonical,
            "dominance": rules.resources,
            "acyclic": rules.acyclic and rules.sign < 0,  # only a cycle that gains could change a verdict
            "goal_states": rules.goals and not hasattr(rules.problem, "_goal"),
            "reversible": rules.goals and rules.reversible,
            "predecessors": rules.goals and rules.predecessors,
        }
        promises = [name for name, is_used in used.items() if is_used]
        if not promises and driver.spot_checks.is_over:
            return result
        try:
            if driver.session.audits:
                promises = self._unconfirmed(promises)
        except KeyboardInterrupt:
            if driver.eager:
                raise
            status: Status = "unknown" if result.value is None else "feasible"
            return replace(result, status=status, stop_reason="interrupted", bound=None)
        driver.clock.seconds += perf_counter() - started
        return replace(result, assumes=promises, seconds=driver.seconds)

    def _unconfirmed(self, promises: list[str]) -> list[str]:
        driver, session = self.driver, self.driver.session
        share, time_left = session.audit_share, driver.options.after(driver.seconds).time_limit
        most = INFINITY if time_left is None else max(time_left, _SPARE_SECONDS)
        driver.conclude_spot_checks(self.best)
        # Nobody promised a textbook's heuristic, so that gets a second search from a program too.
        is_spare = session.confirms or isinstance(self.rules.problem, Adapted)
        is_small = driver.seconds < _SPARE_SECONDS / 2 and driver.engine.name == "python"
        if promises and is_spare and is_small:
            if self._confirms_without(get_args(Promise), _SPARE_SECONDS * share):
                return []
            session.audit_share = share / 2
        if "bound" in promises and driver.suspects.states:
            seconds = min(most, _LEAST_SECONDS * share + _SHARE * driver.seconds)
            if self._clears_bound(driver.suspects.states, seconds):
                return [name for name in promises if name != "bound"]
            session.audit_share = share / 2
            driver.note("The bound falls by more than the value of some move, but no test refuted it.")
        return promises

    def _clears_bound(self, suspects: Sequence[Any], seconds: float) -> bool:
        """Does a search without the bound reach the same verdict in this time? If it does not end, shorter
        ones try to beat the bound from the end of the solution, and from where it was inconsistent."""
        if self._confirms_without(["bound"], 0.75 * seconds):
            return True
        end = perf_counter() + 0.25 * seconds  # from now, since freeing that search's memory may take as long
        states = self.path.states if self.path else []
        starts = [*(states[-left] for left in (3, 5, 9) if left < len(states)), *suspects[::-1][:5]]
        # Under a depth limit a bound may count on the moves that are left, which a state does not tell.
        for number, state in enumerate(starts if self.rules.max_depth is None else ()):
            rules = Rules(self.rules.problem, start=state, without=["bound"], needs_goal=False)
            share = max((end - perf_counter()) / min(2, len(starts) - number), seconds / 50)
            if better := _search(rules, self.rules.estimate(state), share).better:
                hold_bound(self.rules, better, rules.ending(better.states[-1]))
        return False

    def _confirms_without(self, promises: Collection[Promise], seconds: float) -> bool:
        rules, cutoff = self.rules.without(*promises), self.best
        if isinstance(cutoff, float) and cutoff < INFINITY:
            costs = [cutoff, *(rules.sign * total for total in (self.path.totals if self.path else ()))]
            cutoff -= path_error(min(costs), max(costs), 2 * len(costs))
        is_settled, better = _search(rules, cutoff, seconds)
        if better and less(better.exact_cost(), self.path.exact_cost() if self.path else self.best):
            raise self._blame(better)
        return is_settled and not better

    def _blame(self, better: Path) -> RuleError:
        """Find the promise that hid this path."""
        rules, ending = self.rules, self.rules.ending(better.states[-1])
        value = show(better.totals[-1] + rules.sign * ending)
        missed = f"the search missed a solution of value {value}: {in_words(better.safe_labels()) or 'stop'}"
        hold_bound(rules, better, ending)
        for at, state in enumerate(better.states):
            try:
                twin, children = rules.representative(state), rules.children(state)
                if fault := canonical_fault(rules, state, twin, children):
                    raise Fault(fault, kind="canonical")
                if rules.goals and (fault := backward_fault(rules, state, rules.goals, children)):
                    raise Fault(fault, kind="backward")
            except Fault as found:
                return better.error(found, at)
        if rules.resources:
            return RuleError(
                f"`dominance` drops a state whose future is better, so {missed}", kind="dominance"
            )
        hold_bound(rules, better, ending, slack=0)
        return RuleError(f"a promise of the problem's is broken, since {missed}")


def _search(rules: Rules, cutoff: float, seconds: float) -> _Outcome:
    """Look for any solution that costs less than the cutoff."""
    options = Options(
        engine="python",
        first=True,
        cutoff=None if cutoff == INFINITY else rules.sign * cutoff,
        time_limit=max(0, seconds),
        memory_limit=_MEMORY,
    )
    driver = Driver(rules, options, Session(audits=False))
    try:
        reason = finish(driver.run(STRATEGIES["dijkstra" if rules.sign > 0 else "best-score"].run))
        if reason == "interrupted":
            raise KeyboardInterrupt
        if driver.ledger.solved:
            return _Outcome(True, follow(rules, driver.best.indices())[0])
    except RuleError as error:
        if isinstance(error.__cause__, GainingCycle):
            raise
        return _Outcome(False)  # the rules may count on their promises to keep the search from a state
    return _Outcome(reason == "first")
