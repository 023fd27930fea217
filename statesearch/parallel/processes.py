"""Spreading a file's instances over the cores, a process each, so that the Python engine gains too.

Each process has its own pipe. `ProcessPoolExecutor` cannot say which of its processes died, ends the others
with it, and can lose a task that is submitted meanwhile.
"""

import _thread
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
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
_Answer = Report | BaseException | None


def _serve(
    pipe: Connection, lifeline: Connection, run: Runner, request: Request, options: Options, workers: int
) -> None:
    """A worker's life: it answers the number of an instance with its report."""
    stopping = searching = False

    def on_signal(*_: Any) -> None:
        nonlocal searching
        if stopping and searching:
            searching = False
            raise KeyboardInterrupt

    def watch() -> None:
        nonlocal stopping
        wait([lifeline])  # it closes on Ctrl-C, and also if the parent is killed
        stopping = True
        _thread.interrupt_main()
        time.sleep(_LAST_WORDS)
        end_descendants()  # the interrupt does not wake a thread that waits for a child
        os._exit(0)

    def solve(entry: Entry) -> _Answer:
        nonlocal searching
        try:
            searching = True
            return None if stopping else run(entry.build, entry.name, options, session)
        except KeyboardInterrupt:
            return None
        except BaseException as error:  # `sys.exit`, or a fault of ours: the parent raises it in its turn
            error.add_note(traceback.format_exc())
            return error
        finally:
            searching = False

    signal.signal(signal.SIGINT, on_signal)
    threading.Thread(target=watch, daemon=True).start()
    session = Session(memory_share=1 / workers)
    entries = {entry.number: entry for entry in Loader(request).entries()}
    with suppress(EOFError, OSError, KeyboardInterrupt):  # the parent wants no more
        while True:
            pipe.send(solve(entries[pipe.recv()]))


class _Pool:
    """Processes that take instances in order. If one dies, its instance has a second try, alone."""

    def __init__(self, run: Runner, entries: Sequence[Entry], options: Options, workers: int) -> None:
        self._context = multiprocessing.get_context("spawn")
        theirs, self._lifeline = self._context.Pipe(duplex=False)
        self._arguments = (theirs, run, entries[0].loader.request, options, workers)
        self._workers, self._waiting = workers, deque(entries)
        self._processes: dict[Any, Any] = {}  # by their pipes
        self._running: dict[Any, Entry] = {}
        self._suspects = deque[Entry]()
        self.answers: dict[int, _Answer] = {}

    def has_ended(self, entry: Entry, seconds: float) -> bool:
        """Keep the processes busy until this instance ends, for that time at most."""
        deadline = time.monotonic() + seconds
        self._hand_out()
        while entry.number not in self.answers and (left := deadline - time.monotonic()) > 0:
            self._collect(left)
            self._hand_out()
        return entry.number in self.answers

    def _hand_out(self) -> None:
        if not self._suspects:
            while self._waiting and len(self._running) < self._workers:
                self._send(self._waiting.popleft())
        elif not self._running:  # the others may have taken the memory that it needs
            self._send(self._suspects[0])

    def _send(self, entry: Entry) -> None:
        idle = (pipe for pipe in self._processes if pipe not in self._running)
        pipe = next((pipe for pipe in idle if self._processes[pipe].is_alive()), None) or self._start()
        self._running[pipe] = entry
        with suppress(OSError):  # its death is noticed like any other
            pipe.send(entry.number)

    def _start(self) -> Any:
        pipe, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(theirs, *self._arguments))
        with theirs, children_with_safe_path(), children_deaf_to_ctrl_c():
            process.start()
            self._processes[pipe] = process
        return pipe

    def _collect(self, seconds: float) -> None:
        # A process that the rules started can hold a dead worker's pipe open.
        dead = [pipe for pipe in self._running if not self._processes[pipe].is_alive()]
        ready: list[Any] = wait(self._running, 0 if dead else seconds)
        for pipe in {*ready, *dead}:
            entry = self._running.pop(pipe)
            is_second_try = bool(self._suspects) and self._suspects[0] is entry
            if is_second_try:
                self._suspects.popleft()
            if pipe in ready and self._receive(pipe, entry):
                continue
            pipe.close()
            self._processes.pop(pipe).join()
            if is_second_try:
                self.answers[entry.number] = Report.of_error(entry.name, StateSearchError(_DIED))
            else:
                self._suspects.append(entry)

    def _receive(self, pipe: Any, entry: Entry) -> bool:
        with suppress(EOFError, OSError):
            self.answers[entry.number] = pipe.recv()
        return entry.number in self.answers

    def interrupt(self) -> None:
        """Collect each process's best so far."""
        self._lifeline.close()
        while self._running:
            self._suspects.clear()  # a process that ends now was too slow to answer, which is no error
            self._collect(_LAST_WORDS)

    def close(self) -> None:
        self._lifeline.close()
        for pipe in self._processes:
            pipe.close()
        for process in self._processes.values():
            process.join()


def run_in_processes(
    run: Runner, entries: Sequence[Entry], options: Options, session: Session
) -> Iterator[Report]:
    """The reports in the order of the instances. One that kills its process, also when alone, is an error."""
    workers = min(options.cores, len(entries), _MOST_PROCESSES)
    share = options.memory_bytes and max(1, options.memory_bytes // workers)
    pool = _Pool(run, entries, options.serial().replace(memory_limit=share), workers)
    try:
        for entry in entries:
            while not pool.has_ended(entry, 0.2):
                if session.progress:
                    session.progress(Progress(f"searching on {workers} cores"))
            if isinstance(answer := pool.answers.pop(entry.number), BaseException):
                raise answer
            if answer:
                yield answer
    except KeyboardInterrupt:
        known = descendants()  # a worker that answers in time exits without ending its children
        pool.interrupt()
        pool.close()
        end_descendants(known)
        yield from (answer for _, answer in sorted(pool.answers.items()) if isinstance(answer, Report))
        raise
    finally:
        pool.close()
