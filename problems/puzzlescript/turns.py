"""A move: a key, the rules, movement, the late rules, and then the turns that `again` asks for."""

from typing import NamedTuple

from statesearch_problems.puzzlescript.matching import (
    Board,
    apply_rule,
    cells_in,
    hits,
    matches_anywhere,
    next_rule,
)
from statesearch_problems.puzzlescript.tables import (
    AGAIN,
    ALWAYS,
    BITS,
    CANCEL,
    CHECKPOINT,
    FULL,
    HAS_CHECKPOINT,
    MOVEMENT_MARKS,
    RESTART,
    WIN,
    WON,
    Group,
    Layer,
    Tables,
)

ACTION, NO_KEY, START_KEY, RESTART_KEY = range(4, 8)
"""The keys after the four directions."""
NOW, START, PARENT, BEFORE, SEEN = range(5)
"""The copies of the state at the head of a board."""
MAX_TURNS = 1000
_EVERYTHING = FULL & ~MOVEMENT_MARKS
_MOST_ROUNDS, _MOST_RIGID_TRIES = 200, 50  # after which PuzzleScript gives a group or a loop up


class Switches(NamedTuple):
    needs_movement: int
    runs_at_start: int
    keeps_checkpoint: int


def _copy(words: list[int], target: int, source: int, count: int) -> None:
    for offset in range(count):
        words[target + offset] = words[source + offset]


def differs(tables: Tables, board: Board, copy: int) -> bool:
    words, first = board.words, copy * tables.size
    return any(words[offset] != words[first + offset] for offset in range(tables.size))


def board_for(tables: Tables, state: tuple[int, ...]) -> Board:
    board = Board(tables)
    words, parent = board.words, PARENT * tables.size
    for offset, word in enumerate(state):
        words[offset] = words[parent + offset] = word
    for number in range(tables.object_count):
        at, mark, _ = tables.members[number]
        if any(state[at + word] for word in range(tables.words)):
            board.present |= mark
    return board


def _go_back(tables: Tables, board: Board, copy: int) -> None:
    _copy(board.words, NOW, copy * tables.size, tables.size)


def _apply_group(tables: Tables, board: Board, group: Group, number: int) -> bool:
    """From its first rule that may match, round and round until none changes anything."""
    changed, end, next_end, rounds = False, group.end, group.first, 1
    while True:
        if number < end:
            if apply_rule(tables, board, number):
                changed, end, next_end = True, group.end, number + 1 - tables.rules[number].is_idempotent
            number += 1
        elif next_end > group.first and rounds < _MOST_ROUNDS:
            number, end, next_end, rounds = group.first, next_end, group.first, rounds + 1
        else:
            return changed
        number = next_rule(tables, board, number, end)


def _apply_rules(tables: Tables, board: Board, number: int, last_end: int, banned: list[int]) -> None:
    end, back_to, loops = last_end, -1, 0
    while True:
        if (number := next_rule(tables, board, number, end)) < end:
            group = tables.groups[at := tables.rules[number].group]
            if at not in banned and _apply_group(tables, board, group, number) and group.loop_end:
                back_to, end = group.loop_first, group.loop_end
            number = group.end
        elif back_to >= 0 and loops < _MOST_ROUNDS:
            number, end, back_to, loops = back_to, last_end, -1, loops + 1
        else:
            return


def _step(tables: Tables, board: Board, layer: Layer, cell: int) -> bool:
    """Move what is in a cell of a layer, if there is room for it."""
    words, (word, bit), way = board.words, divmod(cell, BITS), 0
    while not words[layer.movements + way * tables.words + word] >> bit & 1:
        way += 1
    x, y = divmod(cell, tables.height)
    x, y = x + (way == 3) - (way == 2), y + (way == 1) - (way == 0)
    if not (0 <= x < tables.width and 0 <= y < tables.height):
        return False
    to_word, to_bit = divmod(x * tables.height + y, BITS)
    taken = words[layer.fixed + to_word]
    for number in range(layer.first, layer.end):
        taken |= words[tables.members[number].at + to_word]
    if taken >> to_bit & 1:
        return False
    for number in range(layer.first, layer.end):
        at, mark, _ = tables.members[number]
        if words[at + word] >> bit & 1:
            words[at + word] ^= 1 << bit
            words[at + to_word] |= 1 << to_bit
            board.touched |= mark
    words[layer.movements + way * tables.words + word] ^= 1 << bit
    return True


def _moving(tables: Tables, words: list[int], layer: Layer, word: int) -> int:
    at, size = layer.movements + word, tables.words
    return words[at] | words[at + size] | words[at + 2 * size] | words[at + 3 * size]


def _move(tables: Tables, board: Board) -> list[int]:
    """Move all that can, cell by cell. It gives what a rigid rule set moving in vain."""
    stuck = [0][:0]
    for number in range(tables.layer_count):
        layer = tables.layers[number]
        if not layer.marks & board.present:
            continue
        moved = blocked = True
        while moved and blocked:
            moved = blocked = False
            for word in range(tables.words):
                for cell in cells_in(_moving(tables, board.words, layer, word), word):
                    has_room = _step(tables, board, layer, cell)
                    moved, blocked = moved or has_room, blocked or not has_room
        for key in board.pushed:
            word, bit = divmod(key >> 8, BITS)
            if key & 255 == layer.number and _moving(tables, board.words, layer, word) >> bit & 1:
                stuck.append(key)
        for offset in range((ACTION + 1) * tables.words):
            board.words[layer.movements + offset] = 0
    board.present &= ~MOVEMENT_MARKS
    board.touched &= ~MOVEMENT_MARKS
    return stuck


def _press(tables: Tables, board: Board, key: int) -> None:
    words = board.words
    for word in range(tables.words):
        words[tables.players_before + word] = players = hits(
            tables, words, tables.segments[tables.player], word
        )
        for number in range(tables.first_player, tables.end_player if players else 0):
            at, _, place = tables.members[number]
            words[tables.layers[place].movements + key * tables.words + word] |= players & words[at + word]
            mark = 1 << (5 * place + key) % 30
            board.present, board.touched = board.present | mark, board.touched | mark


def _has_stayed(tables: Tables, words: list[int]) -> bool:
    """Were there players, and is there still one in each of their cells?"""
    were = left = 0
    for word in range(tables.words):
        were |= (cells := words[tables.players_before + word])
        for number in range(tables.first_player, tables.end_player):
            cells &= ~words[tables.members[number].at + word]
        left |= cells
    return were != 0 and left == 0


def _turn(tables: Tables, board: Board, key: int, before: int) -> None:
    """If a rigid body is blocked, the turn starts again without the group that pushed it."""
    banned, is_late, tries = [0][:0], False, 0
    while True:
        if not is_late:
            board.commands, tries = 0, tries + 1
            if key <= ACTION:
                _press(tables, board, key)
        first, end = (tables.first_late, tables.rule_count) if is_late else (0, tables.first_late)
        _apply_rules(tables, board, first, end, banned)
        if is_late:
            return
        count, last_cell = len(banned), -1
        for stuck in sorted(_move(tables, board)):
            if (
                stuck >> 8 != last_cell
                and (group := board.pushed_by[board.pushed.index(stuck)]) not in banned
            ):
                banned.append(group)
            last_cell = stuck >> 8
        board.pushed.clear()
        board.pushed_by.clear()
        is_late = len(banned) == count
        if not is_late:
            _go_back(tables, board, before)
            board.commands = 0
            if tries == _MOST_RIGID_TRIES:
                return


def _is_won(tables: Tables, words: list[int]) -> bool:
    for number in range(tables.goal_count):
        goal = tables.goals[number]
        if matches_anywhere(tables, words, tables.segments[goal.segment]) != goal.wanted:
            return False
    return tables.goal_count > 0


def _restart(tables: Tables, board: Board) -> None:
    if board.words[0] & HAS_CHECKPOINT:
        _copy(board.words, 1, 1 + tables.object_words, tables.object_words)
    else:
        _go_back(tables, board, START)
    board.present = board.touched = _EVERYTHING


def play(tables: Tables, switches: Switches, board: Board, key: int) -> bool:
    """From the parent's board. False if `again` never ends."""
    words, before = board.words, PARENT
    if board.touched != ALWAYS:
        _go_back(tables, board, PARENT)
    board.touched, board.steps = ALWAYS, 0
    for turns in range(1, MAX_TURNS + 1):
        board.commands = RESTART
        if key != RESTART_KEY:
            _turn(tables, board, key, before)
        commands = board.commands
        if commands & CANCEL or (switches.needs_movement and key <= ACTION and _has_stayed(tables, words)):
            _go_back(tables, board, before)
            return True
        is_again = turns > 1 and key == NO_KEY
        has_changed = (is_again or commands & AGAIN != 0) and differs(tables, board, before)
        if is_again and not (has_changed or commands & (WIN | RESTART)):
            return True  # such a turn does not take place
        if commands & RESTART and key != START_KEY:
            _restart(tables, board)
            if not switches.runs_at_start:
                words[0] |= WON if _is_won(tables, words) else 0
                return True
            key = START_KEY
        elif (key != START_KEY and commands & WIN) or (
            (key != START_KEY or turns > 1) and _is_won(tables, words)
        ):
            words[0], board.touched = words[0] | WON, _EVERYTHING
            return True
        else:
            if commands & CHECKPOINT and switches.keeps_checkpoint:
                words[0], board.touched = words[0] | HAS_CHECKPOINT, _EVERYTHING
                _copy(words, 1 + tables.object_words, 1, tables.object_words)
            if not (has_changed and commands & AGAIN):
                return True
            key = NO_KEY
        if turns > 1 and key == NO_KEY and not differs(tables, board, SEEN):  # Brent's test for a cycle
            return False
        if turns & turns - 1 == 0:
            _copy(words, SEEN * tables.size, NOW, tables.size)
        _copy(words, BEFORE * tables.size, NOW, tables.size)
        before = BEFORE
    return False
