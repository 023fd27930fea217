"""What depends on the clock changes no answer: where a slice ends, and when optimized code arrives."""

from random import Random

import pytest
from support import ENGINES, many, solve_on_both

from statesearch import Move, Problem, count, distances
from statesearch.compiled.loops.host import CompiledLoop
from statesearch.run.driver import Driver
from statesearch.search.strategies import STRATEGIES

SIZE = 14


class OneWayStreets(Problem):
    initial, specialize = 0, False

    def __init__(self, seed):
        dice = Random(seed)
        self.edges = [(dice.randrange(SIZE), dice.randrange(SIZE), dice.randint(1, 9)) for _ in range(30)]

    def transitions(self, vertex):
        return [Move(number, b, value) for number, (a, b, value) in enumerate(self.edges) if a == vertex]

    def predecessors(self, vertex):
        return [Move(number, a, value) for number, (a, b, value) in enumerate(self.edges) if b == vertex]

    def is_goal(self, vertex):
        return vertex == SIZE - 1

    def goal_states(self):
        return [SIZE - 1]

    def bound(self, vertex):
        return int(vertex != SIZE - 1)


@pytest.fixture(autouse=True)
def short_slices_and_new_code(monkeypatch, short_turns):
    dice, advance, after_slice = Random(0), Driver._advance, CompiledLoop.after_slice

    def advance_a_little(self, loop, until):
        return advance(self, loop, min(until, self.ledger.expanded + dice.randint(1, 3)))

    def renew(self, seconds):
        after_slice(self, seconds)
        self.program.tiers.routines = dict(self.program.tiers.routines)

    monkeypatch.setattr(Driver, "_advance", advance_a_little)
    monkeypatch.setattr(CompiledLoop, "after_slice", renew)


@pytest.mark.parametrize("strategy", ["auto", *STRATEGIES])
def test_each_strategy_gives_pythons_result(strategy):
    for seed in range(many(50)):
        solve_on_both(OneWayStreets(seed), strategy=strategy)


def test_counts_and_distances_are_pythons():
    for problem in map(OneWayStreets, range(many(25))):
        python, compiled = (distances(problem, engine=engine) for engine in ENGINES)
        assert compiled == python
        python, compiled = (count(problem, engine=engine) for engine in ENGINES)
        assert compiled.states == python.states
