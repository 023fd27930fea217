"""A state as a grid of styled cells, which every view knows how to draw."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from statesearch.core.errors import RuleError, suggest

PALETTE = {
    "white": "#ffffff",
    "light": "#eef1f5",
    "grey": "#aab2bd",
    "dark": "#49525e",
    "black": "#1c2128",
    "red": "#e5534b",
    "orange": "#f5a94e",
    "yellow": "#fae38a",
    "green": "#8fd19e",
    "teal": "#7fd1cc",
    "sky": "#d6eaf8",
    "blue": "#3f7fd9",
    "purple": "#b9a0e8",
    "pink": "#f5b5cf",
    "brown": "#b98a5e",
}
_LARGEST_SPRITE = 32


def _hex(colour: str) -> str:
    if colour in PALETTE:
        return PALETTE[colour]
    if not colour or re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        return colour.lower()
    raise RuleError(f"'{colour}' is not a colour name or #rrggbb{suggest(colour, PALETTE)}")


def _readable_on(fill: str) -> str:
    red, green, blue = bytes.fromhex(fill[1:])
    return PALETTE["black" if 0.299 * red + 0.587 * green + 0.114 * blue > 145 else "white"]


@lru_cache(maxsize=1024)
def _colours(fill: str, ink: str) -> tuple[str, str]:
    fill, ink = _hex(fill), _hex(ink)
    return fill, ink or (fill and _readable_on(fill))


@dataclass(frozen=True, init=False)
class Cell:
    """One square of a picture. Colours are palette names or `#rrggbb`; the ink defaults to a readable one."""

    text: str
    fill: str  # "#rrggbb", or "" for the view's background
    ink: str  # "#rrggbb", or "" for the view's text colour
    bold: bool
    means: str = field(compare=False)
    """What it is, in words, for the legend of a game."""
    sprite: tuple[tuple[str, ...], ...]
    """Rows of colours, drawn over the fill in place of the text where there is room."""

    def __init__(
        self,
        text: object = "",
        fill: str = "",
        ink: str = "",
        bold: bool = False,
        *,
        means: str = "",
        sprite: Iterable[Iterable[str]] = (),
    ) -> None:
        fill, ink = _colours(fill, ink)
        pixels = tuple(tuple(map(_hex, row)) for row in sprite) if sprite else ()
        if pixels and not all(len(row) == len(pixels) <= _LARGEST_SPRITE for row in pixels):
            raise RuleError(f"a sprite must be a square of colours, up to {_LARGEST_SPRITE} a side")
        vars(self).update(text=str(text), fill=fill, ink=ink, bold=bold, means=str(means), sprite=pixels)


@dataclass(frozen=True, init=False)
class Picture:
    """Rows of cells, with an optional caption. Anything that is not a `Cell` is shown as its text."""

    rows: tuple[tuple[Cell, ...], ...]
    caption: str

    def __init__(self, rows: Iterable[Iterable[object]], caption: str = "") -> None:
        cells = tuple(tuple(cell if isinstance(cell, Cell) else Cell(cell) for cell in row) for row in rows)
        vars(self).update(rows=cells, caption=str(caption))

    def __str__(self) -> str:
        width = max((len(cell.text) for row in self.rows for cell in row), default=1) or 1
        gap = " " if width > 1 else ""
        lines = [gap.join(cell.text.rjust(width) for cell in row).rstrip() for row in self.rows]
        return "\n".join([*lines, self.caption] if self.caption else lines)


def as_picture(drawn: Any) -> Picture | str:
    """What a `picture` method returned, as a picture or text. A plain list of rows is a picture."""
    if isinstance(drawn, Picture | str):
        return drawn
    if isinstance(drawn, list | tuple) and drawn and all(isinstance(r, list | tuple | str) for r in drawn):
        return Picture(drawn)
    return str(drawn)
