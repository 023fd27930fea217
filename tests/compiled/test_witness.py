"""With a bug in the compiler, the witness keeps a wrong verdict from being reported."""

import logging
import time

import pytest

from fuzz import planted
from statesearch import (
    CompileError,
    Move,
    Problem,
    Record,
    RuleError,
    count,
    pattern_database,
    solutions,
    solve,
)
from statesearch.compiled import witness
from statesearch.compiled.history import history_of
from statesearch.run.session import Session
from statesearch.run.solver import options_for
from statesearch.solving.solve import solve_with

DISAGREE = "Python and the compiled code disagree"


@pytest.fixture
def plant(monkeypatch):
    # A busy machine would leave the witness fewer states in its share of the time.
    monkeypatch.setattr("statesearch.compiled.witness.perf_counter", time.process_time)
    history_of.cache_clear()
    yield lambda bug: bug(monkeypatch.setattr)
    history_of.cache_clear()


class Runner(Record):
    distance: int
    mood: int
    shoes: tuple[int, int]


class Marathon(Problem):
    """It uses everything that a planted bug spoils."""

    initial = Runner(0, 0, (0, 1))
    acyclic = True

    def __init__(self, length):
        self.length = length

    def transitions(self, at):
        for stride in (2, 4):
            if at.distance + stride < self.length + 1:
                mood = (abs((at.mood ^ 3) - 4) + (at.mood - 4) // 3) % 5
                yield Move(stride, Runner(at.distance + stride, mood, at.shoes[::-1]), 3 + (at.mood < 4))

    def canonical(self, at):
        return Runner(at.distance, at.mood, (min(at.shoes), max(at.shoes)))

    def is_goal(self, at):
        return at.distance == self.length

    def final_value(self, at):
        return at.mood

    def bound(self, at):
        return (self.length - at.distance) // 2


@pytest.mark.parametrize("bug", planted.BUGS, ids=lambda bug: bug.__name__)
@pytest.mark.parametrize("strategy", ["astar", "best-score"])
def test_each_planted_bug_is_caught(bug, strategy, plant):
    plant(bug)
    with pytest.raises(CompileError, match=rf"(?s){DISAGREE}.*in the state Runner.*Python: .*compiled: "):
        solve(Marathon(200_000), engine="compiled", strategy=strategy, node_limit=2_000_000)


def test_without_a_bug_nothing_is_reported(plant):
    assert solve(Marathon(200_000), engine="compiled").status == "optimal"


@pytest.mark.parametrize(
    "options", [{"strategy": "bfs"}, {"strategy": "dfs", "workers": 2}, {"strategy": "beam"}]
)
def test_a_deep_bug_is_caught_in_every_loop_and_on_every_worker(options, plant):
    plant(planted.wrong_large_sum)
    with pytest.raises(CompileError, match=DISAGREE):
        solve(Marathon(200_000), engine="compiled", node_limit=2_000_000, **options)


def test_a_count_is_witnessed_to_its_end(plant):
    plant(planted.wrong_large_sum)
    with pytest.raises(CompileError, match=DISAGREE):
        count(Marathon(150_010), engine="compiled")


class Tally(Record):
    n: int


class Climb(Problem):
    """Compiled, it has no move from the last step but one, or a free leap to the top."""

    initial = Tally(0)

    def __init__(self, slip):
        self.slip = slip

    def transitions(self, at):
        if at.n < 3000:
            yield Move("up", Tally(at.n + 1))

    def is_goal(self, at):
        return at.n == 3000

    def index(self, at):
        return at.n // 12


def slipping(self, at):
    if at.n == 1500 and self.slip == "leap":
        yield Move("up", Tally(3000))
    elif at.n < 3000 - (self.slip == "stop"):
        yield Move("up", Tally(at.n + 1))


Climb.transitions.compiles_as = slipping


@pytest.mark.parametrize("slip", ["stop", "leap"])
@pytest.mark.parametrize("strategy", ["dijkstra", "dfs", "idastar"])
def test_one_wrong_state_at_the_end_or_on_the_path_is_caught(slip, strategy):
    with pytest.raises(CompileError, match=DISAGREE):
        solve(Climb(slip), engine="compiled", strategy=strategy)


@pytest.mark.parametrize("slip", ["stop", "leap"])
def test_auto_discards_the_compiled_work_and_answers_from_python(slip, compile_at_once):
    notices = []
    result = solve_with(Climb(slip), options_for(Climb(slip), {}), Session(notice=notices.append))
    assert (result.status, result.value, result.engine) == ("optimal", 3000, "python")
    assert [text for text in notices if "Discarding the compiled work" in text and text in result.note]
    assert [found.value for found in solutions(Climb(slip))] == [3000]


def test_auto_counts_again_in_python(compile_at_once):
    census = count(Climb("stop"))
    assert (census.states, census.goals, census.engine) == (3001, 1, "python")


def test_a_pattern_database_is_witnessed(plant):
    assert pattern_database(Climb("stop"), 251) == bytes(min(12 * n, 254) for n in range(251))


class Mirror(Climb):
    def index(self, at):
        return (at.n // 12) ^ 1


def test_the_index_of_a_pattern_database_is_witnessed(plant):
    plant(planted.wrong_operator)
    assert pattern_database(Mirror(None), 252)[:4] == bytes([12, 0, 36, 24])


class Fussy(Climb):
    def transitions(self, at):
        yield Move("up", Tally(at.n + 1), 1 + 0 // (2 - at.n))

    transitions.compiles_as = slipping


def test_an_error_that_only_python_meets_is_the_rules_error():
    with pytest.raises(RuleError, match=rf"(?s)ZeroDivisionError.*Tally\(n=2\).*{DISAGREE}"):
        count(Fussy(None), engine="compiled")


def test_a_cluster_starts_again_in_python(compile_at_once):
    distributed = pytest.importorskip("distributed")
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        silence_logs=logging.CRITICAL,
        protocol="tcp",
        **quiet,
    ) as cluster:
        result = solve(Climb("stop"), strategy="dfs", cluster=cluster.scheduler_address)
    assert (result.status, result.value, result.engine) == ("optimal", 3000, "python")
    assert DISAGREE in result.note


class Ticking:
    """A clock that only the Python rules and the search move."""

    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


class Fan(Problem):
    """Each move takes a second in Python, and there are a thousand from each state."""

    initial = Tally(0)

    def __init__(self, clock):
        self.clock = clock

    def transitions(self, at):
        for step in range(1000):
            self.clock.now += 1
            yield Move(step, Tally(at.n + 1))

    def is_goal(self, at):
        return False


def fanning(self, at):
    for step in range(1000):
        yield Move(step, Tally(at.n + 1))


Fan.transitions.compiles_as = fanning


def test_slow_rules_get_their_share_of_the_time_and_no_more(monkeypatch):
    clock, watch, slices = Ticking(), witness.Witness.watch, []
    monkeypatch.setattr(witness, "perf_counter", clock)
    monkeypatch.setattr(witness.Witness, "watch", lambda self, loop, _: slices.append(watch(self, loop, 500)))
    monkeypatch.setenv("STATESEARCH_TIER", "optimized")  # the states for new blocks come on top of the share
    solve(Fan(clock), engine="compiled", strategy="bfs", node_limit=2000)
    assert abs(clock.now - witness.SHARE * 500 * len(slices)) <= 4 < len(slices)
