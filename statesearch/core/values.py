"""Comparing path values: ints exactly, and floats with an allowance for rounding.

Two paths to one state are always compared exactly, with `<`, because an allowance granted at every merge
would add up along a path. The functions here are for comparisons that a verdict goes through once.
"""

import math
import sys

INFINITY = math.inf
EPSILON = sys.float_info.epsilon
ROUNDING = 4 * EPSILON
"""The relative error of a few additions."""
NOISE = 1e-12
"""The relative error of a longer computation, such as the sum of a path in another order."""
MAX_FLOAT = 1e290


class Sentinel:
    """An object that stands in for a missing value, as None does. Its module must hold it by its name."""

    def __init__(self, name: str, module: str) -> None:
        self.name, self.__module__ = name, module

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name


def less(a: float, b: float, tolerance: float = ROUNDING) -> bool:
    """Is `a` below `b` by more than rounding?

    The allowance stays under one unit, so whole numbers compare exactly even when one of them is a float.
    """
    return a < b and (b == INFINITY or a == -INFINITY or b - a > 0.5 or b - a > tolerance * abs(b))


def clearly_less(a: float, b: float) -> bool:
    """`less`, for two values that were computed in different ways."""
    return less(a, b, NOISE)


def differ(a: float, b: float) -> bool:
    return clearly_less(a, b) or clearly_less(b, a)


def exceeds(a: float, b: float, scale: float) -> bool:
    """Is `a` above `b` by more than the noise of a computation whose numbers reach `scale`?"""
    if isinstance(a, int) and isinstance(b, int):
        return a > b
    return a > b and a - b > NOISE * scale


def path_error(least: float, most: float, moves: int) -> float:
    """How far rounding can take a sum of so many moves, whose running total stays from `least` to `most`.

    The first term is for the moves' own values, and the second for adding them to a total that may be large.
    """
    return NOISE * (most - least) + moves * EPSILON * max(abs(least), abs(most))


def is_real_gain(gain: float, least: float, most: float, moves: int) -> bool:
    """Does a cycle gain more than its `path_error`?"""
    return gain > 0 and (isinstance(gain, int) or gain > path_error(least, most, moves))


def show(value: float) -> str:
    """A value for people: floats lose their rounding noise."""
    if not isinstance(value, float):
        return str(value)
    return f"{value:.{15 if 1e9 <= abs(value) < 1e15 else 12}g}"
