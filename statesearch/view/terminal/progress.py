"""Live progress on standard error. It appears only on a terminal, and only once the work proves long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, Self

import click

from statesearch.core.values import show
from statesearch.run.session import Progress, Session, current_session

if TYPE_CHECKING:
    from rich.progress import Progress as Display

_QUIET_SECONDS = 0.2


class LiveProgress:
    def __init__(self, instances: int = 1) -> None:
        self.session = Session(self._update if sys.stderr.isatty() else None, self._notice)
        self.session.confirms = instances == 1
        self.notices: set[str] = set()
        self._instances = instances
        self._finished = 0
        self._started = perf_counter()
        self._display: Display | None = None
        self._last = Progress("")

    def __enter__(self) -> Self:
        self._token = current_session.set(self.session)
        return self

    def __exit__(self, *_: object) -> None:
        current_session.reset(self._token)
        if self._display:
            self._display.stop()

    @contextmanager
    def paused(self, finished: int = 1) -> Iterator[None]:
        """Clear the display while an instance's result is printed."""
        if self._display:
            self._display.stop()
        yield
        self._finished += finished
        if self.session.progress and self._finished < self._instances:
            self._update(Progress("searching"))

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.add(text)
            with self.paused(finished=0):
                click.echo(text, err=True)

    def _update(self, progress: Progress) -> None:
        if perf_counter() - self._started < _QUIET_SECONDS and progress.doing != "compiling":
            return
        display = self._display = self._display or self._new_display()
        parts = [progress.doing]
        if progress.expanded:
            last = self._last if 0 < self._last.expanded < progress.expanded else Progress("")
            rate = (progress.expanded - last.expanded) / max(progress.seconds - last.seconds, 1e-9)
            parts.append(f"{progress.expanded:,} expanded, {rate:,.0f}/s")
        known = (("best", progress.value), ("bound", progress.bound))
        parts += [f"{name} {show(value)}" for name, value in known if value is not None]
        if progress.value and progress.bound is not None:
            parts.append(f"gap {abs((progress.value - progress.bound) / progress.value):.1%}")
        self._last = progress
        display.update(display.task_ids[0], description="  ".join(parts), completed=self._finished)
        display.start()

    def _new_display(self) -> "Display":
        from rich import progress as rich
        from rich.console import Console
        from rich.table import Column

        bar = [rich.BarColumn(20), rich.MofNCompleteColumn()] if self._instances > 1 else []
        text = rich.TextColumn("{task.description}", markup=False, table_column=Column(ratio=1))
        columns = rich.SpinnerColumn(), *bar, rich.TimeElapsedColumn(), text
        display = rich.Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            expand=True,
            redirect_stdout=False,
            refresh_per_second=5,
        )
        display.add_task("", total=self._instances)
        return display
