"""The reports of `run`."""

from collections import Counter
from collections.abc import Collection, Sequence

from click import style

from statesearch.core.values import show
from statesearch.run.report import Report
from statesearch.view.words import STOPS, assumption, duration, plural, printable, signed

_COLOURS = {
    "optimal": "green",
    "feasible": "yellow",
    "infeasible": "red",
    "unknown": "yellow",
    "error": "red",
}
WHY_INFEASIBLE = "To see why, try `statesearch analyze` or `statesearch check` on the same problem."


def status_word(status: str, width: int = 0) -> str:
    return style(status.ljust(width), fg=_COLOURS[status], bold=True)


def _headline(report: Report) -> str:
    fields, noun = report.fields, "score" if report.maximizes else "cost"
    if fields["status"] == "infeasible":
        within = "" if report.max_depth is None else f" within {plural(report.max_depth, 'move')}"
        return f"no solution exists{within}"
    if fields["value"] is None:
        text = "no solution found"
    elif not fields.get("replayed", True):
        text = f"{noun} {show(fields['value'])}, not replayed"
    else:
        text = f"{noun} {show(fields['value'])} in {plural(len(fields['labels']), 'move')}"
    if fields["status"] != "optimal":
        text += f" ({STOPS[fields['stop_reason']]}"
        if fields["bound"] is not None:
            text += (
                f"; the best {noun} is at {'most' if report.maximizes else 'least'} {show(fields['bound'])}"
            )
        text += ")"
    return text


def _moves(report: Report) -> list[str]:
    totals, labels = report.totals, report.fields["labels"]
    rows = [("", "start", "", show(totals[0]))] if totals[0] else []
    for number, label in enumerate(labels, 1):
        rows.append(
            (
                f"{number}.",
                printable(label),
                signed(totals[number] - totals[number - 1]),
                show(totals[number]),
            )
        )
    if (value := report.fields["value"]) != totals[-1]:
        rows.append(("", "at the end", signed(value - totals[-1]), show(value)))
    widths = [min(60, max(map(len, column))) for column in zip(*rows, strict=True)]
    return [
        f"  {number:>{widths[0]}} {label:<{widths[1]}}  "
        f"{style(gain.rjust(widths[2]), dim=True)}  {total:>{widths[3]}}"
        for number, label, gain, total in rows
    ]


def _all_optimal(report: Report) -> list[str]:
    listed, count = report.fields["all_optimal"], report.fields["optimal_paths"]
    title = plural(count, "best solution") + (
        f", of which the first {len(listed):,}" if count > len(listed) else ""
    )
    rows = (f"  {n}. {printable('; '.join(labels)) or '(no moves)'}" for n, labels in enumerate(listed, 1))
    return [f"{title}:", *rows]


def note_lines(note: str, announced: Collection[str]) -> list[str]:
    """A note, less what was already said on standard error."""
    for notice in announced:
        note = note.replace(notice, "")
    return list(filter(None, printable(note).split("\n")))


def verdict(report: Report, announced: Collection[str] = ()) -> str:
    """One instance in full: the verdict, each move with the running total, and the effort."""
    fields = report.fields
    blocks = [[f"{printable(report.name)}: {status_word(fields['status'])}, {_headline(report)}"]]
    if fields.get("all_optimal"):
        blocks.append(_all_optimal(report))
    elif report.totals:
        blocks.append(_moves(report))
    if fields["status"] == "infeasible":
        blocks.append([WHY_INFEASIBLE])
    effort = (
        f"{fields['strategy']} on the {fields['engine']} engine: {fields['expanded']:,} expanded, "
        f"{fields['generated']:,} generated, {fields['stored']:,} stored, in {duration(fields['seconds'])}"
    )
    if fields["engine"] == "compiled":
        effort += f" (and {duration(fields['compile_seconds'])} to compile or load)"
    blocks.append(
        [*assumption(fields["assumes"]), *note_lines(fields["note"], announced), style(effort, dim=True)]
    )
    return "\n\n".join("\n".join(block) for block in blocks if block)


def batch_line(report: Report) -> str:
    fields, name = report.fields, printable(report.name).ljust(20)
    if report.error:
        return f"{name} {status_word('error')}"
    effort = style(f"{fields['expanded']:,} expanded, {duration(fields['seconds'])}", dim=True)
    remark = "".join(f"\n    {text}" for text in note_lines(report.remark, ()))
    count = f", {plural(fields['optimal_paths'], 'best solution')}" if fields.get("optimal_paths") else ""
    return f"{name} {status_word(fields['status'], 10)} {_headline(report)}{count}  {effort}{remark}"


def summary(reports: Sequence[Report], total: int) -> str:
    counts = Counter(report.fields.get("status", "error") for report in reports)
    parts = [f"{counts[status]:,} {status}" for status in _COLOURS if counts[status]]
    if len(reports) < total:
        parts.append(f"{total - len(reports):,} not run")
    seconds = sum(report.fields.get("seconds", 0) for report in reports)
    hint = f"{WHY_INFEASIBLE}\n" if counts["infeasible"] else ""
    promises = dict.fromkeys(name for report in reports for name in report.fields.get("assumes", ()))
    hint += "".join(f"{line}\n" for line in assumption(list(promises), "The proofs assume"))
    return f"\n{hint}{plural(total, 'instance')}: {', '.join(parts)}; {duration(seconds)} of search"
