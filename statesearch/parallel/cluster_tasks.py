"""What runs on a Dask worker. A task depends on its arguments alone, so running it twice does no harm."""

from dataclasses import dataclass, field, replace
from time import perf_counter

from statesearch.core.options import Options
from statesearch.core.result import StopReason
from statesearch.core.values import INFINITY, less
from statesearch.parallel.cluster_worker import seated, worker_session
from statesearch.parallel.numbering import Numbering
from statesearch.parallel.shipping import unpack
from statesearch.run.driver import Driver
from statesearch.run.single_loop import run_loop
from statesearch.search.loops import DepthFirstPlan, Incumbent, Ledger, PassReport, SplittableLoop, Subtree
from statesearch.search.rules import Rules


@dataclass(frozen=True)
class Task:
    options: Options
    plan: DepthFirstPlan
    subtrees: list[Subtree]
    """Here and in the result, paths are given as ranks."""
    best: float
    lower_bound: float
    seconds: float
    """After about this long, hand back what is left."""


@dataclass
class TaskResult:
    left: list[Subtree]
    report: PassReport = field(default_factory=PassReport)
    best: tuple[float, list[int]] | None = None
    reason: StopReason = "complete"
    expanded: int = 0
    generated: int = 0
    stored: int = 0
    bytes: int = 0
    is_inconsistent: bool = False
    """Whether the bound proved so."""
    engine: str = ""
    notes: list[str] = field(default_factory=list)


class _TaskLoop:
    """One loop taken through a task's subtrees, until its time is up."""

    def __init__(self, loop: SplittableLoop, task: Task, ledger: Ledger, numbering: Numbering) -> None:
        self.loop, self.task, self.plan, self.ledger, self.numbering = (
            loop,
            task,
            task.plan,
            ledger,
            numbering,
        )
        self.waiting = task.subtrees[::-1]
        self.current: Subtree | None = None
        self.started_at = 0
        self.end = perf_counter() + task.seconds

    def advance(self, until: int) -> bool:
        loop, ledger = self.loop, self.ledger
        while self.current or self.waiting:
            if not self.current:
                self.current, self.started_at = self.waiting.pop(), ledger.expanded
                loop.start(tuple(self.numbering.indices(self.current.indices)), self.current.breaks_ties)
            if not loop.advance(until):
                # Handing back a deep or wide stack would cost more than the work done so far.
                return perf_counter() > self.end and 4 * ledger.generated > loop.stack_size**2
            self.current = None
            if loop.report.gave_up or (self.plan.prune and ledger.meets_lower_bound):
                break
        return True

    def left(self) -> list[Subtree]:
        if not self.current:
            return self.waiting[::-1]
        begun = self.ledger.expanded > self.started_at
        ranked = (
            left._replace(indices=tuple(self.numbering.ranks(left.indices))) for left in self.loop.leftovers()
        )
        return [*(ranked if begun else [self.current]), *self.waiting[::-1]]

    def frontier(self) -> float:
        return -INFINITY

    def close(self) -> None:
        self.loop.close()

    @property
    def stored(self) -> int:
        return self.loop.stored

    @property
    def bytes(self) -> int:
        return self.loop.bytes


def search_subtrees(packed: bytes, task: Task) -> TaskResult:
    with seated(task.options) as options:
        return _search(packed, replace(task, options=options))


def _search(packed: bytes, task: Task) -> TaskResult:
    driver = Driver(Rules(unpack(packed), task.options.max_depth), task.options, worker_session)
    result, numbering = TaskResult(task.subtrees), Numbering(driver.rules)

    def start() -> _TaskLoop:
        ledger = driver.ledger
        ledger.best, ledger.lower_bound = Incumbent(task.best, list), task.lower_bound
        loop: SplittableLoop = driver.engine.depth_first(task.plan, ledger)  # type: ignore[assignment]
        return _TaskLoop(loop, task, ledger, numbering)

    def hand_back(ended: _TaskLoop) -> None:
        result.left, result.report = ended.left(), ended.loop.report

    result.reason = run_loop(driver, "searching", start, hand_back)
    if task.options.engine == "auto" and (error := worker_session.distrusted.get(type(driver.rules.problem))):
        raise error  # earlier tasks may have been wrong too, so the whole search starts again
    if less(driver.best.cost, task.best):
        result.best = driver.best.cost, numbering.ranks(driver.best.indices())
    result.expanded, result.generated = driver.ledger.expanded, driver.ledger.generated
    result.stored, result.bytes = driver.stored, driver.peak_bytes
    result.engine, result.notes = driver.engine.name, driver.notes
    result.is_inconsistent = bool(driver.suspects.states)
    return result
