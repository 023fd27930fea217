"""`statesearch analyze`."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from statesearch.analysis.analyze import analyze_with
from statesearch.analysis.answers import Analysis
from statesearch.analysis.count import COUNT_OPTIONS
from statesearch.cli.arguments import json_flag, problem_arguments, search_flags
from statesearch.cli.outputs import prepare_to_write
from statesearch.core.errors import StateSearchError
from statesearch.run.report import gravest
from statesearch.run.solver import options_for
from statesearch.spec.loading import Loader, Request
from statesearch.view.graph_files import check_graph_file, write_graph
from statesearch.view.terminal.analysis import analysis_in_full, level_row, levels_heading, name_width
from statesearch.view.terminal.progress import LiveProgress
from statesearch.view.words import printable


@click.command("analyze")
@problem_arguments
@search_flags(*COUNT_OPTIONS)
@click.option(
    "--without",
    multiple=True,
    metavar="MOVE",
    help="Leave out a move of YAML rules, by its name, first word or number. Repeat it for more.",
)
@click.option(
    "--graph", type=Path, metavar="FILE", help="Draw each state once; the extension picks the format."
)
@json_flag
def command(
    request: Request, search: dict[str, Any], without: tuple[str, ...], graph: Path | None, as_json: bool
) -> None:
    """Find where PROBLEM can be lost, its hardest start, or why it has no solution.

    Exit codes: 0 a complete analysis, 1 a fault in the rules, 2 bad input, 4 a limit, 130 interrupted.
    """
    loader = Loader(replace(request, without=without))
    entries = loader.entries()
    if graph:
        prepare_to_write("--graph", graph, len(entries))
        check_graph_file(graph)
    is_table, width = len(entries) > 1 and not as_json, name_width([entry.name for entry in entries])
    if is_table:
        click.echo(levels_heading(width))
    codes = []
    with LiveProgress(len(entries)) as live:
        for entry in entries:
            analysis: Analysis | None = None  # the last one's memory goes before the next is made
            try:
                problem = entry.build()
                analysis = analyze_with(problem, options_for(problem, search), live.session)
                if as_json:
                    text = json.dumps(analysis.to_dict())
                else:
                    text = (
                        level_row(analysis, width) if is_table else analysis_in_full(analysis, live.notices)
                    )
            except StateSearchError as error:
                codes.append(error.exit_code)
                with live.paused():
                    click.echo(printable(f"error: {f'{entry.name}: ' * (len(entries) > 1)}{error}"), err=True)
                    if as_json:
                        click.echo(json.dumps({"name": entry.name, "error": str(error)}))
                continue
            with live.paused():
                click.echo(text)
            codes.append({"complete": 0, "interrupted": 130}.get(analysis.stop_reason, 4))
            if codes[-1] == 130:
                break
    if graph and analysis and codes != [130]:
        write_graph(analysis, graph)
        click.echo(f"Wrote the graph to {graph}", err=True)
    sys.exit(gravest(codes))
