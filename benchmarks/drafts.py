"""First drafts, written by a model with no knowledge of what compiles, against their authors' own loops."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import HERE, TIME, Bench, Figure, Run, geometric_mean

FOLDER = HERE / "inputs" / "drafts"
_SAME_LOOP = {"shark_lists": "fish_class"}


def _by_hand(bench: Bench, script: Path) -> Run:
    output, wall, peak = bench.process(sys.executable, script)
    return Run(output.strip(), wall, wall, peak)


def _after_an_edit(bench: Bench, draft: Path, engine: str) -> Run:
    """The kernels are cached, and nothing that depends on the rules."""
    for entry in Path(bench.environment["STATESEARCH_CACHE"]).glob("rules-*"):
        entry.unlink()
    command = sys.executable, "-m", "statesearch", "run", draft, "--engine", engine, "--json"
    output, wall, peak = bench.process(*command, may_fail=True)
    result = json.loads(output)
    return Run(str(result["value"]), result["seconds"], wall, peak, result["expanded"])


def drafts(bench: Bench) -> Iterator[Figure]:
    """The whole command, just after an edit to the rules, and the same on the Python engine alone."""
    speeds, slowdowns = {}, {}
    for draft in sorted(FOLDER.glob("*.py")):
        name, ours = draft.stem, partial(_after_an_edit, bench, draft)
        ours("compiled")  # for the kernels
        script = FOLDER / "by_hand" / f"{_SAME_LOOP.get(name, name)}.py"
        contenders = {f"{name}, by hand": partial(_by_hand, bench, script), name: partial(ours, "auto")}
        by_hand, auto, python = bench.race(contenders | {f"{name}, Python engine": partial(ours, "python")})
        speeds[name], slowdowns[name] = by_hand.wall / auto.wall, python.wall / by_hand.wall
    unit = "x the speed of a hand-written loop"
    yield from (Figure(f"draft {name}", ratio, unit) for name, ratio in speeds.items())
    yield Figure(f"drafts, geometric mean of {len(speeds)}", geometric_mean(speeds.values()), unit, 2, True)
    unit = f"{TIME} a hand-written loop"
    yield from (Figure(f"draft {name}, Python engine", ratio, unit) for name, ratio in slowdowns.items())
