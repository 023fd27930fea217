"""What every view of a state needs: safe text, the cells that changed, and a window on a large board."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, zip_longest
from textwrap import wrap
from typing import Any

from statesearch.core.picture import Cell, Picture
from statesearch.core.problem import Problem
from statesearch.run.paths import picture_of

Board = Picture | str
BLANK = Cell()
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Text with escapes in place of the characters that XML forbids or a terminal obeys. Newlines stay."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text.expandtabs(4))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int) -> str:
    return clip(legible(text[: limit + 1]).replace("\n", " "), limit)


def wrapped(text: str, width: int, most: int) -> list[str]:
    """At most `most` lines, of even lengths. A bracketed pair such as `(1, 2)` is not split."""
    glued = re.sub(r"(?<=\d,) (?=-?\d+[)\]])", "\0", one_line(text, width * most))
    lines = wrap(glued, width, break_on_hyphens=False)
    if 1 < len(lines) <= most:
        narrowest = min(width, max(len(glued) // len(lines), *map(len, glued.split())))
        tries = (wrap(glued, narrower, break_on_hyphens=False) for narrower in range(narrowest, width + 1))
        lines = next(evener for evener in tries if len(evener) <= len(lines))
    lines = [line.replace("\0", " ") for line in lines]
    return lines if len(lines) <= most else [*lines[: most - 1], clip(" ".join(lines[most - 1 :]), width)]


def text_lines(text: str, width: int, most: int) -> list[str]:
    """A state's text within a box. One long line is wrapped; several keep their shape and are clipped."""
    lines = text.rstrip("\n").split("\n", most)
    if len(lines) == 1 and len(text) > width:
        return wrapped(text, width, min(most, 6))
    return [one_line(line, width) for line in lines[:most]] + ["…"] * (len(lines) > most)


def board_of(problem: Problem[Any], state: Any) -> Board:
    """A state's picture. One without cells is just its caption."""
    board = picture_of(problem, state)
    return board.caption if isinstance(board, Picture) and not any(board.rows) else board


def size_of(picture: Picture) -> tuple[int, int]:
    return len(picture.rows), max(map(len, picture.rows))


def changes(before: Board | None, after: Board | None) -> Iterator[tuple[int, int]]:
    """The row and column of each cell that differs."""
    if isinstance(before, Picture) and isinstance(after, Picture):
        for row, (old, new) in enumerate(zip_longest(before.rows, after.rows, fillvalue=())):
            if old != new:
                yield from (
                    (row, at) for at, (a, b) in enumerate(zip_longest(old, new)) if a is not b and a != b
                )


def _focus(board: Picture, neighbour: Board | None, side: int) -> tuple[int, int]:
    """The middle of what changed. If that is too spread out, the rarest cell: likely the player."""
    changed = set(changes(neighbour, board))
    if changed:
        rows, columns = zip(*changed, strict=True)
        if max(max(rows) - min(rows), max(columns) - min(columns)) < side - 1:
            return (min(rows) + max(rows) + 1) // 2, (min(columns) + max(columns) + 1) // 2
    counts, (height, width) = Counter(chain(*board.rows)), size_of(board)
    rarest = min(counts.values())
    places = [
        (r, c) for r, cells in enumerate(board.rows) for c, cell in enumerate(cells) if counts[cell] == rarest
    ]
    return min(places, key=lambda at: (at not in changed, abs(2 * at[0] - height) + abs(2 * at[1] - width)))


def window(board: Board, neighbour: Board | None, whole: int, side: int) -> Board:
    """A board of up to `whole` rows and columns as it is; of a larger one, where a neighbour differs."""
    if isinstance(board, str) or max(size_of(board)) <= whole:
        return board
    height, width = size_of(board)
    row, column = _focus(board, neighbour, side)
    top, left = max(0, min(row - side // 2, height - side)), max(0, min(column - side // 2, width - side))
    place = f"rows {top}-{min(height, top + side) - 1}, columns {left}-{min(width, left + side) - 1}"
    rows = [cells[left : left + side] or [BLANK] for cells in board.rows[top : top + side]]
    # A captioned picture may itself be a window, whose rows and columns are not the map's.
    return Picture(rows, f"{board.caption} (part of the board)" if board.caption else place)
