"""`auto` on searches that are too long to finish, and the beam that it leans on."""

import random
import re

import pytest
from support import ENGINES, THOROUGH, solve_on_both

from statesearch import Move, Problem, define, load, solutions, solve

SAME = ("status", "value", "bound", "labels", "expanded", "note")


class Salesperson(Problem):
    """`astar` meets no goal until it has proved one, which for 20 towns takes millions of states."""

    acyclic = True
    initial = (0, 1)

    def __init__(self, towns=20):
        chance = random.Random(towns)
        self.roads = [[chance.randint(10, 99) for _ in range(towns)] for _ in range(towns)]

    def transitions(self, state):
        here, seen = state
        for town, length in enumerate(self.roads[here]):
            if not seen >> town & 1:
                yield Move(town, (town, seen | 1 << town), length)

    def is_goal(self, state):
        return state[1].bit_count() == len(self.roads)

    def bound(self, state):
        return 2 * (len(self.roads) - state[1].bit_count())


def test_a_quick_proof_is_left_to_itself():
    alone, chosen = (solve(Salesperson(8), strategy=name) for name in ("astar", "auto"))
    assert (chosen.expanded, chosen.strategy) == (alone.expanded, "astar")
    assert "shared" not in chosen.note


def test_a_long_search_has_a_solution_and_a_bound_to_show():
    alone = solve(Salesperson(), strategy="astar", node_limit=4000, engine="compiled")
    shared = solve_on_both(Salesperson(), node_limit=4000)
    assert (alone.status, shared.status) == ("unknown", "feasible")
    assert Salesperson().bound(Salesperson.initial) < shared.bound < shared.value
    assert "auto shared the expansions: astar" in shared.note
    assert "The solution is from beam" in shared.note


def test_a_beam_with_nothing_to_steer_by_gets_a_try_and_then_few_turns():
    class Blind(Salesperson):
        bound = None

    class Hopeless(Blind):
        def is_goal(self, state):
            return state[0] < 0

    assert "The solution is from beam" in solve(Blind(), node_limit=140_000, engine="compiled").note
    note = solve(Hopeless(), node_limit=600_000, engine="compiled").note
    assert 12_000 < int(re.search(r"beam ([\d,]+)\.", note)[1].replace(",", "")) < 50_000


def test_the_gap_closes_and_runs_repeat():
    found = list(solutions(Salesperson(16), engine="compiled"))
    assert len(found) > 2
    assert [result.value for result in found] == sorted({result.value for result in found}, reverse=True)
    first, again = (solve(Salesperson(16), engine="compiled") for _ in range(2))
    assert [getattr(first, key) for key in SAME] == [getattr(again, key) for key in SAME]
    assert (first.status, first.value) == (
        "optimal",
        solve(Salesperson(16), strategy="astar", engine="compiled").value,
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_the_memory_limit_leaves_something_to_show(engine):
    result = solve(Salesperson(), memory_limit="200K", node_limit=4000, engine=engine)
    assert (result.status, result.stop_reason) == ("feasible", "node_limit")
    assert "astar reached the memory limit" in result.note


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("start", [2, (2,)])
def test_a_dive_into_ever_larger_states_is_given_up(engine, start):
    """The guide tempts a finder to go on doubling, which no memory could follow for long."""

    def moves(state):
        stage, count, load = state
        if stage == 1 or count == 0:
            yield (1, count + 1, load * load if start == 2 else load + load), 0 if stage else 3000
        if stage == 0:
            yield from (((0, count + step, load), 1) for step in (-1, 1) if count + step >= 0)

    problem = define((0, 0, start), moves=moves, is_goal=lambda s: s[:2] == (0, 2900), bound=lambda s: 0)
    problem.guide = lambda state: -state[0]
    result = solve(problem, engine=engine)
    assert (result.status, result.value) == ("optimal", 2900)


def test_first_takes_any_solution_at_once():
    result = solve_on_both(Salesperson(), first=True)
    assert (result.status, result.stop_reason, result.expanded) == ("feasible", "first", 19)


def test_a_tree_shows_only_the_search_for_the_proof():
    tree = solve(Salesperson(), node_limit=2400, tree=True, tree_nodes=60_000, engine="python").tree
    assert (tree.graph["strategy"], tree.graph["passes"]) == ("astar", 1)
    assert "discarded" not in {status for _, status in tree.nodes(data="status")}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_beams_memory_follows_its_width(engine):
    """The pass meets many times more states than the limit has room for."""
    problem = define(
        (0, 0),
        moves=lambda s: [((s[0] + 1, (s[1] * 5 + k) % 1009), 1 + (s[1] + k) % 7) for k in range(5)],
        is_goal=lambda s: s[0] == 1000 * (1 + 9 * (engine == "compiled")),
        acyclic=True,
    )
    result = solve(problem, beam_width=20, memory_limit="2M", engine=engine)
    assert (result.status, result.stop_reason) == ("feasible", "beam_width")
    assert result.stored < 150


def test_a_beam_that_forgets_still_ends_in_a_finite_space():
    ring = define(0, successors=lambda n: [(n + 1) % 70_000], goal=-1)
    result = solve_on_both(ring, strategy="beam")
    assert result.status == "infeasible"
    assert result.expanded > 70_000


@pytest.mark.parametrize("target", ["sliding_tiles", Salesperson(17 if THOROUGH else 15)])
def test_a_beam_on_threads_repeats_and_proves_the_same(target):
    problem = load(target) if isinstance(target, str) else target
    options = {"strategy": "beam", "engine": "compiled"}
    first, again = (solve(problem, workers=2, **options) for _ in range(2))
    assert (first.status, first.value) == ("optimal", solve(problem, **options).value)
    assert [getattr(first, key) for key in SAME] == [getattr(again, key) for key in SAME]
    assert solve(problem, workers=2, beam_width=4096, node_limit=9001, **options).expanded == 9001
