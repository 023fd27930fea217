"""Adjacency matrices: a square of values, with the vertices' names above it, beside it, both or neither."""

import re

from statesearch import InputError
from statesearch_problems.graph_edges import Edge
from statesearch_problems.graph_rows import Row, vertices_named
from statesearch_problems.graph_saved import Params, SavedGraph, number_in

_NO_EDGE = re.compile(r"(?i)|-|x|inf(inity)?|\u221e|none|null|nan")


def _square(rows: list[Row], side: int) -> tuple[list[Row], list[str], list[str]] | None:
    """The rows without their names, those names, and the columns'. `side` is 1 if the rows have names."""
    size = len(rows[-1].cells) - side
    above, body = rows[:-size], [Row(row.line, row.cells[side:]) for row in rows[-size:]]
    if size < 2 or [len(row.cells) for row in body] != [size] * size:
        return None
    names = [row.cells[0] for row in rows[-size:]] if side else []
    top = above.pop() if above and len(above[-1].cells) in (size, size + side) else Row(0, [])
    is_labelled = sorted(top.cells[-size:]) == sorted(names) and Row(0, top.cells[:-size]).is_words()
    has_names = is_labelled or (not (top.cells and names) and Row(0, top.cells + names).is_words())
    has_values = all(number_in(c) is not None or _NO_EDGE.fullmatch(c) for row in body for c in row.cells)
    has_titles = all(set(row.cells) == {str(size)} if row.is_counts() else row.is_words() for row in above)
    if has_names and has_values and has_titles and len(set(names)) == len(names) and not top.names_ends():
        return body, names or top.cells, top.cells[-size:] or names
    return None


def read_matrix(
    graph: SavedGraph, rows: list[Row], params: Params, wanted: set[str], undirected: bool | None
) -> bool:
    """Give the graph its edges, if the rows are a matrix. `wanted` has the start and the goals."""
    if params.matrix is False or (params.ends and not params.matrix):
        return False
    if not (square := _square(rows, side=1) or _square(rows, side=0)):
        if params.matrix:
            raise InputError("a matrix must be a square of numbers, and this is none", rows[-1].line)
        return False
    body, sources, targets = square
    size = len(body)
    has_loops = any(number_in(row.cells[at]) not in (None, 0, float("inf")) for at, row in enumerate(body))
    if not (params.matrix or len(rows[-1].cells) > size or (size > 3 and not has_loops)):
        if size > 3 or not has_loops or all(cell in ("0", "1") for row in body for cell in row.cells):
            question = "this may be an adjacency matrix; say with --set matrix=true or false"
            graph.doubt(question, "The rows were taken for edges", body[0].line)
        return False
    if not sources:
        if (first := params.first_vertex) is None and wanted.isdisjoint(["0", str(size)]):
            graph.doubt("the rows may count from 0 or 1; say with --set first_vertex=0 or 1", "Took 0")
        first = int(str(size) in wanted and "0" not in wanted) if first is None else first
        sources = targets = [str(first + at) for at in range(size)]
    pairs = zip(sources, body, strict=True)
    cells = [(a, b, row.cells[at], row.line) for a, row in pairs for at, b in enumerate(targets)]
    # Where nothing else says that there is no edge, 0 does.
    counts_zero = any(_NO_EDGE.fullmatch(cell) for a, b, cell, _ in cells if a != b)
    cells = [c for c in cells if not _NO_EDGE.fullmatch(c[2])]
    cells = [c for c in cells if number_in(c[2]) or (counts_zero and c[0] != c[1])]
    place, names = {name: at for at, name in enumerate(sources)}, vertices_named(sources)
    if undirected is None and len({place[a] < place[b] for a, b, _, _ in cells if a != b}) > 1:
        undirected = False  # one triangle alone may stand for both
    graph.edges = [Edge(names[a], names[b], {"weight": w}, None, undirected, at) for a, b, w, at in cells]
    graph.vertices = list(names.values())
    return True
