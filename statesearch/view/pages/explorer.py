"""A recorded tree as one self-contained page. This side packs the data; explorer_model.js unpacks it."""

from typing import Any

from statesearch.core.errors import brief
from statesearch.core.result import Tree
from statesearch.core.values import show
from statesearch.view import tree_parts as parts
from statesearch.view.pages.packing import Grid, Packer, page
from statesearch.view.words import noun_of, signed

_SCRIPTS = (
    "explorer_model.js",
    "explorer_layout.js",
    "explorer_canvas.js",
    "explorer_panel.js",
    "explorer.js",
)
_NUMBERS = ("depth", "omitted", "duplicate_of", "order", "created", "decided", "improved", "cut_step")


def to_html(tree: Tree) -> str:
    coverage = parts.coverage(tree, tree.graph["recorded"])
    return page("explorer", _SCRIPTS, _packed(tree), title=parts.title(tree), coverage=coverage)


def _packed(tree: Tree) -> dict[str, Any]:
    """A column for each attribute."""
    packer, facts = Packer(), tree.graph
    nodes = [tree.nodes[node] for node in tree]
    place = {node: at for at, node in enumerate(tree)}
    parents = [parts.parent_of(tree, node) for node in tree]
    moves = [None if above is None else tree.edges[above, n] for above, n in zip(parents, tree, strict=True)]
    boards = parts.boards_of(tree, tree)
    columns: dict[str, list[Any]] = {key: [data.get(key) for data in nodes] for key in _NUMBERS}
    columns["duplicate_of"] = [place.get(twin) for twin in columns["duplicate_of"]]
    columns["parent"] = [-1 if above is None else place[above] for above in parents]
    columns |= {key: [int(data[key]) for data in nodes] for key in ("best", "goal")}
    grids: dict[int | None, Grid | None] = {node: packer.grid(board) for node, board in boards.items()}
    columns["board"] = [
        packer.board(boards[node], grids[node], grids.get(above)) if node in boards else None
        for above, node in zip(parents, tree, strict=True)
    ]
    worded = {key: [packer.value(data[key]) for data in nodes] for key in ("value", "bound", "improves")}
    for key in ("status", "reason", "cut_status", "cut_reason"):
        worded[key] = [packer.text(data.get(key) or "") for data in nodes]
    worded["label"] = [packer.text(move["label"] if move else "") for move in moves]
    worded["gain"] = [packer.text(signed(move["value"]) if move else "") for move in moves]
    worded["state"] = [None if n in boards else packer.text(brief(tree.nodes[n]["state"], 300)) for n in tree]
    worded["sum"] = [packer.text(parts.g_h_f(tree, node)) for node in tree]
    worded["comparison"] = [packer.text(parts.comparison(tree, node)) for node in tree]
    worded["likeness"] = [packer.text(parts.likeness(tree, node)) for node in tree]
    return {
        "noun": noun_of(facts["sense"]),
        "verdict": facts["status"],
        "value": None if facts["value"] is None else show(facts["value"]),
        "bestBefore": None if facts["best_before"] is None else show(facts["best_before"]),
        "truncated": facts["truncated"],
        "pass": parts.pass_name(tree),
        "kinds": parts.KINDS,
        "columns": columns,
        "worded": worded,
        **packer.tables(),
    }
