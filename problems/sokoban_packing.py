"""The order in which a level's goals can be filled, found by pulling the boxes off them. It is for the guide.

A set of squares is a bit mask here, with a bit for each cell of the board.
"""

from collections import deque
from typing import NamedTuple

from statesearch_problems.sokoban_floor import Floor

UNREACHABLE = 99
MOST_WORK = 400_000
"""Goals times goals times squares. Planning is slow, so a larger level has all its goals in one wave."""


class Packing(NamedTuple):
    waves: list[list[int]]
    """The goals of a wave are filled in any order, once those of the earlier waves are."""
    pushes: list[list[int]]
    """For each goal's square: a box's pushes to there from each square, past the earlier waves."""


def plan_packing(floor: Floor) -> Packing:
    pushes: list[list[int]] = [[] for _ in range(floor.size)]
    if len(floor.goals) ** 2 * floor.size > MOST_WORK:
        nearest = [min(UNREACHABLE, *map(min, floor.pushes[4 * at : 4 * at + 4])) for at in range(floor.size)]
        return Packing([floor.goals], [nearest if floor.is_goal[at] else [] for at in range(floor.size)])
    puller, filled, waves = _Puller(floor), list(floor.goals), list[list[int]]()
    sources = [box for box in floor.boxes if not floor.is_goal[box]]
    while filled:
        tables = {goal: puller.pulls_from(goal, filled) for goal in filled}
        wave = [goal for goal in filled if any(tables[goal][box] < UNREACHABLE for box in sources)]
        if not wave:  # a box must wait somewhere on its way
            room = {goal: sum(pulls < UNREACHABLE for pulls in tables[goal]) for goal in filled}
            wave = [goal for goal in filled if room[goal] == max(room.values())]
        filled = [goal for goal in filled if goal not in wave]
        for goal in wave:
            pushes[goal] = tables[goal]
        waves.append(wave)
    return Packing(waves[::-1], pushes)


class _Puller:
    def __init__(self, floor: Floor) -> None:
        self.floor, self.columns = floor, floor.grid.columns + 1
        self.bits = [1 << cell + cell // floor.grid.columns for cell in floor.cells] + [0]
        self.everywhere = sum(self.bits)

    def pulls_from(self, goal: int, filled: list[int]) -> list[int]:
        """The fewest pulls of a goal's box to each square, while the other filled goals stay so."""
        floor, bits, blocked = self.floor, self.bits, {self.floor.size, *filled} - {goal}
        free = self.everywhere - sum(bits[other] for other in blocked)
        pulls, reached = [UNREACHABLE] * floor.size, set[tuple[int, int]]()
        queue = deque((goal, beside, 0) for beside in floor.next[goal] if beside not in blocked)
        pulls[goal] = 0
        while queue:
            box, player, count = queue.popleft()
            if (box, player) in reached:
                continue
            pulls[box] = min(pulls[box], count)
            for side in self._sides_in_reach(box, player, blocked, free):
                reached.add((box, beside := floor.next[box][side]))
                if (beyond := floor.next[beside][side]) not in blocked:
                    queue.append((beside, beyond, count + 1))
        return pulls

    def _sides_in_reach(self, box: int, player: int, blocked: set[int], free: int) -> list[int]:
        """Mostly the player can walk straight round the box, which spares flooding the floor."""
        around = self.floor.next[box]
        sides = [side for side in range(4) if around[side] not in blocked]
        corners = sum(
            (side + 1) % 4 in sides and self.floor.next[around[side]][(side + 1) % 4] not in blocked
            for side in sides
        )
        if corners >= len(sides) - 1:
            return sides
        area, wanted = self.bits[player], sum(self.bits[around[side]] for side in sides)
        free -= self.bits[box]
        while area & wanted != wanted:
            wider = (area | area << 1 | area >> 1 | area << self.columns | area >> self.columns) & free
            if wider == area:
                break
            area = wider
        return [side for side in sides if area & self.bits[around[side]]]


def progress(packing: Packing, boxes: list[int], size: int) -> tuple[int, int]:
    """How many boxes are packed in order, and the fewest pushes that might pack one more."""
    loose = [False] * size
    for box in boxes:
        loose[box] = True
    packed = 0
    for wave in packing.waves:
        empty = [goal for goal in wave if not loose[goal]]
        packed += len(wave) - len(empty)
        for goal in wave:
            loose[goal] = False
        if empty:
            return packed, min(packing.pushes[goal][box] for goal in empty for box in boxes if loose[box])
    return packed, 0


def count_areas(floor: Floor, boxes: list[int]) -> int:
    """Into how many parts the boxes cut the floor."""
    free = [1] * (floor.size + 1)
    free[floor.size] = 0
    for box in boxes:
        free[box] = 0
    stack, areas = [0] * (floor.size + 1), 0
    for start in range(floor.size):
        areas += free[start]
        height, stack[0], free[start] = free[start], start, 0
        while height:
            height -= 1
            around = floor.next[stack[height]]
            for side in range(4):
                stack[height] = there = around[side]
                height += free[there]
                free[there] = 0
    return areas
