"""The store of states: packed nodes under integer ids, found by open addressing.

A slot is 32 bits: a node's id plus one, and in the bits that the id does not need, more of the hash.
"""

from statesearch.compiled.abi import CANCELLED, COST, DONE, FAULT, MOVE_BYTES, NO_NODE, STATE
from statesearch.compiled.kernels.primitives import (
    State,
    expand,
    get,
    get_small,
    get_unsigned,
    helper,
    high_bits,
    mix,
    prefetch,
    put,
    put_small,
)

_AHEAD = 24


@helper
def hash_of(s: State, state: int) -> int:
    mixed = 0x243F6A8885A308D3
    offset = 0
    while offset < s.last_word:
        mixed = mix(mixed ^ get(state + offset))
        offset += 8
    return mix(mix(mixed ^ (get(state + offset) & s.last_mask)))


@helper
def same_state(s: State, a: int, b: int) -> bool:
    offset = 0
    while offset < s.last_word:
        if get(a + offset) != get(b + offset):
            return False
        offset += 8
    return bool((get(a + offset) ^ get(b + offset)) & s.last_mask == 0)


@helper
def node_at(s: State, node: int) -> int:
    return int(s.nodes + node * s.stride)


@helper
def home_slot(s: State, hashed: int) -> int:
    return int(s.slots + 4 * high_bits(hashed, s.slot_bits))


@helper
def find(s: State, state: int, hashed: int) -> tuple[int, int]:
    """The slot for a state, and the id that it holds, or -1."""
    ids = (1 << s.slot_bits) - 1
    tag, index = hashed & 0xFFFFFFFF & ~ids, high_bits(hashed, s.slot_bits)
    while True:
        slot = s.slots + 4 * index
        held = get_unsigned(slot)
        if held == 0:
            return slot, -1
        if held & ~ids == tag and same_state(s, state, node_at(s, (held & ids) - 1)):
            return slot, (held & ids) - 1
        index = (index + 1) & ids


@helper
def point(s: State, slot: int, hashed: int, node: int) -> None:
    put_small(slot, (hashed >> s.slot_bits << s.slot_bits) | (node + 1))


@helper
def add(s: State, state: int, slot: int, hashed: int) -> int:
    """Store a state. Its last word spills into the node's columns, which the caller writes next."""
    node: int = s.node_count
    s.node_count = node + 1
    at, offset, last = node_at(s, node), 0, s.last_word
    while offset <= last:
        put(at + offset, get(state + offset))
        offset += 8
    point(s, slot, hashed, node)
    return node


@helper
def rehash(s: State) -> int:
    """Fill empty slots from the nodes. A later node for the same state takes over its slot."""
    count = s.node_count
    for node in range(count):
        if node + _AHEAD < count:
            prefetch(home_slot(s, hash_of(s, node_at(s, node + _AHEAD))))
        hashed = hash_of(s, node_at(s, node))
        point(s, find(s, node_at(s, node), hashed)[0], hashed, node)
        if s.cancelled:
            s.fault = CANCELLED
            return FAULT
    return DONE


@helper
def cost_of(s: State, node: int) -> int:
    at = node_at(s, node) + s.at_cost
    return get(at) if s.wide_costs else get_small(at)


@helper
def set_cost(s: State, node: int, cost: int) -> None:
    if s.wide_costs:
        put(node_at(s, node) + s.at_cost, cost)
    else:
        put_small(node_at(s, node) + s.at_cost, cost)


@helper
def parent_of(s: State, node: int) -> int:
    return get_unsigned(node_at(s, node) + s.at_parent) & NO_NODE


@helper
def trace(s: State) -> int:
    """Write the move indices from the node `s.traced` back to the root over the frames, and their number.

    Nodes do not store their move: it is found by expanding the parent again.
    """
    node, steps, moves = s.traced, 0, s.moves + s.free_move
    while parent_of(s, node) != NO_NODE:
        if steps < s.frame_room:
            parent = parent_of(s, node)
            cost = cost_of(s, parent) if s.at_cost else 0
            count = expand(s, node_at(s, parent), cost, moves, s.records + s.free_top)
            if count < 0:
                s.fault = count
                return FAULT
            index = 0
            while index < count:
                move = moves + index * MOVE_BYTES
                if same_state(s, s.records + get(move + STATE), node_at(s, node)) and (
                    s.at_cost == 0 or get(move + COST) == cost_of(s, node)
                ):
                    break
                index += 1
            put(s.frames + 8 * steps, index)
        node, steps = parent_of(s, node), steps + 1
    s.wanted = steps
    return DONE
