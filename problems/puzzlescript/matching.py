"""Finding where a rule matches, a word of cells at a time, and rewriting the board there."""

from collections.abc import Iterator

from statesearch_problems.puzzlescript.tables import (
    ALWAYS,
    BITS,
    CANCEL,
    FULL,
    RESTART,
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
        self.wakers = [ALWAYS] * len(tables.rules)
        """A rule that does nothing on the parent's board is passed over until one of these is touched."""
        self.commands = self.steps = 0
        self.matches, self.counts, self.starts = [0][:0], [0][:0], [0][:0]
        """A match has the first cell of each segment of its pattern."""
        self.pushed, self.pushed_by = [0][:0], [0][:0]
        """The cells and layers that rigid rules have set moving, and the groups of those rules."""


def hits(tables: Tables, words: list[int], segment: Segment, word: int, among: int = FULL) -> int:
    """The cells of one word at which the segment's anchor lies in a match."""
    if not (found := words[segment.anchor + word] & among):
        return 0
    found, any_of = found & tables.masks[segment.places + word], 0
    for number in range(segment.first_term, segment.end_term):
        at, shift, low, factor, flip = tables.terms[number]
        any_of |= words[at + word] >> (shift & 63) | (words[at + word + 1] & low) * factor
        if flip >= 0:
            found, any_of = found & (any_of ^ flip), 0
            if not found:
                break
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


def _find_segments(tables: Tables, words: list[int], rule: Rule) -> bool:
    """Fill the plane of each one's matches, the rarest first. False as soon as one has none."""
    number = rule.rarest
    while True:
        segment, any_found = tables.segments[number], 0
        for word in range(tables.words):
            words[segment.found + word] = found = hits(tables, words, segment, word)
            any_found |= found
        number = number + 1 if number + 1 < rule.end_segment else rule.first_segment
        if not any_found or number == rule.rarest:
            return any_found != 0


def _spend(tables: Tables, board: Board, rule: Rule, steps: int) -> None:
    board.steps += steps
    if board.steps > MAX_STEPS:
        line = tables.groups[rule.group].line
        raise ValueError(f"at line {line} of the game, one move passes the limit of 2,000,000 steps")


def _find_pattern(tables: Tables, board: Board, rule: Rule, first: int, end: int) -> None:
    """Add a pattern's matches, column by column; or row by row, if the rule goes across."""
    width, height, starts = tables.width, tables.height, board.starts
    starts.clear()
    words, head = board.words, tables.segments[first]
    for word in range(tables.words):
        starts.extend(cell - head.offset for cell in cells_in(words[head.found + word], word))
    if rule.is_across and len(starts) > 1:
        starts.sort(key=lambda cell: cell % height * width + cell // height)
    for number in range(first + 1, end):
        segment, earlier, count = tables.segments[number], tables.segments[number - 1].length, len(starts)
        for match in starts[:count]:
            x, y = divmod(match & _CELL, height)
            behind, side = (x, width) if rule.is_across else (y, height)
            room = side - behind if rule.step > 0 else behind + 1
            _spend(tables, board, rule, room)
            for gap in range(earlier, room - segment.length + 1):
                word, bit = divmod((cell := (match & _CELL) + gap * rule.step) + segment.offset, BITS)
                if words[segment.found + word] >> bit & 1:
                    starts.append(match << _CELL_BITS | cell)
        del starts[:count]
    board.matches.extend(starts)
    board.counts.append(len(starts))


def _places(tables: Tables, board: Board, rule: Rule, combination: int) -> Iterator[tuple[Segment, int]]:
    """Each segment with its cell. Of the combinations of matches, the first pattern's vary fastest."""
    base = 0
    for number in range(rule.end_pattern - rule.first_pattern):
        count, (first, end) = board.counts[number], tables.patterns[rule.first_pattern + number]
        combination, index = (0, combination) if combination < count else divmod(combination, count)
        match, base = board.matches[base + index], base + count
        for place in range(first, end):
            yield tables.segments[place], match >> _CELL_BITS * (end - 1 - place) & _CELL


def _put(board: Board, at: int, cells: int, kind: int) -> int:
    """Set or clear some cells of a word. It gives those that change."""
    if cells:
        cells &= ~board.words[at] if kind == SET else board.words[at]
        board.words[at] ^= cells
    return cells


def _write(tables: Tables, board: Board, segment: Segment, word: int, found: int, group: int) -> bool:
    """Rewrite the matches whose anchors are these cells of a word."""
    changed = False
    for number in range(segment.first_write, segment.end_write):
        at, shift, kind, mark = tables.writes[number]
        if kind == RIGID:
            if (key := word * BITS + found.bit_length() - 1 + shift << 8 | at) not in board.pushed:
                board.pushed.append(key)
                board.pushed_by.append(group)
                changed = True
        elif kind == SET or mark & board.present:
            low, high = (found & FULL >> shift) << shift, found >> BITS - shift
            if _put(board, at + word, low, kind) | _put(board, at + word + 1, high, kind):
                board.touched, board.present, changed = board.touched | mark, board.present | mark, True
    return changed


def _write_at_once(tables: Tables, board: Board, rule: Rule) -> bool:
    changed = False
    for number in range(rule.first_segment, rule.end_segment):
        segment = tables.segments[number]
        for word in range(tables.words):
            if found := board.words[segment.found + word]:
                changed |= _write(tables, board, segment, word, found, rule.group)
    return changed


def _count_combinations(tables: Tables, board: Board, rule: Rule) -> int:
    board.matches.clear()
    board.counts.clear()
    combinations = 1
    for pattern in range(rule.first_pattern, rule.end_pattern):
        _find_pattern(tables, board, rule, *tables.patterns[pattern])
        combinations *= board.counts[-1]
        _spend(tables, board, rule, combinations)
    return combinations


def _write_in_turn(tables: Tables, board: Board, rule: Rule, combinations: int) -> bool:
    changed = False
    for combination in range(combinations):
        if not changed or all(
            _holds(tables, board.words, *at) for at in _places(tables, board, rule, combination)
        ):
            for segment, cell in _places(tables, board, rule, combination):
                word, bit = divmod(cell + segment.offset, BITS)
                changed |= _write(tables, board, segment, word, 1 << bit, rule.group)
    return changed


def apply_rule(tables: Tables, board: Board, number: int) -> bool:
    """Rewrite each match that is found at first, and still holds in its turn. True if anything changed."""
    rule, changed = tables.rules[number], False
    if has_matched := _find_segments(tables, board.words, rule):
        _spend(tables, board, rule, 1)
        if rule.is_order_free:
            changed = _write_at_once(tables, board, rule)
        elif has_matched := (combinations := _count_combinations(tables, board, rule)) > 0:
            changed = _write_in_turn(tables, board, rule, combinations)
    if has_matched and rule.commands:
        # A restart overrules the commands of all other rules, except a cancel.
        if rule.commands & CANCEL or not board.commands & RESTART:
            board.commands = rule.commands | board.commands & (CANCEL if rule.commands & RESTART else -1)
    elif not (changed or rule.uses & board.touched):
        board.wakers[number] = rule.uses
    return changed


def next_rule(tables: Tables, board: Board, number: int, end: int) -> int:
    """The first from this one on that may do something; or else `end`."""
    needs, absent, wakers, touched = tables.needs, ~board.present, board.wakers, board.touched
    for rule in range(number, end):
        if not needs[rule] & absent and wakers[rule] & touched:
            return rule
    return end
