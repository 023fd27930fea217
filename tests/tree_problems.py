"""Small problems for the tests of trees and replays."""

from itertools import pairwise

from statesearch import Cell, Move, Picture, Problem

AWKWARD = (
    "a:b",
    "node",
    "graph",
    "edge",
    "<b>bold</b>",
    'say "hi"',
    "back\\slash\\",
    "\\N \\G \\n \\l \\E",
    "&amp; &lt; &nope;",
    "a & b > c",
    'charset="none"',
    "</script><!--",
    "<img src=x onerror=x()>",
    "[red]x[/red] $data",
    "한글 ↘",
)


class Edges(Problem):
    """A graph from `(from, to, value)`. `calls` lists the states whose moves were asked for."""

    def __init__(self, edges, start="S", goals=("G",), maximize=False):
        self.edges, self.initial, self.goals, self.calls = edges, start, goals, []
        self.sense = "maximize" if maximize else "minimize"

    def transitions(self, state):
        self.calls.append(state)
        return [Move(f"{b}", b, value) for a, b, value in self.edges if a == state]

    def is_goal(self, state):
        return state in self.goals


def through(texts):
    """A path whose states and moves are these texts."""
    return Edges([(a, b, 1) for a, b in pairwise(["S", *texts])], goals=texts[-1:])


class Awkward(Problem):
    """Awkward text in every label, cell and caption."""

    initial = 0

    def transitions(self, state):
        if state < len(AWKWARD):
            yield Move(AWKWARD[state], state + 1)

    def is_goal(self, state):
        return state == len(AWKWARD)

    def picture(self, state):
        return Picture([["<i>", "&\\N"], [Cell("", fill="dark")], []], caption=AWKWARD[state - 1])


class Chain(Problem):
    initial = 0

    def __init__(self, length):
        self.length = length

    def transitions(self, state):
        yield Move("next", state + 1)

    def is_goal(self, state):
        return state == self.length


class Star(Chain):
    def transitions(self, state):
        return [Move(f"to {leaf}", leaf) for leaf in range(1, self.length + 1)] if state == 0 else []


class Mirror(Problem):
    """A walk on a line, from -1 to either end. The two halves are alike."""

    initial = -1
    canonical = staticmethod(abs)

    def __init__(self, end=4):
        self.end = end

    def transitions(self, state):
        for step in (-2, -1, 1, 2):
            if abs(state + step) <= self.end:
                yield Move(step, state + step, 2 * abs(step) - 1)

    def is_goal(self, state):
        return abs(state) == self.end

    def bound(self, state):
        return self.end - abs(state)


class Field(Problem):
    """A walk to the far corner of an open square."""

    def __init__(self, side: int, start: int = 0):
        self.side, self.initial, self.grass = side, (start, start), Cell(".", fill="green")

    def transitions(self, state):
        for name, down, right in (("R", 0, 1), ("D", 1, 0), ("L", 0, -1), ("U", -1, 0)):
            if 0 <= state[0] + down < self.side and 0 <= state[1] + right < self.side:
                yield Move(name, (state[0] + down, state[1] + right))

    def is_goal(self, state):
        return state == (self.side - 1, self.side - 1)

    def picture(self, state):
        rows = [[self.grass] * self.side for _ in range(self.side)]
        rows[state[0]][state[1]] = Cell("@", fill="red")
        return Picture(rows)
