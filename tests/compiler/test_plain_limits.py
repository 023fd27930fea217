"""Where compiled code stops: deep recursion, a full cache, and what it refuses."""

import inspect
import re
from collections import OrderedDict
from functools import cache

import pytest
from support import ENGINES, solve_on_both

from statesearch import CompileError, Move, Problem, RuleError, define, solve
from statesearch.compiled.loops.host import CompiledLoop


def last_move_costs(cost, moves=100):
    """The costly move lies beyond the states that Python samples before it compiles."""
    return define(0, moves=lambda n: [(n + 1, cost(n) if n == moves - 1 else 0)], goal=moves)


def depth_of(n):
    return 1 + depth_of(n - 1) if n else 0


def endless(n):
    return 1 + endless(n + 1)


def test_deep_recursion_within_pythons_limit():
    assert solve_on_both(last_move_costs(lambda n: depth_of(7 * n))).value == 693


@pytest.mark.parametrize("engine", ENGINES)
def test_endless_recursion_is_a_fault_of_the_rules(engine):
    with pytest.raises(RuleError, match=r"(?s)RecursionError.*endless\(n \+ 1\).*99"):
        solve(last_move_costs(endless), engine=engine)


@cache
def row_of(n):
    return tuple(range(n, n + 500))


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def test_a_cache_that_outgrows_its_share_of_memory_starts_afresh(monkeypatch):
    forgotten, forget = [], CompiledLoop._forget
    monkeypatch.setattr(CompiledLoop, "_forget", lambda loop: (forgotten.append(loop), forget(loop)))
    moves = 20_000  # whose rows take 80 MB
    problem = define(0, moves=lambda n: [(n + 1, row_of(n)[-1] - n + fibonacci(80) % 10)], goal=moves)
    result = solve(problem, engine="compiled", memory_limit="16M", time_limit=60)
    row_of.cache_clear()
    assert (result.status, result.value) == ("optimal", moves * (499 + 5))
    assert len(forgotten) > len(set(forgotten))


class Careless(Problem):
    initial = (0, "")

    def transitions(self, state):
        n, word = state
        print(n)  # refused: print
        word += "abc"[n]
        yield Move(word, (n + 1, word))

    def is_goal(self, state):
        return hash(state[1]) == hash("abc")  # refused: hash

    def bound(self, state):
        with memoryview(b""):  # refused: with
            return 0


def test_all_refusals_come_at_once_with_line_reason_and_cure():
    with pytest.raises(CompileError) as caught:
        solve(Careless(), engine="compiled")
    lines, first = inspect.getsourcelines(Careless)
    refused = {number: line.strip() for number, line in enumerate(lines, first) if "# refused" in line}
    reports = re.findall(rf"{re.escape(__file__)}:(\d+): (.+); (.+)\n +(.+)", str(caught.value))
    assert f"for {len(refused)} reasons" in str(caught.value)
    assert [(int(number), line) for number, _, _, line in reports] == list(refused.items())
    for _, reason, _, line in reports:
        assert line.split()[-1] in reason


def orders(left, chosen):
    if not left:
        yield tuple(chosen)
    for item in range(left):
        chosen.append(item)
        yield from orders(left - 1, chosen)
        chosen.pop()


def upwards(n):
    yield n
    yield from upwards(n + 1)


@cache
def listed(n):
    return [n]


@pytest.mark.parametrize(
    ("cost", "words"),
    [
        (lambda n: len(list(orders(n, []))), "a recursive generator shares something that changes"),
        (lambda n: next(x for x in upwards(n) if x > 5), "the recursion is too deep"),
        (lambda n: listed(n).reverse() or 1, "the rules change a table"),
        (lambda n: 1 + "aжé"[n].isalpha(), "not ASCII"),
    ],
)
def test_rules_beyond_compiled_code_are_left_to_python(cost, words, compile_at_once):
    result = solve(define(0, moves=lambda n: [(n + 1, cost(n))], goal=3))
    assert (result.status, result.value, result.engine) == ("optimal", sum(map(cost, range(3))), "python")
    assert words in result.note


@pytest.mark.parametrize(
    ("start", "step", "words"),
    [
        (OrderedDict(n=0), lambda s: OrderedDict(n=s["n"] + 1), "OrderedDict"),
        (1, lambda s: s << 300, "beyond 640 bits"),
        ((), lambda s: (((((s,),),),),), "nested more than 12 deep; use a flat tuple"),
    ],
)
def test_a_state_beyond_compiled_code_is_left_to_python(start, step, words, compile_at_once):
    problem = define((0, start), successors=lambda s: [(s[0] + 1, step(s[1]))], is_goal=lambda s: s[0] == 3)
    result = solve(problem)
    assert (result.status, result.value, result.engine) == ("optimal", 3, "python")
    assert words in result.note
