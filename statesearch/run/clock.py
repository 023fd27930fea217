"""The time of one search, apart from the time that it waits for the compiler."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter, thread_time

from statesearch.core.values import INFINITY
from statesearch.run.session import Session

_GRACE = 0.5  # seconds past the time limit for an expansion to end by itself, which leaves a better bound


class Clock:
    def __init__(self, session: Session) -> None:
        self.session, self.seconds, self.compile_seconds = session, 0.0, 0.0
        self.deadline = INFINITY
        """When, by `perf_counter`, the time limit comes."""
        self.in_python = True
        self.shares_the_gil: Callable[[], bool] = lambda: False
        self.resume()

    def resume(self) -> None:
        self._resumed = perf_counter()
        self._worked = thread_time() if self.shares_the_gil() else None  # it is a system call

    @property
    def since_tick(self) -> float:
        return perf_counter() - self._resumed

    def limit_to(self, seconds: float) -> float:
        self.deadline = self._resumed + seconds - self.seconds
        return self.deadline

    def is_past_deadline(self) -> bool:
        return perf_counter() > self.deadline + _GRACE

    def tick(self) -> float:
        """Bring it up to date. Returns the seconds of search since it last was."""
        resumed, worked = self._resumed, self._worked
        self.resume()
        passed = self._resumed - resumed
        if worked is not None and self._worked is not None:  # the compiler takes up to half of the time
            worked = self._worked - worked
            self._charge_to_compiler(lost := max(0, min(worked, passed - worked)))
            passed -= lost
        self.seconds += passed
        self.session.python_seconds += passed * self.in_python
        return passed

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.tick()
        try:
            yield
        finally:
            self._charge_to_compiler(self.since_tick)
            self.resume()

    def start_again(self) -> None:
        """The search so far was only a way to pass the time until compiled code was ready."""
        self.seconds, self.compile_seconds = 0.0, self.compile_seconds + self.seconds

    def _charge_to_compiler(self, seconds: float) -> None:
        self.compile_seconds += seconds
        self.session.compile_seconds += seconds
        self.deadline += seconds
