"""One search, from the choice of a strategy to the verdict."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any, Generic

from statesearch.core.adapt import Adapted
from statesearch.core.errors import RuleError
from statesearch.core.options import Options, make_options
from statesearch.core.places import users_code
from statesearch.core.problem import Problem, S, origin_of
from statesearch.core.result import Result, Status, StopReason
from statesearch.core.snapshot import unwrapped
from statesearch.core.values import INFINITY, less, show
from statesearch.run.audit import Audit
from statesearch.run.driver import ONE_CORE, Driver, finish
from statesearch.run.paths import Path, explain, verified
from statesearch.run.session import Progress, Session
from statesearch.search.anytime import Portfolio
from statesearch.search.loops import Incumbent
from statesearch.search.rules import Fault, Rules
from statesearch.search.signals import Disagreement
from statesearch.search.strategies import STRATEGIES, Steps, Strategy, choose
from statesearch.search.suspicions import (
    missing_return,
    require_equality,
    require_goal_like_states,
)

if TYPE_CHECKING:
    from statesearch.run.recorder import Recorder, SearchTree

_TREE_FACTS = (
    *("name", "status", "stop_reason", "value", "bound"),
    *("strategy", "engine", "expanded", "generated"),
)
_HOLD = 256  # expansions for which `solutions` holds a solution back, in case its proof is that near


def options_for(problem: Problem[Any], given: dict[str, Any]) -> Options:
    return make_options(origin_of(problem).search, given)


def _why_serial(strategy: Strategy, options: Options) -> str:
    able = [name for name, s in STRATEGIES.items() if (s.depth_first if options.cluster else s.uses_workers)]
    if strategy.name not in able:
        return f"{strategy.name} cannot split one instance, so it runs on one core; {', '.join(able)} can."
    if options.first and (strategy.depth_first or strategy.in_passes):
        return "The first solution depends on the order of the search, so --first runs on one core."
    if options.engine == "python" and not options.cluster:
        return ONE_CORE
    return ""


class Solver(Generic[S]):
    def __init__(
        self,
        rules: Rules,
        options: Options,
        session: Session,
        eager: bool = False,
        amend: Callable[[Result[S], Driver], Result[S]] | None = None,
    ) -> None:
        """`amend` adds to the verdict, before the problem remarks on it."""
        self.problem, self.options, self.amend = rules.problem, options, amend
        why = self._choose(rules)
        rules = self.rules
        why_serial = _why_serial(self.chosen, options) if options.workers != 1 or options.cluster else ""
        helps_beam = self.is_anytime and not (options.cluster or options.first)
        self.driver = Driver(
            rules, options.serial() if why_serial and not helps_beam else options, session, eager
        )
        self.driver.note(why)
        for user in STRATEGIES.values():
            if user.option and user is not self.chosen and getattr(options, user.option):
                self.driver.note(f"{user.option} has no effect on {self.chosen.name}; it is for {user.name}.")
        self.driver.note(why_serial, urgent=True)
        self._yielded = INFINITY
        self.path: Path | None = None  # of the latest result
        self.recorder: Recorder | None = None
        if options.tree:
            self.driver.observe = self._new_recorder

    def _choose(self, rules: Rules) -> str:
        self.chosen, self.rules, why = choose(rules, self.options)
        self.strategy = self.shown = self.chosen
        self.is_anytime = self.options.strategy == "auto" and self.chosen.exact
        self.account, self.root_bound = "", -INFINITY
        return why

    def _recover(self, error: Disagreement | RuleError) -> None:
        """Make ready to search again, or raise the error."""
        if isinstance(error, Disagreement):
            return self.driver.fall_back(error)
        problem = self.rules.problem
        if error.kind != "bound" or not isinstance(problem, Adapted) or not self.rules.bound:
            raise error
        why = self._choose(self.rules.applied_to(problem.merely_guided()))
        self.driver.set_rules(self.rules, self.driver.options.serial())
        self.driver.notes[:] = [note for note in self.driver.notes if not note.startswith("auto chose")]
        self.driver.note(
            "The heuristic overestimates, so the search began again with it as a guide.", urgent=True
        )
        return self.driver.note(why)

    def _new_recorder(self) -> Recorder:
        from statesearch.run.recorder import DEFAULT_TREE_NODES, Recorder

        self.recorder = Recorder(self.rules, self.options.tree_nodes or DEFAULT_TREE_NODES)
        return self.recorder

    def solve(self) -> Result[S]:
        while True:
            try:
                return self.verdict(finish(self.driver.run(self.search)))
            except (Disagreement, RuleError) as error:
                self._recover(error)

    def search(self, driver: Driver) -> Steps:
        rules, ledger = self.rules, driver.ledger
        self.strategy, driver.doing = self.chosen, self.chosen.name
        if rules.goal_states or self.options.all_optimal:
            require_equality(rules)
        to_come = rules.estimate(rules.root)
        self.root_bound = rules.root_cost + to_come
        if to_come == INFINITY:
            if (ending := rules.ending(rules.root)) < INFINITY:
                verified(rules, [], rules.root_cost + ending)  # reports the broken promise
            if ledger.observer:
                ledger.observer.begin()
                ledger.observer.cut(None, 0, "dead_end")
            ledger.lower_bound = INFINITY
            return "complete"
        ledger.lower_bound = self.root_bound
        if rules.guide and (self.is_anytime or self.chosen.guided):
            rules.guess(rules.root)  # a fault shows now, and not only in a long search
        if not self.is_anytime:
            return (yield from self.chosen.run(driver))
        portfolio = Portfolio(driver, self.chosen)
        try:
            return (yield from portfolio.run())
        finally:
            self.strategy, self.shown = portfolio.ended_by, portfolio.everyone[0].strategy
            self.account = portfolio.account()

    def improvements(self) -> Generator[Result[S], None, Result[S]]:
        while True:
            try:
                return (yield from self._improvements())
            except (Disagreement, RuleError) as error:
                self._recover(error)

    def _improvements(self) -> Generator[Result[S], None, Result[S]]:
        driver = self.driver
        steps = driver.run(self.search)
        held: Incumbent | None = None
        seen, since, ledger = self._yielded, 0, driver.ledger
        try:
            while True:
                next(steps)
                best, expanded = driver.best, driver.ledger.expanded
                if driver.ledger is not ledger and less(seen, best.cost):  # compiled work was discarded
                    held, seen = None, self._yielded
                ledger = driver.ledger
                if held and (less(best.cost, seen) or not 0 <= expanded - since < _HOLD):
                    yield self.result_for(held, "feasible", "first")
                    self._yielded, held = held.cost, None
                if less(best.cost, seen):
                    held, seen, since = best, best.cost, expanded
        except StopIteration as end:
            verdict = self.verdict(end.value)
        finally:
            steps.close()
        if less(seen, driver.best.cost):
            held, seen = None, self._yielded
        improved = less(driver.best.cost, seen)
        if held and improved:
            yield self.result_for(held, "feasible", "first")
        if held or improved:
            yield verdict
        return verdict

    def verdict(self, reason: StopReason) -> Result[S]:
        best, lower_bound = self.driver.best, self.driver.ledger.lower_bound
        cut_short = reason not in ("complete", "first", "beam_width")
        strategy, ran_to_end = self.strategy, reason == "first" and not self.options.first
        proves_alone = ran_to_end and (strategy.exact or strategy.exhaustive)
        uses_bound = strategy.informed or not (proves_alone or less(self.root_bound, best.cost))
        status: Status
        if best.cost == INFINITY:
            status = "unknown" if less(lower_bound, self.driver.ledger.cutoff) else "infeasible"
        elif less(lower_bound, best.cost) or (cut_short and self.strategy.exhaustive):
            status = "feasible"
        else:
            status = "optimal"
        if status == "infeasible" or (status == "optimal" and not self.options.first):
            reason = "complete"
        elif best.cost < INFINITY and self.options.first:
            reason = "first"
        if status == "feasible" and reason == "first" and not self.options.first:
            self.driver.note(self.strategy.why_unproved)
        self.driver.note(self.account)
        result = self.result_for(best, status, reason, "\n".join(self.driver.notes))
        if status == "optimal" and self.path and not less(self.path.exact_cost(), self.driver.ledger.cutoff):
            # Only the rounding of a long sum took it past the cutoff.
            status, best = "infeasible", Incumbent(INFINITY, list)
            result = self.result_for(best, status, "complete")
        if status == "infeasible" and self.options.cutoff is not None:
            self.driver.note(f"No solution is better than the cutoff, {show(self.options.cutoff)}.")
        if not result.replayed:
            note = "Interrupted while the path was replayed, so Python has not checked this value."
            return replace(result, stop_reason="interrupted", note="\n".join([*self.driver.notes, note]))
        if status == "infeasible" and result.expanded and self.options.cutoff is None:
            require_equality(self.rules)
            require_goal_like_states(self.rules)
        if status in ("optimal", "infeasible"):
            result = Audit(self.driver, self.path).examine(result, uses_bound)
        if self.amend:
            result = self.amend(result, self.driver)
        with users_code():
            slip = missing_return(self.rules) if status == "infeasible" and result.expanded else ""
            remark = self.problem.remark(result) if self.rules.from_initial else ""  # it is about whole paths
        try:
            tree = self._tree(result, best) if self.options.tree else None
        except KeyboardInterrupt:
            tree = None
            self.driver.note("Interrupted while the tree was recorded, so there is none.", urgent=True)
        note = "\n".join(filter(None, [remark, slip, *self.driver.notes]))
        return result if note == result.note and tree is None else replace(result, note=note, tree=tree)

    def result_for(self, best: Incumbent, status: Status, reason: StopReason, note: str = "") -> Result[S]:
        driver, ledger = self.driver, self.driver.ledger
        path, labels = None, []
        value = self.rules.sign * best.cost if best.cost < INFINITY else None
        try:
            if value is not None:
                replayed, value = self._replay(best)
                labels, path = replayed.labels(), replayed
        except KeyboardInterrupt:
            if driver.eager:
                raise
        self.path, lower_bound = path, min(ledger.lower_bound, best.cost)
        bound = (
            None if abs(lower_bound) == INFINITY or status == "infeasible" else self.rules.sign * lower_bound
        )
        return Result(
            name=origin_of(self.problem).name,
            status=status,
            stop_reason=reason,
            value=value,
            bound=value if status == "optimal" else bound,
            labels=labels,
            note=note,
            strategy=self.strategy.name,
            engine=driver.engine.name,
            expanded=ledger.expanded,
            generated=ledger.generated,
            stored=driver.stored,
            seconds=driver.seconds,
            compile_seconds=driver.clock.compile_seconds,
            actions=path.actions if path else [],
            states=list(map(unwrapped, path.states)) if path else [],
            totals=path.totals if path else [],
            peak_bytes=driver.peak_bytes,
            problem=self.problem,
            replayed=value is None or path is not None,
        )

    def _replay(self, best: Incumbent) -> tuple[Path, float]:
        indices, shown = best.indices(), perf_counter()

        def show_progress(number: int) -> None:
            nonlocal shown
            if perf_counter() > shown + 0.1:
                shown, doing = perf_counter(), f"replaying move {number + 1:,} of {len(indices):,}"
                self.driver.session.report(Progress(doing, value=self.rules.sign * best.cost))

        try:
            return verified(self.rules, indices, best.cost, show_progress)
        except RuleError:
            self.driver.switcher.cross_examine(indices)
            raise

    def _tree(self, result: Result[S], best: Incumbent) -> SearchTree:
        recorder = self.recorder
        if result.engine != "python" or self.options.cluster or recorder is None:
            recorder = self._record_again(result.expanded)
        facts = {key: getattr(result, key) for key in _TREE_FACTS}
        if recorder.full or recorder is not self.recorder or not self.strategy.exact:
            facts["strategy"] = self.shown.name  # the recording predates any fallback to another
        indices = best.indices() if result.value is not None else None
        try:
            return recorder.tree(indices, recorder.full, self.driver.ledger.passes, **facts)
        except Fault as fault:
            raise explain(self.rules, fault) from fault

    def _record_again(self, expanded: int) -> Recorder:
        """Both engines visit the same nodes in the same order, so Python can retrace the first of them."""
        options = self.options.serial().replace(engine="python", time_limit=None, memory_limit=None)
        again = Solver[S](self.rules, options.replace(node_limit=expanded), Session(audits=False))
        steps = again.driver.run(again.search)
        try:
            while not (again.recorder and again.recorder.full):
                next(steps)
        except StopIteration as end:
            if end.value == "interrupted":
                raise KeyboardInterrupt from None
        assert again.recorder
        return again.recorder
