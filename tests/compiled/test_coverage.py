"""A difference in a branch that one state in a million takes is caught, on either tier and every worker."""

import ast
import heapq
import math

import pytest
from support import THOROUGH

from statesearch import CompileError, Problem, count, solve
from statesearch.compiled import tiers
from statesearch.compiled.history import history_of
from statesearch.compiler.frontend import calls
from statesearch.compiler.prelude import py_builtins, py_heapq, py_modules
from statesearch.run.compilation import Programs

RARE, LAST = (612_345, 1_000_000) if THOROUGH else (61_234, 100_000)
DISAGREE = "Python and the compiled code disagree"


def helper(n):
    return 11 if n == RARE else 0


def digits(n):
    return (12 if n == RARE else 0) + (digits(n // 1000) if n > 999 else 0)


def some(n):
    yield 0
    if n == RARE:
        yield 13


def in_built_ins(n):
    """Each takes a branch of its own at the rare state alone."""
    rare = int(n == RARE)
    heap = [1, 2]
    heapq.heappush(heap, 3 - 3 * rare)
    return (
        math.lcm(3, 1 - rare)
        + (2 + rare) ** (1 + rare)
        + any(x > 5 - 5 * rare for x in (1, 2))
        + next((x for x in (1, 2) if not rare), 3)
        + max([x for x in (1, 2) if not rare], default=4)
        + sum(filter(None, [0, rare]))
        + heap[0]
        + heapq.heappop([1, 2][: 1 + rare])
    )


class Line(Problem):
    initial = 0
    acyclic = True

    def transitions(self, n):
        cost = 1 + helper(n) + digits(n) + sum(some(n)) + in_built_ins(n)
        if n == RARE:
            cost += 14
        for _ in range(n == RARE):
            cost += 15
        while n == RARE and cost % 2 < 1 + (cost < 1000):
            cost = cost * 2 + 1001
        cost += (n == RARE and 16) + sum([17 for k in (RARE,) if k == n])
        cost += (lambda k: 18 if k == RARE else 0)(n)
        if n < LAST:
            yield "on", n + 1, cost

    def canonical(self, n):
        if n == RARE + 1:
            return n + 0 * 19
        return n

    def is_goal(self, n):
        if n == RARE:
            return n < 20
        return n == LAST

    def bound(self, n):
        if n == RARE:
            return 21
        return 0


PLACES = [
    (helper, "11", "9"),
    (digits, "12", "9"),
    (some, "13", "9"),
    (Line.transitions, "14", "9"),
    (Line.transitions, "15", "9"),
    (Line.transitions, "1001", "1003"),
    (Line.transitions, "16", "9"),
    (Line.transitions, "17", "9"),
    (Line.transitions, "18", "9"),
    (Line.canonical, "0 * 19", "1"),
    (Line.is_goal, "n < 20", "n > 20"),
    (Line.bound, "21", "9"),
    (py_modules.lcm_of, "if number | 0 and result else 0", "if number | 0 and result else 1"),
    (py_builtins.int_power, "base *= base", "base += base"),
    (py_builtins.any_true, "return True", "return False"),
    (py_builtins.first, "return default[0]", "return default[0] + 1"),
    (py_builtins.extreme, "return default[0]", "return default[0] + 1"),
    (py_builtins.filtered, "yield item", "yield item + 1"),
    (py_heapq.rise, "at = at - 1 >> 1", "break"),
    (py_heapq.heappop, "heapreplace(heap, last) if", "last if"),
]


@pytest.fixture
def plant(monkeypatch):
    """Edit what the compiler reads of a function, and not what Python runs."""

    def plant(function, old, new):
        real = calls.syntax_of
        text = ast.unparse(node := real(function.__code__))
        assert old in text
        spoilt = ast.increment_lineno(ast.parse(text.replace(old, new)).body[0], node.lineno - 1)
        monkeypatch.setattr(
            calls, "syntax_of", lambda code: spoilt if code is function.__code__ else real(code)
        )

    monkeypatch.setattr("statesearch.compiled.witness.SHARE", 0)
    history_of.cache_clear()
    yield plant
    history_of.cache_clear()


@pytest.fixture
def optimize_at_once(monkeypatch):
    monkeypatch.setattr(tiers, "QUICK_SECONDS", 0)
    monkeypatch.setattr(Programs, "in_background", lambda _, work: work())


@pytest.mark.parametrize(("function", "old", "new"), PLACES)
def test_each_place_in_quick_code(plant, monkeypatch, function, old, new):
    monkeypatch.setenv("STATESEARCH_TIER", "quick")
    plant(function, old, new)
    with pytest.raises(CompileError, match=rf"(?s){DISAGREE}.*in the state ({RARE - 1}|{RARE})"):
        solve(Line(), engine="compiled", strategy="astar")


@pytest.mark.parametrize(
    "search",
    [
        lambda: count(Line(), engine="compiled"),
        lambda: solve(Line(), engine="compiled", strategy="dfs", workers=2),
        lambda: solve(Line(), engine="compiled", strategy="beam"),
    ],
    ids=["count", "two workers", "beam"],
)
def test_each_loop_in_optimized_code(plant, optimize_at_once, search):
    plant(*PLACES[12])
    before = set(tiers._known.values())
    with pytest.raises(CompileError, match=DISAGREE):
        search()
    assert not any(code.is_quick for code in set(tiers._known.values()) - before)


def test_optimized_code_takes_over_with_no_restart(optimize_at_once, monkeypatch, tmp_path):
    monkeypatch.setenv("STATESEARCH_CACHE", str(tmp_path))
    for _ in ("from quick code", "from the cache"):
        monkeypatch.setattr(tiers, "_known", {})
        result = solve(Line(), engine="compiled", strategy="astar", node_limit=RARE + 9)
        (code,) = tiers._known.values()
        assert (result.status, result.expanded, code.is_quick) == ("unknown", RARE + 9, False)
        assert 0 < code.unchecked.count(0) < len(code.unchecked)
