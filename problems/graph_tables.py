"""Graphs with an edge in each row: edge lists, CSV, and the judges' `N M` form."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from statesearch import InputError, doubt
from statesearch_problems.graph_edges import Edge
from statesearch_problems.graph_matrices import read_matrix
from statesearch_problems.graph_rows import END, SOURCE, TARGET, Row, vertices_named, without_padding
from statesearch_problems.graph_saved import LENGTH, MAX_VERTICES, Params, SavedGraph, direction_in, number_in


@dataclass
class Table(SavedGraph):
    """Its rows become edges only when the params are known."""

    rows: list[Row] = field(default_factory=list)
    comments: list[Row] = field(default_factory=list)

    def read(self, params: Params, named: list[object]) -> SavedGraph:
        graph, rows = replace(self, edges=[]), without_padding(self.rows)
        width = Counter(len(row.cells) for row in reversed(rows[:200])).most_common(1)[0][0] if rows else 0
        if width < 2:
            raise InputError("an edge is `FROM TO` or `FROM TO WEIGHT`", self.rows[0].line, 1)
        if all(re.match(r"[^\s:]+ ?:( |$)", " ".join(row.cells)) for row in rows[len(rows) > 1 :]):
            raise InputError("this looks like an adjacency list; write one edge on each line", rows[-1].line)
        known = {cell for row in rows if len(row.cells) == width for cell in row.cells[:2]}
        top = next(at for at in range(len(rows)) if not is_above(rows, at, width, known))
        words = "\n".join(" ".join(row.cells) for row in [*self.comments[:200], *rows[:top]])
        undirected = direction_in(words) if params.undirected is None else None
        if not read_matrix(graph, rows, params, set(map(str, named)), undirected):
            graph.read_edges(rows[:top], rows[top:], width, params, undirected)
        return graph

    def read_edges(
        self, above: list[Row], rows: list[Row], width: int, params: Params, undirected: bool | None
    ) -> None:
        heading = rows.pop(0) if (is_header(rows) if params.header is None else params.header) else None
        if heading and heading.is_counts():
            above, heading = [*above, heading], None
        for line, cells, _ in () if heading else self.comments:
            note = Row(line, [text for cell in cells if (text := cell.lstrip("#%/ "))])
            heading = heading or (note if len(note.cells) == width and note.names_ends() else None)
        names = heading.cells if heading else [str(at + 1) for at in range(width)]
        repeats, width = Counter(names), len(names)
        names = [str(at + 1) if name and repeats[name] > 1 else name for at, name in enumerate(names)]
        for row in rows:
            if len(row.cells) != width and not (heading and 2 <= len(row.cells) < width):
                raise InputError(f"this row has {len(row.cells)} values, but others have {width}", row.line)
            row.cells.extend([""] * (width - len(row.cells)))
        source, target = self.ends(names, rows, params)
        vertices = vertices_named([row.cells[at] for row in rows for at in (source, target)])
        for row in self.comments:
            if len(row.cells) == width and row.cells[0] in vertices:
                raise InputError("this may be a comment or an edge; put its first name in quotes", row.line)
        if undirected is None and SOURCE.fullmatch(names[source]) and TARGET.fullmatch(names[target]):
            undirected = False
        keys = {at: name if heading or width > 3 else "weight" for at, name in enumerate(names)}
        if (at := column(params.weight, names)) is not None and str(params.weight).isdecimal():
            keys[at] = str(params.weight)
        del keys[source], keys[target]
        for line, cells, arrow in rows:
            if not (cells[source] and cells[target]):
                raise InputError("this edge lacks one of its ends", line)
            data, way = {key: cells[at] for at, key in keys.items()}, undirected if arrow is None else arrow
            self.edges.append(Edge(vertices[cells[source]], vertices[cells[target]], data, None, way, line))
        counts = [(row, int(cell)) for row in above if row.is_counts() for cell in row.cells]
        self.vertices = numbered_vertices(counts, len(rows), list(vertices.values()))

    def ends(self, names: list[str], rows: list[Row], params: Params) -> list[int]:
        listed = ", ".join(names)[:200]
        if params.ends:
            given = [at for name in params.ends if (at := column(name, names)) is not None]
            if len(set(given)) != 2 or len(params.ends) != 2:
                raise InputError(f"ends must be two of the columns {listed}, by name or number")
            return given
        found = ([at for at, it in enumerate(names) if kind.fullmatch(it)] for kind in (SOURCE, TARGET, END))
        sources, targets, ends = found
        if len(sources) == len(targets) == 1:
            return sources + targets
        weight = column(params.weight, names)
        rest = [at for at, name in enumerate(names) if name and at != weight and not LENGTH.fullmatch(name)]
        words = [at for at in rest if any(number_in(row.cells[at]) is None for row in rows[:200])]
        is_plain = names[0] == "1" and (len(names) <= 3 or weight == 2)
        for pair in (ends, [0, 1] * (is_plain or len(names) == 2), rest, words):
            if len(pair) == 2:
                return pair
        question = f"the ends may be any two of the columns {listed}; say which with --set ends=FROM,TO"
        usual = [at for at, name in enumerate(names) if name.lower() not in ("", "id", "index", "key")][:2]
        if names[0] == "1" or len(usual) < 2:
            raise InputError(question + ", and the weight with --set weight=COLUMN")
        self.doubt(question, f"Took {names[usual[0]]} and {names[usual[1]]} for the ends")
        return usual


def column(name: object, names: list[str]) -> int | None:
    """By its name, or its number from 1."""
    known = {text.lower(): at for at, text in enumerate(names)}
    return ({str(at + 1): at for at in range(len(names))} | known).get(str(name).lower())


def is_above(rows: list[Row], at: int, width: int, known: set[str]) -> bool:
    """Is this row a title or a count? Neither may be an edge that has lost its weight."""
    if at == len(rows) - 1 or (row := rows[at]).names_ends():
        return False
    if row.is_counts():
        return len(row.cells) < width
    if len(row.cells) == width:
        is_over_header = width > 2 and row.is_words() and rows[at + 1].is_words() and not rows[-1].is_words()
        return is_over_header or (rows[at + 1].is_counts() and len(rows[at + 1].cells) < width)
    words = [cell for cell in row.cells if number_in(cell) is None]
    return bool(words) and known.isdisjoint(words)


def is_header(rows: list[Row]) -> bool:
    first, *rest = rows
    ends = {cell for row in rest for cell in row.cells[:2]}
    if first.is_counts():
        size, count = int(first.cells[0]), int(first.cells[min(1, len(first.cells) - 1)])
        if rest and all(re.fullmatch(r"\d{1,18}", end) and int(end) <= size for end in ends):
            question = f"this line may be an edge, or say that {size} vertices and {count} edges follow; "
            question += "keep it with --set header=false, or skip it with --set header=true"
            if count == len(rest):
                raise InputError(question, first.line)
            if abs(count - len(rest)) <= 2 and size > 3:  # the count may be off, or a query may follow
                doubt(question, line=first.line)
    if not first.is_words() or not ends.isdisjoint(first.cells[:2]):
        return False
    return len(first.cells) > 2 or first.names_ends() or all(number_in(end) is not None for end in ends)


def numbered_vertices(counts: list[tuple[Row, int]], edges: int, ends: list[Hashable]) -> list[Hashable]:
    """What `N M`, `M N`, `N` or `M` above the edges allow. Vertices count from 1, unless one is 0."""
    if not counts:
        return ends
    (row, first), *rest = counts
    if rest and edges not in (first, rest[0][1]):
        raise InputError(f"this is not an edge like the {edges} below, nor their number", rest[0][0].line)
    first = rest[0][1] if rest and rest[0][1] != edges else first  # some put the edges' number first
    numbers = range(int(0 not in ends), int(0 not in ends) + min(first, MAX_VERTICES))
    if all(isinstance(end, int) and end in numbers for end in ends):
        return list(numbers)
    if len(ends) > first and (rest or first != edges):
        raise InputError(f"this is not an edge like those below, nor their {len(ends)} vertices", row.line)
    return ends
