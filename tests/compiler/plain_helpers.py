"""Classes, tables and functions for the expressions of `test_plain_code`."""

import bisect
import heapq
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum, Flag, IntEnum, StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int = 0

    def moved(self, dx, dy):
        return self._replace(x=self.x + dx, y=self.y + dy)


@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str = "s"


@dataclass(frozen=True, slots=True)
class Hand:
    cards: tuple = ()
    seen: frozenset = field(default_factory=frozenset)


class Way(Enum):
    UP = (-1, 0)
    DOWN = (1, 0)
    LEFT = (0, -1)


class Size(IntEnum):
    SMALL = 1
    MEDIUM = 2
    LARGE = 3


class Door(Flag):
    RED = auto()
    GREEN = auto()
    BLUE = auto()


class Colour(StrEnum):
    RED = auto()
    GREEN = auto()
    BLUE = auto()


WORDS = ("stone", "", "a b  c", "Level", "x1,y22,,z", "banana")
SQUARES = {"an": 1, "na": 2, "ba": 3, "st": 4, "ne": 5, "to": 6}
ROADS = {"a": {"b": 1, "c": 4}, "b": {"c": 2, "d": 7}, "c": {"d": 1}, "d": {}}
CELLS = {(r, c): r * c for r in range(4) for c in range(4) if r != c}
PRIMES = frozenset({2, 3, 5, 7, 10**12 + 39})
EVEN, ODD = [0, 2, 4], [1, 3, 5, 7]
ACTIONS = [("fill", 1), ("pour", 0, 2), ("wait",), ("pour", 1, 1), ("fill", 0), ("say", "hi")]


def double(n):
    return 2 * n


def square(n):
    return n * n


STEPS, NAMED_STEPS = [double, square, lambda n: -n], {"a": double, "b": square}


def weigh(a, b=2, *more, scale=1):
    return (a + 10 * b + sum(more)) * scale


def edited_set(n):
    items = set(range(n))
    items.add(9)
    items.discard(1)
    items.remove(9)
    items.update([n, 20], (21,))
    items -= {0}
    items ^= {2, 30}
    items &= set(range(25))
    items.difference_update([21])
    return frozenset(items)


def drained(items):
    total = 0
    while items:
        total += items.pop()
    return total


def edited_dict(n):
    table = {k: k * k for k in range(n + 2)}
    del table[0]
    table[0] = table.pop(1) + table.pop(99, 5)
    table.setdefault(3, -1)
    table.update({7: n})
    table |= {8: 1}
    table[7] += 1
    return table.popitem(), tuple(table.items())


def grouped(word):
    places, totals = defaultdict(list), defaultdict(int)
    for at, letter in enumerate(word):
        places[letter].append(at)
        totals[at % 2] += ord(letter)
    return (
        tuple((letter, tuple(found)) for letter, found in places.items()),
        totals[0],
        totals[5],
        len(totals),
    )


def recounted(word):
    counts = Counter(word)
    counts["z"] += 2
    counts.update("an")
    counts.subtract("b")
    return tuple(counts.items())


def distances(start):
    found, heap = {}, [(0, start)]
    while heap:
        distance, town = heapq.heappop(heap)
        if town not in found:
            found[town] = distance
            for to, length in ROADS[town].items():
                heapq.heappush(heap, (distance + length, to))
    return tuple(found.items())


def inserted(n):
    items = [1, 3, 3, 8]
    bisect.insort(items, n)
    return tuple(items)


def rotated(n):
    items = deque(range(5))
    items.rotate(n)
    items.appendleft(items.pop())
    return tuple(items)


def factorial(n):
    return n * factorial(n - 1) if n else 1


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def subsets(items):
    if not items:
        yield ()
        return
    for rest in subsets(items[1:]):
        yield rest
        yield (items[0], *rest)


def region(start):
    seen = set()

    def visit(r, c):
        if (r, c) in CELLS and (r, c) not in seen:
            seen.add((r, c))
            for dr, dc in (0, 1), (1, 0), (0, -1), (-1, 0):
                visit(r + dr, c + dc)

    visit(*start)
    return frozenset(seen)


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@lru_cache(maxsize=1000)
def edits(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))


def routes(n):
    @cache
    def to(r, c):
        return to(r - 1, c) + to(r, c - 1) if r and c else 1

    return to(n, n)


def performed(action):
    match action:
        case ("fill", jug):
            return jug
        case ("pour", a, b) if a != b:
            return 10 * a + b
        case ("wait" | "say", *rest):
            return 100 + len(rest)
    return -1


def classified(thing):
    match thing:
        case Point(0, y):
            return y
        case Point(x=x):
            return 10 * x
        case Card(rank=1 | 2 as rank, suit="s"):
            return -rank
        case Card():
            return -9
        case str() | None:
            return 7
        case [first, *_, last]:
            return first + last
        case Way.UP:
            return 55
    return 0
