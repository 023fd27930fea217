"""How an instance ended, and the exit code that says so."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from statesearch.core.errors import StateSearchError
from statesearch.core.options import Options
from statesearch.core.problem import Problem
from statesearch.core.result import Result, Tree
from statesearch.run.session import Session

_EXIT_CODES = {"optimal": 0, "feasible": 0, "infeasible": 3, "unknown": 4}
_GRAVEST_FIRST = (130, 1, 2, 4, 3, 0)


@dataclass(frozen=True)
class Report:
    """How an instance ended, as plain data that can cross between processes."""

    fields: dict[str, Any]
    """What `--json` prints."""
    exit_code: int
    answer: str = "?"
    totals: Sequence[float] = ()
    maximizes: bool = False
    max_depth: int | None = None
    remark: str = ""
    tree: Tree | None = field(default=None, repr=False)
    notices: Sequence[str] = ()
    """The notices that a worker had no one to show to."""

    @classmethod
    def of_error(cls, name: str, error: StateSearchError) -> Report:
        return cls({"name": name, "error": str(error)}, error.exit_code)

    @property
    def name(self) -> str:
        return str(self.fields["name"])

    @property
    def error(self) -> str | None:
        return self.fields.get("error")

    @property
    def proved(self) -> bool:
        return self.fields.get("status") in ("optimal", "infeasible")


Runner = Callable[[Callable[[], Problem[Any]], str, Options, Session], Report]
"""Builds the instance of this name and solves it, whatever goes wrong with it."""


def exit_code_of(result: Result[Any]) -> int:
    return 130 if result.stop_reason == "interrupted" else _EXIT_CODES[result.status]


def gravest(codes: Iterable[int]) -> int:
    """The exit code of several instances."""
    return min(codes, key=_GRAVEST_FIRST.index, default=0)


def batch_exit_code(reports: Iterable[Report], judge: bool = False) -> int:
    """For a judge, any proved verdict is an answer and anything less is unknown."""
    return gravest(
        (0 if report.proved else 4) if judge and report.exit_code in (0, 3) else report.exit_code
        for report in reports
    )
