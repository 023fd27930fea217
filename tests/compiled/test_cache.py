"""Compiled code and pattern databases on disk."""

import json
import subprocess
import sys
from functools import cache

import pytest
from support import from_text, solve_on_both

from statesearch import Move, Problem, Record, RuleError, pattern_database, solve
from statesearch.compiled.blueprint import Kernels
from statesearch.compiler.llvm import native
from statesearch_problems.hanoi_pegs import HanoiPegs
from statesearch_problems.young_shark import YoungShark

RULES = """
from statesearch import Problem, Record
from prices import price
STEP = 1
class Count(Record):
    n: int
class Climb(Problem):
    initial = Count(0)
    def transitions(self, s):
        if s.n < 12:
            yield "up", Count(s.n + STEP), price()
    def is_goal(self, s):
        return s.n >= 12
"""


def climb(folder):
    """The value, and how many modules were compiled for it."""
    script = (
        "import statesearch as s\nfrom statesearch.compiler.llvm import native\n"
        "built, build = [], native.object_code\n"
        "native.object_code = lambda *arguments, **named: built.append(1) or build(*arguments, **named)\n"
        "print([s.solve(s.load('climb.py'), strategy='dfs', engine='compiled').value, len(built)])"
    )
    return json.loads(subprocess.check_output([sys.executable, "-B", "-c", script], cwd=folder))


def test_any_edit_is_noticed_and_an_unchanged_file_is_not_compiled_again(tmp_path):
    (tmp_path / "climb.py").write_text(RULES)
    (tmp_path / "prices.py").write_text("def price():\n    return 1\n")
    assert climb(tmp_path)[0] == 12
    assert climb(tmp_path) == [12, 0]
    (tmp_path / "climb.py").write_text(RULES.replace("STEP = 1", "STEP = 2"))
    assert climb(tmp_path)[0] == 6
    (tmp_path / "prices.py").write_text("def price():\n    return 5\n")
    assert climb(tmp_path)[0] == 30


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = [
    flip_a_bit,
    lambda path: path.write_bytes(path.read_bytes()[:-9]),
    lambda path: path.write_bytes(b""),
]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("STATESEARCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def solve_afresh(monkeypatch, kept=[]):  # noqa: B006
    kept.append(native._loaded)  # dropping an engine would unload its code
    kernels = {name: code for name, code in native._loaded.items() if name.startswith("kernel")}
    monkeypatch.setattr(native, "_loaded", kernels)
    monkeypatch.setattr("statesearch.compiled.tiers._known", {})
    monkeypatch.setenv("STATESEARCH_TIER", "quick")  # on a slow machine, the next run would start optimized
    return solve(from_text(YoungShark, "2 5 1 3\n3 5 4 3"), engine="compiled").value


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_code_is_rebuilt(damage, empty_cache, monkeypatch):
    assert solve_afresh(monkeypatch) == 6
    (entry,) = empty_cache.glob("rules-*.o")
    whole = entry.read_bytes()
    damage(entry)
    assert solve_afresh(monkeypatch) == 6
    assert entry.read_bytes() == whole


def test_cache_that_cannot_be_written_only_costs_time(empty_cache, monkeypatch):
    empty_cache.write_text("a file where the folder should be")
    assert solve_afresh(monkeypatch) == 6


class Spot(Record):
    at: int


class Ring(Problem):
    initial = Spot(0)

    def __init__(self, steps, size=10, value=1):
        self.steps, self.size, self.value = steps, size, value

    def transitions(self, spot):
        for step in self.steps:
            yield Move(step, Spot((spot.at + step) % self.size), self.value)

    def index(self, spot):
        return spot.at


@pytest.mark.parametrize("damage", DAMAGE)
def test_pattern_database_is_cached_checked_and_rebuilt(damage, empty_cache):
    expected = bytes([0, 1, 2, 3, 4, 5, 4, 3, 2, 1])
    assert pattern_database(Ring([1, -1]), 10) == expected
    (entry,) = empty_cache.glob("table-*")
    file = entry.stat().st_ino
    assert (pattern_database(Ring([1, -1]), 10), entry.stat().st_ino) == (expected, file)
    damage(entry)
    assert pattern_database(Ring([1, -1]), 10) == expected
    assert pattern_database(Ring([2, -2]), 10) == bytes([0, 255, 1, 255, 2, 255, 2, 255, 1, 255])


class TupleRing(Ring):
    initial = (0,)

    def transitions(self, spot):
        return [(step, ((spot[0] + step) % self.size,), self.value) for step in self.steps]

    def index(self, spot):
        return spot[0]


@pytest.mark.parametrize("ring", [Ring, TupleRing])
def test_pattern_database_caps_distances_and_refuses_bad_abstractions(ring):
    assert pattern_database(ring([1], 300), 300) == bytes(min(at, 254) for at in range(300))
    with pytest.raises(RuleError, match="value 1"):
        pattern_database(ring([1], value=2), 10)
    with pytest.raises(RuleError, match="`index` gives"):
        pattern_database(ring([1]), 5)


@cache
def frame_stewart(discs, pegs):
    if discs < 2 or pegs == 3:
        return 2**discs - 1
    return min(2 * frame_stewart(top, pegs) + frame_stewart(discs - top, pegs - 1) for top in range(1, discs))


@pytest.mark.parametrize(("discs", "pegs"), [(1, 3), (6, 3), (2, 4), (8, 4), (6, 5)])
def test_hanoi_with_pattern_databases(discs, pegs):
    guided, blind = solve_on_both(HanoiPegs(discs, pegs)), solve(HanoiPegs(discs, pegs, "none"))
    assert guided.value == blind.value == frame_stewart(discs, pegs)
    assert discs < 6 or guided.expanded < blind.expanded


@pytest.mark.parametrize("value", [1, 0.5])
def test_only_the_kernel_for_the_costs_of_the_walks_is_asked_for(value, monkeypatch):
    class Round(TupleRing):
        def is_goal(self, spot):
            return self.index(spot) == 4

    asked, modules = [], Kernels.modules
    monkeypatch.setattr(
        Kernels,
        "modules",
        lambda self, floats, small_states: asked.append(floats) or modules(self, floats, small_states),
    )
    assert solve(Round([1], value=value), engine="compiled", strategy="dijkstra").value == 4 * value
    assert set(asked) == {value == 0.5}
