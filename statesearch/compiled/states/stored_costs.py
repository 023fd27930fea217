"""A store as a mapping from its states to their costs."""

from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from itertools import chain
from typing import Any

from statesearch.compiled.costs import from_key
from statesearch.compiled.program import Program
from statesearch.compiled.states.store import StoreHost
from statesearch.compiler.machine import Bytes, Words
from statesearch.core.views import Items, Values

_PIECE_BYTES = 1 << 18


class StoredCosts(Mapping[Any, float]):
    """It reads the memory where it lies."""

    def __init__(self, store: StoreHost, program: Program) -> None:
        self._store, self._floats, self._size = store, program.floats, len(program.root)

    def __len__(self) -> int:
        return self._store.store.count

    def __getitem__(self, state: Any) -> float:
        if (node := self._store.node_of(state)) < 0:
            raise KeyError(state)
        return from_key(self._store.cost_of(node), self._floats)

    def _pieces(self) -> Iterator[tuple[bytes, Sequence[float]]]:
        most = _PIECE_BYTES // self._size + 1
        states, costs = Bytes.new(most * self._size), Words.new(most)
        for first in range(0, len(self), most):
            count = min(most, len(self) - first)
            self._store.routines["export"](self._store.store, first, first + count, states, costs)
            keys = memoryview(Bytes.at(costs).read(8 * count)).cast("q")
            yield (
                states.read(count * self._size),
                [from_key(key, True) for key in keys] if self._floats else keys,
            )

    def __iter__(self) -> Iterator[Any]:
        unpack, size = self._store.layout.unpack, self._size
        return (
            unpack(data[at : at + size]) for data, _ in self._pieces() for at in range(0, len(data), size)
        )

    def values(self) -> ValuesView[float]:
        return Values(self, lambda: chain.from_iterable(costs for _, costs in self._pieces()))

    def items(self) -> ItemsView[Any, float]:
        return Items(self)
