"""The judge's input for the Young Shark: rows of `fish direction` pairs."""

import re

from statesearch import InputError, Source, Word
from statesearch.grid import without_size_line

Board = list[list[tuple[int, int]]]
"""Rows of `(fish, direction)` as the judge numbers them; `(0, 0)` is an empty cell."""

ARROWS = "↑↖←↙↓↘→↗"
HEAVY_ARROWS = str.maketrans("⬆⬅⬇➡", "↑←↓→")
MAX_CELLS = 10_000
MAX_FISH = 10_000


def read_board(source: Source) -> Board:
    limit = f"{MAX_CELLS:,} cells"
    rows = [split_arrows(row) for row in source.rows(2 * MAX_CELLS + 3, limit, numbers=True)]
    rows = without_size_line(rows, words_per_cell=2) if has_size_line(rows) else rows
    if sum(map(len, rows)) > 2 * MAX_CELLS:  # `7↘` is one word
        raise rows[-1][-1].error(f"the input is past the size limit of {limit}")
    if not rows:
        raise InputError("the input is empty; expected rows of `fish direction` pairs", 1, 1)
    if len(rows) == 1 and len(rows[0]) == 32:
        rows = [rows[0][start : start + 8] for start in range(0, 32, 8)]
    width = max(map(len, rows))
    seen: set[int] = set()
    for row in rows:
        row[0].integer("a fish's number", 0, MAX_FISH)  # stray text is not a short row
        if len(row) % 2:
            raise row[-1].error(f"this row has {len(row)} values, so a fish lacks its direction")
        if len(row) < width:
            raise row[-1].error(f"this row is short: {len(row) // 2} cells, where others have {width // 2}")
    return [[read_cell(*pair, seen) for pair in zip(row[::2], row[1::2], strict=True)] for row in rows]


def has_size_line(rows: list[list[Word]]) -> bool:
    """A short first line may as well be a row that was cut short, so it must count the cells."""
    sides = re.findall(r"\d{1,7}", " ".join(word.text for word in rows[0][:4])) if rows else []
    return 0 < len(sides) <= 2 and 2 * int(sides[0]) * int(sides[-1]) == sum(map(len, rows[1:]))


def split_arrows(row: list[Word]) -> list[Word]:
    """An arrow may touch its number, as in `7↘`, and may be the emoji form."""
    return [
        Word(part[0].translate(HEAVY_ARROWS), word.line, word.column + part.start())
        for word in row
        for part in re.finditer(f"[{ARROWS}⬆⬅⬇➡]|[^{ARROWS}⬆⬅⬇➡\ufe0e\ufe0f]+", word.text)
    ] or row


def read_cell(number: Word, direction: Word, seen: set[int]) -> tuple[int, int]:
    fish = number.integer("a fish's number", 0, MAX_FISH)
    if not fish:
        if direction.text != "0":
            raise direction.error("an empty cell is written `0 0`")
        return 0, 0
    if fish in seen:
        raise number.error(f"duplicate fish {fish}: each number may appear only once")
    seen.add(fish)
    if direction.text in ARROWS:
        return fish, ARROWS.index(direction.text) + 1
    return fish, direction.integer(f"the direction of fish {fish}, unless it is an arrow,", 1, 8)
