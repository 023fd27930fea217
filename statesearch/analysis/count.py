"""`count`: how many states can be reached, and how far away they are."""

from dataclasses import dataclass, field, fields
from typing import Any

from statesearch.analysis.optimal_paths import with_all_optimal
from statesearch.core.errors import InputError
from statesearch.core.options import Options
from statesearch.core.problem import Problem, game_of, origin_of, overrides
from statesearch.core.result import StopReason
from statesearch.core.snapshot import unwrapped
from statesearch.core.starts import Rooted, rooted
from statesearch.run.driver import Driver
from statesearch.run.session import Session
from statesearch.run.single_loop import run_loop
from statesearch.run.solver import Solver, options_for
from statesearch.search.loops import SweepLoop, SweepPlan, Tally
from statesearch.search.rules import Rules
from statesearch.search.suspicions import require_equality, require_goal_like_states

COUNT_OPTIONS = ("engine", "max_depth", "time_limit", "node_limit", "memory_limit", "workers")


@dataclass(frozen=True)
class Census:
    """What a sweep found. If it is not `complete`, each figure is a lower bound."""

    name: str
    states: int
    per_depth: list[int]
    goals: int
    dead_ends: int
    """States that are not goals and have no moves."""
    complete: bool
    stop_reason: StopReason
    canonical: bool
    """The figures count classes of states with equal futures."""
    max_depth: int | None
    optimal_paths: int | None
    note: str
    engine: str
    seconds: float
    compile_seconds: float
    peak_bytes: int
    farthest: Any = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {key.name: getattr(self, key.name) for key in fields(self)} | {"farthest": repr(self.farthest)}


def count(problem: Problem[Any], paths: bool = False, **options: Any) -> Census:
    """Sweep every reachable state, under the limits of `solve`. With `paths`, count the best solutions."""
    for name in options.keys() - set(COUNT_OPTIONS):
        raise InputError(f"count has no option '{name}'; choose from {', '.join(COUNT_OPTIONS)}")
    return count_with(problem, options_for(problem, options), Session(), paths)


def count_with(problem: Problem[Any], options: Options, session: Session, paths: bool) -> Census:
    options = Options(**{name: getattr(options, name) for name in COUNT_OPTIONS})
    game, max_depth = rooted(game_of(problem), options.max_depth)
    has_root = isinstance(game, Rooted)
    is_aimless = isinstance(game, Problem) and game.sense == "minimize" and not overrides(game, "is_goal")
    rules = Rules(game, max_depth, without=["goal"] if is_aimless and not paths else [])
    require_equality(rules)
    driver = Driver(rules, options, session)
    tally = Tally([1], 0, 0, rules.root)

    def keep_tally(loop: SweepLoop) -> None:
        nonlocal tally
        tally = loop.tally()

    plan = SweepPlan(paths)
    reason = run_loop(driver, "counting", lambda: driver.engine.sweep(plan, driver.ledger), keep_tally)
    if reason == "complete":
        driver.conclude_spot_checks()
        if not tally.goals:
            require_goal_like_states(rules)
    complete, optimal_paths, seconds = reason == "complete", tally.optimal_paths, driver.seconds
    if paths and complete and optimal_paths is None:
        solver = Solver[Any](rules, options.after(seconds), session)
        result = with_all_optimal(solver.solve(), solver.driver, listed=0)
        optimal_paths, reason, seconds = result.optimal_paths, result.stop_reason, seconds + result.seconds
    if paths and optimal_paths is None:
        driver.note("The best solutions were not counted, because the search was stopped.")
    if rules.canonical:
        driver.note("The problem has `canonical`, so these are classes of states, not single states.")
    return Census(
        name=origin_of(problem).name,
        states=sum(tally.per_depth[has_root:]),
        per_depth=tally.per_depth[has_root:],
        goals=tally.goals,
        dead_ends=tally.dead_ends,
        complete=complete,
        stop_reason=reason,
        canonical=rules.canonical is not None,
        max_depth=rules.max_depth and rules.max_depth - has_root,
        optimal_paths=optimal_paths,
        note="\n".join(driver.notes),
        engine=driver.engine.name,
        seconds=seconds,
        compile_seconds=driver.clock.compile_seconds,
        peak_bytes=driver.peak_bytes,
        farthest=unwrapped(tally.farthest),
    )
