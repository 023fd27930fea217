"""The command line under signals, and with standard streams that fail."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these are POSIX signals and devices")
MODULE = [sys.executable, "-m", "statesearch"]
SCRIPT = [str(Path(sys.executable).with_name("statesearch"))]
ENDLESS = """
import os, pathlib, subprocess, sys, time
from statesearch import Instance, Move, Problem

def announce():
    pathlib.Path(f"busy-{os.getpid()}").touch()

class Endless(Problem):
    sense = "maximize"
    acyclic = True
    initial = 0
    expanded = 0

    def __init__(self, name=None, /):
        if name == "child":
            code = "import os, time; open(f'busy-{os.getpid()}', 'w'); time.sleep(600)"
            subprocess.run([sys.executable, "-c", code])
        while name == "deaf":
            try:
                announce()
                time.sleep(600)
            except KeyboardInterrupt:
                pass
        if name == "reseeded" and "walk_file" in " ".join(sys.orig_argv):
            announce()
            time.sleep(600)
        self.depth = 2 if name == "reseeded" else 200

    @classmethod
    def read(cls, source):
        return [Instance(name, name) for name in source.text.split()]

    def transitions(self, moves):
        self.expanded += 1
        if self.expanded == 1000:
            announce()
        for choice in range(2 if moves < self.depth else 0):
            yield Move(choice, moves + 1, choice)
"""
SEARCH = "run endless.py --input instances --strategy dfs --engine python --json"


def redirected(arguments, redirection):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *MODULE, *arguments.split()]
    done = subprocess.run(command, input="1 0 2 3\n" * 3, capture_output=True, text=True, timeout=300)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device stands for a full disk")
@pytest.mark.parametrize(
    "arguments",
    [
        "run graph",
        "run sliding_tiles --set goal=blank-first --input - --workers 2",
        "replay graph",
        "schema",
        "--help",
    ],
)
def test_output_to_a_full_disk(arguments):
    code, _, errors = redirected(arguments, "> /dev/full")
    assert (code, errors) == (2, "error: cannot write the output: no space left on device\n")
    assert redirected(arguments, "> /dev/full 2>&1")[0] == 2


@pytest.mark.parametrize("redirection", ["<&-", "0> /dev/null"])
def test_standard_input_that_cannot_be_read(redirection):
    code, _, errors = redirected("run young_shark --input -", redirection)
    assert (code, errors.count("\n")) == (2, 1)
    assert errors.startswith("error: <stdin>: cannot read standard input: ")


def test_closed_streams_that_are_not_needed():
    assert redirected("run graph --answer", "<&- 2>&-") == (0, "7\n", "")
    assert redirected("run graph --max-depth 0", ">&-") == (3, "", "")


@pytest.mark.parametrize("launcher", [MODULE, SCRIPT], ids=["module", "script"])
@pytest.mark.parametrize("module", ["click", "msgspec", "statesearch.core.problem", "statesearch.run.solver"])
def test_ctrl_c_while_importing(launcher, module, tmp_path):
    if not os.path.exists(launcher[0]):
        pytest.skip("the console script is not beside this Python")
    (tmp_path / "sitecustomize.py").write_text(
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def hook(event, arguments):\n"
        f"    if event == 'import' and arguments[0] == {module!r}: signal.raise_signal(signal.SIGINT)\n"
        "sys.addaudithook(hook)\n"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([*launcher, "run", "graph"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "interrupted\n")


def test_nothing_is_imported_before_main_and_the_api_is_whole():
    script = (
        "import os, sys; before = set(sys.modules)\n"
        "import statesearch.cli; print(*sorted(set(sys.modules) - before))\n"
        "assert 'solve' in dir(statesearch) and not hasattr(statesearch, 'solv')\n"
        "from statesearch import *; print(solve(load('graph')).value)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines() == [
        "statesearch statesearch.cli statesearch.core statesearch.core.version",
        "7",
    ]


@pytest.fixture
def terminated(tmp_path):
    """Signal a command once it is busy, hold it to leaving nothing behind, and give what it printed."""

    def run(arguments, instances="", busy=1, send=psutil.Popen.terminate, code=143):
        (tmp_path / "endless.py").write_text(ENDLESS)
        (tmp_path / "instances").write_text(instances)
        (scratch := tmp_path / "scratch").mkdir()
        environment = os.environ | {"TMPDIR": str(scratch), "STATESEARCH_CACHE": str(tmp_path / "cache")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

        def as_a_background_job():
            os.setsid()
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_DFL)

        def is_busy():
            if busy:
                return len(list(tmp_path.glob("busy-*"))) >= busy
            return process.children() or (tmp_path / "cache").exists()

        command = [*MODULE, *arguments.split()]
        process = psutil.Popen(
            command, cwd=tmp_path, env=environment, preexec_fn=as_a_background_job, **pipes
        )
        try:
            while not is_busy():
                with pytest.raises(psutil.TimeoutExpired):
                    process.wait(0.02)
            children = process.children(recursive=True)
            send(process)
            output, errors = process.communicate(timeout=60)
            _, alive = psutil.wait_procs(children, timeout=1)
            for child in alive:
                with suppress(psutil.NoSuchProcess):
                    assert child.status() == psutil.STATUS_ZOMBIE, child.cmdline()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == code
        assert errors.strip() in ("", "interrupted")  # a leaked semaphore would be reported here
        assert [*scratch.iterdir(), *tmp_path.rglob("*.tmp")] == []
        return [json.loads(line) for line in output.splitlines()]

    return run


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_in_a_batch_keeps_the_best_so_far(terminated, workers):
    results = terminated(f"{SEARCH} --workers {workers}", "a b c", busy=workers)
    assert {(result["status"], result["stop_reason"]) for result in results} == {("feasible", "interrupted")}


def test_sigterm_to_the_whole_group(terminated):
    def send(process):
        process.terminate()
        os.killpg(process.pid, signal.SIGTERM)

    assert len(terminated(f"{SEARCH} --workers 2", "a b c", busy=2, send=send)) <= 2


def test_sigterm_while_workers_start(terminated):
    assert len(terminated(f"{SEARCH} --workers 2", "a b c", busy=0)) <= 2


def test_sighup(terminated):
    (result,) = terminated(SEARCH, "a", send=lambda process: process.send_signal(signal.SIGHUP), code=129)
    assert result["status"] == "feasible"


def test_sigterm_while_compiling(terminated):
    results = terminated(
        "run hanoi_pegs --set discs=40 --set heuristic=none --engine compiled --json", busy=0
    )
    assert {result["stop_reason"] for result in results} <= {"interrupted"}


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_ends_the_children_of_the_rules(terminated, workers):
    assert terminated(f"{SEARCH} --workers {workers}", "child child", busy=workers) == []


def test_sigterm_ends_the_interpreters_of_check(terminated):
    assert terminated("check endless.py --input instances --no-compiled --time-limit 600", "reseeded") == []


def test_rules_cannot_swallow_sigterm(terminated):
    assert terminated(SEARCH, "deaf") == []
