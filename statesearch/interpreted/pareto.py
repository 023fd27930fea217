"""Pareto fronts, for when no one way to a state is simply the best: under a depth limit, or with `dominance`.

A node *covers* another that it makes needless. A tie needs care, because the future of the dominating state
may run through the dominated one, as when waiting is free. So after a move that costs nothing, a node yields
a tie only to one that is at least as deep. If it meets its own state higher up instead, it becomes a
tie-breaker: it and what follows for free are searched once more, and yield ties only to tie-breakers of the
same state. Every chain of yielding then ends, at a node that is searched.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from statesearch.core.values import clearly_less
from statesearch.search.loops import Node
from statesearch.search.resources import Amounts, no_worse
from statesearch.search.rules import Rules


class Claim(NamedTuple):
    node: Node
    core: Hashable
    amounts: Amounts


class ParetoFronts:
    def __init__(self, rules: Rules, ignores_cost: bool = False) -> None:
        self.rules, self.ignores_cost = rules, ignores_cost
        self.dominates, self.depth_matters = rules.resources is not None, rules.max_depth is not None
        self._claims: dict[Hashable, list[Claim]] = {}
        self.added = 0

    def clear(self) -> None:
        self._claims, self.added = {}, 0

    def keep_open(self) -> None:
        still_open = (
            (core, [c for c in claims if not c.node.closed]) for core, claims in self._claims.items()
        )
        self._claims = {core: claims for core, claims in still_open if claims}

    def least_costs(self) -> dict[Any, float]:
        return {core: min(claim.node.cost for claim in claims) for core, claims in self._claims.items()}

    def claim(self, node: Node) -> Claim:
        if not self.dominates:
            return Claim(node, node.state, ())
        if node.parent is not None and node.parent.breaks_ties and self._is_free(node):
            node.breaks_ties = True
        return Claim(node, *self.rules.split(node.state))

    def of(self, claim: Claim) -> Sequence[Claim]:
        return self._claims.get(claim.core, ())

    def coverer(self, claim: Claim) -> Claim | None:
        """If there is none, the node may have become a tie-breaker."""
        front, is_free = self.of(claim), self.dominates and self._is_free(claim.node)
        for member in front:
            if self._covers(member, claim, is_free):
                return member
        if is_free and any(r.amounts == claim.amounts and self._covers(r, claim, False) for r in front):
            claim.node.breaks_ties = True
        return None

    def add(self, claim: Claim) -> list[Claim]:
        """Returns those that it covers, which leave the table."""
        kept, covered = [claim], list[Claim]()
        for member in self.of(claim):
            (covered if self._covers(claim, member, True) else kept).append(member)
        self._claims[claim.core] = kept
        self.added += 1
        return covered

    def _is_free(self, node: Node) -> bool:
        """Could the move to it be part of a cycle that costs nothing?"""
        parent = node.parent
        return self.ignores_cost or self.rules.sign < 0 or parent is None or parent.cost >= node.cost

    def _covers(self, ours: Claim, theirs: Claim, is_free: bool) -> bool:
        a, b = ours.node, theirs.node
        if (not self.ignores_cost and b.cost < a.cost) or (self.depth_matters and a.depth > b.depth):
            return False
        if not self.dominates:
            return True
        if not no_worse(ours.amounts, theirs.amounts):
            return False
        if not is_free or (not self.ignores_cost and clearly_less(a.cost, b.cost)):
            return True
        if b.breaks_ties:
            return a.breaks_ties and ours.amounts == theirs.amounts
        return a.breaks_ties or a.depth >= b.depth
