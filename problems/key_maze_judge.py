"""The Key Maze for `statesearch stress`: the judge's maps, most with doors that stand in the way."""

from collections.abc import Iterator, Sequence
from random import Random

from statesearch.grid import UNREACHABLE, Grid
from statesearch.testing import Judge, simpler_grids

from .key_maze import DOORS, KEYS

MAX_SIDE = 50


class MazeJudge(Judge):
    def generate(self, random: Random) -> str:
        if random.random() < 0.03:
            rows, columns = MAX_SIDE, MAX_SIDE
        else:
            rows, columns = random.sample((random.randint(1, 9), random.randint(2, 12)), 2)
        make = scattered if rows * columns < 6 or random.random() < 0.35 else locked
        cells = make(random, Grid(rows, columns))
        return write([cells[at : at + columns] for at in range(0, len(cells), columns)])

    def shrink(self, text: str) -> Iterator[str]:
        for rows in simpler_grids(text.split()[2:], ".", keep="0"):
            if all(any(symbol in row for row in rows) for symbol in "01"):
                yield write(rows)

    def complexity(self, text: str) -> tuple[int, int]:
        cells = "".join(text.split()[2:])
        return len(cells), -cells.count(".")


def scattered(random: Random, grid: Grid) -> list[str]:
    """Anything anywhere: repeated keys, doors without keys, several exits."""
    kinds = random.sample(range(len(KEYS)), random.randint(1, 3 if grid.size > 200 else 6))
    letters = [letters[kind] for kind in kinds for letters in (KEYS, DOORS, DOORS)]
    weights = [random.uniform(2, 6), random.uniform(0, 3), *[2 / len(letters)] * len(letters)]
    cells = random.choices([".", "#", *letters], weights, k=grid.size)
    start, *exits = random.sample(range(grid.size), min(grid.size, random.choice((2, 2, 3, 4))))
    for cell in exits:
        cells[cell] = "1"
    cells[start] = "0"
    return cells


def locked(random: Random, grid: Grid) -> list[str]:
    """A maze with doors across the way out. Most keys lie before their door, so the walk has to turn back."""
    start = random.randrange(grid.size)
    cells = carve(random, grid, start)
    maze = Grid(grid.rows, grid.columns, (cell for cell, symbol in enumerate(cells) if symbol == "#"))
    steps = maze.distances([start])
    way = [steps.index(max(steps))]
    while steps[way[-1]] > 1:
        way.append(min((cell for _, cell in maze.neighbours(way[-1])), key=steps.__getitem__))
    cells[start], cells[way[0]] = "0", "1"
    doors = random.sample(way[1:], min(len(way) // 2, random.randint(1, len(DOORS))))
    kinds = random.sample(range(len(DOORS)), len(doors))
    for door, kind in zip(doors, kinds, strict=True):
        cells[door] = DOORS[kind]
    for door, kind in zip(doors, kinds, strict=True):
        reach = maze.distances([start], [door] if random.random() < 0.93 else [])
        if free := [cell for cell in range(grid.size) if reach[cell] != UNREACHABLE and cells[cell] == "."]:
            cells[random.choice([cell for cell in free if cell not in way] or free)] = KEYS[kind]
    return cells


def carve(random: Random, grid: Grid, start: int) -> list[str]:
    """Branching corridors, with an occasional loop."""
    cells = ["#"] * grid.size
    edge = [start]
    while edge:
        cell = edge.pop(random.randrange(len(edge)))
        around = [there for _, there in grid.neighbours(cell)]
        if cells[cell] == "#" and (
            sum(cells[there] == "." for there in around) < 2 or random.random() < 0.03
        ):
            cells[cell] = "."
            edge += around
    return cells


def write(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join([f"{len(rows)} {len(rows[0])}", *map("".join, rows), ""])
