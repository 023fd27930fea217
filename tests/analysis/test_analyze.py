"""`analyze` on real puzzles, its limits, and its reasons for no solution."""

import gc
import json
import random
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from support import ENGINES, ROOT, public, run, run_json

from statesearch import InputError, Move, Problem, RuleError, analyze, compare, define, load, load_all, solve
from statesearch.analysis import analyze as analyzing

both_engines = pytest.mark.parametrize("engine", ENGINES)
BOXES = ROOT / "examples/pushing_boxes.yaml"
SLIP = """
from statesearch import Problem

class Counter(Problem):
    initial = 0

    def transitions(self, n):
        if n < 6:
            yield "add", n + 2, 1
        if n == 7:
            yield "finish", 9, 1
        yield from self.back(n)

    def back(self, n):
        if n > 0:
            yield "back", n - 2, 1
        if n < 0:
            yield "reset", 0, 1

    def is_goal(self, n):
        return n == 9

    def bound(self, n):
        return (9 - n) // 2
"""


@pytest.fixture
def slip(tmp_path):
    (file := tmp_path / "slip.py").write_text(SLIP)
    return file


@both_engines
def test_pushing_boxes(engine):
    (found,) = run_json("analyze", BOXES, "--engine", engine)
    expected = {
        "states": 778,
        "goals": 13,
        "lost": 466,
        "best": 8,
        "hardest": 13,
        "unused": [],
        "engine": engine,
    }
    assert {key: found[key] for key in expected} == expected
    assert found["first_loss"] == ["walk down", "walk right", "push right", "push right"]


def test_the_report_is_the_same_from_python():
    report = run("analyze", BOXES, "--engine", "python")
    assert report.exit_code == 0
    for part in (
        "466 lost (60%)",
        "others as good",
        "fatal mistake is at move 4",
        "13 to come:\n    #######",
    ):
        assert part in report.stdout
    assert str(analyze(load(BOXES), engine="python")).splitlines()[:-1] == report.stdout.splitlines()[:-1]


@both_engines
@pytest.mark.parametrize(
    "name", ["knapsack", "game_2048", "young_shark", "water_jugs", "key_maze", "n_queens"]
)
def test_best_is_what_solve_finds(name, engine):
    problem = load(name)
    analysis, result = analyze(problem, engine=engine), solve(problem, all_optimal=True, engine="python")
    assert (analysis.best, analysis.unique) == (result.value, result.optimal_paths == 1)
    assert analysis.labels in result.all_optimal


def test_the_2x5_tiles():
    analysis = analyze(load("sliding_tiles", input="0 1 2 3 4\n5 6 7 8 9"), engine="compiled")
    assert (analysis.states, analysis.lost, analysis.hardest) == (1_814_400, 0, 55)
    gc.collect()
    assert analysis.to_go(analysis.hardest_state) == 55
    for stranger in ("text", [1], 5):
        with pytest.raises(InputError):
            analysis.to_go(stranger)


def test_rush_hour_clusters():
    chance = random.Random(0)
    for row in public("rush_hour_database.txt").read_text().splitlines():
        moves, board, states = row.split()
        problem = load("rush_hour", input=board)
        for _ in range(chance.randrange(200)):
            problem.initial = chance.choice(list(problem.transitions(problem.initial))).state
        analysis = analyze(problem, engine="compiled")
        assert (analysis.hardest, analysis.states) == (int(moves), int(states)), row


class Ladder(Problem):
    """A trap beside the start, and a goal at the end of a long way."""

    initial = 0

    def __init__(self, length, value=1, last=1):
        self.length, self.value, self.last = length, value, last

    def transitions(self, n):
        if n == 0:
            yield Move("fall", -1, self.value)
        if 0 <= n < self.length:
            yield Move("climb", n + 1, self.last if n == self.length - 1 else self.value)

    def is_goal(self, n):
        return n == self.length


@both_engines
@pytest.mark.parametrize("limit", [{"memory_limit": "1M"}, {"time_limit": 0.05}, {"node_limit": 99}])
def test_a_limit_leaves_what_is_proved(engine, limit):
    analysis = analyze(Ladder(10**12), engine=engine, **limit)
    assert (analysis.complete, analysis.stop_reason, analysis.best) == (False, *limit, None)
    assert not analysis.is_lost(0) and not analysis.is_lost(analysis.states - 2)
    if "time_limit" not in limit:
        assert (analysis.lost, analysis.first_loss, analysis.to_go(-1)) == (1, ["fall"], None)


@both_engines
@pytest.mark.parametrize("limit", [{"memory_limit": 1}, {"time_limit": 0}])
def test_a_limit_that_leaves_nothing(engine, limit):
    analysis = analyze(Ladder(10**6), engine=engine, **limit)
    assert not analysis.complete and not analysis.is_lost(0) and "at least" in str(analysis)


def test_ctrl_c_keeps_what_is_proved():
    class Interrupted(Ladder):
        def is_goal(self, n):
            if n == 50:
                raise KeyboardInterrupt
            return False

    analysis = analyze(Interrupted(99), engine="python")
    assert (analysis.stop_reason, analysis.lost, analysis.is_lost(0)) == ("interrupted", 1, False)


@both_engines
@pytest.mark.parametrize(("value", "last"), [(2**59 + 1, 1), (1, 7), (1, 0.5)])
def test_values_are_exact_however_they_begin(engine, value, last):
    analysis = analyze(Ladder(3000, value, last), engine=engine)
    assert analysis.best == analysis.hardest == analysis.to_go(0) == 2999 * value + last


@both_engines
def test_rounding_makes_no_cycle_gain(engine):
    values = (1e6, 0.1, 0.2, -1e6 - 0.3 + 2e-10)
    problem = define(0, moves=lambda n: [((n + 1) % 4, values[n])], goal=0, sense="maximize")
    analysis = analyze(problem, engine=engine)
    assert (analysis.best, analysis.labels, analysis.unique) == (0, [], True)


@both_engines
def test_canonical_answers_for_real_states(engine):
    problem = define(
        0,
        successors=lambda n: [m for m in (n - 1, n + 1) if abs(m) <= 3],
        is_goal=lambda n: abs(n) == 3,
        canonical=abs,
    )
    analysis = analyze(problem, engine=engine)
    assert (analysis.states, analysis.to_go(-1)) == (4, 2)
    assert [(move.state, move.verdict) for move in analysis.moves(-1)] == [(-2, "best"), (0, "winnable")]


@both_engines
def test_a_fault_comes_with_the_way_there(engine):
    with pytest.raises(RuleError, match=r"(?s)ZeroDivisionError.*in the state 3.*3\. 3"):
        analyze(define(0, successors=lambda n: [n + 1 + 0 // (3 - n)], goal=9), engine=engine)


@both_engines
def test_why_there_is_no_solution(slip, engine):
    analysis = analyze(load(slip), engine=engine)
    assert analysis.unused == [f'{slip}:11: yield "finish", 9, 1', f'{slip}:18: yield "reset", 0, 1']
    assert analysis.nearest_miss == ("bound", 1, ["add"] * 3, 6)
    assert (analysis.lost, analysis.first_loss) == (4, [])
    assert "no state that can be reached is a goal" in str(analysis) and "add; add; add" in str(analysis)


@pytest.mark.parametrize(
    ("guide", "miss"),
    [(lambda n: abs(n - 4), ("guide", 4)), (None, ("bound", 6))],
)
def test_the_nearest_miss_prefers_a_guide(slip, guide, miss):
    problem = load(slip)
    problem.guide = guide
    assert analyze(problem).nearest_miss[::3] == miss


def test_a_sample_proves_no_move_unused(slip, monkeypatch):
    monkeypatch.setattr(analyzing, "MOST_EXPANDED_AGAIN", 2)
    analysis = analyze(load(slip), engine="compiled")
    assert analysis.unused == [] and "finish" in analysis.perhaps_unused[0] and "2 of the" in analysis.note


def test_unused_yields_of_a_defined_problem():
    def successors(n):
        if n > 5:
            yield 0
        yield min(n + 1, 3)

    (unused,) = analyze(define(0, successors=successors, goal=3)).unused
    assert unused.endswith(": yield 0")


@pytest.mark.parametrize("node_limit", [1, 3000])
def test_run_points_to_check_which_says_why(slip, node_limit):
    assert "`statesearch analyze` or `statesearch check`" in run("run", slip).stdout
    command = "check", slip, "--no-compiled", "--hash-seeds", 0, "--node-limit", node_limit
    (report,), text = run_json(*command), run(*command).stdout
    assert (report["ok"], report["solvable"], len(report["unused"])) == (True, False, 2)
    assert report["nearest_miss"]["labels"] == ["add"] * 3
    assert "no reachable state is a goal" in text and "slip.py:11" in text and "3. add" in text


def test_an_unused_yaml_move_is_named(tmp_path):
    (file := tmp_path / "rules.yaml").write_text(
        "rules:\n  state: {n: 0}\n  goal: n == 2\n  moves:\n    - {name: up, when: n < 2, do: n += 1}\n"
        "    - when: n > 2\n      name: drop {n}\n      do: n = 0\n    - {when: n < 0, do: n = 1}\n"
    )
    names = [f"{file}:6: drop {{n}}", f"{file}:9: move 3"]
    assert run_json("analyze", file)[0]["unused"] == names
    assert run_json("check", file, "--no-compiled", "--hash-seeds", 0)[0]["unused"] == names


@both_engines
@pytest.mark.parametrize("move", ["push", "push {direction}", "2"])
def test_without_a_move(move, engine):
    (found,) = run_json("analyze", BOXES, "--without", move, "--engine", engine)
    assert (found["states"], found["best"], found["unused"]) == (13, None, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((BOXES, "--without", "pus"), "the moves are 1 'walk {direction}', 2 'push {direction}'"),
        ((BOXES, "--without", "walk", "--without", "push"), "no move at all"),
        (("sokoban", "--without", "push"), "written in Python"),
        ((BOXES, "--graph", "graph.gif"), "unknown graph format"),
    ],
)
def test_bad_requests(arguments, message):
    outcome = run("analyze", *arguments)
    assert outcome.exit_code == 2 and message in outcome.stderr


def test_a_row_for_each_level():
    levels = "#####\n#@$.#\n#####\n\n#####\n#$@.#\n#####\n\n#####\n#-$.#\n#####\n"
    outcome = run("analyze", BOXES, "--input", "-", stdin=levels)
    assert [row.split()[-7:] for row in outcome.stdout.splitlines()[:2]] == [
        ["states", "lost", "best", "hardest", "unique", "fatal", "traps"],
        ["3", "0%", "1", "1", "yes", "-", "0"],
    ]
    assert "100%" in outcome.stdout.splitlines()[2] and outcome.exit_code == 2 and "#3" in outcome.stderr
    assert run("analyze", BOXES, "--node-limit", 5).exit_code == 4


def test_load_takes_params_and_input(tmp_path):
    assert solve(load("hanoi", params={"discs": 2})).value == 3
    (file := tmp_path / "levels.txt").write_text("#@$.#\n\n#@-$.#\n")
    for given in (file, "\ufeff#@$.#\r\n\r\n#@-$.#\r\n"):
        assert [solve(level).value for level in load_all(BOXES, input=given)] == [1, 2]
    assert solve(load(BOXES, 2, input=file)).value == 2
    for keywords, message in [
        ({"params": {"disks": 2}}, "unknown param 'disks'"),
        ({"params": [1]}, "must be a dict"),
        ({"input": str(file)}, "give Path"),
        ({"input": 5}, "text or a Path"),
        ({"input": ""}, "no instance"),
        ({"input": "#@$.#\n#-?-#"}, "input:2:3"),
        ({"input": Path("missing.txt")}, "cannot read"),
    ]:
        with pytest.raises(InputError, match=message):
            load(BOXES, **keywords)


def test_the_example_keeps_the_hardest_level():
    done = subprocess.run(
        [sys.executable, ROOT / "examples/hardest_level.py", "60"], capture_output=True, text=True
    )
    assert solve(load(BOXES, input=done.stdout)).value == int(done.stderr.splitlines()[-1].split()[0])


def test_compare_from_python_shows_each_path():
    roads = {"a": [("d", 9), ("b", 1)], "b": [("d", 1)], "d": []}
    results = compare(define("a", moves=roads.get, goal="d"), engine="python")
    assert {result.strategy: result.labels for result in results}["dijkstra"] == ["b", "d"]
    assert "moves\n  b; d" in str(results) and "cost 9 in 1 move\n  d" in str(results)
    assert "fill large; pour" in run("compare", "water_jugs").stdout
    with pytest.raises(InputError, match="no option 'strategy'"):
        compare(load("hanoi"), strategy="bfs")


def test_a_batch_counts_its_best_solutions():
    rows = run("run", BOXES, "--input", "-", "--all-optimal", stdin="@$.\n\n@---\n--$.\n").stdout.splitlines()
    assert "1 best solution " in rows[0] and "2 best solutions " in rows[1]


@pytest.mark.parametrize("extension", ["json", "graphml"])
def test_the_graph_as_data(tmp_path, extension):
    file = tmp_path / f"graph.{extension}"
    assert run("analyze", BOXES, "--graph", file).exit_code == 0
    graph = (
        nx.read_graphml(file)
        if extension == "graphml"
        else nx.node_link_graph(json.loads(file.read_text()), edges="edges")
    )
    assert (len(graph), sum(data["lost"] for data in graph.nodes.values())) == (778, 466)
    assert sum(data["best"] for data in graph.edges.values()) == 8


def test_auto_compiles_a_long_analysis(compile_at_once):
    analysis = analyze(load("hanoi"))
    assert (analysis.engine, analysis.states, analysis.best) == ("compiled", 81, 15)
