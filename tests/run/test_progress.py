"""`progress` watches a search, and can stop it."""

import pytest
from support import ENGINES

from statesearch import InputError, define, solutions, solve

ENDLESS = define(0, successors=lambda n: (n + 1, n + 2), is_goal=lambda n: n < 0)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_true_answer_stops_the_search_with_what_it_has_proved(engine):
    seen = []
    result = solve(ENDLESS, engine=engine, progress=lambda now: seen.append(now) or len(seen) == 2)
    assert (result.status, result.stop_reason, len(seen)) == ("unknown", "interrupted", 2)
    first, last = seen
    assert 0 < first.expanded < last.expanded == result.expanded and last.generated == result.generated
    assert last.value is None and 0 < last.bound <= result.bound and last.stored > last.expanded


def test_a_stopped_search_keeps_its_best_solution():
    problem = define(0, moves=lambda n: [(n + 1, 1), (n + 2, 1)], sense="maximize")
    result = solve(problem, engine="python", progress=lambda now: now.value)
    assert (result.status, result.value) == ("feasible", len(result.actions)) and result.value


def test_an_exception_in_it_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(solutions(ENDLESS, progress=lambda now: 1 / 0))


def test_it_must_be_a_function():
    with pytest.raises(InputError, match="`progress` must be a function"):
        solve(ENDLESS, progress=True)
