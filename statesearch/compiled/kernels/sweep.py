"""The kernel behind `count`. It expands a batch of nodes before it stores any child, so that the children's
slots are fetched from memory together. The order of the nodes is that of a plain breadth-first sweep."""

from statesearch.compiled.abi import (
    COST,
    DONE,
    FAULT,
    LIMB_BITS,
    MOVE_BYTES,
    NEEDS_FRAMES,
    NEEDS_NODES,
    NEVER,
    PAUSED,
    REHASH,
    STATE,
    STEP,
    SWEEP_BATCH,
    TOO_NARROW,
    TOTAL,
    TRACE,
)
from statesearch.compiled.kernels.primitives import (
    State,
    assess,
    expand,
    get,
    helper,
    less,
    prefetch,
    put,
    put_small,
    state_at,
)
from statesearch.compiled.kernels.store import add, find, hash_of, home_slot, node_at, rehash, trace


@helper
def _gather(s: State, last: int) -> int:
    """Expand nodes from `s.position`, noting each one's number of moves and total. Returns how many."""
    move, top, children, size = s.moves + MOVE_BYTES, s.records, 0, 0
    put(s.moves + COST, s.layer_cost)
    for node in range(s.position, last):
        count = 0
        if s.depth < s.max_depth:
            count = expand(s, node_at(s, node), s.layer_cost, move, top)
            top = s.top
        s.fault = count if count < 0 else assess(s, node_at(s, node), s.moves, top)
        s.wanted = children + count
        if s.fault or s.node_count + s.wanted > s.node_room:
            break
        put(s.batch + 16 * size, count)
        put(s.batch + 16 * size + 8, get(s.moves + TOTAL))
        move, children, size = move + count * MOVE_BYTES, children + count, size + 1
    for index in range(1, children + 1):
        hashed = hash_of(s, s.records + get(s.moves + index * MOVE_BYTES + STATE))
        put(s.moves + index * MOVE_BYTES + TOTAL, hashed)
        prefetch(home_slot(s, hashed))
    return size


@helper
def _add_paths(s: State, target: int, source: int, fresh: bool) -> bool:
    """Add one long number to another, or to zero. False if it overflows."""
    carry = 0
    for offset in range(0, 8 * s.limbs, 8):
        carry += get(source + offset) + (0 if fresh else get(target + offset))
        put(target + offset, carry & ((1 << LIMB_BITS) - 1))
        carry >>= LIMB_BITS
    return carry == 0


@helper
def _count_paths(s: State, move: int, child: int, fresh: bool) -> bool:
    s.next_cost = get(move + COST)
    if child < s.layer_end:
        s.graded = 0
    if child < s.layer_end or s.equal_steps == 0:
        return True
    return _add_paths(s, node_at(s, child) + s.at_paths, node_at(s, s.position) + s.at_paths, fresh)


@helper
def _count_goal(s: State, total: int) -> bool:
    s.goals += 1
    if s.limbs == 0 or s.equal_steps == 0 or less(s, s.best, total):
        return True
    fresh = less(s, total, s.best)
    if fresh:
        s.best = total
    return _add_paths(s, s.best_paths, node_at(s, s.position) + s.at_paths, fresh)


@helper
def _commit(s: State, size: int) -> bool:
    move = s.moves + MOVE_BYTES
    for member in range(size):
        count, total = get(s.batch + 16 * member), get(s.batch + 16 * member + 8)
        for _ in range(count):
            state, hashed = s.records + get(move + STATE), get(move + TOTAL)
            if get(move + STEP) != s.step:
                s.equal_steps, s.step = s.step == NEVER, get(move + STEP)
            slot, child = find(s, state, hashed)
            fresh = child < 0
            if fresh:
                child = add(s, state, slot, hashed)
                if s.at_parent:
                    put_small(node_at(s, child) + s.at_parent, s.position)
            if s.limbs and not _count_paths(s, move, child, fresh):
                return False
            move += MOVE_BYTES
        if total != NEVER and not _count_goal(s, total):
            return False
        if s.depth < s.max_depth:
            s.dead_ends += count == 0 and total == NEVER
            s.expanded += 1
            s.generated += count
        s.position += 1
    return True


def kernel(address: int) -> int:
    """The frames hold the id at which each finished layer ends."""
    s = state_at(address)
    if s.task == REHASH:
        return rehash(s)
    if s.task == TRACE:
        return trace(s)
    while s.position < s.node_count:
        if s.position == s.layer_end:
            if s.depth >= s.frame_room:
                return NEEDS_FRAMES
            put(s.frames + 8 * s.depth, s.layer_end)
            s.depth, s.layer_end, s.layer_cost = s.depth + 1, s.node_count, s.next_cost
        room = min(SWEEP_BATCH, s.until - s.expanded) if s.depth < s.max_depth else SWEEP_BATCH
        if room <= 0:
            return PAUSED
        size = _gather(s, min(s.position + room, s.layer_end))
        if not _commit(s, size):
            return TOO_NARROW
        # A buffer that filled in mid-batch is grown too, or batches would stay short for good.
        if s.fault:
            s.parent = s.position
            return FAULT
        if size == 0:
            return NEEDS_NODES
    return DONE
