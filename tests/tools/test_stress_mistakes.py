"""The listed mistakes, against solutions that make them and share no code with their variants."""

import runpy

import pytest
from support import ROOT, THOROUGH

from statesearch.spec.loading import Request
from statesearch.tools.stress.cases import Cases
from statesearch.tools.stress.program import Run
from statesearch.tools.stress.tester import Stress

SOLUTIONS = runpy.run_path(str(ROOT / "tests" / "tools" / "programs" / "other_solutions.py"))
first_exposures = runpy.run_path(str(ROOT / "benchmarks" / "stress_reach.py"))["first_exposures"]


@pytest.fixture
def verdict_on(monkeypatch):
    def run_here(command, text, *_):
        return Run(str(SOLUTIONS[command[0]](text, command[1])), "")

    monkeypatch.setattr("statesearch.tools.stress.trials.run_program", run_here)
    monkeypatch.setattr("statesearch.tools.stress.tester._FRESH_CASES", 10)
    monkeypatch.setattr("statesearch.tools.stress.diagnosis.EVIDENCE_CASES", 10)
    monkeypatch.setattr("statesearch.tools.stress.diagnosis.EVIDENCE_WRONG", 3)
    return lambda name, mistake: Stress(Cases(Request(name)), (name, mistake), 5).run(200, 0)


@pytest.mark.parametrize(
    ("name", "mistake", "named", "longest"),
    [
        ("marble_escape", "nine", "nine tilts", 120),
        ("marble_escape", "eleven", "eleven tilts", 120),
        ("marble_escape", "unlimited", "any number", 120),
        ("marble_escape", "share", "share a cell", 50),
        ("marble_escape", "both_drop", "both marbles drop", 35),
        ("marble_escape", "ends_early", "ends when red drops", 35),
        ("marble_escape", "red_first", "fixed order", 50),
        ("marble_escape", "blue_first", "fixed order", 50),
        ("marble_escape", "red_visited", "blue marble is left out", 50),
        ("marble_escape", "gives_up", None, 50),
        ("game_2048", "four", "four moves", 80),
        ("game_2048", "six", "six moves", 80),
        ("game_2048", "fuses_twice", "2 2 4 slides left", 60),
        ("game_2048", "chains", "both slide", 60),
        ("game_2048", "wrong_end", "wrong end", 80),
        ("game_2048", "gaps", "across a gap", 80),
        ("game_2048", "three", None, 60),
        ("key_maze", "never_returns", "keys are left out", 16),
        ("key_maze", "counts_keys", "how many keys", 30),
        ("key_maze", "start_wall", "start cannot", 16),
        ("key_maze", "toggles", "second time", 30),
        ("key_maze", "spends", "uses up", 30),
        ("key_maze", "first_exit", "several exits", 16),
        ("key_maze", "last_exit", "several exits", 16),
        ("key_maze", "any_key", None, 30),
    ],
)
def test_each_mistake_gets_a_small_counterexample_and_its_own_name(name, mistake, named, longest, verdict_on):
    verdict = verdict_on(name, mistake)
    found, diagnosis = verdict.counterexample, verdict.diagnosis
    assert str(SOLUTIONS[name](found.input)) == found.expected != found.run.output
    assert len(found.input) <= longest and not verdict.fails_on_everything
    assert (named in diagnosis.description and not diagnosis.likely) if named else diagnosis is None


def test_an_eleventh_tilt_that_only_some_boards_get_is_likely(verdict_on):
    diagnosis = verdict_on("marble_escape", "eleven_sideways").diagnosis
    assert "eleven tilts" in diagnosis.description and diagnosis.likely and diagnosis.misses


@pytest.mark.parametrize("name", ["young_shark", "marble_escape", "game_2048", "key_maze"])
def test_the_default_cases_reach_every_form_of_every_mistake(name):
    cases = Cases(Request(name))
    for seed in range(1, 2 + THOROUGH):
        found = first_exposures(cases, seed)
        assert len(found) >= 6 and max(found.values()) <= 200
