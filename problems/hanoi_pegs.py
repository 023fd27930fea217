"""The Towers of Hanoi with more than three pegs, guided by pattern databases.

A tower of fewer discs is an abstraction of a taller one. Each move shifts one disc, so the distances of
separate groups of discs add up to a bound.
"""

from collections.abc import Iterator
from functools import cache
from typing import Literal

from statesearch import Cell, InputError, Move, Picture, Problem, Record, pattern_database

MAX_DISCS, MAX_PEGS = 64, 10
MAX_TABLE = 1 << 24


class Towers(Record):
    peg_of: list[int]  # for each disc, smallest first


class HanoiPegs(Problem[Towers]):
    """The Towers of Hanoi with any number of pegs: move the tower from the first peg to the last."""

    def __init__(self, discs: int = 10, pegs: int = 4, heuristic: Literal["pdb", "none"] = "pdb") -> None:
        if not 1 <= discs <= MAX_DISCS:
            raise InputError(f"discs must be from 1 to {MAX_DISCS}, not {discs}")
        if not 3 <= pegs <= MAX_PEGS:
            raise InputError(f"pegs must be from 3 to {MAX_PEGS}, not {pegs}")
        self.discs, self.pegs = discs, pegs
        self.initial = Towers([0] * discs)
        if heuristic == "pdb":
            large = max(count for count in range(1, max(2, discs - 1)) if pegs**count <= MAX_TABLE)
            self.groups = [(max(0, end - large), end) for end in range(discs, 0, -large)]
            self.distances = distances(large, pegs)
            self.bound = self.summed_distances

    def transitions(self, towers: Towers) -> Iterator[Move[Towers]]:
        covered = 0  # a bit for each peg that holds a smaller disc
        for disc, peg in enumerate(towers.peg_of):
            if not covered >> peg & 1:
                covered |= 1 << peg
                for target in range(self.pegs):
                    if not covered >> target & 1:
                        after = towers.copy()
                        after.peg_of[disc] = target
                        yield Move((disc, target), after)

    def is_goal(self, towers: Towers) -> bool:
        return all(peg == self.pegs - 1 for peg in towers.peg_of)

    def index(self, towers: Towers, first: int = 0, end: int = MAX_DISCS) -> int:
        """A group of discs as a number. The last peg is digit 0, so discs that are left out are home."""
        number = 0
        for disc in reversed(range(first, min(end, self.discs))):
            number = number * self.pegs + self.pegs - 1 - towers.peg_of[disc]
        return number

    def summed_distances(self, towers: Towers) -> int:
        return sum(self.distances[self.index(towers, first, end)] for first, end in self.groups)

    def about(self) -> str:
        return "Move the tower to the last peg, one disc at a time, and never a disc onto a smaller one."

    def label(self, towers: Towers, action: tuple[int, int]) -> str:
        disc, target = action
        return f"disc {disc + 1} from peg {towers.peg_of[disc] + 1} to peg {target + 1}"

    def picture(self, towers: Towers) -> Picture:
        stacks = [
            [disc + 1 for disc, on in enumerate(towers.peg_of) if on == peg] for peg in range(self.pegs)
        ]
        return Picture(
            [
                Cell(stack[-level], fill="orange", means="disc, by its size")
                if level <= len(stack)
                else Cell("·", ink="grey")
                for stack in stacks
            ]
            for level in range(len(towers.peg_of), 0, -1)
        )


@cache
def distances(discs: int, pegs: int) -> bytes:
    abstraction = HanoiPegs(discs, pegs, heuristic="none")
    abstraction.initial = Towers([pegs - 1] * discs)
    return pattern_database(abstraction, pegs**discs)
