"""Running one program in a process of its own, and comparing several in turns."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).resolve().parent


class Skipped(Exception):
    """A benchmark lacks a tool or data."""


@dataclass(frozen=True)
class Run:
    answer: Any
    seconds: float
    """The search alone, as the program reports it."""
    wall: float
    peak_bytes: int
    expanded: int = 0
    stored: int = 0

    @property
    def rate(self) -> float:
        return self.expanded / self.seconds


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    target: float | None = None
    higher_is_better: bool = False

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

    def process(self, *command: object, stdin: str = "", **environment: str) -> tuple[str, float, int]:
        """A command's output, wall time and peak resident bytes."""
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
            if status:
                raise RuntimeError(f"{command} failed")
            output.seek(0)
            return output.read(), wall, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    def run(self, *command: object, stdin: str = "", **environment: str) -> Run:
        """A command that prints JSON lines. Their figures are summed."""
        output, wall, peak = self.process(*command, stdin=stdin, **environment)
        rows = [json.loads(line) for line in output.splitlines()]
        if any(row.get("status", "optimal") != "optimal" or row.get("complete") is False for row in rows):
            raise RuntimeError(f"{command} proved nothing")
        answer = [row["value"] if "value" in row else len(row["per_depth"]) - 1 for row in rows]
        expanded, stored = (
            sum(row.get(key, row.get("states", 0)) for row in rows) for key in ("expanded", "stored")
        )
        return Run(answer, sum(row["seconds"] for row in rows), wall, peak, expanded, stored)

    def statesearch(self, *arguments: object, stdin: str = "", **environment: str) -> Run:
        given = ("--input", "-") if stdin else ()
        return self.run(
            sys.executable, "-m", "statesearch", *arguments, *given, "--json", stdin=stdin, **environment
        )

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

    def race(self, contenders: dict[str, Callable[[], Run]], repeats: int | None = None) -> list[Run]:
        """Each contender's medians. They take turns, so that a slow spell of the machine hits them alike."""
        rounds = [[start() for start in contenders.values()] for _ in range(repeats or self.repeats)]
        answers = [run.answer for runs in rounds for run in runs]
        if any(answer != answers[0] for answer in answers):
            raise RuntimeError(f"the answers of {', '.join(contenders)} disagree: {answers}")
        medians = []
        for name, runs in zip(contenders, zip(*rounds, strict=True), strict=True):
            keys = ("seconds", "wall", "peak_bytes", "expanded", "stored")
            run = Run(answers[0], *(median(getattr(run, key) for run in runs) for key in keys))
            medians.append(run)
            print(
                f"  {name:<34} search {run.seconds:7.2f} s   command {run.wall:7.2f} s   "
                f"{run.peak_bytes / 2**20:6.0f} MB   {run.expanded:>14,.0f} expanded",
                flush=True,
            )
        return medians
