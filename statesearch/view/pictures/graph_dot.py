"""A state graph in Graphviz's DOT language: a card with a board for each state, or a dot if there are many.

A graph that leads somewhere is laid out in layers. One whose moves can mostly be undone is laid out by
distances, which brings out its symmetry. As in `tree_dot`, users' text is only ever in escaped labels.
"""

import re
from cmath import phase, rect
from collections import Counter
from colorsys import hls_to_rgb
from html import escape
from math import hypot, isqrt, pi
from typing import Any, NamedTuple, TypeAlias

import networkx as nx
import pydot

from statesearch.core.errors import StateSearchError, brief
from statesearch.core.picture import Picture
from statesearch.core.values import show
from statesearch.view.boards import Board, one_line, size_of, wrapped
from statesearch.view.graph_boards import boards_of, states_in
from statesearch.view.pictures import graphviz
from statesearch.view.pictures.dot_labels import (
    FAINT,
    INK,
    LINE,
    SANS,
    board_label,
    font,
    table_row,
)
from statesearch.view.words import STOPS, noun_of, plural, short_number

Graph: TypeAlias = "nx.MultiDiGraph[int]"
MOST_CARDS, MOST_CARD_LINES = 120, 400
_MOST_LABELS = 60
_EPSILON = "0.000001"  # DOT has no exponents
_PLACE = r"^node (n\d+) (\S+) (\S+)"
_MOST_CELLS = 30_000
_GREEN, _RED, _GOLD = "#1a7f37", "#cf222e", "#9a6700"


class _Look(NamedTuple):
    border: str
    fill: str
    meaning: str


_LOOKS = {
    "best": _Look(_GREEN, "#dff5e3", "best path"),
    "goal": _Look(_GOLD, "#fae38a", "goal"),
    "winnable": _Look(LINE, "#f6f8fa", "winnable"),
    "lost": _Look(_RED, "#ffebe9", "lost"),
    "late": _Look("#c2410c", "#fff1e7", "out of moves"),
    "unknown": _Look("#c9d1da", "#ffffff", "not known"),
}


class _Line(NamedTuple):
    """The moves from one state to another, and those back if they are worth the same.

    It then points the way of the best path, or else away from the start.
    """

    tail: int
    head: int
    moves: list[dict[str, Any]]
    returns: bool
    best: bool


def _lines(graph: Graph) -> list[_Line]:
    def is_best(tail: int, head: int) -> bool:
        return any(move["best"] for move in graph.succ[tail].get(head, {}).values())

    def values(tail: int, head: int) -> set[float]:
        return {move["value"] for move in graph.succ[tail].get(head, {}).values()}

    return [
        _Line(tail, head, list(moves.values()), returns, is_best(tail, head))
        for tail in graph
        for head, moves in graph.succ[tail].items()
        if not (returns := tail != head and values(head, tail) == values(tail, head))
        or (is_best(tail, head), head) > (is_best(head, tail), tail)
    ]


def _column(graph: Graph, key: str) -> dict[int, Any]:
    return {node: data[key] for node, data in graph.nodes.items()}


def _kind(graph: Graph, node: int) -> str:
    data = graph.nodes[node]
    if data["goal"] and graph.graph["goals"] < graph.graph["states"]:
        return "goal"
    if data["best"] or data["lost"]:
        return "best" if data["best"] else "lost"
    return "winnable" if data["to_go"] is not None else "late" if graph.graph["complete"] else "unknown"


def to_dot(graph: Graph) -> str:
    lines = _lines(graph)
    dot = pydot.Dot("states", pad=0.3, labelloc="t", labeljust="l", fontname=SANS, outputorder="edgesfirst")
    dot.set_edge_defaults(fontname=SANS, fontsize=10, color=LINE, arrowsize=0.7)
    is_small = len(graph) <= MOST_CARDS and len(lines) <= MOST_CARD_LINES
    keys, notes = (_draw_cards if is_small else _draw_dots)(dot, graph, lines)
    dot.set("label", _heading(graph, keys, notes))
    if is_small and dot.get("layout"):
        _turn_upright(dot)
    return dot.to_string()


def _turn_upright(dot: pydot.Dot) -> None:
    """Start the layout from a trial one, turned so that the start is straight above the middle.

    An angle alone will not do, as the next layout may be the trial's mirror image.
    """
    try:
        layout = graphviz.render(dot.to_string(), "plain").decode(errors="replace")
    except StateSearchError:  # DOT is written without Graphviz too
        return
    places = {name: complex(float(x), float(y)) for name, x, y in re.findall(_PLACE, layout, re.MULTILINE)}
    middle = sum(places.values()) / len(places)
    turn = rect(1, pi / 2 - phase(places["n0"] - middle))
    for name, place in places.items():
        turned = (place - middle) * turn
        dot.get_node(name)[0].set("pos", f'"{turned.real:.2f},{turned.imag:.2f}"')
    del dot.get_attributes()["start"]


def _draw_cards(dot: pydot.Dot, graph: Graph, lines: list[_Line]) -> tuple[list[_Look], list[str]]:
    layers = Counter(depth for depth in _column(graph, "depth").values())
    is_layered = len(graph) < 2 * len(layers) or 2 * sum(line.returns for line in lines) < len(lines)
    boards = boards_of(graph, max(10, min(30, isqrt(_MOST_CELLS // len(graph)))), 10)
    shown = {node: boards.get(node, brief(state, 120)) for node, state in _column(graph, "state").items()}
    dot.set_node_defaults(shape="plain", fontname=SANS, fontsize=11, fontcolor=INK)
    for node, board in shown.items():
        dot.add_node(pydot.Node(f"n{node}", label=_card(graph, node, board)))
    if is_layered:
        dot.get_attributes().update(
            rankdir="LR" if max(layers.values()) > 8 else "TB", ranksep=0.25, nodesep=0.4
        )
    else:
        length = max(map(_inches_across, shown.values())) + 0.55
        dot.get_attributes().update(layout="neato", overlap="vpsc", sep="+10", epsilon=_EPSILON)
        dot.get_attributes().update(maxiter=2000, start="self", splines="true")
        dot.set_edge_defaults(len=round(length, 2))
    is_weighted = any(move["value"] != 1 for move in graph.edges.values())
    labels_all = is_layered and len(lines) <= _MOST_LABELS
    for line in lines:
        edge = _edge(graph, line, is_layered)
        if labels_all or (line.best and is_layered):
            edge.set("label", _label(line, is_weighted))
        elif is_weighted and len(lines) <= _MOST_LABELS:
            edge.set(
                "label", f"<{font(', '.join(short_number(m['value']) for m in line.moves[:3]), 10, FAINT)}>"
            )
        dot.add_edge(edge)
    kinds = {_kind(graph, node) for node in graph} | ({"best"} if graph.nodes[0]["best"] else set())
    notes = ["A line without an arrow can be taken both ways."] * any(line.returns for line in lines)
    return [look for kind, look in _LOOKS.items() if kind in kinds], notes


def _inches_across(board: Board) -> float:
    """Roughly a card's diagonal."""
    if isinstance(board, Picture):
        rows, columns = size_of(board)
        cell = 23 if max(rows, columns) <= 6 else 17
        return hypot(max(50, columns * cell), rows * cell + 20) / 72
    text = _text_of(board).split("\n")
    return hypot(max(50, 6.5 * min(40, max(map(len, text)))), 12 * min(24, len(text)) + 20) / 72


def _text_of(board: str) -> str:
    """One long line is folded, which keeps a card compact."""
    return (
        board if "\n" in board or len(board) <= 18 else "\n".join(wrapped(board, max(18, len(board) // 4), 6))
    )


def _card(graph: Graph, node: int, board: Board) -> str:
    data, kind = graph.nodes[node], _kind(graph, node)
    look = _LOOKS[kind]
    words = ["start"] * (node == 0) + [look.meaning] * (kind in ("goal", "lost", "late"))
    if data["to_go"] is not None and (kind != "goal" or data["to_go"]):
        words.append(f"{short_number(data['to_go'])} to go")
    is_marked = node == 0 or kind == "goal"
    rows = table_row(board_label(_text_of(board) if isinstance(board, str) else board))
    if isinstance(board, Picture) and board.caption:
        rows += table_row(font(wrapped(board.caption, 26, 3), 9, FAINT))
    rows += (
        table_row(font(", ".join(words), 10, INK if is_marked else FAINT, bold=is_marked)) if words else ""
    )
    border = f'border="2" color="{_GREEN}"' if data["best"] else f'border="1" color="{look.border}"'
    frame = f'{border} bgcolor="{look.fill}" cellborder="0" cellspacing="2" cellpadding="1"'
    return f"<<table {frame}>\n{rows}</table>>"


def _tooltip(text: str) -> str:
    """Graphviz reads escapes and entities in it twice over, so their marks give way to look-alikes."""
    safe = escape(one_line(text, 200).replace("\\", "\u2216").replace("&", "\uff06"))
    return f'"{safe} "'


def _edge(graph: Graph, line: _Line, is_layered: bool) -> pydot.Edge:
    """In layers a move back toward the start is drawn in reverse, so that it does not upset their order."""
    tail, head = graph.nodes[line.tail], graph.nodes[line.head]
    is_reversed = is_layered and head["depth"] < tail["depth"] and nx.has_path(graph, line.head, line.tail)
    upper, lower = (line.head, line.tail) if is_reversed else (line.tail, line.head)
    edge = pydot.Edge(f"n{upper}", f"n{lower}")
    looks = edge.get_attributes()
    looks["dir"] = "none" if line.returns and not line.best else "back" if is_reversed else "forward"
    looks["tooltip"] = _tooltip("; ".join(move["label"] for move in line.moves))
    if line.best:
        looks.update(color=_GREEN, penwidth=2.5, **{"weight": 4} if is_layered else {})
    elif head["lost"]:
        looks["color"] = "#e8b4b4" if tail["lost"] else _RED
    return edge


def _label(line: _Line, is_weighted: bool) -> str:
    moves = sorted(line.moves, key=lambda move: not move["best"])
    texts = [
        move["label"] + (f" ({short_number(move['value'])})" if is_weighted else "") for move in moves[:2]
    ]
    words = [part for text in texts for part in wrapped(text, 22, 3)] + [f"+{len(moves) - 2} more"] * (
        len(moves) > 2
    )
    text = font(words, 10, _GREEN if line.best else FAINT, bold=line.best)
    return f'<<table border="0" cellspacing="0" cellpadding="4">{table_row(text)}</table>>'


def _shade(share: float) -> str:
    """From light yellow to dark blue, which keeps its order in grey."""
    colour = hls_to_rgb(0.14 + 0.52 * share, 0.68 - 0.42 * share, 0.75 - 0.15 * share)
    return "#" + bytes(round(255 * part) for part in colour).hex()


def _draw_dots(dot: pydot.Dot, graph: Graph, lines: list[_Line]) -> tuple[list[_Look], list[str]]:
    facts = graph.graph
    measure = "to_go" if facts["best"] is not None else "depth"
    distances = [value for value in _column(graph, measure).values() if value is not None]
    low, high = min(distances), max(distances)
    dot.get_attributes().update(layout="neato", mode="sgd", maxiter=12, overlap="true", splines="false")
    dot.set_node_defaults(
        shape="circle", style="filled", fixedsize="true", width=0.11, label='""', penwidth=0
    )
    dot.set_edge_defaults(len=0.35, arrowhead="none", color="#8c959f70", penwidth=0.6)
    keys = {}
    for node in sorted(graph, key=lambda node: (graph.nodes[node]["best"], node == 0)):
        data = graph.nodes[node]
        kind, value = _kind(graph, node), data[measure]
        looks: dict[str, Any] = {"tooltip": _tooltip(f"{brief(data['state'], 160)}: {_fate(kind, data)}")}
        if value is None or (kind == "lost" and not graph.nodes[0]["lost"]):
            looks["fillcolor"] = colour = "#e5a3a0" if kind == "lost" else "#c9d1da"
            keys[kind] = _Look(colour, colour, _LOOKS[kind].meaning)
        else:
            looks["fillcolor"] = _shade((value - low) / (high - low or 1))
        if kind == "goal":
            looks.update(shape="square", color=INK, penwidth=0.8)
        if node == 0 or (data["best"] and kind == "goal"):
            word = font("goal" if node else "start", 14, bold=True)
            looks.update(width=0.2, color=INK, penwidth=1.5, xlabel=f"<{word}>", fontname=SANS)
        dot.add_node(pydot.Node(f"n{node}", **looks))
    for line in sorted(lines, key=lambda line: line.best):
        if line.tail != line.head:
            looks = {"color": "#d6249f", "penwidth": 3.5} if line.best else {}
            dot.add_edge(pydot.Edge(f"n{line.tail}", f"n{line.head}", **looks))
    unit = "to go" if measure == "to_go" else "from start"
    values = sorted(set(distances))
    marks = [values[round(third * (len(values) - 1) / 3)] for third in range(4)]
    ends = {value: _shade((value - low) / (high - low or 1)) for value in marks}
    scale = [_Look(colour, colour, f"{short_number(value)} {unit}") for value, colour in ends.items()]
    path = [_Look("#d6249f", "#d6249f", "best path")] * graph.nodes[0]["best"]
    squares = ", and a square is a goal" * any(_kind(graph, node) == "goal" for node in graph)
    return [*scale, *keys.values(), *path], [f"A dot is a state{squares}."]


def _fate(kind: str, data: dict[str, Any]) -> str:
    return _LOOKS[kind].meaning if data["to_go"] is None else f"{short_number(data['to_go'])} to go"


def _heading(graph: Graph, keys: list[_Look], notes: list[str]) -> str:
    facts = graph.graph
    counts = f"{plural(facts['states'], 'state')}, {plural(facts['goals'], 'goal')}, {facts['lost']:,} lost"
    if not facts["complete"]:
        counts = f"At least {counts} ({STOPS[facts['stop_reason']]})"
    if (shown := states_in(graph)) < facts["states"]:
        path = ", and on the best path" * graph.nodes[0]["best"]
        notes = [f"Shown: {shown:,} of them, nearest to the start{path}.", *notes]
    title = facts["name"]
    if facts["best"] is not None:
        title += f": best {noun_of(facts['sense'])} {show(facts['best'])}"
    elif facts["complete"]:
        title += ": no solution"
    if facts["max_depth"] is not None:
        title += f" within {plural(facts['max_depth'], 'move')}"
    left, swatch = ' align="left"', 'width="14" height="14" fixedsize="true"'
    legend = "".join(
        f'<td border="1" color="{key.border}" bgcolor="{key.fill}" {swatch}></td>'
        f"<td{left}>{font(key.meaning, 10)}</td>"
        for key in keys
    )
    size = f'fixedsize="true" height="26" width="{sum(36 + 7 * len(key.meaning) for key in keys)}"'
    rows = [
        table_row(font(one_line(title, 120), 16, bold=True), left),
        *(
            table_row(font(line, 10, FAINT), left)
            for line in wrapped(" ".join([f"{counts}.", *notes]), 80, 6)
        ),
        table_row(
            f'<table border="0" cellspacing="4" cellpadding="0" {size}{left}><tr>{legend}</tr></table>', left
        ),
        table_row("", ' height="8"'),
    ]
    return f'<<table border="0" cellspacing="0" cellpadding="1">\n{"".join(rows)}</table>>'
