"""No subclass passes for its base, and no value for an equal one of another class."""

import enum
import functools
import heapq
from collections import Counter, OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest

from statesearch import CompileError, Move, Problem, count, define, pattern_database
from statesearch.search.signals import Disagreement


class Pawn(NamedTuple):
    row: int
    column: int


class Queen(NamedTuple):
    row: int
    column: int


class ByRow(NamedTuple):
    row: int
    column: int

    def __lt__(self, other):
        return self.row < other.row


class Suit(enum.IntEnum):
    A = 1


class Rank(enum.IntEnum):
    ONE = 1


class Tone(str, enum.Enum):  # noqa: UP042
    LOW = "low"


class Inventory(Counter):
    pass


class Stock(dict):
    def copy(self):
        return {key: number for key, number in self.items() if number}

    def __or__(self, other):
        return {"a": self["a"] + other["a"]}


INVENTORY, STOCK, MIXED = Inventory(a=3), Stock(a=1, b=0), [Counter(a=2), {"a": 5}]
ORDERED = [OrderedDict(a=1, b=2), OrderedDict(b=2, a=1)]
TENTHS, NUMPY_TENTHS = [0.1, 0.7, 0.2, 0.3, 0.4, 0.9, 0.6, 0.8, 1.1], np.array([0.1, 0.2, 0.3])


@functools.lru_cache(maxsize=None, typed=True)
def name_length(member):
    return len(member.name)


def updated(counts):
    (counts := counts.copy()).update({"a": 2})
    return counts["a"]


def running_total(items):
    total = 0
    for item in items:
        step = total + TENTHS[item]
        total = step if item else total
    return total


RULES = {
    "a counter's subclass": lambda one: updated(INVENTORY),
    "its own copy": lambda one: len(STOCK.copy()),
    "its own or": lambda one: (STOCK | {"a": one})["a"],
    "a counter beside a dict": lambda one: updated(MIXED[one - 1]),
    "ordered dicts": lambda one: ORDERED[one] == ORDERED[0],
    "a typed cache": lambda one: name_length(Suit.A) + name_length(Rank.ONE),
    "ties in a heap": lambda one: (
        heapq.nsmallest(3, [ByRow(i * 5 % 3, -i * one) for i in range(9)])[0].column
    ),
    "a counter of bools": lambda one: len(str(Counter({"a": one > 0})["a"])),
    "numpy's floats": lambda one: sum(NUMPY_TENTHS[i] for i in range(2 + one)),
    "a sum over a set": lambda one: sum(TENTHS[i] for i in {8, 3 * one, 2, 0, one}),
    "a sum of a list from a set": lambda one: sum([TENTHS[i] for i in {8, 3 * one, 2, 0, one}]),
    "a loop over a set": lambda one: running_total({8, 3 * one, 2, 6, one}),
}


def agrees_or_refuses(problem):
    try:
        compiled = count(problem, engine="compiled")
    except CompileError as error:
        return not isinstance(error, Disagreement)
    python = count(problem, engine="python")
    return (compiled.states, compiled.goals) == (python.states, python.goals)


@pytest.mark.parametrize("name", RULES)
def test_a_rule_gives_pythons_value_or_is_refused(name):
    rule = RULES[name]
    wanted = rule(1)
    problem = define(1, successors=lambda one: [0] if one and rule(one) == wanted else [], goal=0)
    assert agrees_or_refuses(problem)


def test_sums_that_no_order_can_change_still_compile():
    def steps(done):
        load, exact = sum(sorted(TENTHS[i] for i in done)), sum(i / 4 for i in done)
        return [done | {i} for i in range(9) if load + TENTHS[i] < 2 and exact < 4]

    problem = define(frozenset(), successors=steps, is_goal=lambda done: len(done) == 4)
    assert count(problem, engine="compiled").states == count(problem, engine="python").states


@pytest.mark.parametrize(
    ("before", "after", "cls"),
    [
        (frozenset({Pawn(0, 0), Pawn(2, 2)}), frozenset({Queen(2, 2)}), Queen),
        (frozenset({Suit.A}), frozenset({Rank.ONE}), Rank),
        (frozenset({1.0, 2.5}), frozenset({1}), int),
        (frozenset({"low", "high"}), frozenset({Tone.LOW}), enum.Enum),
        (("low",), (Tone.LOW,), enum.Enum),
    ],
)
def test_a_state_keeps_the_class_of_what_it_holds(before, after, cls):
    """The change comes too late for the walks from which the layout is read."""

    def steps(state):
        step, held = state
        if step < 500 or (step == 500 and any(isinstance(item, cls) for item in held)):
            if step == 250:
                yield step + 1, after
            else:
                yield step + 1, held

    assert agrees_or_refuses(define((0, before), successors=steps, is_goal=lambda state: state[0] > 500))


@dataclass(frozen=True)
class House:
    number: int = field(repr=False)


class Street(Problem):
    def __init__(self, goal):
        self.initial = House(goal)

    def transitions(self, house):
        if house.number > 0:
            yield Move(0, House(house.number - 1))

    def index(self, house):
        return house.number


def test_a_pattern_database_is_keyed_by_the_start_and_not_by_its_text():
    assert [pattern_database(Street(goal), 20)[0] for goal in (5, 14, 5)] == [5, 14, 5]


class Corridor(Problem):
    """Its room is reached only after the code has been made for ints alone."""

    initial = 0

    def __init__(self, leap):
        self.leap = leap

    def transitions(self, at):
        if isinstance(at, int):
            yield Move(0, at + 1 if at < 70 else (0,))
        elif at[0] < 90:
            yield Move(0, (at[0] + self.leap,))

    def index(self, at):
        return at if isinstance(at, int) else 71 + at[0]


def test_a_pattern_database_is_keyed_by_every_branch_that_it_ran():
    assert [pattern_database(Corridor(leap), 200)[161] for leap in (1, 9, 1)] == [161, 81, 161]
