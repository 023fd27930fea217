"""Running every strategy that applies, under the same limits."""

from collections.abc import Iterator
from html import escape
from typing import Any

from statesearch.core.errors import CompileError, InputError
from statesearch.core.options import Options
from statesearch.core.problem import Problem, S
from statesearch.core.result import Result, displayed
from statesearch.core.starts import rooted
from statesearch.run.session import Session
from statesearch.run.solver import options_for
from statesearch.run.switcher import PATIENCE
from statesearch.search.rules import Rules
from statesearch.search.strategies import STRATEGIES
from statesearch.solving.solve import solve_with

COMPARE_OPTIONS = ("engine", "weight", "beam_width", "max_depth", "time_limit", "node_limit", "memory_limit")
DEFAULT_SECONDS = 5.0
"""For each strategy, when no limit is given: `dfs` would never end on most puzzles."""


class Comparison(list[Result[S]]):
    """A result for each strategy. Printed, it is the command's table, with the paths."""

    def __str__(self) -> str:
        return displayed("comparison_text", self)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def compare(problem: Problem[S], **options: Any) -> Comparison[S]:
    """Run every strategy that applies, under the same limits (by default, 5 seconds each)."""
    for name in options.keys() - set(COMPARE_OPTIONS):
        raise InputError(f"compare has no option '{name}'; choose from {', '.join(COMPARE_OPTIONS)}")
    return Comparison(compare_with(problem, options_for(problem, options), Session()))


def compare_with(problem: Problem[Any], options: Options, session: Session) -> Iterator[Result[Any]]:
    """A result for each strategy. All run on one engine, so that their times can be compared."""
    rules = Rules(*rooted(problem, options.max_depth))
    if options.time_limit is None and options.node_limit is None:
        options = options.replace(time_limit=DEFAULT_SECONDS)
    runs = [options.replace(strategy=name) for name, each in STRATEGIES.items() if not each.objection(rules)]
    engine = options.engine
    if engine == "auto":
        if quick := _all_quick_in_python(problem, runs):
            yield from quick
            return
        engine = "compiled"
    for run in runs:
        try:
            result = solve_with(problem, run.replace(engine=engine), session)
        except CompileError as error:
            if options.engine != "auto":
                raise
            if session.notice:
                session.notice(f"Searching in Python: {error}")
            engine = "python"
            result = solve_with(problem, run.replace(engine=engine), session)
        yield result
        if result.stop_reason == "interrupted":
            return


def _all_quick_in_python(problem: Problem[Any], runs: list[Options]) -> list[Result[Any]]:
    results = []
    for run in runs:
        limit = PATIENCE if run.time_limit is None else min(PATIENCE, run.time_limit)
        results.append(solve_with(problem, run.replace(engine="python", time_limit=limit), Session()))
        if results[-1].stop_reason == "interrupted":
            break
        if results[-1].stop_reason == "time_limit":
            return []
    return results
