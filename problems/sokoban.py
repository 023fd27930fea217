"""Sokoban: push every box onto a goal. Boxes cannot be pulled, nor pushed two at a time.

A move of the search is one push, with the walk that leads up to it. `sokoban_levels` reads the files,
`sokoban_floor` studies a level before the search, `sokoban_pruning` has the deadlocks and the bound, and
`sokoban_packing` serves the guide.
"""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import Literal

from statesearch import DEAD_END, Cell, InputError, Instance, Move, Picture, Problem, Record, Result, Source
from statesearch.grid import DIRECTION_NAMES, CharMap
from statesearch_problems.sokoban_floor import FAR, Floor
from statesearch_problems.sokoban_levels import read_levels
from statesearch_problems.sokoban_packing import Packing, count_areas, plan_packing, progress
from statesearch_problems.sokoban_pruning import (
    BOX,
    UNSEEN,
    area,
    fewest_pushes,
    is_fatal,
    survey,
    urgent_boxes,
)

Push = tuple[int, int]
"""A box's square, and the side towards which it goes."""

AREA_WEIGHT, PACKED_WEIGHT = 2, 60
"""In pushes. They were tuned on the XSokoban levels."""

LETTERS = "urdl"
FLOOR, GOAL = Cell(" ", fill="white"), Cell(".", fill="yellow", bold=True, means="goal")
LOOSE_BOX, HOME_BOX = (
    Cell("$", fill="brown", bold=True, means="box"),
    Cell("*", fill="green", bold=True, means="box on a goal"),
)


class Warehouse(Record):
    player: int
    boxes: list[int]  # in rising order, since one box is as good as another


class Sokoban(Problem[Warehouse]):
    """Sokoban: push every box onto a goal, in the fewest pushes or moves."""

    def __init__(self, board: CharMap, /, metric: Literal["pushes", "moves"] = "pushes") -> None:
        if metric not in ("pushes", "moves"):
            raise InputError(f"metric must be pushes or moves, not {metric!r}")
        self.board, self.floor = board, Floor(board)
        self.walking_counts = metric == "moves"
        self.initial = Warehouse(0, self.floor.boxes)

    def transitions(self, house: Warehouse) -> Iterator[Move[Warehouse]]:
        floor = self.floor
        view = survey(floor, house.boxes, house.player)
        fewest, urgent = urgent_boxes(floor, view)
        if fewest == 0 or floor.stranded:
            return
        for index, box in enumerate(house.boxes):
            # Putting a corral first saves no push, but it may cost steps.
            if fewest < FAR and not urgent[box] and not self.walking_counts:
                continue
            for side in range(4):
                ahead, walk = floor.next[box][side], view[floor.next[box][side ^ 2]]
                if walk < 0 or view[ahead] == BOX or not floor.live[ahead]:
                    continue
                if not is_fatal(floor, view, house.boxes, box, ahead):
                    yield self.push(house, index, side, walk)

    def every_push(self, house: Warehouse) -> Iterator[Move[Warehouse]]:
        view, around = survey(self.floor, house.boxes, house.player), self.floor.next
        for index, box in enumerate(house.boxes):
            for side in range(4):
                if (walk := view[around[box][side ^ 2]]) >= 0 and view[around[box][side]] >= UNSEEN:
                    yield self.push(house, index, side, walk)

    def push(self, house: Warehouse, index: int, side: int, walk: int) -> Move[Warehouse]:
        after, box = house.copy(), house.boxes[index]
        after.player = box
        settle(after.boxes, index, self.floor.next[box][side])
        return Move((box, side), after, walk + 1 if self.walking_counts else 1)

    def unpruned(self) -> Problem[Warehouse]:
        game = copy(self)
        game.transitions = self.every_push  # type: ignore[method-assign]
        return game

    def playable(self) -> Problem[Warehouse]:
        return OnFoot(self)

    def is_goal(self, house: Warehouse) -> bool:
        return not self.floor.stranded and all(self.floor.is_goal[box] for box in house.boxes)

    def bound(self, house: Warehouse) -> float:
        pushes = FAR if self.floor.stranded else fewest_pushes(self.floor, house.boxes, house.player)
        return DEAD_END if pushes >= FAR else pushes

    @cached_property
    def packing(self) -> Packing:
        return plan_packing(self.floor)

    def guide(self, house: Warehouse) -> int:
        """Pack the boxes one by one, in a good order, and keep the floor in one piece."""
        floor = self.floor
        packed, pushes = progress(self.packing, house.boxes, floor.size)
        return pushes + AREA_WEIGHT * count_areas(floor, house.boxes) - PACKED_WEIGHT * packed

    def canonical(self, house: Warehouse) -> Warehouse:
        """The least mirror image. When walking is free, the player stands on the first square in reach."""
        floor = self.floor
        # Ordering the images by a sum first spares sorting the boxes of most of them.
        sums = [sum(mirror[box] * mirror[box] for box in house.boxes) for mirror in floor.mirrors]
        lowest = min(sums)
        reach = [house.player] if self.walking_counts else area(floor, house.boxes, house.player)
        least, found = house.copy(), False
        for number, mirror in enumerate(floor.mirrors):
            if sums[number] == lowest:
                boxes = [floor.size] * len(house.boxes)
                for index, box in enumerate(house.boxes):
                    settle(boxes, index, mirror[box])
                player = min(mirror[square] for square in reach)
                if not found or boxes < least.boxes or (boxes == least.boxes and player < least.player):
                    least.boxes[:], least.player, found = boxes, player, True
        return least

    def walk(self, house: Warehouse, push: Push) -> list[int]:
        """The sides of the steps on a shortest walk to where a push begins."""
        floor, (box, side) = self.floor, push
        view = survey(floor, house.boxes, floor.next[box][side ^ 2])
        here, steps = house.player, []
        while view[here]:
            steps.append(next(way for way in range(4) if view[floor.next[here][way]] == view[here] - 1))
            here = floor.next[here][steps[-1]]
        return steps

    def lurd(self, result: Result[Warehouse]) -> str:
        """A solution as Sokoban programs take it: a letter for each step, in capitals for a push."""
        return "".join(
            "".join(LETTERS[side] for side in self.walk(house, push)) + LETTERS[push[1]].upper()
            for house, push in zip(result.states, result.actions, strict=False)
        )

    def remark(self, result: Result[Warehouse]) -> str:
        if self.floor.stranded:
            return "A box or a goal is walled off or stuck from the start."
        return f"LURD: {self.lurd(result)}" if result.actions else ""

    def about(self) -> str:
        return "Push every box onto a goal. You can push one box at a time, and never pull."

    def label(self, house: Warehouse, push: Push) -> str:
        box, side = push
        return f"push {self.floor.grid.place(self.floor.cells[box])} {DIRECTION_NAMES[2 * side]}"

    def detail(self, house: Warehouse, push: Push) -> Iterator[tuple[str, Warehouse]]:
        player, (box, side) = house.player, push
        for way in self.walk(house, push):
            player = self.floor.next[player][way]
            yield f"walk {DIRECTION_NAMES[2 * way]}", Warehouse(player, house.boxes)
        after = Warehouse(box, house.boxes)
        settle(after.boxes, house.boxes.index(box), self.floor.next[box][side])
        yield self.label(house, push), after

    def picture(self, house: Warehouse) -> Picture:
        floor = self.floor
        looks = [GOAL if floor.is_goal[square] else FLOOR for square in range(floor.size)]
        for box in house.boxes:
            looks[box] = HOME_BOX if floor.is_goal[box] else LOOSE_BOX
        looks[house.player] = Cell(
            "+" if floor.is_goal[house.player] else "@", fill="blue", bold=True, means="you"
        )
        scenery = {" ": Cell(" "), ".": GOAL, "$": LOOSE_BOX, "*": HOME_BOX}
        return self.board.picture(scenery, dict(zip(floor.cells, looks, strict=True)))

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance | InputError]:
        """A collection in .xsb, .sok, .txt or .slc form."""
        source.limit_instances(r"<Level[\s/>]")  # XML needs no line ends, so the limit on lines misses it
        return read_levels(source.text)


class OnFoot(Problem[Warehouse]):
    """A level in which each step is a move. Where only pushes count, a step is free."""

    def __init__(self, level: Sokoban) -> None:
        self.level, self.floor, self.initial = level, level.floor, level.initial

    def transitions(self, house: Warehouse) -> Iterator[Move[Warehouse]]:
        around, wall = self.floor.next, self.floor.size
        for side, way in enumerate(DIRECTION_NAMES[::2]):
            if (ahead := around[house.player][side]) == wall:
                continue
            after, pushes = house.copy(), ahead in house.boxes
            after.player = ahead
            if not pushes:
                yield Move(way, after, int(self.level.walking_counts))
            elif (beyond := around[ahead][side]) != wall and beyond not in house.boxes:
                settle(after.boxes, house.boxes.index(ahead), beyond)
                yield Move(way, after)

    def is_goal(self, house: Warehouse) -> bool:
        return self.level.is_goal(house)

    def about(self) -> str:
        return self.level.about()

    def picture(self, house: Warehouse) -> Picture:
        return self.level.picture(house)


def settle(boxes: list[int], index: int, square: int) -> None:
    """Replace one entry of a rising list, and move it to where it belongs."""
    while index > 0 and boxes[index - 1] > square:
        boxes[index] = boxes[index - 1]
        index -= 1
    while index + 1 < len(boxes) and boxes[index + 1] < square:
        boxes[index] = boxes[index + 1]
        index += 1
    boxes[index] = square
