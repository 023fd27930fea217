"""Dominance: share tasks among the fewest stations of an assembly line, each within the cycle time (SALBP-1).

statesearch run examples/line_balancing.py
statesearch run examples/line_balancing.py --input tasks.alb
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from statesearch import Dominance, InputError, Instance, Move, Problem, Source, Word


class Tasks(NamedTuple):
    cycle: int
    times: Sequence[int]
    order: Sequence[tuple[int, int]]
    """The first task of each pair must not come after the second. Tasks count from 0."""


class Line(NamedTuple):
    todo: frozenset[int]
    idle: int  # the time that is left at the last station


SAMPLE = Tasks(
    12, [5, 7, 3, 8, 4, 6, 2, 9, 3], [(0, 2), (1, 2), (2, 4), (3, 5), (4, 7), (5, 7), (6, 8), (7, 8)]
)


class LineBalancing(Problem[Line]):
    acyclic = True
    dominance = Dominance(more=["idle"])
    pruning = True

    def __init__(self, tasks: Tasks = SAMPLE, /) -> None:
        self.cycle, self.times = cycle, times = tasks.cycle, tasks.times
        self.before = [frozenset(a for a, b in tasks.order if b == task) for task in range(len(times))]
        # The share of a station that a task is sure to fill, in halves and in sixths.
        self.halves = [(2 * t >= cycle) + (2 * t > cycle) for t in times]
        self.sixths = [
            2 * (3 * t >= cycle) + (3 * t > cycle) + (3 * t >= 2 * cycle) + 2 * (3 * t > 2 * cycle)
            for t in times
        ]
        self.initial = Line(frozenset(range(len(times))), 0)

    def transitions(self, line: Line) -> Iterator[Move[Line]]:
        """It never pays to open a station while a task still fits in the last."""
        is_full = True
        for task in line.todo:
            if self.times[task] <= line.idle and line.todo.isdisjoint(self.before[task]):
                is_full = False
                yield Move(task, Line(line.todo - {task}, line.idle - self.times[task]), 0)
        if (is_full or not self.pruning) and line.idle < self.cycle:
            yield Move(-1, Line(line.todo, self.cycle), 1)

    def unpruned(self) -> Problem[Line]:
        game = copy(self)
        game.pruning = False
        return game

    def is_goal(self, line: Line) -> bool:
        return not line.todo

    def bound(self, line: Line) -> int:
        """Three bounds from bin packing."""
        time = halves = sixths = 0
        for task in line.todo:
            time, halves, sixths = (
                time + self.times[task],
                halves + self.halves[task],
                sixths + self.sixths[task],
            )
        return max(
            -((line.idle - time) // self.cycle),
            (halves + 1) // 2 - (2 * line.idle >= self.cycle),
            (sixths + 5) // 6 - (3 * line.idle >= self.cycle),
        )

    def label(self, line: Line, task: int) -> str:
        return "open a station" if task < 0 else f"task {task + 1}"

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """Scholl's .alb format, whose sections start with lines such as `<cycle time>`."""
        sections = _sections(source)
        cycle = sections["cycle time"][0][0].integer("the cycle time", 1, 10**9)
        rows = sections["task times"]
        times = [0] * len(rows)
        for place, row in enumerate(rows):
            task = row[0].integer("a task", 1, len(rows)) - 1 if len(row) > 1 else place
            if times[task]:
                raise row[0].error(f"task {task + 1} has a time already")
            times[task] = row[-1].integer("a task's time", 1, 10**9)
        pairs = ((row[0], row[-1]) for row in sections.get("precedence relations", []))
        order = [
            (a.integer("a task", 1, len(times)) - 1, b.integer("a task", 1, len(times)) - 1) for a, b in pairs
        ]
        yield Instance(source.name, Tasks(cycle, times, order))


def _sections(source: Source) -> dict[str, list[list[Word]]]:
    sections: dict[str, list[list[Word]]] = {}
    name = ""
    for number, line in enumerate(source.text.splitlines(), 1):
        if line.strip().startswith("<"):
            name = line.strip().strip("<>").lower()
        elif words := line.replace(",", " ").split():
            sections.setdefault(name, []).append([Word(word, number, line.find(word) + 1) for word in words])
    for needed in ("cycle time", "task times"):
        if needed not in sections:
            raise InputError(f"the file needs a section <{needed}>")
    return sections
