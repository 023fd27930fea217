"""Compiled rules give Python's answer, or say why they cannot."""

import enum
import functools
import math
from dataclasses import dataclass

import pytest
from constructs import RULES, Constructs
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from support import ENGINES, THOROUGH, solve_on_both

from statesearch import CompileError, Move, Problem, Record, RuleError, count, define, solve

SMALL = st.integers(-9, 9)
ALONE = [rule for rule in RULES if THOROUGH or rule == "rule_int_becomes_float"]  # which changes the layout
TOGETHER = [rule for rule in RULES if rule not in ALONE]
BATCHES = [[rule] for rule in ALONE] + [TOGETHER[i::4] for i in range(4) if TOGETHER]


@pytest.mark.parametrize("rules", BATCHES, ids=lambda rules: rules[0])
@settings(max_examples=12, phases=list(Phase) if THOROUGH else [Phase.explicit])
@example(a=7, b=-3, cells=[4, -9, 0, 2, 5])
@given(a=SMALL, b=SMALL, cells=st.lists(SMALL, min_size=5, max_size=5))
def test_construct_gives_pythons_state_and_value(rules, a, b, cells):
    problem = Constructs(rules, a, b, cells)
    children = [move.state for move in problem.transitions(problem.initial)]
    # The sweep decodes the very bytes that compiled code wrote, and the witness compares every move.
    counted = count(problem, engine="compiled")
    assert counted.farthest in children and counted.states == count(problem, engine="python").states
    last = children[-1]
    problem.is_goal = lambda state: state.a == last.a and state.cells == last.cells
    problem.final_value = lambda state: 0 if state == problem.initial else 10**6
    solve_on_both(problem, strategy="dfs")


class Counter(Record):
    n: int
    cells: list[int]

    @functools.cached_property
    def is_odd(self):
        return self.n % 2


class Steps(Problem):
    """Three steps, of which the last runs `rule`."""

    def __init__(self, rule):
        self.rule = rule
        self.initial = Counter(0, [1, 2, 3])
        self.table = [1, 2]

    def transitions(self, state):
        if state.n < 3:
            after = state.copy()
            after.n += 1
            yield Move(f"step {after.n}", after, self.rule(self, state, after) if state.n == 2 else 1)

    def is_goal(self, state):
        return state.n == 3


def index_too_high(self, state, after):
    return state.cells[state.n + 1]


def index_too_low(self, state, after):
    return state.cells[-2 * state.n]


def divide_by_zero(self, state, after):
    return 5 // (state.n - 2)


def float_divide_by_zero(self, state, after):
    return 5 / (state.n - 2)


def negative_shift(self, state, after):
    return 1 << -state.n


def empty_minimum(self, state, after):
    return min(cell for cell in state.cells if cell > 9)


def unbound(self, state, after):
    if state.n == 0:
        value = 1
    return value


def raises(self, state, after):
    raise ValueError("no such move")


def writes_to_parent(self, state, after):
    state.cells[0] = 5


def uses_none(self, state, after):
    return (None if state.n else 1) + 1


def next_of_a_list(self, state, after):
    return next(state.cells)


def misspells_field(self, state, after):
    after.m = 1


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("strategy", ["dfs", "astar", "bfs"])
@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        (index_too_high, "IndexError"),
        (index_too_low, "IndexError"),
        (divide_by_zero, "ZeroDivisionError"),
        (float_divide_by_zero, "ZeroDivisionError"),
        (negative_shift, "negative shift"),
        (empty_minimum, "ValueError"),
        (unbound, "UnboundLocalError"),
        (raises, "no such move"),
        (writes_to_parent, "frozen"),
        (uses_none, "TypeError"),
        (next_of_a_list, "TypeError"),
        (misspells_field, "no field 'm'"),
    ],
)
def test_fault_shows_line_state_and_moves(rule, complaint, strategy, engine, monkeypatch):
    if rule is next_of_a_list:
        monkeypatch.delenv("STATESEARCH_PYTHON_CALLS")
    with pytest.raises(RuleError) as caught:
        solve(Steps(rule), strategy=strategy, engine=engine)
    last_line = max(line for *_, line in rule.__code__.co_lines() if line)
    for part in (complaint, f"{__file__}:{last_line}", "Counter(n=2, cells=[1, 2, 3])", "2. step 2"):
        assert part in str(caught.value)


@pytest.mark.parametrize("engine", ENGINES)
def test_fault_in_a_sweep_shows_the_moves(engine):
    with pytest.raises(RuleError, match=r"(?s)ZeroDivisionError.*2\. step 2"):
        count(Steps(divide_by_zero), engine=engine)


def product_overflows(self, state, after):
    return (state.n << 40) * (state.n << 40) % 7


def shift_overflows(self, state, after):
    return (1 << 35 * state.n) % 7


def power_overflows(self, state, after):
    return 3 ** (30 * state.n) % 7


def negation_overflows(self, state, after):
    return -(-state.n << 62) % 7


def outgrows_every_int(self, state, after):
    return (1 << 350 * state.n) % 7


def float_cannot_hold_it(self, state, after):
    return ((state.n << 60) + 1 if state.n else 0.5) % 7


def iterates_a_set(self, state, after):
    return sum(cell * cell for cell in set(state.cells))


def iterates_in_two_rounds(self, state, after):
    total = 0
    for turn in range(2):
        if turn == 0 or turn == state.n:
            cells = (cell for cell in self.table)
        total += sum(cells)
    return total


class Keys(enum.IntFlag):
    RED = 1
    BLUE = 2


def inverts_a_flag(self, state, after):
    return ~Keys.RED


@dataclass
class PackedProblem:
    weight: int
    price = 1

    def __post_init__(self):
        self.price = 2 * self.weight


PARCELS, ODD = [PackedProblem(1), PackedProblem(2)], frozenset({1, 3})


def reads_what_is_no_field(self, state, after):
    return PARCELS[state.n - 1].price + 1


def extends_a_frozenset(self, state, after):
    more = before = ODD | {state.n}
    more |= {9}
    return len(before)


def keeps_lambdas(self, state, after):
    return [lambda n=n: n for n in range(3)][1]()


def reads_a_cached_property(self, state, after):
    return 1 if state.is_odd else 2


def recurses(self, state, after):
    return recurses(self, after, after) if state.n < 3 else 1


def writes_to_a_table(self, state, after):
    self.table[0] += 1
    return 1


def changes_length(self, state, after):
    after.cells.append(1)
    return 1


def catches(self, state, after):
    try:
        return 1
    finally:
        pass


def iterates_twice(self, state, after):
    cells = (cell for cell in state.cells)
    return sum(cells) + sum(cells)


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        (product_overflows, 2**82 % 7),
        (shift_overflows, 2**70 % 7),
        (power_overflows, 3**60 % 7),
        (negation_overflows, 2**63 % 7),
        (iterates_a_set, 14),
        (inverts_a_flag, 2),
        (reads_what_is_no_field, 5),
        (extends_a_frozenset, 3),
        (recurses, 1),
        (changes_length, 1),
    ],
)
def test_the_last_step_is_worth_what_python_says(rule, value):
    assert solve_on_both(Steps(rule)).value == 2 + value


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (outgrows_every_int, "640 bits"),
        (float_cannot_hold_it, "floats"),
        (iterates_in_two_rounds, "an iterator is used"),
        (keeps_lambdas, "kept for later"),
        (reads_a_cached_property, "cached_property"),
        (writes_to_a_table, "the rules change `.table`"),
        (catches, "`finally`"),
        (iterates_twice, "more than once"),
    ],
)
def test_what_cannot_compile_is_refused_and_auto_carries_on(rule, reason, compile_at_once):
    with pytest.raises(CompileError, match=reason) as caught:
        solve(Steps(rule), engine="compiled")
    assert f"{__file__}:" in str(caught.value)
    result = solve(Steps(rule))
    assert (result.engine, result.value) == ("python", solve(Steps(rule), engine="python").value)
    assert str(caught.value) in result.note


def test_a_float_is_not_taken_for_an_int():
    with pytest.raises(CompileError, match="an int is needed"):
        solve(Steps(lambda self, state, after: math.gcd(state.n / 4, 3)), engine="compiled")


class WritesLate(Steps):
    def transitions(self, state):
        after = state.copy()
        for n in range(2):
            after.cells[0] = n
            yield Move(n, after)


@pytest.mark.parametrize("engine", ENGINES)
def test_write_after_yield_names_the_line(engine):
    with pytest.raises(RuleError, match=r"(?s)frozen.*after\.cells\[0\] = n"):
        solve(WritesLate(None), engine=engine)


class Doubling(Problem):
    initial = Counter(1, [0])

    def __init__(self, target):
        self.target = target

    def transitions(self, state):
        yield Move("double", Counter(state.n * -2, [state.n]), abs(state.n))

    def is_goal(self, state):
        return abs(state.n) >> self.target


@pytest.mark.parametrize("strategy", ["best-score", "dijkstra", "bfs"])
def test_fields_and_costs_widen(strategy):
    assert solve_on_both(Doubling(61), strategy=strategy).value == 2**61 - 1


def test_auto_goes_on_in_python_beyond_64_bits(compile_at_once):
    result = solve(Doubling(80))
    assert (result.status, result.value, result.engine) == ("optimal", 2**80 - 1, "python")


def never_returns(self, state, after):
    while state.n:
        after.cells[0] ^= 1


def counts_for_ever(self, state, after):
    return sum(n % 3 == n % 5 for n in range(10**18))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rule", [never_returns, counts_for_ever])
def test_endless_rules_meet_the_time_limit(rule, engine):
    result = solve(Steps(rule), engine=engine, time_limit=0.1)
    assert (result.status, result.stop_reason) == ("unknown", "time_limit")


@pytest.mark.parametrize("cost", [2**62 + 1, 10**19])
def test_costs_beyond_a_word_are_refused_in_plain_words(cost):
    problem = define(0, moves=lambda n: [(n + 1, cost)], goal=3)
    with pytest.raises(CompileError, match="beyond 64 bits where it is a cost"):
        solve(problem, engine="compiled")
