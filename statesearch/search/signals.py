"""What compiled loops raise to the driver."""

from collections.abc import Callable

from statesearch.core.errors import CompileError, RuleError


class Widened(Exception):
    """A value outgrew its field. The next engine built for these rules has a wider one."""


class CompiledFault(Exception):
    """Compiled code stopped at the end of `indices`. `error` applies if Python gets past that state."""

    def __init__(
        self, indices: list[int], assessing_root: bool, error: CompileError, retry: Callable[[], bool] = bool
    ) -> None:
        """`retry` prepares for new code that leaves such a state to Python, if there can be any."""
        super().__init__(indices, assessing_root, error)
        self.indices = indices
        self.assessing_root = assessing_root
        self.error, self.retry = error, retry


class Disagreement(CompileError):
    """The witness found a state on which compiled code is wrong, so nothing that it found can be kept."""


class MissedError(Disagreement, RuleError):
    """The rules fail in Python on a state that compiled code got past."""


class SlowerThanPython(CompileError):
    """The witness timed both engines on the same states, and Python won."""
