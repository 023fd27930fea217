"""The errors that users see. Each reads as a complete message and carries its exit code."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

FaultKind = Literal[
    "changed_parent",
    "hashing",
    "move_order",
    "bound",
    "acyclic",
    "canonical",
    "dominance",
    "backward",
    "pruning",
    "guide",
    "compile",
    "engines",
    "error",
]


class StateSearchError(Exception):
    """Base class of every error that statesearch raises on purpose."""

    exit_code = 1


class InputError(StateSearchError, ValueError):
    """A file, param or option is wrong. `line` and `column` count from 1."""

    exit_code = 2

    def __init__(
        self,
        message: str,
        line: int | None = None,
        column: int | None = None,
        path: str | Path | None = None,
    ) -> None:
        super().__init__(message, line, column, path)
        self.message = message
        self.line = line
        self.column = column
        self.path = path

    def __str__(self) -> str:
        if self.line is None:
            return f"{self.path}: {self.message}" if self.path else self.message
        if self.path:
            return f"{self.path}:{self.line}{f':{self.column}' if self.column else ''}: {self.message}"
        return f"line {self.line}{f', column {self.column}' if self.column else ''}: {self.message}"


class RuleError(StateSearchError):
    """The rules raised an exception or broke a promise."""

    kind: FaultKind = "error"  # also for a user's subclass with its own `__init__`

    def __init__(self, *args: object, kind: FaultKind = "error") -> None:
        super().__init__(*args)
        self.kind = kind


class CompileError(StateSearchError):
    """The compiled engine cannot give Python's answer for these rules."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows. The message has the user's line, and the compiler's frames would bury it."""
        return [f"CompileError: {self}"]


class NoCompiler(CompileError):
    """Nothing can be compiled on this machine, whatever the rules."""

    def __str__(self) -> str:
        return f"llvmlite {self.args[0]}, and the compiled engine needs it (0.45.1 or later)"


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid one, or else all of them."""
    from difflib import get_close_matches

    names = list(choices)
    if nearest := get_close_matches(word[:200], names, n=1):
        return f"; did you mean '{nearest[0]}'?"
    return f"; choose from {', '.join(names)}" if names else ""


def brief(value: object, limit: int = 60) -> str:
    """A value quoted in a message: one line, and not too long."""
    try:
        text = " ".join(repr(value).splitlines())
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= limit else text[: limit - 3] + "..."
