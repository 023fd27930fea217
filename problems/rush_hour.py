"""Rush Hour: slide cars and trucks along their lanes until the red car reaches the right edge.

A move slides one piece any distance.
"""

import re
from collections.abc import Iterator
from copy import copy
from itertools import cycle
from math import isqrt
from string import ascii_uppercase

from statesearch import (
    DEAD_END,
    Cell,
    Gesture,
    InputError,
    Instance,
    Move,
    Notice,
    Picture,
    Problem,
    Record,
    Result,
    Source,
    doubt,
)
from statesearch.grid import FLOOR, WALL, CharMap, numbered_lines, read_map, without_comment

PIECES = ascii_uppercase + "r"
LEGEND = {ascii_uppercase: "piece", "r": "red car", "o.": "empty", "x#": "wall"}
SYMBOLS = "".join(LEGEND)
COLOURS = ("sky", "yellow", "green", "purple", "orange", "teal", "pink", "blue", "brown", "grey")
MAX_SIDE = 15  # so a longer word is never a row: it is a whole board
MAX_OTHER_LINES = 100_000
EMPTY, FIXED = -1, -2
EXIT, EDGE = Cell("→", fill="white", ink="red", bold=True, means="exit"), Cell("", fill="dark")

LONG_WORD = re.compile(rf"[^\s,;|\"']{{{MAX_SIDE + 1},}}")
SYMBOL, STRAY = re.compile(r"[A-Zorx.#]"), re.compile(r"[^A-Zorx.#]")
TITLE = re.compile(r"\s*(```|//|[#;]+ *\S*[^\WA-Zox])|(.*[^\W\dA-Z_ox]){2}|\s*[^\W\d]{2,}[ #]+\d")
MISTYPED_ROW = re.compile(r"(?:[A-Zox.#\s,;]|([a-z])(?:[\s,;]*+\1)++)++|\s*\w*\.\w*\.[\w.]*")


class Traffic(Record):
    offsets: list[int]  # how far along its lane each piece begins; the red car is first


class RushHour(Problem[Traffic]):
    """Rush Hour: slide the pieces until the red car reaches the right edge."""

    def __init__(self, board: CharMap, /, target: str | None = None) -> None:
        self.doubt = ""
        if target is None:
            target, self.doubt = red_car_of(board)
        elif len(target) != 1 or target not in PIECES:
            raise InputError(f"target must be the red car's letter, a capital or r, not {target!r}")
        elif target not in board.symbols:
            raise board.error(0, f"the board has no red car {target!r}; name another with the param `target`")
        self.board = board
        self.letters = [target, *sorted(set(board.symbols) & set(PIECES) - {target})]
        pieces = [board.find(letter) for letter in self.letters]
        self.lanes = [lane_of(board, cells) for cells in pieces]
        self.lengths = [len(cells) for cells in pieces]
        self.walls = [FIXED if symbol in "x#" else EMPTY for symbol in board.symbols]
        self.initial = Traffic([lane.index(cells[0]) for lane, cells in zip(self.lanes, pieces, strict=True)])
        if self.is_upright(0):
            advice = "if it is another piece, name that with the param `target`"
            raise board.error(
                pieces[0][0], f"the red car {target!r} must lie across, facing the right edge; {advice}"
            )

    def occupants(self, traffic: Traffic) -> list[int]:
        """The piece in each cell."""
        cells = self.walls.copy()
        for piece, offset in enumerate(traffic.offsets):
            for along in range(offset, offset + self.lengths[piece]):
                cells[self.lanes[piece][along]] = piece
        return cells

    def transitions(self, traffic: Traffic) -> Iterator[Move[Traffic]]:
        cells = self.occupants(traffic)
        for piece, offset in enumerate(traffic.offsets):
            lane, length = self.lanes[piece], self.lengths[piece]
            first = last = offset
            while first > 0 and cells[lane[first - 1]] == EMPTY:
                first -= 1
            while last + length < len(lane) and cells[lane[last + length]] == EMPTY:
                last += 1
            for stop in range(first, last + 1):
                if stop != offset:
                    after = traffic.copy()
                    after.offsets[piece] = stop
                    yield Move((piece, stop - offset), after)

    def is_goal(self, traffic: Traffic) -> bool:
        return traffic.offsets[0] + self.lengths[0] == len(self.lanes[0])

    def bound(self, traffic: Traffic) -> float:
        """The red car must move, and so must each piece in its way."""
        cells, moves = self.occupants(traffic), 0 if self.is_goal(traffic) else 1
        for along in range(traffic.offsets[0] + self.lengths[0], len(self.lanes[0])):
            piece = cells[self.lanes[0][along]]
            if piece == FIXED or (piece != EMPTY and not self.is_upright(piece)):
                return DEAD_END
            moves += piece != EMPTY
        return moves

    def is_upright(self, piece: int) -> bool:
        return self.lanes[piece][1] - self.lanes[piece][0] == self.board.columns

    def about(self) -> str:
        return (
            "Slide the cars along their lanes until the red one reaches the exit. "
            "A slide of any length is one move."
        )

    def gesture(self, traffic: Traffic, slide: tuple[int, int]) -> Gesture:
        piece, distance = slide
        lane, first = self.lanes[piece], traffic.offsets[piece]
        at, to = (
            [divmod(cell, self.board.columns) for cell in lane[start : start + self.lengths[piece]]]
            for start in (first, first + distance)
        )
        if self.is_upright(piece):
            return Gesture("down" if distance > 0 else "up", at, to)
        return Gesture("right" if distance > 0 else "left", at, to)

    def label(self, traffic: Traffic, slide: tuple[int, int]) -> str:
        piece, distance = slide
        ways = ("up", "down") if self.is_upright(piece) else ("left", "right")
        return f"{self.letters[piece]} {ways[distance > 0]} {abs(distance)}"

    def remark(self, result: Result[Traffic]) -> str:
        return self.doubt

    def picture(self, traffic: Traffic) -> Picture:
        looks = {EMPTY: FLOOR, FIXED: WALL, 0: Cell(self.letters[0], fill="red", bold=True, means="your car")}
        for piece, colour in zip(range(1, len(self.letters)), cycle(COLOURS)):
            looks[piece] = Cell(self.letters[piece], fill=colour)
        return self.board.picture(pieces=dict(enumerate(looks[piece] for piece in self.occupants(traffic))))

    def playable(self) -> Problem[Traffic]:
        game = copy(self)
        game.picture = self.with_exit  # type: ignore[method-assign]
        return game

    def with_exit(self, traffic: Traffic) -> Picture:
        way_out = self.lanes[0][0] // self.board.columns
        rows = enumerate(self.picture(traffic).rows)
        return Picture((*cells, EXIT if row == way_out else EDGE) for row, cells in rows)

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance | InputError]:
        """Boards on one line each, alone or as database rows `moves board states`; and typed grids."""
        return read_boards(source)


def read_boards(source: Source) -> Iterator[Instance | InputError]:
    source.limit_instances(rf"^(?![ \t]*+(# |;|//)).*?{SYMBOL.pattern}{{{MAX_SIDE + 1}}}")
    blocks: list[list[tuple[int, str]]] = []
    others = 0
    for line, text in numbered_lines(source.text):
        text = without_comment(text, SYMBOLS)
        word = LONG_WORD.search(text)
        is_board = word and 4 * len(STRAY.findall(word[0][:400])) < len(word[0][:400])
        is_board = is_board and not text.lstrip().startswith(("# ", ";", "//"))
        others = 0 if is_board else others + 1
        if others > MAX_OTHER_LINES:
            raise InputError(f"titles and typed grids may take at most {MAX_OTHER_LINES:,} lines", line, 1)
        is_title = TITLE.match(text[:100]) and not MISTYPED_ROW.fullmatch(text[:100])
        if is_board or is_title or text.strip() == "#":
            yield from typed_grids(blocks)
            blocks = []
            if word and is_board:
                yield one_line_board(word[0], line, word.start() + 1)
        elif blocks and blocks[-1][-1][0] == line - 1:
            blocks[-1].append((line, text))
            if len(blocks[-1]) > MAX_SIDE + 1:
                del blocks[-1][-2]  # it is already too large
        elif text.strip(" \t\r,;"):
            blocks.append([(line, text)])
    yield from typed_grids(blocks)


def red_car_of(board: CharMap) -> tuple[str, str]:
    """The red car's letter, and a notice unless it is plainly A.

    It is A in Fogleman's strings, X on printed cards, and r or R for red. The exit is in the middle row.
    """
    rows = str(board).split("\n")
    exit_row = rows[(len(rows) - 1) // 2]

    def stands_out(letter: str) -> bool:
        """Pieces that are lettered in order reach R and X as well."""
        before = ascii_uppercase[: ascii_uppercase.index(letter)]
        return letter in board.symbols and not (before and set(before) <= set(board.symbols))

    named = ["r"] if "r" in board.symbols else list(filter(stands_out, "AX"))
    if named != ["r"] and stands_out("R") and exit_row.count("R") == 2:  # on the cards, R is a truck
        named.append("R")
    if not named:
        raise board.error(0, "the board has no red car 'A', 'X' or 'r'; name another with the param `target`")
    across = [letter for letter in named if any(letter * 2 in row for row in rows)] or named[:1]
    likely = [letter for letter in across if letter * 2 in exit_row] or across
    target, rivals = likely[0], likely[1:]
    if target * 2 not in exit_row and target != "r":
        rivals += ["R"] * (stands_out("R") and board.symbols.count("R") == 2)
        rivals += re.findall(r"([A-Z])\1", exit_row)
    if len(cars := list(dict.fromkeys([target, *rivals]))) > 1:
        cause, advice = f"the red car may be {' or '.join(map(repr, cars))}", f"--set target={cars[1]}"
        error = board.error(board.symbols.index(cars[1]), f"{cause}; say with the param `target`: {advice}")
        if len(likely) > 1:
            raise error
        doubt(error.message, line=error.line)
    has_rival = target * 2 not in exit_row and re.search(r"([A-Zx])\1", exit_row)
    if named == ["A"] and not has_rival:
        return target, ""
    where = ", though it is not in the middle row" if has_rival else ""
    return target, Notice(f"Took {target} for the red car{where}; the param `target` names another.")


def lane_of(board: CharMap, cells: list[int]) -> list[int]:
    """The row or column that a piece slides in."""
    first, letter = cells[0], board[cells[0]]
    if len(cells) == 1:
        raise board.error(first, f"the piece {letter!r} has one cell, so it has no direction; a wall is 'x'")
    row, column = divmod(first, board.columns)
    across = range(row * board.columns, (row + 1) * board.columns)
    lane = list(across if cells[1] in across else range(column, len(board.symbols), board.columns))
    for along, cell in enumerate(cells, lane.index(first)):
        if along >= len(lane) or lane[along] != cell:
            raise board.error(cell, f"the piece {letter!r} must be one straight line, without gaps")
    return lane


def one_line_board(word: str, line: int, column: int) -> Instance | InputError:
    side = isqrt(len(word))
    if side * side != len(word) or side > MAX_SIDE:
        sizes = f"36 for 6x6, or another square up to {MAX_SIDE}x{MAX_SIDE}"
        return InputError(f"this board has {len(word)} cells; it needs {sizes}", line, column)
    if stray := STRAY.search(word):
        hint = "pieces are capital letters, the red car may be 'r', 'o' or '.' is empty and 'x' is a wall"
        return InputError(f"{stray[0]!r} is not a symbol of this board: {hint}", line, column + stray.start())
    return Instance("", CharMap(word, side, places=((line, range(column, column + len(word))),)))


def typed_grids(blocks: list[list[tuple[int, str]]]) -> Iterator[Instance | InputError]:
    """Blank lines part two grids, unless the rows on both sides can be one."""
    grids: list[list[tuple[int, str]]] = []
    for block in blocks:
        if grids and len(grids[-1]) <= MAX_SIDE and not are_apart(grids[-1], block):
            grids[-1] += block
        else:
            grids.append(block)
    for rows in grids:
        try:
            yield Instance("", read_map(rows, LEGEND, MAX_SIDE))
        except InputError as error:
            yield error


def are_apart(above: list[tuple[int, str]], below: list[tuple[int, str]]) -> bool:
    def cars(rows: list[tuple[int, str]]) -> set[str]:
        return {letter for _, text in rows for letter in re.findall(r"([A-Zr])[\s,]?\1", text)}

    square = len(above) >= len(SYMBOL.findall(above[-1][1]))
    return (square and len(below) > 1) or bool(cars(above) & cars(below))
