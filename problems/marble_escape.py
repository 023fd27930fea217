"""Marble Escape (Baekjoon 13460).

Tilt a board so that the red marble drops into the hole and the blue one does not. Both roll until something
stops them. What are the fewest tilts, if ten are enough?
"""

from collections.abc import Iterator

from statesearch import Cell, Instance, Move, Picture, Problem, Record, Source
from statesearch.grid import DIRECTION_NAMES, FLOOR, OUTSIDE, CharMap, read_map

LEGEND = {"#": "wall", ".": "floor", "O": "hole", "R": "red marble", "B": "blue marble"}
MAX_SIDE = 1000


class Marbles(Record):
    red: int  # a cell; OUTSIDE once the marble has dropped
    blue: int


class MarbleEscape(Problem[Marbles]):
    """Marble Escape (Baekjoon 13460): tilt the red marble into the hole, but not the blue one."""

    max_depth = 10

    def __init__(self, board: CharMap, /) -> None:
        self.board, self.grid = board, board.grid()
        self.hole = board.find_one("O")
        self.initial = Marbles(board.find_one("R"), board.find_one("B"))

    def transitions(self, marbles: Marbles) -> Iterator[Move[Marbles]]:
        if marbles.red == OUTSIDE:
            return
        for direction in self.grid.directions:
            # Red rolls twice, because blue may have been in its way the first time.
            red = self.roll(marbles.red, direction, marbles.blue)
            blue = self.roll(marbles.blue, direction, red)
            red = self.roll(red, direction, blue)
            if blue != OUTSIDE and (red != marbles.red or blue != marbles.blue):
                yield Move(direction, Marbles(red, blue))

    def roll(self, marble: int, direction: int, other: int) -> int:
        """Where a marble comes to rest while the other one stays still."""
        for cell in self.grid.ray(marble, direction):
            if cell == other:
                break
            if cell == self.hole:
                return OUTSIDE
            marble = cell
        return marble

    def is_goal(self, marbles: Marbles) -> bool:
        return marbles.red == OUTSIDE

    def about(self) -> str:
        return "Tilt the board to roll the red marble into the hole. The blue one must stay out."

    def label(self, marbles: Marbles, direction: int) -> str:
        return f"tilt {DIRECTION_NAMES[direction]}"

    def picture(self, marbles: Marbles) -> Picture:
        hole = Cell("O", fill="green" if self.is_goal(marbles) else "yellow", bold=True, means="hole")
        red, blue = (
            Cell("R", fill="red", bold=True, means="red marble"),
            Cell("B", fill="blue", bold=True, means="blue marble"),
        )
        return self.board.picture({"RB": FLOOR, "O": hole}, {marbles.red: red, marbles.blue: blue})

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """The judge's `ROWS COLUMNS`, which may be left out, and then the map."""
        yield Instance(source.name, read_map(source, LEGEND, MAX_SIDE))
