"""A file's instances on a cluster.

When a worker dies, Dask blames every task that it had been sent, begun or not. So each task keeps its own
count on the scheduler, of the runs that began and never ended.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import uuid4

from statesearch.core.errors import StateSearchError
from statesearch.core.options import Options
from statesearch.core.values import show
from statesearch.parallel.cluster import Cluster, ClusterLost
from statesearch.parallel.cluster_worker import seated, worker_session
from statesearch.parallel.shipping import pack, unpack
from statesearch.run.report import Report, Runner
from statesearch.run.session import Progress, Session
from statesearch.spec.loading import Entry

_TOPIC = "statesearch"
_MOST_DEATHS = 2  # the first may be chance, or another thread's doing; the second run has a worker to itself
_MOST_SENDINGS = 10


class _Job(NamedTuple):
    batch: str
    number: int
    name: str
    packed: bytes


def solve_instance(run: Runner, job: _Job, options: Options) -> Report | None:
    """None if the instance kills the workers that run it."""
    from distributed import get_client, get_worker

    worker, client, key = get_worker(), get_client(), [job.batch, str(job.number)]
    task, told = worker.state.tasks[worker.get_current_task()], None

    def on_progress(progress: Progress) -> None:
        nonlocal told
        if task.state == "cancelled":  # Dask itself never interrupts a running task
            raise KeyboardInterrupt
        if progress.value not in (None, told):
            told = progress.value
            worker.log_event(_TOPIC, (job.batch, job.number, show(told)))

    deaths = client.get_metadata(key, default=0)
    if deaths >= _MOST_DEATHS:
        return None
    with seated(options, alone=deaths > 0) as options:
        client.set_metadata(key, deaths + 1)
        report = run(
            lambda: unpack(job.packed), job.name, options, replace(worker_session, progress=on_progress)
        )
        if task.state != "cancelled":  # or the batch has ended, and dropped its counts
            client.set_metadata(key, deaths)
    return report


@dataclass
class _Slot:
    name: str
    job: _Job | None = None
    report: Report | None = None
    sendings: int = 0


class _Batch:
    def __init__(self, run: Runner, entries: Sequence[Entry], options: Options) -> None:
        self.run, self.options, self.key = run, options.serial(), f"{_TOPIC}-{uuid4().hex}"
        self.unsent, self.slots = deque(enumerate(entries)), deque[_Slot]()
        self.out: dict[Any, _Slot] = {}
        self.best_so_far: dict[int, str] = {}
        self.cluster = Cluster(options)

    def hear(self, event: tuple[float, tuple[str, int, str]]) -> None:
        batch, number, value = event[1]
        if batch == self.key:
            self.best_so_far[number] = value

    def fill(self) -> None:
        while self.unsent and len(self.out) < 32 * self.cluster.threads():
            number, entry = self.unsent.popleft()
            self.slots.append(slot := _Slot(entry.name))
            try:
                slot.job = _Job(self.key, number, entry.name, pack(entry.build()))
            except StateSearchError as error:
                slot.report = Report.of_error(entry.name, error)
            else:
                self._send(slot)

    def _send(self, slot: _Slot) -> None:
        slot.sendings += 1
        self.out[self.cluster.submit(solve_instance, self.run, slot.job, self.options)] = slot

    def collect(self, seconds: float) -> None:
        """Results are fetched as they come, in any order, since a worker takes its own with it."""
        for future, result in self.cluster.collect(list(self.out), seconds):
            slot = self.out.pop(future)
            if isinstance(result, Report):
                slot.job, slot.report = None, result
            elif result and slot.sendings < _MOST_SENDINGS:  # Dask gave up on it, perhaps for another's fault
                self._send(slot)
            else:
                self._fail(
                    slot, "the workers that ran this instance died; it may need more memory than they have"
                )

    def _fail(self, slot: _Slot, why: str) -> None:
        if value := slot.job and self.best_so_far.get(slot.job.number):
            why += f"; its best value so far was {value}"
        slot.report = Report.of_error(slot.name, StateSearchError(why))

    def fail_the_rest(self, why: str) -> None:
        self.slots += (_Slot(entry.name) for _, entry in self.unsent)
        self.unsent.clear()
        for slot in self.slots:
            if not slot.report:
                self._fail(slot, why)


def run_on_cluster(
    run: Runner, entries: Sequence[Entry], options: Options, session: Session
) -> Iterator[Report]:
    """A task for each instance; the reports in the order of the instances."""
    batch = _Batch(run, entries, options)
    cluster, slots = batch.cluster, batch.slots
    try:
        cluster.listen(_TOPIC, batch.hear)
        while batch.unsent or slots:
            try:
                batch.fill()
                batch.collect(0.2)
                if batch.out and (threads := cluster.threads()) and session.progress:
                    session.progress(Progress(f"searching on {threads} workers"))
            except ClusterLost as error:
                batch.fail_the_rest(str(error))
            while slots and (report := slots[0].report):
                slots.popleft()
                yield report
    except KeyboardInterrupt:
        with suppress(StateSearchError):
            batch.collect(0.01)
        yield from filter(None, (slot.report for slot in slots))
        raise
    finally:
        cluster.forget(batch.key)
        cluster.close()
