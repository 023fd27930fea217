"""Stored states lose nothing, take only the bits that they use, and widen without a restart."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import from_text, many, solve_on_both

from statesearch import Move, Problem, Record, count, solve
from statesearch.compiled.states import store, tailoring
from statesearch.compiler.llvm import native
from statesearch.run.driver import Driver
from statesearch_problems.sliding_tiles import SlidingTiles


@pytest.fixture(params=["with PEXT if there is one", "without PEXT"])
def any_processor(request, monkeypatch):
    if request.param == "without PEXT":
        monkeypatch.setattr(native, "gathers_bits_quickly", lambda: False)


class Mixture(Record):
    turn: int
    flag: bool
    wide: int
    ratio: float
    last: int | None
    pairs: list[tuple[int, str]]
    cells: list[int]


def row(wide=0, cell=0, letter="a", ratio=0.5):
    return wide, cell, letter, ratio


class Parade(Problem):
    """It walks through given values, and can go back to any earlier ones, which must then be recognised."""

    initial = Mixture(0, False, 0, 0.5, None, [(0, "a")] * 3, [0] * 11)

    def __init__(self, rows):
        self.rows = [row(), row(1 << 62, -1 << 40, "한"), *rows]  # the second makes every field wide
        self.order = [0, *range(2, len(self.rows)), 1]

    def transitions(self, state):
        for turn in range(min(state.turn + 2, len(self.order))):
            wide, cell, letter, ratio = self.rows[self.order[turn]]
            after = self.initial.copy()
            after.turn, after.flag, after.wide, after.ratio = turn, cell % 2 == 1, wide, ratio
            after.last = cell if cell % 3 else None
            after.pairs[turn % 3], after.cells[turn % 11] = (wide, letter), cell
            yield Move(turn, after, abs(cell) % 70_000)

    def is_goal(self, state):
        return state.turn == len(self.order) - 1


EDGES = st.sampled_from(
    [sign * (1 << bits) + off for sign in (1, -1) for bits in (7, 8, 31, 62) for off in (-1, 0)]
)
NUMBERS = st.integers(-300, 300) | EDGES | st.sampled_from([-(1 << 63), (1 << 63) - 1])
ROWS = st.tuples(
    NUMBERS, st.integers(-300, 300) | EDGES, st.characters(codec="utf-8"), st.floats(allow_nan=False)
)


def test_states_of_any_range_are_told_apart_and_read_back(any_processor):
    @settings(max_examples=many(40))
    @given(st.lists(ROWS, min_size=1, max_size=12))
    def check(rows):
        problem = Parade(rows)
        python, compiled = (count(problem, engine=engine) for engine in ("python", "compiled"))
        assert (compiled.per_depth, compiled.farthest) == (python.per_depth, python.farthest)
        solve_on_both(problem, strategy="dijkstra")

    check()


@pytest.fixture
def tailored(monkeypatch):
    """The size of the store each time that its codec was tailored."""
    sizes, tailor = [], store.tailor

    def note(codec, nodes):
        was_tailored = bool(codec.packer)
        tailor(codec, nodes)
        sizes.extend([nodes] * (bool(codec.packer) and not was_tailored))

    monkeypatch.setattr(native, "gathers_bits_quickly", lambda: False)
    monkeypatch.setattr(native, "is_busy", lambda: False)
    monkeypatch.setattr(store, "tailor", note)
    return sizes


def test_a_tailored_codec_follows_every_change_of_range(tailored, monkeypatch):
    for name, value in (("_WORTH_LOADING", 0), ("_WORTH_COMPILING", 0), ("_MOST_WORDS", 100)):
        monkeypatch.setattr(tailoring, name, value)
    problem = Parade([row(5, 3), row(-1, 200, "z"), row(1 << 31, -129, ratio=-2.5), row(-(1 << 63), 7)])
    python, compiled = (count(problem, engine=engine) for engine in ("python", "compiled"))
    assert (compiled.per_depth, compiled.farthest) == (python.per_depth, python.farthest)
    assert len(set(tailored)) > 3


def test_a_large_store_is_tailored_once_and_the_next_one_sooner(tailored, monkeypatch, tmp_path):
    board = from_text(SlidingTiles, "0 1 2 3 4\n5 6 7 8 9")
    monkeypatch.setattr(tailoring, "own_source", lambda: str(tmp_path))  # so that no cache has its code
    for _ in range(2):
        census = count(board, engine="compiled")
        assert (census.states, len(census.per_depth) - 1) == (math.factorial(10) // 2, 55)
    assert tailored[0] >= tailoring._WORTH_COMPILING > tailored[1] and len(tailored) == 2


class Drift(Record):
    up: int
    down: int


class Drifting(Problem):
    initial = Drift(0, 0)

    def transitions(self, at):
        if at.up < 400_000:
            yield Move("on", Drift(at.up + 1, at.down - 3), 7)

    def is_goal(self, at):
        return at.up == 400_000


@pytest.mark.parametrize("strategy", ["dijkstra", "best-score"])
def test_growing_ranges_cost_no_restart_and_few_repackings(strategy, monkeypatch):
    attempts, attempt, late, widen = [], Driver._attempt, [], store.StoreHost.widen
    monkeypatch.setattr(Driver, "_attempt", lambda *arguments: attempts.append(1) or attempt(*arguments))
    monkeypatch.setattr(store.StoreHost, "widen", lambda host: late.append(host.store.count) or widen(host))
    monkeypatch.setattr(
        "statesearch.run.solver.Solver._replay", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
    )
    result = solve(Drifting(), strategy=strategy, engine="compiled")
    assert (result.value, result.stored, len(attempts)) == (2_800_000, 400_001, 1)
    assert sum(late) < 3 * result.stored


def test_a_board_of_tiles_is_stored_in_half_the_bytes(any_processor, monkeypatch):
    strides, grow = [], store.StoreHost.make_room
    monkeypatch.setattr(
        store.StoreHost,
        "make_room",
        lambda host, count: strides.append(host.store.stride) or grow(host, count),
    )
    board = from_text(SlidingTiles, "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6")
    solve(board, strategy="astar", engine="compiled", node_limit=100_000)
    assert max(strides) == 4 + 1 + 10  # the parent, the cost, and 16 tiles with the blank and the distance
