"""What the explorer and the game share: one self-contained page, with its texts and boards packed.

common.js and boards.js unpack them.
"""

import json
from array import array
from html import escape
from importlib.resources import files
from itertools import compress, count
from operator import ne
from string import Template
from typing import Any, NamedTuple

from statesearch.core.picture import Cell, Picture
from statesearch.core.values import show
from statesearch.view.boards import BLANK, Board, clip, legible, one_line, size_of

_LONGEST_TEXT, _MOST_MEANINGS = 20_000, 30


class Grid(NamedTuple):
    height: int
    width: int
    cells: "array[int]"
    """Their numbers, row by row."""


def page(name: str, scripts: tuple[str, ...], data: dict[str, Any], **texts: str) -> str:
    """The template `name.html`, with its style, its scripts and its data inside it."""

    def source(*names: str) -> str:
        folder = files("statesearch.view.pages")
        return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)

    return Template(source(f"{name}.html")).substitute(
        {key: escape(one_line(text, 600)) for key, text in texts.items()},
        style=source("common.css", f"{name}.css"),
        script=source("common.js", "boards.js", *scripts),
        # No text can end the element or open a comment without a "<".
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


class Packer:
    """Each text and cell is stored once, and named by its number. Values go as text, to stay exact."""

    def __init__(self) -> None:
        self.texts: dict[str, int] = {}
        self.cells: dict[Cell, int] = {}
        self.legend: dict[str, int] = {}
        """The first cell of each meaning."""

    def text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def value(self, value: float | None) -> int | None:
        return None if value is None else self.text(show(value))

    def tables(self) -> dict[str, Any]:
        return {
            "texts": [legible(clip(text, _LONGEST_TEXT)) for text in self.texts],
            "cells": [
                [one_line(cell.text, 40), cell.fill, cell.ink, cell.bold, cell.sprite] for cell in self.cells
            ],
        }

    def _number(self, cell: Cell) -> int:
        if (number := self.cells.get(cell)) is None:
            number = self.cells[cell] = len(self.cells)
            if cell.means and len(self.legend) < _MOST_MEANINGS:
                self.legend.setdefault(one_line(cell.means, 60), number)
        return number

    def grid(self, board: Board | None) -> Grid | None:
        if not isinstance(board, Picture):
            return None
        (height, width), cells = size_of(board), array("I")
        for row in board.rows:
            cells.extend(map(self._number, row + (BLANK,) * (width - len(row))))
        return Grid(height, width, cells)

    def board(self, board: Board, grid: Grid | None, above: Grid | None) -> int | list[Any]:
        """A text's number, or `[height, width, caption, whole, cells]`.

        Unless the board is whole, `cells` alternates a position and the cell that replaces the parent's.
        """
        if isinstance(board, str) or not grid:
            return self.text(str(board))
        head = [grid.height, grid.width, self.text(board.caption)]
        if above and above[:2] == grid[:2]:
            changed = list(compress(count(), map(ne, above.cells, grid.cells)))
            if 2 * len(changed) < len(grid.cells):
                return [*head, 0, [number for at in changed for number in (at, grid.cells[at])]]
        return [*head, 1, grid.cells.tolist()]
