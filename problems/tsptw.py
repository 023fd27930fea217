"""The travelling salesperson with time windows: visit each customer in time, and travel the least."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from statesearch import Dominance, Instance, Move, Problem, Result, Source
from statesearch_problems.tsptw_files import Rounding, Timetable, read_places, read_timetable

DEPOT = 0
MAX_EXACT = 210
"""The places up to which the quickest ways are worth their cubic time."""
ROUNDING = 1e-12
"""A sum of real times may pass a deadline by this share of it."""


class Tour(NamedTuple):
    todo: frozenset[int]
    at: int
    time: float


class TSPTW(Problem[Tour]):
    """Travelling salesperson with time windows: serve every customer in time, with the least travel."""

    acyclic = True
    dominance = Dominance(less=["time"])  # whoever is early can wait
    pruning = True

    def __init__(self, timetable: Timetable | Source, /, rounding: Rounding | None = None) -> None:
        if isinstance(timetable, Source):
            timetable = read_places(timetable, rounding)
        self.travel, self.opens, closes = timetable
        self.closes = [time * (1 + ROUNDING) if isinstance(time, float) else time for time in closes]
        places = range(len(self.travel))
        self.least_in = [min(self.travel[a][b] for a in places if a != b) for b in places]
        self.least_out = [min(self.travel[a][b] for b in places if a != b) for a in places]
        self.quickest = quickest_ways(self.travel) if len(places) <= MAX_EXACT else self.nearly_quickest()
        self.initial = Tour(frozenset(places[1:]), DEPOT, self.opens[DEPOT])

    def nearly_quickest(self) -> list[list[float]]:
        """No more than the quickest ways: any detour must leave one place and enter the other."""
        return [
            [min(direct, leave + enter) for direct, enter in zip(row, self.least_in, strict=True)]
            for row, leave in zip(self.travel, self.least_out, strict=True)
        ]

    def transitions(self, tour: Tour) -> Iterator[Move[Tour]]:
        travel, closes = self.travel[tour.at], self.closes
        if not tour.todo:
            if tour.at != DEPOT and tour.time + travel[DEPOT] <= closes[DEPOT]:
                yield Move(DEPOT, Tour(tour.todo, DEPOT, tour.time + travel[DEPOT]), travel[DEPOT])
            return
        deadline = min(closes[customer] for customer in tour.todo)
        for customer in tour.todo:
            time = max(tour.time + travel[customer], self.opens[customer])
            if time <= (deadline if self.pruning else closes[customer]):
                rest, quickest = tour.todo - {customer}, self.quickest[customer]
                if not self.pruning or all(time + quickest[other] <= closes[other] for other in rest):
                    yield Move(customer, Tour(rest, customer, time), travel[customer])

    def unpruned(self) -> Problem[Tour]:
        """With the visits, too, that leave some other customer out of reach."""
        game = copy(self)
        game.pruning = False
        return game

    def is_goal(self, tour: Tour) -> bool:
        return tour.at == DEPOT and not tour.todo

    def bound(self, tour: Tour) -> float:
        """Each place must still be entered, and left, by its cheapest road at best."""
        if self.is_goal(tour):
            return 0
        entering, leaving = self.least_in[DEPOT], self.least_out[tour.at]
        for customer in tour.todo:
            entering, leaving = entering + self.least_in[customer], leaving + self.least_out[customer]
        return max(entering, leaving)

    def label(self, tour: Tour, place: int) -> str:
        return "return to the depot" if place == DEPOT else f"visit {place}"

    def picture(self, tour: Tour) -> str:
        todo = " ".join(map(str, sorted(tour.todo))) or "none"
        return f"at {tour.at}, time {tour.time:.12g}\nto visit: {todo}"

    def remark(self, result: Result[Tour]) -> str:
        return f"Tour: {' '.join(map(str, [DEPOT, *result.actions]))}" if result.actions else ""

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """The number of places, the matrix of travel times, and each place's window. The depot is first."""
        yield Instance(source.name, read_timetable(source))


def quickest_ways(travel: list[list[float]]) -> list[list[float]]:
    """By Floyd and Warshall's method: a detour through other customers can beat the direct road."""
    ways = [[0 * time if a == b else time for b, time in enumerate(row)] for a, row in enumerate(travel)]
    for middle in range(1, len(ways)):
        for row in ways:
            first = row[middle]
            row[:] = [
                old if old <= first + on else first + on for old, on in zip(row, ways[middle], strict=True)
            ]
    return ways
