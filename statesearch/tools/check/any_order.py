"""Comparing the engines on rules that loop over a set. They may then visit the nodes in different orders."""

from contextlib import suppress
from typing import Any

from statesearch.analysis.count import count_with
from statesearch.core.errors import RuleError
from statesearch.core.options import make_options
from statesearch.core.values import clearly_less
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.search.signals import Disagreement
from statesearch.tools.check.agreement import Probe, contrast
from statesearch.tools.check.findings import Finding

_PROVED = ("optimal", "infeasible")
_ADVICE = (
    "The rules loop over a set, and each engine has its own order for that. "
    "If a result depends on the order, take `sorted(...)` of the set"
)


class _WitnessedProbe(Probe):
    witnessed = True


def is_unordered(rules: Rules, strategy: str, node_limit: int, seconds: float) -> bool:
    """Does this search loop over a set when it is compiled? Raises `CompileError`."""
    probe = Probe(rules, engine="compiled", strategy=strategy, node_limit=node_limit, time_limit=seconds)
    with suppress(RuleError, Disagreement):  # the comparison meets it again
        probe.run()
    return bool(getattr(probe.solver.driver.engine, "unordered", False))


def compare_verdicts(
    rules: Rules, strategy: str, node_limit: int, seconds: float
) -> tuple[str, Finding | None]:
    """What was compared, and how the engines differ. Only what is proved holds in every order."""
    options = {"strategy": strategy, "node_limit": node_limit, "time_limit": seconds}
    python = Probe(rules, engine="python", **options).outcome()
    try:
        compiled = _WitnessedProbe(rules, engine="compiled", **options).outcome()
    except Disagreement as error:
        return strategy, Finding("engines", f"{error}\n{_ADVICE}")
    clash = _refutes(rules, python, compiled) or _refutes(rules, compiled, python)
    words = contrast(python, compiled, ("status", "value")) if clash else ""
    proved = python["status"] in _PROVED and compiled["status"] in _PROVED
    return f"{'the verdict' if proved else 'a sample'} of {strategy}", _finding(strategy, words)


def _refutes(rules: Rules, finder: dict[str, Any], prover: dict[str, Any]) -> bool:
    """Has one search a solution that the other ruled out? Two best paths may round their sums differently."""
    if finder["value"] is None or prover["status"] not in _PROVED:
        return False
    return prover["value"] is None or clearly_less(rules.sign * finder["value"], rules.sign * prover["value"])


def compare_counts(rules: Rules, node_limit: int, seconds: float) -> tuple[str, Finding | None]:
    """What was compared and how the engines differ, in a sweep of all states if the limits allow one."""
    limits = {"max_depth": rules.max_depth, "node_limit": node_limit, "time_limit": seconds}
    counts = []
    for engine in ("python", "compiled"):
        try:
            census = count_with(rules.problem, make_options(limits, {"engine": engine}), Session(), False)
        except Disagreement as error:
            return "count", Finding("engines", f"{error}\n{_ADVICE}")
        if not census.complete:
            return "", None
        counts.append(vars(census))
    python, compiled = counts
    words = contrast(python, compiled, ("states", "goals", "dead_ends"))
    return f"the count of {python['states']:,}", _finding("count", words)


def _finding(work: str, difference: str) -> Finding | None:
    message = f"the engines disagree at the end of {work}: {difference}. {_ADVICE}"
    return Finding("engines", message) if difference else None
