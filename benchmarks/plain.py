"""Puzzles in plain Python, against the same rules on records and against hand-written loops."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import HERE, TIME, Bench, Figure, Run, Series, geometric_mean

FOLDER = HERE / "inputs" / "plain"


def _by_hand(bench: Bench, script: Path) -> Run:
    """A script that prints only its answer."""
    output, wall, peak = bench.process(sys.executable, script)
    return Run([int(output)], wall, wall, peak)


def _from_empty_cache(bench: Bench, puzzle: Path) -> Run:
    return bench.statesearch("run", puzzle, STATESEARCH_CACHE=bench.empty_cache())


def plain(bench: Bench) -> Iterator[Figure]:
    """Ten puzzles that were written with no thought for a compiler."""
    compiled = partial(bench.statesearch, "run", "--engine", "compiled")
    times: dict[str, Series] = {}
    speeds: dict[str, Series] = {}
    for puzzle in sorted(FOLDER.glob("*.py")):
        name = puzzle.stem
        twin, script = (FOLDER / kind / puzzle.name for kind in ("as_records", "by_hand"))
        contenders = {name: partial(compiled, puzzle), f"{name}, as records": partial(compiled, twin)}
        if script.exists():
            contenders[f"{name}, auto, empty cache"] = partial(_from_empty_cache, bench, puzzle)
            contenders[f"{name}, by hand"] = partial(_by_hand, bench, script)
        ours, records, *commands = bench.race(contenders)
        times[name] = ours.seconds / records.seconds
        if commands:
            cold, by_hand = commands
            speeds[name] = by_hand.wall / cold.wall
    unit = f"{TIME} the same rules on records"
    yield from (Figure(f"plain {name}", ratio, unit, 4) for name, ratio in times.items())
    yield Figure(f"plain, geometric mean of {len(times)}", geometric_mean(times.values()), unit, 2)
    unit, what = "x the speed of a hand-written loop", "whole command, empty cache"
    yield from (Figure(f"plain {name}, {what}", ratio, unit) for name, ratio in speeds.items())
    mean = geometric_mean(speeds.values())
    yield Figure(f"plain, {what}, geometric mean of {len(speeds)}", mean, unit, 5, True)


def plain_cpp(bench: Bench) -> Iterator[Figure]:
    """The four long ones, against the C++ that one would write."""
    ratios = []
    for name in ("cube", "hike", "keys", "valves"):
        given = FOLDER / "keys.txt" if name == "keys" else FOLDER / "for_cpp" / f"{name}.txt"
        ours = partial(bench.statesearch, "run", FOLDER / f"{name}.py", "--engine", "compiled")
        ours()  # for the cache
        cpp, compiled = bench.race(
            {f"{name}, C++": partial(bench.run, bench.baseline(name), stdin=given.read_text()), name: ours}
        )
        ratios.append(compiled.seconds / cpp.seconds)
        yield Figure(f"plain {name}", ratios[-1], f"{TIME} hand-written C++", 3)
    yield Figure("plain, geometric mean of 4", geometric_mean(ratios), f"{TIME} hand-written C++", 1.5)
