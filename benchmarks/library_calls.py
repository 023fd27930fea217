"""Calls into the library, each timed beside the loop that one would write. It prints both times as JSON."""

import heapq
import json
import sys
from collections import deque
from collections.abc import Callable, Iterator
from time import perf_counter

from statesearch import define, distances, solve

Cell = tuple[int, int]
CORRIDORS = ["........", ".######.", ".#....#.", ".#.##.#.", "...#....", ".###.##.", ".....#..", ".###.#.."]
MAZE = ["." * 8] * 8 if "open" in sys.argv[2:] else CORRIDORS
SIDE = 1000


def neighbours(cell: Cell) -> Iterator[Cell]:
    r, c = cell
    for row, column in (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1):
        if 0 <= row < 8 and 0 <= column < 8 and MAZE[row][column] == ".":
            yield row, column


def maze_by_hand() -> float:
    parents: dict[Cell, Cell | None] = {(0, 0): None}
    queue = deque([(0, 0)])
    while (cell := queue.popleft()) != (7, 7):
        for child in neighbours(cell):
            if child not in parents:
                parents[child] = cell
                queue.append(child)
    path = [cell]
    while parent := parents[path[-1]]:
        path.append(parent)
    return len(path) - 1


def maze() -> float:
    return solve(define((0, 0), successors=neighbours, goal=(7, 7))).value or 0


def roads(cell: Cell) -> Iterator[tuple[Cell, int]]:
    r, c = cell
    for row, column in (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1):
        if 0 <= row < SIDE and 0 <= column < SIDE:
            yield (row, column), 1 + (row * 7 + column * 13) % 9


def grid_by_hand() -> float:
    best, heap = {(0, 0): 0}, [(0, (0, 0))]
    while heap:
        cost, cell = heapq.heappop(heap)
        if cost == best[cell]:
            for child, step in roads(cell):
                if child not in best or cost + step < best[child]:
                    best[child] = cost + step
                    heapq.heappush(heap, (cost + step, child))
    return sum(best.values())


def grid() -> float:
    return sum(distances(define((0, 0), moves=roads)).values())


def timed(call: Callable[[], float], times: int) -> dict[str, float]:
    started = perf_counter()
    values = {call() for _ in range(times)}
    return {"value": values.pop(), "seconds": (perf_counter() - started) / times}


if __name__ == "__main__":
    print(json.dumps(timed(globals()[sys.argv[1]], 3000 if "maze" in sys.argv[1] else 1)))
