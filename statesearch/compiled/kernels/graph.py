"""The best-first and layered kernels. They follow their namesakes in `strategies` step for step."""

from statesearch.compiled.abi import (
    BUCKET_BYTES,
    CLOSED,
    COST,
    DONE,
    FAULT,
    GAINING_CYCLE,
    INDEX,
    LAYER_TOO_WIDE,
    MOVE_BYTES,
    NEEDS_NODES,
    NEEDS_QUEUE,
    NEVER,
    NO_NODE,
    OUTLOOK,
    PAUSED,
    REHASH,
    STATE,
    STEP,
    SURVEY,
    TO_COME,
    TOO_NARROW,
    TOTAL,
    TRACE,
)
from statesearch.compiled.kernels.primitives import (
    State,
    assess,
    expand,
    float_of,
    get,
    get_unsigned,
    helper,
    is_real_gain,
    key_of,
    less,
    less_float,
    number_of,
    plus,
    prefetch,
    put,
    put_small,
    state_at,
)
from statesearch.compiled.kernels.queue import HEADER, PRIORITY, TIE, next_cell, node_in, peek, pop, push
from statesearch.compiled.kernels.store import (
    add,
    cost_of,
    find,
    hash_of,
    home_slot,
    node_at,
    parent_of,
    rehash,
    same_state,
    set_cost,
    trace,
)

_GO_ON = -1
_DUPLICATE, _NEW_NODE, _IN_PLACE, _NOT_REOPENED, _GAINS = range(5)


@helper
def _is_closed(s: State, node: int) -> bool:
    return get_unsigned(node_at(s, node) + s.at_parent) >= CLOSED


@helper
def _close(s: State, node: int) -> None:
    put_small(node_at(s, node) + s.at_parent, parent_of(s, node) | CLOSED)


@helper
def _depth_of(s: State, node: int) -> int:
    return get_unsigned(node_at(s, node) + s.at_depth) if s.at_depth else 0


@helper
def _readmit(s: State, cost: int, known: int) -> int:
    """What to do about a child whose state was met before."""
    if s.layered and s.width == 0:
        return _DUPLICATE
    twin = known
    while twin != NO_NODE:
        if not less(s, cost, cost_of(s, twin)) and _depth_of(s, twin) <= s.depth:
            return _DUPLICATE
        twin = get_unsigned(node_at(s, twin) + s.at_depth + 4) if s.at_depth else NO_NODE
    closed = _is_closed(s, known)
    if closed and s.depth_matters == 0:
        if s.greedy:
            return _NOT_REOPENED
        if s.sign < 0 and s.acyclic == 0:
            ancestor, scale = s.parent, abs(cost)
            while ancestor != NO_NODE:
                scale = max(scale, abs(cost_of(s, ancestor)))
                if same_state(s, node_at(s, ancestor), node_at(s, known)):
                    return _GAINS if is_real_gain(s, cost_of(s, ancestor), cost, scale) else _DUPLICATE
                ancestor = parent_of(s, ancestor)
    if s.layered:
        replaces = known >= s.layer_end
    else:
        replaces = s.depth_matters == 0 or (s.depth <= _depth_of(s, known) and cost <= cost_of(s, known))
    return _IN_PLACE if replaces and not closed else _NEW_NODE


@helper
def _enqueue(s: State, move: int, node: int) -> None:
    outlook, to_come = get(move + OUTLOOK), get(move + TO_COME)
    if not less(s, outlook, s.best) or s.depth >= s.max_depth:
        return
    if s.by_outlook:
        priority = outlook
    elif s.greedy:
        priority = to_come if s.sign > 0 else get(move + COST)
    else:
        priority = key_of(number_of(s, get(move + COST)) + s.weight * number_of(s, to_come))
    push(s, priority, s.sign * to_come, node)


@helper
def _absorb(s: State) -> int:
    """Take in the children of `s.parent`, which have depth `s.depth`. After a fault it resumes where it was."""
    first, count = s.moves, s.move_count
    for index in range(s.cursor, count):
        # The hash waits in the word that `assess` fills in later.
        hashed = hash_of(s, s.records + get(first + index * MOVE_BYTES + STATE))
        put(first + index * MOVE_BYTES + TOTAL, hashed)
        prefetch(home_slot(s, hashed))
    for index in range(s.cursor, count):
        s.cursor, move = index, first + index * MOVE_BYTES
        state, cost, hashed = s.records + get(move + STATE), get(move + COST), get(move + TOTAL)
        slot, node = find(s, state, hashed)
        fate = _NEW_NODE if node < 0 else _readmit(s, cost, node)
        if fate == _DUPLICATE:
            continue
        if fate == _GAINS:
            return GAINING_CYCLE
        if s.wide_costs == 0 and abs(cost) >> 31:
            return TOO_NARROW
        s.fault = assess(s, state, move, s.records + s.free_top)
        if s.fault:
            return FAULT
        if fate == _NOT_REOPENED:
            s.not_reopened = min(s.not_reopened, get(move + OUTLOOK))
            continue
        if fate == _NEW_NODE:
            s.distinct += node < 0
            older, node = node, add(s, state, slot, hashed)
            if s.at_depth:
                put_small(node_at(s, node) + s.at_depth + 4, older & NO_NODE)
        put_small(node_at(s, node) + s.at_parent, s.parent)
        set_cost(s, node, cost)
        if s.at_depth:
            put_small(node_at(s, node) + s.at_depth, s.depth)
        if less(s, get(move + TOTAL), s.best):
            s.best, s.best_parent, s.best_index, s.improved = (
                get(move + TOTAL),
                s.parent,
                get(move + INDEX),
                1,
            )
        if s.layered == 0:
            _enqueue(s, move, node)
        elif s.width:
            put(node_at(s, node) + s.at_outlook, get(move + OUTLOOK))
            put(node_at(s, node) + s.at_outlook + 8, get(move + TO_COME))
    s.cursor = s.move_count = s.free_top = 0
    return PAUSED if s.improved and s.eager else _GO_ON


@helper
def _expand(s: State, node: int) -> int:
    """Expand a node for `_absorb`, if there is room for its children. Otherwise nothing changes."""
    if s.expanded >= s.until:
        return PAUSED
    s.parent = node
    count = expand(s, node_at(s, node), cost_of(s, node), s.moves, s.records)
    if count < 0:
        s.fault = count
        return FAULT
    s.wanted = count
    if s.node_count + count > s.node_room:
        return NEEDS_NODES
    if s.layered == 0 and (s.cell_count + 2 * count >= s.cell_room or s.heap_count + count >= s.heap_room):
        return NEEDS_QUEUE
    _close(s, node)
    s.move_count, s.free_top, s.improved = count, s.top - s.records, 0
    s.expanded += 1
    s.generated += count
    return _GO_ON


@helper
def _next_best(s: State) -> int:
    while True:
        cell = peek(s)
        if cell == 0:
            return DONE
        node, priority = node_in(s, cell), get(s.heap + PRIORITY)
        if s.best != NEVER:
            if s.first or (s.greedy and (s.sign > 0 or s.improved == 0)):
                return DONE
            if s.by_outlook and not less(s, priority, s.best):
                return DONE
            if s.by_outlook + s.greedy == 0 and not less_float(float_of(priority), number_of(s, s.best)):
                return DONE
        if not _is_closed(s, node):
            if s.by_outlook or less(s, _outlook(s, node, s.heap), s.best):
                break
            _close(s, node)
        pop(s, cell)
    if next_cell(s, cell):
        prefetch(node_at(s, node_in(s, next_cell(s, cell))))
    status = _expand(s, node)
    if status == _GO_ON:
        pop(s, cell)
        s.depth = _depth_of(s, node) + 1
    return status


@helper
def _outlook(s: State, node: int, bucket: int) -> int:
    to_come: int = s.sign * get(bucket + TIE)
    return to_come if to_come == -NEVER else plus(s, cost_of(s, node), to_come)


@helper
def _next_in_layer(s: State) -> int:
    """`s.depth` is that of the layer being built."""
    if s.first and s.best != NEVER:
        return DONE
    while True:
        node = s.position
        if node == s.layer_end:
            s.layer_end = s.node_count
            if s.depth >= s.max_depth:
                s.position = s.layer_end
            s.depth += 1
            if s.position == s.layer_end:
                return DONE
            if s.width == 0 and s.best != NEVER and not (s.equal_steps and less(s, cost_of(s, node), s.best)):
                return DONE
            if s.width and s.layer_end - node > s.width:
                return LAYER_TOO_WIDE
        if not _is_closed(s, node):
            if s.width == 0 or less(s, get(node_at(s, node) + s.at_outlook), s.best):
                break
            _close(s, node)
        s.position += 1
    status = _expand(s, node)
    if status == _GO_ON:
        s.position += 1
        for index in range(s.move_count):
            step = get(s.moves + index * MOVE_BYTES + STEP)
            s.equal_steps &= s.step == step or s.step == NEVER
            s.step = step
    return status


@helper
def _survey(s: State) -> int:
    """The least outlook among the nodes that wait."""
    least: int = s.not_reopened
    for node in range(s.position, s.node_count if s.layered else 0):
        if not _is_closed(s, node):
            least = min(least, get(node_at(s, node) + s.at_outlook))
    for position in range(s.heap_count):
        bucket = s.heap + position * BUCKET_BYTES
        cell = next_cell(s, get(bucket + HEADER))
        while cell:
            if not _is_closed(s, node_in(s, cell)):
                least = min(least, _outlook(s, node_in(s, cell), bucket))
            cell = next_cell(s, cell)
    s.survey = least
    return DONE


def kernel(address: int) -> int:
    s = state_at(address)
    if s.task == REHASH:
        return rehash(s)
    if s.task == TRACE:
        return trace(s)
    if s.task == SURVEY:
        return _survey(s)
    status = _GO_ON
    while status == _GO_ON:
        status = _absorb(s) if s.move_count else _next_in_layer(s) if s.layered else _next_best(s)
    return status
