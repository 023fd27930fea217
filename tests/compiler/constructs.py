"""Small rules, one for each piece of Python that compiles. Each takes a copy of the state and changes it."""

import enum
import functools
import math
from collections import deque
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise, permutations, product
from typing import NamedTuple

from statesearch import Move, Problem, Record

LIMIT = 7
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0), (2, 2))
NAMES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1)}
WEIGHTS = [0.5, 1.25, -2.0]


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Point(NamedTuple):
    row: int
    column: int = 3

    def flipped(self):
        return Point(self.column, self.row)


@dataclass(frozen=True)
class Item:
    weight: int
    worth: float


class Sample(Record):
    a: int
    b: int
    flag: bool
    ratio: float
    cells: list[int]
    grid: list[list[int]]
    pair: tuple[int, int]
    letters: list[str]
    last: int | None

    def total(self):
        return sum(self.cells)

    @property
    def corner(self):
        return self.grid[0][0]


def clamp(value, low=-50, *, high=50):
    return max(low, min(value, high))


@functools.cache
def triangle(n):
    return n * (n + 1) // 2


class Base(Problem):
    def scale(self, x):
        return x + 1

    def twice(self, x):
        return self.scale(self.scale(x))


class Constructs(Base):
    sense = "maximize"
    max_depth = 1

    def __init__(self, rules, a, b, cells):
        self.rules = tuple(getattr(self, rule) for rule in rules)
        grid = [cells[:2], cells[2:4], cells[3:]]
        self.initial = Sample(a, b, a > b, 0.5, cells, grid, (a, b), list("ab#"), None)
        self.table = [[3, 1, 4], [1, 5, 9]]
        self.ragged = [[], [1], [2, 3, 4]]
        self.items = [Item(2, 1.5), Item(3, 4.0)]
        self.squares = {n: n * n for n in range(-20, 20)}
        self.walls = frozenset(product(range(-3, 3), (0, 2)))
        self.rows = ["#.a", "B#"]
        self.mode = "fast"
        self.goal = self.initial.copy()

    def transitions(self, state):
        for rule in self.rules:
            after = state.copy()
            value = rule(after, state.a, state.b)
            yield Move(f"{state.a}!", after, value or 0)

    def scale(self, x):
        return super().scale(x) * 2

    def around(self, x):
        yield x - 1
        yield from (x + d for d in range(2))
        if x > 0:
            return
        yield 9

    def rule_arithmetic(self, s, a, b):
        s.a, s.b = a * b - (a + b) + -a, a // (b or 3) + a % (b or -3) + a // 4 + a % 8 + a % -5
        s.cells[0], s.cells[1] = divmod(a, 7)
        return a**2 + pow(b, 3) + pow(a, 5) % 11 + abs(a) + triangle(b)

    def rule_bits(self, s, a, b):
        s.a = (a & b) | (a ^ ~b) << 3 >> 1
        s.b = (1 << abs(b) % 40).bit_length() + a.bit_count() + (a >> 70) + (0 << 90)
        s.flag = s.flag ^ (a < 0) | False

    def rule_floats(self, s, a, b):
        s.ratio = a / (b or 1) + a * 0.1 + a // 2.5 + a % -1.5 + math.sqrt(abs(a)) + abs(a) ** 0.5
        s.a, s.b = int(a / 3) + round(a / 2), math.floor(b / 4) + math.ceil(b / 4)
        return sum(w * a for w in WEIGHTS) + math.hypot(a, b) + min(math.inf, b)

    def rule_int_becomes_float(self, s, a, b):
        total = 0
        for cell in s.cells:
            total += cell / 2 if cell > 0 else cell
        s.a = total
        return total

    def rule_math(self, s, a, b):
        return math.gcd(a, b) + math.lcm(a, b) + math.isqrt(abs(a)) + math.prod(c % 3 for c in s.cells)

    def rule_comparisons(self, s, a, b):
        s.flag = a < b <= LIMIT != a and not b
        s.a = (a and b) + (a or b) + (a if a > b else -b) + ((a, b) < (b, a)) + (s.pair == (a, b))
        s.b = (s.cells == s.cells[::-1]) + 2 * (s.cells < [a, b]) + 4 * (s.grid[0] != s.cells[:2])
        return (s == self.goal) + (s.cells == tuple(s.cells)) + (self.goal.grid == s.grid)

    def rule_membership(self, s, a, b):
        found = [a in s.cells, b not in (1, 2, 3), a in {0, 5}, a in range(-3, b), (a, b) in STEPS]
        found += [(a, 2) in self.walls, a in self.squares, b in range(0, 20, 3), [a, b] in s.grid]
        return sum(hit << n for n, hit in enumerate(found))

    def rule_loops(self, s, a, b):
        total = 0
        for i in range(a, b, 3):
            if i % 2:
                continue
            total += i
        for i in range(b, a, -2):
            if i == 4:
                break
            total -= i
        else:
            total += 1000
        while (a := a // 2) > 0:
            total += a
        return total

    def rule_iteration(self, s, a, b):
        for i, (x, y) in enumerate(zip(s.cells[1:], reversed(s.cells[:-1]), strict=True), 1):
            s.a += i * x - y
        for down, right in STEPS:
            s.b += down * a + right
        for x, y in pairwise(s.cells):
            s.b += x > y
        return sum(n * x for n, x in enumerate(self.around(a))) + sum(map(abs, filter(None, s.cells)))

    def rule_reductions(self, s, a, b):
        s.flag = any(c > a for c in s.cells) and all(c != b for row in s.grid for c in row if c)
        s.a = min(s.cells) + max(c * c for c in s.cells) + max((c for c in s.cells if c > a), default=-1)
        s.b = min(s.cells, key=lambda c: abs(c - a)) + next((c for c in s.cells if c < b), 99)
        s.pair = max((c, i) for i, c in enumerate(s.cells))
        return max(a, b, 3) + len(s.grid) + len(s.grid[0]) + s.total() + s.corner

    def rule_swaps(self, s, a, b):
        s.cells[a % 5], s.cells[b % 5] = s.cells[b % 5], s.cells[a % 5]
        s.grid[a % 3][b % 2], s.a = s.a, s.grid[a % 3][b % 2]
        s.cells[-1] += s.cells[a % 5 - 5]
        s.pair = s.pair[::-1]

    def rule_row_swap(self, s, a, b):
        s.grid[0], s.grid[a % 3] = s.grid[a % 3], s.grid[0]

    def rule_replaced_list_lives_on(self, s, a, b):
        old, row = s.cells, s.grid[1]
        s.cells = [a] * 5
        s.grid[1] = s.grid[0]
        s.grid[0][0] = row[0] + 1
        old[0] += 1
        return sum(old) + sum(row)

    def rule_whole_list(self, s, a, b):
        s.cells = [c + a for c in s.cells]
        s.grid = [[a, b] for _ in range(3)]

    def rule_field_methods(self, s, a, b):
        s.cells.sort(reverse=s.flag)
        s.cells[1:3] = s.cells[3:]
        s.grid[0].reverse()
        return s.cells.count(a) + s.cells.index(s.cells[3])

    def rule_field_resized_and_restored(self, s, a, b):
        s.cells.insert(a, s.cells.pop(b % 5))
        s.cells += [1]
        del s.cells[0]
        s.grid.reverse()
        s.grid.sort()

    def rule_scratch_lists(self, s, a, b):
        seen = [False] * 9
        seen[a % 9] = True
        rows = [[0] * 2] * 2
        rows[0][1] = b
        fresh = [[r * c for c in range(3)] for r in range(2)]
        stack = []
        for cell in s.cells * 5:
            if stack and stack[-1] > cell:
                stack.pop()
            stack.append(cell)
        alias = stack
        alias.extend(alias)
        alias.remove(alias[0])
        return seen.index(True) + rows[1][1] + fresh[1][2] + len(stack) + sum(stack[::2])

    def rule_slices(self, s, a, b):
        cells = list(s.cells)
        picked = cells[a:b] + cells[b:a:-1] + cells[:: (a or 1)] + cells[-a:]
        cells[a:b] = [7, 7]
        del cells[:1]
        first, *middle, last = [*picked, 1, *cells, 2]
        return first + last + sum(i * x for i, x in enumerate(middle))

    def rule_sorting(self, s, a, b):
        pairs = sorted((c % 3, -c) for c in s.cells)
        s.cells[:] = sorted(s.cells, key=lambda c: (c - a) % 4, reverse=True)
        s.pair = pairs[1]

    def rule_queue(self, s, a, b):
        queue, seen = deque([(a % 6, 0)]), [False] * 6
        while queue:
            at, depth = queue.popleft()
            if not seen[at]:
                seen[at] = True
                s.a += depth * at
                queue.extend([((at + b) % 6, depth + 1), (at * 2 % 6, depth + 1)])

    def rule_growing_tuple(self, s, a, b):
        path = ()
        for cell in s.cells:
            if cell > a:
                path += (cell,)
        return len(path) + sum(path)

    def rule_helpers(self, s, a, b):
        total = 0

        def add(x, times=2):
            nonlocal total
            total += x * times

        for step in (self.scale, self.twice, clamp):
            add(step(a))
        add(clamp(b * 9, high=20), times=b)
        return total

    def rule_tables(self, s, a, b):
        item = self.items[a % 2]
        s.a = self.table[a % 2][b % 3] + sum(self.ragged[b % 3]) + item.weight + self.squares.get(a, -1)
        for name, (down, right) in NAMES.items():
            s.b += down - right if name != "up" else len(name)
        return item.worth + NAMES["left"][1] + {1: 5, 2: 6}.get(b, 0) + (self.mode == "fast")

    def rule_characters(self, s, a, b):
        letter = self.rows[a % 2][b % 2]
        s.letters[a % 3] = letter.lower() if letter.isupper() else chr(ord(letter) + 1)
        return (
            (letter in "#.")
            + s.letters.count("#")
            + "abc".index("c")
            + sum(c == "#" for c in self.rows[b % 2])
        )

    def rule_optional(self, s, a, b):
        best = None
        for cell in s.cells:
            if cell > a and (best is None or cell < best):
                best = cell
        s.last = best
        return -1 if s.last is None else s.last + (best or 4)

    def rule_named_tuples(self, s, a, b):
        point = Point(a).flipped()
        colour = Colour.RED
        s.pair = (point.row, point[1])
        return Item(a, 2.0).weight + (colour is Colour.BLUE) + (colour == Colour.RED) + (point == (3, b))

    def rule_one_name_two_types(self, s, a, b):
        row = s.grid[0]
        total = sum(row)
        row = b
        return total + row

    def rule_row_that_may_be_none_is_copied(self, s, a, b):
        row = [a, b] if a > -99 else None
        s.grid[0] = row
        s.cells = s.cells[::-1] if row else None
        row[0] += 1
        s.grid.reverse()
        twin = s.copy()
        twin.grid[2][1] += 1

    def rule_rows_added_to_an_empty_field(self, s, a, b):
        row, s.grid = [a, b], []
        for _ in range(3):
            s.grid.append(row)
            row[0] += 1

    def rule_large_quotient(self, s, a, b):
        number = 2**52 + 2 * abs(a) + 1 if a > -99 else 0.5
        s.ratio = number // 1 % 10 + 1e300 // 7

    def rule_itertools(self, s, a, b):
        for i, (x, y) in enumerate(pairwise(s.cells)):
            s.cells[i + 1] = x - y
        for x, y in product(s.grid[0], s.grid[1]):
            s.grid[1][1] += x * y
        s.a = sum(n * sum(accumulate(p)) for n, p in enumerate(permutations(s.cells[:4], a % 6)))
        s.b = sum(n * sum(c) for n, c in enumerate(combinations(s.cells, b % 7)))
        return math.hypot(a / 7, b / 3) + math.dist(s.pair, (0.1, 2)) + bin(a).count("0")

    def rule_sets(self, s, a, b):
        seen = alias = {1, 2}
        seen |= {c % 4 for c in s.cells}
        seen.discard(a)
        s.a = sum(n * c for n, c in enumerate(sorted(alias ^ {a, b})))
        return len(seen & {0, 1}) + 4 * (seen >= {b}) + 8 * bool(s.cells and a > b)

    def rule_wide_values(self, s, a, b):
        s.a, s.cells[2], s.grid[1][1] = a * 1000, b << 33, a * 100_000
        return a << 40


RULES = [name for name in vars(Constructs) if name.startswith("rule_")]
