"""The host of the depth-first kernel."""

from array import array
from collections.abc import Iterator
from functools import cached_property

from statesearch.compiled.blueprint import Blueprint, EntryPoint
from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.depth_first_kernel import DepthFirstKernel, Node
from statesearch.compiled.loops.host import CompiledLoop
from statesearch.compiled.loops.kernel import GAINING_CYCLE
from statesearch.compiled.states.store import header_through
from statesearch.compiled.witness import Child, Sample
from statesearch.compiler.machine import Bytes, Words
from statesearch.core.values import INFINITY
from statesearch.search.loops import (
    Cancelled,
    DepthFirstPlan,
    Incumbent,
    PassReport,
    Repeats,
    Stopped,
    Subtree,
)
from statesearch.search.rules import GainingCycle, Rules
from statesearch.search.transpositions import DEPTHS, EVERY_DEPTH, REVIEW

_LEAST_HEADS = 1024  # with few collisions, the test for a cycle is seldom mispredicted


def _indices_to(node: Node) -> list[int]:
    indices = []
    while node.depth > 0:
        indices.append(node.index)
        node = node.parent
    return indices[::-1]


class DepthFirst(CompiledLoop[DepthFirstKernel]):
    @staticmethod
    def blueprint(plan: DepthFirstPlan, rules: Rules) -> Blueprint:
        probing, remembers = plan.trusted_depth is not None, plan.skips is not Repeats.NONE
        constants = {
            "informed": plan.prune and rules.bound is not None,
            "prune": plan.prune,
            "promising_first": plan.promising_first,
            "remembers": remembers,
            "tracks_path": not (rules.acyclic or probing),
            "probing": probing,
            "dominates": (dominates := remembers and rules.resources is not None),
            "backs_up": plan.backs_up(dominates),
        }
        routines, entries = ("run", "relink", "survey"), (EntryPoint("expand", "push_children"),)
        return Blueprint(
            DepthFirstKernel, routines, entries, tuple(constants.items()), remembers, probing, dominates
        )

    def set_up(self, plan: DepthFirstPlan) -> None:
        kernel = self.kernel
        kernel.ignores_cost, kernel.trusted_depth = plan.skips is Repeats.ANY, plan.trusted_depth or 0
        kernel.limit, kernel.beyond = NEVER if plan.limit is None else self.key(plan.limit), NEVER
        if kernel.remembers:
            # The rest of the memory is kept for the stack.
            last_field = "older" if kernel.dominates else "depth" if kernel.depth_matters else None
            self.open_store(header_through(last_field) + 8 * kernel.backs_up, share=0.8)
            self._key = kernel.key = Words.new(kernel.state_bytes // 8 + 1)
        self._expansions = kernel.expansions = Words.new(DEPTHS)
        kernel.table_depth, kernel.until_review = EVERY_DEPTH, REVIEW
        self._nearest = kernel.nearest = Bytes.new(kernel.state_bytes)
        self._nearest.write(self.program.root)
        self.heads = self.memory.region(1024)
        self.start(())

    @cached_property
    def _root_keys(self) -> list[int]:
        """Python assesses the root, which spares compiling the goal test and the bound a second time."""
        rules = self.rules
        to_come = rules.estimate(rules.root) if self.kernel.prune else rules.unbounded
        return [
            self.program.exact_key(rules.root_cost + rest) for rest in (0, to_come, rules.ending(rules.root))
        ]

    def _place(self, state: bytes, node: Node, records: Bytes) -> Node:
        """A root, after a stand-in for its parent."""
        above, root = node, node + 1
        above.depth, above.children_end, above.records_end = -1, root + 1, records + len(state)
        above.state = root.state = root.room if self.program.layout.is_small else records
        root.depth, root.parent, root.next = 0, above, Node()
        above.breaks_ties = root.breaks_ties = False
        root.state.write(state)
        return root

    def start(self, indices: tuple[int, ...], breaks_ties: bool = False) -> None:
        kernel = self.kernel
        kernel.node = root = self._place(self.program.root, Node.at(self.moves.start), self.records.start)
        root.cost, root.f_value, root.total = self._root_keys
        kernel.last = kernel.path = kernel.open = root.parent
        kernel.root_breaks_ties = breaks_ties
        kernel.entered, kernel.unchanged, kernel.route_length, self._route = (
            False,
            0,
            len(indices),
            array("q", indices),
        )
        kernel.route, kernel.head_mask = Words(self._route.buffer_info()[0]), 0
        self.note_sizes()

    def note_sizes(self) -> None:
        kernel, most_nodes = self.kernel, self.moves.size // Node.size
        self.indices.grow(8 * most_nodes)
        heads = max(_LEAST_HEADS, 2 << most_nodes.bit_length())
        if kernel.tracks_path and heads != kernel.head_mask + 1:
            self.heads.grow(8 * heads)
            self.heads.start.write(bytes(8 * heads))
            kernel.heads, kernel.head_mask = Words.at(self.heads.start), heads - 1
            self.program.routines["relink"](kernel)
        super().note_sizes()

    def advance_here(self, until: int) -> bool:
        self.kernel.reopened = 0
        self.kernel.store_full &= self.ledger.memory_limit <= self.memory.limit  # another loop may have ended
        try:
            return super().advance_here(until)
        finally:
            self.ledger.reopened += self.kernel.reopened

    def handle(self, status: int) -> None:
        if status == GAINING_CYCLE:
            raise GainingCycle(_indices_to(self.kernel.node))
        try:
            super().handle(status)
        except Cancelled:
            raise
        except Stopped:
            self.kernel.store_full = True

    def keep_best(self) -> None:
        indices = self.indices.start.read(8 * self.kernel.best_depth)
        self.ledger.best = Incumbent(self.cost(self.kernel.best), lambda: array("q", indices).tolist())

    def expanded_state(self) -> bytes:
        return self.kernel.node.state.read(self.kernel.state_bytes)

    def fault_path(self) -> list[int]:
        return _indices_to(self.kernel.node)

    def frontier(self) -> float:
        return -INFINITY if self.kernel.route_length else super().frontier()

    def samples(self, latest: bool) -> Iterator[Sample]:
        """The path to the node that was expanded last, deepest first."""
        node, size = self.kernel.last, self.kernel.state_bytes
        while node.depth >= 0:
            yield Sample(node.state.read(size), self.cost(node.cost))
            if node == self.kernel.last:
                yield Sample(self._nearest.read(size), 0)
            node = node.parent

    def expand_aside(self, sample: Sample) -> tuple[None, list[Child]] | None:
        kernel, last = self.kernel, self.kernel.last
        self.moves.grow((last.children_end + 3).address - self.moves.start.address)
        self.records.grow((last.records_end + len(sample.state)).address - self.records.start.address)
        self.note_sizes()
        node = self._place(sample.state, last.children_end, last.records_end)
        node.cost, limit, kernel.limit = self.key(sample.cost), kernel.limit, NEVER
        try:
            count = self.timed_call("push_children", node.state, node)
        finally:
            kernel.limit = limit
        children = [self.reading_of(node + 1 + index) for index in range(min(count, self.most_moves))]
        return (None, children) if count >= 0 else None

    def _waiting(self) -> list[Node]:
        nodes = [self.kernel.node]
        while nodes[-1]:
            nodes.append(nodes[-1].next)
        return nodes[:-1]

    def _subtrees(self, nodes: list[Node]) -> list[Subtree]:
        entered = self.kernel.node if self.kernel.entered else None
        above = {address: _indices_to(Node(address)) for address in {node.parent.address for node in nodes}}
        return [
            Subtree(
                (*above[node.parent.address], node.index) if node.depth else (),
                self.cost(node.f_value),
                self.kernel.dominates and (node.parent.breaks_ties or (node == entered and node.breaks_ties)),
            )
            for node in nodes
        ]

    def leftovers(self) -> list[Subtree]:
        return self._subtrees(self._waiting())

    def give_away(self, most: int) -> list[Subtree]:
        """Part with the waiting nodes nearest the root, whose subtrees are likely to be the largest."""
        waiting = [] if self.kernel.route_length else self._waiting()
        given = [node for node in waiting[1:][-most:] if node.depth == waiting[-1].depth]
        if given:
            waiting[-len(given) - 1].next = Node()
        for node in given:
            node.parent.backed_up = min(node.parent.backed_up, node.f_value)
        return self._subtrees(given)

    @property
    def stack_size(self) -> int:
        return (self.kernel.last.children_end.address - self.moves.start.address) // Node.size - 1

    @property
    def report(self) -> PassReport:
        kernel = self.kernel
        return PassReport(self.cost(kernel.beyond), kernel.long_cycles, kernel.deepest, kernel.gave_up)
