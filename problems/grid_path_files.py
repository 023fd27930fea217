"""Maps for `grid_path`: Moving AI .map and .scen files, and plain mazes."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from statesearch import InputError, Instance, Source, Word
from statesearch.grid import CharMap, numbered_lines, read_map

TERRAIN = {".G": "ground", "S": "swamp", "W": "water", "T": "trees", "@O": "out of bounds"}
MAZE = {"#": "wall", ".": "floor", "S": "start", "GE": "goal"}
MAX_SIDE = 2048

FIELD = re.compile(r"[^\s,;\"]+")
DECIMAL_COMMA = re.compile(r"([\s;]\d+),(\d+)$")
SCENARIOS = re.compile(r"(?im)^[^\S\n]*+(version[ \t]+\d|\d+[ \t,;].{0,300}\.map\b)")
A_TO_B = re.compile(r"(?m)^(?=.*[#.])[#. AB]++$")
SPACED_FLOOR = re.compile(r"(?<=[#SGE])(?:  )+(?= [#SGE])")
MAP_HEADER = re.compile(r"(?im)^[^\S\n]*+((?:(?:type|height|width)[ \t]++\w++\s++){2,3})map[^\S\n]*$")


class Trip(NamedTuple):
    """What a file says. A .map file alone leaves the ends to the params."""

    board: CharMap
    is_maze: bool
    start: int | None = None
    goal: int | None = None
    size: tuple[int, int] | None = None
    """The rows and columns to which the board is to be scaled. The ends are cells of the scaled board."""


class Drawing(NamedTuple):
    """A maze or .map file, which cannot be read before the params have named its kinds of terrain."""

    text: str

    def read(self, symbols: str) -> Trip:
        try:
            if MAP_HEADER.search(self.text, 0, 5000):
                return Trip(read_terrain(self.text, with_terrain(TERRAIN, symbols)), is_maze=False)
            return read_maze(self.text, with_terrain(MAZE, symbols))
        except InputError as error:
            hint = "; the param `costs` adds other terrain" if "is not a symbol" in error.message else ""
            raise InputError(error.message + hint, error.line, error.column) from None


def read_trips(source: Source) -> Iterator[Instance | InputError]:
    if SCENARIOS.search(source.text, 0, 5000):
        yield from read_scenarios(source)
    else:
        yield Instance(source.name, Drawing(source.text))


def with_terrain(legend: dict[str, str], symbols: str) -> dict[str, str]:
    new = "".join(symbol for symbol in symbols if symbol not in "".join(legend))
    return legend | {new: "terrain"} if new else legend


def cell_under(board: CharMap, size: tuple[int, int], row: int, column: int) -> int:
    """The cell that shows at this place when a map is scaled to `size`."""
    return row * board.rows // size[0] * board.columns + column * board.columns // size[1]


def read_maze(text: str, legend: dict[str, str]) -> Trip:
    """A space is floor too, except in a maze that has floor of its own and spaces between all its symbols."""
    if not {"A", "B"} & {*"".join(legend)} and not re.search(r"(?m)^[#. ]*+S[#. GE]*+$", text):
        text = A_TO_B.sub(lambda row: row[0].replace("A", "S").replace("B", "G"), text)
    symbols = re.escape("".join(legend).replace(" ", ""))
    rows = re.compile(rf"(?m)^[{symbols} \t,;]++$").findall(text, 0, 2 * MAX_SIDE * MAX_SIDE)[:MAX_SIDE]
    if rows and (size := re.fullmatch(r"\s*(\d{1,9})(?:[\s,;]+\d+)?\s*", rows[0])):
        rows = rows[int(size[1]) == len(rows) - 1 :]
    has_floor = any(row.strip("#SGE \t,;") for row in rows)
    spaced_out = not any(re.search(f"[{symbols}]{{2}}", row) for row in rows)
    if spaced_out and not has_floor and "# # #" in text:  # such walls are meant to touch
        text, has_floor = SPACED_FLOOR.sub(lambda gap: " ." * (len(gap[0]) // 2), text), True
    spaced_out = spaced_out and has_floor
    has_gaps = any(" " in row.strip() for row in rows) and not spaced_out
    board = read_map(text, legend | {" ": "floor"} if has_gaps else legend, MAX_SIDE)
    if " " in board.symbols and "." not in board.symbols and re.search(r"\d", board.symbols):
        raise board.error(board.symbols.index(" "), "a cell is one symbol; in a map of digits, `.` is floor")
    start, goal = (board.find_one(marks) if board.find(marks) else None for marks in ("S", "GE"))
    return Trip(board, True, start, goal)


def read_terrain(text: str, legend: Mapping[str, str] = TERRAIN) -> CharMap:
    """A .map file: `type octile`, `height H`, `width W`, `map`, and the rows."""
    header = MAP_HEADER.search(text, 0, 5000)
    sizes = dict(re.findall(r"(height|width)\s+([0-9]{1,9})\b", header[1].lower())) if header else {}
    if not header or len(sizes) < 2:
        raise InputError("a map begins with the lines `type octile`, `height H`, `width W` and `map`", 1, 1)
    above = "\n" * text.count("\n", 0, header.end())
    return read_map(f"{above}{sizes['height']} {sizes['width']}{text[header.end() :]}", legend, MAX_SIDE)


def read_scenarios(source: Source) -> Iterator[Instance | InputError]:
    """Rows of `bucket map width height start-x start-y goal-x goal-y length`; version 0 has no size."""
    source.limit_instances(r"(?i)^[ \t]*+\d.*\.map")
    maps: dict[str, CharMap | InputError] = {}
    started = sized = False
    for line, raw in numbered_lines(source.text):
        text = DECIMAL_COMMA.sub(r"\1.\2", re.split(r"\s(?:#|//)\s", raw[:2000])[0].rstrip())
        sized = sized or bool(re.match(r"(?i)\W*version\W+[1-9]", text))
        words = [Word(field[0], line, field.start() + 1) for field in FIELD.finditer(text)]
        if not words or words[0].text.lower().startswith(("version", "#", "//", "```")):
            continue
        if not started and ".map" not in text and not (words[0].text.isdigit() and len(words) > 5):
            continue  # a title
        started = True
        try:
            yield Instance("", read_scenario(text, words, sized, source, maps))
        except InputError as error:
            yield error


def read_scenario(
    text: str, words: list[Word], sized: bool, source: Source, maps: dict[str, CharMap | InputError]
) -> Trip:
    last = next((at for at, word in enumerate(words) if word.text.lower().endswith(".map")), 1)
    numbers = words[last + 1 :]
    if last == 0 or len(numbers) < (6 if sized else 4):
        raise words[0].error("a scenario is `bucket map width height start-x start-y goal-x goal-y length`")
    name = text[words[1].column - 1 : words[last].column - 1 + len(words[last].text)]  # it may hold spaces
    if name not in maps:
        maps[name] = find_map(name, source)
    board = maps[name]
    if isinstance(board, InputError):
        raise InputError(*board.args) if board.path else words[1].error(board.message)
    rows, columns = board.rows, board.columns
    if len(numbers) >= 6:
        width, height, *numbers = numbers
        columns, rows = width.integer("the width", 1, MAX_SIDE), height.integer("the height", 1, MAX_SIDE)
    ends = []
    for what, (x, y) in (("start", numbers[:2]), ("goal", numbers[2:4])):
        column, row = x.integer(f"the {what}'s x", 0, columns - 1), y.integer(f"the {what}'s y", 0, rows - 1)
        if (symbol := board[cell_under(board, (rows, columns), row, column)]) in "@OT":
            raise x.error(f"the {what} is on a blocked cell, {symbol!r}")
        ends.append(row * columns + column)
    scaled = (rows, columns) != (board.rows, board.columns)
    return Trip(board, False, ends[0], ends[1], (rows, columns) if scaled else None)


def find_map(name: str, source: Source) -> CharMap | InputError:
    folder, written = source.path.parent if source.path else Path(), PureWindowsPath(name)
    relative = [] if written.anchor else [folder.joinpath(*written.parts)]
    for path in [*relative, folder / written.name]:
        is_hidden = any(re.match(r"\.(?!\.$)", part) for part in path.relative_to(folder).parts)
        if not is_hidden and os.path.isfile(path):
            try:
                return read_terrain(Source.from_file(path).text)
            except InputError as error:
                return InputError(error.message, error.line, error.column, path)
    return InputError(f"cannot find the map {written.name!r}; put it beside this file")
