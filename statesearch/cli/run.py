"""`statesearch run`."""

import io
import json
import os
import stat
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from statesearch.cli.arguments import SEARCH, json_flag, problem_arguments, search_flags, standard_input
from statesearch.cli.notices import announce
from statesearch.cli.outputs import prepare_to_write
from statesearch.core.errors import InputError
from statesearch.run.report import Report, batch_exit_code
from statesearch.solving.batch import run_batch
from statesearch.spec.loading import Loader, Request
from statesearch.view.terminal.progress import LiveProgress
from statesearch.view.terminal.reports import batch_line, summary, verdict


@click.command("run")
@problem_arguments
@search_flags(*SEARCH, "workers", "cluster", "all_optimal", "tree_nodes")
@click.option(
    "--tree", type=Path, metavar="FILE", help="Write the explored tree; the extension picks the format."
)
@click.option("--fold-duplicates", "folds", is_flag=True, help="In a picture of the tree, only count them.")
@click.option("--answer", is_flag=True, help="Print only the value, as a judge solution does.")
@json_flag
def command(
    request: Request, search: dict[str, Any], tree: Path | None, folds: bool, answer: bool, as_json: bool
) -> None:
    """Solve PROBLEM: a YAML file, file.py or file.py:NAME, or an installed problem's name.

    Exit codes: 0 a solution, 1 a fault in the rules, 2 bad input, 3 infeasible, 4 unknown, 130 interrupted.
    """
    if answer and as_json:
        raise InputError("give either --answer or --json, not both")
    if folds and not tree:
        raise InputError("--fold-duplicates is for the picture that --tree writes")
    loader = Loader(request)
    if answer and loader.takes_sample and _stdin_kind() not in (stat.S_IFCHR, None):
        if (given := standard_input(request.encoding)).source.text.strip():
            loader = Loader(request := replace(request, input=given))
        else:
            click.echo("Standard input is empty, so this is the answer for the problem's sample.", err=True)
    elif not request.input and loader.inputs and _stdin_kind() == stat.S_IFREG:
        click.echo("Solving the problem's own instance. To read standard input, add: --input -", err=True)
    entries = loader.entries()
    search = loader.spec.search | search
    if tree:
        from statesearch.view.tree_files import tree_options

        prepare_to_write("--tree", tree, len(entries))
        search = tree_options(tree) | search
    reports = []
    with LiveProgress(len(entries)) as live:
        for report in run_batch(entries, search, live.session):
            with live.paused():
                _print(report, answer, as_json, single=len(entries) == 1, notices=live.notices)
            reports.append(report)
    if len(entries) > 1 and not (answer or as_json):
        click.echo(summary(reports, len(entries)))
    if tree and reports[0].tree is not None:
        from statesearch.view.tree_files import write_tree

        write_tree(reports[0].tree, tree, folds)
        click.echo(f"Wrote the tree to {tree}", err=True)
    lacks_tree = tree and reports[0].tree is None and not reports[0].error  # which only Ctrl-C brings about
    sys.exit(130 if lacks_tree else batch_exit_code(reports, judge=answer))


def _stdin_kind() -> int | None:
    try:
        return stat.S_IFMT(os.fstat(sys.stdin.fileno()).st_mode)
    except io.UnsupportedOperation:
        return stat.S_IFIFO  # text that a caller in this process has put there
    except (AttributeError, OSError, ValueError):
        return None


def _print(report: Report, answer: bool, as_json: bool, single: bool, notices: set[str]) -> None:
    if report.error:
        click.echo(f"error: {'' if single else report.name + ': '}{report.error}", err=True)
    if answer:
        announce(report.remark, "" if single else f"{report.name}: ")
    if as_json:
        click.echo(json.dumps(report.fields))
    elif report.error and single:
        return
    elif answer:
        click.echo(report.answer)
    else:
        click.echo(verdict(report, notices) if single else batch_line(report))
