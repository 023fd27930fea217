"""The benchmarks. Each yields figures that are ratios to a baseline measured in the same run."""

import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from math import factorial

from benchmarks.drafts import drafts
from benchmarks.hard import anytime, beam, dynamic, puzzlescript, xsokoban
from benchmarks.measuring import HERE, TIME, Bench, Figure, Run, Series, Skipped
from benchmarks.overheads import checks, edit, version, version_dynamic
from benchmarks.plain import plain, plain_cpp
from benchmarks.searches import knapsack, library, planning, workers

COMPILED = ("--engine", "compiled")


def _tiles(bench: Bench, strategy: str, board: str, *flags: object) -> Callable[[], Run]:
    return partial(
        bench.statesearch, "run", "sliding_tiles", "--strategy", strategy, *COMPILED, *flags, stdin=board
    )


def _cpp_tiles(bench: Bench, mode: str, board: str, columns: int = 4) -> Callable[[], Run]:
    return partial(bench.run, bench.baseline("tiles"), mode, columns, *board.split())


def _ordered(rows: int, columns: int) -> str:
    return "\n".join(
        " ".join(str(row * columns + column) for column in range(columns)) for row in range(rows)
    )


def warm_up(bench: Bench) -> None:
    """Fill the cache, so that only the benchmarks of a cold start pay for the kernels."""
    for command in (("run", "young_shark"), ("run", "sliding_tiles"), ("count", "sliding_tiles")):
        bench.statesearch(*command, *COMPILED)
    _tiles(bench, "astar", _ordered(4, 4))()


def shark(bench: Bench) -> Iterator[Figure]:
    """The whole game tree of a 7x7 Young Shark."""
    board = (HERE.parent / "tests" / "data" / "young_shark_7x7.txt").read_text()
    by_default = partial(bench.statesearch, "run", "young_shark", "--strategy", "dfs")
    ours = partial(by_default, *COMPILED)
    cpp, one, two, cold = bench.race(
        {
            "C++": partial(bench.run, bench.baseline("shark", "-DCELLS=49"), stdin=board),
            "statesearch": partial(ours, stdin=board),
            "statesearch, 2 workers": partial(ours, "--workers", 2, stdin=board),
            "default engine, empty cache": lambda: by_default(
                stdin=board, STATESEARCH_CACHE=bench.empty_cache()
            ),
        }
    )
    if not cpp.expanded == one.expanded == two.expanded:
        raise RuntimeError("the game trees differ in size")
    tiny, python = bench.race(
        {
            "the 4x4 sample, compiled": ours,
            "the 4x4 sample, auto": partial(bench.statesearch, "run", "young_shark"),
        }
    )
    yield Figure("shark dfs", one.seconds / cpp.seconds, f"{TIME} C++", 1.2)
    yield Figure("shark dfs, 2 workers", two.seconds / cpp.seconds, f"{TIME} C++", 1)
    yield Figure("shark dfs, 2 workers against 1", one.seconds / two.seconds, "x the speed", 1.7, True)
    yield Figure("shark dfs, whole command, warm cache", one.wall / cpp.seconds, f"{TIME} C++")
    yield Figure("shark dfs, whole command, empty cache", cold.wall / cpp.seconds, f"{TIME} C++", 2.2)
    yield Figure("shark dfs, memory", one.peak_bytes / tiny.peak_bytes, "x that of a tree of 6 nodes", 1.1)
    yield Figure("start-up, Python engine", python.wall, "s")


def astar(bench: Bench) -> Iterator[Figure]:
    """A* with Manhattan distance on Korf's instance 2."""
    board = bench.korf()[1]
    in_yaml = HERE.parent / "examples" / "sliding_tiles.yaml", "--set", f"tiles=[{', '.join(board.split())}]"
    cpp, ours, rules = bench.race(
        {
            "C++": _cpp_tiles(bench, "astar", board),
            "statesearch": _tiles(bench, "astar", board),
            "statesearch, YAML rules": partial(
                bench.statesearch, "run", *in_yaml, "--set", "columns=4", "--strategy", "astar", *COMPILED
            ),
        }
    )
    idle = _tiles(bench, "astar", _ordered(4, 4))().peak_bytes
    yield Figure("A*", ours.seconds / cpp.seconds, f"{TIME} C++", 0.8)
    yield Figure("A*, memory", (ours.peak_bytes - idle) / ours.stored, "bytes a stored state", 28)
    yield Figure("A*, rules in YAML", rules.seconds / ours.seconds, f"{TIME} the Python module", 1.3)


def sweep(bench: Bench) -> Iterator[Figure]:
    """Every state of the 2x5 puzzle."""
    board = _ordered(2, 5)
    count = partial(bench.statesearch, "count", "sliding_tiles", *COMPILED, stdin=board)
    cpp, ours = bench.race({"C++": _cpp_tiles(bench, "sweep", board, 5), "statesearch": count})
    if cpp.stored != ours.stored:
        raise RuntimeError("the numbers of states differ")
    yield Figure("2x5 sweep", ours.seconds / cpp.seconds, f"{TIME} C++", 0.7)


def analyze(bench: Bench) -> Iterator[Figure]:
    """The moves to go from every state of the 2x5 puzzle, against only counting those states."""
    count, ours = bench.race(
        {
            command: partial(bench.statesearch, command, "sliding_tiles", *COMPILED, stdin=_ordered(2, 5))
            for command in ("count", "analyze")
        }
    )
    if ours.answer != [55] or ours.stored != count.stored:
        raise RuntimeError(f"analyze found {ours.stored.median:,} states, and the hardest at {ours.answer}")
    yield Figure("2x5 analysis", ours.seconds / count.seconds, f"{TIME} count", 5)


def idastar(bench: Bench) -> Iterator[Figure]:
    """IDA* with Manhattan distance on Korf's instance 1."""
    board = bench.korf()[0]
    cpp, one, two = bench.race(
        {
            "C++": _cpp_tiles(bench, "idastar", board),
            "statesearch": _tiles(bench, "idastar", board),
            "statesearch, 2 workers": _tiles(bench, "idastar", board, "--workers", 2),
        }
    )
    yield Figure("IDA*", one.seconds / cpp.seconds, f"{TIME} C++", 1.8)
    yield Figure("IDA*, 2 workers against 1", two.rate / one.rate, "x the expansions a second", 1.7, True)


def _easy_boards(count: int) -> str:
    """8-puzzles that are a short random walk from the goal."""
    chance, boards = random.Random(1), []
    for _ in range(count):
        tiles, blank = list(range(9)), 0
        for _ in range(chance.randint(8, 30)):
            cell = chance.choice(
                [c for c in range(9) if abs(c // 3 - blank // 3) + abs(c % 3 - blank % 3) == 1]
            )
            tiles[blank], tiles[cell], blank = tiles[cell], 0, cell
        boards.append(" ".join(map(str, tiles)))
    return "\n".join(boards)


def auto(bench: Bench) -> Iterator[Figure]:
    """The default engine from an empty cache against the Python one, where compiling is of least use."""

    def excess(name: str, *arguments: object, stdin: str = "") -> Series:
        run = partial(bench.statesearch, "run", *arguments, stdin=stdin)
        python, chosen = bench.race(
            {
                f"{name}, python": partial(run, "--engine", "python"),
                f"{name}, auto": lambda: run(STATESEARCH_CACHE=bench.empty_cache()),
            }
        )
        return (chosen.wall - 0.5) / python.wall

    unit, inputs = "x the Python engine's command, after half a second", HERE / "inputs"
    levels = excess("small levels", "sokoban", "--input", inputs / "small_levels.xsb")
    yield Figure("auto, 180 small Sokoban levels", levels, unit, 1.2)
    boards = excess("easy boards", "sliding_tiles", stdin=_easy_boards(10_000))
    yield Figure("auto, 10,000 easy 8-puzzles", boards, unit, 1.2)
    yield Figure(
        "auto, rules that are slower compiled", excess("long text", inputs / "long_text.py"), unit, 1.2
    )
    samples = {file.stem: excess(file.stem, file) for file in sorted(HERE.parent.glob("problems/*.yaml"))}
    worst = max(samples, key=lambda name: samples[name].median)
    yield Figure(f"auto, the worst of {len(samples)} shipped samples ({worst})", samples[worst], unit, 1.2)


def python(bench: Bench) -> Iterator[Figure]:
    """The Python engine on tuple states: BFS on the 8-puzzle, and A* on Korf's instance 9."""
    for strategy, puzzle in (
        ("bfs", lambda: "3 8 7 6 0 4 1 2 5 3"),
        ("astar", lambda: f"4 {bench.korf()[8]}"),
    ):
        run = partial(bench.run, sys.executable, HERE / "python_loops.py")
        ways = {"hand": "by hand", "tuples": "yielding 3-tuples", "moves": "yielding Move"}
        hand, *engine = bench.race(
            {
                f"{strategy}, {way}": partial(run, who, strategy, *puzzle().split())
                for who, way in ways.items()
            }
        )
        for way, ours in zip(list(ways.values())[1:], engine, strict=True):
            ratio = ours.seconds / hand.seconds
            yield Figure(f"Python engine, {strategy}, {way}", ratio, f"{TIME} a hand-written loop", 2.5)


def peers(bench: Bench) -> Iterator[Figure]:
    """A* with Manhattan distance on Korf's instance 6, beside two general solvers."""
    if not (find_spec("didppy") and find_spec("up_fast_downward")):
        raise Skipped('it needs pip install ".[benchmark]"')
    board = bench.korf()[5]
    peer = partial(bench.run, sys.executable, HERE / "peers.py")
    ours, downward, didppy = bench.race(
        {
            "statesearch": _tiles(bench, "astar", board),
            "Fast Downward": partial(peer, "downward", *board.split()),
            "didppy": partial(peer, "didppy", *board.split()),
        }
    )
    yield Figure("A* against Fast Downward", ours.rate / downward.rate, "x the expansions a second", 4, True)
    yield Figure("A* against didppy", ours.rate / didppy.rate, "x the expansions a second", 10, True)


def korf100(bench: Bench) -> Iterator[Figure]:
    """All of Korf's instances by IDA*: with pattern databases from an empty cache, and C++ with Manhattan."""
    boards = bench.korf()

    def in_cpp() -> Run:
        runs = [_cpp_tiles(bench, "idastar", board)() for board in boards]
        totals = {key: sum(getattr(run, key) for run in runs) for key in ("seconds", "wall", "expanded")}
        return replace(runs[0], answer=[run.answer[0] for run in runs], **totals)

    solve_all = _tiles(bench, "idastar", "\n".join(boards), "--set", "heuristic=pdb")
    cold = partial(solve_all, STATESEARCH_CACHE=bench.empty_cache())
    cpp, ours, warm = bench.race(
        {"C++": in_cpp, "statesearch, empty cache": cold, "statesearch, again": cold}, 1
    )
    print(f"  the lengths sum to {sum(ours.answer)}")
    yield Figure("Korf's 100, pattern databases, empty cache", ours.wall / cpp.wall, f"{TIME} C++", 0.25)
    yield Figure("Korf's 100, pattern databases, warm cache", warm.wall / cpp.wall, f"{TIME} C++")


def big_sweep(bench: Bench) -> Iterator[Figure]:
    """Every state of the 3x4 puzzle."""
    count = partial(bench.statesearch, "count", "sliding_tiles", *COMPILED, stdin=_ordered(3, 4))
    (ours,) = bench.race({"statesearch": count}, 1)
    if ours.stored.median != factorial(12) // 2:
        raise RuntimeError(f"the sweep found {ours.stored.median:,} states")
    yield Figure("3x4 sweep, memory", ours.peak_bytes / 1e9, "GB", 10)


_ALL = (
    shark,
    astar,
    sweep,
    analyze,
    idastar,
    drafts,
    plain,
    plain_cpp,
    knapsack,
    workers,
    planning,
    library,
    auto,
    checks,
    edit,
    version,
    version_dynamic,
    python,
    peers,
    dynamic,
    beam,
    anytime,
    xsokoban,
    puzzlescript,
    korf100,
    big_sweep,
)
SUITE = {run.__name__: run for run in _ALL}
