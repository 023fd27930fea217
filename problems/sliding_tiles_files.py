"""Files of sliding tiles: grids, or a square board on each line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from math import isqrt
from typing import NamedTuple

from statesearch import InputError, Instance, Source, Word
from statesearch.grid import board_columns, without_size_line

Board = list[list[int]]
Row = list[Word]
MAX_CELLS = 1024
TOO_LARGE = f"the board is larger than the limit of {MAX_CELLS} cells"
BLANKS = ("0", "_", "x", "X", "*", ".", "-")
BOARD_LINE = r"^[ \t,;|(\[]*+[\d_].{3}"
SAMPLE = 50  # lines that are enough to tell where the boards stand in them


class TwoReadings(NamedTuple):
    """A line that holds a board both without its last number and without its first."""

    last: Board
    first: Board
    question: InputError


Found = Board | TwoReadings | InputError


def read_boards(source: Source) -> Iterator[Instance | InputError]:
    rest = map(split_digits, source.rows(max_words=len(source.text), cut_at=MAX_CELLS + 5, numbers=True))
    rows = list(islice(rest, MAX_CELLS + 2))  # more than one grid can have
    if not rows:
        raise InputError("the input is empty; expected the tiles, with 0 or _ for the blank", 1, 1)
    first_two = list(islice(boards := boards_in(rows, rest, source), 2))
    for number, board in enumerate(chain(first_two, boards), 1):
        name = f"{source.name} #{number}" if len(first_two) > 1 else source.name
        yield board if isinstance(board, InputError) else Instance(name, board)


def boards_in(rows: list[Row], rest: Iterator[Row], source: Source) -> Iterator[Found]:
    """The first rows tell a board on each line from grids."""
    if is_one_grid(rows):
        return iter([read_grid(rows)])
    grids, holes = list(split_grids(rows)), blanks(rows)
    parts = parts_of_lines(rows) if 2 * holes > len(rows) else []
    if not parts and min(holes, len(grids)) > 1 and 2 * sum(map(is_one_grid, grids)) >= len(grids) - 1:
        counted = len(grids[0]) == 1 and is_count(rows, len(grids) - 1)
        return map(grid_or_error, split_grids(chain(rows[counted:], rest)))
    are_squares = 2 * sum(is_square(len(row)) for row in rows) > len(rows) and (len(rows) == 1 or holes != 1)
    if parts or are_squares:
        source.limit_instances(BOARD_LINE)
        lines = chain(rows[is_count(rows, len(rows) - 1) :], rest)
        return (read_line(row, parts or [slice(None)]) for row in lines)
    long = [row for row in rows if len(row) > 4]  # the others are lines of figures
    if all(len(row) > 15 for row in long) and (parts := parts_of_lines(long)):
        return (read_line(row, parts) for row in chain(rows, rest) if len(row) > 4)
    return iter([read_grid(rows)])


def split_digits(row: Row, length: int = 9) -> Row:
    """An 8-puzzle is often written with no spaces."""
    for at, (text, line, column) in enumerate(row if len(row) < 4 else ()):
        if len(text) == length and set(text) <= {*"123456789", *BLANKS}:
            return [*row[:at], *(Word(it, line, column + n) for n, it in enumerate(text)), *row[at + 1 :]]
    return row


def is_square(cells: int) -> bool:
    return cells >= 4 and isqrt(cells) ** 2 == cells


def blanks(rows: list[Row]) -> int:
    return sum(word.text in BLANKS for row in rows for word in row)


def is_complete(words: Row) -> bool:
    """Is each tile here once?"""
    tiles = {word.text.lstrip("0") for word in words if word.text not in BLANKS} - {str(len(words))}
    return tiles == {*map(str, range(1, len(words)))} and len({word.text for word in words}) == len(words) > 0


def is_board(row: Row) -> bool:
    return is_square(len(row)) and is_complete(row)


def is_one_grid(rows: list[Row]) -> bool:
    return not isinstance(grid_or_error(rows), InputError)


def parts_of_lines(rows: list[Row]) -> list[slice]:
    """Where the board stands, if most lines hold one."""
    sample = [row for row in rows[:SAMPLE] if len(row) > 1]
    parts = board_columns(sample, is_board, most_extra=0)
    # Four tiles in a longer line, or nine in a much longer one, are more likely a slip than a board.
    extra = 2 if sample and len(sample[0]) < 16 else 4
    parts = parts or board_columns(sample, lambda row: len(row) > 4 and is_board(row), extra)
    numbers = [row[0].text for row in sample]
    counts_up = len(numbers) > 1 and numbers in ([str(n + at) for at in range(len(numbers))] for n in (0, 1))
    return parts[-1:] if counts_up else parts


def is_count(rows: list[Row], boards: int) -> bool:
    """A number alone on the first line may count the boards, or give their size."""
    if len(rows[0]) > 1 or not boards or not re.fullmatch(r"\d{1,7}", rows[0][0].text):
        return False
    return int(rows[0][0].text) in (boards, isqrt(len(rows[1])), len(rows[1]) - 1) or len(rows) > MAX_CELLS


def read_line(row: Row, parts: list[slice]) -> Found:
    lines = [row[part] for part in parts if len(parts) > 1 and is_board(row[part])] or [row[parts[0]]]
    if len(lines) > 1:
        cause = "this line is a board both without its first number (an index) and without its last"
        question = row[0].error(f"{cause}; say which to drop, with --set extra_column=first or last")
        return TwoReadings(read_grid(lines[:1]), read_grid(lines[1:2]), question)
    if len(lines[0]) <= MAX_CELLS and not is_square(len(lines[0])):
        return row[-1].error(f"this line has {len(lines[0])} tiles, which is not a square board")
    return grid_or_error(lines)


def split_grids(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Grids end at a blank line, a title or a size line. With none between them, they are square."""
    grid: list[Row] = []
    for row in rows:
        if grid and not is_size_line(grid, row) and starts_another(grid, row):
            yield grid
            grid = []
        if not re.match(r"[^\W\d_]{2}", row[0].text) and len(grid) <= MAX_CELLS:
            grid.append(row)
    if grid:
        yield grid


def is_size_line(grid: list[Row], row: Row) -> bool:
    """Is all of the grid so far a line that gives the size of what begins with this row?"""
    size = re.findall(r"\d+", " ".join(word.text for word in grid[0])) if len(grid) == 1 else []
    return 0 < len(size) < len(row) and len(size) <= 2 and size[-1] == str(len(row))


def starts_another(grid: list[Row], row: Row) -> bool:
    body = grid[len(grid) > 1 and is_size_line(grid[:1], grid[1]) :]
    if len(body) == 1 and len(row) == len(body[0]) > 1:
        return False
    spacing = min((below[0].line - above[0].line for above, below in pairwise(body[:3])), default=0)
    if row[0].line - body[-1][0].line > spacing or len(row) <= 2 < len(body[-1]):
        return True
    # Below a square that is complete in itself, only a row of higher tiles can belong to it.
    continues = all(word.text.isdecimal() and int(word.text[:9]) >= len(body) ** 2 for word in row)
    return len(body) == len(row) > 2 and is_one_grid(grid) and not continues


def grid_or_error(rows: list[Row]) -> Board | InputError:
    try:
        return read_grid(rows)
    except InputError as error:
        return error


def read_grid(rows: list[Row]) -> Board:
    unpacked = [split_digits(row, len(rows[-1][0].text)) for row in rows]
    if len(rows) > 1 and all(len(rows[at]) == 1 < len(unpacked[at]) for at in range(1, len(rows))):
        rows = unpacked
    if len(body := rows[1:] or rows) * max(map(len, body)) > MAX_CELLS:
        raise rows[-1][-1].error(TOO_LARGE)
    # Only the tiles can tell the size line `3 2` from a row of a board that is two wide.
    below = [word for row in rows[1:] for word in row]
    alike = len(rows[0]) == 2 and is_complete(below) and not is_complete(rows[0] + below)
    if below and len(rows[0]) == 1 < len(rows[1]) and rows[0][0].text in ("1", str(len(below) - 1)):
        rows = rows[1:]  # a count of one board, or the 8 of an 8-puzzle
    if len(rows) == 1 and is_square(len(rows[0])):
        return read_tiles(rows[0], isqrt(len(rows[0])))
    rows = without_size_line(rows, even_if_alike=alike)
    width = max(map(len, rows))
    if short := next((row for row in rows if len(row) < width), None):
        raise short[-1].error(f"this row is short: {len(short)} tiles, where others have {width}")
    return read_tiles([word for row in rows for word in row], width)


def read_tiles(words: Row, width: int) -> Board:
    if (cells := len(words)) > MAX_CELLS:
        raise words[-1].error(TOO_LARGE)
    last = cells - (blanks([words]) > 0)  # where no blank is written, the highest number stands for it
    tiles: dict[int, Word] = {}
    for word in words:
        tile = 0 if word.text in BLANKS else word.integer("a tile (0 or _ is the blank)", 0, last) % cells
        if tiles.setdefault(tile, word) is not word:
            raise word.error(f"duplicate {f'tile {tile}' if tile else 'blank'}: each may appear only once")
    return [list(tiles)[start : start + width] for start in range(0, cells, width)]
