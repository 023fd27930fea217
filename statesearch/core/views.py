"""Views of a mapping whose lookups are slow, which go through it without any."""

from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from typing import Any


class Values(ValuesView[float]):
    def __init__(self, mapping: Mapping[Any, float], each: Callable[[], Iterator[float]]) -> None:
        super().__init__(mapping)
        self._each = each

    def __iter__(self) -> Iterator[float]:
        return self._each()


class Items(ItemsView[Any, float]):
    _mapping: Mapping[Any, float]

    def __iter__(self) -> Iterator[tuple[Any, float]]:
        return zip(self._mapping, self._mapping.values(), strict=True)
