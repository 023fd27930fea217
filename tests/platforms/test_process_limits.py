"""The command under `ulimit`, with a full standard error, and under Ctrl-C while a tree is recorded."""

import json
import os
import subprocess
import sys

import pytest
from support import run, run_process

from statesearch.run.recorder import Recorder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
LAYERS = """
from statesearch import define

def successors(state):
    step, noise = state
    if step < 60 or state == (60, 777):
        for k in (1, 2, 3):
            yield step + 1, (noise * 3 + k) % 20011

problem = define((0, 0), successors=successors, is_goal=lambda state: state[0] == 61)
"""
DEEP = """
import sys
from statesearch import define

sys.setrecursionlimit(10**6)

def depth(n):
    return 0 if n == 0 else (depth(n - 1) * 31 + n) % 1009

problem = define(1, successors=lambda n: [n + 1 + 0 * depth(300_000 * (n == 5000))] * (n < 6000), goal=6000)
"""


def limited(name, size):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (size, size))


def run_file(tmp_path, text, *flags, **keywords):
    (path := tmp_path / "puzzle.py").write_text(text)
    return run_process("run", path, "--json", *flags, **keywords)


@pytest.mark.parametrize("megabytes", [3000, 512])
def test_a_search_uses_the_addresses_that_it_is_given(tmp_path, megabytes):
    done = run_file(tmp_path, LAYERS, "--time-limit", 100, preexec_fn=limited("RLIMIT_AS", megabytes << 20))
    result = json.loads(done.stdout)
    assert (result["status"], result["value"], result["engine"], done.stderr) == (
        "optimal",
        61,
        "compiled",
        "",
    )


def test_with_no_room_for_the_compiler_the_search_stays_in_python(tmp_path):
    done = run_file(tmp_path, LAYERS, "--node-limit", 60_000, preexec_fn=limited("RLIMIT_AS", 256 << 20))
    assert (json.loads(done.stdout)["engine"], done.returncode) == ("python", 4)
    assert "no room for the compiler" in done.stderr


def test_deep_recursion_on_an_unlimited_stack_is_no_crash(tmp_path):
    import resource

    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the stack has a hard limit")
    unlimited = limited("RLIMIT_STACK", resource.RLIM_INFINITY)
    done = run_file(tmp_path, DEEP, "--engine", "compiled", preexec_fn=unlimited)
    assert done.returncode == 0 and "5999" in done.stdout.replace(",", "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no full device")
def test_a_notice_that_cannot_be_written_costs_no_result():
    command = [
        sys.executable,
        "-m",
        "statesearch",
        "run",
        "graph",
        "--strategy",
        "bfs",
        "--engine=python",
        "--workers",
        "2",
        "--json",
    ]
    assert "one core" in subprocess.run(command, capture_output=True, text=True).stderr
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=full)
    assert (done.returncode, json.loads(done.stdout)["name"]) == (0, "graph")


@pytest.mark.parametrize(("engine", "method"), [("compiled", "expand"), ("python", "tree")])
def test_ctrl_c_while_the_tree_is_recorded_keeps_the_result(tmp_path, monkeypatch, engine, method):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Recorder, method, interrupt)
    done = run("run", "young_shark", "--engine", engine, "--tree", tmp_path / "tree.json")
    assert (done.exit_code, "optimal, score 33" in done.stdout) == (130, True)
    assert not list(tmp_path.iterdir())
