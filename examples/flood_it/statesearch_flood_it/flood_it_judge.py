"""Flood-It for `statesearch stress`."""

from collections.abc import Iterator, Sequence
from random import Random

from statesearch import Move
from statesearch.testing import Judge, Mistake, simpler_grids

from .flood_it import Flood, FloodIt


class Greedy(FloodIt):
    def transitions(self, flood: Flood) -> Iterator[Move[Flood]]:
        yield from sorted(super().transitions(flood), key=lambda move: -sum(move.state.wet))[:1]


class FloodJudge(Judge):
    mistakes = (Mistake("it always takes the colour that floods the most cells", Greedy),)

    def generate(self, random: Random) -> str:
        rows, columns = random.randint(1, 5), random.randint(1, 5)
        return write([random.choices("RYGB", k=columns) for _ in range(rows)])

    def shrink(self, text: str) -> Iterator[str]:
        return map(write, simpler_grids(text.split(), "B"))


def write(rows: Sequence[Sequence[str]]) -> str:
    return "".join("".join(row) + "\n" for row in rows)
