"""Flood-It.

The flood starts as the patch in the top left corner. A move gives it a new colour, and it takes in every
patch of that colour that it touches. What are the fewest moves that flood the whole board?
"""

from collections.abc import Iterator

from statesearch import Cell, Instance, Move, Picture, Problem, Record, Source
from statesearch.grid import CharMap, read_map

COLOURS = {"R": "red", "O": "orange", "Y": "yellow", "G": "green", "B": "blue", "P": "purple"}
MAX_SIDE = 30


class Flood(Record):
    wet: list[bool]


class FloodIt(Problem[Flood]):
    """Flood-It: make the board one colour in the fewest moves."""

    acyclic = True  # the flood only grows

    def __init__(self, board: CharMap, /, diagonal: bool = False) -> None:
        self.board, self.grid = board, board.grid(diagonal=diagonal)
        self.colour = [list(COLOURS).index(symbol) for symbol in board.symbols]
        self.initial = Flood([cell == 0 for cell in range(self.grid.size)])
        self.spread(self.initial, self.colour[0])

    def transitions(self, flood: Flood) -> Iterator[Move[Flood]]:
        for colour in range(6):
            after = flood.copy()
            self.spread(after, colour)
            if after.wet != flood.wet:
                yield Move(colour, after)

    def spread(self, flood: Flood, colour: int) -> None:
        shore = [cell for cell in range(self.grid.size) if flood.wet[cell]]
        while shore:
            for _, near in self.grid.neighbours(shore.pop()):
                if not flood.wet[near] and self.colour[near] == colour:
                    flood.wet[near] = True
                    shore.append(near)

    def is_goal(self, flood: Flood) -> bool:
        return all(flood.wet)

    def bound(self, flood: Flood) -> int:
        """Each colour that is still dry somewhere takes a move."""
        dry = 0
        for cell, colour in enumerate(self.colour):
            if not flood.wet[cell]:
                dry |= 1 << colour
        return dry.bit_count()

    def label(self, flood: Flood, colour: int) -> str:
        return f"flood with {list(COLOURS.values())[colour]}"

    def picture(self, flood: Flood) -> Picture:
        water = {cell: Cell("~", fill="sky") for cell, wet in enumerate(flood.wet) if wet}
        return self.board.picture(
            {symbol: Cell(symbol, fill=name) for symbol, name in COLOURS.items()}, water
        )

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        yield Instance(source.name, read_map(source, COLOURS, MAX_SIDE))
