"""A problem that compiles, with params and a bound: sort a stack of pancakes by flipping its top.

statesearch run examples/pancakes.py --set "stack=[3, 1, 4, 2]"
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from statesearch import Move, Problem, Record, solutions


class Stack(Record):
    sizes: list[int]  # from the top down


class Pancakes(Problem[Stack]):
    def __init__(self, stack: Sequence[int] = (9, 4, 11, 2, 7, 12, 5, 1, 10, 3, 8, 6)) -> None:
        if sorted(stack) != list(range(1, len(stack) + 1)):
            raise ValueError(f"stack must hold each size from 1 to {len(stack)} once")
        self.initial = Stack(list(stack))

    def transitions(self, stack: Stack) -> Iterator[Move[Stack]]:
        for count in range(2, len(stack.sizes) + 1):
            after = stack.copy()
            after.sizes[:count] = reversed(stack.sizes[:count])
            yield Move(f"flip {count}", after)

    def is_goal(self, stack: Stack) -> bool:
        return all(above < below for above, below in pairwise(stack.sizes))

    def bound(self, stack: Stack) -> int:
        """Neighbours that are not next in size must be parted, and a flip parts only one pair."""
        return sum(abs(above - below) > 1 for above, below in pairwise(stack.sizes))


if __name__ == "__main__":
    for result in solutions(Pancakes(), strategy="beam"):
        print(result.status, result.value)
