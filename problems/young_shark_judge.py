"""The Young Shark for `statesearch stress`: the judge's boards, and the mistakes that solvers make."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import Any

from statesearch import Move
from statesearch.testing import Judge, Mistake

from .young_shark import OUTSIDE, Ocean, YoungShark
from .young_shark_files import Board

Fish = list[tuple[int, int]]
"""The judge's sixteen `(number, direction)` pairs, row by row."""

INWARDS = (5, 6, 7)  # from the corner, any other direction ends the game after one meal


class StopsAtEmptyCell(YoungShark):
    def transitions(self, sea: Ocean) -> Iterator[Move[Ocean]]:
        ahead = sea.shark
        for move in super().transitions(sea):
            ahead = self.step[ahead][sea.heading]
            if move.action != ahead:
                return
            yield move


class Greedy(YoungShark):
    def transitions(self, sea: Ocean) -> Iterator[Move[Ocean]]:
        yield from sorted(super().transitions(sea), key=lambda move: move.value)[-1:]


class ForgetsTurns(YoungShark):
    def swim(self, sea: Ocean, fish: int) -> None:
        faced = sea.facing[fish]
        super().swim(sea, fish)
        sea.facing[fish] = faced


def turns_clockwise(board: Board, /, **params: Any) -> YoungShark:
    return YoungShark(board, **{**params, "turn": "clockwise"})


class CellOrder(YoungShark):
    def move_fish(self, sea: Ocean) -> None:
        for fish in [fish for fish in sea.fish if fish]:
            self.swim(sea, fish)
        sea.where[0] = OUTSIDE


class CellScan(YoungShark):
    moves_once = True

    def move_fish(self, sea: Ocean) -> None:
        moved = set()
        for cell in range(len(sea.fish)):
            if (fish := sea.fish[cell]) and not (self.moves_once and fish in moved):
                moved.add(fish)
                self.swim(sea, fish)
        sea.where[0] = OUTSIDE


class CellScanWithRepeats(CellScan):
    moves_once = False


class RefusesEmptyCells(YoungShark):
    def swim(self, sea: Ocean, fish: int) -> None:
        for turns in range(8):
            way = (sea.facing[fish] + turns * self.turn) % 8
            there = self.step[sea.where[fish]][way]
            if there != OUTSIDE and sea.fish[there]:
                sea.facing[fish] = way
                super().swim(sea, fish)
                return


class SharkJudge(Judge):
    mistakes = (
        Mistake("the shark stops at an empty cell instead of passing over it", StopsAtEmptyCell),
        Mistake("the shark greedily takes the biggest fish that it can reach", Greedy),
        Mistake("a fish does not keep its new direction after turning", ForgetsTurns),
        Mistake("fish turn clockwise", turns_clockwise),
        Mistake("fish move in cell order, as they lay before any moved, and not by number", CellOrder),
        Mistake("fish move in cell order, as a scan of the board first meets them", CellScan),
        Mistake(
            "fish move in cell order, each time that a scan of the board meets them", CellScanWithRepeats
        ),
        Mistake("fish refuse empty cells, and turn away from them", RefusesEmptyCells),
    )

    def generate(self, random: Random) -> str:
        """Mostly the richest game of several, since five random boards in eight end after one meal."""
        if random.random() < 0.06:
            return write(shoal(random, random.randint(1, 8)))
        boards = [write(shoal(random, random.choice(INWARDS))) for _ in range(random.choice((1, 2, 4, 8)))]
        return max(boards, key=positions)

    def shrink(self, text: str) -> Iterator[str]:
        """The board must stay full, so it gets simpler by order: fish that face north, numbered in turn."""
        fish = parse(text)
        if sorted(number for number, _ in fish) != list(range(1, 17)):
            return
        yield write([(cell + 1, way) for cell, (_, way) in enumerate(fish)])
        for size in (8, 4, 1):
            for start in range(0, 16, size):
                plain = range(start, start + size)
                yield write([(number, 1 if i in plain else way) for i, (number, way) in enumerate(fish)])
        for cell, (number, _) in enumerate(fish):
            swap = {number: cell + 1, cell + 1: number}
            yield write([(swap.get(other, other), way) for other, way in fish])

    def complexity(self, text: str) -> tuple[int, int]:
        """A small game comes first, because the solver has to trace it by hand."""
        disorder = sum((number != cell + 1) + (way != 1) for cell, (number, way) in enumerate(parse(text)))
        return positions(text), disorder


def shoal(random: Random, first_direction: int) -> Fish:
    directions = [first_direction, *random.choices(range(1, 9), k=15)]
    return list(zip(random.sample(range(1, 17), 16), directions, strict=True))


def parse(text: str) -> Fish:
    numbers = list(map(int, text.split()))
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def rows(fish: Fish) -> Board:
    return [fish[start : start + 4] for start in range(0, 16, 4)]


def write(fish: Fish) -> str:
    return "".join(" ".join(f"{number} {way}" for number, way in row) + "\n" for row in rows(fish))


@lru_cache(maxsize=4096)
def positions(text: str) -> int:
    """The size of the whole game tree."""
    game = YoungShark(rows(parse(text)))
    seas = [game.initial]
    for sea in seas:
        seas.extend(move.state for move in game.transitions(sea))
    return len(seas)
