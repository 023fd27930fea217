"""Sliding tiles on a board of any size: the 8-puzzle, the 15-puzzle and their relatives."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, cast, get_args

from statesearch import (
    DEAD_END,
    Cell,
    InputError,
    Instance,
    Move,
    Picture,
    Problem,
    Record,
    Result,
    Source,
    doubt,
)
from statesearch_problems.sliding_tiles_files import Board, TwoReadings, read_boards
from statesearch_problems.sliding_tiles_patterns import neighbours_of, patterns_for

Layout = Literal["blank-first", "blank-last", "spiral"]


class Tiles(Record):
    tiles: list[int]  # the tile in each cell; 0 is the blank
    blank: int
    distance: int  # Manhattan distance to the goal. A move updates it, which is far cheaper than summing it.


class KeyedTiles(Tiles):
    keys: list[int]  # where the board is in each pattern database


class SlidingTiles(Problem[Tiles]):
    """Sliding tiles: put them in order in the fewest moves."""

    def __init__(
        self,
        board: Board | TwoReadings,
        /,
        goal: Layout | Board | list[int | Literal["_"]] | str | None = None,
        heuristic: Literal["manhattan", "pdb", "none"] = "manhattan",
        extra_column: Literal["first", "last"] | None = None,
    ) -> None:
        if isinstance(board, TwoReadings):
            if extra_column not in ("first", "last"):
                raise board.question
            board = board.first if extra_column == "first" else board.last
        if goal is None:
            choices = "blank-first (0 1 2 ...), blank-last (1 2 ... 0), spiral or a board"
            doubt(f"the file does not say where the tiles belong; say with --set goal={choices}")
        self.rows, self.columns = len(board), len(board[0])
        tiles, cells = [tile for row in board for tile in row], range(self.rows * self.columns)
        self.goal = self.goal_board("blank-first" if goal is None else goal)
        homes = sorted(cells, key=self.goal.__getitem__)
        self.away = [
            [self.apart(cell, home) if tile else 0 for cell in cells] for tile, home in enumerate(homes)
        ]
        self.neighbours = neighbours_of(self.rows, self.columns)
        self.patterns = None
        self.initial = Tiles(
            tiles, tiles.index(0), sum(self.away[tile][cell] for cell, tile in enumerate(tiles))
        )
        if not self.reaches(self.goal):
            self.bound = self.hopeless
        elif heuristic == "manhattan":
            self.bound = self.manhattan
        elif heuristic == "pdb":
            self.patterns = patterns_for(self.rows, self.columns, tuple(self.goal))
            self.initial = KeyedTiles(
                tiles, self.initial.blank, self.initial.distance, self.patterns.keys(tiles)
            )
            self.bound = self.looked_up  # type: ignore[assignment]

    def transitions(self, board: Tiles) -> Iterator[Move[Tiles]]:
        blank = board.blank
        for cell in self.neighbours[blank]:
            tile = board.tiles[cell]
            after = board.copy()
            after.tiles[blank], after.tiles[cell], after.blank = tile, 0, cell
            after.distance = board.distance + self.away[tile][blank] - self.away[tile][cell]
            if self.patterns:
                self.patterns.slide(cast(KeyedTiles, after).keys, tile, cell, blank)
            yield Move(tile, after)

    def is_goal(self, board: Tiles) -> bool:
        return board.distance == 0

    def manhattan(self, board: Tiles) -> int:
        return board.distance

    def looked_up(self, board: KeyedTiles) -> int:
        assert self.patterns
        return self.patterns.bound(board.keys)

    def hopeless(self, board: Tiles) -> float:
        return DEAD_END

    def apart(self, a: int, b: int) -> int:
        return abs(a // self.columns - b // self.columns) + abs(a % self.columns - b % self.columns)

    def reaches(self, goal: list[int]) -> bool:
        """Every move swaps two tiles and takes the blank one step, so those two parities stay linked."""
        tiles = list(self.initial.tiles)
        if min(self.rows, self.columns) == 1:  # in a single line, tiles cannot pass each other at all
            return [tile for tile in tiles if tile] == [tile for tile in goal if tile]
        homes, swaps = {tile: cell for cell, tile in enumerate(goal)}, 0
        for cell in range(len(tiles)):
            while (home := homes[tiles[cell]]) != cell:
                tiles[cell], tiles[home] = tiles[home], tiles[cell]
                swaps += 1
        return swaps % 2 == self.apart(self.initial.blank, homes[0]) % 2

    def goal_board(self, goal: object) -> list[int]:
        ordered = list(range(self.rows * self.columns))
        if goal in ("blank-first", "blank-last"):
            return ordered if goal == "blank-first" else [*ordered[1:], 0]
        if goal == "spiral":
            return spiral(self.rows, self.columns)
        words = re.findall(r"\w+", str(goal))
        words = list(words[0]) if len(words) == 1 else words
        if sorted("0" if word == "_" else word for word in words) != sorted(map(str, ordered)):
            raise InputError(
                f"goal must be blank-first, blank-last, spiral, or a board with the tiles 0 to {ordered[-1]}"
            )
        if isinstance(goal, list) and isinstance(goal[0], list) and len(goal) not in (1, self.rows):
            raise InputError(f"goal has {len(goal)} rows, but the board has {self.rows}")
        return [0 if word == "_" else int(word) for word in words]

    def remark(self, result: Result[Tiles]) -> str:
        if self.reaches(self.goal):
            return ""
        why = (
            "tiles in a line cannot pass each other"
            if 1 in (self.rows, self.columns)
            else "the parity is wrong"
        )
        other = next((name for name in get_args(Layout) if self.reaches(self.goal_board(name))), None)
        hint = f" It is solvable with the goal {other}: try --set goal={other}." if other else ""
        return f"The goal is out of reach: {why}.{hint}"

    def about(self) -> str:
        return "Slide tiles into the gap until all are in their places."

    def label(self, board: Tiles, tile: int) -> str:
        step = board.blank - board.tiles.index(tile)
        way = {-1: "left", 1: "right", -self.columns: "up", self.columns: "down"}[step]
        return f"slide {tile} {way}"

    def picture(self, board: Tiles) -> Picture:
        cells = [_cell(tile, tile == wanted) for tile, wanted in zip(board.tiles, self.goal, strict=True)]
        return Picture(cells[start : start + self.columns] for start in range(0, len(cells), self.columns))

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance | InputError]:
        """Boards as grids, or a square board on each line."""
        return read_boards(source)


def spiral(rows: int, columns: int) -> list[int]:
    """The tiles in order clockwise from the top left, with the blank where they end."""
    left = [list(range(row * columns, (row + 1) * columns)) for row in range(rows)]
    way: list[int] = []
    while left:
        way += left[0]
        left = [list(column) for column in zip(*left[1:], strict=True)][::-1]
    tiles = {cell: tile % len(way) for tile, cell in enumerate(way, 1)}
    return [tiles[cell] for cell in range(len(way))]


@cache
def _cell(tile: int, is_home: bool) -> Cell:
    if not tile:
        return Cell("_", fill="white", ink="grey", means="the gap")
    return Cell(tile, fill="green" if is_home else "sky", means="in its place" if is_home else "out of place")
