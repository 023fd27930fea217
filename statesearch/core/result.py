"""What a search reports."""

from __future__ import annotations

import pickle
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

if TYPE_CHECKING:
    import networkx as nx

S = TypeVar("S")
Tree: TypeAlias = "nx.DiGraph[int]"
Status = Literal["optimal", "feasible", "infeasible", "unknown"]
StopReason = Literal[
    "complete",
    "first",
    "time_limit",
    "node_limit",
    "memory_limit",
    "beam_width",
    "interrupted",
    "cluster_lost",
]

_JSON_KEYS = (
    *("name", "status", "stop_reason", "value", "bound", "labels", "note", "strategy", "engine"),
    *("expanded", "generated", "stored", "seconds", "compile_seconds", "assumes"),
)


def displayed(form: str, subject: object) -> str:
    """By a function of `view.displays`, which is found by name since the views lie above their subjects."""
    return str(getattr(import_module("statesearch.view.displays"), form)(subject))


@dataclass(frozen=True)
class Result(Generic[S]):
    """A verdict. `status` says what was proved; `states` has one more item than `actions`."""

    name: str
    status: Status
    stop_reason: StopReason
    value: float | None
    bound: float | None
    labels: list[str]
    note: str
    strategy: str
    engine: str
    expanded: int
    generated: int
    stored: int
    seconds: float
    compile_seconds: float
    actions: list[Any] = field(repr=False)
    states: list[S] = field(repr=False)
    totals: list[float] = field(repr=False)
    """The running total at each state, before the final value."""
    peak_bytes: int = field(repr=False)
    """The most memory that the search held: counted when compiled, estimated in Python."""
    problem: Any = field(repr=False, compare=False)
    """The `Problem` that was solved."""
    assumes: list[str] = field(default_factory=list)
    """The problem's promises on which an `optimal` or `infeasible` still rests."""
    tree: Tree | None = field(default=None, repr=False, compare=False)
    all_optimal: list[list[str]] | None = field(default=None, repr=False)
    """Under the option `all_optimal`, the labels of each best solution, up to a cap."""
    optimal_paths: int | None = field(default=None, repr=False)
    """Under the option `all_optimal`, how many best solutions there are."""
    replayed: bool = field(default=True, repr=False)
    """False if Ctrl-C came while the path was being replayed. The value then comes without its path."""

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        extra = ("all_optimal", "optimal_paths") if self.all_optimal is not None else ()
        mark = () if self.replayed else ("replayed",)
        return {key: getattr(self, key) for key in (*_JSON_KEYS, *extra, *mark)}

    def __reduce__(self) -> tuple[Any, ...]:
        """By name where that works, so that states keep their classes. Lambdas and YAML go by value."""
        try:
            return _unpickled, (pickle.dumps(vars(self)),)
        except (pickle.PicklingError, AttributeError, TypeError):
            import cloudpickle

            return _unpickled, (cloudpickle.dumps(vars(self)),)

    def __copy__(self) -> Result[S]:
        return replace(self)

    def _repr_html_(self) -> str:
        return displayed("result_html", self)


def _unpickled(fields: bytes) -> Result[Any]:
    return Result(**pickle.loads(fields))
