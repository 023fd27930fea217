"""Additive pattern databases for sliding tiles.

The tiles are split into groups. For one group, the other tiles are alike and move for free, so all that
matters of the blank is the region it can roam. A real move shifts one tile, so the groups' distances add up
to a bound.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil

from statesearch import InputError, Move, Problem, Record, pattern_database

MAX_CELLS = 36
MAX_TABLE = 1 << 24
MAX_ALL_TABLES = 52 << 20


class Placement(Record):
    cells: list[int]  # where each tile of the group is
    region: int  # a bit for each cell that the blank can reach without moving them


class Pattern(Problem[Placement]):
    def __init__(self, homes: list[int], blank: int, rows: int, columns: int) -> None:
        self.neighbours, self.columns = neighbours_of(rows, columns), columns
        self.board = (1 << rows * columns) - 1
        self.left_edge = sum(1 << row * columns for row in range(rows))
        self.initial = Placement(homes, self.flood(blank, self.board - sum(1 << home for home in homes)))

    def transitions(self, placement: Placement) -> Iterator[Move[Placement]]:
        free = self.board - sum(1 << cell for cell in placement.cells)
        for tile, cell in enumerate(placement.cells):
            for target in self.neighbours[cell]:
                if placement.region >> target & 1:
                    after = placement.copy()
                    after.cells[tile] = target
                    after.region = self.flood(cell, free ^ 1 << cell ^ 1 << target)
                    yield Move(tile, after)

    def flood(self, start: int, free: int) -> int:
        """The free cells that are connected to `start`, grown in all directions at once."""
        before, region = 0, 1 << start
        while region != before:
            sideways = (region << 1 & ~self.left_edge) | (region & ~self.left_edge) >> 1
            before, region = (
                region,
                (region | sideways | region << self.columns | region >> self.columns) & free,
            )
        return region

    def index(self, placement: Placement) -> int:
        number = 0
        for cell in reversed(placement.cells):
            number = number * len(self.neighbours) + cell
        return number


def neighbours_of(rows: int, columns: int) -> list[list[int]]:
    return [
        [
            r * columns + c
            for r, c in ((row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col))
            if 0 <= r < rows and 0 <= c < columns
        ]
        for row in range(rows)
        for col in range(columns)
    ]


def groups_of(rows: int, columns: int, blank: int) -> list[list[int]]:
    """Each group's home cells: compact blocks, the blank's row last. The 15-puzzle's have 6, 6 and 3."""
    cells = rows * columns
    size = max(
        size
        for size in range(1, max(2, min(7, (cells + 1) // 2)))
        if cells**size <= MAX_TABLE and ceil((cells - 1) / size) * cells**size <= MAX_ALL_TABLES
    )
    homes = sorted(
        set(range(cells)) - {blank}, key=lambda c: (c // columns == blank // columns, c % columns, c)
    )
    return [homes[start : start + size] for start in range(0, len(homes), size)]


class Patterns:
    """The tables for one goal, end to end in `distances`, and how a board's tiles index them.

    A board has a *key* for each group: its place in `distances`. A square board whose blank belongs on the
    diagonal is as far from the goal as its mirror image, which gives a second set of keys and a second bound.
    """

    def __init__(self, rows: int, columns: int, goal: tuple[int, ...]) -> None:
        cells, blank = rows * columns, goal.index(0)
        if cells > MAX_CELLS:
            raise InputError(
                f"heuristic pdb takes boards of up to {MAX_CELLS} cells, and this one has {cells}"
            )
        groups = groups_of(rows, columns, blank)
        tables = [
            pattern_database(Pattern(group, blank, rows, columns), cells ** len(group)) for group in groups
        ]
        self.distances = b"".join(tables)
        self.groups = len(groups)
        views = [list(range(cells))]
        if rows == columns and blank // columns == blank % columns:
            views.append([cell % columns * columns + cell // columns for cell in range(cells)])
        self.offsets = [sum(map(len, tables[:number])) for number in range(len(groups))] * len(views)
        place = {
            home: (number, cells**digit)
            for number, group in enumerate(groups)
            for digit, home in enumerate(group)
        }
        # For each view and tile: which key it is part of, and what it adds to that key from each cell.
        self.key_of = [[0] * cells for _ in views]
        self.part = [[[0] * cells for _ in goal] for _ in views]
        for side, view in enumerate(views):
            for home, tile in enumerate(goal):
                if tile:
                    number, weight = place[view[home]]
                    self.key_of[side][tile] = side * len(groups) + number
                    self.part[side][tile] = [weight * image for image in view]

    def keys(self, tiles: list[int]) -> list[int]:
        keys = list(self.offsets)
        for key_of, part in zip(self.key_of, self.part, strict=True):
            for cell, tile in enumerate(tiles):
                if tile:
                    keys[key_of[tile]] += part[tile][cell]
        return keys

    def slide(self, keys: list[int], tile: int, source: int, target: int) -> None:
        for key_of, part in zip(self.key_of, self.part, strict=True):
            keys[key_of[tile]] += part[tile][target] - part[tile][source]

    def bound(self, keys: list[int]) -> int:
        most = 0
        for first in range(0, len(keys), self.groups):
            most = max(most, sum(self.distances[keys[first + group]] for group in range(self.groups)))
        return most


patterns_for = lru_cache(maxsize=2)(Patterns)
