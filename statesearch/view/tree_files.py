"""Writing a recorded tree to a file, in the format that its extension names."""

from __future__ import annotations

from math import sqrt
from pathlib import Path
from typing import Any

from statesearch.core.errors import InputError
from statesearch.core.files import save
from statesearch.core.result import Tree
from statesearch.view.formats import PDF_INCHES, checked_format, notify
from statesearch.view.pictures import graphviz

DEFAULT_NODES = {
    ".html": 5_000,
    ".svg": 300,
    ".png": 75,
    ".pdf": 300,
    ".dot": 300,
    ".graphml": 5_000,
    ".json": 5_000,
}
_LAID_OUT = (".svg", ".png", ".pdf")
_MOST_LAID_OUT = 5_000
_PNG_SIDE, _PNG_PIXELS, _SHARP_PIXELS = 16_000, 40e6, 10e6
_SHORT_PATH = 20
_SHARP_DPI, _READABLE_DPI = 144, 72


def tree_options(path: Path) -> dict[str, Any]:
    """The search options that record a tree for this file. Raises now what would stop it being written."""
    extension = checked_format(path, "tree")
    if extension in _LAID_OUT:
        graphviz.command()
    return {"tree": True, "tree_nodes": DEFAULT_NODES[extension]}


def write_tree(tree: Tree | None, path: str | Path, fold_duplicates: bool = False) -> None:
    """Write a result's `tree` as .html, .svg, .png, .pdf, .dot, .graphml or .json.

    With `fold_duplicates`, a picture counts a node's repeated children in place of drawing them.
    """
    if tree is None:
        raise InputError("this result has no tree; solve with tree=True")
    save(Path(path), _contents(tree, checked_format(Path(path), "tree"), fold_duplicates))


def _contents(tree: Tree, extension: str, folds: bool) -> bytes:
    if extension == ".html":
        from statesearch.view.pages.explorer import to_html

        return to_html(tree).encode()
    if extension in (".json", ".graphml"):
        from statesearch.view.exports import WINDOW, as_data
        from statesearch.view.tree_parts import windows_of

        return as_data(tree, windows_of(tree, tree, *WINDOW), extension)
    dot, settings = (
        _fit_png(tree, folds)
        if extension == ".png"
        else (_vector_dot(tree, extension, folds), {"size": PDF_INCHES})
    )
    if extension == ".dot":
        return dot.encode()
    if extension == ".svg":
        return graphviz.render(dot, "svg")
    return graphviz.render(dot, extension[1:], **settings)


def _vector_dot(tree: Tree, extension: str, folds: bool) -> str:
    from statesearch.view.pictures.tree_dot import boards_for, to_dot

    first = recorded = tree.graph["recorded"]
    if extension in _LAID_OUT and recorded > _MOST_LAID_OUT:
        first = _MOST_LAID_OUT
        notify(f"Graphviz can lay out {first:,} of these {recorded:,} nodes; .html holds them all.")
    return to_dot(tree, first, boards_for(tree, first), folds)


def _fit_png(tree: Tree, folds: bool) -> tuple[str, dict[str, int]]:
    """Graphviz would shrink a large bitmap until nothing can be read. Fewer nodes serve better."""
    from statesearch.view.pictures.tree_dot import PATH_NODES, boards_for, to_dot
    from statesearch.view.tree_parts import best_path

    recorded = tree.graph["recorded"]
    first, path_nodes = min(recorded, 1_000), PATH_NODES
    boards = boards_for(tree, first)
    while True:
        dot = to_dot(tree, first, boards, folds, path_nodes)
        width, height = (side + 1 for side in graphviz.inches(dot))
        sharp = min(_SHARP_DPI, max(_READABLE_DPI, sqrt(_SHARP_PIXELS / (width * height))))
        dpi = min(sharp, _PNG_SIDE / max(width, height), sqrt(_PNG_PIXELS / (width * height)))
        if dpi >= _READABLE_DPI or (first, path_nodes) == (1, 2):
            break
        share = 0.9 * dpi / _READABLE_DPI
        if first == 1 or _SHORT_PATH < path_nodes < 2 * len(best_path(tree)):
            path_nodes = max(2, path_nodes // 2)  # a long best path gives way before the recording does
        else:
            first = max(1, int(first * share))
    if first < recorded:
        notify(f"A readable PNG holds {first:,} of these {recorded:,} nodes; .svg and .html hold more.")
    return dot, {"dpi": max(1, int(dpi))}
