"""The connection to a Dask cluster. Dask schedules, and reruns what a dead worker had."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from time import perf_counter
from typing import Any

import psutil

from statesearch.core.errors import InputError, StateSearchError
from statesearch.core.options import Options, usable_cores
from statesearch.core.values import INFINITY
from statesearch.parallel.signals import children_deaf_to_ctrl_c, children_with_safe_path
from statesearch.run.memory import SAFE_SHARE, default_limit

try:
    import cryptography  # noqa: F401  (for the certificate of a local cluster)
    import distributed
except ImportError:
    raise InputError('--cluster needs Dask: in the project\'s folder, run pip install ".[cluster]"') from None

CONNECT_SECONDS = 3
WORKERLESS_SECONDS = 30
SILENT_SECONDS = 30
_LEAST_LOCAL_BYTES = 1 << 30


class ClusterLost(StateSearchError):
    """No more work can be done there. What has been collected still holds."""


class Cluster:
    def __init__(self, options: Options) -> None:
        self._stack = ExitStack()
        self._staffed = perf_counter()
        self._threads = (0, -INFINITY)
        self._is_lost = False
        address: Any = options.cluster
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its failures reach us as exceptions
        try:
            if address == "local":
                self._stack.enter_context(children_with_safe_path())  # for as long as workers may restart
                with children_deaf_to_ctrl_c():
                    address = self._stack.enter_context(_local_cluster(options))
                    self._stack.callback(_kill_workers_soon, address)
            self.client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            self._stack.close()
            reason = "nothing answers there" if isinstance(error, OSError) else str(error)
            raise InputError(f"cannot reach a Dask scheduler at {options.cluster}: {reason}") from None
        except KeyboardInterrupt:
            self._stack.close()
            raise
        self._stack.callback(self.client.close, timeout=CONNECT_SECONDS)
        self.listen("all", self._on_event)

    def _on_event(self, event: tuple[float, Any]) -> None:
        """A worker that an instance kills may come and go between two counts."""
        if isinstance(event[1], dict) and event[1].get("action") == "add-worker":
            self._staffed = perf_counter()

    def threads(self) -> int:
        """How many tasks can run at once. Workers may come and go."""
        if perf_counter() > self._threads[1] + 1:
            with self._translated():
                threads = self.client.nthreads(callback_timeout=SILENT_SECONDS)
            self._threads = sum(threads.values()), perf_counter()
            if self._threads[0]:
                self._staffed = perf_counter()
            elif perf_counter() > self._staffed + WORKERLESS_SECONDS:
                raise ClusterLost(f"the cluster has had no workers for {WORKERLESS_SECONDS} seconds")
        return max(1, self._threads[0])

    def submit(self, *call: Any) -> Any:
        with self._translated():
            return self.client.submit(_unchained, *call, pure=False)

    def collect(self, futures: list[Any], seconds: float) -> Iterator[tuple[Any, Any]]:
        """The futures that end within this time, each with its result, or with Dask's `KilledWorker`."""
        if not futures:
            return
        with self._translated(), self.client.as_current(), suppress(TimeoutError):
            distributed.wait(futures, seconds, "FIRST_COMPLETED")
        for future in filter(distributed.Future.done, futures):
            with self._translated():
                try:
                    result = future.result(timeout=1)
                except TimeoutError:
                    continue  # its worker has died with it since
                except distributed.KilledWorker as error:
                    result = error
            # Left to the garbage collector, it would stay wanted, and be run again if its worker died.
            future.release()
            yield future, result

    def listen(self, topic: str, hear: Callable[[Any], None]) -> None:
        with self._translated():
            self.client.subscribe_topic(topic, hear)
        self._stack.callback(self._stop_listening, topic)

    def _stop_listening(self, topic: str) -> None:
        """Or the scheduler would log its failure to tell us that we have left."""
        with suppress(StateSearchError), self._translated():
            self.client.unsubscribe_topic(topic)

    def forget(self, key: str) -> None:
        """Drop what tasks have noted on the scheduler under this key."""
        if not self._is_lost:
            with suppress(StateSearchError), self._translated():
                note = self.client.scheduler.set_metadata
                self.client.sync(note, keys=[key], value={}, callback_timeout=1)

    def close(self) -> None:
        with suppress(OSError):  # a scheduler that is gone does not answer the goodbye
            self._stack.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except StateSearchError:
            raise
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self.client.status != "running":
                self._is_lost = True
                raise ClusterLost("the connection to the cluster was lost") from error
            what = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            raise StateSearchError(
                f"the cluster failed ({what}); is the same statesearch on every worker?"
            ) from error


def _unchained(function: Any, *arguments: Any) -> Any:
    """Dask sends an error with its causes, and those may hold what cannot be pickled."""
    try:
        return function(*arguments)
    except StateSearchError as error:
        error.__cause__ = error.__context__ = None
        raise


class _WithoutHttp:
    """Dask has no setting for this. Its pages would admit any local user."""

    def start_http_server(self, *_: Any, **__: Any) -> None:
        pass


class _Scheduler(_WithoutHttp, distributed.Scheduler):  # type: ignore[misc]
    pass


class _Worker(_WithoutHttp, distributed.Worker):  # type: ignore[misc]
    pass


def _local_cluster(options: Options) -> Any:
    """Only a process with this run's certificate can connect."""
    workers = usable_cores() if options.workers == 1 else options.cores
    share = max(int(default_limit() / SAFE_SHARE / workers), _LEAST_LOCAL_BYTES)
    dask: Any = distributed
    security = dask.Security.temporary()
    common = {"host": "127.0.0.1", "protocol": "tls", "security": security, "dashboard": False}
    limit = 0 if options.memory_limit else share
    worker = {"worker_class": _Worker, "nthreads": 1, "memory_limit": limit, "silence_logs": logging.CRITICAL}
    return dask.SpecCluster(
        scheduler={"cls": _Scheduler, "options": common | {"port": 0}},
        workers={number: {"cls": dask.Nanny, "options": common | worker} for number in range(workers)},
        security=security,
        silence_logs=logging.CRITICAL,
    )


def _kill_workers_soon(local: Any) -> None:
    """Dask waits seconds for a busy worker to close, and nothing that it holds is wanted any more."""
    processes = [psutil.Process(nanny.pid) for nanny in local.workers.values() if nanny.pid]

    def kill() -> None:
        for process in processes:
            with suppress(psutil.Error):
                process.kill()

    timer = threading.Timer(0.2, kill)
    timer.daemon = True
    timer.start()
