"""Sliding tiles on tuples: by a hand-written loop, or by the Python engine.

python_loops.py hand|tuples|moves bfs|astar COLUMNS TILE...
"""

import json
import sys
import time
from collections import deque
from collections.abc import Iterator
from heapq import heappop, heappush

from statesearch import Move, Problem, solve

Board = tuple[int, ...]


class TupleTiles(Problem[Board]):
    def __init__(self, board: Board, columns: int) -> None:
        cells = range(len(board))
        apart = [
            [abs(a // columns - b // columns) + abs(a % columns - b % columns) for b in cells] for a in cells
        ]
        self.initial, self.goal = board, tuple(cells)
        self.neighbours = [[b for b in cells if apart[a][b] == 1] for a in cells]
        self.away = [[0] * len(board), *apart[1:]]

    def transitions(self, board: Board) -> Iterator[tuple[int, Board, float]]:
        blank = board.index(0)
        for cell in self.neighbours[blank]:
            tiles = list(board)
            tiles[blank], tiles[cell] = tiles[cell], 0
            yield cell, tuple(tiles), 1

    def is_goal(self, board: Board) -> bool:
        return board == self.goal

    def bound(self, board: Board) -> int:
        away = self.away
        return sum([away[tile][cell] for cell, tile in enumerate(board)])


class MoveTiles(TupleTiles):
    """The same with `Move`, which costs Python more to build than a plain tuple."""

    def transitions(self, board: Board) -> Iterator[Move[Board]]:
        blank = board.index(0)
        for cell in self.neighbours[blank]:
            tiles = list(board)
            tiles[blank], tiles[cell] = tiles[cell], 0
            yield Move(cell, tuple(tiles))


def bfs(puzzle: TupleTiles) -> tuple[int, int]:
    """The length of a solution, and the number of expansions."""
    neighbours, goal, expanded = puzzle.neighbours, puzzle.goal, 0
    seen: dict[Board, tuple[int, Board | None]] = {puzzle.initial: (0, None)}
    queue = deque([puzzle.initial])
    while (board := queue.popleft()) != goal:
        expanded += 1
        blank, depth = board.index(0), seen[board][0] + 1
        for cell in neighbours[blank]:
            tiles = list(board)
            tiles[blank], tiles[cell] = tiles[cell], 0
            if (child := tuple(tiles)) not in seen:
                seen[child] = depth, board
                queue.append(child)
    return seen[goal][0], expanded


def astar(puzzle: TupleTiles) -> tuple[int, int]:
    neighbours, goal, bound, expanded, age = puzzle.neighbours, puzzle.goal, puzzle.bound, 0, 0
    seen: dict[Board, tuple[int, Board | None]] = {puzzle.initial: (0, None)}
    queue = [(0, 0, 0, 0, puzzle.initial)]
    while True:
        _, _, _, cost, board = heappop(queue)
        if board == goal:
            return cost, expanded
        if cost > seen[board][0]:
            continue
        expanded += 1
        blank, cost = board.index(0), cost + 1
        for cell in neighbours[blank]:
            tiles = list(board)
            tiles[blank], tiles[cell] = tiles[cell], 0
            known = seen.get(child := tuple(tiles))
            if known is None or cost < known[0]:
                seen[child] = cost, board
                to_come, age = bound(child), age - 1
                heappush(queue, (cost + to_come, to_come, age, cost, child))


def main(who: str, strategy: str, columns: str, *tiles: str) -> None:
    puzzle = (MoveTiles if who == "moves" else TupleTiles)(tuple(map(int, tiles)), int(columns))
    if who != "hand":
        print(json.dumps(solve(puzzle, strategy=strategy, engine="python").to_dict()))
        return
    started = time.perf_counter()
    value, expanded = {"bfs": bfs, "astar": astar}[strategy](puzzle)
    print(json.dumps({"value": value, "expanded": expanded, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
