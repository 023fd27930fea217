"""`auto` takes whichever engine is quicker, and nothing that was found is lost on the way to the report."""

import itertools
import json
import threading
import time
from functools import partial

import pytest
from support import run

from statesearch import Move, Problem, Record, define, solve
from statesearch.compiled import samples, tiers, witness
from statesearch.compiler.llvm import native
from statesearch.core.options import Options
from statesearch.run import compilation, solver
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.solving.solve import solve_with


class Count(Record):
    n: int


class Chain(Problem):
    initial = Count(0)

    def __init__(self, length):
        self.length = length

    def transitions(self, at):
        if at.n < self.length:
            yield Move("on", Count(at.n + 1))

    def is_goal(self, at):
        return at.n == self.length


class Stuck(Chain):
    """In Python its first move would take minutes."""

    def transitions(self, at):
        if at.n < self.length:
            yield Move("on", Count(at.n + 1))
        if at.n == 0 and sum(1 for _ in range(4 * 10**9)) < 0:
            yield Move("never", at)


def test_one_slow_expansion_does_not_delay_compiling():
    result = solve_with(Stuck(5), Options(strategy="dfs"), Session(witnessed=False))
    assert (result.engine, result.status, result.value) == ("compiled", "optimal", 5)


def test_python_goes_on_while_llvm_works_and_may_win(monkeypatch):
    class Slow(Chain):
        def is_goal(self, at):
            return at.n * 7 == self.length * 7

    solved, real = threading.Event(), native.object_code
    monkeypatch.setattr("statesearch.run.switcher.PATIENCE", -1)
    monkeypatch.setattr("statesearch.run.switcher.HEAD_START", 600)
    monkeypatch.setattr(native, "object_code", lambda *given: solved.wait(120) and real(*given))
    result = solve(Slow(5000))
    (unfinished,) = compilation.running
    solved.set()
    assert (result.engine, result.value, result.note.count("\n")) == ("python", 5000, 0)
    assert unfinished.abandoned and unfinished.is_done(120)


def test_a_warm_cache_is_used_though_its_optimized_code_was_never_finished(tmp_path, monkeypatch):
    class Again(Chain):
        def is_goal(self, at):
            return at.n * 11 == self.length * 11

    monkeypatch.setenv("STATESEARCH_CACHE", str(tmp_path))
    monkeypatch.setattr(tiers, "QUICK_SECONDS", 0)
    monkeypatch.setattr(compilation.Programs, "in_background", lambda *_: None)
    solve(Again(50_000), engine="compiled")
    assert list(tmp_path.glob("rules-*.blocks"))

    monkeypatch.setattr(tiers, "_known", {})
    monkeypatch.setattr(native, "object_code", None)
    monkeypatch.setattr("statesearch.run.switcher.PATIENCE", -1)
    monkeypatch.setattr("statesearch.run.switcher.HEAD_START", 0)
    monkeypatch.setattr("statesearch.run.switcher.WARM_HEAD_START", 600)
    assert solve(Again(50_000)).engine == "compiled"


def test_a_later_run_samples_the_same_states_on_a_faster_machine(tmp_path, monkeypatch):
    def walked(steps_in_time):
        clock = itertools.count(0, samples._SECONDS / steps_in_time)
        monkeypatch.setattr(samples, "perf_counter", partial(next, clock))
        rules = Rules(define(1, successors=successors, goal=0))
        samples.samples_of(rules).gather(rules)
        samples.samples_of(rules).remember()
        return samples.samples_of(rules).so_far().walked

    def successors(n):
        return n + 1, n * 2

    monkeypatch.setenv("STATESEARCH_CACHE", str(tmp_path))
    stalled, first, faster = walked(1), walked(100), walked(200)
    assert len(stalled) < len(first) and faster == first


def test_compiled_code_that_is_slower_is_given_up(compile_at_once, monkeypatch):
    race = witness.Witness._race
    monkeypatch.setattr(witness.Witness, "_race", lambda self, *_: race(self, 0.01, 0.001))
    result = solve(Chain(2000))
    assert (result.engine, result.value, result.expanded) == ("python", 2000, 2000)
    assert "slower compiled" in result.note
    assert solve(Chain(2000), engine="compiled").engine == "compiled"


def test_in_a_long_batch_only_instances_that_are_not_easy_are_compiled(compile_at_once, monkeypatch):
    monkeypatch.setattr("statesearch.run.switcher.PATIENCE", 1000)
    engines = [
        solve_with(Chain(50), Options(), Session(python_seconds=2000, easy_seconds=easy)).engine
        for easy in (1000, 0)
    ]
    assert engines == ["python", "compiled"]


class Wide(Chain):
    computed = 0

    def transitions(self, at):
        for stride in range(1, 100):
            Wide.computed += 1
            yield Move(stride, Count(at.n + stride), stride**2)


def test_replay_computes_no_move_beyond_the_one_that_it_needs_and_shows_progress(monkeypatch):
    replay, shown, clock = solver.Solver._replay, [], itertools.count()
    monkeypatch.setattr(solver, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(
        solver.Solver, "_replay", lambda *given: setattr(Wide, "computed", 0) or replay(*given)
    )
    result = solve_with(Wide(20), Options(engine="python"), Session(progress=shown.append))
    assert (result.value, Wide.computed) == (20, 20)
    assert (shown[-1].doing, shown[-1].value) == ("replaying move 20 of 20", 20)


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_ctrl_c_while_replaying_still_reports_the_value_and_bound(engine, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(solver, "verified", interrupted)
    arguments = ("run", "young_shark", "--engine", engine)
    done = run(*arguments, "--json")
    facts = [json.loads(done.stdout)[key] for key in ("value", "bound", "labels", "replayed", "stop_reason")]
    assert (facts, done.exit_code) == ([33, 33, [], False, "interrupted"], 130)
    assert "score 33, not replayed" in run(*arguments).stdout
    assert run(*arguments, "--answer").stdout == "?\n"


def test_rules_that_turn_slow_end_their_slice():
    def onward(n):
        time.sleep(0.03 if n > 2000 else 0)
        yield n + 1

    result = solve(define(0, successors=onward, goal=-1), engine="python", time_limit=0.3)
    assert result.stop_reason == "time_limit"
    assert result.bound == result.expanded  # one that is broken into keeps the bound of the last survey
