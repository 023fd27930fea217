"""The picture of a state whose problem draws none."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import pytest

from statesearch import Picture, Problem, Record


class Side(Enum):
    L = 0
    R = 1


class Jugs(NamedTuple):
    small: int
    large: int


@dataclass(frozen=True)
class Tour:
    at: str
    seen: frozenset


class Game(Record):
    board: list[list[int]]
    turn: int


class Named(NamedTuple):
    rows: tuple

    def __str__(self):
        return "my own words"


@pytest.mark.parametrize(
    ("state", "text"),
    [
        (("#.#", ".@."), "#.#\n.@."),
        (("abc", "def"), "abc\ndef"),
        ("\n#.\n.@\n", "#.\n.@"),
        (((1, 2, 3), (10, 0, 5)), " 1  2  3\n10  0  5"),
        (((3, 2), (), (1,)), "32\n··\n1·"),
        (((True, None), (Side.L, "x")), "1·\nLx"),
        ((("ab", "cd"), 7, frozenset("zy")), "ab\ncd\n7  {'y', 'z'}"),
        (Game([[1, 0, 0], [0, 2, 0]], 1), "100\n020\nturn=1"),
    ],
)
def test_rows_are_a_grid(state, text):
    picture = Problem().picture(state)
    assert isinstance(picture, Picture) and str(picture) == text


@pytest.mark.parametrize(
    "state",
    [
        *(7, None, "word", "", (), (1,), (3, 3, 1), ((), ()), Side.L, Jugs(3, 0), Named(("ab", "cd"))),
        *(((0, 0), (3, 4)), ("left", "right"), ("Ash", "Elm"), ("A", "Dirty"), ("L", "R"), "two\nlines"),
    ],
)
def test_small_values_places_and_words_are_written_as_python_does(state):
    assert Problem().picture(state) == str(state)


@pytest.mark.parametrize(
    ("state", "text"),
    [
        (frozenset({10, 9, -1}), "{-1, 9, 10}"),
        (frozenset({(1, "a"), None, 2j, "b", (1, 0)}), "{2j, 'b', (1, 0), (1, 'a'), None}"),
        (frozenset({frozenset({2}), frozenset({3, 1})}), "{{1, 3}, {2}}"),
        (Tour("Ash", frozenset("cab")), "at=Ash\nseen={'a', 'b', 'c'}"),
    ],
)
def test_sets_are_sorted_and_fields_named(state, text):
    assert Problem().picture(state) == text


def test_huge_states_are_cut_short():
    deep = ()
    for _ in range(2000):
        deep = (deep, 1)
    for state in (deep, 1 << 100_000, frozenset(range(100_000)), Tour("x" * 9999, frozenset(range(9999)))):
        text = Problem().picture(state)
        assert "…" in text and len(text) <= 2000
    board = Problem().picture(("." * 300,) * 300)
    assert (len(board.rows), board.caption) == (200, "(the top left of 300 x 300)")


def test_a_subclass_can_add_text_to_the_default():
    class Captioned(Problem):
        def picture(self, state):
            return f"{super().picture(state)}!"

    assert Captioned().picture(("ab", "cd")) == "ab\ncd!"
