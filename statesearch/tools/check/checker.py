"""`check`: looking for the modelling mistakes that would give a wrong verdict in silence."""

from contextlib import suppress
from time import monotonic
from typing import Any, get_args

from statesearch.core.errors import CompileError, FaultKind, NoCompiler, RuleError
from statesearch.core.problem import game_of, origin_of
from statesearch.core.record import Record
from statesearch.core.starts import rooted
from statesearch.core.values import INFINITY, clearly_less, show
from statesearch.parallel.shipping import Recipe, build
from statesearch.run.paths import in_words
from statesearch.search.rules import Rules
from statesearch.search.suspicions import missing_return
from statesearch.search.two_ends import lack
from statesearch.spec.loading import Entry
from statesearch.tools.check.agreement import Probe, compare_engines, solution_paths, strategies_for
from statesearch.tools.check.any_order import compare_counts, compare_verdicts, is_unordered
from statesearch.tools.check.findings import Budget, CheckReport, Finding
from statesearch.tools.check.reseeding import Unavailable, compare_seeds
from statesearch.tools.check.rests import best_rests
from statesearch.tools.check.survey import Halt, Survey, Vertex
from statesearch.tools.check.unsolved import report_unsolved

KINDS: tuple[FaultKind, ...] = tuple(kind for kind in get_args(FaultKind) if kind != "error")
_MEND_FIRST = "not checked: mend the fault first"
_LEAST_START_SECONDS = 30  # for another interpreter, which has to import and build the problem first


def check(recipe: Recipe, budget: Budget) -> CheckReport:
    """Raises `InputError` if the instance or its params are bad. Faults in the rules are in the report."""
    report = CheckReport(recipe.name if isinstance(recipe, Entry) else getattr(recipe, "__name__", ""))
    report.checks = dict.fromkeys(KINDS, _MEND_FIRST)
    try:
        problem = build(recipe)
        report.name = report.name or origin_of(problem).name
        search = origin_of(problem).search
        max_depth = search.get("max_depth") if budget.max_depth is None else budget.max_depth
        rules = Rules(*rooted(problem, max_depth))
        with suppress(Halt):
            _Checker(recipe, rules, budget, report).run(search.get("strategy", "auto"))
    except RuleError as error:
        report.add(Finding(error.kind, str(error)))
    report.checks |= {fault.kind: "FAULT" for fault in report.faults if fault.kind in KINDS}
    return report


def _states(count: int) -> str:
    return f"{count:,} state{'s' * (count != 1)}"


class _Checker:
    def __init__(self, recipe: Recipe, rules: Rules, budget: Budget, report: CheckReport) -> None:
        self.recipe, self.rules, self.budget, self.report = recipe, rules, budget, report
        self.survey = Survey(rules, report, budget.node_limit, self._after(0.4))

    def _after(self, share: float) -> float:
        return monotonic() + share * self.budget.time_limit

    def run(self, strategy: str) -> None:
        survey, checks = self.survey, self.report.checks
        survey.explore(lambda: solution_paths(self.rules, self.budget.node_limit, survey.deadline))
        checks["changed_parent"] = _states(len(survey.expanded))
        checks["hashing"] = checks["move_order"] = _states(len(survey.expanded))
        self._promises()
        seeds = self._seeds()
        if not self.report.faults:
            report_unsolved(survey, self.budget)
        checks["hashing"] += seeds
        checks["move_order"] += seeds
        if not self.budget.compiled:
            checks["compile"] = checks["engines"] = "switched off"
        else:
            try:
                if not self.report.faults:
                    self._engines(strategy)
                    return
                self._compiles()
            except CompileError as error:
                self._cannot_compile(error)
        if not self.report.faults:  # a real search has guards of its own, and may go where the survey did not
            limits = {"node_limit": self.budget.node_limit, "time_limit": self.budget.time_limit / 10}
            Probe(self.rules, engine="python", **limits).outcome()

    def _promises(self) -> None:
        from statesearch.tools.check import backward, dominance, promises  # they import networkx

        survey, rules, checks = self.survey, self.rules, self.report.checks
        checks |= dict.fromkeys(("bound", "acyclic", "canonical", "dominance", "backward"), "not promised")
        representatives: dict[Vertex, Any] = {}
        if rules.canonical:
            representatives = {node: survey.ask(node, rules.representative) for node in survey.nodes}
            checks["canonical"] = _states(promises.check_canonical(survey, representatives, self._after(0.2)))
        if rules.acyclic:
            promises.check_acyclic(survey, representatives, self._after(0.1))
            checks["acyclic"] = _states(len(survey.expanded))
        rests, finished = best_rests(survey, self._after(0.2))
        exact = self.report.complete and finished
        if rules.bound:
            promises.check_bound(survey, rests, representatives)
            checks["bound"] = (
                f"{_states(len(rests))}, against the best {'' if exact else 'known '}way to a goal"
            )
        if rules.resources and not self.report.faults:
            pairs, doubts = dominance.check_dominance(survey, rests, representatives, exact, self._after(0.2))
            checks["dominance"] = (
                f"{pairs:,} pairs of states" + f", of which {doubts:,} stay in doubt" * bool(doubts)
            )
        elif rules.resources:
            checks["dominance"] = _MEND_FIRST
        if rules.sign > 0 and not lack(rules):
            checks["backward"] = _states(backward.check_backward(survey, self._after(0.2)))
        self._pruning()
        self._guide()
        if not rests and not self.report.faults and (slip := missing_return(rules)):
            self.report.warnings.append(slip)
        untested = [name for name in ("bound", "canonical") if getattr(rules, name)]
        untested += ["dominance"] if rules.resources else []
        if untested and not (rests or self.report.complete or self.report.faults):
            checks |= dict.fromkeys(untested, "not checked against a goal, since none was reached")
            missed = f"no goal was reached to test `{'` and `'.join(untested)}` on"
            self.report.warnings.append(f"{missed}; try a smaller instance or higher limits")

    def _pruning(self) -> None:
        """The moves that `transitions` leaves out must hide no better solution."""
        rules, checks = self.rules, self.report.checks
        if (game := game_of(rules.problem)) is rules.problem:
            checks["pruning"] = "none"
        elif not self.report.faults:
            limits = {"engine": "python", "time_limit": self.budget.time_limit / 10}
            ours, theirs = (Probe(version, **limits).outcome() for version in (rules, rules.applied_to(game)))
            proved = [found["status"] in ("optimal", "infeasible") for found in (ours, theirs)]
            checks["pruning"] = "the best value is the game's" if all(proved) else "not settled in the time"
            costs = [INFINITY if it["value"] is None else rules.sign * it["value"] for it in (ours, theirs)]
            if proved[0] and clearly_less(costs[1], costs[0]):
                lost = f"a solution of value {show(theirs['value'])}: {in_words(theirs['labels'])}"
                self.report.add(Finding("pruning", f"`transitions` leaves out the moves of {lost}"))

    def _guide(self) -> None:
        """A guide promises nothing, so it only has to give a number."""
        rules, nodes = self.rules, self.survey.nodes[: self.budget.node_limit]
        self.report.checks["guide"] = _states(len(nodes)) if rules.guide else "none"
        for node in nodes if rules.guide else ():
            self.survey.ask(node, rules.guess)

    def _seeds(self) -> str:
        seeds = self.budget.hash_seeds
        if not seeds:
            return "; other hash seeds are switched off"
        try:
            seconds = max(_LEAST_START_SECONDS, self.budget.time_limit)
            compared = compare_seeds(self.survey, self.recipe, seeds, seconds)
        except Unavailable as error:
            self.report.warnings.append(f"no other hash seed was tried: {error}")
            return "; no other hash seed"
        return f"; {compared:,} under {seeds} hash seeds"

    def _compiles(self) -> None:
        """Faulty rules would set the engines apart for no new reason, but they should still compile."""
        Probe(self.rules, engine="compiled", node_limit=0).run()
        self.report.checks["compile"] = "the rules compile"

    def _engines(self, preferred: str) -> None:
        rules, report, limits = self.rules, self.report, (self.budget.node_limit, self.budget.time_limit / 10)
        in_step, in_any_order = [], []
        for strategy in strategies_for(rules, preferred):
            if is_unordered(rules, strategy, *limits):
                extent, finding = compare_verdicts(rules, strategy, *limits)
                in_any_order.append(extent)
            else:
                count, finding = compare_engines(rules, strategy, *limits)
                in_step.append(f"{count:,} of {strategy}")
            report.checks["compile"] = "the rules compile"
            report.add(finding)
        if in_any_order:
            extent, finding = compare_counts(rules, *limits)
            in_any_order += filter(None, [extent])
            report.add(finding)
        parts = {"expansions compared": in_step, "in any order, as the rules loop over a set": in_any_order}
        report.checks["engines"] = "; ".join(
            f"{how}: {', '.join(what)}" for how, what in parts.items() if what
        )

    def _cannot_compile(self, error: CompileError) -> None:
        """A Record is chosen in order to compile. Any other state may be meant for the Python engine."""
        way_out = "If the Python engine is enough, give --no-compiled (compiled=False in a test)."
        if isinstance(error, NoCompiler):
            self.report.warnings.append(str(error))
            self.report.checks |= dict.fromkeys(("compile", "engines"), "not checked: see the warning")
        elif isinstance(self.rules.root, Record):
            self.report.add(Finding("compile", f"{error}\n{way_out}"))
        else:
            self.report.warnings.append(f"{error}\n{way_out}")
            self.report.checks["compile"] = "the rules do not compile; see the warning"
            self.report.checks["engines"] = "not checked: only the Python engine runs these rules"
