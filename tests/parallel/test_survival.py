"""A batch or a search outlives an instance that is too large, a worker's death and the scheduler's."""

import json
import logging
import os
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
from support import DATA, from_text, run_json

from statesearch import solve
from statesearch.core.options import Options
from statesearch_problems.young_shark import YoungShark

JOBS = """
import os, time
from pathlib import Path
from statesearch import Instance, Problem

SURVIVORS = ("unlucky", "neighbour")

class Jobs(Problem):
    initial = 0

    def __init__(self, word="1", /):
        self.word, self.log = word, str(Path(__file__).with_name("deaths"))

    @staticmethod
    def read(source):
        return [Instance(word, word) for word in source.text.split()]

    def transitions(self, n):
        is_unlucky = self.word == "unlucky" and "unlucky" not in open(self.log).read()
        if self.word in ("hog", "crash", "parent") or is_unlucky:
            if self.word == "parent" and os.fork() == 0:
                while not os.path.exists(self.log + ".over"):
                    time.sleep(0.05)
                os._exit(0)
            with open(self.log, "a") as log:
                print(self.word, file=log)
            held = []
            while self.word == "hog" and len(held) < 100:
                held.append(b"x" * (10 << 20))
                time.sleep(0.01)
            time.sleep(60 if held else 0)
            os._exit(9)
        if self.word == "quit":
            raise SystemExit(5)
        if self.word == "neighbour" and n == 0:
            self.outlast_a_crash()
        if self.word == "endless":
            time.sleep(0.01)
            yield from [("out", -1, 7), ("on", n + 1, 0)] if n >= 0 else []
        elif self.word == "wide":
            yield from [("left", 2 * n + 1, 1), ("right", 2 * n + 2, 1)]
        elif not self.is_goal(n):
            yield "on", n + 1, 1

    def outlast_a_crash(self):
        with open(self.log + ".neighbour", "a") as log:
            print(os.getpid(), file=log, flush=True)
            while "crash" not in open(self.log).read():
                time.sleep(0.01)
            time.sleep(1)
            print(open(self.log).read().count("crash"), "crashed", file=log)

    def is_goal(self, n):
        return n == (int(self.word) if self.word.isdecimal() else 2 if self.word in SURVIVORS else -1)
"""
pytestmark = pytest.mark.xdist_group("survival")


@pytest.fixture
def jobs(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    (tmp_path / "deaths").touch()
    return tmp_path / "jobs.py"


def batch(jobs, words, *flags):
    return run_json("run", jobs, "--input=-", "--strategy=bfs", "--engine=python", *flags, stdin=words)


def deaths(jobs):
    return sorted(jobs.with_name("deaths").read_text().split())


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def peak_mebibytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


@contextmanager
def small_cluster(**settings):
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with distributed.LocalCluster(
        host="127.0.0.1", memory_limit="400MiB", scheduler_kwargs={"dashboard": False}, **quiet, **settings
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def small_workers():
    with small_cluster(n_workers=2, threads_per_worker=1) as cluster:
        yield cluster


def test_a_search_stops_within_its_workers_memory(small_workers, jobs):
    before = {nanny.pid for nanny in small_workers.workers.values()}
    flags = ("--cluster", small_workers.scheduler_address, "--engine=compiled", "--memory-limit=8G", "--json")
    boards = "120345678\n15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0\n876041253\n"
    results = run_json(
        "run",
        "sliding_tiles",
        "--set=goal=blank-first",
        "--input=-",
        "--strategy=astar",
        *flags,
        stdin=boards,
    )
    assert [(r["value"], r["stop_reason"]) for r in results] == [
        (2, "complete"),
        (None, "memory_limit"),
        (31, "complete"),
    ]
    wide, easy = batch(jobs, "wide 4", "--cluster", small_workers.scheduler_address)
    assert (wide["stop_reason"], easy["value"]) == ("memory_limit", 4)
    assert {nanny.pid for nanny in small_workers.workers.values()} == before
    if sys.platform == "linux":
        assert max(map(peak_mebibytes, before)) < 0.8 * 400  # where Dask pauses a worker


def test_an_instance_too_large_for_the_workers_is_the_only_error(small_workers, jobs):
    results = batch(jobs, "1 hog 2 3 4 5 6 7 8", "--cluster", small_workers.scheduler_address)
    assert [result.get("value") for result in results] == [1, None, 2, 3, 4, 5, 6, 7, 8]
    assert "workers that ran this instance died" in results[1]["error"]
    assert deaths(jobs) == ["hog"] * 2
    assert not any(notes for key, notes in small_workers.scheduler.task_metadata.items() if "search" in key)


def test_a_collected_task_is_forgotten_so_that_no_death_runs_it_again(small_workers):
    from statesearch.parallel.cluster import Cluster

    with closing(Cluster(Options(cluster=small_workers.scheduler_address))) as cluster:
        future = cluster.submit(abs, -3)
        assert list(cluster.collect([future], 60)) == [(future, 3)]
        wait_until(lambda: future.key not in small_workers.scheduler.tasks)


def test_a_batch_leaves_no_counts_on_the_scheduler_even_when_interrupted(small_workers, jobs, monkeypatch):
    from distributed import Client

    from statesearch.parallel.cluster_batch import _Batch

    collect, notes, keys = _Batch.collect, small_workers.scheduler.task_metadata, set()

    def collect_then_interrupt(self, seconds):
        collect(self, seconds)
        if len(self.out) == 1 and self.best_so_far.get(1) and not keys:
            assert notes[self.key] == {"0": 0, "1": 1}
            keys.add(self.key)
            raise KeyboardInterrupt

    monkeypatch.setattr(_Batch, "collect", collect_then_interrupt)
    batch(jobs, "3 endless", "--strategy=dfs", "--cluster", small_workers.scheduler_address)
    with Client(small_workers, set_as_default=False) as client:
        wait_until(lambda: not any(client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()))
    assert [notes[key] for key in keys] == [{}]


def test_instances_that_share_a_worker_with_a_killer_are_not_blamed(jobs):
    with small_cluster(n_workers=1, threads_per_worker=3) as cluster:
        cluster.scheduler.allowed_failures = 1
        results = batch(jobs, "200000 crash 2 1 2 3", "--cluster", cluster.scheduler_address)
    assert [result.get("value") for result in results] == [200_000, None, 2, 1, 2, 3]


def test_a_process_that_dies_is_its_instances_error(jobs):
    results = batch(jobs, "1 crash 2 unlucky 3 4 5", "--workers=2")
    assert [result.get("value") for result in results] == [1, None, 2, 2, 3, 4, 5]
    assert "process that ran this instance died" in results[1]["error"]
    assert deaths(jobs) == ["crash", "crash", "unlucky"]


def test_a_death_spares_the_other_processes_and_the_second_try_is_alone(jobs):
    results = batch(jobs, "neighbour crash unlucky 3", "--workers=2")
    assert [result.get("value") for result in results] == [2, None, 2, 3]
    lines = set(jobs.with_name("deaths.neighbour").read_text().splitlines())
    assert len(lines) == 2 and "1 crashed" in lines  # one process ran it, to its end


def test_a_death_at_the_start_of_a_long_batch_loses_no_instance(jobs):
    results = batch(jobs, "crash " + "1 " * 5000, "--workers=2")
    assert [result.get("value") for result in results] == [None] + [1] * 5000


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the rules fork")
def test_a_death_is_noticed_though_the_workers_child_lives_on(jobs):
    try:
        results = batch(jobs, "1 parent 2", "--workers=2")
    finally:
        jobs.with_name("deaths.over").touch()
    assert [result.get("value") for result in results] == [1, None, 2]


@pytest.mark.parametrize("workers", [1, 2])
def test_rules_that_exit_end_the_batch_in_their_turn(jobs, workers):
    command = [sys.executable, "-m", "statesearch", "run", jobs, "--input=-", "--json"]
    command += [f"--workers={workers}"]
    done = subprocess.run(command, input="20000 quit 2", capture_output=True, text=True)
    values = [json.loads(line)["value"] for line in done.stdout.splitlines()]
    assert (done.returncode, values) == (5, [20000])


SCHEDULER = """
import asyncio, distributed
async def main():
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(port=0, **local) as scheduler:
        async with distributed.Worker(scheduler.address, nthreads=2, **local):
            print(scheduler.address, flush=True)
            await scheduler.finished()
asyncio.run(main())
"""


@pytest.fixture
def mortal():
    """A scheduler and its worker in one process, for a test to end."""
    pytest.importorskip("distributed")
    command = [sys.executable, "-c", SCHEDULER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        process.address = process.stdout.readline().strip()
        yield process
        process.kill()


@pytest.mark.parametrize("how", ["kill", "freeze"])
def test_a_lost_connection_reports_the_best_so_far(mortal, monkeypatch, how):
    from statesearch.parallel.cluster_search import ClusterSearch

    absorb = ClusterSearch._absorb

    def absorb_then_lose(self, result):
        absorb(self, result)
        if self.ledger.solved:
            mortal.kill() if how == "kill" else psutil.Process(mortal.pid).suspend()
            monkeypatch.setattr("statesearch.parallel.cluster.SILENT_SECONDS", 0.5)
            monkeypatch.setattr("statesearch.parallel.cluster.CONNECT_SECONDS", 0.5)

    monkeypatch.setattr(ClusterSearch, "_absorb", absorb_then_lose)
    shark = from_text(YoungShark, (DATA / "young_shark_7x7.txt").read_text())
    result = solve(shark, strategy="dfs", engine="python", cluster=mortal.address)
    assert (result.status, result.stop_reason) == ("feasible", "cluster_lost")
    assert result.value == result.totals[-1] <= 1225 <= result.bound
    assert "connection to the cluster was lost" in result.note


def test_a_lost_connection_keeps_a_batchs_results(mortal, jobs, monkeypatch):
    from statesearch.parallel.cluster_batch import _Batch

    collect = _Batch.collect

    def collect_then_lose(self, seconds):
        collect(self, seconds)
        if len(self.out) == 1 and self.best_so_far.get(1):
            mortal.kill()

    monkeypatch.setattr(_Batch, "collect", collect_then_lose)
    first, endless, last = batch(jobs, "3 endless 4", "--strategy=dfs", "--cluster", mortal.address)
    assert (first["value"], last["value"]) == (3, 4)
    assert endless["error"] == "the connection to the cluster was lost; its best value so far was 7"
