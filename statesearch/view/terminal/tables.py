"""The terminal output of `count` and `compare`."""

from collections.abc import Collection, Sequence
from textwrap import fill
from typing import Any

from click import style

from statesearch.analysis.count import Census
from statesearch.core.result import Result
from statesearch.core.values import show
from statesearch.run.paths import in_words
from statesearch.view.terminal.reports import note_lines, status_word
from statesearch.view.words import STOPS, duration, noun_of, plural, printable, size

_BAR_WIDTH, _MAX_BARS = 40, 64
_GLUE = "\xa0"
_EIGHTHS = " ▏▎▍▌▋▊▉"


def census_line(census: Census) -> str:
    found = f"{census.states:,} classes of states" if census.canonical else plural(census.states, "state")
    if census.max_depth is not None:
        found += f" within {plural(census.max_depth, 'move')}"
    parts = [found, plural(census.goals, "goal"), plural(census.dead_ends, "dead end")]
    if census.optimal_paths is not None:
        parts.append(plural(census.optimal_paths, "best solution"))
    text = (
        ", ".join(parts) if census.complete else f"at least {', '.join(parts)} ({STOPS[census.stop_reason]})"
    )
    return f"{printable(census.name)}: {text}"


def _histogram(per_depth: list[int]) -> list[str]:
    span = -(-len(per_depth) // _MAX_BARS)
    rows = []
    for first in range(0, len(per_depth), span):
        last = min(first + span, len(per_depth)) - 1
        rows.append((f"{first}-{last}" if last > first else str(first), sum(per_depth[first : last + 1])))
    most = max(states for _, states in rows)
    widths = max(5, *(len(depth) for depth, _ in rows)), max(6, len(f"{most:,}"))
    lines = [style(f"  {'depth':>{widths[0]}}  {'states':>{widths[1]}}", dim=True)]
    for depth, states in rows:
        whole, part = divmod(max(1, round(8 * _BAR_WIDTH * states / most)), 8)
        bar = style("█" * whole + _EIGHTHS[part].strip(), fg="blue")
        lines.append(f"  {depth:>{widths[0]}}  {states:>{widths[1]},}  {bar}")
    return lines


def census_in_full(census: Census, farthest: str, announced: Collection[str]) -> str:
    depth = plural(len(census.per_depth) - 1, "move")
    effort = (
        f"swept on the {census.engine} engine in {duration(census.seconds)}, using {size(census.peak_bytes)}"
    )
    blocks = [
        [census_line(census)],
        _histogram(census.per_depth),
        [f"A farthest state{'' if census.complete else ' so far'}, {depth} from the start:"]
        + [f"  {line}" for line in printable(farthest).splitlines()],
        [*note_lines(census.note, announced), style(effort, dim=True)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks)


def _row(strategy: str, verdict: str, *figures: str) -> str:
    return f"{strategy:<14} {verdict} " + " ".join(map(str.rjust, figures, (6, 6, 11, 7, 6)))


def comparison_heading(result: Result[Any]) -> str:
    names = _row("strategy", "verdict   ", "value", "bound", "expanded", "time", "memory")
    return f"{printable(result.name)}, on the {result.engine} engine\n\n{style(names, bold=True)}\n"


def comparison_row(result: Result[Any]) -> str:
    value, bound = (
        "-" if number is None else show(round(number, 4)) for number in (result.value, result.bound)
    )
    effort = f"{result.expanded:,}", duration(result.seconds), size(result.peak_bytes)
    limit = (
        f"  {result.stop_reason.replace('_', ' ')}" if result.stop_reason not in ("complete", "first") else ""
    )
    return _row(result.strategy, status_word(result.status, 10), value, bound, *effort) + style(
        limit, dim=True
    )


def comparison_paths(results: Sequence[Result[Any]]) -> str:
    """Each path once, under the strategies that found it."""
    finders: dict[tuple[float, tuple[str, ...]], list[str]] = {}
    for result in results:
        if result.value is not None and result.replayed:
            finders.setdefault((result.value, tuple(result.labels)), []).append(result.strategy)
    lines = []
    for (value, labels), strategies in finders.items():
        found = f"{noun_of(results[0].problem.sense)} {show(value)} in {plural(len(labels), 'move')}"
        lead = fill(f"{', '.join(strategies)}: {found.replace(' ', _GLUE)}", 80, break_on_hyphens=False)
        lines.append(style(lead.replace(_GLUE, " "), bold=True))
        if labels:
            moves = printable(in_words(list(labels)))
            lines.append(fill(moves, 80, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))
    return "\n".join(lines)


def comparison_in_full(results: Sequence[Result[Any]]) -> str:
    table = "".join(map(comparison_heading, results[:1])) + "\n".join(map(comparison_row, results))
    return f"{table}\n\n{comparison_paths(results)}".rstrip()
