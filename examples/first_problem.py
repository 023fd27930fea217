"""The smallest kind of problem: a start, the moves and a goal. Measure 4 litres with jugs of 3 and 5."""

from collections.abc import Iterator

from statesearch import Move, Problem, solve

Litres = tuple[int, int]


class Jugs(Problem[Litres]):
    initial = (0, 0)

    def transitions(self, jugs: Litres) -> Iterator[Move[Litres]]:
        small, large = jugs
        yield Move("fill small", (3, large))
        yield Move("fill large", (small, 5))
        yield Move("empty small", (0, large))
        yield Move("empty large", (small, 0))
        into_large, into_small = min(small, 5 - large), min(large, 3 - small)
        yield Move("pour small into large", (small - into_large, large + into_large))
        yield Move("pour large into small", (small + into_small, large - into_small))

    def is_goal(self, jugs: Litres) -> bool:
        return jugs[1] == 4


if __name__ == "__main__":
    result = solve(Jugs())
    print(result.status, result.value, result.labels)
