"""YAML rules on the compiled engine: the same search as in Python, and the same limits."""

import pytest
from support import ENGINES, ROOT, THOROUGH, from_text, solve_on_both
from yaml_support import assert_faults, built, loaded, with_do, write

from statesearch import CompileError, load, solve
from statesearch_problems.sliding_tiles import SlidingTiles

PUZZLES = {
    "water_jugs": 6,
    "river_crossing": 11,
    "hanoi": 15,
    "n_queens": 8,
    "lights_out": 4,
    "peg_solitaire": 31,
    "knapsack": 51,
    ROOT / "examples" / "pushing_boxes.yaml": 8,
}


@pytest.mark.parametrize("target", PUZZLES, ids=lambda target: getattr(target, "stem", target))
def test_each_puzzle_compiles(target):
    assert solve_on_both(load(target)).value == PUZZLES[target]


def test_sliding_tiles_in_yaml_is_the_search_of_the_module():
    in_yaml = solve_on_both(load(ROOT / "examples" / "sliding_tiles.yaml"))
    in_python = solve(from_text(SlidingTiles, "8 6 7\n2 5 4\n3 0 1"), engine="compiled")
    assert (in_yaml.value, in_yaml.expanded) == (in_python.value, in_python.expanded)
    assert [state.board for state in in_yaml.states] == [state.tiles for state in in_python.states]


def test_the_rest_of_the_language_compiles(tmp_path):
    text = """
    params: {toll: {up: 1, down: 2, left: 3, right: 4.5}, wraps: false, word: ab}
    rules:
      grid:
        legend: {a: walker, .: floor, "#": wall, g: gem}
        board: [a..g, ".#..", g...]
      define:
        far(r, c): max((abs(r - i) + abs(c - j) for i, j in cells(gem)), default=0)
        note(k): |
          seen[0], seen[1] = (min(2, s + k) for s in seen)
      state: {seen: [0, 0], last: "(0, 0)", side: "'L'", spent: 0.0}
      moves:
        - pattern: a[.g] -> .a
          when: direction != 'up' or wraps or row in {1, 2}
          do: |
            last = (row + dr, column + dc)
            side = 'R' if column > 1 else word[0]
            for k in range(row, 0, -1):
                note(k)
          ensure: at(row, column) == floor
          value: toll[direction]
        - pattern: "## -> .."
      canonical: "seen[:] = sorted(seen, key=lambda k: -k)"
      goal: count(gem) == 0
      final_value: spent
      bound: |
        r, c = find(walker)
        if r > height:
            return DEAD_END
        far(r, c)
    """
    assert solve_on_both(loaded(tmp_path, text)).value == 2 + 2 + 1 + 1 + 3 * 4.5


@pytest.mark.parametrize(
    ("code", "marker", "words"),
    [
        ("while True: pass", "while", "1,000,000 steps"),
        ("for i in range(10**4):\n    for j in range(10**6): pass", "for j", "1,000,000 steps"),
        ("total = sum(i for i in range(10**18))", "range", "1,000,000 items"),
        ("total = n ** 10**12", "n **", "1,000 bits"),
        ("total = 1 << n * 10**12", "1 <<", "1,000 bits"),
        ("total = 3\nwhile True: total *= total", "total *=", "1,000 bits"),
        ("total = len([0] * n * 10**6)", "[0] *", "1,000,000 items"),
        ("total = 1 + cells[n]", "cells[n]", "IndexError"),
    ],
)
def test_a_limit_or_fault_has_its_place(tmp_path, code, marker, words):
    assert_faults(tmp_path, with_do(code), marker, words, engine="compiled")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_local_does_not_outlive_its_move(tmp_path, engine):
    text = with_do("total = i\nif i == 1:\n    toll = 0", "      for: {i: table}\n      value: toll + 0")
    assert_faults(tmp_path, text, "toll + 0", "UnboundLocalError", engine=engine)


def test_pancakes_flip_with_a_slice(tmp_path):
    text = """
    rules:
      state: {stack: [4, 2, 3, 1]}
      moves:
        - for: {i: [2, 3, 4]}
          do: stack[:i] = reversed(stack[:i])
      goal: stack == sorted(stack)
    """
    assert solve_on_both(loaded(tmp_path, text)).value == 4  # one of the three hardest stacks of four


def test_what_is_not_counted_meets_the_time_limit(tmp_path):
    code = "total = sum(i ^ j for i in range(10**6) for j in range(10**6) if i % 7 == j % 11)"
    result = solve(loaded(tmp_path, with_do(code)), engine="compiled", time_limit=0.1)
    assert (result.status, result.stop_reason) == ("unknown", "time_limit")


def test_what_cannot_compile_is_placed_in_the_yaml(tmp_path):
    problem = built(write(tmp_path, with_do("total = 1\ntotal = (n + 9) ** 200 % 7")))
    assert solve(problem, engine="python").value == 1
    with pytest.raises(CompileError, match=r"puzzle\.yaml:10:17: the rules cannot be compiled"):
        solve(problem, engine="compiled")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["t = (n, n)", *["t = (t, t)"] * 40, "x = int(t == t)"], "more than 256 values"),
        (
            [*(f"{' ' * i}for a{i} in range(n):" for i in range(18)), " " * 18 + "x += 1"],
            "nested more than 12",
        ),
        (
            ["t = (1, 'a', 2.5, (1, 2))", f"x = sum(1 {' '.join(f'for a{i} in t' for i in range(10))})"],
            "too large",
        ),
    ],
)
def test_rules_that_would_keep_the_compiler_busy_are_refused(lines, message, tmp_path, monkeypatch):
    if not THOROUGH:
        monkeypatch.setattr("statesearch.compiler.ir.flow.MAX_INSTRUCTIONS", 20_000)
    body = "".join(f"        {line}\n" for line in lines)
    text = f"params: {{n: 2}}\nrules:\n  state: {{x: 0}}\n  goal: x < 0\n  moves:\n    - do: |\n{body}"
    (tmp_path / "busy.yaml").write_text(text)
    with pytest.raises(CompileError, match=rf"busy\.yaml:\d+:\d+: .*{message}"):
        solve(load(tmp_path / "busy.yaml"), engine="compiled", node_limit=1)
