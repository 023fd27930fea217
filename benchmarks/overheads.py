"""What the checks take from a search, and this version against another."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.hard import SECONDS, dynamic_programs
from benchmarks.measuring import HERE, TIME, Bench, Figure, Run, Skipped, geometric_mean
from benchmarks.plain import FOLDER


def _commands(bench: Bench) -> Iterator[tuple[str, tuple[object, ...], str]]:
    """The name, arguments and standard input of some long runs."""
    compiled, given = ("--engine", "compiled"), ("--input", "-")
    tiles = "sliding_tiles", "--set", "goal=blank-first", *given, *compiled
    board = (HERE.parent / "tests" / "data" / "young_shark_7x7.txt").read_text()
    yield "shark dfs", ("run", "young_shark", "--strategy", "dfs", *given, *compiled), board
    yield "2x5 sweep", ("count", *tiles), "0 1 2 3 4\n5 6 7 8 9"
    for name in ("hike", "keys"):
        yield name, ("run", FOLDER / f"{name}.py", *compiled), ""
    yield "180 small Sokoban levels", ("run", "sokoban", "--input", HERE / "inputs" / "small_levels.xsb"), ""
    yield "A*", ("run", *tiles, "--strategy", "astar"), bench.korf()[1]
    yield "IDA*", ("run", *tiles, "--strategy", "idastar"), bench.korf()[0]


def checks(bench: Bench) -> Iterator[Figure]:
    """The witness and the tests of promises, by their own clocks, as the machine's noise is larger."""
    for name, arguments, given in _commands(bench):
        run = partial(bench.run, sys.executable, HERE / "timed_checks.py", *arguments, "--json", stdin=given)
        (runs,) = bench.race({name: run})
        yield Figure(f"witness, {name}", runs.witness_seconds / runs.seconds / 0.01, "% of the search", 5)
        yield Figure(f"promises, {name}", runs.promise_seconds / runs.wall / 0.01, "% of the command", 5)


def _other(bench: Bench) -> Path:
    if not bench.other:
        raise Skipped("it needs --other")
    return bench.other


def _on_both(bench: Bench, name: str, run: Callable[[Path, str], Run]) -> Figure:
    contenders = {
        f"{name}, {who}": partial(run, python, f"{bench.folder}/{who}")
        for who, python in (("other", _other(bench)), ("this", Path(sys.executable)))
    }
    for start in contenders.values():
        start()  # for the cache
    other, this = bench.race(contenders)
    return Figure(name, this.seconds / other.seconds, f"{TIME} the other version")


def version(bench: Bench) -> Iterator[Figure]:
    """Long searches, against the version that is installed for --other."""

    def search(arguments: tuple[object, ...], given: str, python: Path, cache: str) -> Run:
        return bench.run(
            python, "-m", "statesearch", *arguments, "--json", stdin=given, STATESEARCH_CACHE=cache
        )

    for name, arguments, given in _commands(bench):
        yield _on_both(bench, name, partial(search, arguments, given))


def version_dynamic(bench: Bench) -> Iterator[Figure]:
    """The dynamic programs that --other proves, as whole commands with a warm cache."""

    def whole(problem: object, file: Path, python: Path, cache: str) -> Run:
        command = python, "-m", "statesearch", "run", problem, "--input", file, "--time-limit", SECONDS
        output, wall, peak = bench.process(*command, "--json", may_fail=True, STATESEARCH_CACHE=cache)
        result = json.loads(output)
        return Run(result["value"] if result["status"] == "optimal" else None, wall, wall, peak)

    ratios = []
    for problem, file, _ in dynamic_programs(bench):
        if whole(problem, file, _other(bench), f"{bench.folder}/other").answer is not None:
            yield (figure := _on_both(bench, file.name, partial(whole, problem, file)))
            ratios.append(figure.series)
    yield Figure(f"{len(ratios)} dynamic programs", geometric_mean(ratios), f"{TIME} the other version", 1)


def edit(bench: Bench) -> Iterator[Figure]:
    """The wait for compiled code after an edit to the rules, with the kernels cached, against --other."""

    def wait(puzzle: Path, python: Path, cache: str) -> Run:
        for entry in Path(cache).glob("rules-*"):
            entry.unlink()
        code = "import sys, statesearch as s; p = s.load(sys.argv[1])\n"
        code += "print(s.solve(p, engine='compiled', node_limit=1).compile_seconds)"
        output, wall, peak = bench.process(python, "-c", code, puzzle, STATESEARCH_CACHE=cache)
        return Run([], float(output), wall, peak)

    puzzles = [*sorted(FOLDER.glob("*.py")), *bench.puzzles]
    waits = [_on_both(bench, puzzle.stem, partial(wait, puzzle)) for puzzle in puzzles]
    yield Figure("the wait after an edit", geometric_mean(wait.series for wait in waits), waits[0].unit, 0.5)
