"""Each imitated built-in against the real one: values, ties, laziness, types and errors."""

import importlib
import math
import re
from textwrap import dedent

import pytest
from builtin_probes import HEAD, PROBES, WRITER
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import many

from statesearch import CompileError, Problem, RuleError
from statesearch.compiler.frontend import calls
from statesearch.compiler.operations import dicts, sets
from statesearch.compiler.prelude import py_strings
from statesearch.compiler.stdlib import methods
from statesearch.core.options import Options
from statesearch.run.session import Session
from statesearch.search.signals import Disagreement
from statesearch.solving.solve import solve_with

SMALL = st.integers(-2, 5)
FLOATS = st.sampled_from([0.1, 0.2, 0.3, 0.5, -0.7, 1.5, 2.5, 0.0, -3.0, 1e-9, 1e6 + 0.1])
CASES = st.tuples(
    *[st.lists(SMALL, max_size=6)] * 2,
    st.lists(FLOATS, max_size=6),
    st.lists(FLOATS | SMALL, max_size=6),
    *[SMALL] * 2,
    *[FLOATS] * 2,
    st.text("abA1 0-\n", max_size=6),
    st.text("ab 1", max_size=2),
)
WIDEST = ([-2, 5] * 9, [1] * 17, [0.5] * 3, [1, 0.5, 2], 1, 2, 0.5, 1.5, "10" * 9, "a" * 17)
"""It gives every batch of cases one layout, and so one machine code."""


def expressions(group):
    return dedent(PROBES[group]).strip().splitlines()


def source_of(group):
    text = HEAD + "".join(WRITER.format(level=level, deeper=level + 1) for level in range(5))
    for number, expression in enumerate(expressions(group)):
        text += dedent(f"""
            def probe{number}(out, xs, ys, fs, ms, n, k, x, y, s, t):
                def spy(items):
                    for item in items:
                        out.append(-9.5)
                        yield item
                write0(out, ({expression},))
        """)
    choices = (f"    if number == {n}: probe{n}(out, *case)\n" for n in range(len(expressions(group))))
    return f"{text}\ndef outcome(number, case):\n    out = []\n{''.join(choices)}    return out\n"


class Trials(Problem):
    """A move makes one trial, and scores if its outcome is not the expected one."""

    sense = "maximize"

    def __init__(self, outcome, cases, trials, expected):
        self.outcome, self.cases, self.trials, self.expected = outcome, cases, trials, expected

    def transitions(self, at):
        if at[0] < at[1]:
            number, case = self.trials[at[0]]
            is_wrong = self.outcome(number, self.cases[case]) != self.expected[at[0]]
            # Where Python raises, nothing is expected or scored, so that no replay of the path raises for us.
            yield "try", (at[0] + 1, at[1]), is_wrong and len(self.expected[at[0]]) > 0


def real_outcome(outcome, number, case):
    try:
        found = outcome(number, case)
    except (ArithmeticError, LookupError, ValueError, TypeError, StopIteration):
        return None
    return found if not any(map(math.isnan, found)) else None


def run(problem, first, end):
    """How the compiled code fares on some trials: "right", "wrong", "raises" or "declines"."""
    problem.initial = first, end
    options = Options(engine="compiled", strategy="dfs")
    try:
        return "wrong" if solve_with(problem, options, Session(witnessed=False)).value else "right"
    except RuleError as error:  # the replay of a path is in Python
        return "wrong" if "replayed" in str(error) else "raises"
    except Disagreement:
        return "wrong"
    except CompileError:
        return "declines"


def failures(problem, first, end):
    if first == end or (found := run(problem, first, end)) == "right":
        return []
    if first + 1 == end:
        return [(first, found)]
    return failures(problem, first, middle := (first + end) // 2) + failures(problem, middle, end)


@pytest.mark.parametrize("group", PROBES)
def test_compiled_code_gives_pythons_outcome(group, tmp_path, monkeypatch):
    (tmp_path / f"probes_{group}.py").write_text(source_of(group))
    monkeypatch.syspath_prepend(tmp_path)
    outcome, probes = importlib.import_module(f"probes_{group}").outcome, expressions(group)

    cases = [WIDEST]

    @settings(max_examples=many(100), phases=[Phase.generate])
    @given(CASES)
    def draw(case):
        cases.append(case)

    draw()  # all are tried in one search, since each search takes some milliseconds
    pairs = [(number, at) for number in range(len(probes)) for at in range(len(cases))]
    real = {pair: real_outcome(outcome, pair[0], cases[pair[1]]) for pair in pairs}
    good = [pair for pair in pairs if real[pair] is not None]
    bad = [
        pair
        for number in range(len(probes))
        for pair in [p for p in pairs if p[0] == number and real[p] is None][:3]
    ]
    problem = Trials(outcome, cases, good + bad, [real[pair] or [] for pair in good + bad])
    assert run(problem, 0, 0) == "right"
    found = failures(problem, 0, len(good))
    found += [
        (at, "no error") for at in range(len(good), len(good + bad)) if run(problem, at, at + 1) != "raises"
    ]
    trials = [(probes[problem.trials[at][0]], cases[problem.trials[at][1]], how) for at, how in found]
    assert [trial for trial in trials if trial[2] != "declines"][:3] == []
    assert len(found) < len(good) / 8


def test_every_imitation_has_a_probe():
    functions = (
        f for f in calls.FUNCTIONS if not str(getattr(f, "__module__", "")).startswith("statesearch")
    )
    names = {function.__name__ for function in functions} - {"deepcopy", "setattr"}  # these take objects
    names |= {*py_strings.METHODS, *methods._RESIZING, *dicts._METHODS, *sets._UPDATES, *sets._RELATIONS}
    assert {name for name in names if name[0] != "_"} <= set(re.findall(r"\w+", " ".join(PROBES.values())))
