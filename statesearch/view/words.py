"""The words for numbers and verdicts that every view shares."""

import re
from typing import Any

from statesearch.core.result import Result
from statesearch.core.values import show

STOPS = {
    "first": "stopped at a solution",
    "time_limit": "stopped at the time limit",
    "node_limit": "stopped at the node limit",
    "memory_limit": "stopped at the memory limit",
    "beam_width": "the beam was too narrow for a proof",
    "interrupted": "interrupted",
    "cluster_lost": "the cluster was lost",
}


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def size(count: float) -> str:
    from rich.filesize import decimal

    return decimal(int(count))


def noun_of(sense: str) -> str:
    return "score" if sense == "maximize" else "cost"


def short_number(value: float) -> str:
    """Short enough for a card. The title has the result in full."""
    text = show(round(value, 3) if abs(value) >= 1 else value)
    return text if len(text) <= 24 else f"{text[:23]}…"


def ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def signed(value: float) -> str:
    return show(value) if value < 0 else f"+{show(value)}"


def outcome(status: str, stop_reason: str, value: float | None, sense: str, max_depth: int | None) -> str:
    """A verdict in a few words."""
    found = "no solution found" if value is None else f"{noun_of(sense)} {show(value)}"
    if status == "infeasible":
        return "infeasible" + ("" if max_depth is None else f" within {plural(max_depth, 'move')}")
    return f"{status}, {found}" + ("" if status == "optimal" else f" ({STOPS[stop_reason]})")


def verdict_of(result: Result[Any], max_depth: int | None = None) -> str:
    words = outcome(result.status, result.stop_reason, result.value, result.problem.sense, max_depth)
    return f"{result.name}: {words}"


def assumption(promises: list[str], lead: str = "The proof assumes") -> list[str]:
    """A line on the promises that a verdict rests on, if there are any."""
    names = [f"`{name}`" for name in promises]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    return (
        [f"{lead} that the problem's {listed} {'is' if len(names) == 1 else 'are'} right."] if names else []
    )
