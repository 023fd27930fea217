"""Spreading a file's instances over the cores, a process each, so that the Python engine gains too."""

import _thread
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures import wait as wait_for
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any

from statesearch.core.errors import StateSearchError
from statesearch.core.options import Options
from statesearch.parallel.signals import (
    children_deaf_to_ctrl_c,
    children_with_safe_path,
    descendants,
    end_descendants,
)
from statesearch.run.report import Report, Runner
from statesearch.run.session import Progress, Session
from statesearch.spec.loading import Entry, Loader, Request

_LAST_WORDS = 0.5  # seconds that a worker has after Ctrl-C to hand in its best so far
_DIED = "the process that ran this instance died; it may have run out of memory"
_MOST_PROCESSES = 61 if sys.platform == "win32" else sys.maxsize  # Windows cannot wait for more


@dataclass
class _Worker:
    entries: dict[int, Entry] = field(default_factory=dict)
    session: Session = field(default_factory=Session)
    stopping: bool = False
    searching: bool = False


_worker = _Worker()


def _start(request: Request, workers: int, lifeline: Connection) -> None:
    def on_signal(*_: Any) -> None:
        if _worker.stopping and _worker.searching:
            _worker.searching = False
            raise KeyboardInterrupt

    def watch() -> None:
        wait([lifeline])  # it closes on Ctrl-C, and also if the parent is killed
        _worker.stopping = True
        _thread.interrupt_main()
        time.sleep(_LAST_WORDS)
        end_descendants()  # the interrupt does not wake a thread that waits for a child
        os._exit(0)

    signal.signal(signal.SIGINT, on_signal)
    threading.Thread(target=watch, daemon=True).start()
    _worker.session.memory_share = 1 / workers
    _worker.entries = {entry.number: entry for entry in Loader(request).entries()}


def _run(run: Runner, number: int, options: Options) -> Report | None:
    entry = _worker.entries[number]
    try:
        _worker.searching = True
        return None if _worker.stopping else run(entry.build, entry.name, options, _worker.session)
    except KeyboardInterrupt:
        return None
    finally:
        _worker.searching = False


class _Pool:
    """Processes that take instances in order. If one of them dies, they all end."""

    def __init__(self, workers: int, sharers: int, request: Request) -> None:
        context = multiprocessing.get_context("spawn")
        theirs, self._lifeline = context.Pipe(duplex=False)
        self.executor = ProcessPoolExecutor(workers, context, _start, (request, sharers, theirs))

    def close(self) -> None:
        self._lifeline.close()
        self.executor.shutdown(cancel_futures=True)


def _has_report(future: Future[Report | None]) -> bool:
    return future.done() and not future.cancelled() and not future.exception()


def run_in_processes(
    run: Runner, entries: Sequence[Entry], options: Options, session: Session
) -> Iterator[Report]:
    """The reports in the order of the instances. One that kills its process, also when alone, is an error."""
    workers = min(options.cores, len(entries), _MOST_PROCESSES)
    share = options.memory_bytes and max(1, options.memory_bytes // workers)
    options = options.serial().replace(memory_limit=share)
    waiting, pools = deque(entries), list[_Pool]()
    futures: dict[int, Future[Report | None]] = {}

    def start(chosen: Sequence[Entry]) -> None:
        while pools:
            pools.pop().close()
        with children_with_safe_path(), children_deaf_to_ctrl_c(), suppress(BrokenProcessPool):
            pools.append(pool := _Pool(min(workers, len(chosen)), workers, entries[0].loader.request))
            for entry in chosen:
                futures[entry.number] = pool.executor.submit(_run, run, entry.number, options)

    def has_ended_well(entry: Entry) -> bool:
        while (future := futures.get(entry.number)) and not wait_for([future], 0.2).done:
            if session.progress:
                session.progress(Progress(f"searching on {workers} cores"))
        return future is not None and not isinstance(future.exception(), BrokenProcessPool)

    try:
        start(entries)
        while waiting:
            if has_ended_well(waiting[0]):
                if report := futures.pop(waiting.popleft().number).result():
                    yield report
                continue
            undone = [entry for entry in waiting if not has_ended_well(entry)]
            for suspect in undone[:workers]:  # those that were running
                start([suspect])
                if not has_ended_well(suspect):
                    futures[suspect.number] = Future()
                    futures[suspect.number].set_result(Report.of_error(suspect.name, StateSearchError(_DIED)))
            if undone[workers:]:
                start(undone[workers:])
    except KeyboardInterrupt:
        known = descendants()  # once a worker exits, the pool kills the rest before they end their children
        while pools:
            pools.pop().close()
        end_descendants(known)
        ended = filter(None, (futures.get(entry.number) for entry in waiting))
        yield from filter(None, (future.result() for future in ended if _has_report(future)))
        raise
    finally:
        for pool in pools:
            pool.close()
