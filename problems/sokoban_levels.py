"""Sokoban collections: .xsb, .sok and .txt text, and .slc XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from statesearch import InputError, Instance
from statesearch.grid import CharMap, numbered_lines, without_comment
from statesearch_problems.sokoban_titles import titles_of
from statesearch_problems.xml_files import elements

LEGEND = {"#": "wall", " ": "floor", ".": "goal", "$": "box", "*": "box", "@": "player", "+": "player"}
MAX_SIDE = 100
MAX_LINES = 500_000
MAX_ROW_TEXT = 4 * MAX_SIDE * MAX_SIDE  # a run-length row may hold a whole level

SPELLINGS = str.maketrans("-_pPbB", "  @+$*")
ROW = re.compile(r"(?=.*#|[\s_-]*\*.*[$.@+ ]\S)[-_#@+$*.pPbB\s\d()|]*[-_#@+$*.)|]")
ROW_WITH_A_SLIP = re.compile(r"(?!.*[^\W\d_]{3})[\s\d_-]*#.*#\|?")
# A `::` line, or what stands between `Comment:` and `Comment-End:`, which may look like a level.
COMMENT = re.compile(
    r"(?im)^[ \t]*+(?:::.*|(comment:)[ \t]*+"
    r"(?:\n(?![ \t]*+comment(?::[ \t]*$|[-_ ]?end)).*+)*+\n[ \t]*+comment[-_ ]?end.*)"
)
SYMBOLS = "-_#@+$*.pPbB0123456789()| "

Row = tuple[int, str]
"""A line's number and its text."""


@dataclass
class Block:
    """The rows of one level, and the lines of text between it and the level before."""

    above: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def lines(self) -> range:
        return range(self.rows[0][0], self.rows[-1][0] + 1)


def read_levels(text: str) -> Iterator[Instance | InputError]:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"a collection may have at most {MAX_LINES:,} lines; split it", MAX_LINES + 1, 1)
    is_xml = re.match(r"\s*<(\?xml|!--|!DOCTYPE|SokobanLevels|Level)", text)
    for name, rows in xml_levels(text) if is_xml else text_levels(text):
        try:
            yield Instance(name, board_of(rows))
        except InputError as error:
            yield error


def board_of(rows: list[Row]) -> CharMap:
    if len(rows) == 1 and rows[0][1][:1].isspace():  # the indent of a one-line level is seldom floor
        flush = spelt_out(rows, skip=len(rows[0][1]) - len(rows[0][1].lstrip()))
        if is_closed(flush):
            return flush
    if not any("\t" in text for _, text in rows):
        return spelt_out(rows)
    # A tab may stand for any width. The right one is the one that closes the walls.
    boards = [spelt_out([(line, text.expandtabs(width)) for line, text in rows]) for width in (8, 4, 2, 1)]
    closed = set(filter(is_closed, boards)) or set(boards)
    if len(closed) == 1:
        return closed.pop()
    line, text = next(row for row in rows if "\t" in row[1])
    raise InputError("the width of this tab is unclear; use spaces or `-`", line, text.index("\t") + 1)


def spelt_out(rows: list[Row], skip: int = 0) -> CharMap:
    """The rows with runs expanded, one spelling for each symbol, and no margin."""
    parts = [(line, part) for line, text in rows for part in expand(text.translate(SPELLINGS), line)]
    del parts[0][1][:skip]
    if len(parts) > MAX_SIDE:
        raise too_large(parts[MAX_SIDE][0])
    texts = ["".join(symbol for symbol, _ in part).rstrip() for _, part in parts]
    margin = min((len(text) - len(text.lstrip()) for text in texts if text), default=0)
    width = max(1, max(map(len, texts)) - margin)
    if width > MAX_SIDE:
        raise too_large(parts[texts.index(max(texts, key=len))][0])
    places = []
    for line, part in parts:
        columns = [column for _, column in part[margin:]] or [1]
        places.append((line, columns + [columns[-1] + 1] * (width - len(columns))))
    return CharMap("".join(text[margin:].ljust(width) for text in texts), width, LEGEND, places)


def expand(text: str, line: int) -> list[list[tuple[str, int]]]:
    """A line's rows as `(symbol, column)`. `3#` is `###`, `2(#-)` is `#-#-`, and `|` ends a row."""
    if len(text) > MAX_ROW_TEXT:
        raise too_large(line)
    cells: list[tuple[str, int]] = []
    groups: list[tuple[int, int]] = []  # for each open bracket, its count and where its cells begin
    for run in re.finditer(r"([1-9][0-9]{0,5})?(.)", text.rstrip("|")):
        count, symbol = int(run[1] or 1), run[2]
        if symbol == "(":
            groups.append((count, len(cells)))
            continue
        repeated = [(symbol, run.end())]
        if symbol == ")" and groups:
            count, start = groups.pop()
            repeated, count = cells[start:] if count > 1 else [], count - 1
        if len(cells) + count * len(repeated) > MAX_ROW_TEXT:
            raise too_large(line)
        cells += repeated * count
    if groups:
        raise InputError("this row opens a bracket that it never closes", line, text.index("(") + 1)
    return [list(part) for ends, part in groupby(cells, lambda cell: cell[0] == "|") if not ends] or [[]]


def too_large(line: int) -> InputError:
    return InputError(f"a level may have at most {MAX_SIDE} rows and {MAX_SIDE} columns", line, 1)


def leak(board: CharMap, walls: list[int]) -> int | None:
    """A cell at the map's edge that the player could walk to, if there is one."""
    grid = board.grid()
    for cell in grid.flood(board.find_one("@+"), walls):
        row, column = grid.place(cell)
        if row in (0, grid.rows - 1) or column in (0, grid.columns - 1):
            return cell
    return None


def is_closed(board: CharMap) -> bool:
    return len(board.find("@+")) == 1 and leak(board, []) is None


def text_levels(text: str) -> Iterator[tuple[str, list[Row]]]:
    *levels, end = rejoined(blocks_of(text))
    if not levels:
        raise InputError("the input holds no level; expected rows of `#`, `@`, `$`, `.`, `*` and `+`", 1, 1)
    names = titles_of([block.above for block in [*levels, end]], [level.lines for level in levels])
    return zip(names, (level.rows for level in levels), strict=True)


def blocks_of(text: str) -> Iterator[Block]:
    """Each run of rows, and finally a block with no rows for the text at the end."""
    block = Block()
    for line, content in numbered_lines(COMMENT.sub(lambda c: (c[1] or "") + "\n" * c[0].count("\n"), text)):
        content = without_comment(content, SYMBOLS) if "#" in content else content
        start = content[:MAX_ROW_TEXT]
        is_row = ROW.fullmatch(start) or ROW_WITH_A_SLIP.fullmatch(start)
        if block.rows and not (is_row and block.rows[-1][0] == line - 1 and not is_whole(block.rows[-1][1])):
            yield block
            block = Block()
        if not is_row:
            block.above.append((line, content[:200].strip()))
        elif len(block.rows) <= MAX_SIDE:
            block.rows.append((line, content))
        else:
            block.rows[-1] = (line, content)  # it is already too large, so only its end matters
    if block.rows:
        yield block
        block = Block()
    yield block


def is_whole(row: str) -> bool:
    """Is this a level on one line? A line that ends with `|` goes on in the next."""
    return row.count("|") > 1 and not row.endswith("|") and players([(0, row)]) > 0


def players(rows: list[Row]) -> int:
    return sum(text.count(symbol) for _, text in rows for symbol in "@+pP")


def has_empty_rows_between(upper: Block, lower: Block) -> bool:
    """SOK writes an empty row inside a board as `-`. A longer line may also be a rule between two levels."""
    if not (lower.rows and lower.above) or lower.lines.start - upper.lines.stop != len(lower.above):
        return False
    if len(upper.rows) > MAX_SIDE or players(upper.rows + lower.rows) > 1:
        return False
    other = lower if players(upper.rows) else upper
    empty_row = "[-_]" if any("$" in text for _, text in other.rows) else "[-_]+"
    return all(re.fullmatch(empty_row, text) for _, text in lower.above)


def rejoined(blocks: Iterator[Block]) -> Iterator[Block]:
    """Join the pieces of a level that empty rows have split, and drop what is drawn in walls alone."""

    def stands_alone(rows: list[Row]) -> bool:
        try:
            return len(rows) > MAX_SIDE or (players(rows) == 1 and is_closed(board_of(rows)))
        except InputError:
            return False

    held = next(blocks)
    for block in blocks:
        joinable = block.rows and not block.above and players(held.rows) + players(block.rows) <= 1
        if joinable and not stands_alone(held.rows) and not stands_alone(block.rows):
            held.rows += block.rows
        elif has_empty_rows_between(held, block):
            held.rows += block.above + block.rows
        elif all(set(text) <= set("#-_ ") for _, text in held.rows):
            held.above += block.above
            held.rows = block.rows
        else:
            yield held
            held = block
    yield held


def xml_levels(text: str) -> Iterator[tuple[str, list[Row]]]:
    """`<Level Id="name">` elements with an `<L>` for each row. A broken file yields its levels so far."""
    rows: list[Row] = []
    for line, element in elements(text):
        if (tag := element.tag.rpartition("}")[2]) == "L":
            rows.append((line, (element.text or "").strip("\r\n").rstrip()))
        elif tag == "Level":
            yield element.get("Id", ""), rows or [(line, "")]
            rows = []
