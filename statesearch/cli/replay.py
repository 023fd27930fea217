"""`statesearch replay`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from statesearch.cli.arguments import SEARCH, problem_arguments, search_flags
from statesearch.cli.notices import announce
from statesearch.cli.outputs import prepare_to_write
from statesearch.core.errors import InputError
from statesearch.core.files import check_writable, read_text, save
from statesearch.core.problem import game_of, overrides
from statesearch.core.starts import rooted
from statesearch.run.report import exit_code_of
from statesearch.run.solver import Solver, options_for
from statesearch.search.rules import Rules
from statesearch.spec.loading import Request, only_entry
from statesearch.tools.replay.prospects import MoveEvaluator
from statesearch.tools.replay.typed_moves import TypedMoves
from statesearch.tools.replay.walk import Chooser, Step, Walk, along
from statesearch.view.boards import legible
from statesearch.view.pictures import strip
from statesearch.view.terminal.progress import LiveProgress
from statesearch.view.terminal.replay import ReplayText
from statesearch.view.words import verdict_of


@click.command("replay")
@problem_arguments
@click.option("--moves", metavar="LIST", help="Follow these moves: labels, actions, or @N for the Nth legal.")
@click.option("--moves-file", type=Path, metavar="FILE", help="The same, from a file.")
@click.option("--why", is_flag=True, help="Show every legal move with the best total that it can reach.")
@click.option("--detail", is_flag=True, help="Show the steps inside each move.")
@click.option("--svg", type=Path, metavar="FILE", help="Also write the boards as a strip.")
@search_flags(*SEARCH)
def command(
    request: Request,
    search: dict[str, Any],
    moves: str | None,
    moves_file: Path | None,
    why: bool,
    detail: bool,
    svg: Path | None,
) -> None:
    """Show PROBLEM's best solution, or your own moves, board by board."""
    if moves is not None and moves_file:
        raise InputError("give either --moves or --moves-file, not both")
    moves = read_text(moves_file, request.encoding) if moves_file else moves
    if svg:
        if svg.suffix.lower() != ".svg":
            raise InputError("--svg writes SVG, so the name must end in .svg", path=svg)
        check_writable(svg)
    entry = only_entry(request)
    if svg:
        prepare_to_write("--svg", svg)
    problem = entry.build() if moves is None and not why else game_of(entry.build())
    options = options_for(problem, search)
    walk = Walk(Rules(*rooted(problem, options.max_depth)), detail)
    problem = walk.rules.problem
    if detail and not (overrides(problem, "detail") or overrides(problem, "opening")):
        click.echo("This problem offers no steps inside a move, so --detail adds nothing.", err=True)
    with LiveProgress(1) as live:
        evaluator = MoveEvaluator(walk.rules, options, live.session) if why else None
        result = Solver[Any](walk.rules, options, live.session).solve() if moves is None else None
        if result and result.stop_reason == "interrupted":
            evaluator = None  # show the best so far, and search no more
        if result and evaluator:
            evaluator.learn(result)
        steps = _show(walk, along(result) if result else TypedMoves(moves or ""), evaluator, live)
    if result:
        ending = verdict_of(result, walk.rules.max_depth)
    else:
        ending = f"{entry.name}: these moves are {ReplayText(problem).own_ending(walk)}"
    _echo([click.style(legible(ending), bold=True)])
    if result and result.value is None and result.note:
        _echo([legible(result.note)])
    elif result:
        announce(problem.remark(result))
    if svg:
        save(svg, strip.to_svg(problem, strip.snapshots_of(problem, steps), ending).encode())
        click.echo(f"Wrote the boards to {svg}", err=True)
    sys.exit(exit_code_of(result) if result else 0)


def _show(walk: Walk, choose: Chooser, evaluator: MoveEvaluator | None, live: LiveProgress) -> list[Step]:
    text, steps = ReplayText(walk.rules.problem), []
    while True:
        steps.append(walk.step)
        choices = walk.choices()
        with live.paused():
            _echo(text.step(walk.step, choices))
        chosen = choose(walk, choices)
        prospects = evaluator.prospects(walk, choices) if evaluator else []
        with live.paused():
            _echo([*text.prospects(prospects, chosen), ""])
        if chosen is None:
            return steps
        walk.take(chosen)


def _echo(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))
