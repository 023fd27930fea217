"""The Young Shark (Baekjoon 19236).

A shark eats a fish, scores its number and takes its direction. Then every fish swims one cell, lowest number
first, and the shark picks its next meal from the cells ahead of it. What is the most that it can score?
"""

from collections.abc import Iterator
from typing import Literal

from statesearch import Cell, InputError, Instance, Move, Notice, Picture, Problem, Record, Result, Source
from statesearch_problems.young_shark_files import ARROWS, Board, read_board

STEPS = ((-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1))
OUTSIDE = -1
JUDGE_SIDE = 4


class Ocean(Record):
    fish: list[int]  # the fish in each cell; 0 is open water
    where: list[int]  # each fish's cell; OUTSIDE once it is eaten
    facing: list[int]  # each fish's direction, as an index into STEPS
    shark: int
    heading: int


class YoungShark(Problem[Ocean]):
    """The Young Shark (Baekjoon 19236): eat the most among fish that keep moving."""

    sense = "maximize"
    acyclic = True

    def transitions(self, sea: Ocean) -> Iterator[Move[Ocean]]:
        """The shark may eat any fish ahead of it. `step[cell][direction]` is the next cell that way."""
        cell = sea.shark
        for _ in range(self.reach):
            cell = self.step[cell][sea.heading]
            if cell == OUTSIDE:
                break
            if sea.fish[cell]:
                after = sea.copy()
                meal = self.eat(after, cell)
                self.move_fish(after)
                yield Move(cell, after, meal)

    def eat(self, sea: Ocean, cell: int) -> int:
        meal = sea.fish[cell]
        sea.shark, sea.heading = cell, sea.facing[meal]
        sea.fish[cell], sea.where[meal], sea.facing[meal] = 0, OUTSIDE, 0
        return meal

    def move_fish(self, sea: Ocean) -> None:
        for fish in range(1, len(sea.where)):
            if sea.where[fish] != OUTSIDE:
                self.swim(sea, fish)
        sea.where[0] = OUTSIDE

    def swim(self, sea: Ocean, fish: int) -> None:
        """Turn until the cell ahead is neither off the board nor the shark's, and trade places with it."""
        here, way = sea.where[fish], sea.facing[fish]
        for _ in range(8):
            there = self.step[here][way]
            if there != OUTSIDE and there != sea.shark:
                other = sea.fish[there]  # open water moves like a fish numbered 0
                sea.fish[here], sea.fish[there] = other, fish
                sea.where[other], sea.where[fish] = here, there
                sea.facing[fish] = way
                return
            way = (way + self.turn) % 8

    def bound(self, sea: Ocean) -> int:
        """At best, the shark eats every fish that is left."""
        return sum(sea.fish)

    def __init__(
        self,
        board: Board,
        /,
        start: tuple[int, int] = (0, 0),
        reach: int | None = None,
        turn: Literal["anticlockwise", "clockwise"] = "anticlockwise",
    ) -> None:
        rows, columns = len(board), len(board[0])
        if not (0 <= start[0] < rows and 0 <= start[1] < columns):
            raise InputError(f"start {list(start)} is off the {rows}x{columns} board (cells count from 0)")
        if not board[start[0]][start[1]][0]:
            raise InputError(
                f"start {list(start)} is an empty cell, but the shark must begin by eating a fish"
            )
        if reach is not None and reach < 1:
            raise InputError(f"reach must be at least 1, not {reach}")
        self.columns = columns
        self.reach = rows + columns if reach is None else min(reach, rows + columns)
        self.turn = {"anticlockwise": 1, "clockwise": 7}[turn]
        self.step = [
            [
                (row + down) * columns + column + right
                if 0 <= row + down < rows and 0 <= column + right < columns
                else OUTSIDE
                for down, right in STEPS
            ]
            for row in range(rows)
            for column in range(columns)
        ]
        self.untouched, self.start = self.stock(board), start[0] * columns + start[1]
        self.initial = self.untouched.copy()
        self.initial_value = self.eat(self.initial, self.start)
        self.move_fish(self.initial)

    @staticmethod
    def stock(board: Board) -> Ocean:
        """The ocean before the shark arrives."""
        cells = [cell for row in board for cell in row]
        numbers = max(cells)[0] + 1
        sea = Ocean([fish for fish, _ in cells], [OUTSIDE] * numbers, [0] * numbers, OUTSIDE, 0)
        for cell, (fish, direction) in enumerate(cells):
            if fish:
                sea.where[fish], sea.facing[fish] = cell, direction - 1
        return sea

    def about(self) -> str:
        return (
            "Eat fish with the largest sum of numbers. The shark swims the way that it faces, and takes the "
            "heading of the fish that it eats. After each meal, every fish moves."
        )

    def label(self, sea: Ocean, cell: int) -> str:
        return f"eat fish {sea.fish[cell]} at {divmod(cell, self.columns)}"

    def remark(self, result: Result[Ocean]) -> str:
        """Any rectangle is a board, so a judge's board that was pasted in part would pass unnoticed."""
        fish = self.untouched.fish
        rows, columns = len(fish) // self.columns, self.columns
        is_part = min(rows, columns) < max(rows, columns) == JUDGE_SIDE
        if not is_part or min(fish) == 0 or max(fish) > JUDGE_SIDE**2:
            return ""
        side = "row" if rows < columns else "column"
        judges = f"the judge's has {JUDGE_SIDE} {side}s"
        return Notice(f"This board is {rows} x {columns}, but {judges}. Is a {side} missing?")

    def opening(self) -> Iterator[tuple[str, Ocean]]:
        yield "the board as given", self.untouched
        yield from self.detail(self.untouched, self.start)

    def detail(self, sea: Ocean, cell: int) -> Iterator[tuple[str, Ocean]]:
        after = sea.copy()
        meal = self.eat(after, cell)
        yield f"the shark eats fish {meal} and now faces {ARROWS[after.heading]}", after.copy()
        for fish in range(1, len(after.where)):
            if (here := after.where[fish]) != OUTSIDE:
                faced = after.facing[fish]
                self.swim(after, fish)
                after.where[0] = OUTSIDE
                yield self.describe_swim(after, fish, here, faced), after.copy()

    def describe_swim(self, sea: Ocean, fish: int, left: int, faced: int) -> str:
        if sea.where[fish] == left:
            return f"fish {fish} is blocked on every side and stays"
        turn = (
            "" if sea.facing[fish] == faced else f"turns from {ARROWS[faced]} to {ARROWS[sea.facing[fish]]}, "
        )
        swap = f", swapping with fish {sea.fish[left]}" if sea.fish[left] else ""
        return f"fish {fish} {turn}swims to {divmod(sea.where[fish], self.columns)}{swap}"

    def picture(self, sea: Ocean) -> Picture:
        cells = [
            Cell(f"{fish}{ARROWS[sea.facing[fish]]}", fill="sky", means="fish")
            if fish
            else Cell("·", fill="white", ink="grey")
            for fish in sea.fish
        ]
        if sea.shark != OUTSIDE:
            cells[sea.shark] = Cell(f"S{ARROWS[sea.heading]}", fill="red", bold=True, means="the shark")
        return Picture(cells[start : start + self.columns] for start in range(0, len(cells), self.columns))

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """Rows of `fish direction` pairs. Sixteen pairs on one line are the judge's 4x4 board."""
        yield Instance(source.name, read_board(source))
