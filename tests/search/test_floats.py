"""Floats get an allowance for rounding and no more, whatever the offset and the length of the path."""

import random
from fractions import Fraction

import pytest
from support import ENGINES

from statesearch import analyze, define, solve

CLOCK = 1_700_000_000.0
every_engine = pytest.mark.parametrize("engine", ENGINES)


def legs(ways, **members):
    """`ways[n]` holds the values of the moves from n to n + 1."""
    last = len(ways)
    return define(
        0,
        moves=lambda n: [(n + 1, value) for value in ways[n]] if n < last else [],
        is_goal=lambda n: n == last,
        **members,
    )


@every_engine
@pytest.mark.parametrize("strategy", ["dijkstra", "astar", "beam"])
def test_an_allowance_does_not_add_up_along_a_path(engine, strategy):
    result = solve(legs([[1.4, 1.0]] * 200, initial_value=CLOCK), engine=engine, strategy=strategy)
    assert (result.status, result.value) == ("optimal", CLOCK + 200)


@every_engine
def test_large_values_that_cancel_hide_no_small_one(engine):
    result = solve(legs([[1e9], [0.0, 0.4], [-1e9]], sense="maximize"), engine=engine)
    assert (result.value, result.totals[-1]) == (0.4, 0.4)


@every_engine
@pytest.mark.parametrize(("ways", "offset"), [([0.5, 0.1], CLOCK), ([1e6 + 0.0009, 1e6 + 0.0001], 0.0)])
def test_the_cheaper_of_two_close_moves_is_taken(engine, ways, offset):
    assert solve(legs([ways], initial_value=offset), engine=engine).value == offset + ways[1]


@every_engine
@pytest.mark.parametrize("sense", ["minimize", "maximize"])
def test_random_paths_are_best_to_within_rounding(engine, sense):
    for seed in range(25):
        dice, best = random.Random(seed), min if sense == "minimize" else max
        offset, spread = dice.choice([0.0, 1e6, CLOCK]), dice.choice([1e-4, 1.0])
        ways = [[1 + spread * dice.random() for _ in range(2)] for _ in range(12)]
        problem = legs(ways, initial_value=offset, sense=sense)
        exact = Fraction(offset) + sum(Fraction(best(pair)) for pair in ways)
        for value in (solve(problem, engine=engine).value, analyze(problem, engine=engine).best):
            assert abs(Fraction(value) - exact) < 1e-14 * exact


@every_engine
def test_rounding_alone_does_not_beat_a_cutoff(engine):
    assert solve(legs([[0.1]] * 1000), cutoff=100, engine=engine).status == "infeasible"
    assert solve(legs([[0.1]] * 1000), cutoff=100.000001, engine=engine).status == "optimal"
