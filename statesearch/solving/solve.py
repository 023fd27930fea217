"""`solve` and `solutions`: from a problem and options to a verdict."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any

from statesearch.analysis.optimal_paths import with_all_optimal
from statesearch.core.errors import InputError, brief
from statesearch.core.options import Options
from statesearch.core.problem import Problem, S, game_of
from statesearch.core.result import Result
from statesearch.core.starts import rooted, without_root
from statesearch.run.session import Progress, Session
from statesearch.run.solver import Solver, options_for
from statesearch.search.rules import Rules

Callback = Callable[[Progress], object] | None


def solve(problem: Problem[S], *, progress: Callback = None, **options: Any) -> Result[S]:
    """Search, and report what was found and what was proved. The options are the command line's.

    `progress` is called a few times a second with the counts so far. If it returns true, the search stops.
    """
    return without_root(_solver(problem, options_for(problem, options), Session(), progress).solve())


def solutions(
    problem: Problem[S], *, progress: Callback = None, **options: Any
) -> Generator[Result[S], None, Result[S]]:
    """Yield each solution that improves on the last, as it is found.

    One that is proved best at once is `optimal`, the others are `feasible`. The generator's return value is
    the final verdict.
    """
    solver = _solver(problem, options_for(problem, options), Session(), progress, eager=True)
    return _each_without_root(solver.improvements())


def _each_without_root(
    results: Generator[Result[S], None, Result[S]],
) -> Generator[Result[S], None, Result[S]]:
    with closing(results):
        while True:
            try:
                result = next(results)
            except StopIteration as end:
                return without_root(end.value)
            yield without_root(result)


def solve_with(problem: Problem[S], options: Options, session: Session) -> Result[S]:
    return without_root(_solver(problem, options, session).solve())


def _solver(
    problem: Problem[S], options: Options, session: Session, progress: Callback = None, eager: bool = False
) -> Solver[S]:
    if not (progress is None or callable(progress)):
        raise InputError(f"`progress` must be a function of one argument, not {brief(progress)}")
    problem, amend = (game_of(problem), with_all_optimal) if options.all_optimal else (problem, None)
    rules = Rules(*rooted(problem, options.max_depth))
    solver: Solver[S] = Solver(rules, options, session, eager, amend)
    driver = solver.driver
    driver.should_stop = progress
    if driver.options.cluster:
        from statesearch.parallel.cluster_search import ClusterEngine

        driver.switcher.use(ClusterEngine(rules, driver.options, partial(driver.note, urgent=True)))
    return solver
