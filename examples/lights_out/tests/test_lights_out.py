from statesearch import load, solve
from statesearch.testing import check_problem


def test_the_sample_takes_four_presses():
    result = solve(load("lights_out"))
    assert (result.status, result.value) == ("optimal", 4)


def test_the_rules_keep_their_promises():
    check_problem("lights_out")
