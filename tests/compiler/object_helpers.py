"""Classes and functions for the topics of `test_plain_code` on objects, exceptions and scratch space."""

import copy
from contextlib import suppress
from dataclasses import dataclass, field


class Fish:
    fins = 2

    def __init__(self, size, meals=None):
        self.size, self.meals = size, meals or []

    def eat(self, other):
        self.size += other.size
        self.meals.append(other.size)
        return self

    @property
    def worth(self):
        return self.size * self.fins


class Shark(Fish):
    fins = 5

    def __init__(self, size):
        super().__init__(size + 10)
        self.is_hungry = size % 2 == 0


@dataclass
class Crate:
    weight: int
    labels: list = field(default_factory=list)

    def __post_init__(self):
        self.weight = abs(self.weight)


class Tile:
    def __init__(self, rank):
        self.rank = rank

    def __eq__(self, other):
        return self.rank == other.rank if isinstance(other, Tile) else NotImplemented

    def __hash__(self):
        return hash(self.rank)


def shared_after_copying(n):
    fish, row = Fish(n), [n]
    twins = copy.deepcopy({"board": [[fish, None], row, row], "all": [fish]})
    twins["all"][0].eat(Shark(1))
    twins["board"][1].append(7)
    return fish.size, twins["board"][0][0].size, len(twins["board"][2]), len(row)


def shallow(n):
    fish = Fish(n, [1])
    copy.copy(fish).eat(fish)
    return fish.size, tuple(fish.meals)


class Illegal(ValueError):
    pass


def vetted(n):
    if n % 3 == 1:
        raise Illegal(f"not {n}")
    return n


def caught(n):
    steps = []
    try:
        try:
            steps.append((7, 8, 9)[n])
            steps.append(6 // n)
        except IndexError:
            steps.append({4: 1}[n])
        else:
            steps.append(vetted(n))
    except (KeyError, ZeroDivisionError):
        steps.append(-1)
    except ValueError:
        steps.append(-2)
    finally:
        steps.append(0)
    return tuple(steps)


def guarded_items(n):
    for k in range(n):
        with suppress(Illegal, ZeroDivisionError):
            yield vetted(k)


def not_caught_by_the_generator(n):
    total = 0
    try:
        for k in guarded_items(n):
            total += 12 // (3 - k)
    except ZeroDivisionError:
        total += 100
    return total


def as_number(word):
    try:
        return int(word)
    except ValueError:
        return None


latest, VISITED, DEPTHS, QUEUE = 0, [[False] * 3 for _ in range(2)], [0] * 3, []


def through_a_global(n):
    global latest
    latest = n
    latest += 1
    return latest


def through_global_lists(n):
    QUEUE.clear()
    for at in range(6):
        VISITED[at // 3][at % 3] = at < n
        QUEUE.extend([at] * (at > n))
    DEPTHS[n % 3] += 1
    found = sum(map(sum, VISITED)), tuple(QUEUE), tuple(DEPTHS)
    DEPTHS[n % 3] -= 1
    return found
