"""Running the instances of a file, so that one bad instance stops no other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from statesearch.core.errors import RuleError, StateSearchError
from statesearch.core.options import Options, make_options
from statesearch.core.places import describe_exception
from statesearch.run.driver import Session
from statesearch.run.solve import solve_with
from statesearch.spec.loading import Entry

if TYPE_CHECKING:
    import networkx as nx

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
    tree: nx.DiGraph[int] | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return str(self.fields["name"])

    @property
    def error(self) -> str | None:
        return self.fields.get("error")

    @property
    def proved(self) -> bool:
        return self.fields.get("status") in ("optimal", "infeasible")


def run_entry(entry: Entry, options: Options, session: Session) -> Report:
    try:
        problem = entry.build()
        result = solve_with(problem, options, session)
        try:
            answer = str(problem.answer(result)) if result.status in ("optimal", "infeasible") else "?"
        except Exception as error:
            raise RuleError(describe_exception(error)) from error
    except StateSearchError as error:
        return Report({"name": entry.name, "error": str(error)}, error.exit_code)
    code = 130 if result.stop_reason == "interrupted" else _EXIT_CODES[result.status]
    depth = problem.max_depth if options.max_depth is None else options.max_depth
    return Report(
        result.to_dict(), code, answer, result.totals, problem.sense == "maximize", depth, result.tree
    )


def run_batch(entries: Sequence[Entry], search: dict[str, Any], session: Session) -> Iterator[Report]:
    """A report for each instance, in order. Ctrl-C ends the batch."""
    options = make_options({}, search)
    for entry in entries:
        report = run_entry(entry, options, session)
        yield report
        if report.exit_code == 130:
            return


def exit_code(reports: Iterable[Report], judge: bool = False) -> int:
    """The gravest code. For a judge, any proved verdict is an answer and anything less is unknown."""
    codes = {
        (0 if report.proved else 4) if judge and report.exit_code in (0, 3) else report.exit_code
        for report in reports
    }
    return next((code for code in _GRAVEST_FIRST if code in codes), 0)
