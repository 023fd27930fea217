"""What can be known about a Sokoban level before any box moves."""

from collections import deque
from collections.abc import Iterable

from statesearch.grid import OUTSIDE, CharMap, Grid
from statesearch_problems.sokoban_levels import LEGEND, leak

FAR = 10_000_000
"""The pushes to a goal that a box can never reach."""
MAX_BOXES = 1000
MAX_MATCHED_BOXES = 50


class Floor:
    """The squares that the player could ever stand on, numbered from 0. The number `size` is every wall.

    A side is 0 to 3 for up, right, down and left, so `side ^ 2` is its opposite.
    """

    def __init__(self, board: CharMap) -> None:
        player, fixtures = check(board)
        self.grid = grid = Grid(board.rows, board.columns, board.find("#") + fixtures)
        self.cells, self.pockets = explore(grid, player)
        self.size = wall = len(self.cells)
        square = {cell: number for number, cell in enumerate(self.cells)}
        self.next = [
            [square.get(grid.step(cell, way), wall) for way in grid.directions] for cell in self.cells
        ]
        self.boxes = sorted(square[cell] for cell in board.find("$*") if cell in square)
        self.goals = sorted(square[cell] for cell in board.find(".*+") if cell in square)
        self.is_goal = [board[cell] in ".*+" for cell in self.cells] + [False]

        stranded = [cell for cell in board.find("$.") if cell not in square]
        boxes, goals = len(board.find("$*")), len(board.find(".*+"))
        whole_floor = set(board.grid().flood(player))
        if boxes != goals and (len(self.boxes) != len(self.goals) or not whole_floor.isdisjoint(stranded)):
            raise board.error(0, f"the level needs as many boxes as goals, but has {boxes} and {goals}")
        self.stranded = len(stranded) if boxes == goals else 0
        """Boxes and goals that count but are out of reach. Those that do not add up are decoration."""

        self.matched = int(len(self.goals) <= MAX_MATCHED_BOXES)
        self.pulls = self.all_pulls()
        targets = [[goal] for goal in self.goals] if self.matched and self.goals else [self.goals]
        self.pushes = [list(row) for row in zip(*map(self.pushes_to, targets), strict=True)]
        """By `stance`, a lone box's pushes to each goal; or only to the nearest, if there are very many."""
        self.live = [min(map(min, self.pushes[4 * box : 4 * box + 4])) < FAR for box in range(wall)] + [False]
        self.mirrors = [
            [square[image[cell]] for cell in self.cells]
            for image in grid.symmetries(self.cells, [self.cells[goal] for goal in self.goals])
        ]

    def stance(self, box: int, player: int) -> int:
        """A number for a box's square together with the part of the floor that it leaves to the player."""
        pockets = self.pockets[box]
        for pocket in range(0, len(pockets), 2):
            if pockets[pocket] <= player < pockets[pocket + 1]:
                return 4 * box + 3 - pocket // 2
        return 4 * box

    def all_pulls(self) -> list[list[int]]:
        """For each stance, the stances that one push leads to it from."""
        pulls: list[list[int]] = [[] for _ in range(4 * self.size)]
        for box, around in enumerate(self.next):
            for side, ahead in enumerate(around):
                if self.size not in (ahead, around[side ^ 2]):
                    pulls[self.stance(ahead, box)].append(self.stance(box, around[side ^ 2]))
        return pulls

    def pushes_to(self, goals: Iterable[int]) -> list[int]:
        pushes = [FAR] * (4 * self.size)
        queue = deque(4 * goal + part for goal in goals for part in range(4))
        for stance in queue:
            pushes[stance] = 0
        while queue:
            stance = queue.popleft()
            for before in self.pulls[stance]:
                if pushes[before] == FAR:
                    pushes[before] = pushes[stance] + 1
                    queue.append(before)
        return pushes


def check(board: CharMap) -> tuple[int, list[int]]:
    """The player's cell in a well-formed level, and the boxes that are as good as walls."""
    for cell, symbol in enumerate(board.symbols):
        if symbol not in LEGEND:
            raise board.error(cell, f"{symbol!r} is not a Sokoban symbol; use # @ + $ * . and a space or -")
    player, boxes = board.find_one("@+"), board.find("$*")
    if not boxes:
        raise board.error(0, "the level has no box '$' or '*'")
    if len(boxes) > MAX_BOXES:
        raise board.error(boxes[MAX_BOXES], f"a level may have at most {MAX_BOXES:,} boxes")
    fixtures = immovable(board.grid(), boxes)
    if (gap := leak(board, fixtures)) is not None:
        raise board.error(gap, "the walls have a gap: the player can walk off the level here")
    return player, fixtures


def immovable(grid: Grid, boxes: list[int]) -> list[int]:
    """The boxes that walls and each other hold fast from the start."""
    stuck, doubtful = {*boxes, OUTSIDE}, list(boxes)
    while doubtful:
        box = doubtful.pop()
        up, right, down, left = around = [grid.step(box, way) for way in grid.directions]
        if (
            box != OUTSIDE
            and box in stuck
            and (stuck.isdisjoint((up, down)) or stuck.isdisjoint((left, right)))
        ):
            stuck.remove(box)
            doubtful += around
    return sorted(stuck - {OUTSIDE})


def explore(grid: Grid, start: int) -> tuple[list[int], list[list[int]]]:
    """The cells in depth-first order, and for each the pockets that a box there would cut off.

    In this order a pocket is a run of numbers (Hopcroft and Tarjan's test for cut vertices), so a square's
    pockets are listed as `first, end, first, end`.
    """
    cells, number, lowest = [start], {start: 0}, [0]
    pockets: list[list[int]] = [[]]
    path = [(0, grid.neighbours(start))]
    while path:
        here, onward = path[-1]
        _, cell = next(onward, (0, OUTSIDE))
        if cell == OUTSIDE:
            path.pop()
            if path:
                parent = path[-1][0]
                lowest[parent] = min(lowest[parent], lowest[here])
                if lowest[here] >= parent:
                    pockets[parent] += here, len(cells)
        elif cell in number:
            lowest[here] = min(lowest[here], number[cell])
        else:
            number[cell] = len(cells)
            path.append((len(cells), grid.neighbours(cell)))
            lowest.append(len(cells))
            cells.append(cell)
            pockets.append([])
    return cells, pockets
