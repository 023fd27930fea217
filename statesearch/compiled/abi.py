"""The contract between compiled rules and kernels: plain 64-bit words at fixed offsets.

Costs cross it as *keys*: int64s that order as the costs do. An int is its own key; a float's key is its bit
pattern, negated for a negative number. So one set of kernels serves int and float problems alike.
"""

import ctypes
import struct

from statesearch.core.values import INFINITY

NEVER = (1 << 63) - 1
"""The key of an infinite cost."""

# A move, in bytes from its start. `expand` writes the first three, and `assess` the next three.
STATE, COST, STEP, OUTLOOK, TO_COME, TOTAL, INDEX = range(0, 56, 8)
MOVE_BYTES = 56

# The words that every loop's state starts with, which the rules may read and write.
RULES_WORDS = (
    *("records", "records_end", "moves_end", "scratch", "scratch_end"),
    *("cancelled", "top", "misfit", "limit", "beyond", "generated"),
)

# What the rules return in place of a count. Any other negative number is FIRST_SITE minus a fault site.
MOVES_FULL, RECORDS_FULL, SCRATCH_FULL, CANCELLED, FIRST_SITE = -1, -2, -3, -4, -5


def to_key(cost: float, floats: bool) -> int:
    if abs(cost) == INFINITY:
        return NEVER if cost > 0 else -NEVER
    if not floats:
        return max(-NEVER, min(NEVER, int(cost // 1)))
    magnitude: int = struct.unpack("q", struct.pack("d", abs(cost)))[0]
    return -magnitude if cost < 0 else magnitude


def from_key(key: int, floats: bool) -> float:
    if abs(key) == NEVER:
        return INFINITY if key > 0 else -INFINITY
    if not floats:
        return key
    magnitude: float = struct.unpack("d", struct.pack("q", abs(key)))[0]
    return -magnitude if key < 0 else magnitude


# What a kernel returns.
PAUSED, DONE, FAULT, NEEDS_NODES, NEEDS_QUEUE, NEEDS_FRAMES, GAINING_CYCLE, TOO_NARROW, LAYER_TOO_WIDE = (
    range(9)
)
# What a kernel is asked to do.
SEARCH, REHASH, TRACE, SURVEY = range(4)

# A frame of the depth-first stack. It holds the children of the node one level up.
NEXT, END, TOP, HASH, CHAIN, BEST_INDEX, GUIDE = range(0, 56, 8)
FRAME_BYTES = 56

CLOSED = 1 << 31
"""The flag beside a stored node's parent id."""
NO_NODE = CLOSED - 1
MEMBER_BYTES = 40
LIMB_BITS = 62
BUCKET_BYTES, RECENT_BUCKETS, SWEEP_BATCH = 32, 1024, 32

_WORDS = (
    *RULES_WORDS,
    # The rules and the question.
    *("task", "parameters", "expand", "assess", "probe", "floats", "sign", "blind", "acyclic"),
    *("last_word", "last_mask", "max_depth", "depth_matters", "first", "eager", "floor"),
    # Progress.
    *("until", "expanded", "best", "best_parent", "best_index", "fault", "depth"),
    *("moves", "frames", "frame_room"),
    # The store. An `at_` word is the offset of a column in a node, or 0 if there is none.
    *("nodes", "node_count", "node_room", "stride", "distinct", "slots", "slot_bits", "store_full"),
    *("at_parent", "at_cost", "at_depth", "at_outlook", "at_paths", "wide_costs", "wanted", "traced"),
    # Depth-first.
    *("prune", "promising_first", "memory", "tracks_path", "trusted_depth", "entered", "unchanged"),
    *("guided", "heads", "head_mask", "relink", "long_cycles", "deepest", "gave_up"),
    # Best-first and layered.
    *("parent", "cursor", "move_count", "free_top", "improved", "layered", "width", "by_outlook", "greedy"),
    *("heap", "heap_count", "heap_room", "cells", "cell_count", "cell_room", "free_cell", "recent", "age"),
    *("not_reopened", "position", "layer_end", "step", "equal_steps", "survey"),
    # The sweep.
    *("goals", "dead_ends", "layer_cost", "next_cost", "limbs", "best_paths", "graded"),
    # Nodes that are expanded together.
    *("batch", "batch_next", "batch_end", "priority", "first_move", "free_move"),
)


class LoopState(ctypes.Structure):
    """All that a kernel knows. The driver reads and writes it between slices."""

    _fields_ = (*((name, ctypes.c_int64) for name in _WORDS), ("weight", ctypes.c_double))
