"""Parts of `math`, `operator` and `functools`, written in the Python that compiles."""

import math
from typing import Any

from statesearch.compiler.refusals import Unsupported


def gcd_of(numbers: Any) -> int:
    result = 0
    for number in numbers:
        other = abs(number | 0)
        while other:
            result, other = other, result % other
    return result


def lcm_of(numbers: Any) -> int:
    result = 1
    for number in numbers:
        result = abs(result // gcd_of((result, number)) * number) if number | 0 and result else 0
    return result


def complex_quotient(x: float, y: float, u: float, v: float) -> tuple[float, float]:
    """(x + yi) / (u + vi), scaled by the larger part of the divisor, which rounds as Python does."""
    if abs(u) >= abs(v):
        ratio = v / u
        return (x + y * ratio) / (u + v * ratio), (y - x * ratio) / (u + v * ratio)
    ratio = u / v
    return (x * ratio + y) / (u * ratio + v), (y * ratio - x) / (u * ratio + v)


def complex_power(base: complex, exponent: int) -> complex:
    if abs(exponent) > 100:
        raise Unsupported("a complex number is raised to a large power")
    result, left = 1 + 0j, abs(exponent)
    while left:
        if left & 1:
            result *= base
        left >>= 1
        base *= base
    return result if exponent >= 0 else 1 / result


def largest_of(arguments: Any, key: Any = None) -> Any:
    if len(arguments) < 2:
        raise Unsupported("`max` gets fewer than two arguments by `*`; pass it the sequence itself")
    return max(arguments, key=key)


def smallest_of(arguments: Any, key: Any = None) -> Any:
    if len(arguments) < 2:
        raise Unsupported("`min` gets fewer than two arguments by `*`; pass it the sequence itself")
    return min(arguments, key=key)


def isqrt(n: int) -> int:
    root = int(math.sqrt(n))
    return root - 1 if root and root > n // root else root


def product(items: Any, /, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def isinf(x: float) -> bool:
    return abs(x) == math.inf


def square(x: float) -> tuple[float, float]:
    """The square, and what rounding it lost (Dekker's product)."""
    spread = x * 134217729.0
    high = spread - (spread - x)
    low, rounded = x - high, x * x
    return rounded, ((high * high - rounded) + 2.0 * high * low) + low * low


def norm(coordinates: Any) -> float:
    """As in Python, squares are summed with twice the precision and the root is corrected once."""
    total = lost = 0.0
    for coordinate in coordinates:
        x = abs(float(coordinate))
        if x and not 1e-100 < x < 1e100:
            raise Unsupported("a coordinate is too large or too small")
        rounded, rest = square(x)
        larger, smaller = max(total, rounded), min(total, rounded)
        total = larger + smaller
        lost += rest + ((larger - total) + smaller)
    root = math.sqrt(total + lost)
    rounded, rest = square(root)
    return root + ((total - rounded) + (lost - rest)) / (2.0 * root) if root else root


def hypot(*coordinates: float) -> float:
    return norm(coordinates)


def dist(a: Any, b: Any) -> float:
    return norm(float(x) - float(y) for x, y in zip(a, b, strict=True))


def reduce(function: Any, items: Any, *initial: Any) -> Any:
    found = False
    if len(initial) > 1:
        raise TypeError
    if initial:
        found, result = True, initial[0]
    for item in items:
        found, result = True, function(result, item) if found else item
    if not found:
        raise TypeError
    return result


def item_getter(*keys: Any) -> Any:
    if not keys:
        raise TypeError
    return lambda items: items[keys[0]] if len(keys) == 1 else tuple(items[key] for key in keys)


def count_digits(number: int, digit: str) -> int:
    """`bin(number).count(digit)`, for "0" or "1". The 0 of the prefix counts too."""
    ones = number.bit_count()
    return ones if digit == "1" else max(number.bit_length(), 1) - ones + 1
