"""What the views of a recorded tree share: its headings and its boards."""

from collections.abc import Iterable
from time import monotonic

from statesearch.core.dominance import Dominance
from statesearch.core.errors import brief
from statesearch.core.picture import Cell, Picture
from statesearch.core.result import Tree
from statesearch.core.snapshot import attributes, is_hashable
from statesearch.search.state_keys import key_of
from statesearch.view.boards import Board, board_of, window
from statesearch.view.words import noun_of, outcome, plural, short_number

PICTURE_SECONDS = 10.0
"""How long a problem may spend on the pictures of one tree. Thousands of large maps would take minutes."""

KINDS = {
    "expanded": "expanded",
    "solution": "solution",
    "pruned": "pruned",
    "dead_end": "pruned",
    "over_limit": "pruned",
    "discarded": "pruned",
    "depth_limit": "pruned",
    "duplicate": "duplicate",
    "dominated": "dominated",
    "cycle": "duplicate",
    "open": "waiting",
    "unrecorded": "waiting",
}
"""The look that each status gets."""


def title(tree: Tree) -> str:
    facts = (tree.graph[key] for key in ("status", "stop_reason", "value", "sense", "max_depth"))
    return f"{tree.graph['name']}: {outcome(*facts)}"


def pass_name(tree: Tree) -> str:
    """Which pass the tree shows, if there were several."""
    shown = tree.graph["passes"]
    total = tree.graph.get("all_passes", shown)
    return f"pass {shown} of {total}" if total > 1 else ""


def g_h_f(tree: Tree, node: int) -> str:
    """The value so far, the bound on what is to come and their sum, if the strategy used them."""
    g, f = tree.nodes[node]["value"], tree.nodes[node]["bound"]
    return (
        f"g {short_number(g)} + h {short_number(f - g)} = f {short_number(f)}"
        if tree.graph["informed"] and f is not None
        else ""
    )


def likeness(tree: Tree, node: int) -> str:
    """Why a node gave way to one in another state."""
    data = tree.nodes[node]
    if data["duplicate_of"] not in tree:
        return ""
    ours, theirs = data["state"], tree.nodes[data["duplicate_of"]]["state"]
    if (
        ours is theirs
        or len({key_of(state, lambda part: not attributes(part)) for state in (ours, theirs)}) == 1
    ):
        return ""
    return "dominance" if data["status"] == "dominated" else "canonical"


def comparison(tree: Tree, node: int) -> str:
    """A node's value against that of the node that it gave way to, and the fields of `dominance` too."""
    here = tree.nodes[node]
    if here["duplicate_of"] not in tree:
        return ""
    there, dominance = tree.nodes[here["duplicate_of"]], getattr(tree.graph["problem"], "dominance", None)
    pairs = [(noun_of(tree.graph["sense"]), here["value"], there["value"])]
    if here["status"] == "dominated" and isinstance(dominance, Dominance):
        for field in (*dominance.less, *dominance.more):
            ours, theirs = (
                data["state"][field] if isinstance(field, int) else getattr(data["state"], field)
                for data in (here, there)
            )
            pairs.append((f"state[{field}]" if isinstance(field, int) else field, ours, theirs))

    def text(amount: object) -> str:
        return short_number(amount) if isinstance(amount, int | float) else brief(amount, 40)

    return "; ".join(f"{name} {text(ours)} here, {text(theirs)} there" for name, ours, theirs in pairs)


def coverage(tree: Tree, shown: int) -> str:
    """The effort, and how much of it the first `shown` nodes of the recording are."""
    facts = tree.graph
    effort = f"{facts['strategy']} expanded {plural(facts['expanded'], 'node')}"
    several, setting = pass_name(tree), ""
    if facts.get("limit") is not None:
        setting = f" (limit {short_number(facts['limit'])})"
    elif facts.get("beam_width"):
        setting = f" (width {facts['beam_width']:,})"
    if facts["truncated"] or shown < facts["recorded"]:
        part = f"the first {plural(shown, 'node')}" + (f" of {several}{setting}" if several else "")
    elif several:
        part = f"the last of {facts['passes']} passes{setting}"
    else:
        return f"{effort}. This is its whole tree."
    return f"{effort}. Shown: {part}{'' if facts['value'] is None else ', and the best path'}."


def parent_of(tree: Tree, node: int) -> int | None:
    return next(iter(tree.pred[node]), None)


def best_path(tree: Tree) -> list[int]:
    return [node for node, data in tree.nodes(data=True) if data["best"]]


def boards_of(tree: Tree, nodes: Iterable[int]) -> dict[int, Board]:
    """The boards of as many of these nodes as time allows, the best path first."""
    ordered = sorted(nodes, key=lambda node: (not tree.nodes[node]["best"], node))
    end = [node for node in ordered if tree.nodes[node]["best"]][-1:]
    boards: dict[int, Board] = {}
    by_state: dict[object, Board] = {}
    cells: dict[Cell, Cell] = {}
    deadline = monotonic() + PICTURE_SECONDS
    for node in dict.fromkeys([0, *end, *ordered]):
        state = tree.nodes[node]["state"]
        key = state if is_hashable(state) else node
        if key not in by_state and (not boards or monotonic() < deadline):
            board = board_of(tree.graph["problem"], state)
            by_state[key] = _shared(board, boards.get(parent_of(tree, node) or 0), cells)
        if key in by_state:
            boards[node] = by_state[key]
    return boards


def _shared(board: Board, above: Board | None, cells: dict[Cell, Cell]) -> Board:
    """The same board, made of rows and cells that are already in memory."""
    if isinstance(board, str):
        return board
    known = above.rows if isinstance(above, Picture) else ()
    shared = Picture((), board.caption)
    vars(shared)["rows"] = tuple(  # the constructor would copy them
        known[at] if at < len(known) and known[at] == row else tuple(map(cells.setdefault, row, row))
        for at, row in enumerate(board.rows)
    )
    return shared


def windows_of(tree: Tree, nodes: Iterable[int], whole: int, side: int) -> dict[int, Board]:
    """`boards_of`, with each large board cut down to the place of the move that made it."""
    boards = boards_of(tree, nodes)

    def neighbour(node: int) -> Board | None:
        near = [*tree.pred[node], *tree.succ[node], 0]
        return next((boards[other] for other in near if other in boards), None)

    return {node: window(board, neighbour(node), whole, side) for node, board in boards.items()}
