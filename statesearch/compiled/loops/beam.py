"""The host of the beam kernel."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain

from statesearch.compiled.blueprint import Blueprint
from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.beam_kernel import ABSORB, BeamKernel, Kept
from statesearch.compiled.loops.expanding import ENTRIES, ExpandingLoop
from statesearch.compiled.loops.kernel import GAINING_CYCLE, NEEDS_NODES, NEEDS_ROOM
from statesearch.compiled.loops.steps_kernel import Step
from statesearch.compiled.states.store import StoreHost, header_through
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiled.witness import Sample
from statesearch.compiler.machine import Bytes, Halves
from statesearch.search.loops import BeamPlan, Stopped
from statesearch.search.rules import GainingCycle, Rules

_ROUTINES = ("run", "trace", "survey", "mark", "renumber", "follow", "collect", "hash_root")
_WIDEST = 1 << 40


class Beam(ExpandingLoop[BeamKernel]):
    @staticmethod
    def blueprint(plan: BeamPlan, rules: Rules) -> Blueprint:
        constants = (
            ("informed", rules.bound is not None),
            ("guided", plan.guided),
            ("remembers", not rules.acyclic),
        )
        return Blueprint(BeamKernel, _ROUTINES, ENTRIES, constants, dominates=rules.resources is not None)

    def set_up(self, plan: BeamPlan) -> None:
        kernel, memory = self.kernel, self.memory
        kernel.width, kernel.most_candidates = (
            min(plan.width, _WIDEST),
            min(plan.most_candidates, 2 * _WIDEST),
        )
        kernel.past_room, kernel.team_size = min(plan.past_room, _WIDEST), 1
        self.store = StoreHost(self.program, kernel, memory, header_through("hint"), packs=False)
        self.past = StoreHost(self.program, kernel, memory, header_through("older"), packs=False)
        self.layer, self.steps, self.order = (memory.region(1024) for _ in range(3))
        kernel.store, kernel.past, kernel.layer = self.store.store, self.past.store, self.layer.start
        kernel.steps, kernel.order = Step.at(self.steps.start), Halves.at(self.order.start)
        self.order.grow(4 * kernel.store.room)
        self._nearest = kernel.nearest_state = Bytes.new(kernel.state_bytes)
        self._nearest.write(self.program.root)
        self.place_root(0)
        self._above_root = kernel.expanding = above = Kept.new()
        above.link, above.cost, kernel.moves.key[0] = NO_NODE, kernel.moves.cost, above.address
        kernel.phase, kernel.cursor, kernel.cursor_end = ABSORB, kernel.moves, kernel.free_move
        kernel.discarded, kernel.best_parent = NEVER, NO_NODE
        kernel.least_cost = kernel.most_cost = above.cost
        self.call("hash_root")

    def handle(self, status: int) -> None:
        kernel = self.kernel
        if status == GAINING_CYCLE:
            raise GainingCycle([*self.trace(kernel.expanding.link)(), kernel.cursor.index])
        if status == NEEDS_ROOM:
            prepare_turn([self])
        elif status == NEEDS_NODES:
            self.store.make_room(1)
            self.order.grow(4 * kernel.store.room)

    def expanded_state(self) -> bytes:
        parent = self.kernel.expanding
        return self.program.root if parent.link == NO_NODE else parent.state.read(self.kernel.state_bytes)

    def fault_path(self) -> list[int] | None:
        step = self.kernel.expanding.link
        return None if step == NO_NODE else self.trace(step)()

    def samples(self, latest: bool) -> Iterator[Sample]:
        kernel, count = self.kernel, self.kernel.layer_end
        numbers = reversed(range(kernel.position)) if latest else self._at_random(count)
        nodes = (Kept.at(kernel.layer + number * kernel.store.stride) for number in numbers)
        in_layer = (Sample(node.state.read(kernel.state_bytes), self.cost(node.cost)) for node in nodes)
        return chain([Sample(self._nearest.read(kernel.state_bytes), 0)], in_layer)

    def _at_random(self, count: int) -> Iterator[int]:
        chooser = random.Random(self.kernel.expanded)
        return (chooser.randrange(count) for _ in range(count))

    @property
    def stored(self) -> int:
        kernel = self.kernel
        earlier = kernel.past.count if kernel.remembers else kernel.layer_end
        return max(kernel.distinct, kernel.store.count + earlier)


def prepare_turn(team: Sequence[Beam]) -> None:
    """Make room for the candidates as a layer. The first loop holds the steps and counts the past of all."""
    lead, last = team[0], team[-1].kernel
    count, sizes = last.next_step, [loop.kernel.store.count for loop in team]
    is_full = count + sum(sizes) > lead.steps.size // Step.size
    past_room = lead.kernel.past_room
    forgets = lead.kernel.remembers and any(
        loop.kernel.past.count + loop.kernel.store.count > past_room for loop in team
    )
    if forgets:
        for loop in team:
            loop.past.clear()
            loop.kernel.past_room += past_room // 4
    if forgets or (is_full and not lead.kernel.remembers):  # the past names its nodes by their steps
        count = _collect_steps(team, count)
        lead.steps.grow(Step.size * (count + count // 2 + 2 * sum(sizes)))
    if count + sum(sizes) >= NO_NODE:
        raise Stopped("memory_limit")
    lead.steps.grow(Step.size * (count + sum(sizes)))
    for loop, size in zip(team, sizes, strict=True):
        kernel = loop.kernel
        loop.layer.grow(size * kernel.store.stride)
        if kernel.remembers:
            loop.past.make_room(size)
        kernel.layer_room = loop.layer.size // kernel.store.stride
        kernel.next_step, kernel.step_room = count, min(NO_NODE - 1, lead.steps.size // Step.size)
        count += size


def _collect_steps(team: Sequence[Beam], count: int) -> int:
    for loop in team:
        loop.call("mark")
    team[0].call("renumber", count)
    for loop in team:
        loop.call("follow")
    return team[0].call("collect", count)
