"""A whole game as one self-contained page. This side packs the positions; play.js plays them."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from statesearch.core.cache import key_of
from statesearch.core.gesture import Gesture
from statesearch.core.picture import Picture
from statesearch.core.places import users_code
from statesearch.core.problem import overrides
from statesearch.core.snapshot import unwrapped
from statesearch.search.rules import Rules
from statesearch.tools.play.controls import about, gesture_of, keys_of, place_of, steering
from statesearch.tools.play.positions import Position, too_large
from statesearch.view.boards import board_of, size_of
from statesearch.view.pages.packing import Grid, Packer, page
from statesearch.view.words import noun_of

MOST_CELLS = 100_000_000
"""The most cells of all the boards together, each of which the problem must draw."""


def to_html(name: str, rules: Rules, positions: Iterable[Position]) -> str:
    packer, problem = Packer(), rules.problem
    columns: dict[str, list[Any]] = {key: [] for key in ("parent", "board", "moves", "won")}
    worded: dict[str, list[int | None]] = {"toGo": [], "ending": []}
    kinds: dict[tuple[str, str, str | None, Gesture | None], int] = {}  # of move: with its value and key
    grids: deque[tuple[int, Grid | None]] = deque()  # of the positions that may still be parents
    cells, has_arrows, has_clash = 0, False, False
    has_gestures = overrides(problem, "gesture")

    def exact(value: float | None) -> int | None:
        return None if value is None else packer.text(repr(value))

    for number, (state, parent, moves, to_go, ending, won) in enumerate(positions):
        board = board_of(problem, state)
        cells += size_of(board)[0] * size_of(board)[1] if isinstance(board, Picture) else len(board)
        if cells > MOST_CELLS:
            raise too_large(f"{MOST_CELLS:,} cells in all its boards")
        with users_code():
            labels = [str(problem.label(unwrapped(state), move[0])) for move in moves]
        gestures = [gesture_of(problem, state, move[0]) if has_gestures else None for move in moves]
        keys, packed = keys_of(gestures, labels), list[int]()
        has_arrows, has_clash = has_arrows or any(keys), has_clash or steering(keys) != keys
        for (_, target, value), label, key, gesture in zip(moves, labels, keys, gestures, strict=True):
            packed += kinds.setdefault((label, repr(value), key, gesture), len(kinds)), target
        while grids and grids[0][0] < parent:
            grids.popleft()
        grid = packer.grid(board)
        row = parent, packer.board(board, grid, grids[0][1] if grids else None), packed, int(won)
        grids.append((number, grid))
        for column, entry in zip(columns.values(), row, strict=True):
            column.append(entry)
        worded["toGo"].append(exact(to_go))
        worded["ending"].append(exact(ending))
    data = {
        "noun": noun_of(problem.sense),
        "start": repr(rules.sign * rules.root_cost),
        "maxDepth": rules.max_depth,
        "steered": has_arrows and not has_clash,
        "moveKinds": [
            [packer.text(label), value, key, *(gesture[1:] if gesture else (None, place_of(label)))]
            for label, value, key, gesture in kinds
        ],
        "columns": columns,
        "worded": worded,
        "legend": packer.legend,
    } | packer.tables()
    data["identity"] = key_of(
        name, repr(list(kinds)), repr(columns["moves"][:2000]), repr(columns["board"][0])
    )
    return page("play", ("play_moves.js", "play.js"), data, title=name, about=about(problem))
