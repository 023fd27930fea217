"""The terminal output of `analyze`."""

from collections.abc import Collection
from typing import Any

from click import style

from statesearch.analysis.answers import Analysis
from statesearch.core.values import show
from statesearch.run.paths import MOVES_SHOWN, in_words, picture_of
from statesearch.view.boards import one_line
from statesearch.view.terminal.reports import note_lines
from statesearch.view.words import STOPS, duration, noun_of, plural, printable, size

_MOST_ROWS = 2 * MOVES_SHOWN
_BOARD_LINES = 60


def _share(part: int, whole: int) -> str:
    """A percentage, which is 0% or 100% only if that is exact."""
    return f"{min(max(round(100 * part / whole), part > 0), 99 + (part == whole))}%"


def _headline(analysis: Analysis) -> str:
    found = (
        f"{analysis.states:,} classes of states" if analysis.canonical else plural(analysis.states, "state")
    )
    if analysis.max_depth is not None:
        found += f" within {plural(analysis.max_depth, 'move')}"
    text = f"{found}, {plural(analysis.goals, 'goal')}, {analysis.lost:,} lost"
    if not analysis.complete:
        text = f"at least {text} ({STOPS[analysis.stop_reason]})"
    elif analysis.lost:
        text += f" ({_share(analysis.lost, analysis.states)})"
    if analysis.out_of_moves:
        text += f", {analysis.out_of_moves:,} out of moves"
    return style(f"{printable(analysis.name)}: {text}", bold=True)


def _board(analysis: Analysis, state: Any) -> list[str]:
    lines = printable(str(picture_of(analysis.problem, state))).splitlines()
    return [f"    {line}" for line in lines[:_BOARD_LINES] + ["…"] * (len(lines) > _BOARD_LINES)]


def _way(labels: list[str]) -> str:
    return f"  {printable(in_words(labels))}"


def _solution(analysis: Analysis) -> list[str]:
    if analysis.best is None:
        if not analysis.complete:
            return []
        within = "" if analysis.max_depth is None else f" within {plural(analysis.max_depth, 'move')}"
        return [style(f"No solution exists: no state that can be reached{within} is a goal.", fg="red")]
    steps, others = analysis.steps, "It is the only one." if analysis.unique else "There are others as good."
    value = f"{noun_of(analysis.problem.sense)} {show(analysis.best)}"
    lines = [f"A best solution: {value} in {plural(len(steps), 'move')}. {others}"]
    if not steps:
        return lines
    rows = [(f"{number}.", one_line(step.label, 44), *step[1:]) for number, step in enumerate(steps, 1)]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [("", f"and {len(rows) - _MOST_ROWS:,} more", "", "", "")]  # type: ignore[list-item]
    totals = [sum(column) for column in list(zip(*steps, strict=True))[1:]]
    table = [("", "moves on offer:", "best", "winnable", "lost"), *rows, ("", "in all", *totals)]
    widths = [max(len(str(cell)) for cell in column) for column in zip(*table, strict=True)]
    for at, (number, label, *counts) in enumerate(table):
        figures = "  ".join(map(str.rjust, map(str, counts), widths[2:]))
        line = f"  {number:>{widths[0]}} {label:{'<' if number else '>'}{widths[1]}}  {figures}".rstrip()
        lines.append(style(line, dim=True) if at in (0, len(table) - 1) else line)
    return lines


def _first_loss(analysis: Analysis) -> list[str]:
    if analysis.first_loss is None:
        is_safe = analysis.complete and analysis.best is not None and not analysis.out_of_moves
        return ["It cannot be lost: a goal can be reached from every state."] * is_safe
    if not analysis.first_loss:
        return []
    what = "The first fatal mistake" if analysis.complete else "A fatal mistake"
    lead = f"{what} is at move {len(analysis.first_loss):,}:"
    return [lead, _way(analysis.first_loss), *_board(analysis, analysis.first_lost_state)]


def _hardest(analysis: Analysis) -> list[str]:
    if analysis.hardest is None:
        return []
    value = f"{noun_of(analysis.problem.sense)} {show(analysis.hardest)}"
    return [f"The hardest start, with {value} to come:", *_board(analysis, analysis.hardest_state)]


def _nearest_miss(analysis: Analysis) -> list[str]:
    if not (miss := analysis.nearest_miss):
        return []
    where = f"after {plural(len(miss.labels), 'move')}" if miss.labels else "the start itself"
    lead = f"The nearest miss{'' if analysis.complete else ' so far'} is {where}, and {miss}:"
    return [lead, *[_way(miss.labels)] * bool(miss.labels), *_board(analysis, miss.state)]


def _unused(analysis: Analysis) -> list[str]:
    names = [f"  {printable(name)}" for name in analysis.unused or analysis.perhaps_unused]
    lead = "Never made a move:" if analysis.unused else "Made no move from the states that were tried:"
    return [style(lead, fg="yellow"), *names] if names else []


def analysis_in_full(analysis: Analysis, announced: Collection[str] = ()) -> str:
    effort = f"analyzed on the {analysis.engine} engine in {duration(analysis.seconds)}"
    parts = _solution, _unused, _nearest_miss, _first_loss, _hardest
    blocks = [
        [_headline(analysis)],
        *(part(analysis) for part in parts),
        [
            *note_lines(analysis.note, announced),
            style(f"{effort}, using {size(analysis.peak_bytes)}", dim=True),
        ],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


_COLUMNS = {"states": 11, "lost": 5, "best": 6, "hardest": 8, "unique": 7, "fatal": 6, "traps": 6}


def _row(name: str, width: int, *figures: str) -> str:
    return " ".join([name.ljust(width), *map(str.rjust, figures, _COLUMNS.values())])


def name_width(names: Collection[str]) -> int:
    return min(40, max(len("level"), *(len(printable(name)) for name in names)))


def levels_heading(width: int) -> str:
    return style(_row("level", width, *_COLUMNS), bold=True)


def level_row(analysis: Analysis, width: int) -> str:
    """`fatal` is the move of the first fatal mistake; `traps` are losing moves along the best solution."""
    best, hardest = (
        "-" if value is None else show(round(value, 4)) for value in (analysis.best, analysis.hardest)
    )
    name = printable(analysis.name)
    if not analysis.complete:
        row = _row(name, width, f"{analysis.states:,}+", *"??????")
        return row + style(f"  {analysis.stop_reason.replace('_', ' ')}", dim=True)
    return _row(
        name,
        width,
        f"{analysis.states:,}",
        _share(analysis.lost, analysis.states),
        best,
        hardest,
        {None: "-", True: "yes", False: "no"}[analysis.unique],
        str(len(analysis.first_loss)) if analysis.first_loss else "-",
        "-" if analysis.best is None else str(sum(step.lost for step in analysis.steps)),
    ) + style(f"  {plural(len(analysis.unused), 'move')} unused" if analysis.unused else "", dim=True)
