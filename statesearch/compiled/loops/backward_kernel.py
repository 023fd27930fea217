"""The backward pass over the moves that a sweep has kept, in the order of `interpreted.backward`."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.graph_sweep_kernel import GraphSweepKernel
from statesearch.compiled.loops.kernel import DONE, NEEDS_LIMBS, PAUSED, float_of
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiler.machine import Halves, Words
from statesearch.core.values import NOISE

_LARGE = 1 << 62  # the sum of two ints below this cannot overflow


class BackwardKernel(GraphSweepKernel):
    exact: bool
    gains: bool
    by_heap: bool
    first_entrance: Halves
    sources: Halves
    entrance_steps: Words
    to_go: Words
    following: Halves
    peak: int
    """The largest sum so far."""
    queue: Halves
    """A binary heap, or a ring that starts at `head`."""
    places: Halves
    """Each node's place in the queue plus one, or 0."""
    marks: Halves
    head: int
    waiting: int
    until_check: int
    lost: int
    first_lost: int
    hardest: int
    on_gaining_cycle: int

    def count_entrances(self, start: int, end: int) -> int:
        entrances, targets = self.first_entrance, self.targets
        for move in range(self.first_exit[start], self.first_exit[end]):
            entrances[targets[move]] += 1
        return DONE

    def sum_entrances(self) -> int:
        """Each entry becomes the end of its node's entrances. Placing them moves it to their start."""
        for node in range(self.store.count):
            self.first_entrance[node + 1] += self.first_entrance[node]
        return DONE

    def place_entrances(self, start: int, end: int) -> int:
        entrances, targets, sources = self.first_entrance, self.targets, self.sources
        for node in range(end - 1, start - 1, -1):
            for move in range(self.first_exit[node + 1] - 1, self.first_exit[node] - 1, -1):
                place = entrances[targets[move]] - 1
                entrances[targets[move]], sources[place] = place, node
                if self.steps:
                    self.entrance_steps[place] = self.steps[move]
        return DONE

    def seed(self, expanded: int) -> int:
        self._choose_queue()
        self.head = self.waiting = self.peak = 0
        self.until_check = self.store.count
        for node in range(self.store.count - 1, -1, -1):
            cost = self.endings[node] if node < self.position else NEVER
            if not self.exact and (cost != NEVER or node >= expanded):
                cost = 0
            self.to_go[node], self.following[node], self.places[node] = cost, NO_NODE, 0
            if cost != NEVER:
                self._push(node)
        return DONE

    def _choose_queue(self) -> None:
        gains, alike, ending = self.common_step < 0, not self.steps, NEVER
        for move in range(self.move_count if self.steps else 0):
            gains |= self.steps[move] < 0
        for node in range(self.position):
            if self.endings[node] != NEVER:
                alike &= ending in (NEVER, self.endings[node])
                ending = self.endings[node]
        self.gains, self.by_heap = self.exact and gains, self.exact and not (gains or alike)

    def spread(self, work: int) -> int:
        """Look at about so many moves. NEEDS_LIMBS if the costs outgrow a word."""
        while self.waiting:
            if work <= 0:
                return PAUSED
            node = self._pop()
            here = self.to_go[node]
            self.peak = max(self.peak, abs(here))
            start, end = self.first_entrance[node], self.first_entrance[node + 1]
            for place in range(start, end):
                step = (self.entrance_steps[place] if self.steps else self.common_step) if self.exact else 0
                if not self.floats and max(abs(step), abs(here)) >= _LARGE:
                    return NEEDS_LIMBS
                self._offer(self.sources[place], self.plus(step, here), node)
            work, self.until_check = work - 1 - (end - start), self.until_check - 1
            if self.gains and self.until_check == 0:
                if self._node_on_cycle() >= 0:
                    return DONE
                self.until_check = self.store.count
        return DONE

    def _offer(self, source: int, cost: int, node: int) -> None:
        before = self.to_go[source]
        if cost < before and not (self.floats and self.gains and self._gains_by_rounding(source, cost, node)):
            self.to_go[source], self.following[source] = cost, node
            self._push(source)

    def _gains_by_rounding(self, source: int, cost: int, node: int) -> bool:
        before, least, most, moves = self.to_go[source], cost, cost, 1
        if float_of(before) - float_of(cost) > NOISE * float_of(self.peak):
            return False
        while node not in (NO_NODE, source) and moves <= self.store.count:
            least, most = min(least, self.to_go[node]), max(most, self.to_go[node])
            node, moves = self.following[node], moves + 1
        return node == source and not self.is_real_gain(before, cost, least, most, moves)

    def _push(self, node: int) -> None:
        place = self.places[node] - 1
        if place < 0:
            place = self.head + self.waiting
            self.waiting += 1
            if place >= self.store.count:
                place -= self.store.count
        while self.by_heap and place and self._precedes(node, self.queue[(place - 1) >> 1]):
            self._put(self.queue[(place - 1) >> 1], place)
            place = (place - 1) >> 1
        self._put(node, place)

    def _pop(self) -> int:
        node = self.queue[self.head]
        self.waiting -= 1
        if self.by_heap:
            last, place = self.queue[self.waiting], 0
            while (child := 2 * place + 1) < self.waiting:
                if child + 1 < self.waiting and self._precedes(self.queue[child + 1], self.queue[child]):
                    child += 1
                if self._precedes(last, self.queue[child]):
                    break
                self._put(self.queue[child], place)
                place = child
            self._put(last, place)
        else:
            self.head = self.head + 1 if self.head + 1 < self.store.count else 0
        self.places[node] = 0
        return node

    def _precedes(self, a: int, b: int) -> bool:
        return self.to_go[a] < self.to_go[b] or (self.to_go[a] == self.to_go[b] and a < b)

    def _put(self, node: int, place: int) -> None:
        self.queue[place], self.places[node] = node, place + 1

    def _node_on_cycle(self) -> int:
        for node in range(self.store.count):
            self.marks[node] = NO_NODE
        for start in range(self.store.count):
            node = start
            while node != NO_NODE and self.marks[node] == NO_NODE:
                self.marks[node] = start
                node = self.following[node]
            if node != NO_NODE and self.marks[node] == start:
                return node
        return -1

    def sum_up(self) -> int:
        lost, first_lost, hardest, worst = 0, -1, -1, -NEVER
        for node in range(self.store.count - 1, -1, -1):
            if self.to_go[node] == NEVER:
                lost, first_lost = lost + 1, node
            elif self.to_go[node] >= worst:
                hardest, worst = node, self.to_go[node]
        self.lost, self.first_lost, self.hardest = lost, first_lost, hardest
        self.on_gaining_cycle = self._node_on_cycle() if self.gains else -1
        return DONE
