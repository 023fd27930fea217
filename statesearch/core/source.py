"""What a problem's `read` gets, and what it yields."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from statesearch.core.errors import InputError, brief
from statesearch.core.files import read_text

MAX_INSTANCES = 1_000_000

_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_WORD = re.compile(r"[^\s,;\[\]()|\u2502]+")
_TITLE = re.compile(r"\s*(#|//|`{3}|[^\W\d_]{2}|[\[<(=*-]+\s*[^\W\d_]{2})")
_BORDER = re.compile(r"(?=.*?[-=\u2500]{2})[-=+|:\s\u2500-\u257f]++")


class Instance(NamedTuple):
    """One puzzle from a file. `data` becomes the first argument of the problem's class."""

    name: str
    data: Any


class TooManyInstances(InputError):
    """Unlike other errors from `read`, it ends the command and not one instance."""

    def __init__(self, line: int | None = None) -> None:
        super().__init__(
            f"more than the limit of {MAX_INSTANCES:,} instances; split them, or use --pick", line
        )


class Notice(str):
    """A `remark` that the input may not mean what it was taken for. It is shown even with a bare answer."""


asking = ContextVar("asking", default=False)


def doubt(question: str, taken: str = "", line: int | None = None) -> Notice:
    """For an input that can mean two things: an error under `--input`, else a notice of what was `taken`."""
    if asking.get():
        raise InputError(question, line)
    return Notice(taken and f"{taken}, though {question}.")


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


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """`(number, text)` for each line that is not blank, without its trailing spaces. It reads lazily."""
    number, position = 1, 0
    for match in _LINE.finditer(text):
        number += text.count("\n", position, match.start())
        position = match.start()
        yield number, match[0].rstrip()


def _is_numbered_title(line: str) -> bool:
    """Words with one number at most, such as `15-puzzle` or `4x4 board`. A row with a slip has more."""
    text = re.split("#|//", line)[0]
    numbers = re.findall(r"\d+(?: ?[x\u00d7] ?\d+)?", text)
    return len(numbers) <= 1 and bool(re.search(r"[^\W\d_]{3}|[^\W\d\0-\x7f]", text))


@dataclass(frozen=True)
class Source:
    """An input's text, decoded and with plain line ends. Inline input has its problem file's `path`."""

    text: str
    path: Path | None = None
    room: int | None = field(default=None, compare=False, repr=False)
    """How many instances it may hold; None if any number will do."""

    @classmethod
    def from_file(cls, path: str | Path, encoding: str | None = None) -> Self:
        return cls(read_text(Path(path), encoding), Path(path))

    @property
    def name(self) -> str:
        """A name for an instance that has none of its own."""
        return self.path.stem if self.path else "input"

    def limit_instances(self, mark: str) -> None:
        """Refuse too many instances without parsing them. Each match of the regex `mark` is one of them."""
        if self.room is not None:
            for extra in islice(re.finditer(mark, self.text, re.MULTILINE), self.room, None):
                raise TooManyInstances(self.text.count("\n", 0, extra.start()) + 1)

    def rows(
        self, max_words: int = 1_000_000, limit: str = "", cut_at: int | None = None, numbers: bool = False
    ) -> Iterator[list[Word]]:
        """The words of each line, for formats made of numbers.

        Spaces, commas, semicolons and brackets separate words. Blank lines and comments (`#`, `//`) are
        skipped, and so are titles above the first row: lines that begin with two letters.

        `limit` says `max_words` in the puzzle's terms, for the error. A row is cut at `cut_at` words.
        With `numbers`, the format has no words: `15-puzzle` is a title too; borders and quotes are skipped.
        """
        started, limit = False, limit or f"{max_words:,} values"
        for number, line in numbered_lines(self.text):
            if not started and _TITLE.match(line):
                continue
            if numbers and (_BORDER.fullmatch(line) or (not started and _is_numbered_title(line[:200]))):
                continue
            words = []
            for match in islice(_WORD.finditer(line), cut_at):
                if match[0].startswith(("#", "//", "```")):
                    break
                quoted = numbers and re.fullmatch(r"""(["'])(.+)\1""", match[0])  # as a spreadsheet saves it
                words.append(Word(quoted[2] if quoted else match[0], number, match.start() + 1))
                max_words -= 1
                if max_words < 0:
                    raise words[-1].error(f"the input is past the size limit of {limit}")
            if words:
                started = True
                yield words
