"""The transposition table of `best-score`: what an entry says about another way to its state, and how deep
the table is worth its lookups. Both engines run this code.

An entry holds the cost at which its state was searched, and the f-value that was backed up from that search.
"""

from typing import Protocol

from statesearch.core.values import INFINITY

REVIEW = 1 << 16
"""Expansions between two looks at whether the table pays."""
DEPTHS = 256
"""Expansions are counted for each depth below this. A deeper search keeps its table."""
EVERY_DEPTH = 1 << 40
_LEAST_HITS = 3  # one lookup in so many
_LOOKUP = 20  # quick expansions that take as long as a lookup
_LARGE_SUBTREE = 512  # expansions, beside which a lookup costs nothing


class Counts(Protocol):
    def __getitem__(self, index: int, /) -> int: ...


def shifted(backed_up: float, old_cost: float, cost: float) -> float:
    """The backed-up f-value for a way with another cost, or minus infinity if rounding may have spoilt it."""
    f_value = backed_up + (cost - old_cost)
    is_precise = max(abs(backed_up), abs(old_cost)) <= 4 * max(abs(f_value), abs(cost))
    return f_value if is_precise or abs(backed_up) == INFINITY else -INFINITY


def table_depth(depth: int, expansions: Counts, lookups: int, hits: int) -> int:
    """The depth down to which states are looked up next, from the counts since the last review.

    Where few lookups hit, only the roots of large subtrees are worth one: the fewer, the larger. All the
    expansions below the present `depth` are counted on the level after it.
    """
    if _LEAST_HITS * hits >= lookups or expansions[DEPTHS - 1]:
        return EVERY_DEPTH
    least = min(_LOOKUP * lookups // (hits + 1), _LARGE_SUBTREE)
    level = min(depth + 1, DEPTHS - 1)
    below = expansions[level]
    if level == depth + 1 and below > 2 * least * expansions[depth]:
        return level
    while level and below <= least * expansions[level]:
        level -= 1
        below += expansions[level]
    return level
