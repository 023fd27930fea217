"""Rules that are written in a notebook's cell compile."""

import ast
import linecache
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from statesearch import solve
from statesearch.parallel.shipping import pack, unpack

CELL = """import math
from statesearch import Problem, solve
class Steps(Problem):
    initial = 1
    def transitions(self, n):
        yield "add", n + math.gcd(n, 6) * STRIDE, 1
    def is_goal(self, n):
        return n > 50
"""
SOLVE = "print('cost', solve(Steps(), engine='compiled', strategy='bfs').value)\n"


def cost(stride):
    n, moves = 1, 0
    while n <= 50:
        n, moves = n + max(d for d in (1, 2, 3, 6) if n % d == 0) * stride, moves + 1
    return moves


def run_cell(name, monkeypatch):
    text, names = CELL.replace("STRIDE", "1"), {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
    for statement in ast.parse(text).body:
        exec(compile(ast.Module([statement], []), name, "exec"), names)
    return names["Steps"]()


@pytest.mark.parametrize("name", ["ipykernel_12/345.py", "ipython-input-1194036424.py", "<cell 3>"])
def test_a_cell_under_any_name(name, monkeypatch):
    assert solve(run_cell(name, monkeypatch), engine="compiled", strategy="bfs").value == cost(1)


def test_a_cell_travels_to_a_cluster_with_its_text(monkeypatch):
    pytest.importorskip("cloudpickle")
    packed = pack(run_cell("<cell 4>", monkeypatch))
    del linecache.cache["<cell 4>"]
    unpack(packed)
    assert "math.gcd" in linecache.getline("<cell 4>", 6)


@pytest.mark.skipif(not find_spec("IPython"), reason="IPython is not installed")
def test_cells_in_ipython(tmp_path):
    cells = [
        CELL.replace("STRIDE", "1") + SOLVE,
        "%%time\n" + CELL.replace("STRIDE", "2") + SOLVE,
        "%%time\n\n" + CELL.replace("STRIDE", "3") + "%xmode plain\n",
        "%%time\n\n" + CELL.replace("STRIDE", "4").replace("Steps", "Later"),
        "%time " + SOLVE,  # the class of an earlier cell, though a later one looks just like it
        "%%time\n" + CELL.replace("STRIDE", "len(open('x').read())") + SOLVE,
    ]
    (tmp_path / "x").write_text("x")
    session = (
        "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
        f"for cell in {cells!r}: shell.run_cell(cell)"
    )
    environment = os.environ | {"IPYTHONDIR": str(tmp_path), "STATESEARCH_PYTHON_CALLS": "0"}
    done = subprocess.run(
        [sys.executable, "-c", session], capture_output=True, text=True, cwd=tmp_path, env=environment
    )
    lines = (done.stdout + done.stderr).splitlines()
    assert [line for line in lines if line.startswith("cost")] == [f"cost {cost(n)}" for n in (1, 2, 3)]
    assert "CompileError" in done.stdout + done.stderr and "open" in done.stdout + done.stderr
    assert len(lines) < 25
