"""A recorded tree in Graphviz's DOT language.

Nodes are named `n0, n1, ...` and every label is an HTML-like one that `dot_labels` has escaped, since pydot
and Graphviz both read meaning into names and plain strings.
"""

from collections import Counter
from itertools import pairwise
from math import isqrt
from typing import Any, NamedTuple

import pydot

from statesearch.core.errors import brief
from statesearch.core.picture import Picture
from statesearch.core.result import Tree
from statesearch.view import tree_parts as parts
from statesearch.view.boards import Board, one_line, wrapped
from statesearch.view.pictures.dot_labels import (
    FAINT,
    INK,
    LINE,
    SANS,
    board_label,
    font,
    table_row,
)
from statesearch.view.words import noun_of, ordinal, plural, short_number

PATH_NODES = 80
"""The most nodes that the best path adds to a picture. The middle of a longer one is left out."""
_WHOLE_BOARD, _WINDOW = 30, 10
_MOST_CELLS = 80_000  # a cell takes 300 bytes of SVG
_KEY = 90  # the width of an entry of the legend
_WIDEST_ROW = 24  # a tree with more nodes on one level grows to the right, since pages scroll down


class _Look(NamedTuple):
    border: str
    fill: str
    dashed: bool
    meaning: str


_LOOKS = {
    "best": _Look("#1a7f37", "#dff5e3", False, "best path"),
    "expanded": _Look(LINE, "#f6f8fa", False, "expanded"),
    "solution": _Look("#0969da", "#e6f1fd", False, "other solution"),
    "pruned": _Look("#c2410c", "#fff1e7", True, "cut off"),
    "duplicate": _Look("#7c4dcc", "#f5efff", True, "repeated state"),
    "dominated": _Look("#bf3989", "#ffeff7", True, "dominated"),
    "waiting": _Look(LINE, "#ffffff", True, "still waiting"),
}


def _chosen(tree: Tree, first: int, path_nodes: int) -> list[int]:
    beyond = [node for node in parts.best_path(tree) if node >= first]
    if len(beyond) > path_nodes + 1:
        beyond = beyond[: path_nodes // 2] + beyond[-(path_nodes // 2) :]
    return [node for node in tree if node < first] + beyond


def boards_for(tree: Tree, first: int) -> dict[int, Board]:
    """The boards of a picture of up to `first` nodes."""
    nodes = _chosen(tree, first, PATH_NODES)
    whole = max(_WINDOW, min(_WHOLE_BOARD, isqrt(_MOST_CELLS // len(nodes))))
    return parts.windows_of(tree, nodes, whole, _WINDOW)


def to_dot(
    tree: Tree, first: int, boards: dict[int, Board], folds: bool, path_nodes: int = PATH_NODES
) -> str:
    """The `first` nodes of the recording, and the best path. If it `folds`, duplicates are only counted."""
    nodes, path = _chosen(tree, first, path_nodes), parts.best_path(tree)
    folded = {
        node for node in nodes if folds and not tree.succ[node] and _kind(tree.nodes[node]) == "duplicate"
    }
    nodes = [node for node in nodes if node not in folded]
    drawn = set(nodes)
    depths = {node: tree.nodes[node]["depth"] for node in nodes}
    sideways = max(Counter(depths.values()).values()) > _WIDEST_ROW
    # An edge's label names its value only when that says something.
    weighted = any(move["value"] != 1 for move in tree.edges.values())

    graph = _empty_graph(sideways)
    steps = pairwise(node for node in path if node in drawn)
    gaps = {above: below for above, below in steps if not tree.has_edge(above, below)}
    footers = {node: _footer(tree, node, boards.get(node), path[-1:] == [node]) for node in nodes}
    for node, count in Counter(parts.parent_of(tree, node) or 0 for node in folded).items():
        footers[node].append(font(f"+{count:,} repeated", 9, _LOOKS["duplicate"].border))
    tallest: Counter[int] = Counter()  # cards of one height keep the boards of a level in line
    for node, footer in footers.items():
        tallest[depths[node]] = max(tallest[depths[node]], len(footer))
    any_left_out = False
    for node, footer in footers.items():
        lines = len(footer) if sideways else tallest[depths[node]]
        graph.add_node(pydot.Node(f"n{node}", label=_card(tree, node, boards.get(node), footer, lines)))
        children = [child for child in tree.succ[node] if child in drawn]
        for child in children:
            move = tree.edges[node, child]
            if _repeats_state(move["label"], tree.nodes[child]["state"], boards.get(child)):
                move = move | {"label": ""}
            graph.add_edge(_edge(node, child, move, weighted, sideways))
        if node in gaps:
            graph.add_edge(_gap(tree, node, gaps[node]))
        hidden = sum(child not in drawn and child not in folded for child in tree.succ[node])
        if left_out := tree.nodes[node]["omitted"] + hidden - (node in gaps):
            any_left_out = True
            graph.add_node(pydot.Node(f"more{node}", label=f"<{font(f'+{left_out:,} more', 10, FAINT)}>"))
            graph.add_edge(pydot.Edge(f"n{node}", f"more{node}", style="dotted", arrowhead="none"))
    kinds = {_kind(tree.nodes[node]) for node in nodes}
    graph.set("label", _heading(tree, first, kinds, any_left_out, not drawn <= boards.keys()))
    return graph.to_string()


def _empty_graph(sideways: bool) -> pydot.Dot:
    graph = pydot.Dot(
        "search",
        rankdir="LR" if sideways else "TB",
        ordering="out",
        nodesep=0.3,
        ranksep=0.9 if sideways else 0.3,
    )
    graph.get_attributes().update(pad=0.25, labelloc="t", labeljust="l", fontname=SANS)
    graph.set_node_defaults(shape="plain", fontname=SANS, fontsize=11, fontcolor=INK)
    graph.set_edge_defaults(fontname=SANS, fontsize=10, fontcolor=FAINT, color=LINE, arrowsize=0.7)
    return graph


def _kind(data: dict[str, Any]) -> str:
    return "best" if data["best"] else parts.KINDS[data["status"]]


def _frame(kind: str) -> str:
    look = _LOOKS[kind]
    style = "dashed" if look.dashed else "solid"
    return (
        f'border="{2 if kind == "best" else 1}" color="{look.border}" bgcolor="{look.fill}" style="{style}"'
    )


def _footer(tree: Tree, node: int, board: Board | None, ends_best: bool) -> list[str]:
    """The lines under a board: its caption, g + h = f, and what became of it."""
    data, facts = tree.nodes[node], tree.graph
    status, colour = data["status"], _LOOKS[_kind(data)].border
    faint = wrapped(board.caption, 26, 3) if isinstance(board, Picture) else []
    stuck = status == "expanded" and not tree.succ[node] and not data["omitted"]
    if total := parts.g_h_f(tree, node):
        faint += wrapped(total, 30, 2)
    if data["order"] is not None:
        faint.append(f"expanded {ordinal(data['order'])}" + ": no moves" * (stuck and not ends_best))
    lines = [font(line, 9, FAINT) for line in faint]
    if ends_best:
        word = "optimal" if facts["status"] == "optimal" else "best found"
        lines.append(font(f"{word}: {short_number(facts['value'])}", 10, colour, bold=True))
    elif status == "solution":
        lines.append(font(f"solution: {short_number(data['improves'])}", 9, colour))
    elif status == "unrecorded":
        lines.append(font("not recorded further", 9, FAINT))
    elif status not in ("expanded", "open"):
        why = f"pruned: {data['reason']}" if status == "pruned" else data["reason"]
        lines += [font(line, 9, colour) for line in wrapped(why, 22, 4)]
        if (likeness := parts.likeness(tree, node)) == "dominance":
            lines += [
                font(one_line(line, 44), 9, FAINT) for line in parts.comparison(tree, node).split("; ")[:4]
            ]
        elif likeness:
            lines.append(font("counts as the same state", 9, FAINT))
    if data.get("cut_reason"):
        why = f"cut at first: {data['cut_reason']}"
        lines += [font(line, 9, _LOOKS["pruned"].border) for line in wrapped(why, 22, 4)]
    return lines


def _card(tree: Tree, node: int, board: Board | None, footer: list[str], footer_lines: int) -> str:
    data = tree.nodes[node]
    value = font(f"{noun_of(tree.graph['sense'])} {short_number(data['value'])}", 11, bold=True)
    rows = table_row(f"{font(f'#{node}', 9, FAINT)}&#160;&#160;{value}")
    rows += table_row(board_label(brief(data["state"], 120) if board is None else board))
    if footer_lines:
        lines = "".join(table_row(line, ' height="12"') for line in footer) or table_row("")
        tall = f' height="{12 * footer_lines + 2}"'
        rows += table_row(f'<table border="0" cellspacing="0" cellpadding="0">{lines}</table>', tall)
    return f'<<table {_frame(_kind(data))} cellborder="0" cellspacing="2" cellpadding="1">\n{rows}</table>>'


def _repeats_state(label: str, state: Any, board: Board | None) -> bool:
    """A move without an action is labelled with the next state, which that state's card shows already."""
    is_long = len(label) > 14 and label[0] in "[({" and not isinstance(state, str)
    return is_long and isinstance(board, str) and label.split() == board.split()


def _edge(parent: int, child: int, data: dict[str, Any], weighted: bool, sideways: bool) -> pydot.Edge:
    gain = ["+" * (data["value"] >= 0) + short_number(data["value"])] if weighted else []
    lines = wrapped(data["label"], 24 if sideways else 14, 4) + gain
    colour = _LOOKS["best"].border if data["best"] else FAINT
    hug = "" if sideways else ' align="left"'  # a label lies to the right of its edge
    words = "".join(table_row(font(line, 10, colour, bold=data["best"]), hug) for line in lines or [""])
    table = f'<table border="0" cellspacing="0" cellpadding="0">{words}</table>'
    label = f'<<table border="0" cellspacing="0" cellpadding="4">{table_row(table)}</table>>'
    edge = pydot.Edge(f"n{parent}", f"n{child}", label=label)
    if sideways:
        edge.get_attributes().update(tailport="e", headport="w")
    if data["best"]:
        edge.get_attributes().update(color=colour, penwidth=2.5, weight=4)
    return edge


def _gap(tree: Tree, above: int, below: int) -> pydot.Edge:
    colour, moves = _LOOKS["best"].border, tree.nodes[below]["depth"] - tree.nodes[above]["depth"]
    label = font(f"  {plural(moves, 'move')}, not drawn", 11, colour, bold=True)
    return pydot.Edge(
        f"n{above}", f"n{below}", label=f"<{label}>", color=colour, penwidth=2.5, style="dashed"
    )


def _heading(tree: Tree, first: int, kinds: set[str], left_out: bool, boardless: bool) -> str:
    """The title, and a legend of the looks that the picture uses."""
    keys = "".join(
        f'<td {_frame(kind)} width="{_KEY}">{font(look.meaning, 10)}</td>'
        for kind, look in _LOOKS.items()
        if kind in kinds
    )
    notes = [parts.coverage(tree, first), "Nodes are numbered as they were generated."]
    if tree.graph["informed"]:
        noun = noun_of(tree.graph["sense"])
        notes.append(
            f"g is the {noun} so far and h bounds the rest, so no path through a node can beat its f."
        )
    if "dominated" in kinds:
        notes.append("A dominated node has no better future than the one that it names.")
    if left_out:
        notes.append('"+n more" counts moves that are not drawn.')
    if boardless:
        notes.append("The boards were slow to draw, so some nodes show their state as text.")
    left = ' align="left"'
    wide = 56 + (_KEY + 4) * len(kinds)
    legend = f'border="0" cellspacing="4" fixedsize="true" height="30" width="{wide}"{left}'
    rows = [
        table_row(font(one_line(parts.title(tree), 120), 16, bold=True), left),
        *(table_row(font(line, 10, FAINT), left) for line in wrapped(" ".join(notes), 90, 6)),
        table_row(
            f'<table {legend}><tr><td width="44">{font("Legend", 10, FAINT)}</td>{keys}</tr></table>', left
        ),
        table_row("", ' height="8"'),
    ]
    return f'<<table border="0" cellspacing="0" cellpadding="1">\n{"".join(rows)}</table>>'
