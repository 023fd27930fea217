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
BLANKS = ("0", "_", "x", "X", "*", ".", "-")
BOARD_LINE = r"^[ \t,;|(\[]*+[\d_].{3}"
SAMPLE = 50  # lines that are enough to tell where the boards stand in them


class TwoReadings(NamedTuple):
    """A line that holds a board both without its first number and without its last."""

    boards: dict[str, Board]
    place: Word

    def choose(self, extra_column: str | None) -> Board:
        if extra_column not in self.boards:
            raise self.place.error(
                "this line is a board both without its first number (an index) and without its last (an "
                "answer); say which to drop, with --set extra_column=first or last"
            )
        return self.boards[extra_column]


class Unsettled(NamedTuple):
    """A board that must be given its goal, since each of the usual ones is somebody's default."""

    board: Board | TwoReadings


def read_boards(source: Source) -> Iterator[Instance | InputError]:
    rest = map(split_digits, source.rows(max_words=len(source.text), cut_at=MAX_CELLS + 5, numbers=True))
    rows = list(islice(rest, MAX_CELLS + 2))  # more than one grid can have
    if not rows:
        raise InputError("the input is empty; expected the tiles, with 0 or _ for the blank", 1, 1)
    boards: Iterable[Board | TwoReadings | InputError]
    if is_one_grid(rows):
        boards = [read_grid(rows)]
    elif 2 * blanks(rows) > len(rows) and (parts := parts_of_lines(rows)):
        source.limit_instances(BOARD_LINE)
        boards = (read_line(row, parts) for row in chain(without_count(rows, rows[1:]), rest))
    elif (
        blanks(rows) > 1
        and len(grids := list(split_grids(rows))) > 1
        and sum(map(is_one_grid, grids)) * 2 >= len(grids) - 1
    ):
        counted = len(grids[0]) == 1 and without_count(rows, grids[1:]) is not rows
        boards = map(grid_or_error, split_grids(chain(rows[counted:], rest)))
    elif 2 * sum(is_square(len(row)) for row in rows) > len(rows) and (len(rows) == 1 or blanks(rows) != 1):
        source.limit_instances(BOARD_LINE)
        boards = (read_line(row, [slice(None)]) for row in chain(rows, rest))
    elif all(len(row) > 15 or len(row) < 5 for row in rows) and (
        parts := parts_of_lines([row for row in rows if len(row) > 15])
    ):
        boards = (
            read_line(row, parts) for row in chain(rows, rest) if len(row) > 4
        )  # between lines of figures
    else:
        boards = [read_grid(rows)]
    first_two = list(islice(boards := iter(boards), 2))
    for number, board in enumerate(chain(first_two, boards), 1):
        name = f"{source.name} #{number}" if len(first_two) > 1 else source.name
        yield (
            board
            if isinstance(board, InputError)
            else Instance(name, Unsettled(board) if source.strict else board)
        )


def split_digits(row: Row) -> Row:
    """An 8-puzzle is often written as nine digits with no spaces."""
    if len(row) > 3:
        return row
    return [part for word in row for part in (digits(word) if is_packed(word, 9) else [word])]


def is_packed(word: Word, length: int) -> bool:
    return len(word.text) == length and set(word.text) <= {*"123456789", *BLANKS}


def digits(word: Word) -> Row:
    return [Word(digit, word.line, word.column + at) for at, digit in enumerate(word.text)]


def is_square(cells: int) -> bool:
    return cells >= 4 and isqrt(cells) ** 2 == cells


def squared(tiles: Row) -> list[Row]:
    side = isqrt(len(tiles))
    return [tiles[start : start + side] for start in range(0, len(tiles), side)]


def blanks(rows: list[Row]) -> int:
    return sum(word.text in BLANKS for row in rows for word in row)


def is_complete(words: Row) -> bool:
    """Is each tile here once?"""
    tiles = {"" if word.text in BLANKS else word.text.lstrip("0") for word in words}
    return (
        len(words) > 0
        and {*map(str, range(1, len(words)))} in (tiles - {""}, tiles - {str(len(words))})
        and len(tiles) == len(words)
    )


def is_one_grid(rows: list[Row]) -> bool:
    return not isinstance(grid_or_error(rows), InputError)


def parts_of_lines(rows: list[Row]) -> list[slice]:
    """Where the board stands, if most lines hold one."""
    sample = [row for row in rows[:SAMPLE] if len(row) > 1]
    whole = board_columns(sample, lambda row: is_square(len(row)) and is_complete(row), most_extra=0)
    # Four tiles in a longer line, or nine in a much longer one, are more likely a slip than a board.
    most_extra = 2 if sample and len(sample[0]) < 16 else 4
    parts = whole or board_columns(
        sample, lambda row: len(row) > 4 and is_square(len(row)) and is_complete(row), most_extra
    )
    numbers = [row[0].text for row in sample]
    counts_up = len(numbers) > 1 and numbers in ([str(n + at) for at in range(len(numbers))] for n in (0, 1))
    return parts[-1:] if counts_up else parts


def without_count(rows: list[Row], boards: list[Row] | list[list[Row]]) -> list[Row]:
    """A number alone on the first line may count the boards, or give their size."""
    if len(rows[0]) > 1 or not boards or not re.fullmatch(r"\d{1,7}", rows[0][0].text):
        return rows
    cells = len(rows[1])
    fits = int(rows[0][0].text) in (len(boards), isqrt(cells), cells - 1) or len(rows) > MAX_CELLS
    return rows[1:] if fits else rows


def read_line(row: Row, parts: list[slice]) -> Board | TwoReadings | InputError:
    def board(tiles: Row) -> Board:
        check_size([tiles or row])
        if not is_square(len(tiles)):
            raise row[-1].error(f"this line has {len(tiles)} tiles, which is not a square board")
        return read_tiles(squared(tiles))

    fitting = parts[:1] if len(parts) == 1 else [part for part in parts if is_complete(row[part])]
    try:
        boards = [board(row[part]) for part in fitting or parts[:1]]
    except InputError as error:
        return error
    return boards[0] if len(boards) == 1 else TwoReadings({"last": boards[0], "first": boards[1]}, row[0])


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
    return len(body) == len(row) > 2 and is_one_grid(grid) and not continues(body, row)


def continues(body: list[Row], row: Row) -> bool:
    """Can this row follow a square that is complete in itself? It must hold only higher tiles."""
    return all(word.text.isdecimal() and int(word.text[:9]) >= len(body) ** 2 for word in row)


def grid_or_error(rows: list[Row]) -> Board | InputError:
    try:
        return read_grid(rows)
    except InputError as error:
        return error


def read_grid(rows: list[Row]) -> Board:
    width = len(rows[-1][0].text)
    if len(rows) > 1 and width > 1 and all(len(row) == 1 and is_packed(row[0], width) for row in rows[1:]):
        rows = [digits(row[0]) if len(row) == 1 and is_packed(row[0], width) else row for row in rows]
    check_size(rows[1:] or rows)
    # Only the tiles can tell the size line `3 2` from a row of a board that is two wide.
    alike = len(rows[0]) == 2 and is_complete([word for row in rows[1:] for word in row])
    alike = alike and not is_complete([word for row in rows for word in row])
    tiles = sum(map(len, rows[1:]))
    if tiles and len(rows[0]) == 1 < len(rows[1]) and rows[0][0].text in ("1", str(tiles - 1)):
        rows = rows[1:]  # a count of one board, or the 8 of an 8-puzzle
    if len(rows) == 1 and is_square(len(rows[0])):
        return read_tiles(squared(rows[0]))
    return read_tiles(without_size_line(rows, even_if_alike=alike))


def check_size(rows: list[Row]) -> None:
    if len(rows) * max(map(len, rows)) > MAX_CELLS:
        raise rows[-1][-1].error(f"the board is larger than the limit of {MAX_CELLS} cells")


def read_tiles(rows: list[Row]) -> Board:
    check_size(rows)
    width = max(map(len, rows))
    cells = len(rows) * width
    last = cells - (blanks(rows) > 0)  # where no blank is written, the highest number stands for it
    seen: set[int] = set()
    board: Board = []
    for row in rows:
        if len(row) < width:
            raise row[-1].error(f"this row is short: {len(row)} tiles, where others have {width}")
    for row in rows:
        board.append([])
        for word in row:
            tile = 0 if word.text in BLANKS else word.integer("a tile (0 or _ is the blank)", 0, last) % cells
            if tile in seen:
                raise word.error(
                    f"duplicate {f'tile {tile}' if tile else 'blank'}: each may appear only once"
                )
            seen.add(tile)
            board[-1].append(tile)
    return board
