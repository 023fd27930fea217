"""The rows of a table, split into cells."""

import csv
import re
from collections.abc import Hashable
from typing import NamedTuple

from statesearch import InputError
from statesearch_problems.graph_saved import number_in

_SUFFIX = r"([\W_]*(node|vertex|city)?[\W_]*(id|name)?|지)"
SOURCE = re.compile(rf"(source|from|src|origin|start|tail|출발){_SUFFIX}", re.I)
TARGET = re.compile(rf"(target|to|de?st|destination|end|head|도착){_SUFFIX}", re.I)
END = re.compile(rf"[uv]|(node|vertex|city)[\W_]*[12ab]|{SOURCE.pattern}|{TARGET.pattern}", re.I)
_ARROWS = {"->": False, "--": True, "<->": True}


class Row(NamedTuple):
    line: int
    cells: list[str]
    undirected: bool | None = None

    def is_counts(self) -> bool:
        return all(re.fullmatch(r"[0-9]{1,18}", cell) for cell in self.cells)

    def is_words(self) -> bool:
        return all(number_in(cell) is None for cell in self.cells)

    def names_ends(self) -> bool:
        return sum(bool(END.fullmatch(cell)) for cell in self.cells) > 1


def separator_of(lines: list[tuple[int, str]]) -> str:
    """The mark that most lines have outside quotes, comments and `a b 2,5`; a space for any white space."""
    bare = [re.sub(r'"[^"]*"|\s(#|//)\s.*|^\w+ +\w+ +\d+,\d+$', "x", text[:2000]) for _, text in lines[:200]]
    mark = next(
        (mark for mark in "\t;|," if 2 * sum(mark in text.strip() for text in bare) >= len(bare)), " "
    )
    return " " if mark == "\t" and re.search(r"\d \d|^\d+\t\t+\d", bare[-1]) else mark


def split(line: int, text: str, separator: str) -> Row:
    if len(text) > 100_000:
        raise InputError("this line is too long", line, 1)
    if separator == " " or separator not in text:
        text = re.sub(r'\s(#(?!\d)|//)[^"]{0,200}$', "", text)
        cells = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', text)]
        return Row(line, cells, _ARROWS[cells.pop(1)] if len(cells) > 2 and cells[1] in _ARROWS else None)
    text = re.sub(r'(?<=\d)\s{1,99}(#|//)\s[^"]{0,200}$', "", text)
    text = text.strip().removeprefix("|").removesuffix("|") if separator == "|" else text
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"this is not CSV: {error}", line, 1) from None
    return Row(line, [cell.strip() for cell in cells])


def without_padding(rows: list[Row]) -> list[Row]:
    """A spreadsheet fills every row, even a title or an empty one, out to the longest."""
    used = [max((at + 1 for at, cell in enumerate(row.cells) if cell), default=0) for row in rows]
    widest = max(used, default=0)
    pairs = zip(rows, used, strict=True)
    return [row._replace(cells=row.cells[: widest if count > 1 else 1]) for row, count in pairs if count]


def vertices_named(texts: list[str]) -> dict[str, Hashable]:
    """Vertices are ints if all of them are whole numbers, even as NumPy writes them: `1.000e+00`."""
    numbers = {text: None if re.match(r"0\d", text) else number_in(text) for text in dict.fromkeys(texts)}
    if all(number is not None and number % 1 == 0 for number in numbers.values()):
        return {text: int(number or 0) for text, number in numbers.items()}
    return {text: text for text in numbers}
