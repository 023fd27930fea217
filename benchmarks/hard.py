"""The benchmarks on problems that take long to prove."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.measuring import HERE, TIME, Bench, Figure, Series, Skipped, geometric_mean

SECONDS = 10
_EXAMPLES = HERE.parent / "examples"
_PROBLEMS = {
    "tsptw": "tsptw",
    "talent": _EXAMPLES / "talent_scheduling.py",
    "salbp": _EXAMPLES / "line_balancing.py",
}


def rows_of(bench: Bench, *arguments: object) -> list[dict[str, Any]]:
    """For a search that need not end in a proof."""
    command, environment = [sys.executable, *map(str, arguments)], os.environ | bench.environment
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, check=False).stdout
    return [json.loads(line) for line in printed.splitlines()]


def once(number: float) -> Series:
    return Series((number,))


def _cell(run: dict[str, Any]) -> str:
    value = "none" if run["value"] is None else f"{run['value']:.7g}"
    return f"{run['seconds']:.2f} s" if run["proved"] else f"({value})"


def dynamic_programs(bench: Bench) -> Iterator[tuple[object, Path, float | None]]:
    """Each one's problem, its instance, and its optimum if that is known."""
    for case in map(json.loads, bench.public("optima.jsonl").read_text().splitlines()):
        yield _PROBLEMS[case["file"].split("/")[0]], bench.data / case["file"], case["answer"]


def dynamic(bench: Bench) -> Iterator[Figure]:
    """`auto` on 22 public routing and scheduling instances, beside didppy's CABS and CAASDy."""
    if not find_spec("didppy"):
        raise Skipped('it needs pip install ".[benchmark]"')
    firsts, ratios, with_compiling, missed, proofs = [], [], [], 0, 0
    print("  | Instance | Optimum | auto | First solution | CABS | CAASDy |")
    for problem, file, optimum in dynamic_programs(bench):
        question = problem, file, SECONDS
        (ours,) = rows_of(bench, HERE / "anytime_run.py", *question, "compiled")
        peers = [
            rows_of(bench, HERE / "didp_models.py", solver, *question)[0] for solver in ("CABS", "CAASDy")
        ]
        for run in (ours, *peers):
            if run["proved"] and optimum is not None and abs(run["value"] - optimum) > 0.01:
                raise RuntimeError(f"{file.name}: {run['value']} is proved, but the optimum is {optimum}")
        firsts.append(SECONDS if ours["first"] is None else ours["first"])
        best = min((run["seconds"] for run in peers if run["proved"]), default=None)
        proofs, missed = proofs + ours["proved"], missed + (best is not None and not ours["proved"])
        if best is not None and best > 0.1:
            ratios.append(once(best / ours["seconds"]))
            cold = replace(bench, environment={"STATESEARCH_CACHE": bench.empty_cache()})
            (whole,) = rows_of(cold, HERE / "anytime_run.py", *question, "auto")
            with_compiling.append(once(best / (whole["seconds"] + whole["compiling"])))
        cells = (
            file.name,
            optimum,
            _cell(ours),
            f"{firsts[-1]:.2f} s",
            *map(_cell, peers),
        )
        print(f"  | {' | '.join(map(str, cells))} |", flush=True)
    yield Figure("dynamic programs, the latest first solution", once(max(firsts)), "s", 1)
    yield Figure("dynamic programs, proved", once(proofs), "instances")
    yield Figure("dynamic programs, proved only by didppy", once(missed), "instances", 0)
    unit = f"x the speed of didppy's better solver, on {len(ratios)}"
    yield Figure("dynamic programs, search", geometric_mean(ratios), unit, 4, True)
    yield Figure(
        "dynamic programs, default engine, empty cache, with compiling", geometric_mean(with_compiling), unit
    )


def beam(bench: Bench) -> Iterator[Figure]:
    """A beam on two cores, and its proof for rc_202.1 in 60 MB."""
    command = "run", "tsptw", "--strategy", "beam", "--engine", "compiled", "--input"
    proof = bench.statesearch(*command, bench.public("tsptw/rc_202.1.txt"), "--memory-limit", "60M")
    print(f"  rc_202.1 is proved in {proof.seconds:.2f} s, with {proof.stored:,} states held at once")
    wide = "-m", "statesearch", *command, bench.public("tsptw/rbg050a.tw"), "--beam-width", 20_000, "--json"
    rounds = [
        [rows_of(bench, *wide, "--workers", n)[0]["seconds"] for n in (1, 2)] for _ in range(bench.repeats)
    ]
    gain = Series(tuple(one / two for one, two in rounds))
    yield Figure("beam of width 20,000, 2 workers against 1", gain, "x the speed", 1.5, True)


def anytime(bench: Bench) -> Iterator[Figure]:
    """What looking for early solutions adds to a proof."""
    for name, given in {
        "Korf 2": ("sliding_tiles", bench.korf()[1]),
        "Korf 6": ("sliding_tiles", bench.korf()[5]),
        "rc_202.1": ("tsptw", bench.public("tsptw/rc_202.1.txt").read_text()),
    }.items():
        run = partial(bench.statesearch, "run", given[0], "--engine", "compiled", stdin=given[1])
        alone, shared = bench.race(
            {f"{name}, {way}": partial(run, "--strategy", way) for way in ("astar", "auto")}
        )
        yield Figure(f"auto, {name}", shared.seconds / alone.seconds, f"{TIME} astar")


def xsokoban(bench: Bench) -> Iterator[Figure]:
    """Any solution to each of the 90 XSokoban levels, in 10 s a level."""
    levels = bench.public("sokoban/xsokoban.slc")
    flags = "--input", levels, "--first", "--time-limit", SECONDS, "--json"
    rows = rows_of(bench, "-m", "statesearch", "run", "sokoban", *flags)
    solved = [number for number, row in enumerate(rows, 1) if row["value"] is not None]
    if any(row["status"] == "infeasible" for row in rows):
        raise RuntimeError("every level has a solution, but one is called infeasible")
    print(f"  solved: {' '.join(map(str, solved))}")
    yield Figure("XSokoban, solved", once(len(solved)), "levels of 90", 30, True)


def puzzlescript(bench: Bench) -> Iterator[Figure]:
    """Any solution to each level of PuzzleScript's demo games, in 5 s a level and two levels at a time."""
    known = map(json.loads, bench.public("puzzlescript/levels.jsonl").read_text().splitlines())
    command = (
        "-m",
        "statesearch",
        "run",
        "puzzlescript",
        "--first",
        "--time-limit",
        5,
        "--workers",
        2,
        "--json",
    )
    solved = levels = 0
    for game in dict.fromkeys(level["game"] for level in known):
        rows = rows_of(bench, *command, "--input", bench.data / "puzzlescript" / "games" / game)
        won = sum(row["value"] is not None for row in rows)
        solved, levels = solved + won, levels + len(rows)
        print(f"  {game}: {won} of {len(rows)}", flush=True)
    yield Figure(f"PuzzleScript, of {levels} levels", once(solved), "solved", 380, True)
