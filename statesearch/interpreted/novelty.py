"""The table of the atoms and pairs that a search has seen."""

from collections.abc import Hashable
from enum import Enum
from typing import Any

from statesearch.search.contents import members
from statesearch.search.novelty import FIRST_CAPACITY, MOST_PAIRS, NEW_ATOM, NEW_PAIR, NOTHING_NEW


class Novelty:
    def __init__(self) -> None:
        self.capacity = FIRST_CAPACITY
        self.seen: set[tuple[float, int, int]] = set()
        self._numbers: dict[tuple[Hashable, Any], int] = {}

    def forget(self, capacity: int) -> None:
        self.capacity, self.seen, self._numbers = capacity, set(), {}

    def atoms_of(self, state: Any) -> set[int]:
        found: list[tuple[Hashable, Any]] = []
        _gather(state, (), found)
        return {self._numbers.setdefault(atom, len(self._numbers)) for atom in found}

    def rank(self, before: set[int], state: Any, level: float) -> int:
        """How novel the move to a state is, given the atoms of its parent."""
        atoms, seen = self.atoms_of(state), self.seen
        gained, count = atoms - before, len(seen)
        seen.update([(level, atom, atom) for atom in gained])
        rank, count = NEW_ATOM if len(seen) > count else NOTHING_NEW, len(seen)
        if len(gained) * len(atoms) <= MOST_PAIRS:
            seen.update([(level, a, b) if a < b else (level, b, a) for a in gained for b in atoms])
        return min(rank, NEW_PAIR) if len(seen) > count else rank


def _gather(value: Any, place: Hashable, found: list[tuple[Hashable, Any]]) -> None:
    if isinstance(value, int | float | Enum):
        found.append((place, value))
    elif isinstance(value, str | bytes):
        found += [((place, at), letter) for at, letter in enumerate(value)]
    elif isinstance(value, frozenset):
        found += [((place, "member"), member) for member in value]
    elif value is not None:
        if (inside := (value.real, value.imag) if isinstance(value, complex) else members(value)) is None:
            return found.append((place, value))
        for at, item in enumerate(inside):
            _gather(item, (place, at), found)
