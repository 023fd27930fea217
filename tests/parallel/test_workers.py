"""Threads, processes and a Dask cluster give the verdict of one worker."""

import logging
import os
import random
import socket
import subprocess
import sys
import threading

import psutil
import pytest
from support import DATA, THOROUGH, cases, from_text, run, run_json, run_process
from textbook import EightPuzzle

from statesearch import Problem, Record, RuleError, adapt, define, load, solve
from statesearch.parallel.cluster_search import ClusterSearch
from statesearch.parallel.numbering import Numbering
from statesearch.search.rules import Rules
from statesearch_problems.graph import Graph
from statesearch_problems.sliding_tiles import SlidingTiles
from statesearch_problems.young_shark import YoungShark

BOARDS = "1 0 2 3\n1 1 2 0\n876041253\n0 2 1 3\n120345678\n"


def big_shark():
    return from_text(YoungShark, (DATA / "young_shark_7x7.txt").read_text())


@pytest.mark.parametrize("strategy", ["dfs", "best-score"])
def test_threads_on_sharks(strategy):
    for case in cases(DATA / "young_shark_wide.jsonl"):
        result = solve(from_text(YoungShark, case["input"]), strategy=strategy, engine="compiled", workers=3)
        assert (result.status, result.value) == ("optimal", case["answer"])
        assert strategy != "dfs" or result.expanded == case["tree_nodes"]


@pytest.mark.parametrize("strategy", ["dfs", "best-score", "idastar"])
@pytest.mark.parametrize("seed", range(12))
def test_threads_on_graphs_with_cycles(seed, strategy):
    rng = random.Random(seed)
    edges = [(rng.randrange(18), rng.randrange(18), rng.randrange(6)) for _ in range(55)]
    problem, depth = Graph(edges, 0, [17 + (seed % 4 == 0)]), [None, 3, 8][seed % 3]
    one, team = (
        solve(problem, strategy=strategy, engine="compiled", workers=n, max_depth=depth) for n in (1, 4)
    )
    assert (team.status, team.value) == (one.status, one.value)
    assert strategy != "dfs" or team.expanded == one.expanded


def test_threads_on_large_passes_of_idastar():
    tiles, moves = (
        ([[8, 7, 6], [0, 4, 1], [2, 5, 3]], 31) if THOROUGH else ([[7, 2, 4], [5, 0, 6], [8, 3, 1]], 26)
    )
    problem = SlidingTiles(tiles, heuristic="none")
    assert solve(problem, strategy="idastar", engine="compiled", workers=2).value == moves


def test_limits_cover_all_threads_together():
    result = solve(big_shark(), strategy="dfs", engine="compiled", workers="all", node_limit=123_456)
    assert (result.status, result.stop_reason, result.expanded) == ("feasible", "node_limit", 123_456)


class Path(Record):
    code: int


class FailsDeepDown(Problem):
    sense = "maximize"
    initial = Path(1)

    def transitions(self, at):
        for bit in range(2 if at.code < 2**16 else 0):
            yield bit, Path(2 * at.code + bit), 1 // (at.code - 50_000)


def test_fault_in_a_thread_is_explained():
    with pytest.raises(RuleError, match=r"(?s)ZeroDivisionError.*Path\(code=50000\)"):
        solve(FailsDeepDown(), strategy="dfs", engine="compiled", workers=2)


def test_strategy_that_cannot_split_says_so(tmp_path):
    (file := tmp_path / "line.py").write_text(
        "from statesearch import define\n"
        "problem = define(0, successors=lambda n: (n - 1, n + 1), goal=5, reversible=True)"
    )
    result = run("run", file, "--strategy", "bidirectional", "--workers", 2)
    assert "bidirectional cannot split one instance" in result.stderr
    assert "optimal, cost 5" in result.stdout


def verdicts(*flags):
    results = run_json("run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", *flags, stdin=BOARDS)
    return [(result["name"], result.get("value"), result.get("error")) for result in results]


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_instances_are_spread_over_processes(engine):
    assert verdicts("--workers", 2, "--engine", engine) == verdicts()


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as started:
        yield started


on_one_cluster = pytest.mark.xdist_group("cluster")


@on_one_cluster
def test_a_killed_worker_loses_nothing_and_counts_nothing_twice(cluster, monkeypatch):
    victim, absorb, killed = cluster.workers[0].pid, ClusterSearch._absorb, threading.Event()

    def absorb_then_kill(self, outcome):
        absorb(self, outcome)
        if self.ledger.expanded > 1_000_000 and not killed.is_set():
            psutil.Process(victim).kill()
            killed.set()

    monkeypatch.setattr(ClusterSearch, "_absorb", absorb_then_kill)
    result = solve(big_shark(), strategy="dfs", engine="compiled", cluster=cluster.scheduler_address)
    assert killed.is_set()
    assert (result.status, result.value, result.expanded) == ("optimal", 1225, 5_893_954)


@on_one_cluster
def test_cluster_strategies_limits_and_batches(cluster):
    address = cluster.scheduler_address
    assert solve(load("sliding_tiles"), strategy="idastar", cluster=address).value == 31
    assert solve(load("knapsack"), cluster=address).value == solve(load("knapsack")).value
    limited = solve(big_shark(), strategy="dfs", cluster=address, node_limit=20_000)
    assert (limited.stop_reason, limited.expanded) == ("node_limit", 20_000)
    with pytest.raises(RuleError, match="ZeroDivisionError"):
        solve(FailsDeepDown(), strategy="dfs", cluster=address)
    assert verdicts("--cluster", address) == verdicts()


@on_one_cluster
def test_local_files_reach_workers_that_lack_them(cluster, tmp_path):
    (tmp_path / "coins_here.py").write_text("def coins():\n    return (1, 3, 4)\n")
    (tmp_path / "change.py").write_text(
        "from coins_here import coins\nfrom statesearch import Problem, Record\n"
        "class Paid(Record):\n    total: int\n"
        "class Change(Problem):\n    initial = Paid(0)\n"
        "    def transitions(self, s):\n"
        "        return [(c, Paid(s.total + c), 1) for c in coins() if s.total + c <= 18]\n"
        "    def is_goal(self, s):\n        return s.total == 18\n"
    )
    problem = load(tmp_path / "change.py")
    alone = solve(problem, strategy="dfs", engine="compiled")
    for file in tmp_path.glob("*.py"):
        file.unlink()
    result = solve(problem, strategy="dfs", engine="compiled", cluster=cluster.scheduler_address)
    assert (result.value, result.expanded, result.engine) == (5, alone.expanded, "compiled")


@on_one_cluster
def test_defined_and_adapted_problems_reach_workers(cluster, tmp_path):
    (tmp_path / "doubling.py").write_text(
        "from statesearch import Record, define\nclass At(Record):\n    n: int\n"
        "problem = define(At(1), successors=lambda at: (At(at.n + 1), At(at.n * 2)), goal=At(50))\n"
    )
    options = {"strategy": "idastar", "cluster": cluster.scheduler_address}
    result = solve(load(tmp_path / "doubling.py"), engine="compiled", **options)
    assert (result.value, result.engine) == (7, "compiled")
    assert solve(adapt(EightPuzzle()), engine="python", **options).value == 8
    several = define(starts=[0, 5], successors=lambda n: [n + 1], goal=8)
    assert [solve(several, max_depth=depth, **options).value for depth in (2, 3)] == [None, 3]


def test_local_cluster():
    done = run_process("run", "young_shark", "--cluster", "local", "--workers", 2, "--answer")
    assert (done.stdout, done.stderr) == ("33\n", "")


def test_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr("statesearch.parallel.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = run("run", "young_shark", "--cluster", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert result.exit_code == 2
    assert "cannot reach a Dask scheduler" in result.stderr


def test_missing_extra(tmp_path):
    for name in ("distributed", "cloudpickle"):
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "statesearch", "run", "young_shark", "--cluster", "local"]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert ".[cluster]" in done.stderr


class Done:
    def __init__(self, names):
        self.names = names

    def __eq__(self, other):
        return self.names == other.names

    def __hash__(self):
        return hash(self.names)


def test_moves_to_ordinary_objects_are_numbered_alike_in_any_order():
    def trail_to_oak(names):
        problem = define(Done(()), successors=lambda _: [Done((name,)) for name in names], sense="maximize")
        return Numbering(Rules(problem)).ranks([names.index("oak")])

    assert trail_to_oak(["oak", "ash", "elm"]) == trail_to_oak(["elm", "oak", "ash"]) == [2]
