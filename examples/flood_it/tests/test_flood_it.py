from statesearch import load, solve
from statesearch.testing import check_problem


def test_the_sample_is_solved():
    result = solve(load("flood_it"))
    assert (result.status, result.value) == ("optimal", 8)


def test_the_rules_keep_their_promises():
    check_problem("flood_it")
