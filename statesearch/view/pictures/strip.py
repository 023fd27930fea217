"""A path as a strip of boards, in SVG. It needs no layout program, so it also serves notebooks."""

from collections.abc import Iterable, Sequence
from html import escape
from math import ceil
from typing import Any, NamedTuple

from rich.cells import cell_len

from statesearch.core.picture import Cell
from statesearch.core.problem import Problem
from statesearch.core.values import show
from statesearch.tools.replay.walk import Step
from statesearch.view.boards import Board, board_of, changes, one_line, size_of, text_lines, window, wrapped
from statesearch.view.words import noun_of

_PAGE, _MARGIN, _GAP, _LINE = 1000, 16, 30, 15
_WHOLE_BOARD, _WINDOW = 30, 11
_INK, _FAINT, _GRID, _CHANGED = "#1c2128", "#59636e", "#c9d1da", "#d4a000"


class Snapshot(NamedTuple):
    words: str
    note: str
    state: Any


def snapshot_of(problem: Problem[Any], depth: int, label: str, state: Any, total: float) -> Snapshot:
    return Snapshot(
        f"{depth}. {label}" if depth else "Start", f"{noun_of(problem.sense)} {show(total)}", state
    )


def snapshots_of(problem: Problem[Any], steps: Iterable[Step]) -> list[Snapshot]:
    """A snapshot for each step of a replay, after those of the steps inside it."""
    snapshots = []
    for step in steps:
        snapshots += [Snapshot(words, "", state) for words, state in step.inside]
        last = snapshot_of(problem, step.depth, step.move.label if step.move else "", step.state, step.total)
        snapshots.append(last._replace(words=f"after {last.words}") if step.inside and step.move else last)
    return snapshots


class _Drawn(NamedTuple):
    markup: str
    width: float
    height: float


def to_svg(problem: Problem[Any], snapshots: Sequence[Snapshot], title: str = "", most: int = 400) -> str:
    """The snapshots in rows. Of more than `most`, the middle is left out."""
    places: list[int | None] = list(range(len(snapshots)))
    if len(snapshots) > most + 1:
        places[most // 2 : -(most // 2)] = [None]
    needed = {near for at in places if at is not None for near in (at, abs(at - 1)) if near < len(snapshots)}
    boards = {at: board_of(problem, snapshots[at].state) for at in sorted(needed)}
    drawn = [
        _board(f"… {len(snapshots) - len(places) + 1:,} more …", None, False)
        if at is None
        else _board(boards[at], boards.get(abs(at - 1)), at > 0)
        for at in places
    ]
    width, height = max(110, *(board.width for board in drawn)), max(board.height for board in drawn)
    headings = [[] if at is None else wrapped(snapshots[at].words, int(width / 6.3), 4) for at in places]
    above = _LINE * max(map(len, headings)) + 6
    columns = min(len(places), max(1, int((_PAGE + _GAP) // (width + _GAP))))
    title = one_line(title, 120)
    top, row = _MARGIN + (30 if title else 0), above + height + _LINE + _GAP
    parts = [_text(title, _MARGIN, _MARGIN + 14, 'font-size="16" font-weight="bold" text-anchor="start"')]
    for number, (at, board, lines) in enumerate(zip(places, drawn, headings, strict=True)):
        x, y = _MARGIN + number % columns * (width + _GAP), top + number // columns * row + above
        inside = [_text(line, width / 2, -8 - _LINE * up) for up, line in enumerate(reversed(lines))]
        inside.append(f'<g transform="translate({(width - board.width) / 2:g})">{board.markup}</g>')
        if at is not None:
            inside.append(
                _text(one_line(snapshots[at].note, 40), width / 2, height + _LINE, 'font-weight="bold"')
            )
        if number + 1 < len(places):
            inside.append(f'<path d="M{width + 12:g} {height / 2 - 6:g}l7 6-7 6z" fill="{_FAINT}"/>')
        parts.append(f'<g transform="translate({x:g} {y:g})">{"".join(inside)}</g>')
    wide = ceil(max(columns * (width + _GAP) - 6, 8.8 * cell_len(title)) + 2 * _MARGIN)
    tall = ceil(top + ceil(len(places) / columns) * row - _GAP + _MARGIN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{tall}" viewBox="0 0 {wide} {tall}" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="12" text-anchor="middle" fill="{_INK}">\n'
        f'<rect width="{wide}" height="{tall}" rx="6" fill="#ffffff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _text(text: str, x: float, y: float, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(text)}</text>' if text.strip() else ""


def _sprite(cell: Cell, x: int, y: int, wide: int, tall: int) -> str:
    side, strokes = len(cell.sprite), dict[str, str]()
    for row, colours in enumerate(cell.sprite):
        for column, colour in enumerate(colours):
            if colour and colour != cell.fill:
                strokes[colour] = strokes.get(colour, "") + f"M{column} {row}h1v1h-1z"
    paths = "".join(f'<path d="{outline}" fill="{colour}"/>' for colour, outline in strokes.items())
    place = (
        f'transform="translate({x} {y})scale({wide / side:g} {tall / side:g})" shape-rendering="crispEdges"'
    )
    return f'<g {place}><rect width="{side}" height="{side}" fill="{cell.fill or "#ffffff"}"/>{paths}</g>'


def _board(whole: Board, neighbour: Board | None, mark: bool) -> _Drawn:
    board = window(whole, neighbour, _WHOLE_BOARD, _WINDOW)
    if isinstance(board, str):
        lines = text_lines(board, 40, 30)
        width, height = 7.3 * max(map(cell_len, lines or [""])) + 16, _LINE * len(lines) + 12
        look = 'font-family="Menlo,Consolas,monospace" text-anchor="start" xml:space="preserve"'
        body = "".join(_text(line, 8, 17 + _LINE * at, look) for at, line in enumerate(lines))
        box = f'<rect width="{width:g}" height="{height}" rx="4" fill="#f6f8fa" stroke="{_GRID}"/>'
        return _Drawn(box + body, width, height)
    rows, columns = size_of(board)
    tall = 30 if max(rows, columns) <= 6 else 20 if board.rows[0] and board.rows[0][0].sprite else 18
    longest = max(cell_len(one_line(cell.text, 8)) for cells in board.rows for cell in cells)
    wide = max(tall, round(longest * tall * 0.33) + 4)
    parts = []
    for row, cells in enumerate(board.rows):
        for column, cell in enumerate(cells):
            x, y, fill = column * wide, row * tall, cell.fill or "#ffffff"
            if cell.sprite:
                parts.append(_sprite(cell, x, y, wide, tall))
                continue
            parts.append(
                f'<rect x="{x}" y="{y}" width="{wide}" height="{tall}" fill="{fill}" stroke="{_GRID}"/>'
            )
            look = f'fill="{cell.ink or _INK}"' + (' font-weight="bold"' if cell.bold else "")
            parts.append(_text(one_line(cell.text, 8), x + wide / 2, y + tall * 0.67, look))
    changed = list(changes(neighbour, board)) if mark and board is whole else []
    for row, column in changed if 3 * len(changed) <= rows * columns else []:
        box = f'x="{column * wide + 1}" y="{row * tall + 1}" width="{wide - 2}" height="{tall - 2}"'
        parts.append(f'<rect {box} fill="none" stroke="{_CHANGED}" stroke-width="2"/>')
    captions = wrapped(board.caption, max(18, columns * wide // 6), 3)
    for at, line in enumerate(captions, 1):
        parts.append(
            _text(line, columns * wide / 2, rows * tall + 13 * at, f'font-size="10" fill="{_FAINT}"')
        )
    markup = f'<g font-size="{14 if tall > 18 else 10}">{"".join(parts)}</g>'
    return _Drawn(markup, columns * wide, rows * tall + 13 * len(captions))
