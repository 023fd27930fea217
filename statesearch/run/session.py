"""What outlives one search."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from statesearch.core.errors import CompileError


class Progress(NamedTuple):
    doing: str
    expanded: int = 0
    seconds: float = 0
    value: float | None = None
    bound: float | None = None
    generated: int = 0
    stored: int = 0


@dataclass
class Session:
    """Who is told of the progress of a run of searches, and what `auto` has learnt from them so far."""

    progress: Callable[[Progress], None] | None = None
    notice: Callable[[str], None] | None = None
    memory_share: float = 1
    """The part of the default memory limit that is this process's."""
    easy_seconds: float = 0.025
    """In a long batch, an instance that Python solves in this time is not compiled at all."""
    witnessed: bool = True
    """False for a caller that compares the engines itself."""
    shares_paths: bool = False
    """Other searches go on from this one's paths, so compiled code must number its moves as Python does."""
    audits: bool = True
    """False for a caller that tests the problem's promises itself."""
    confirms: bool = False
    """There is a moment to spare for reaching a verdict again without any promise."""
    audit_share: float = 1
    sample_share: float = 1
    """Of the least effort for second searches, and for sampled states. They fall through a batch."""
    python_seconds: float = 0
    compile_seconds: float = 0
    distrusted: dict[type, CompileError] = field(default_factory=dict)
    """The classes of problem whose compiled code the witness caught out."""

    def report(self, progress: Progress) -> None:
        if self.progress:
            self.progress(progress)


current_session: ContextVar[Session | None] = ContextVar("current_session", default=None)
"""For work that a problem's constructor starts, such as a pattern database."""
