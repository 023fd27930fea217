"""Finding where a rule matches, a word of cells at a time, and rewriting the board there."""

from collections.abc import Iterator

from statesearch_problems.puzzlescript.tables import (
    ALWAYS,
    BITS,
    CLEAR,
    FULL,
    RIGID,
    SET,
    Rule,
    Segment,
    Tables,
)

MAX_STEPS = 2_000_000
_CELL_BITS = 14
_CELL = (1 << _CELL_BITS) - 1


class Board:
    def __init__(self, tables: Tables) -> None:
        self.words = list(tables.blank)
        self.present = self.touched = ALWAYS
        """The marks of the planes that may hold something, and of those that may differ from the parent's."""
        self.is_idle = [False] * len(tables.rules)
        """The rules that are known to do nothing on the parent's board."""
        self.commands = self.steps = 0
        self.matches, self.counts, self.starts = [0][:0], [0][:0], [0][:0]
        """A match has the first cell of each segment of its pattern."""
        self.pushed, self.pushed_by = [0][:0], [0][:0]
        """The cells and layers that rigid rules have set moving, and the groups of those rules."""


def hits(tables: Tables, words: list[int], segment: Segment, word: int, among: int = FULL) -> int:
    """The cells of one word at which the segment's anchor lies in a match."""
    found = words[segment.anchor + word] & among
    found = found and found & tables.masks[segment.places + word]
    number, any_of = segment.first_term, 0
    while found and number < segment.end_term:
        at, shift, low, flip = tables.terms[number]
        any_of |= words[at + word] >> shift | (words[at + word + 1] & low) << BITS - shift
        if flip >= 0:
            found, any_of = found & (any_of ^ flip), 0
        number += 1
    return found


def matches_anywhere(tables: Tables, words: list[int], segment: Segment) -> bool:
    return any(hits(tables, words, segment, word) for word in range(tables.words))


def cells_in(bits: int, word: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        bits ^= lowest
        yield word * BITS + lowest.bit_length() - 1


def cells_of(tables: Tables, words: list[int], segment: Segment) -> Iterator[int]:
    for word in range(tables.words):
        for cell in cells_in(hits(tables, words, segment, word), word):
            yield cell - segment.offset


def _holds(tables: Tables, words: list[int], segment: Segment, cell: int) -> bool:
    word, bit = divmod(cell + segment.offset, BITS)
    return hits(tables, words, segment, word, 1 << bit) != 0


def spend(board: Board, steps: int) -> None:
    board.steps += steps
    if board.steps > MAX_STEPS:
        raise ValueError("one move takes more than the limit of 2,000,000 steps")


def _find(tables: Tables, board: Board, rule: Rule, first: int, end: int) -> None:
    """Add a pattern's matches, column by column; or row by row, if the rule goes across."""
    width, height, starts = tables.width, tables.height, board.starts
    starts.clear()
    starts.extend(cells_of(tables, board.words, tables.segments[first]))
    if rule.is_across and len(starts) > 1:
        starts.sort(key=lambda cell: cell % height * width + cell // height)
    for number in range(first + 1, end):
        segment, earlier, count = tables.segments[number], tables.segments[number - 1].length, len(starts)
        for match in starts[:count]:
            x, y = divmod(match & _CELL, height)
            behind, side = (x, width) if rule.is_across else (y, height)
            room = side - behind if rule.step > 0 else behind + 1
            spend(board, room)
            for gap in range(earlier, room - segment.length + 1):
                if _holds(tables, board.words, segment, cell := (match & _CELL) + gap * rule.step):
                    starts.append(match << _CELL_BITS | cell)
        del starts[:count]
    board.matches.extend(starts)
    board.counts.append(len(starts))


def _places(tables: Tables, board: Board, rule: Rule, combination: int) -> Iterator[tuple[Segment, int]]:
    """Each segment with its cell. Of the combinations of matches, the first pattern's vary fastest."""
    base = 0
    for number in range(rule.end - rule.first):
        count, (first, end) = board.counts[number], tables.patterns[rule.first + number]
        combination, index = (0, combination) if combination < count else divmod(combination, count)
        match, base = board.matches[base + index], base + count
        for place in range(first, end):
            yield tables.segments[place], match >> _CELL_BITS * (end - 1 - place) & _CELL


def _write(tables: Tables, board: Board, segment: Segment, cell: int, group: int) -> bool:
    words, changed = board.words, False
    last, word, bit = _CELL, 0, 0
    for number in range(segment.first_write, segment.end_write):
        at, offset, kind, mark = tables.writes[number]
        if kind == CLEAR and not mark & board.present:
            continue
        if offset != last:
            last, (word, bit) = offset, divmod(cell + offset, BITS)
        if kind == RIGID:
            if (key := cell + offset << 8 | at) not in board.pushed:
                board.pushed.append(key)
                board.pushed_by.append(group)
                changed = True
        elif words[at + word] >> bit & 1 != kind:
            words[at + word] ^= 1 << bit
            board.touched |= mark
            board.present |= mark if kind == SET else 0
            changed = True
    return changed


def apply_rule(tables: Tables, board: Board, number: int, group: int) -> bool:
    """Rewrite each match that is found at first, and still holds in its turn. True if anything changed."""
    rule, combinations, changed = tables.rules[number], 1, False
    is_as_parent = not rule.uses & board.touched
    if is_as_parent and board.is_idle[number]:
        return False
    if not matches_anywhere(tables, board.words, tables.segments[rule.segment]):
        board.is_idle[number] |= is_as_parent
        return False
    board.matches.clear()
    board.counts.clear()
    for pattern in range(rule.first, rule.end):
        _find(tables, board, rule, *tables.patterns[pattern])
        combinations *= board.counts[-1]
        spend(board, 1 + combinations)
        if not combinations:
            break
    for combination in range(combinations if rule.writes else 0):
        if not changed or all(
            _holds(tables, board.words, *at) for at in _places(tables, board, rule, combination)
        ):
            for segment, cell in _places(tables, board, rule, combination):
                changed |= _write(tables, board, segment, cell, group)
    if combinations and rule.commands:
        board.commands |= rule.commands
    elif is_as_parent and not changed:
        board.is_idle[number] = True
    return changed
