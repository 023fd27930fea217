"""Lights Out.

Pressing a light flips it and its four neighbours. What are the fewest presses that turn every light off?
"""

from collections.abc import Iterator

from statesearch import Cell, Instance, Move, Picture, Problem, Record, Source
from statesearch.grid import CharMap, Grid, read_map

LEGEND = {"O": "light that is on", ".": "light that is off"}
MAX_SIDE = 7  # a board is one 64-bit number


class Panel(Record):
    lit: int  # a bit for each light that is on
    settled: int  # a bit for each light that has been pressed, or passed over for good


class LightsOut(Problem[Panel]):
    """Lights Out: turn every light off in the fewest presses."""

    acyclic = True  # every move settles another light

    def __init__(self, board: CharMap, /, wrap: bool = False) -> None:
        self.grid = Grid(board.rows, board.columns, wrap=wrap)
        self.flips = [sum(1 << near for near in self.around(cell)) for cell in range(self.grid.size)]
        self.most_flipped = max(flips.bit_count() for flips in self.flips)
        self.initial = Panel(sum(1 << cell for cell in board.find("O")), 0)

    def around(self, cell: int) -> set[int]:
        return {cell, *(near for _, near in self.grid.neighbours(cell))}

    def transitions(self, panel: Panel) -> Iterator[Move[Panel]]:
        """The order of presses does not matter, so each move deals with the first light that is on."""
        if not panel.lit:
            return
        first = (panel.lit & -panel.lit).bit_length() - 1
        settled = panel.settled
        for cell in range(self.grid.size):
            if self.flips[cell] >> first & 1 and not settled >> cell & 1:
                settled |= 1 << cell  # later branches leave it alone, so no two try the same presses
                yield Move(cell, Panel(panel.lit ^ self.flips[cell], settled))

    def is_goal(self, panel: Panel) -> bool:
        return panel.lit == 0

    def bound(self, panel: Panel) -> int:
        """At best, every light that a press flips goes off."""
        return -(-panel.lit.bit_count() // self.most_flipped)

    def label(self, panel: Panel, cell: int) -> str:
        return f"press {self.grid.place(cell)}"

    def picture(self, panel: Panel) -> Picture:
        on, off = Cell("O", fill="yellow", bold=True), Cell("·", fill="dark")
        return self.grid.picture(on if panel.lit >> cell & 1 else off for cell in range(self.grid.size))

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        yield Instance(source.name, read_map(source, LEGEND, MAX_SIDE))
