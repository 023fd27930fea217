"""The compiler gives Python's result or refuses, with no help from the witness."""

import pytest
import traps
import traps_in_plain_code
from support import DATA, ENGINES

from statesearch import CompileError, Move, Problem, RuleError, StateSearchError, load, solve
from statesearch.compiled.witness import Witness
from statesearch.core.record import freeze

RULES = vars(traps) | vars(traps_in_plain_code)
FAILING = traps.FAILING | traps_in_plain_code.FAILING


def named(prefix):
    return {name: rule for name, rule in RULES.items() if name.startswith(prefix)}


@pytest.fixture(autouse=True)
def no_witness(monkeypatch):
    for method in ("open", "watch", "conclude", "follow"):
        monkeypatch.setattr(Witness, method, lambda *_, **__: None)


class OneMove(Problem):
    """The rule's value is kept in the state, and the goal is that it differs from Python's."""

    initial = traps.Sample(1, [4, 5], traps.Point(0, 0), False)
    max_depth = 1

    def __init__(self, rule, expected=None):
        self.rule, self.expected = rule, expected

    def transitions(self, state):
        after = state.copy()
        after.n = self.rule(state)
        yield Move("only", after)

    def is_goal(self, state):
        return state.n != self.expected and state != self.initial


def differs_compiled(rule):
    freeze(OneMove.initial)
    problem = OneMove(rule, rule(OneMove.initial))
    return solve(problem, engine="compiled", strategy="bfs").status != "infeasible"


@pytest.mark.parametrize("name", named("same_"))
def test_it_compiles_to_pythons_value(name):
    assert not differs_compiled(RULES[name])


@pytest.mark.parametrize("name", named("safe_"))
def test_it_is_right_or_refused_in_plain_words(name):
    try:
        assert not differs_compiled(RULES[name])
    except CompileError as error:
        assert "cannot follow" not in str(error)
        assert f"{RULES[name].__module__}.py:" in str(error)


@pytest.mark.parametrize("name", named("fails_") | FAILING)
def test_an_error_of_pythons_is_not_swallowed(name):
    problem = OneMove(FAILING.get(name) or RULES[name])
    problem.is_goal = lambda state: False  # so that no path is replayed in Python
    with pytest.raises(RuleError):
        solve(problem, engine="python")
    with pytest.raises(StateSearchError):
        solve(problem, engine="compiled", strategy="bfs")


def test_an_unhashable_key_is_reported_as_python_reports_it(monkeypatch):
    monkeypatch.delenv("STATESEARCH_PYTHON_CALLS")
    with pytest.raises(RuleError, match="TypeError"):
        solve(OneMove(traps.FAILING["list in a set"]), engine="compiled")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("name", "value"), [("key_named_count", 30_000), ("key_named_count_crash", 4285)])
def test_a_yaml_key_named_count(name, value, engine):
    assert solve(load(DATA / "faults" / f"{name}.yaml"), engine=engine).value == value
