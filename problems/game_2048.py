"""2048 without new tiles (Baekjoon 12100).

Slide every tile to one side; two equal tiles that meet fuse into their sum, once a move. What is the largest
tile that five moves can make?
"""

from collections.abc import Iterator

from statesearch import Cell, InputError, Instance, Move, Picture, Problem, Record, Source, Word
from statesearch.grid import DIRECTION_NAMES, FLOOR, OUTSIDE, Grid, opposite, without_size_line

COLOURS = ("light", "sky", "yellow", "orange", "red", "pink", "purple", "blue", "teal", "green", "black")
MAX_SIDE = 100
MAX_TILE = 1 << 40


class Tiles(Record):
    ranks: list[int]  # a tile of rank r shows 2 ** r; 0 is an empty cell


class Game2048(Problem[Tiles]):
    """2048 without new tiles (Baekjoon 12100): make the largest tile in five moves."""

    sense = "maximize"
    max_depth = 5

    def __init__(self, board: list[list[int]], /) -> None:
        self.grid = grid = Grid(len(board), len(board[0]))
        self.initial = Tiles([max(tile.bit_length() - 1, 0) for row in board for tile in row])
        self.initial_value = self.largest(self.initial)
        total = sum(map(sum, board))
        self.ceiling = 1 << total.bit_length() >> 1
        # For each direction, the rows or columns, each read from the side that the tiles move towards.
        self.lines = [
            [
                [edge, *grid.ray(edge, opposite(direction))]
                for edge in range(grid.size)
                if grid.step(edge, direction) == OUTSIDE
            ]
            for direction in grid.directions
        ]

    def transitions(self, tiles: Tiles) -> Iterator[Move[Tiles]]:
        """A move scores what it adds to the largest tile, so a path's value is its largest tile."""
        before = self.largest(tiles)
        for side, direction in enumerate(self.grid.directions):
            after = tiles.copy()
            for line in self.lines[side]:
                self.slide(after, line)
            if after.ranks != tiles.ranks:
                yield Move(direction, after, self.largest(after) - before)

    def slide(self, tiles: Tiles, line: list[int]) -> None:
        packed = 0
        waiting = 0  # the last tile packed, while it may still fuse
        for cell in line:
            rank = tiles.ranks[cell]
            if rank:
                tiles.ranks[cell] = 0
                if rank == waiting:
                    tiles.ranks[line[packed - 1]] = rank + 1
                    waiting = 0
                else:
                    tiles.ranks[line[packed]] = waiting = rank
                    packed += 1

    def largest(self, tiles: Tiles) -> int:
        rank = max(tiles.ranks)
        return 1 << rank if rank else 0

    def bound(self, tiles: Tiles) -> int:
        """Fusing keeps the sum of the tiles, so no tile outgrows the largest power of two within it."""
        return self.ceiling - self.largest(tiles)

    def about(self) -> str:
        return (
            "Make the largest tile that you can. "
            "A move slides all the tiles, and two equal ones that meet merge."
        )

    def label(self, tiles: Tiles, direction: int) -> str:
        return f"slide {DIRECTION_NAMES[direction]}"

    def picture(self, tiles: Tiles) -> Picture:
        top = max(tiles.ranks)
        return self.grid.picture(
            Cell(1 << rank, fill=COLOURS[(rank - 1) % len(COLOURS)], bold=rank == top) if rank else FLOOR
            for rank in tiles.ranks
        )

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """The judge's `N`, which may be left out, and then N rows of N tiles."""
        limit = f"{MAX_SIDE} x {MAX_SIDE} tiles"
        rows = list(source.rows(MAX_SIDE * MAX_SIDE + 3, limit, numbers=True))
        if not rows:
            raise InputError("the input is empty; expected the size N and then N rows of N tiles", 1, 1)
        if len(rows[0]) == 1 and len(rows) > 1 and rows[0][0].text.isdecimal():
            rows[0][0].integer("the size", 1, MAX_SIDE)
        rows = without_size_line(rows, even_if_alike=len(rows) == len(rows[0]) + 1, noun="tiles")
        side = len(rows)
        for row in rows:
            if len(row) != side:
                why = f"the board has {side} rows and must be square"
                raise row[min(side, len(row) - 1)].error(f"this row has {len(row)} tiles, but {why}")
        yield Instance(source.name, [[read_tile(word) for word in row] for row in rows])


def read_tile(word: Word) -> int:
    tile = word.integer("a tile", 0, MAX_TILE)
    if tile == 1 or tile.bit_count() > 1:
        raise word.error(f"a tile is a power of two from 2 up, or 0 for an empty cell, not {tile}")
    return tile
