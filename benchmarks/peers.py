"""A* with Manhattan distance on a 15-puzzle, in didppy and in Fast Downward.

peers.py didppy|downward TILE...
"""

import json
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

CELLS = range(16)
APART = [[abs(a // 4 - b // 4) + abs(a % 4 - b % 4) for b in CELLS] for a in CELLS]
STEPS = [(a, b) for a in CELLS for b in CELLS if APART[a][b] == 1]


def didppy(tiles: list[int]) -> dict[str, float]:
    """The same model as ours: the tile in each cell, the blank, and a distance that each move updates."""
    import didppy as dp

    model = dp.Model()
    kind = model.add_object_type(number=16)
    board = [model.add_element_var(object_type=kind, target=tile) for tile in tiles]
    blank = model.add_element_var(object_type=kind, target=tiles.index(0))
    distance = model.add_int_var(target=sum(APART[tile][cell] for cell, tile in enumerate(tiles) if tile))
    for empty, cell in STEPS:
        change = model.add_int_table([APART[tile][empty] - APART[tile][cell] for tile in CELLS])
        effects = [(board[empty], board[cell]), (board[cell], 0), (blank, cell)]
        model.add_transition(
            dp.Transition(
                name=f"{cell} to {empty}",
                cost=1 + dp.IntExpr.state_cost(),
                preconditions=[blank == empty],
                effects=[*effects, (distance, distance + change[board[cell]])],
            )
        )
    model.add_base_case([distance == 0])
    model.add_dual_bound(distance)
    solution = dp.CAASDy(model, quiet=True).search()
    return {"value": solution.cost, "expanded": solution.expanded, "seconds": solution.time}


def _task(tiles: list[int]) -> str:
    """The planner's own input format, with a variable for each tile's cell. Variable 0 is the blank."""
    lines = ["begin_version", 3, "end_version", "begin_metric", 0, "end_metric", 16]
    for tile in CELLS:
        lines += [
            "begin_variable",
            f"tile{tile}",
            -1,
            16,
            *(f"Atom at({tile},{c})" for c in CELLS),
            "end_variable",
        ]
    lines += [0, "begin_state", *map(tiles.index, CELLS), "end_state"]
    lines += ["begin_goal", 15, *(f"{tile} {tile}" for tile in CELLS[1:]), "end_goal", 15 * len(STEPS)]
    for tile in CELLS[1:]:
        for empty, cell in STEPS:
            effects = [f"0 0 {empty} {cell}", f"0 {tile} {cell} {empty}"]
            lines += ["begin_operator", f"slide {tile} {cell} {empty}", 0, 2, *effects, 1, "end_operator"]
    return "\n".join(map(str, [*lines, 0, ""]))


def downward(tiles: list[int]) -> dict[str, float]:
    """The sum of one-tile pattern databases is the Manhattan distance."""
    package = Path(find_spec("up_fast_downward").submodule_search_locations[0])  # type: ignore[union-attr, index]
    search = f"astar(zopdbs(manual_patterns({[[tile] for tile in CELLS[1:]]})))"
    command = [package / "downward/builds/release/bin/downward", "--search", search]
    log = subprocess.run(command, input=_task(tiles), capture_output=True, text=True, check=True).stdout
    patterns = {
        "value": r"Plan cost: (\d+)",
        "expanded": r"Expanded (\d+) state",
        "seconds": r"Search time: ([\d.]+)s",
    }
    return {key: float(re.findall(pattern, log)[-1]) for key, pattern in patterns.items()}


if __name__ == "__main__":
    print(json.dumps({"didppy": didppy, "downward": downward}[sys.argv[1]](list(map(int, sys.argv[2:])))))
