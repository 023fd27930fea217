"""Pareto fronts in a store, as `interpreted.pareto` explains them. Each is a chain, newest first."""

from __future__ import annotations

from typing import NamedTuple

from statesearch.compiled.loops.kernel import Kernel
from statesearch.compiled.states.store_kernel import BREAKS_TIES, NO_NODE, Store
from statesearch.compiler.machine import Words

COVERED, CARELESS, MUST_TAKE_CARE = range(3)


class Claim(NamedTuple):
    key: Words
    cost: int
    depth: int
    breaks_ties: bool


def claim_of(store: Store, node: int) -> Claim:
    depth = store.node(node).depth
    return Claim(store.key_of(node), store.cost_of(node), depth & ~BREAKS_TIES, depth >= BREAKS_TIES)


class ParetoKernel(Kernel):
    ignores_cost: bool

    def is_free(self, cost_before: int, cost: int) -> bool:
        """Could this move be part of a cycle that costs nothing?"""
        return self.ignores_cost or self.sign < 0 or cost_before >= cost

    def standing(self, store: Store, head: int, claim: Claim, is_free: bool) -> int:
        """What becomes of a node in the front that starts at `head`, which is what `find` gave."""
        member, breaks_ties = head & NO_NODE, claim.breaks_ties
        while member != NO_NODE:
            theirs = claim_of(store, member)
            if self._is_no_worse(store, theirs, claim):
                if not is_free or self._wins_tie(store, theirs, claim):
                    return COVERED
                breaks_ties = breaks_ties or store.same(theirs.key, claim.key)
            member = store.node(member).older
        return MUST_TAKE_CARE if breaks_ties else CARELESS

    def enter(self, store: Store, claim: Claim, slot: int, head: int, hashed: int) -> int:
        """Store a node, and close those that it covers. Returns its id."""
        node = last = store.add(claim.key, claim.cost, slot, hashed)
        store.node(node).depth, member = claim.depth | BREAKS_TIES * claim.breaks_ties, head & NO_NODE
        while member != NO_NODE:
            theirs = claim_of(store, member)
            if self._is_no_worse(store, claim, theirs) and self._wins_tie(store, claim, theirs):
                store.node(member).close()
            else:
                store.node(last).older, last = member, member
            member = store.node(member).older
        store.node(last).older = NO_NODE
        return node

    def _is_no_worse(self, store: Store, ours: Claim, theirs: Claim) -> bool:
        if not self.ignores_cost and theirs.cost < ours.cost:
            return False
        return (ours.depth <= theirs.depth or not self.depth_matters) and store.no_worse(ours.key, theirs.key)

    def _wins_tie(self, store: Store, ours: Claim, theirs: Claim) -> bool:
        if not store.dominates or (not self.ignores_cost and self.clearly_less(ours.cost, theirs.cost)):
            return True
        if theirs.breaks_ties:
            return ours.breaks_ties and store.same(ours.key, theirs.key)
        return ours.breaks_ties or ours.depth >= theirs.depth
