"""How the library's answers display themselves: in a notebook, or when printed."""

from html import escape
from typing import Any

import click

from statesearch.analysis.answers import Analysis
from statesearch.core.result import Result, Tree
from statesearch.view.boards import legible
from statesearch.view.pictures.strip import snapshot_of, to_svg
from statesearch.view.terminal.analysis import analysis_in_full
from statesearch.view.terminal.tables import comparison_in_full
from statesearch.view.words import assumption, duration, verdict_of

_SNAPSHOTS = 24


def result_html(result: Result[Any]) -> str:
    """The verdict, and the solution as a strip of boards. It has no script, so it shows in any viewer."""
    problem = result.problem
    steps = zip(["", *result.labels], result.states, result.totals, strict=False)
    snapshots = [snapshot_of(problem, depth, *step) for depth, step in enumerate(steps)]
    effort = (
        f"{result.strategy} on the {result.engine} engine: {result.expanded:,} expanded, "
        f"{result.generated:,} generated, in {duration(result.seconds)}"
    )
    notes = "<br>".join(
        escape(line) for line in [*assumption(result.assumes), *legible(result.note).splitlines(), effort]
    )
    strip = to_svg(problem, snapshots, most=_SNAPSHOTS) if snapshots else ""
    return (
        f"<div><p><strong>{escape(legible(verdict_of(result)))}</strong></p>"
        f'<div style="overflow-x:auto">{strip}</div><p style="opacity:.7">{notes}</p></div>'
    )


def tree_html(tree: Tree) -> str:
    """The explorer, in a frame that keeps its styles, script and keys apart from the notebook's."""
    from statesearch.view.pages.explorer import to_html

    return (
        '<iframe title="The search tree" sandbox="allow-scripts" '
        f'style="width:100%;height:640px;border:1px solid #8884" srcdoc="{escape(to_html(tree))}"></iframe>'
    )


def analysis_text(analysis: Analysis) -> str:
    return click.unstyle(analysis_in_full(analysis))


def comparison_text(results: list[Result[Any]]) -> str:
    return click.unstyle(comparison_in_full(results))
