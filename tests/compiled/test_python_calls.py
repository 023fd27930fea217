"""What the compiler cannot follow goes to Python: a call, or else a state."""

import contextlib
import hashlib
import itertools
import logging
import queue
import re
from collections import OrderedDict
from dataclasses import dataclass
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from support import solve_on_both

from statesearch import CompileError, RuleError, count, define, load, solve
from statesearch.compiled.history import history_of

DRAFTS = Path(__file__).parents[2] / "benchmarks" / "inputs" / "drafts"


@pytest.fixture(autouse=True)
def nothing_learnt():
    """`counting` runs unlike rules through one function, and what is learnt of that changes its code."""
    history_of.cache_clear()


def counting(step, goal=12, **members):
    """From 0, by one and by `step`."""
    return define(0, successors=lambda n: [n + 1, n + step(n)] if n < goal else [], goal=goal, **members)


class Table(dict):
    def __missing__(self, key):
        return key % 3


@dataclass(frozen=True)
class Shift:
    name: str


TABLE, GRAPH, SHIFTS = Table({2: 5}), nx.grid_2d_graph(4, 5), (Shift("day"), Shift("night"))
ORDER = OrderedDict(a=1)


def many_calls(n):
    digest = hashlib.md5(f"salt{n}".encode()).hexdigest()
    found = re.search(r"(\d)([a-f])", digest)
    total = (
        (int(found[1]) if found else 0)
        + TABLE[n]
        + len(f"{n / 7:.2f}".strip("0"))
        + ORDER.get("ab"[n % 2], 0)
    )
    total += sum(match.start() for match in re.finditer("a", digest)) + hash(n)
    logging.getLogger(__name__).debug("at %s", n)
    return 1 + (total + next(itertools.islice(itertools.cycle((1, 2)), n, None))) % 4


def test_calls_of_many_kinds_give_pythons_results():
    solve_on_both(counting(many_calls, 40))


def test_a_graph_is_looked_up():
    problem = define((0, 0), moves=lambda at: [(to, 1 + GRAPH.degree(to)) for to in GRAPH[at]], goal=(3, 4))
    costs = nx.shortest_path_length(GRAPH, (0, 0), (3, 4), weight=lambda _, to, __: 1 + GRAPH.degree(to))
    assert solve_on_both(problem).value == costs


def test_a_librarys_function_may_be_the_rule():
    assert solve_on_both(define((0, 0), successors=GRAPH.neighbors, goal=(3, 4))).value == 7


def test_a_state_may_hold_dates_fractions_and_constants_that_are_told_by_identity():
    def moves(state):
        day, last, share = state
        for shift in SHIFTS if day < date(2024, 3, 3) else ():
            if shift is not last:
                yield (day + timedelta(days=1), shift, share / 2 + 1), day.weekday() + len(shift.name)

    start = date(2024, 2, 27), None, Fraction(1, 3)
    result = solve_on_both(define(start, moves=moves, sense="maximize"))
    assert (result.value, result.states[-1][2]) == (15 + 21, Fraction(187, 96))


def test_many_objects_are_numbered():
    class Town:
        def __init__(self, number):
            self.number, self.roads = number, []

    towns = list(map(Town, range(200)))
    for town in towns:
        town.roads += [(towns[(town.number * 7 + step) % 200], step) for step in (1, 2, 5)]
    problem = define(towns[0], moves=lambda town: town.roads, is_goal=lambda town: town is towns[99])
    assert solve_on_both(problem).states[-1] is towns[99]


def test_calls_keep_their_order_within_an_expansion(capsys):
    def successors(n):
        print("a", n)
        for step in (1, 2) if n < 1 else ():
            print("b", n + step)
            yield n + step
        print("c", n)

    assert count(define(0, successors=successors, sense="maximize"), engine="compiled").states == 3
    assert capsys.readouterr().out.count("a 0\nb 1\nb 2\nc 0\n") >= 2


def test_an_exception_reaches_the_users_handler_or_is_reported():
    def step(n):
        try:
            return Fraction(6, n % 3).numerator
        except KeyError:
            return 1
        except ArithmeticError:
            return 5

    assert solve_on_both(counting(step, 22)).value == 6
    with pytest.raises(RuleError, match=r"test_python_calls.py:\d+: ZeroDivisionError"):
        solve(counting(lambda n: Fraction(6, 3 - n).numerator % 2), engine="compiled")


def appended(items, item):
    with contextlib.nullcontext():
        items.append(item)


def in_a_with(n):
    if n % 5 == 3:
        with contextlib.nullcontext():
            yield n + 4
    yield from [n + 1] * (n < 30)


def changing_its_argument(n):
    steps = [1]
    appended(steps, 1 + n % 4)
    return [n + step for step in steps if n < 30]


def beyond_ascii(n):
    return [n + 1, n + 1 + 2 * "aé"[n % 7 == 3].isalpha()] if n < 30 else []


@pytest.mark.parametrize("successors", [in_a_with, changing_its_argument, beyond_ascii])
def test_python_takes_a_state_that_compiled_code_cannot(successors):
    solve_on_both(define(0, successors=successors, is_goal=lambda n: n == 30))


SEEN = []


def remembering(n):
    with contextlib.nullcontext():
        vars(remembering).get("seen", SEEN).append(n)
    return 1


def test_a_write_by_code_that_python_runs_discards_the_compiled_work(compile_at_once):
    problem = counting(lambda n: 1 + remembering(n) * (len(SEEN) < 0))
    with pytest.raises(CompileError, match="the rules change"):
        solve(problem, engine="compiled")
    assert (result := solve(problem)).engine == "python" and result.value == 12


def hashed(n):
    return hashlib.pbkdf2_hmac("sha1", b"%d" % n, b"", 3000)[0] % 3


def test_a_note_says_where_the_time_went():
    note = solve(counting(hashed, 600), engine="compiled").note
    assert re.search(r"Most of the time went to Python, at .*test_python_calls.py:\d+", note)


def test_a_time_limit_ends_a_call_that_never_returns():
    def endless(n):
        with contextlib.nullcontext():
            while n > 300:
                pass
        return 2

    assert solve(counting(endless, 1000), engine="compiled", time_limit=0.1).stop_reason == "time_limit"


CALLS, LAST, MARKS = 0, 0, [0] * 4


def counted(n):
    global CALLS
    CALLS += 1
    return 2


def read_on_some_ways(n):
    global LAST
    if n % 5:
        LAST = 2
    return 2 + (LAST < 0)


def left_behind(n):
    MARKS[n % 4] += 1
    return 2


@pytest.mark.parametrize("step", [counted, read_on_some_ways, left_behind])
def test_a_global_that_is_no_scratch_space_keeps_the_search_in_python(step):
    with pytest.raises(CompileError, match=r"test_python_calls.py:\d+.*the rules change `[A-Z]+`"):
        solve(counting(step), engine="compiled")


@pytest.mark.parametrize("name", ["brick_break", "mapf", "shark_lists"])
def test_drafts_search_alike_on_both_engines(name):
    problem = load(DRAFTS / f"{name}.py")
    python, compiled = (solve(problem, engine=engine, node_limit=30) for engine in ("python", "compiled"))
    assert (compiled.value, compiled.generated, compiled.labels) == (
        python.value,
        python.generated,
        python.labels,
    )


def generators_share_a_variable(n):
    kept = [(i + j for j in range(2)) for i in (n, 1)[::-1][::-1]]
    return sum(map(sum, kept))


def a_lambda_sees_a_later_value(n):
    k = total = 0
    for x in itertools.takewhile(lambda v: v + k < 9, (1, 2, 3, 4, n, 6)):  # noqa: B023
        total, k = total + x, k + 2
    return total


def an_iterator_sees_a_later_write(n):
    items, total = [1, 2, 3, 4], 0
    for x in itertools.compress(items, [1, 1, n % 2, 1]):
        total += x
        items[3] += 1
    return total


@pytest.mark.parametrize("cost", [generators_share_a_variable, a_lambda_sees_a_later_value])
def test_what_python_evaluates_lazily_sees_later_changes(cost):
    problem = define(0, moves=lambda n: [(n + 1, cost(n))], goal=20)
    assert solve(problem, engine="compiled").value == sum(map(cost, range(20)))


def test_a_write_to_a_list_that_python_iterates_over_is_refused():
    with pytest.raises(CompileError, match="a list that Python reads"):
        solve(counting(an_iterator_sees_a_later_write), engine="compiled")


def test_a_local_array_may_be_written_to():
    def cost(n):
        cells = np.zeros(3, int)
        cells[n % 3] += 2
        cells += 1
        return int(cells.sum())

    assert solve(define(0, moves=lambda n: [(n + 1, cost(n))], goal=20), engine="compiled").value == 100


def test_taking_from_a_queue_is_no_lookup():
    def cost(n):
        waiting = queue.PriorityQueue()
        waiting.put(3)
        waiting.put(n % 5)
        return waiting.get()

    assert solve(define(0, moves=lambda n: [(n + 1, cost(n))], goal=20), engine="compiled").value == 36
