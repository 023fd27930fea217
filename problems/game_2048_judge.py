"""2048 for `statesearch stress`: the judge's boards, with few kinds of tile, so that many of them fuse."""

from collections.abc import Iterator
from random import Random

from statesearch.testing import Judge, Mistake, simpler_grids

from .game_2048 import Game2048

MAX_SIDE = 20
MAX_RANK = 10  # 1024


class FourMoves(Game2048):
    max_depth = 4


class SixMoves(Game2048):
    max_depth = 6


class TileJudge(Judge):
    mistakes = (
        Mistake("only four moves are allowed, where five are", FourMoves),
        Mistake("six moves are allowed, where only five are", SixMoves),
    )

    def generate(self, random: Random) -> str:
        large = random.random() < 0.03
        side = random.choice((10, MAX_SIDE) if large else (1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6))
        kinds = random.choice((1, 2, 3, 3, 4, 4, 5, MAX_RANK))
        lowest = random.choice((1, 1, MAX_RANK + 1 - kinds))
        tiles = [1 << random.randrange(lowest, lowest + kinds) for _ in range(side * side)]
        for cell in random.sample(range(len(tiles)), int(len(tiles) * random.choice((0, 0.2, 0.4, 0.7)))):
            tiles[cell] = 0
        return write([tiles[at : at + side] for at in range(0, len(tiles), side)])

    def shrink(self, text: str) -> Iterator[str]:
        for rows in neighbours([[int(tile) for tile in line.split()] for line in text.splitlines()[1:]]):
            if len(rows) == len(rows[0]) and any(map(any, rows)):
                yield write(rows)

    def complexity(self, text: str) -> tuple[int, int, int]:
        side, *tiles = map(int, text.split())
        return side, sum(map(bool, tiles)), sum(tiles)


def neighbours(rows: list[list[int]]) -> Iterator[list[list[int]]]:
    side = len(rows)
    for part in range(1, side):
        for corner in (slice(part), slice(-part, None)):
            yield [row[corner] for row in rows[corner]]
    for down in range(side if 1 < side <= 6 else 0):
        for across in range(side):
            yield [row[:across] + row[across + 1 :] for row in rows[:down] + rows[down + 1 :]]
    if not any(2 in row for row in rows):
        yield [[tile // 2 for tile in row] for row in rows]
    yield from simpler_grids(rows, 0)


def write(rows: list[list[int]]) -> str:
    return "\n".join([str(len(rows)), *(" ".join(map(str, row)) for row in rows), ""])
