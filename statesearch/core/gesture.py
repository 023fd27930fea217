"""How a player makes a move by hand."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Place = tuple[int, int]
"""A row and a column of a picture."""


class Gesture(NamedTuple):
    """A key alone is an arrow or a swipe, and `at` alone is a tap. Both are a swipe of that piece.

    With `to`, the piece is dragged there, or each is tapped in turn. A drag from `at[i]` to `to[i]` comes
    before any other move that has both cells.
    """

    key: Literal["up", "down", "left", "right", "action"] | None = None
    at: Sequence[Place] = ()
    to: Sequence[Place] = ()
