"""Helpers that each call the next twice are not copied a million times."""

import pytest
from support import solve_on_both

from statesearch import load, solve

RULES = """
from statesearch import Problem
class Ladder(Problem):
    initial = 0
    def transitions(self, n):
        if n < 3:
            yield "up", n + 1, 1 + self.h0(n)
    def is_goal(self, n):
        return n == 3
"""


def ladder(folder, depth, second):
    lines = [
        f"    def h{k}(self, x):\n        return (self.h{k + 1}(x + 1) + {second.format(k + 1)}) % 1009"
        for k in range(depth)
    ]
    (path := folder / "ladder.py").write_text(
        "\n".join([RULES, *lines, f"    def h{depth}(self, x): return x"])
    )
    return load(path)


@pytest.mark.parametrize("second", ["self.h{}(x * 3 % 7)", "self.h{}(x > 2)"])
def test_shared_helpers_give_pythons_result(tmp_path, second):
    assert solve_on_both(ladder(tmp_path, 10, second)).status == "optimal"


def test_twenty_levels_compile(tmp_path):
    problem = ladder(tmp_path, 20, "(self.h{}(x) if x % 9 == 0 else 0)")
    assert solve(problem, engine="compiled").value == solve(problem, engine="python").value
