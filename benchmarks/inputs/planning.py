"""Four classic planning problems, with their moves and goal state and nothing else."""

import random

from statesearch import Problem

TABLE, HAND = -1, -2


class Plain(Problem):
    def is_goal(self, state):
        return state == self.goal


def put(state, i, value):
    return state[:i] + (value,) + state[i + 1 :]


def towers(n, rng):
    on, tops = [TABLE] * n, []
    for b in rng.sample(range(n), n):
        if tops and rng.random() < 0.75:
            on[b] = tops.pop(rng.randrange(len(tops)))
        tops.append(b)
    return tuple(on)


class Blocks(Plain):
    def __init__(self, n: int = 20):
        rng = random.Random(n)
        self.initial, self.goal = towers(n, rng), towers(n, rng)

    def transitions(self, on):
        clear = [b for b in range(len(on)) if b not in on and on[b] != HAND]
        if HAND in on:
            for place in [TABLE] + clear:
                yield ("put", place), put(on, on.index(HAND), place), 1
        else:
            for b in clear:
                yield ("take", b), put(on, b, HAND), 1


class Gripper(Plain):
    def __init__(self, n: int = 42):
        self.initial, self.goal = (0,) * (n + 1), (1,) * (n + 1)

    def transitions(self, s):
        yield ("move", 0), put(s, 0, 1 - s[0]), 1
        for ball in range(1, len(s)):
            if s[ball] >= 2:
                yield ("drop", ball), put(s, ball, s[0]), 1
            elif s[ball] == s[0]:
                for hand in (2, 3):
                    if hand not in s:
                        yield ("pick", ball), put(s, ball, hand), 1


class Logistics(Plain):
    """5 cities of 3 places (the first is the airport), a truck each, 2 planes; vehicles end where they began."""

    def __init__(self, n: int = 15):
        rng, vehicles = random.Random(n), (0, 3, 6, 9, 12, 0, 3)
        self.initial, self.goal = (vehicles + tuple(rng.randrange(15) for _ in range(n)) for _ in range(2))

    def transitions(self, s):
        for v in range(7):
            for place in range(3 * v, 3 * v + 3) if v < 5 else range(0, 15, 3):
                if place != s[v]:
                    yield ("go", v), put(s, v, place), 1
            for p in range(7, len(s)):
                if s[p] == s[v]:
                    yield ("load", p), put(s, p, 15 + v), 1
                elif s[p] == 15 + v:
                    yield ("unload", p), put(s, p, s[v]), 1


class Tiles(Plain):
    def __init__(self, n: int = 5):
        self.n, self.goal = n, tuple(range(n * n))
        rng, state = random.Random(n), self.goal
        for _ in range(20000):
            state = rng.choice([move[1] for move in self.transitions(state)])
        self.initial = state

    def transitions(self, s):
        gap, n = s.index(0), self.n
        for r, c in (
            (gap // n - 1, gap % n),
            (gap // n + 1, gap % n),
            (gap // n, gap % n - 1),
            (gap // n, gap % n + 1),
        ):
            if 0 <= r < n and 0 <= c < n:
                cells = list(s)
                cells[gap], cells[r * n + c] = cells[r * n + c], 0
                yield s[r * n + c], tuple(cells), 1
