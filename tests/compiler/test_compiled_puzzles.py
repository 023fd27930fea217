"""Whole puzzles, written naturally, compile; and compiled code follows edits to its source."""

import enum
import importlib
import math
import sys

import natural_boards
import natural_numbers
import pytest
from support import solve_on_both

from statesearch import CompileError, Move, Problem, Record, RuleError, count, define, solve
from statesearch.compiler.frontend import calls
from statesearch.core.record import freeze

PUZZLES = [
    cls
    for module in (natural_numbers, natural_boards)
    for cls in vars(module).values()
    if isinstance(cls, type) and Problem in cls.__bases__
]
KNOWN = {"Queens": 6, "Hanoi": 7, "Bridge": 17, "Ferry": 7, "Frogs": 8, "Missionaries": 11, "Knight": 2}


@pytest.mark.parametrize("puzzle", PUZZLES)
def test_engines_agree_on_a_natural_puzzle(puzzle):
    result = solve_on_both(puzzle(), strategy="best-score" if puzzle.sense == "maximize" else "astar")
    assert result.status == "optimal"
    if puzzle.__name__ in KNOWN:
        assert result.value == KNOWN[puzzle.__name__]


class Shelf(Record):
    rows: list


class Cheap(Problem):
    initial = Shelf([0])
    price = 1

    @classmethod
    def cost(cls):
        return cls.price

    def transitions(self, state):
        yield Move("go", Shelf([1]), abs(self.cost()))

    def is_goal(self, state):
        return state.rows[0]


class Dear(Cheap):
    price = 5

    def cost(self):
        return super().cost() + 1


def test_super_binds_a_class_method_to_the_real_class():
    assert solve_on_both(Dear()).value == 6


def test_an_unforeseen_error_is_a_refusal_with_its_line(monkeypatch):
    monkeypatch.setitem(calls.FUNCTIONS, abs, lambda *_: {}["oops"])
    with pytest.raises(CompileError, match=r"(?s)KeyError.*abs\(self\.cost"):
        solve(Cheap(), engine="compiled")


def test_a_rule_whose_result_cannot_be_used_is_named():
    class Wordy(Cheap):
        def is_goal(self, state):
            return f"{state.rows[0] / 3:.1f}"[3:]

    with pytest.raises(CompileError, match=r"def is_goal"):
        solve(Wordy(), engine="compiled")


@pytest.mark.parametrize("rows", [[], [None, None], [0, 0]])
def test_a_row_put_in_any_list_is_copied_and_frozen(rows):
    shelf = Shelf(rows)
    shelf.rows[1:] = [[1]]
    twin = shelf.copy()
    twin.rows[-1][0] = 2
    freeze(shelf)
    assert shelf.rows[-1] == [1]
    with pytest.raises(RuleError, match="frozen"):
        shelf.rows[-1][0] = 3


RULES = """
from statesearch import count, define, Move, Problem, Record
PRICE = {price}
class At(Record):
    n: int
def step(n):
    return n + {step}
class Walk(Problem):
    initial = At(0)
    def transitions(self, at):
        yield Move("on", At(step(at.n)), PRICE)
    def is_goal(self, at):
        return at.n >= 20
"""


@pytest.fixture
def edit(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield lambda **values: (tmp_path / "edited_rules.py").write_text(RULES.format(**values))
    del sys.modules["edited_rules"]


def test_edits_to_a_constant_and_a_helper_reach_compiled_code(edit):
    edit(price=1, step=1)
    module = importlib.import_module("edited_rules")
    assert solve_on_both(module.Walk(), strategy="bfs").value == 20
    for price, step, value in ((30, 1, 600), (30, 10, 60)):
        edit(price=price, step=step)
        assert solve_on_both(importlib.reload(module).Walk(), strategy="bfs").value == value
    module.PRICE = 7
    assert solve_on_both(module.Walk(), strategy="bfs").value == 14


def test_source_edited_after_import_is_refused(edit):
    edit(price=1, step=2)
    module = importlib.import_module("edited_rules")
    edit(price=1, step=4)
    with pytest.raises(CompileError, match="`step` has changed since it was imported"):
        solve(module.Walk(), strategy="bfs", engine="compiled")


Colour = enum.StrEnum("Colour", "RED GREEN BLUE")


def unlike_scalars(state, k):
    flag, real, least, at, last = state
    return not flag, real / 2 + k, min(least, k or least), at + 1j**k, None if last == k else k


def stacks(state, k):
    return (*state[0][-1:], k), (*state[1][-2:], k)


def words(state, k):
    return (*state[0][-2:], "ab" * k), (*state[1][-1:], list(Colour)[k])


def count_steps(start, step, engine):
    problem = define(start, successors=lambda state: [step(state, k) for k in range(3)], sense="maximize")
    return count(problem, engine=engine, max_depth=4).per_depth


def test_a_long_tuple_of_unlike_scalars_keeps_their_types():
    start = False, 0, math.inf, 0, None
    assert count_steps(start, unlike_scalars, "compiled") == count_steps(start, unlike_scalars, "python")


def test_an_earlier_problem_does_not_keep_another_from_compiling():
    for step in stacks, words:
        assert count_steps(((), ()), step, "compiled") == count_steps(((), ()), step, "python")


class Porter(Record):
    step: int
    carried: frozenset
    boxes: frozenset


def test_a_set_that_starts_empty_need_not_hold_what_another_holds():
    def successors(at):
        late = {at.step} if at.step > 70 else set()  # beyond the walks that sample the states
        return [Porter(at.step + 1 + sum(n % 2 for n in at.carried), at.carried | late, at.boxes)]

    start = Porter(0, frozenset(), frozenset({(0, 1)}))
    problem = define(start, successors=successors, is_goal=lambda at: at.step > 75)
    assert solve_on_both(problem).value == 74
