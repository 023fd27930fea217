"""Boards drawn as rows of characters: reading them, drawing them, and what rules may ask of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import NamedTuple

from statesearch.core.errors import InputError, RuleError, brief
from statesearch.core.picture import Cell, Picture
from statesearch.core.source import Instance, Source, TooManyInstances, numbered_lines
from statesearch.grid.reading import without_comment
from statesearch.language.limits import MAX_CELLS
from statesearch.language.snippets import Spot

OUTSIDE = " "
"""What is not part of the board, unless the legend gives the space a meaning."""
_FILLS = ("blue", "orange", "green", "red", "purple", "yellow", "teal", "pink", "brown", "grey")
_USUAL_FILLS = {"#": "dark", ".": "light", "-": "light", "_": "light", " ": "light"}

Board = Sequence[Sequence[str]]
_Row = tuple[int, str]


class Symbol(NamedTuple):
    char: str
    spot: Spot
    name: str | None = None
    text: str | None = None
    fill: str | None = None
    ink: str = ""
    also: str = ""
    """Other characters that an input may use for it."""
    becomes: str = ""
    """What states hold in its place, if it is or stands on a mark on the floor."""
    over: str = ""
    """The mark that lies under it, unless it is the mark itself."""


@dataclass
class Legend:
    symbols: list[Symbol]
    spot: Spot
    cells: dict[str, Cell] = field(init=False)
    spellings: dict[str, str] = field(init=False)
    """From each character that a drawing may use to the one that the rules see."""
    becomes: dict[str, str] = field(init=False)
    _marks: dict[str, str] = field(init=False)
    _stacks: dict[tuple[str, str], str] = field(init=False)
    """The character for what a state holds, over a mark."""

    def __post_init__(self) -> None:
        self.cells, self.spellings = {}, {}
        taken = {symbol.fill for symbol in self.symbols}
        fills = cycle([fill for fill in _FILLS if fill not in taken] or _FILLS)
        for symbol in self.symbols:
            for char in symbol.char + symbol.also:
                if char in self.spellings:
                    raise InputError(f"{brief(char)} is in the legend twice", *symbol.spot)
                self.spellings[char] = symbol.char
            fill = symbol.fill or _USUAL_FILLS.get(symbol.char) or next(fills)
            try:
                means = (symbol.name or "").replace("_", " ")
                self.cells[symbol.char] = Cell(symbol.text or symbol.char, fill, symbol.ink, means=means)
            except RuleError as error:
                raise InputError(" ".join(str(error).split()), *symbol.spot) from None
        self._read_floor()

    def _read_floor(self) -> None:
        self.becomes = {symbol.char: symbol.becomes for symbol in self.symbols if symbol.becomes}
        self._marks = {symbol.char: symbol.over or symbol.char for symbol in self.symbols if symbol.becomes}
        self._stacks = {(self.becomes[char], mark): char for char, mark in self._marks.items()}
        for symbol in self.symbols:
            if symbol.becomes and (symbol.becomes not in self.cells or symbol.becomes in self.becomes):
                fault = "`becomes` must be a character of the legend that has no `becomes` itself"
            elif symbol.over and (not symbol.becomes or self._marks.get(symbol.over) != symbol.over):
                fault = "`over` goes with `becomes`, and must be a character that has `becomes` alone"
            else:
                continue
            raise InputError(fault, *symbol.spot)

    def never_stored(self, char: str) -> str:
        advice = "find its cells under `from_board`"
        return f"{brief(char)} becomes {brief(self.becomes[char])}, so no state holds it; {advice}"

    def stored(self, drawn: Board) -> list[list[str]]:
        """A board without its marks."""
        return [[self.becomes.get(char, char) for char in row] for row in drawn]

    def marks(self, drawn: Board) -> dict[tuple[int, int], str]:
        places = ((r, c, char) for r, row in enumerate(drawn) for c, char in enumerate(row))
        return {(r, c): self._marks[char] for r, c, char in places if char in self._marks}

    def unknown(self, char: str) -> str:
        return f"{brief(char)} is not in the legend, which has {' '.join(map(repr, self.spellings))}"

    def draw(self, board: Board, caption: str, marks: dict[tuple[int, int], str]) -> Picture:
        rows = [[self.cells.get(char, char) for char in row] for row in board]
        for (r, c), mark in marks.items():
            if r < len(rows) and c < len(rows[r]) and (stack := self._stacks.get((board[r][c], mark))):
                rows[r][c] = self.cells[stack]
        return Picture(rows, caption)

    def read(self, source: Source) -> Iterator[Instance | InputError]:
        if source.room is not None and source.text.count("\n") >= 2 * source.room:  # or else they must fit
            for _, rows in islice(self._drawings(source.text), source.room, None):
                raise TooManyInstances(rows[0][0])
        for title, rows in self._drawings(source.text):
            try:
                yield Instance(title, self._board(rows))
            except InputError as error:
                yield error

    def _drawings(self, text: str) -> Iterator[tuple[str, list[_Row]]]:
        """The boards of a file. Blank lines and titles separate them, and a title names the next."""
        title, rows = "", list[_Row]()
        for number, whole in numbered_lines(text):
            line = without_comment(whole, self.spellings)
            is_title = self._is_title(line)
            if rows and (is_title or number > rows[-1][0] + 1):
                yield title, rows
                title, rows = "", []
            if not is_title:
                rows.append((number, line))
            elif not line.startswith("```"):
                title = "".join(filter(str.isprintable, line[:80])).strip(";/ ")
        if rows:
            yield title, rows

    def _is_title(self, line: str) -> bool:
        """Is it mostly words? A row with a slip in it must be an error, and never pass for a title."""
        start = line.lstrip()[:200]
        if start.startswith((";", "//", "```")) and start[0] not in self.spellings:
            return True
        foreign = [char for char in start if char not in self.spellings and char != " "]
        mostly_foreign = 2 * len(foreign) > len(start.replace(" ", ""))
        return mostly_foreign and len({char for char in foreign if char.isalpha()}) >= 2

    def _below_size(self, rows: list[_Row]) -> list[_Row]:
        (line, heading), *body = rows
        size = re.fullmatch(r"\s*(\d{1,5})(?:(?:\s*[x\u00d7]\s*|[\s,;]+)(\d{1,5}))?[,;]*", heading)
        if not size or not body:
            return rows
        height, width = int(size[1]), int(size[2] or size[1])
        if not any(char in self.spellings for char in "0123456789"):
            if len(body) not in (height, width):
                raise InputError(f"this size does not fit the {len(body)} rows below it", line, 1)
            return body
        cells = [re.sub(r"[\s,;]", "", text) for _, text in rows]
        if len(body) != height or any(len(row) != width for row in cells[1:]):
            return rows
        if len(cells[0]) != width or not self.spellings.keys() >= set(cells[0]):
            return body
        if cells[0] == heading.strip() or (OUTSIDE in self.spellings and len(heading) == len(body[0][1])):
            return rows
        if cells[1] == body[0][1].strip():
            return body  # only the size has a space in it
        advice = f"write a size as `{height}x{width}`, or the cells side by side"
        raise InputError(f"this may be the board's size or its first row; {advice}", line, 1)

    def _board(self, rows: list[_Row]) -> list[list[str]]:
        rows = self._below_size(rows)
        gaps = "".join(gap for gap in " \t,;" if gap not in self.spellings)
        if apart := _cells_apart(rows, gaps):
            for (number, _), row in zip(rows, apart, strict=True):
                for cell in row:
                    if cell[0] not in self.spellings:
                        raise InputError(self.unknown(cell[0]), number, cell.start() + 1)
            rows = [(number, "".join(char for char in text if char not in gaps)) for number, text in rows]
        margin = min(len(text) - len(text.lstrip(" ")) for _, text in rows)
        width = max(len(text) for _, text in rows) - margin
        if width * len(rows) > MAX_CELLS:
            raise InputError(f"this board is past the limit of {MAX_CELLS:,} cells", rows[0][0], 1)
        spellings = {OUTSIDE: OUTSIDE} | self.spellings
        for number, text in rows:
            for column, char in enumerate(text, 1):
                if char not in spellings:
                    raise InputError(self.unknown(char), number, column)
        spaced = width > 2 and all(re.fullmatch(r" *\S( \S)+", text) for _, text in rows)
        if spaced and OUTSIDE not in self.spellings:
            why = "these rows are uneven, so their spaces may be gaps in the board"
            raise InputError(f"{why}; write the cells side by side", rows[0][0], 1)
        return [[spellings[char] for char in text[margin:].ljust(width)] for _, text in rows]


def _cells_apart(rows: list[_Row], gaps: str) -> list[list[re.Match[str]]]:
    """The cells of a rectangle that has gaps between all of them, as in `0 1 1 0`; else nothing."""
    if not gaps or sum(len(text) for _, text in rows) > 4 * MAX_CELLS:
        return []
    cells = [list(re.finditer(f"[^{gaps}]+", text)) for _, text in rows]
    shapes = {(len(row), row[0].start() if row else 0) for row in cells}
    if len(shapes) > 1 or len(cells[0]) < 2 or any(len(cell[0]) > 1 for row in cells for cell in row):
        return []
    has_wide_gap = any("  " in text.strip() and not text.strip(" ").count(",") for _, text in rows)
    return [] if has_wide_gap else cells


# The functions below are inlined into compiled rules.


def count(board: Board, kinds: str) -> int:
    total = 0
    for line in board:
        for char in line:
            if char in kinds:
                total += 1
    return total


def cells(board: Board, kinds: str) -> list[tuple[int, int]]:
    return [(r, c) for r in range(len(board)) for c in range(len(board[r])) if board[r][c] in kinds]


def find(board: Board, kinds: str) -> tuple[int, int]:
    for row in range(len(board)):
        for column in range(len(board[row])):
            if board[row][column] in kinds:
                return row, column
    raise RuleError(f"the board has no {brief(kinds)}")


def at(board: Board, row: int, column: int) -> str:
    if 0 <= row < len(board) and 0 <= column < len(board[row]):
        return board[row][column]
    return OUTSIDE


BOARD_FUNCTIONS = {"count": (count, 1), "cells": (cells, 1), "find": (find, 1), "at": (at, 2)}
"""Each with the number of arguments that rules give it; the board comes first, unwritten."""
