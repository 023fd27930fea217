"""Paths that mean the same in every process.

Rules that loop over a set make their moves in an order that depends on the process. So a path travels as
*ranks*: the places of its moves when each state's moves are sorted by where they lead.
"""

from collections.abc import Sequence, Set
from enum import Enum
from typing import Any

from statesearch.core.snapshot import attributes
from statesearch.search.contents import members
from statesearch.search.rules import Fault, Rules


def _sort_key(value: Any, depth: int = 24) -> tuple[int, Any]:
    """By contents, which are the same in every process. A cached hash is not."""
    if value is None or not depth or callable(value):
        return 4, value is None
    if isinstance(value, int | float | complex):
        return 0, (value.real, value.imag)
    if isinstance(value, str | bytes | Enum):
        return 1, value[:] if isinstance(value, str) else repr(value)
    if isinstance(value, dict):
        return 2, sorted(_sort_key(item, depth - 1) for item in value.items())
    if members(value) is None:
        depth = min(depth, 8)  # it may link to its history, or to the whole problem
    inside = members(value) or [
        held for name, held in sorted(attributes(value).items()) if "hash" not in name
    ]
    keys = [_sort_key(item, depth - 1) for item in inside]
    return (2, sorted(keys)) if isinstance(value, Set) else (3, keys)


class _Node:
    def __init__(self, state: Any) -> None:
        self.state, self.children, self.by_rank = state, list[_Node](), list[int]()


class Numbering:
    """Converts between move indices and ranks. It expands each node once, however many paths it is on."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._root = rules, _Node(rules.root)

    def _expand(self, node: _Node) -> None:
        moves = self.rules.children(node.state)
        node.children = [_Node(move[1]) for move in moves]
        node.by_rank = sorted(range(len(moves)), key=lambda at: (moves[at][2], _sort_key(moves[at][1])))

    def _walk(self, numbers: Sequence[int], are_ranks: bool) -> tuple[list[int], list[int]]:
        node, indices, ranks = self._root, list[int](), list[int]()
        for number in numbers:
            try:
                if not node.children:
                    self._expand(node)
                if number >= len(node.children):
                    raise Fault("the rules make different moves in different processes", node.state)
            except Fault as fault:
                fault.indices = indices
                raise
            indices.append(node.by_rank[number] if are_ranks else number)
            ranks.append(number if are_ranks else node.by_rank.index(number))
            node = node.children[indices[-1]]
        return indices, ranks

    def ranks(self, indices: Sequence[int]) -> list[int]:
        return self._walk(indices, are_ranks=False)[1]

    def indices(self, ranks: Sequence[int]) -> list[int]:
        return self._walk(ranks, are_ranks=True)[0]
