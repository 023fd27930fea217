"""A file's instances on a cluster."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace as with_options

from statesearch.core.errors import StateSearchError
from statesearch.core.options import Options
from statesearch.run.cluster import Cluster
from statesearch.run.cluster_tasks import worker_session
from statesearch.run.driver import Progress, Session
from statesearch.run.parcel import Parcel
from statesearch.run.report import Report, run_problem
from statesearch.spec.loading import Entry


def solve_instance(parcel: Parcel, name: str, options: Options) -> Report:
    return run_problem(parcel.open, name, options, worker_session)


def run_on_cluster(entries: Sequence[Entry], options: Options, session: Session) -> Iterator[Report]:
    """A task for each instance; the reports in the order of the instances."""
    cluster, alone = Cluster(options), with_options(options, cluster=None, workers=1)
    unsent, sent = deque(entries), deque[Any]()
    try:
        while unsent or sent:
            while unsent and len(sent) < 32 * cluster.threads():
                entry = unsent.popleft()
                try:
                    sent.append(cluster.submit(solve_instance, Parcel.of(entry.build()), entry.name, alone))
                except StateSearchError as error:
                    sent.append(Report.of_error(entry.name, error))
            if isinstance(sent[0], Report):
                yield sent.popleft()
            elif ended := cluster.collect([sent[0]], 0.2):
                sent[0] = ended[0][1]
            elif (threads := cluster.threads()) and session.progress:
                session.progress(Progress(f"searching on {threads} workers"))
    finally:
        cluster.close()
