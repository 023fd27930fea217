"""`solve` and `solutions`: from a problem and options to a verdict."""

from collections.abc import Generator
from functools import partial
from typing import Any

from statesearch.analysis.optimal_paths import with_all_optimal
from statesearch.core.options import Options
from statesearch.core.problem import Problem, S, game_of
from statesearch.core.result import Result
from statesearch.run.session import Session
from statesearch.run.solver import Solver, options_for
from statesearch.search.rules import Rules


def solve(problem: Problem[S], **options: Any) -> Result[S]:
    """Search, and report what was found and what was proved. The options are the command line's."""
    return solve_with(problem, options_for(problem, options), Session())


def solutions(problem: Problem[S], **options: Any) -> Generator[Result[S], None, Result[S]]:
    """Yield each solution that improves on the last, as it is found.

    One that is proved best at once is `optimal`, the others are `feasible`. The generator's return value is
    the final verdict.
    """
    return _solver(problem, options_for(problem, options), Session(), eager=True).improvements()


def solve_with(problem: Problem[S], options: Options, session: Session) -> Result[S]:
    return _solver(problem, options, session).solve()


def _solver(problem: Problem[S], options: Options, session: Session, eager: bool = False) -> Solver[S]:
    problem, amend = (game_of(problem), with_all_optimal) if options.all_optimal else (problem, None)
    rules = Rules(problem, options.max_depth)
    solver = Solver[S](rules, options, session, eager, amend)
    driver = solver.driver
    if driver.options.cluster:
        from statesearch.parallel.cluster_search import ClusterEngine

        driver.switcher.use(ClusterEngine(rules, driver.options, partial(driver.note, urgent=True)))
    return solver
