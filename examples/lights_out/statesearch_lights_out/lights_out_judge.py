"""Lights Out for `statesearch stress`."""

from collections.abc import Iterator, Sequence
from random import Random

from statesearch.testing import Judge, Mistake, simpler_grids

from .lights_out import LightsOut


class SparesThePressedLight(LightsOut):
    def around(self, cell: int) -> set[int]:
        return super().around(cell) - {cell}


class LightsJudge(Judge):
    mistakes = (Mistake("a press flips only the neighbours", SparesThePressedLight),)

    def generate(self, random: Random) -> str:
        rows, columns = random.randint(2, 4), random.randint(2, 4)
        return write([random.choices("O.", k=columns) for _ in range(rows)])

    def shrink(self, text: str) -> Iterator[str]:
        for rows in simpler_grids(text.split(), "."):
            if min(len(rows), len(rows[0])) >= 2:
                yield write(rows)


def write(rows: Sequence[Sequence[str]]) -> str:
    return "".join("".join(row) + "\n" for row in rows)
