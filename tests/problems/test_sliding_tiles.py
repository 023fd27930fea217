import json
import math
from functools import cache, partial
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ENGINES, THOROUGH, cases, from_text, many, public, run, run_json, solve_on_both

from statesearch import count, load, solve
from statesearch_problems.sliding_tiles import SlidingTiles


def grid(tiles, columns):
    return [list(tiles[start : start + columns]) for start in range(0, len(tiles), columns)]


@cache
def distances(goal, columns):
    """Every board's distance from the goal, by a plain sweep."""
    found, boards, cells = {goal: 0}, [goal], range(len(goal))
    beside = [[b for b in cells if math.dist(divmod(a, columns), divmod(b, columns)) == 1] for a in cells]
    for board in boards:
        blank = board.index(0)
        for cell in beside[blank]:
            tiles = list(board)
            tiles[blank], tiles[cell] = board[cell], 0
            if (after := tuple(tiles)) not in found:
                found[after] = found[board] + 1
                boards.append(after)
    return found


@pytest.mark.parametrize(
    ("columns", "goal"), [(2, (1, 2, 3, 0)), (3, (2, 0, 1, 5, 4, 3)), (4, (0, 1, 2, 3)), (1, (1, 0, 2))]
)
def test_every_small_board(columns, goal):
    known = distances(goal, columns)
    for tiles in permutations(goal):
        result = solve(SlidingTiles(grid(tiles, columns), goal=list(goal)), engine="python")
        assert (result.status, result.value) == (
            ("optimal", known[tiles]) if tiles in known else ("infeasible", None)
        )
        assert tiles in known or result.expanded == 0


@pytest.mark.parametrize("strategy", ["best-score", "bfs", "dijkstra", "astar", "idastar", "beam"])
def test_the_hardest_eight_puzzle_on_both_engines(strategy):
    is_slow = strategy in ("best-score", "bfs", "dijkstra") and not THOROUGH
    result = (partial(solve, engine="compiled") if is_slow else solve_on_both)(
        load("sliding_tiles"), strategy=strategy
    )
    assert (result.status, result.value) == ("optimal", 31)


@pytest.mark.parametrize("options", [{}, {"node_limit": 30_000}, {"max_depth": 13}])
def test_large_passes_of_idastar_on_both_engines(options):
    problem = SlidingTiles(
        grid(next(b for b, d in distances(tuple(range(9)), 3).items() if d == 19), 3), heuristic="none"
    )
    result = solve_on_both(problem, strategy="idastar", **options)
    assert result.value == (None if options else 19)


def test_the_other_goal_convention_is_suggested():
    result = run(
        "run",
        "sliding_tiles",
        "--set=goal=blank-first",
        "--input",
        "-",
        stdin="1 2 3 4 5 6 7 8 9 10 11 12 13 14 _ 15",
    )
    assert result.exit_code == 3
    assert "--set goal=blank-last" in result.stdout


def test_a_file_of_boards_goes_on_past_a_bad_one():
    boards = "1 0 2 3\n1 1 2 0\n120345678\n0 2 1 3\n1 2 0\n"
    results = run_json("run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", stdin=boards)
    assert [result.get("value", "error") for result in results] == [1, "error", 2, None, "error"]
    assert set(results[1]) == {"name", "error"}
    answers = run("run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", "--answer", stdin=boards)
    assert (answers.stdout.split(), answers.exit_code) == (["1", "?", "2", "-1", "?"], 2)
    assert (
        "5 instances: 2 optimal, 1 infeasible, 2 error"
        in run("run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", stdin=boards).stdout
    )


@pytest.mark.parametrize(
    ("fact", "board"),
    [
        ("tiles_3x3_blank_corner", "0 2 1\n3 4 5\n6 7 8"),
        ("tiles_3x3_blank_centre", "1 2 3\n4 0 5\n6 7 8"),
        ("tiles_3x3_blank_side", "1 0 2\n3 4 5\n6 7 8"),
        ("tiles_2x5_blank_corner", "0 1 2 3 4\n5 6 7 8 9"),
    ],
)
def test_published_counts(fact, board):
    known = json.loads(public("facts.json").read_text())[fact]
    (census,) = run_json("count", "sliding_tiles", "--set=goal=blank-first", "--input", "-", stdin=board)
    assert (census["states"], census["per_depth"], census["complete"]) == (
        known["states"],
        known["per_depth"],
        True,
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_counts_agree_with_a_plain_sweep(engine):
    depths = list(distances(tuple(range(8)), 4).values())
    census = count(SlidingTiles(grid(range(8), 4)), engine=engine)
    assert census.per_depth == [depths.count(depth) for depth in range(max(depths) + 1)]


def test_korf_instances_that_are_quick():
    for case in cases(public("korf100.jsonl")):
        if case["ida_generated_published"] < 2_000_000:
            problem = from_text(SlidingTiles, case["input"])
            assert problem.bound(problem.initial) == case["manhattan"]
            for strategy in ("astar", "idastar"):
                assert solve(problem, strategy=strategy, engine="compiled").value == case["answer"]


@pytest.mark.parametrize(
    ("columns", "goal"), [(3, (4, 1, 2, 3, 0, 5, 6, 7, 8)), (4, (7, 0, 1, 2, 3, 4, 5, 6))]
)
def test_pattern_bound_lies_between_manhattan_and_the_truth(columns, goal):
    gained = 0
    for tiles, distance in list(distances(goal, columns).items())[:: 97 if THOROUGH else 499]:
        problem = SlidingTiles(grid(tiles, columns), goal=list(goal), heuristic="pdb")
        assert problem.initial.distance <= problem.bound(problem.initial) <= distance
        gained += problem.bound(problem.initial) > problem.initial.distance
    assert gained > many(100)
    assert solve_on_both(problem, strategy="idastar").value == solve_on_both(problem).value == distance


@settings(max_examples=many(150))
@given(st.text("0123_ \n,x-", max_size=24))
def test_damaged_input_never_gives_a_traceback(text):
    assert run(
        "run", "sliding_tiles", "--set=goal=blank-first", "--input", "-", "--node-limit", 50, stdin=text
    ).exit_code in (
        0,
        2,
        3,
        4,
    )
