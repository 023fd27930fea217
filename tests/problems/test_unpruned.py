"""`count`, `analyze`, `play`, typed moves and the best solutions see every legal move; `run` need not."""

import math
from itertools import permutations

import pytest
from support import ENGINES, ROOT, run, run_json

from statesearch import RuleError, analyze, count, define, load, solve

CROSS = "OO.\nO..\n..O\n"


@pytest.mark.parametrize("engine", ENGINES)
def test_no_board_of_lights_out_is_lost(engine):
    (found,) = run_json("analyze", "lights_out", "--input", "-", "--engine", engine, stdin=CROSS)
    assert (found["states"], found["lost"]) == (512, 0)


def test_presses_count_in_any_order():
    problem = load("lights_out")
    pruned, everything = solve(problem), solve(problem, all_optimal=True)
    assert pruned.value == everything.value
    assert pruned.generated < everything.generated / 10
    sets = {frozenset(labels) for labels in everything.all_optimal}
    assert everything.optimal_paths == count(problem, paths=True).optimal_paths
    assert everything.optimal_paths == len(sets) * math.factorial(pruned.value)
    backwards = run("replay", "lights_out", "--moves", "; ".join(pruned.labels[::-1]))
    assert backwards.exit_code == 0, backwards.output


def test_a_winnable_board_is_not_called_lost():
    assert "no longer" not in run("play", "lights_out", stdin="9 q").stdout


@pytest.mark.parametrize("engine", ENGINES)
def test_sokoban_offers_every_push(engine):
    problem = load("sokoban")
    game, floor = problem.unpruned(), problem.floor
    game.canonical = None
    place = dict(enumerate(map(floor.grid.place, floor.cells)))
    squares, waiting, seen = set(place.values()), [game.initial], set()
    while waiting:
        house = waiting.pop()
        boxes, reach = {place[box] for box in house.boxes}, [place[house.player]]
        pushes = 0
        for row, column in reach:
            for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                ahead, beyond = (row + down, column + right), (row + 2 * down, column + 2 * right)
                pushes += ahead in boxes and beyond in squares - boxes
                reach += [ahead] * (ahead in squares - boxes and ahead not in reach)
        children = [problem.canonical(move.state) for move in game.transitions(house)]
        assert len(children) == pushes
        waiting += set(children) - seen
        seen |= set(children)
    assert count(problem, engine=engine).states == len(seen | {problem.canonical(game.initial)})


def test_tsptw_offers_every_visit_that_is_in_time():
    problem, tours = load("tsptw"), set()
    for order in permutations(range(1, 7)):
        at = time = 0
        for done, customer in enumerate(order, 1):
            at, time = customer, max(time + problem.travel[at][customer], problem.opens[customer])
            if time > problem.closes[customer]:
                break
            tours.add((frozenset(order[:done]), at, time))
    census = count(problem)
    assert census.states == 1 + len(tours) + census.goals


@pytest.mark.parametrize("name", ["line_balancing", "talent_scheduling"])
def test_the_examples_prune_nothing_that_matters(name):
    problem = load(ROOT / "examples" / f"{name}.py")
    assert analyze(problem).best == solve(problem).value
    assert (
        solve(problem.unpruned(), strategy="dijkstra").generated
        > solve(problem, strategy="dijkstra").generated
    )


def test_check_holds_the_pruning_to_the_game(tmp_path):
    (path := tmp_path / "hasty.yaml").write_text(
        "rules:\n  state: {n: 0}\n  goal: n == 4\n  moves:\n"
        "    - {name: step, when: n < 4, do: n += 1}\n    - {name: leap, when: not pruning, do: n = 4}\n"
    )
    (report,) = run_json("check", path, "--no-compiled", "--hash-seeds=0")
    assert [(fault["kind"], fault["message"][-13:]) for fault in report["faults"]] == [
        ("pruning", "value 1: leap")
    ]


def test_unpruned_must_give_a_problem():
    with pytest.raises(RuleError, match="`unpruned` must return a problem"):
        count(define(0, successors=lambda n: [], goal=0, unpruned=lambda: None))
