"""`tsptw` and the two scheduling examples, against brute force and published optima."""

import json
import math
import runpy
from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, from_text, many, public

from statesearch import InputError, load, solve
from statesearch_problems.tsptw import TSPTW

LINES, FILMS = (
    runpy.run_path(ROOT / "examples" / name) for name in ("line_balancing.py", "talent_scheduling.py")
)
RANDOMS = st.randoms(use_true_random=True)


def shortest_tour(travel, windows):
    """In whole numbers, so that it is exact."""

    def length(order):
        time = windows[0][0]
        for here, there in pairwise([0, *order, 0]):
            time = max(time + travel[here][there], windows[there][0])
            if time > windows[there][1]:
                return math.inf
        return sum(travel[here][there] for here, there in pairwise([0, *order, 0]))

    return min(map(length, permutations(range(1, len(travel)))))


@settings(max_examples=many(120))
@given(RANDOMS, st.sampled_from([1, 10]), st.sampled_from(["auto", "beam", "best-score"]))
def test_tsptw_agrees_with_brute_force(random, unit, strategy):
    """Roads may be free, one-sided or longer than a detour, and tenths often add up to a deadline."""
    size = random.randint(2, 7)
    travel = [[random.randint(0, 9) for _ in range(size)] for _ in range(size)]
    opens = [random.randint(0, 3), *(random.randint(0, 20) for _ in range(size - 1))]
    windows = [(time, time + random.randint(0, 25) + 20 * (place == 0)) for place, time in enumerate(opens)]
    text = "\n".join(
        [str(size), *(" ".join(str(time / unit) for time in row) for row in (*travel, *windows))]
    )
    result, best = (
        solve(from_text(TSPTW, text), strategy=strategy, engine="python"),
        shortest_tour(travel, windows),
    )
    if best == math.inf:
        assert result.status == "infeasible"
    else:
        assert (result.status, result.value) == ("optimal", pytest.approx(best / unit))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# nothing\n", "empty"),
        ("2\n0 1\n1 0\n0 9\n", "4:3.*8 numbers, but there are 6"),
        ("2\n0 1\n1 0\n0 9\n0 9\n7\n", "6:1.*but there are 9"),
        ("2\n0 -1\n1 0\n0 9\n0 9\n", "2:3.*'-1'"),
        ("2\n0 nan\n1 0\n0 9\n0 9\n", "2:3.*'nan'"),
        ("2\n0 1\n1 0\n0 9\n5 4\n", "5:1.*closes before it opens"),
        ("501\n", "1:1.*2 to 500"),
    ],
)
def test_tsptw_refuses_bad_files(text, words):
    with pytest.raises(InputError, match=words):
        load("tsptw", input=text)


def test_tsptw_reads_the_manuals_file_with_its_comments():
    text = (ROOT / "docs/shelf.md").read_text(encoding="utf-8").split("## tsptw")[1].split("```")[1]
    assert solve(load("tsptw", input=text.removeprefix("text"))).labels[:2] == ["visit 2", "visit 1"]


@settings(max_examples=many(60))
@given(RANDOMS)
def test_line_balancing_agrees_with_brute_force(random):
    cycle, size = random.choice([6, 12]), 6
    times = [random.randint(1, cycle) for _ in range(size)]
    order = [sorted(random.sample(range(size), 2)) for _ in range(3)]

    def stations(tasks):
        count, idle = 0, 0
        for task in tasks:
            count, idle = (
                (count, idle - times[task]) if times[task] <= idle else (count + 1, cycle - times[task])
            )
        return count

    allowed = (
        tasks for tasks in permutations(range(size)) if all(tasks.index(a) < tasks.index(b) for a, b in order)
    )
    problem = LINES["LineBalancing"](LINES["Tasks"](cycle, times, order))
    assert solve(problem, engine="python").value == min(map(stations, allowed))


@settings(max_examples=many(40))
@given(RANDOMS)
def test_talent_scheduling_agrees_with_brute_force(random):
    roles = [frozenset(random.sample(range(6), random.randint(1, 4))) for _ in range(4)]
    wages, days = [random.randint(1, 9) for _ in roles], [random.randint(1, 3) for _ in range(6)]

    def cost(scenes):
        spans = ([at for at, scene in enumerate(scenes) if scene in role] for role in roles)
        stays = (sum(days[scene] for scene in scenes[span[0] : span[-1] + 1]) for span in spans)
        return sum(wage * stay for wage, stay in zip(wages, stays, strict=True))

    problem = FILMS["TalentScheduling"](FILMS["Film"](roles, wages, days))
    assert solve(problem, engine="python").value == min(map(cost, permutations(range(6))))


@pytest.mark.parametrize(
    ("problem", "file", "options"),
    [
        ("tsptw", "tsptw/n40w120.001.txt", {}),
        ("tsptw", "tsptw/rc_202.1.txt", {"strategy": "beam", "memory_limit": "60M", "workers": 2}),
        (ROOT / "examples/talent_scheduling.py", "talent/concert", {}),
        (ROOT / "examples/line_balancing.py", "salbp/P70_160_TONGE.txt", {}),
    ],
)
def test_public_optima(problem, file, options):
    known = {
        case["file"]: case["answer"]
        for case in map(json.loads, public("optima.jsonl").read_text().splitlines())
    }
    result = solve(load(problem, input=public(file)), engine="compiled", **options)
    assert (result.status, result.value) == ("optimal", pytest.approx(known[file], abs=0.01))


def test_the_cheap_stand_in_for_the_quickest_ways_loses_no_tour(monkeypatch):
    exact = load("tsptw")
    monkeypatch.setattr("statesearch_problems.tsptw.MAX_EXACT", 0)
    cheap = load("tsptw")
    for ours, theirs in zip(cheap.quickest, exact.quickest, strict=True):
        assert all(a <= b for a, b in zip(ours, theirs, strict=True))
    assert solve(cheap).value == solve(exact).value
