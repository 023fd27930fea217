"""What a problem's `read` gets, and what it yields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from statesearch.core.errors import InputError, brief
from statesearch.core.files import read_text

_WORD = re.compile(r"[^\s,;\[\]()|]+")
_TITLE = re.compile(r"\s*(#|//|`{3}|[^\W\d_]{2}|[\[<(=*-]+\s*[^\W\d_]{2})")


class Instance(NamedTuple):
    """One puzzle from a file. `data` becomes the first argument of the problem's class."""

    name: str
    data: Any


class Word(NamedTuple):
    """A word of the input with its place, counted from 1."""

    text: str
    line: int
    column: int

    def error(self, message: str) -> InputError:
        return InputError(message, self.line, self.column)

    def integer(self, what: str, low: int, high: int) -> int:
        """This word as a whole number from `low` to `high`; `what` names it in the error."""
        if not re.fullmatch(r"[+-]?\d{1,30}", self.text) or not low <= int(self.text) <= high:
            raise self.error(f"{what} must be a whole number from {low} to {high}, not {brief(self.text)}")
        return int(self.text)


@dataclass(frozen=True)
class Source:
    """An input's text, decoded and with plain line ends. Inline input has its problem file's `path`."""

    text: str
    path: Path | None = None

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        return cls(read_text(Path(path)), Path(path))

    @property
    def name(self) -> str:
        """A name for an instance that has none of its own."""
        return self.path.stem if self.path else "input"

    def rows(self, max_words: int = 1_000_000) -> Iterator[list[Word]]:
        """The words of each line, for formats made of numbers.

        Spaces, commas, semicolons and brackets separate words. Blank lines and comments (`#`, `//`) are
        skipped, and so are titles above the first row: lines that begin with two letters.
        """
        started = False
        for number, line in enumerate(self.text.split("\n"), 1):
            if not line or (not started and _TITLE.match(line)):
                continue
            words = []
            for match in _WORD.finditer(line):
                if match[0].startswith(("#", "//", "```")):
                    break
                words.append(Word(match[0], number, match.start() + 1))
                max_words -= 1
                if max_words < 0:
                    raise words[-1].error("the input is past this puzzle's size limit")
            if words:
                started = True
                yield words
