"""What the strategies make of workers and of a goal, and what a call into the library costs."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.hard import SECONDS, once, rows_of
from benchmarks.measuring import HERE, TIME, Bench, Figure, Run, geometric_mean

_INPUTS, _COMPILED = HERE / "inputs", ("--engine", "compiled")
_LAMA = {"Blocks": 68, "Gripper": 125, "Logistics": 104, "Tiles": 520}
"""The lengths of LAMA's first plans, from Fast Downward."""


def knapsack(bench: Bench) -> Iterator[Figure]:
    """A knapsack of 500 items, on which depth-first search meets its states in a bad order."""
    run = partial(bench.statesearch, "run", _INPUTS / "knapsack_500.yaml", *_COMPILED, "--strategy")
    run("auto")  # for the cache
    auto, astar = bench.race({name: partial(run, name) for name in ("auto", "astar")})
    yield Figure("knapsack, auto", auto.seconds / astar.seconds, f"{TIME} astar", 1.5)


def workers(bench: Bench) -> Iterator[Figure]:
    """Two workers against one, where they share the making of children."""

    def search(arguments: tuple[object, ...], cores: int) -> Run:
        (row,) = rows_of(bench, "-m", "statesearch", *arguments, *_COMPILED, "--workers", cores, "--json")
        work = row.get("expanded", row.get("states"))
        return Run([row.get("value"), work], row["seconds"], row["seconds"], 0, work)

    levels, keys = bench.public("sokoban/xsokoban.slc"), _INPUTS / "plain" / "keys.py"
    sokoban = "run", "sokoban", "--input", levels, "--pick", 4, "--node-limit", 200_000
    commands = {
        "astar on XSokoban 4": (*sokoban, "--strategy", "astar"),
        "dijkstra on keys": ("run", keys, "--strategy", "dijkstra"),
        "count on keys": ("count", keys),
        "count on the 2x5 tiles": (
            "count",
            "sliding_tiles",
            "--set",
            "goal=blank-last",
            "--input",
            _two_by_five(bench),
        ),
    }
    for name, arguments in commands.items():
        for cores in 1, 2, 1:  # for the cache
            search(arguments, cores)
        one, two = bench.race({f"{name}, {cores}": partial(search, arguments, cores) for cores in (1, 2)})
        target = 0.95 if "tiles" in name else 1.6  # its rules are too quick to share
        yield Figure(f"{name}, 2 workers", one.seconds / two.seconds, "x the speed of one", target, True)


def _two_by_five(bench: Bench) -> object:
    (file := bench.folder / "2x5.txt").write_text("1 2 3 4 5\n6 7 8 9 0\n")
    return file


def planning(bench: Bench) -> Iterator[Figure]:
    """Four planning problems with no heuristic, steered by the guide that `auto` derives."""
    ratios = []
    for name, length in _LAMA.items():
        command = (
            "-m",
            "statesearch",
            "run",
            f"{_INPUTS / 'planning.py'}:{name}",
            "--time-limit",
            SECONDS,
            "--json",
        )
        (first,), (last,) = rows_of(bench, *command, "--first"), rows_of(bench, *command)
        print(
            f"  {name}: {first['value']} moves after {first['seconds']:.2f} s, then {last['value']}",
            flush=True,
        )
        found_in = first["seconds"] + first["compile_seconds"] if first["value"] else float("inf")
        yield Figure(f"{name}, the first plan, with compiling", once(found_in), "s", SECONDS)
        ratios.append(once((last["value"] or float("inf")) / length))
    yield Figure(f"plans after {SECONDS} s", geometric_mean(ratios), "x the length of LAMA's first", 2)


def library(bench: Bench) -> Iterator[Figure]:
    """`solve` on two 8x8 mazes and `distances` on a 1,000 x 1,000 grid, against hand-written loops."""
    for name, walls, target in ("maze", "corridors", 8), ("maze", "open", 8), ("grid", "open", 1):
        calls = {
            call: partial(bench.run, sys.executable, HERE / "library_calls.py", call, walls)
            for call in (name, f"{name}_by_hand")
        }
        ours, by_hand = bench.race(calls)
        yield Figure(
            f"library, {name}, {walls}", ours.seconds / by_hand.seconds, f"{TIME} a Python loop", target
        )
