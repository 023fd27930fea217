"""Puzzles about numbers and choices, each written as a different person might write it."""

import copy
import enum
import functools
import math
import operator
from dataclasses import dataclass
from itertools import accumulate, chain, combinations, permutations
from typing import NamedTuple

from statesearch import DEAD_END, Move, Problem, Record


class Row(Record):
    cells: list[int]
    at: int = 0

    def __lt__(self, other):
        return self.cells < other.cells


class Queens(Problem):
    initial = Row([-1] * 6)

    def transitions(self, board):
        row = board.at
        if row == 6:
            return
        for column in range(6):
            if all(c != column and abs(c - column) != row - r for r, c in enumerate(board.cells[:row])):
                after = copy.deepcopy(board)
                after.cells[row] = column
                after.at += 1
                yield Move((row, column), after)

    def is_goal(self, board):
        return -1 not in board.cells and len({r + c for r, c in enumerate(board.cells)}) == 6


@dataclass
class Item:
    name: str
    weight: int
    worth: float


class Bag(Record):
    next: int
    room: int


class Knapsack(Problem):
    sense = "maximize"

    def __init__(self):
        self.items = [Item("map", 2, 3), Item("tent", 5, 8.5), Item("x", 4, 6), Item("stove", 3, 4)]
        self.initial = Bag(next=0, room=9)

    def transitions(self, bag):
        if bag.next >= len(self.items):
            return []
        item = self.items[bag.next]
        moves = [Move(None, Bag(bag.next + 1, bag.room), 0)]
        if item.weight <= bag.room:
            moves.append(Move("take " + item.name, Bag(bag.next + 1, bag.room - item.weight), item.worth))
        return moves

    def bound(self, bag):
        return sum(item.worth for item in self.items[bag.next :])


class Tour(Record):
    city: int
    seen: int


class Salesman(Problem):
    cities = ((0.0, 0.1), (3.5, 1.0), (1.25, 4.0), (5.0, 5.3), (2.2, 2.0))
    initial = Tour(0, 1)

    def __init__(self):
        self.far = [[math.dist(a, b) for b in self.cities] for a in self.cities]

    def transitions(self, tour):
        for city, there in enumerate(self.cities):
            if not tour.seen & (1 << city):
                yield city, Tour(city, tour.seen | 1 << city), math.dist(self.cities[tour.city], there)

    def is_goal(self, tour):
        return bin(tour.seen).count("1") == len(self.cities)

    def final_value(self, tour):
        x, y = self.cities[tour.city]
        return math.hypot(x, y - 0.1)

    def bound(self, tour):
        nearest = float("inf")
        for city in range(5):
            if not tour.seen >> city & 1:
                nearest = min(nearest, self.far[tour.city][city])
        return 0 if math.isinf(nearest) else nearest


class Hanoi(Problem):
    initial = Row([0, 0, 0])

    @staticmethod
    def top(pegs, peg):
        return next((disk for disk, at in enumerate(pegs) if at == peg), None)

    def transitions(self, state):
        for source, target in permutations(range(3), 2):
            disk, under = self.top(state.cells, source), self.top(state.cells, target)
            if disk is not None and (under is None or disk < under):
                yield Move(f"{source}>{target}", Row([*state.cells[:disk], target, *state.cells[disk + 1 :]]))

    def is_goal(self, state):
        return set(state.cells) == {2}


class Side(enum.Enum):
    NEAR = 0
    FAR = 1

    @property
    def other(self):
        return Side.FAR if self is Side.NEAR else Side.NEAR


class Night(Record):
    people: list[Side]
    torch: Side


class Bridge(Problem):
    times = (1, 2, 5, 10)
    initial = Night([Side.NEAR] * 4, Side.NEAR)

    def transitions(self, night):
        here = [i for i, side in enumerate(night.people) if side == night.torch]
        for party in chain(combinations(here, 1), combinations(here, 2)):
            after = night.copy()
            after.torch = night.torch.other
            for person in party:
                after.people[person] = Side(1 - night.torch.value)
            yield Move(party, after, max(self.times[person] for person in party))

    def is_goal(self, night):
        return Side.NEAR not in night.people


class Banks(Record):
    farmer: str
    cargo: tuple[str, str, str]


class Ferry(Problem):
    initial = Banks("L", ("L", "L", "L"))

    def transitions(self, banks):
        across = {"L": "R", "R": "L"}[banks.farmer]
        for load in [None, 0, 1, 2]:
            if load is None or banks.cargo[load] == banks.farmer:
                wolf, goat, cabbage = cargo = tuple(
                    across if i == load else s for i, s in enumerate(banks.cargo)
                )
                if goat == across or goat not in (wolf, cabbage):
                    yield Move(load, Banks(across, cargo))

    def is_goal(self, banks):
        return banks.cargo == ("R",) * 3


class Jugs(Record):
    small: float
    large: float

    @classmethod
    def empty(cls):
        return cls(0, 0)

    def poured(self, amount):
        return type(self)(self.small - amount, self.large + amount)


class Pouring(Problem):
    initial = Jugs.empty()

    def transitions(self, jugs):
        return [
            Move("fill", Jugs(1.5, jugs.large)),
            Move(("empty", 2), jugs.__class__(jugs.small, 0)),
            Move(3, jugs.poured(min(jugs.small, 2.5 - jugs.large))),
            Move("reset", jugs.empty()),
        ]

    def is_goal(self, jugs):
        return math.fabs(jugs.large - 2) < 1e-9


class Pancakes(Problem):
    initial = Row([3, 1, 4, 0, 2])

    def transitions(self, stack):
        return (Move(k, Row(stack.cells[:k][::-1] + stack.cells[k:])) for k in range(2, 6))

    def is_goal(self, stack):
        return stack.cells == sorted(stack.cells)

    def bound(self, stack):
        return sum(abs(a - b) > 1 for a, b in zip(stack.cells, (c for c in stack.cells[1:]), strict=False))


class Stickers(Record):
    at: tuple[int, ...]


TURNS = {"U": (1, 2, 3, 0, 4, 5), "R'": (0, 1, 3, 4, 5, 2), "x": (1, 0, 2, 3, 4, 5)}


class Cube(Problem):
    initial = Stickers((2, 0, 5, 1, 3, 4))

    def transitions(self, cube):
        for name, turn in TURNS.items():
            yield Move(name, Stickers(tuple(cube.at[i] for i in turn)))

    def is_goal(self, cube):
        return cube.at == tuple(range(6))


class Operation(enum.IntEnum):
    DOUBLE = 1
    ADD = 2
    HALVE = 3


class Reach(Problem):
    initial = Row([], 3)

    def transitions(self, state):
        for operation in Operation:
            match operation, state.at % 2:
                case Operation.DOUBLE, _ if state.at < 40:
                    n = state.at * 2
                case Operation.ADD, 0 | 1 as odd:
                    n = state.at + 2 + odd
                case _:
                    n = state.at // 2
            yield Move(operation, Row([], n), operation)

    def is_goal(self, state):
        return state.at == 23

    def bound(self, state):
        return DEAD_END if state.at > 60 else 0


class Machines(Problem):
    jobs = (4, 3, 7, 2, 5)
    initial = Row([0, 0, 0])

    def transitions(self, state):
        if state.at == len(self.jobs):
            return ()
        return [self.assign(state, machine) for machine in range(3)]

    def assign(self, state, machine):
        after = state.copy()
        after.cells[machine] += self.jobs[state.at]
        after.at += 1
        return Move(machine, after, max(after.cells) - max(state.cells))

    def canonical(self, state):
        return max(state, Row(sorted(state.cells, reverse=True), state.at))

    def is_goal(self, state):
        return state.at == len(self.jobs)

    def bound(self, state):
        return math.inf if max(accumulate(state.cells)) > 99 else 0


class Nim(Problem):
    initial = Row([5])

    def transitions(self, state):
        yield from (Move(n, Row([state.cells[0] - n]), n * n) for n in range(1, state.cells[0] + 1)[::-1])

    def is_goal(self, state):
        return functools.reduce(operator.xor, state.cells, 0) == 0


class Job(NamedTuple):
    left: int
    done: bool = False


class Plan(Record):
    jobs: list[Job]


class TimedPlan(Plan):
    clock: int = 0

    @property
    def waiting(self):
        return [(i, job) for i, job in enumerate(self.jobs) if not job.done]


class Workshop(Problem):
    initial = TimedPlan([Job(2), Job(1), Job(3)])

    def transitions(self, plan):
        for i, job in sorted(plan.waiting, key=operator.itemgetter(1)):
            after = plan.copy()
            after.jobs[i] = job._replace(left=0, done=True)
            after.clock += job.left
            yield Move(action=i, state=after, value=after.clock)

    def is_goal(self, plan):
        return not plan.waiting


def logged(method):
    @functools.wraps(method)
    def wrapper(*args, **kwargs):
        return method(*args, **kwargs)

    return wrapper


class Coins(Problem):
    initial = Row([], 17)
    coins = frozenset({1, 5, 7})

    @logged
    def pay(self, owed, coin=1):
        return owed - coin

    def transitions(self, state):
        for coin in sorted(self.coins):
            if (left := self.pay(state.at, coin=coin)) >= 0:
                yield Move(coin, Row(state.cells, left))

    def is_goal(self, state):
        return not state.at

    def bound(self, state):
        return math.ceil(state.at / max(self.coins))
