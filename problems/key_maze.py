"""The Key Maze (Baekjoon 1194).

Walk from `0` to any `1`. A door `A` to `F` opens only for someone who has stepped on its key, `a` to `f`.
What are the fewest steps?
"""

from collections.abc import Iterator

from statesearch import DEAD_END, Cell, Instance, Move, Picture, Problem, Record, Source
from statesearch.grid import DIRECTION_NAMES, FLOOR, UNREACHABLE, CharMap, read_map

KEYS, DOORS = "abcdef", "ABCDEF"
LEGEND = {"#": "wall", ".": "floor", "0": "start", "1": "exit", KEYS: "key", DOORS: "door"}
COLOURS = ("orange", "teal", "purple", "pink", "yellow", "brown")
MAX_SIDE = 1000
WINDOW = 50  # the most rows and columns in a picture


class Walker(Record):
    cell: int
    keys: int  # a bit for each key held


class KeyMaze(Problem[Walker]):
    """The Key Maze (Baekjoon 1194): collect keys, open doors and reach an exit."""

    def __init__(self, board: CharMap, /) -> None:
        self.board, self.grid = board, board.grid()
        self.initial = Walker(board.find_one("0"), 0)
        exits = board.find("1")
        if not exits:
            raise board.error(0, "the map has no exit '1'; it needs at least one")
        self.gives = [1 << KEYS.index(symbol) if symbol in KEYS else 0 for symbol in board.symbols]
        self.needs = [1 << DOORS.index(symbol) if symbol in DOORS else 0 for symbol in board.symbols]
        self.to_exit = self.grid.distances(exits)

    def transitions(self, walker: Walker) -> Iterator[Move[Walker]]:
        for direction, cell in self.grid.neighbours(walker.cell):
            if not self.needs[cell] & ~walker.keys:
                yield Move(direction, Walker(cell, walker.keys | self.gives[cell]))

    def is_goal(self, walker: Walker) -> bool:
        return self.to_exit[walker.cell] == 0

    def bound(self, walker: Walker) -> float:
        """The walk to the nearest exit if every door stood open."""
        steps = self.to_exit[walker.cell]
        return DEAD_END if steps == UNREACHABLE else steps

    def about(self) -> str:
        return "Reach an exit. A key opens the doors of its letter."

    def label(self, walker: Walker, direction: int) -> str:
        cell = self.grid.step(walker.cell, direction)
        if self.gives[cell] & ~walker.keys:
            return f"{DIRECTION_NAMES[direction]}, take key {self.board[cell]}"
        return DIRECTION_NAMES[direction] + (f", through door {self.board[cell]}" if self.needs[cell] else "")

    def picture(self, walker: Walker) -> Picture:
        held = [key for number, key in enumerate(KEYS) if walker.keys >> number & 1]
        styles = {"0": FLOOR, "1": Cell("1", fill="green", bold=True, means="exit")}
        for key, door, colour in zip(KEYS, DOORS, COLOURS, strict=True):
            styles[key] = FLOOR if key in held else Cell(key, fill=colour, means="key")
            styles[door] = (
                Cell(door, "white", "grey")
                if key in held
                else Cell(door, fill=colour, bold=True, means="door")
            )
        you = {walker.cell: Cell("@", fill="blue", bold=True, means="you")}
        return self.board.picture(styles, you, f"keys: {' '.join(held) or 'none'}", walker.cell, WINDOW)

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """The judge's `ROWS COLUMNS`, which may be left out, and then the map."""
        yield Instance(source.name, read_map(source, LEGEND, MAX_SIDE))
