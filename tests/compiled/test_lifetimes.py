"""Compiled searches end cleanly however the program around them behaves. A hang here is the failure."""

import os
import subprocess
import sys

import pytest
from support import many

from statesearch import Move, Problem, Record, solve

RULES = """
from statesearch import Move, Problem, Record, solutions, solve

class Spot(Record):
    n: int
    mix: int

class Walk(Problem):
    sense, initial = "maximize", Spot(0, 0)

    def __init__(self, length):
        self.length = length

    def transitions(self, spot):
        for step in range(3 if spot.n < self.length else 0):
            mix = (spot.mix * 31 + step + 7) % 1000003
            yield Move(step, Spot(spot.n + 1, mix), mix % 10)
"""
SCRIPTS = {
    "generator open at exit": """
found = solutions(Walk(14), engine="compiled")
next(found)
""",
    "generator in a cycle": """
import gc
cycle = [solutions(Walk(14), engine="compiled")]
cycle.append(cycle)
next(cycle[0])
del cycle
gc.collect()
""",
    "solve after the main thread": """
import threading
def late():
    threading.main_thread().join()
    assert solve(Walk(5), engine="compiled").status == "optimal"
threading.Thread(target=late).start()
""",
    "fork while compiling": """
import os
solve(Walk(40), time_limit=0.25)
if not (child := os.fork()):
    os._exit(solve(Walk(5), engine="compiled").status != "optimal")
assert os.waitpid(child, 0)[1] == 0
""",
    "long path with scarce addresses": """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 40, 1 << 40))
class Chain(Problem):
    initial = Spot(0, 0)
    def transitions(self, spot):
        yield Move(0, Spot(spot.n + 1, 0))
    def is_goal(self, spot):
        return spot.n == 300_000
assert solve(Chain(), engine="compiled", strategy="bfs", memory_limit="60MB").value == 300_000
""",
}


@pytest.mark.skipif(sys.platform != "linux", reason="they fork, and limit addresses")
@pytest.mark.parametrize("name", SCRIPTS)
def test_the_process_ends_cleanly(name, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(RULES + SCRIPTS[name])
    cache = {"STATESEARCH_CACHE": str(tmp_path)} if "fork" in name else {}
    command = [sys.executable, "-W", "ignore", script]
    done = subprocess.run(command, env=os.environ | cache, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")


class Spot(Record):
    n: int
    mix: int


class Fan(Problem):
    initial = Spot(0, 0)

    def __init__(self, seed):
        self.seed = seed

    def transitions(self, spot):
        for step in range(3 if spot.n < 7 else 0):
            yield Move(step, Spot(spot.n + 1, (spot.mix * 31 + step + self.seed) % 1009))

    def is_goal(self, spot):
        return spot.n == 7 and spot.mix % 100 == 0

    def bound(self, spot):
        return 7 - spot.n


def test_workers_stop_when_one_of_them_proves_the_optimum():
    values = {
        solve(Fan(seed), strategy="idastar", engine="compiled", workers=2).value for seed in range(many(500))
    }
    assert values <= {7, None} and 7 in values
