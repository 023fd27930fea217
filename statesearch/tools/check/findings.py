"""What `check` may spend, and what it reports."""

from dataclasses import asdict, dataclass, field
from textwrap import indent
from typing import Any

from statesearch.core.errors import FaultKind, InputError, brief
from statesearch.core.options import check_option
from statesearch.run.paths import MOVES_SHOWN, Path, move_lines, shown_state, state_lines

_MAX_SEEDS = 100


@dataclass(frozen=True)
class Budget:
    """For each instance."""

    node_limit: int = 3000
    time_limit: float = 30
    max_depth: int | None = None
    hash_seeds: int = 8
    compiled: bool = True

    def __post_init__(self) -> None:
        for name in ("node_limit", "time_limit", "max_depth"):
            object.__setattr__(self, name, check_option(name, getattr(self, name)))
        for name in ("node_limit", "time_limit"):
            if not getattr(self, name):
                raise InputError(f"{name} must be more than 0, or nothing would be checked")
        if self.hash_seeds != 0 and self.hash_seeds not in range(2, _MAX_SEEDS + 1):
            raise InputError(f"hash_seeds must be from 2 to {_MAX_SEEDS}, or 0, not {brief(self.hash_seeds)}")


@dataclass(frozen=True)
class Finding:
    """A fault, the state that shows it, and the moves from the initial state to there."""

    kind: FaultKind
    message: str
    state: str | None = None
    picture: str | None = None
    moves: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [self.message]
        if self.state is not None:
            earlier = max(0, len(self.moves) - MOVES_SHOWN)
            lines += state_lines(self.state, self.picture)
            lines += move_lines(self.moves[earlier:], earlier, where=", which --json lists")
        return f"[{self.kind}] " + indent("\n".join(lines), "  ").lstrip()


def finding_at(path: Path, kind: FaultKind, message: str, state: Any = None) -> Finding:
    """A fault at the end of a path. `state` is shown in place of the last one, if that has been spoilt."""
    state = path.states[-1] if state is None else state
    return Finding(kind, message, *shown_state(path.rules.problem, state), path.safe_labels())


@dataclass
class CheckReport:
    """`faults` holds the first fault of each kind. `checks` says of each check how far it went."""

    name: str
    faults: list[Finding] = field(default_factory=list)
    expanded: int = 0
    """States whose moves were checked."""
    states: int = 0
    """States that were seen."""
    complete: bool = False
    """Were these all the reachable states?"""
    checks: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    solvable: bool | None = None
    """Is some reachable state a goal? None if that was not settled."""
    unused: list[str] = field(default_factory=list)
    nearest_miss: dict[str, Any] | None = None

    def add(self, finding: Finding | None) -> None:
        if finding and all(finding.kind != known.kind for known in self.faults):
            self.faults.append(finding)

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "ok": not self.faults} | asdict(self)

    @property
    def headline(self) -> str:
        count = len(self.faults)
        verdict = f"{count} fault{'s' * (count > 1)}" if count else "no fault found"
        if self.complete:
            return f"{verdict} in all {self.states:,} reachable state{'s' * (self.states != 1)}"
        return f"{verdict} in part of the space ({self.expanded:,} states expanded, {self.states:,} seen)"

    def __str__(self) -> str:
        table = "\n".join(f"  {name:<15}{extent}" for name, extent in self.checks.items())
        warnings = [f"warning: {warning}" for warning in self.warnings]
        notes = "\n".join(f"note: {note}" for note in self.notes)
        blocks = [f"{self.name}: {self.headline}", *map(str, self.faults), table, *warnings, notes]
        return "\n\n".join(filter(None, blocks))
