"""Running one program in a process of its own, and comparing several in turns."""

import json
import operator
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import cycle, islice
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TIME = "x the time of"


class Skipped(Exception):
    """A benchmark lacks a tool or data."""


@dataclass(frozen=True)
class Series:
    """A quantity in each round of a race. Arithmetic goes round by round."""

    values: tuple[float, ...]

    def _with(self, other: "Series | float", operation: Callable[[float, float], float]) -> "Series":
        others = other.values if isinstance(other, Series) else (other,) * len(self.values)
        return Series(tuple(map(operation, self.values, others)))

    def __truediv__(self, other: "Series | float") -> "Series":
        return self._with(other, operator.truediv)

    def __sub__(self, other: "Series | float") -> "Series":
        return self._with(other, operator.sub)

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def __str__(self) -> str:
        spread = f" ({min(self.values):.2f} to {max(self.values):.2f})" if len(self.values) > 1 else ""
        return f"{self.median:.2f}{spread}"


def geometric_mean(ratios: Iterable[Series]) -> Series:
    rounds = zip(*(ratio.values for ratio in ratios), strict=True)
    return Series(tuple(map(statistics.geometric_mean, rounds)))


@dataclass(frozen=True)
class Run:
    answer: Any
    seconds: float
    """The search alone, as the program reports it."""
    wall: float
    peak_bytes: int
    expanded: int = 0
    stored: int = 0
    witness_seconds: float = 0
    promise_seconds: float = 0


class Runs:
    """One contender's rounds."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.answer = runs[0].answer
        columns = [Series(tuple(getattr(run, column.name) for run in runs)) for column in fields(Run)[1:]]
        self.seconds, self.wall, self.peak_bytes, self.expanded, self.stored = columns[:5]
        self.witness_seconds, self.promise_seconds = columns[5:]

    @property
    def rate(self) -> Series:
        return self.expanded / self.seconds


@dataclass(frozen=True)
class Figure:
    name: str
    series: Series
    unit: str
    target: float | None = None
    higher_is_better: bool = False

    @property
    def value(self) -> float:
        return self.series.median

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        met = self.value >= self.target if self.higher_is_better else self.value <= self.target
        limit = "at least" if self.higher_is_better else "at most"
        return f"{limit} {self.target:g}: {'met' if met else 'MISSED'}"


@dataclass
class Bench:
    folder: Path
    data: Path
    repeats: int
    environment: dict[str, str] = field(default_factory=dict)
    other: Path | None = None
    """A Python that has another version of statesearch."""
    puzzles: Sequence[Path] = ()

    def process(
        self, *command: object, stdin: str = "", may_fail: bool = False, **environment: str
    ) -> tuple[str, float, int]:
        """A command's output, wall time and peak resident bytes. `infeasible` counts as a failure."""
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
            given.write(stdin)
            given.seek(0)
            started = time.perf_counter()
            variables = os.environ | self.environment | environment
            child = subprocess.Popen(
                list(map(str, command)), stdin=given, stdout=output, env=variables, cwd=self.folder
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall, child.returncode = time.perf_counter() - started, status
            if status and not may_fail:
                raise RuntimeError(f"{command} failed")
            output.seek(0)
            return output.read(), wall, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    def run(self, *command: object, stdin: str = "", **environment: str) -> Run:
        """A command that prints JSON lines. Their figures are summed."""
        output, wall, peak = self.process(*command, stdin=stdin, may_fail=False, **environment)
        rows = [json.loads(line) for line in output.splitlines()]
        if any(row.get("status", "optimal") != "optimal" or row.get("complete") is False for row in rows):
            raise RuntimeError(f"{command} proved nothing")
        answer = [
            len(row["per_depth"]) - 1
            if "per_depth" in row
            else row["hardest" if "hardest" in row else "value"]
            for row in rows
        ]
        expanded, stored = (
            sum(row.get(key, row.get("states", 0)) for row in rows) for key in ("expanded", "stored")
        )
        keys = "seconds", "witness_seconds", "promise_seconds"
        seconds, witness, promises = (sum(row.get(key, 0) for row in rows) for key in keys)
        return Run(answer, seconds, wall, peak, expanded, stored, witness, promises)

    def statesearch(self, *arguments: object, stdin: str = "", **environment: str) -> Run:
        given = ("--input", "-") if stdin else ()
        given += ("--set", "goal=blank-first") * ("sliding_tiles" in arguments)
        return self.run(
            sys.executable, "-m", "statesearch", *arguments, *given, "--json", stdin=stdin, **environment
        )

    def public(self, name: str) -> Path:
        if not (self.data / name).exists():
            raise Skipped(f"it needs {name}, which is not part of this project; see --data")
        return self.data / name

    def korf(self) -> list[str]:
        """Richard E. Korf's hundred 15-puzzles (1985), a line of 16 tiles each."""
        return [json.loads(line)["input"] for line in self.public("korf100.jsonl").read_text().splitlines()]

    def empty_cache(self) -> str:
        return tempfile.mkdtemp(dir=self.folder)

    def baseline(self, name: str, *flags: str) -> Path:
        program = self.folder / name
        if not program.exists():
            try:
                subprocess.run(
                    ["g++", "-O3", *flags, HERE / "baselines" / f"{name}.cpp", "-o", program], check=True
                )
            except FileNotFoundError:
                raise Skipped("it needs g++") from None
        return program

    def race(self, contenders: dict[str, Callable[[], Run]], repeats: int | None = None) -> list[Runs]:
        """The contenders take turns, so that a slow spell of the machine hits them alike.

        Every second round is in reverse, since a process can gain from the pages that another has just freed.
        """
        starts, rounds = list(contenders.values()), []
        for step in islice(cycle((1, -1)), repeats or self.repeats):
            rounds.append([start() for start in starts[::step]][::step])
        answers = [run.answer for runs in rounds for run in runs]
        if any(answer != answers[0] for answer in answers):
            raise RuntimeError(f"the answers of {', '.join(contenders)} disagree: {answers}")
        results = [Runs(runs) for runs in zip(*rounds, strict=True)]
        for name, runs in zip(contenders, results, strict=True):
            print(
                f"  {name:<34} search {runs.seconds.median:7.2f} s   command {runs.wall.median:7.2f} s   "
                f"{runs.peak_bytes.median / 2**20:6.0f} MB   {runs.expanded.median:>14,.0f} expanded",
                flush=True,
            )
        return results
