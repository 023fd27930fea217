"""`define` makes a problem from functions."""

import pickle
import subprocess
import sys
from functools import partial

import pytest
from support import solve_on_both
from textbook import ROADS

from statesearch import InputError, Move, Record, RuleError, count, define, load, solve
from statesearch.testing import check_problem


def grow(n):
    return [m for m in (n + 1, n * 2) if m <= 50]


def test_successors_are_worth_one_and_named_by_their_states():
    result = solve(define(1, successors=lambda n: (n + 1, n * 2), goal=50))
    assert (result.status, result.value) == ("optimal", 7)
    assert result.labels == [str(state) for state in result.states[1:]]


def test_moves_are_pairs_or_moves():
    def mixed(town):
        for to, length in ROADS[town].items():
            yield Move(f"drive to {to}", to, length) if to == "Dale" else (to, length)

    result = solve(define("Ash", moves=mixed, is_goal=lambda town: town == "Elm"))
    assert (result.value, list(result.labels)) == (13, ["Cedar", "drive to Dale", "Elm"])


@pytest.mark.parametrize("goal", [0, None, (), ""])
def test_any_state_can_be_the_goal(goal):
    assert solve(define(1, successors=lambda _: [goal], goal=goal)).value == 1


def test_the_other_keywords_are_the_members_of_a_problem():
    problem = define(
        1,
        transitions=lambda n: [Move("add", n + 1, n)],
        sense="maximize",
        max_depth=3,
        initial_value=100,
        final_value=lambda n: 10 * n,
        bound=None,
        label=lambda n, action: f"{action} to {n}",
        picture=lambda n: "*" * n,
    )
    result = solve(problem)
    assert (result.value, result.labels[-1], problem.picture(2)) == (146, "add to 3", "**")


def test_count():
    assert count(define(1, successors=grow, goal=50)).states == 50


def test_check_sends_even_lambdas_to_other_processes():
    pytest.importorskip("cloudpickle")
    (report,) = check_problem(define(1, successors=lambda n: grow(n), goal=50), hash_seeds=2, compiled=False)
    assert report.complete and not report.warnings
    with pytest.raises(AssertionError, match=r"\[bound\]"):
        check_problem(define(1, successors=grow, goal=50, bound=lambda n: 50 - n), hash_seeds=0)


def test_a_defined_problem_pickles():
    assert solve(pickle.loads(pickle.dumps(define(1, successors=grow, goal=50)))).value == 7


def test_only_problems_with_the_same_rules_share_what_the_engine_learns():
    first, second, other = (define(1, successors=rule) for rule in (grow, partial(grow), lambda n: []))
    assert type(first) is type(second) is not type(other)


class At(Record):
    n: int


def named_moves(at):
    yield Move("add", At(at.n + 1))
    yield At(at.n * 2), 1


@pytest.mark.parametrize(
    "rules",
    [
        {"successors": lambda at: (At(at.n + 1), At(at.n * 2)), "goal": At(50)},
        {"moves": lambda at: [(At(at.n + 1), 1), (At(at.n * 2), 1)], "is_goal": lambda at: at.n == 50},
        {"moves": named_moves, "goal": At(50), "bound": lambda at: int(at.n != 50)},
    ],
)
def test_each_form_compiles(rules):
    assert solve_on_both(define(At(1), **rules)).value == 7


def test_threads():
    problem = define(At(1), moves=named_moves, goal=At(50))
    assert solve(problem, strategy="idastar", engine="compiled", workers=2).value == 7


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "needs `successors`"),
        ({"successors": grow, "moves": grow}, "either `successors` or `moves`"),
        ({"successors": [2]}, r"`successors` must be a function of \(state\), not \[2\]"),
        ({"moves": lambda self, state: []}, r"but it takes \(self, state\)"),
        ({"successors": grow, "goal": 5, "is_goal": bool}, "not both"),
        ({"successors": grow, "goal": lambda n: True}, "give a function as `is_goal`"),
        ({"successors": grow, "goal": {5, 6}}, "`is_goal` for several goals"),
        ({"successors": grow, "is_goal": 5}, "for one goal state, use `goal`"),
        ({"successors": grow, "heuristic": abs}, "no keyword 'heuristic'.*bound"),
        ({"successors": grow, "max_dept": 3}, "max_depth"),
        ({"successors": grow, "bound": 3}, "`bound` must be a function"),
        ({"successors": grow, "label": lambda action: ""}, r"function of \(state, action\)"),
        ({"successors": grow, "read": list}, "takes no `read`"),
    ],
)
def test_misuse(keywords, message):
    with pytest.raises(InputError, match=message):
        define(1, **keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"successors": grow}, "needs `goal` or `is_goal`"),
        ({"successors": lambda n: None, "goal": 5}, r"test_define.py:\d+: .* but it returned None"),
        ({"successors": lambda n: n + 1, "goal": 5}, "but it returned 2"),
        ({"successors": lambda n: [1 // 0], "goal": 5}, r"test_define.py:\d+: ZeroDivisionError"),
        ({"successors": lambda n: [Move("add", n + 1)], "goal": 5}, "For `Move`s, use `moves`"),
        ({"moves": grow, "goal": 5}, r"test_define.py:\d+: .*For bare states, use `successors`"),
        ({"moves": lambda n: [(n,)], "goal": 5}, r"must give \(state, value\) pairs"),
        ({"moves": lambda n: [(n + 1, "up")], "goal": 5}, "must be a finite number"),
    ],
)
def test_rules_that_give_the_wrong_thing(keywords, message):
    with pytest.raises(RuleError, match=message):
        solve(define(1, **keywords))


def test_a_result_pickles_though_its_rules_have_no_names():
    for problem in define(1, successors=lambda n: grow(n), goal=50), load("hanoi"):
        result = solve(problem, tree=True)
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result and len(copy.tree) == len(result.tree)
        assert solve(copy.problem).value == result.value


def test_a_pickled_result_shows_itself_where_nothing_was_imported():
    result = solve(define(1, successors=lambda n: [n + 1], goal=3), tree=True)
    script = (
        "import pickle, sys; result = pickle.load(sys.stdin.buffer)\n"
        "print(result._repr_html_(), result.tree._repr_html_())"
    )
    shown = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], input=pickle.dumps(result))
    assert b"optimal" in shown and b"<iframe" in shown


def test_a_state_that_is_changed_back_keeps_its_label():
    def step(state):
        state[0] += 1
        yield state
        state[0] -= 1

    assert solve(define([0], successors=step, goal=[3])).actions == [[1], [2], [3]]
