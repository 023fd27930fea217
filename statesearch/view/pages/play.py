"""A whole game as one self-contained page. This side packs the positions; play.js plays them."""

from collections.abc import Iterable
from typing import Any

from statesearch.core.picture import Picture
from statesearch.search.rules import Rules
from statesearch.tools.play.controls import ARROWS, arrows_of, directions_of, place_of
from statesearch.tools.play.positions import Position, too_large
from statesearch.view.boards import Board, board_of, size_of
from statesearch.view.pages.packing import Packer, page
from statesearch.view.words import noun_of

MOST_CELLS = 100_000_000
"""The most cells of all the boards together, each of which the problem must draw."""


def to_html(name: str, rules: Rules, positions: Iterable[Position]) -> str:
    packer, problem = Packer(), rules.problem
    columns: dict[str, list[Any]] = {key: [] for key in ("parent", "board", "moves", "hint", "won")}
    worded: dict[str, list[int | None]] = {"toGo": [], "ending": []}
    kinds: dict[tuple[str, str, str | None], int] = {}  # of move: its label, value and direction
    states: list[Any] = []
    above: tuple[int, Board | None] = -1, None
    cells, has_arrows, has_clash = 0, False, False

    def exact(value: float | None) -> int | None:
        return None if value is None else packer.text(repr(value))

    for position in positions:
        states.append(position.state)
        if position.parent != above[0]:  # drawing it again spares keeping every board
            above = position.parent, board_of(problem, states[position.parent])
        board, labels = board_of(problem, position.state), [move.label for move, _ in position.moves]
        cells += size_of(board)[0] * size_of(board)[1] if isinstance(board, Picture) else len(board)
        if cells > MOST_CELLS:
            raise too_large(f"{MOST_CELLS:,} cells in all its boards")
        directions, moves = directions_of(labels), list[int]()
        has_arrows, has_clash = has_arrows or any(directions), has_clash or arrows_of(labels) != directions
        for (move, target), direction in zip(position.moves, directions, strict=True):
            moves += kinds.setdefault((move.label, repr(move.value), direction), len(kinds)), target
        row = position.parent, packer.board(board, above[1]), moves, position.hint, int(position.won)
        for column, entry in zip(columns.values(), row, strict=True):
            column.append(entry)
        worded["toGo"].append(exact(position.to_go))
        worded["ending"].append(exact(position.ending))
    data = {
        "noun": noun_of(problem.sense),
        "start": repr(rules.sign * rules.root_cost),
        "maxDepth": rules.max_depth,
        "steered": has_arrows and not has_clash,
        "arrows": ARROWS,
        "moveKinds": [[packer.text(label), value, way, place_of(label)] for label, value, way in kinds],
        "columns": columns,
        "worded": worded,
    }
    return page("play", ("play.js",), data | packer.tables(), title=name)
