"""Instances of one class share a translation only when it serves them, and then pay for no new one."""

from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import many, solve_on_both

from statesearch import Move, Problem, Record, solve
from statesearch.compiled import program
from statesearch.compiled.witness import Witness
from statesearch.search import strategies


@pytest.fixture(autouse=True)
def no_witness(monkeypatch):
    for method in ("open", "watch", "conclude", "follow"):
        monkeypatch.setattr(Witness, method, lambda *_: None)


@pytest.fixture
def translations(monkeypatch):
    made, translate = [], program.Program._translate
    monkeypatch.setattr(program.Program, "_translate", lambda *given: made.append(1) or translate(*given))
    program.history_of.cache_clear()
    return made


class Count(Record):
    n: int
    cells: list[int]


@dataclass(frozen=True)
class Toll:
    price: int

    def __bool__(self):
        return self.price > 2


def adding(amount):
    return lambda n: n + amount


def doubling(_):
    return lambda n, times=2: n * times


class Varied(Problem):
    def __init__(self, number, cells, rows, prices, mode, on, toll, change, shared):
        self.initial, self.number, self.rows, self.prices = Count(0, cells), number, rows, prices
        self.mode, self.on, self.change = mode, on, change(toll)
        self.toll = Toll(toll)
        self.other = self.toll if shared else Toll(toll + 1)

    def transitions(self, state):
        if state.n < 3:
            value = sum(state.cells) + sum(len(row) + sum(row) for row in self.rows) + self.change(state.n)
            value += self.prices.get(state.n, 1) + 2 * ("a" in self.prices) + (self.number or 0)
            value += (self.mode == "up") + 3 * self.on + 5 * bool(self.toll) + self.other.price
            yield Move("on", Count(state.n + 1, state.cells), value + 7 * (self.other is self.toll))

    def is_goal(self, state):
        return state.n == 3


SMALL = st.integers(0, 9)
FIRST = {
    "number": 1,
    "cells": [1, 2],
    "rows": [[1], [2, 3]],
    "prices": {0: 4, 1: 5},
    "mode": "up",
    "on": True,
    "toll": 1,
    "change": adding,
    "shared": False,
}
OTHERS = {
    "number": SMALL | st.none() | st.just(0.5) | st.just(1 << 40),
    "cells": st.lists(SMALL | st.just(1000), min_size=1, max_size=3),
    "rows": st.lists(st.lists(SMALL | st.just(70_000), max_size=2), max_size=2) | st.just(((1, 2), (3, 4))),
    "prices": st.dictionaries(st.integers(-5, 9), SMALL, max_size=12) | st.just({}),
    "mode": st.sampled_from(["up", "down"]),
    "on": st.booleans(),
    "toll": SMALL,
    "change": st.sampled_from([adding, doubling]),
    "shared": st.booleans(),
}


@pytest.mark.parametrize("name", OTHERS)
@settings(max_examples=many(8))
@given(data=st.data())
def test_whatever_differs_between_instances_reaches_the_code(name, data):
    for arguments in (FIRST, FIRST | {name: data.draw(OTHERS[name])}):
        solve_on_both(Varied(**arguments), strategy="bfs")


def test_other_numbers_and_sizes_need_no_new_translation(translations):
    for size in range(2, 12):
        changes = {"number": size, "cells": [1] * size, "rows": [[2] * size, []], "toll": size % 2}
        solve_on_both(Varied(**FIRST | changes), strategy="bfs")
    assert len(translations) == 1
    solve_on_both(Varied(**FIRST | {"on": False}), strategy="bfs")
    assert len(translations) == 2


class Stepping(Record):
    step = 1


class Cell(Stepping):
    n: int
    spare: object = None


class Steps(Problem):
    def __init__(self, rule, spare=None):
        self.initial, self.rule, self.spare = Cell(0, spare), rule, spare

    def transitions(self, state):
        if not state.n:
            yield Move("on", Cell(1), self.rule(self, state))

    def is_goal(self, state):
        return state.n == 1


def test_a_change_to_a_class_between_solves_reaches_the_code(monkeypatch):
    problem = Steps(lambda _, state: state.step)
    assert solve_on_both(problem).value == 1
    monkeypatch.setattr(Cell, "step", 2)
    assert solve_on_both(problem).value == 2


USUAL_TOLL = Toll(2)


@dataclass(frozen=True)
class Road:
    toll: object = USUAL_TOLL


def test_a_default_is_not_mistaken_for_an_attribute_that_once_held_it():
    problem = Steps(lambda self, _: 10 * self.toll.price + Road().toll.price)
    for problem.toll in (USUAL_TOLL, Toll(7)):
        solve_on_both(problem)


def test_a_field_that_was_widened_may_start_with_another_type():
    for spare in (1, 0.5, "a", None):
        solve_on_both(Steps(lambda self, state: 1 + (state.spare == self.spare), spare))


class Dial(Record):
    digits: list[int]


class Lock(Problem):
    """Its states are small enough for registers, where only one from each place can be held at a time."""

    initial = Dial([0, 0, 0])

    def __init__(self, style):
        self.transitions = getattr(self, style)

    def turned(self, dial, place):
        after = dial.copy()
        after.digits[place] = (after.digits[place] + 1) % 4
        return after

    def at_once(self, dial):
        for place in range(3):
            yield Move(place, self.turned(dial, place))

    def from_a_list(self, dial):
        return [Move(place, self.turned(dial, place)) for place in range(3)]

    def a_round_late(self, dial):
        before = self.turned(dial, 0)
        for place in range(1, 4):
            after = self.turned(dial, place % 3)
            yield Move(place, before)
            before = after

    def from_an_earlier_round(self, dial):
        for place in range(3):
            after = self.turned(dial, place)
            if place != 1:
                kept = after
            yield Move(place, kept, 1 + (place == 1))
            yield Move(place, after)

    def by_a_row_of_the_last(self, dial):
        digits = self.turned(dial, 2).digits
        for place in range(3):
            after = self.turned(dial, place)
            yield Move(place, after, 1 + (digits[place] > after.digits[place]))
            digits = after.digits

    def after_an_earlier_loop(self, dial):
        while True:
            before = self.turned(dial, 0)
            if before.digits[0] < 4:
                break
        for place in range(1, 4):
            after = self.turned(dial, place % 3)
            yield Move(place, after, 1 + (before.digits == after.digits))
            before = after

    def is_goal(self, dial):
        return dial.digits == [1, 2, 3]


@pytest.mark.parametrize(
    "style",
    [
        "at_once",
        "from_a_list",
        "a_round_late",
        "from_an_earlier_round",
        "by_a_row_of_the_last",
        "after_an_earlier_loop",
    ],
)
def test_states_in_registers_are_not_overwritten_while_in_use(style, monkeypatch, translations):
    monkeypatch.setattr(strategies, "_LARGE_PASS", 0)
    assert solve_on_both(Lock(style), strategy="idastar").status == "optimal"
    assert len(translations) == 2  # the second is for the large passes
    assert solve(Lock(style), strategy="idastar", engine="compiled", workers=2).status == "optimal"
