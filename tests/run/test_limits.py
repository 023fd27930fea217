"""Limits, Ctrl-C, and how `auto` changes engine and strategy."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import DATA, ENGINES, from_text, run

from statesearch import InputError, Move, Problem, Record, define, load, solutions, solve
from statesearch_problems.sliding_tiles import SlidingTiles
from statesearch_problems.young_shark import YoungShark

both_engines = pytest.mark.parametrize("engine", ENGINES)
HARD = "15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0"


class Depth(Record):
    moves: int
    last: int


class Endless(Problem):
    """A tree of 2**200 paths."""

    sense = "maximize"
    acyclic = True
    initial = Depth(0, 0)

    def transitions(self, at):
        for choice in range(2 if at.moves < 200 else 0):
            yield Move(choice, Depth(at.moves + 1, choice), choice + 1)

    def bound(self, at):
        return 3 * (200 - at.moves)


@both_engines
@pytest.mark.parametrize("limit", [{"time_limit": 0.2}, {"node_limit": 1000}])
def test_a_limit_keeps_the_best_so_far_and_a_bound(limit, engine):
    result = solve(Endless(), strategy="dfs", engine=engine, **limit)
    assert (result.status, result.stop_reason, result.bound) == ("feasible", *limit, 600)
    assert result.value == sum(result.actions) + len(result.actions)


@both_engines
@pytest.mark.parametrize("strategy", ["astar", "bfs", "dijkstra", "beam"])
def test_the_memory_limit_is_a_clean_stop(strategy, engine):
    result = solve(from_text(SlidingTiles, HARD), strategy=strategy, engine=engine, memory_limit="1M")
    assert result.stop_reason == "memory_limit"
    assert 58 <= result.bound <= 78
    assert 2**19 < result.peak_bytes < 1.1 * 2**20


@both_engines
def test_auto_goes_on_with_less_memory(engine):
    result = solve(load("sliding_tiles"), engine=engine, memory_limit="128K")
    assert (result.status, result.value, result.strategy) == ("optimal", 31, "idastar")
    assert "memory limit" in result.note


@both_engines
def test_best_score_needs_no_room_for_its_table(engine):
    problem = load("sliding_tiles")
    roomy, tight = (
        solve(problem, strategy="best-score", engine=engine, memory_limit=m, max_depth=31)
        for m in ("1G", "100K" if engine == "compiled" else "400K")
    )
    assert (tight.status, tight.value) == ("optimal", 31)
    assert tight.stored < roomy.stored


def test_auto_restarts_compiled_when_the_search_is_long():
    problem = from_text(YoungShark, (DATA / "young_shark_7x7.txt").read_text())
    auto, compiled = (
        solve(problem, strategy="dfs", node_limit=10**6, engine=e) for e in ("auto", "compiled")
    )
    assert (auto.engine, auto.expanded, auto.labels) == ("compiled", 10**6, compiled.labels)


def test_solutions_arrive_before_the_search_ends():
    found = solutions(Endless(), strategy="dfs")
    assert [(next(found).status, next(found).value) for _ in range(2)] == [("feasible", 1), ("feasible", 3)]
    found.close()
    assert [result.status for result in solutions(load("young_shark"))] == ["feasible", "feasible", "optimal"]


INTERRUPTED = """
import os, pathlib
from statesearch import Move, Problem, Record, Instance

class Depth(Record):
    moves: int

class Endless(Problem):
    sense = "maximize"
    acyclic = True
    initial = Depth(0)

    def __init__(self, data=None, /):
        pass

    @classmethod
    def read(cls, source):
        return [Instance(name, None) for name in source.text.split()]

    def transitions(self, at):
        for choice in range(2 if at.moves < 200 else 0):
            yield Move(choice, Depth(at.moves + 1), choice)

import statesearch.run.driver as driver
advance = driver.Driver._advance
def announce(self, loop, until):
    if self.ledger.expanded > 1000:
        pathlib.Path(f"searching-{os.getpid()}").touch()
    return advance(self, loop, until)
driver.Driver._advance = announce
"""


@pytest.mark.skipif(os.name == "nt", reason="it sends a POSIX signal")
@pytest.mark.parametrize(
    ("engine", "workers", "instances"),
    [("python", 1, "a"), ("compiled", 1, "a"), ("compiled", 2, "a"), ("python", 2, "a b c")],
)
def test_ctrl_c_keeps_the_best_so_far_and_ends_every_worker(engine, workers, instances, tmp_path):
    (tmp_path / "endless.py").write_text(INTERRUPTED)
    (tmp_path / "instances").write_text(instances)
    flags = f"--input instances --strategy dfs --json --engine {engine} --workers {workers} --time-limit 200"
    command = [sys.executable, "-m", "statesearch", "run", "endless.py", *flags.split()]
    with psutil.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        running = min(workers, len(instances.split()))
        while len(list(tmp_path.glob("searching-*"))) < running:
            with pytest.raises(psutil.TimeoutExpired):
                process.wait(0.05)
        children = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    results = [json.loads(line) for line in output.splitlines()]
    assert (process.returncode, b"Traceback" in errors) == (130, False), errors
    assert results
    assert {(result["status"], result["stop_reason"]) for result in results} == {("feasible", "interrupted")}
    _, alive = psutil.wait_procs(children, timeout=10)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "a-star"}, "did you mean 'astar'"),
        ({"node_limt": 3}, "did you mean 'node_limit'"),
        ({"node_limit": -1}, ">= 0"),
        ({"node_limit": 1.5}, "node_limit cannot be 1.5"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"memory_limit": "lots"}, "512M"),
        ({"weight": 0.5}, ">= 1"),
        ({"workers": 0}, "workers"),
    ],
)
def test_bad_option(options, message):
    with pytest.raises(InputError, match=message):
        solve(load("graph"), **options)


def test_a_count_may_be_written_as_a_whole_float():
    result = solve(define(0, successors=lambda n: [n + 1], goal=-1), node_limit=1e3, memory_limit=2e9)
    assert (result.stop_reason, result.expanded) == ("node_limit", 1000)


@pytest.mark.parametrize(
    ("flags", "code", "answer", "answer_code"),
    [("", 0, "7", 0), ("--max-depth 0", 3, "-1", 0), ("--node-limit 0", 4, "?", 4), ("--first", 0, "?", 4)],
)
def test_exit_codes(flags, code, answer, answer_code):
    assert run("run", "graph", *flags.split()).exit_code == code
    judged = run("run", "graph", "--answer", *flags.split())
    assert (judged.stdout, judged.exit_code) == (f"{answer}\n", answer_code)


def test_the_time_limit_strikes_again_if_it_was_swallowed():
    def stubborn(state):
        with contextlib.suppress(BaseException):  # as Python does in a finalizer
            while True:
                pass
        while True:
            pass

    result = solve(define(0, successors=stubborn, goal=1), time_limit=0.01, engine="python")
    assert result.stop_reason == "time_limit"
