"""The host of a store: it gives it memory, and wider keys and costs when they are needed."""

from typing import Any

from statesearch.compiled.memory import Memory
from statesearch.compiled.program import Program
from statesearch.compiled.states.amounts import describe_amounts
from statesearch.compiled.states.ranges import Ranges
from statesearch.compiled.states.store_kernel import Store, Stored
from statesearch.compiled.states.tailoring import tailor
from statesearch.compiler.machine import CANCELLED, Bytes, Halves, Words, Workspace
from statesearch.search.loops import Cancelled, Stopped

_SMALL_SLOT_BITS, _MAX_SLOT_BITS = 24, 31
_LARGE = 100_000  # nodes from which repacking takes long enough to be made rare


def header_through(field: str | None) -> int:
    """The size of a node's header that ends with this field of `Stored`."""
    return getattr(Stored, field).offset + getattr(Stored, field).size if field else 0


class StoreHost:
    def __init__(
        self,
        program: Program,
        owner: Workspace,
        memory: Memory,
        header: int,
        has_costs: bool = True,
        share: float = 1,
        packs: bool = True,
    ) -> None:
        """It grows while all memory stays within `share` of the limit. Unless it `packs`, keys are states."""
        self.routines, self.owner, self.memory, self.share = program.routines, owner, memory, share
        self.packs, self.amounts, self.layout = packs, program.amounts, program.layout
        self.has_slots = True
        """False once a limit has struck while they were being rebuilt."""
        self.ranges = Ranges(program.layout, program.root)
        self.cost_bytes = (8 if program.floats or not packs else 1) if has_costs else 0
        self.late_widenings = 0
        self._buffers = [
            Words.new(count) for count in (64, len(program.root) // 8, header + len(program.root))
        ]
        self.store = store = Store.new()
        store.header, store.hashes, store.state = header, self._buffers[0], Bytes.at(self._buffers[1])
        self._lay_out()
        self.nodes = memory.region(max(3000, store.stride))
        self.slots = memory.region(4 << 9, grows=False)
        store.nodes, store.slots, store.slot_bits = self.nodes.start, Halves.at(self.slots.start), 9
        self._set_room()

    def _lay_out(self) -> None:
        store = self.store
        kept_bits, key_bytes = None, self.ranges.state_bytes
        if self.packs:
            kept_bits, key_bytes = self.ranges.fill_in(store), self.ranges.key_bytes
        else:
            store.last_word, store.last_mask = key_bytes // 8 - 1, -1
        store.key_at, store.cost_shift = store.header + self.cost_bytes, -8 * self.cost_bytes % 64
        store.stride, store.dominates = store.key_at + key_bytes, self.amounts is not None
        if self.amounts is not None:
            describe_amounts(store, self.amounts, kept_bits)

    def clear(self) -> None:
        self.store.count = 0
        self.slots.start.clear(4 << self.store.slot_bits)

    def _set_room(self, in_32: int = 24) -> None:
        store = self.store
        store.room = min(self.nodes.size // store.stride, in_32 << store.slot_bits - 5)
        if self.packs:
            tailor(store, store.count)

    def _rehash(self, bits: int) -> None:
        self.has_slots = False
        self.slots.close()
        try:
            self.slots = self.memory.region(4 << bits, grows=False)
        except Stopped:
            raise Cancelled("memory_limit") from None
        self.store.slots, self.store.slot_bits = Halves.at(self.slots.start), bits
        if self.routines["rehash"](self.store, self.owner) == CANCELLED:
            raise Cancelled("time_limit")
        self.has_slots = True

    def make_room(self, wanted: int) -> None:
        """Slots are doubled at three quarters full; if memory does not allow that, they may fill further."""
        store = self.store
        needed = store.count + wanted
        self.nodes.grow(needed * store.stride, self.share)
        bits = next(bits for bits in range(store.slot_bits, 64) if needed <= 3 << bits - 2)
        if store.slot_bits < bits < _SMALL_SLOT_BITS and 64 << bits < self.memory.limit:
            bits += bits % 2  # a small table grows fourfold, which saves two thirds of the rehashing
        spare = self.memory.spare(self.share) + self.slots.size
        if bits > store.slot_bits and (bits > _MAX_SLOT_BITS or 4 << bits > spare):
            if needed > 29 << store.slot_bits - 5:
                raise Stopped("memory_limit")
            return self._set_room(29)
        if bits > store.slot_bits:
            self._rehash(bits)
        self._set_room()

    def widen(self) -> None:
        """Widen the keys for what did not fit. The nodes are packed again where they lie."""
        store, old = self.store, Store.new()
        Bytes.at(old).write(Bytes.at(store).read(Store.size))
        vars(old)["table"] = vars(store)["table"]
        is_late = store.count > _LARGE
        if store.overflowing_state:
            self.ranges.admit(
                store.overflowing_state.read(self.ranges.state_bytes), is_late * self.late_widenings
            )
        if self.cost_bytes:
            self.cost_bytes = max(self.cost_bytes, min(8, store.overflowing_cost.bit_length() // 8 + 1))
        self.late_widenings += is_late
        stride = store.header + self.cost_bytes + self.ranges.key_bytes
        self.nodes.grow((store.count + 1) * stride, self.share)
        self._lay_out()
        self.routines["repack"](store, old, self._buffers[2])
        if store.overflowing_state:
            self._rehash(store.slot_bits)
        store.overflowing_state = Bytes()
        self._set_room()

    def state_of(self, node: int) -> bytes:
        self.routines["read_state"](self.store, node)
        return self.store.state.read(self.ranges.state_bytes)

    def node_of(self, state: Any) -> int:
        """-1 if it is not stored."""
        try:
            packed = self.layout.pack(state)
        except Exception:  # it has another shape, unless a float in it stands for an int
            return -1 if repr(whole := _with_ints(state)) == repr(state) else self.node_of(whole)
        if len(packed) != self.ranges.state_bytes:
            return -1
        room, key = Bytes.new(len(packed)), Words.new(len(packed) // 8 + 2)
        room.write(packed)
        node = self.routines["locate"](self.store, room, key)
        return node if node >= 0 and self.layout.unpack(self.state_of(node)) == state else -1

    def cost_of(self, node: int) -> int:
        data = (Bytes.at(self.store.node(node)) + self.store.header).read(self.cost_bytes)
        return int.from_bytes(data, "little", signed=True)


def _with_ints(value: Any) -> Any:
    if type(value) in (tuple, frozenset):
        return type(value)(map(_with_ints, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
