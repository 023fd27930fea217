"""Everyday Python gives the same values compiled. Each topic is one program, to spare compilations."""

import pytest

from statesearch import count, load

PROGRAM = """
import bisect, functools, heapq, itertools, math, operator
from collections import Counter, defaultdict, namedtuple
from dataclasses import replace
from object_helpers import *
from plain_helpers import *
from statesearch import define
{setup}
Row = namedtuple("Row", "{fields}")

def row(n):
    w, s, t = WORDS[n], frozenset(range(n, 2 * n)), tuple(range(n))
    return Row(
{expressions}
    )

def successors(rows):
    return [(*rows, row(len(rows)))] if len(rows) < 6 else []

problem = define((), successors=successors, sense="maximize")
"""

TOPICS = {
    "sets": """
        s | {1}, s & {2, 3}, s - {4}, s ^ {3, 9}
        s <= {1, 2, 3}, s < s, s >= {3}, s == set(t), s.isdisjoint(t), s.issubset(range(6)), s.issuperset([4])
        s.union(t, [7]), s.intersection(t + (5,)), s.difference(t), s.symmetric_difference([4])
        frozenset((x % 2, x // 2) for x in s), len({frozenset({x % 2, x % 3}) for x in s})
        tuple(sorted({c.lower() for c in w})), min(s, default=-1), sum(x * x for x in s), len({*t, *s})
        edited_set(n), drained(set(s)), frozenset().union(*(range(x) for x in s))
    """,
    "dicts": """
        edited_dict(n)
        tuple({c: i for i, c in enumerate(w)}.items()), tuple(dict.fromkeys(w)), dict(zip(w, t)).get("a")
        tuple({**ROADS["a"], "c": n}.values()), dict(a=n) == {"a": 2}, tuple(reversed({1: n, 0: 2}))
        frozenset(dict.fromkeys(t).keys() & s), max(d := {"a": n, "b": 3}, key=d.get)
        tuple(SQUARES.get(w[i : i + k], 0) for i in range(4) for k in range(4)), w[-2:] in SQUARES
        {frozenset(t): 1}.get(s, 0), len({Card(x % 2) for x in t})
    """,
    "Counter and defaultdict": """
        grouped(w), defaultdict(lambda: math.inf)[n]
        recounted(w)
        tuple(Counter(w).most_common(2)), Counter(w)["?"], Counter(w).total()
        "".join((Counter(w) - Counter("an")).elements()), Counter("an") <= Counter(w)
    """,
    "constant tables and choices among them": """
        CELLS.get((n, 1)), (n, n - 1) in CELLS, n in PRIMES, 10**12 + 37 + n in PRIMES
        ROADS["abcd"[n % 4]].get("c", 0), (ROADS["a"] if n % 2 else ROADS["b"])["c"]
        (EVEN if n % 2 else ODD)[-1], sum((EVEN, ODD)[n % 2]), n in (PRIMES if n % 2 else {0, 4})
        STEPS[n % 3](n), NAMED_STEPS["ab"[n % 2]](n), tuple(step(n) for step in STEPS)
        (min if n % 2 else max)(n, 3), (operator.add, operator.mul)[n % 2](n, 3)
    """,
    "strings": """
        w[1:], w[::-1], w[-2:], w[::2], w[:n] + "é" + w[n:], "ab" * n
        w < "m", w == "banana", "an" in w, w in WORDS[:2], max(w, "c")
        "-".join(w), "".join(sorted(w)), "".join(reversed(w))
        tuple(w.split()), tuple(w.split(",", 1)), w.partition("a"), w.strip("sz"), w.replace("an", "o", 1)
        w.find("n"), w.rfind("n"), w.count("a"), w.startswith(("s", "b")), w.endswith("a")
        w.upper(), w.lower(), w.isalpha(), w.isdigit(), w.ljust(7, ".")
    """,
    "numbers as text, and bytes": """
        str(n - 3).zfill(4), f"{n:03d}{w}", f"{n:04b}", "{}:{}".format(n, w), ",".join(map(str, t))
        int(str(n * 37)[::-1]), int("1" + "0" * n, 2), sum(map(int, str(n * 991)))
        bytes(t) + b"ab", b"abcdef"[n], b"abcdef"[n:], bytes([n]) * 2, bytes(bytearray(t)).count(1)
    """,
    "recursion": """
        factorial(n), is_even(n), tuple(subsets(t)), region((n, 1))
    """,
    # Each of these takes more than 10**12 calls, unless results are remembered.
    "caches": """
        fibonacci(85 + n), edits(w * 4 + "and some more letters", "bananas and stones"), routes(25 + n)
    """,
    "heapq, bisect and deque": """
        distances("abcd"[n % 4])
        inserted(n), bisect.bisect(ODD, n), bisect.bisect_left(ODD, n), rotated(n)
    """,
    "named tuples, dataclasses and calls": """
        replace(Card(1), rank=n), Point(n).moved(1, 2), Point._make((n, 1)), Point(n)._asdict()["x"]
        Card(n, "h") < Card(3), max(Card(x % 3, c) for x, c in enumerate(w + "a")), min(Card(3), Card(n))
        replace(Hand(), cards=(Card(n),), seen=s), Hand(t) == Hand((0,))
        getattr(Point(n, 2), "x"), getattr(Card(n), "colour", 4), getattr(Point(n, 9), "xy"[n % 2])
        weigh(*Point(n, 1)), weigh(n, *t), weigh(**{"a": n, "scale": 2}), functools.partial(weigh, 1)(n)
    """,
    "match, and tuples of different shapes": """
        performed(ACTIONS[n]), tuple(performed(a) for a in [("fill", n), ("pour", n, 2), ("wait",)])
        tuple(classified(x) for x in (Point(n, 4), Card(n), w, None, Way.UP))
        ACTIONS[n], len(ACTIONS[n]), ACTIONS[n][0], ACTIONS[n][1:], ("fill", n) in ACTIONS
        tuple([("fill", i) for i in t] + [("pour", i, j) for i in t for j in t if i < j])
    """,
    "ordinary classes and copies": """
        Fish(n).eat(Shark(n)).worth, Shark(n).worth, (Fish(1), Shark(2))[n % 2].fins, Shark(n).is_hungry
        Crate(-n) == Crate(n), Crate(n, [1]) == Crate(n), replace(Crate(1), weight=-n).weight
        Tile(n) in [Tile(2), 3], len({Tile(n), Tile(1), Tile(n % 2)}), hasattr(Fish(n), "is_hungry")
        shared_after_copying(n), shallow(n), Fish(n) == Fish(n)
    """,
    "exceptions and scratch space": """
        caught(n), not_caught_by_the_generator(n), as_number(("12", "x1", "")[n % 3])
        through_a_global(n), through_global_lists(n)
    """,
    "enums": """
        Size(n % 3 + 1), Size.SMALL + n, Size(n % 3 + 1) > Size.SMALL, ODD[Size(n % 3 + 1)], sum(Size)
        Door(n) | Door.RED, Door(n) & ~Door.GREEN, Door.BLUE in Door(n), bool(Door(n)), tuple(Door(n))
        (c := list(Colour)[n % 3]), c == "red", c.upper(), f"{c}!", Colour(("red", "blue")[n % 2])
        list(Way)[n % 3].value, list(Way)[n % 3].name, Way[("UP", "LEFT")[n % 2]] is Way.UP
    """,
    "wide ints and complex numbers": """
        (1 << 100 * n) | 5, ((1 << 511) >> 90 * n).bit_length(), ((1 << 100 * n) - 1).bit_count()
        (m := 6 << 80 * n) & -m, ~m & (1 << 400) - 1, m % 1000, m // 7, bin(m).count("1"), m > 1 << 200
        complex(n, 1) * 1j, abs(complex(3 * n, 4 * n)), (n + 2j).conjugate(), (n + 2j).real, 1j**n
        (n + 1j) in {1 + 1j, 2 + 1j}, {1j: "a", -1j: "b"}.get(1j**n)
    """,
}


def assert_same_values(tmp_path, block, setup=""):
    """The last state holds every value for n = 0 to 5, decoded from the bytes that compiled code wrote."""
    lines = [line.strip() for line in block.strip().splitlines()]
    fields, expressions = (
        " ".join(f"line{at}" for at in range(len(lines))),
        "\n".join(f"        ({line},)," for line in lines),
    )
    path = tmp_path / "expressions.py"
    path.write_text(PROGRAM.format(setup=setup, fields=fields, expressions=expressions), encoding="utf-8")
    problem = load(path)
    python, compiled = (
        count(problem, engine=engine, time_limit=60).farthest for engine in ("python", "compiled")
    )
    assert len(python) == 6
    assert compiled == python


@pytest.mark.parametrize("topic", TOPICS)
def test_expressions(tmp_path, topic):
    assert_same_values(tmp_path, TOPICS[topic])


def test_numpy_tables(tmp_path):
    pytest.importorskip("numpy")
    setup = (
        "import numpy as np\n"
        "GRID, REAL = np.arange(12).reshape(3, 4), np.array([0.5, 1.5, 2.5])\n"
        "WALL, SMALL, MARKS = GRID % 3 == 0, GRID.astype(np.uint8), np.array([list('ab'), list('cd')])\n"
        "TURNED = GRID.T[::-1]"
    )
    block = """
        int(GRID[n % 3, 1]), int(GRID[n % 3][-1]), int(TURNED[n % 4, 1]), int(SMALL[1, n % 4]) - 9
        float(REAL[n % 3]) * 2, bool(WALL[n % 3, 0]), MARKS[n % 2, 1] == "b", min(np.inf, n)
        GRID.shape[1], len(GRID), int(sum(GRID[n % 3])), tuple(int(x) for x in GRID[n % 3])
    """
    assert_same_values(tmp_path, block, setup)
