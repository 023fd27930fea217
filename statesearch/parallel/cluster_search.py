"""One depth-first search on a cluster. A result counts only here, when it is collected, so a task that
Dask runs again after a worker's death is neither lost nor counted twice."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

from statesearch.core.options import Options
from statesearch.core.values import INFINITY, less
from statesearch.interpreted.engine import PythonEngine
from statesearch.parallel.cluster import Cluster, ClusterLost
from statesearch.parallel.cluster_tasks import Task, TaskResult, search_subtrees
from statesearch.parallel.numbering import Numbering
from statesearch.parallel.shipping import pack
from statesearch.search.loops import DepthFirstPlan, Incumbent, Ledger, PassReport, Stopped, Subtree
from statesearch.search.rules import Rules

_SHORT_TASK, _LONG_TASK = 0.05, 0.5  # a task costs Dask some milliseconds, and cannot be interrupted


class ClusterSearch:
    def __init__(self, engine: "ClusterEngine", plan: DepthFirstPlan, ledger: Ledger) -> None:
        self.engine, self.plan, self.ledger = engine, plan, ledger
        self.queue = deque([Subtree((), -INFINITY)])
        self.out: dict[Any, Task] = {}
        self.report = PassReport()
        self.stored = self.bytes = 0

    def advance(self, until: int) -> bool:
        """Tasks outlast the driver's slices, so only the node limit itself is held to."""
        ledger = self.ledger
        try:
            self._send()
            for future, result in self.engine.cluster.collect(list(self.out), 0.1):
                if not isinstance(result, TaskResult):
                    raise ClusterLost("one part of the search killed every worker that ran it")
                del self.out[future]
                self._absorb(result)
        except ClusterLost as error:
            self.engine.note(f"Stopped early: {error}.")
            raise Stopped("cluster_lost") from None
        settled = self.plan.prune and ledger.meets_lower_bound
        return settled or self.report.gave_up or not (self.queue or self.out)

    def _send(self) -> None:
        engine, ledger, limit = self.engine, self.ledger, self.engine.options.node_limit
        places = 2 * engine.cluster.threads()
        while self.queue and (free := places - len(self.out)) > 0:
            quota = None
            if limit is not None:
                promised = sum(task.options.node_limit or 0 for task in self.out.values())
                if not (quota := -((ledger.expanded + promised - limit) // free)):
                    return
            subtrees = list(islice(self.queue, min(200, -(-len(self.queue) // free))))
            time_left = max(0, ledger.deadline - perf_counter())
            seconds = min(time_left / 2, _SHORT_TASK if len(self.queue) < free - 1 else _LONG_TASK)
            options = engine.options.replace(
                node_limit=quota, time_limit=time_left + 1 if time_left < INFINITY else None
            )
            task = Task(options, self.plan, subtrees, ledger.best.cost, ledger.lower_bound, seconds)
            self.out[engine.cluster.submit(search_subtrees, engine.packed, task)] = task
            for _ in subtrees:  # only now, or a failure to send would drop them from the frontier
                self.queue.popleft()

    def _absorb(self, result: TaskResult) -> None:
        ledger = self.ledger
        self.queue += result.left
        self.report.absorb(result.report)
        ledger.expanded += result.expanded
        ledger.generated += result.generated
        self.stored, self.bytes = max(self.stored, result.stored), max(self.bytes, result.bytes)
        if result.best and less(result.best[0], ledger.best.cost):
            ledger.best = Incumbent(
                result.best[0], partial(Numbering(self.engine.rules).indices, result.best[1])
            )
        if result.is_inconsistent:
            ledger.suspects.add(self.engine.rules.root, 0)
        if result.engine == "compiled":
            self.engine.name = result.engine
        for note in result.notes:
            self.engine.note(note)
        if result.reason == "memory_limit":
            raise Stopped(result.reason)

    def frontier(self) -> float:
        subtrees = [*self.queue, *(subtree for task in self.out.values() for subtree in task.subtrees)]
        return min((subtree.f_value for subtree in subtrees), default=INFINITY)

    def close(self) -> None:
        while self.out:
            self.out.popitem()[0].release()


class ClusterEngine(PythonEngine):
    """Runs depth-first loops on a cluster. Its name is that of the engine that the workers ran."""

    def __init__(self, rules: Rules, options: Options, note: Callable[[str], None]) -> None:
        super().__init__(rules)
        self.options, self.note = options.serial().replace(max_depth=rules.max_depth), note
        self.packed = pack(rules.problem)
        self.connect = partial(Cluster, options)
        self._cluster: Cluster | None = self.connect()

    @property
    def cluster(self) -> Cluster:
        """The connection, which is made again if a search is repeated after its end."""
        self._cluster = self._cluster or self.connect()
        return self._cluster

    def depth_first(self, plan: DepthFirstPlan, ledger: Ledger) -> ClusterSearch:
        return ClusterSearch(self, plan, ledger)

    def in_python(self) -> "ClusterEngine":
        self.name, self.options = "python", self.options.replace(engine="python")
        return self

    def close(self) -> None:
        if self._cluster:
            self._cluster.close()
        self._cluster = None
