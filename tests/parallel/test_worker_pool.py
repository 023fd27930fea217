"""Workers that make the children of a best-first search or a sweep. The search must not notice them."""

import pytest

from statesearch import Move, Problem, RuleError, analyze, count, solve
from statesearch.compiled import engine, pool
from statesearch.search import checks
from statesearch.search.signals import Disagreement


@pytest.fixture(autouse=True)
def offered(monkeypatch):
    """Workers share every slice, whatever the clock says. It lists how many nodes each pool was offered."""
    counts, close = [], pool.WorkerPool.close
    monkeypatch.setattr(engine, "usable_cores", lambda: 3)
    monkeypatch.setattr(pool.Trials, "note", lambda self, *_: setattr(self, "is_sharing", True))
    monkeypatch.setattr(
        pool.WorkerPool, "close", lambda self: counts.append(self.pool.offered[0]) or close(self)
    )
    return counts


class Field(Problem):
    """Its states outgrow their keys, and some have more moves and longer lists than the first."""

    initial = (0, 0)

    def __init__(self, trap=-1):
        self.trap = trap

    def transitions(self, state):
        x, y = state
        steps = [(1, 0), (0, 1), (-1, 0)] + [(n, n) for n in range(2, 40 if x == y > 30 else 3)]
        for dx, dy in steps:
            if 0 <= x + dx < 140 and y + dy < 140:
                cost = 1 + (x * 7 + y * 13) % 5 + 3 * dy + 0 // (x + 1000 * y - self.trap)
                yield Move((dx, dy), (x + dx, y + dy), cost)

    def is_goal(self, state):
        return state == (139, 139)

    def bound(self, state):
        return 139 - state[1]


def facts(result):
    return [
        getattr(result, name) for name in ("status", "value", "labels", "expanded", "generated", "stored")
    ]


@pytest.mark.parametrize("options", [{}, {"max_depth": 60}, {"first": True}], ids=str)
@pytest.mark.parametrize("strategy", ["astar", "dijkstra", "bfs", "greedy", "weighted-astar"])
def test_results_and_counts_do_not_depend_on_the_workers(strategy, options, offered):
    alone, *shared = (
        solve(Field(), strategy=strategy, engine="compiled", workers=workers, **options)
        for workers in (1, 2, 3)
    )
    assert [facts(result) for result in shared] == [facts(alone)] * 2
    assert "one core" not in shared[0].note
    assert max(offered) > alone.expanded // 4


def test_sweeps_do_not_depend_on_the_workers(offered):
    alone, shared = (count(Field(), engine="compiled", workers=workers) for workers in (1, 2))
    assert (shared.per_depth, shared.goals, shared.farthest) == (alone.per_depth, alone.goals, alone.farthest)
    assert max(offered) > alone.states // 4
    alone, shared = (analyze(Field(), engine="compiled", workers=workers).to_dict() for workers in (1, 2))
    assert shared | {"seconds": 0, "compile_seconds": 0} == alone | {"seconds": 0, "compile_seconds": 0}


def test_a_fault_on_a_worker_is_reported_with_its_state():
    with pytest.raises(RuleError, match=r"(?s)ZeroDivisionError.*\(70, 60\)"):
        solve(Field(trap=60_070), strategy="dijkstra", engine="compiled", workers=2)


class Rare(Field):
    def transitions(self, state):
        x, y = state
        if state == (77, 91):
            yield Move("rare", (78, 92), 2)
        if x < 139:
            yield Move("right", (x + 1, y))
        if y < 139:
            yield Move("up", (x, y + 1))


def test_the_witness_checks_the_blocks_that_only_a_worker_reached(monkeypatch):
    checked = checks._checked

    def dearer(name, lowest, move):
        return checked(name, lowest, move._replace(value=3) if move[0] == "rare" else move)

    monkeypatch.setattr(checks, "_checked", dearer)
    with pytest.raises(Disagreement, match="77, 91"):
        count(Rare(), engine="compiled", workers=2)
