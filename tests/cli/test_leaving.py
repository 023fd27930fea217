"""What the rules leave open or leave to do at exit is not lost."""

import os
import subprocess
import sys

import pytest

RULES = """
import atexit, tempfile, threading, time
from statesearch import Move, Problem
from statesearch.compiler.llvm import native
from statesearch.run import switcher

text, data = open("text.log", "w"), open("data.log", "wb")
text.write("loaded")
data.write(b"loaded")
scratch = tempfile.NamedTemporaryFile(dir=".", suffix=".scratch")
atexit.register(text.write, " and left")
atexit.register(print, "goodbye")

switcher.PATIENCE = {patience}
native.Module.load = lambda *_: threading.Event().wait()

class Walk(Problem):
    initial = 0

    def transitions(self, n):
        {first}
        if n < 5000:
            yield Move(1, n + 1)

    def is_goal(self, n):
        return n == {goal}
"""


def run(folder, patience, goal, first="pass"):
    (folder / "walk.py").write_text(RULES.format(patience=patience, goal=goal, first=first))
    command = [sys.executable, "-m", "statesearch", "run", "walk.py"]
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("patience", [1e9, 0], ids=["never compiling", "while the compiler is busy"])
@pytest.mark.parametrize(("goal", "exit_code"), [(5000, 0), (-1, 3)])
def test_open_files_and_exit_handlers_get_their_turn(tmp_path, patience, goal, exit_code):
    done = run(tmp_path, patience, goal)
    assert (done.returncode, done.stdout.splitlines()[-1], done.stderr) == (exit_code, "goodbye", "")
    assert (tmp_path / "text.log").read_text() == "loaded and left"
    assert (tmp_path / "data.log").read_text() == "loaded"


def test_an_open_temporary_file_is_removed(tmp_path):
    """Though the watchdog has run, and our caches hold the problem's class."""
    slow_enough_to_be_watched = "time.sleep(0.1) if n == 0 else None"
    assert run(tmp_path, 1e9, 5000, slow_enough_to_be_watched).returncode == 0
    assert not list(tmp_path.glob("*.scratch"))
