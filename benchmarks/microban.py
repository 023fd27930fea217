"""How many Microban levels (by David W. Skinner) are solved optimally within a time limit.

python benchmarks/microban.py [LEVELS] [--metric pushes|moves] [--seconds 10]

LEVELS is a .jsonl file whose lines have `name`, `input` and the known `pushes` and `moves`, or any Sokoban
collection. The exit code is 1 if a verdict contradicts a known optimum.
"""

import argparse
import json
import sys
from pathlib import Path

from statesearch import InputError, Source, solve
from statesearch_problems.sokoban import Sokoban

PUBLIC_LEVELS = Path(__file__).resolve().parents[2] / "shared" / "data" / "public" / "microban.jsonl"


def read_levels(path):
    """`(name, board, known optima)` for each level."""
    source = Source.from_file(path)
    if path.suffix == ".jsonl":
        parts = [(Source(case["input"]), case) for case in map(json.loads, source.text.splitlines())]
    else:
        parts = [(source, {})]
    for part, known in parts:
        for number, level in enumerate(Sokoban.read(part), 1):
            if isinstance(level, InputError):
                raise level
            yield known.get("name") or level.name or str(number), level.data, known


def contradicts(result, optimum):
    if optimum is None:
        return False
    if result.status == "optimal":
        return result.value != optimum
    return result.status == "infeasible" or (result.bound or 0) > optimum


def measure(levels, metric, seconds):
    """Print the slow levels and a summary, and return the number of contradictions."""
    solved, wrong, total = 0, 0, 0.0
    for name, board, known in levels:
        result = solve(Sokoban(board, metric=metric), engine="compiled", time_limit=seconds)
        fault = contradicts(result, known.get(metric))
        solved, wrong, total = solved + (result.status == "optimal"), wrong + fault, total + result.seconds
        if fault or result.status != "optimal" or result.seconds > seconds / 10:
            print(
                f"  {name}: {result.status}, value {result.value}, bound {result.bound}, "
                f"{result.expanded:,} expanded, {result.seconds:.1f} s"
                + (f"; WRONG, the optimum is {known[metric]}" if fault else ""),
                flush=True,
            )
    print(f"{metric}: {solved} of {len(levels)} optimal, {wrong} wrong, {total:.1f} s of search in all")
    return wrong


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("levels", nargs="?", type=Path, default=PUBLIC_LEVELS)
    parser.add_argument("--metric", choices=["pushes", "moves"], help="default: both")
    parser.add_argument("--seconds", type=float, default=10, help="the limit for each level")
    options = parser.parse_args(arguments)
    if options.levels == PUBLIC_LEVELS and not PUBLIC_LEVELS.exists():
        print("Skipped: the Microban levels are not part of this project. Give the path of a copy.")
        return 0
    try:
        levels = list(read_levels(options.levels))
        metrics = [options.metric] if options.metric else ["pushes", "moves"]
        return int(sum(measure(levels, metric, options.seconds) for metric in metrics) > 0)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
