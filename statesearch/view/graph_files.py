"""Writing an analysis's state graph to a file, in the format that its extension names."""

from __future__ import annotations

from html import escape
from importlib.resources import files
from pathlib import Path

from statesearch.analysis.answers import Analysis
from statesearch.core.errors import InputError, brief
from statesearch.core.files import save
from statesearch.view.boards import legible
from statesearch.view.formats import PDF_INCHES, checked_format, notify
from statesearch.view.pictures import graphviz

MOST_DOTS, MOST_LINES, MOST_AS_DATA = 2_000, 30_000, 100_000
_DATA = (".json", ".graphml")
_PNG_DPI, _PNG_INCHES = 110, 56


def check_graph_file(path: Path) -> str:
    """The file's extension. Raises now what would stop it being written."""
    extension = checked_format(path, "graph")
    if extension not in (*_DATA, ".dot"):
        graphviz.command(otherwise=".dot")
    return extension


def write_graph(analysis: Analysis, path: str | Path) -> None:
    """Write the state graph as .html, .svg, .png, .pdf, .dot, .graphml or .json."""
    if not isinstance(analysis, Analysis):
        raise InputError(f"write_graph takes what `analyze` gives, not {brief(analysis)}")
    save(Path(path), _contents(analysis, check_graph_file(Path(path))))


def _contents(analysis: Analysis, extension: str) -> bytes:
    from statesearch.view.exports import WINDOW, as_data
    from statesearch.view.graph_boards import boards_of, states_in
    from statesearch.view.pictures.graph_dot import to_dot

    most = MOST_AS_DATA if extension in _DATA else MOST_DOTS
    graph = analysis.nearest_part(most)
    while extension not in _DATA and most > 1 and (lines := graph.number_of_edges()) > MOST_LINES:
        most = int(min(most, len(graph)) * 0.9 * (MOST_LINES / lines) ** 0.5) or 1
        graph = analysis.nearest_part(most)
    if (held := states_in(graph)) < analysis.states:
        more = "analyze() gives them all" if extension in _DATA else f".graphml holds {MOST_AS_DATA:,}"
        notify(f"The file holds {held:,} of the {analysis.states:,} states; {more}.")
    if extension in _DATA:
        return as_data(graph, boards_of(graph, *WINDOW), extension)
    dot = to_dot(graph)
    if extension == ".dot":
        return dot.encode()
    if extension in (".svg", ".html"):
        svg = _render(dot, "svg")
        return svg if extension == ".svg" else _page(analysis.name, svg.decode())
    if extension == ".pdf":
        return _render(dot, "pdf", size=PDF_INCHES)
    return _render(dot, "png", dpi=_PNG_DPI, size=_PNG_INCHES)


def _render(dot: str, kind: str, **settings: object) -> bytes:
    return graphviz.render(dot, kind, ("graph", "lower --max-depth, or use .graphml"), **settings)


def _page(title: str, svg: str) -> bytes:
    page = files("statesearch.view.pages").joinpath("graph.html").read_text(encoding="utf-8")
    before, after = page.split("{{picture}}")
    return (before.replace("{{title}}", escape(legible(title))) + svg[svg.index("<svg") :] + after).encode()
