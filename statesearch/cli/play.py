"""`statesearch play`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from statesearch.cli.arguments import LIMITS, problem_arguments, search_flags
from statesearch.cli.outputs import prepare_to_write
from statesearch.cli.streams import STDIN
from statesearch.core.errors import InputError, brief
from statesearch.core.files import check_writable, save
from statesearch.core.options import Options
from statesearch.core.problem import Problem, game_of, overrides
from statesearch.core.starts import rooted
from statesearch.run.session import Session
from statesearch.run.solver import options_for
from statesearch.search.rules import Rules
from statesearch.spec.loading import Request, only_entry
from statesearch.tools.play.advisers import adviser_for
from statesearch.tools.play.game import Game
from statesearch.tools.play.positions import TooLarge, positions_of
from statesearch.view.boards import one_line
from statesearch.view.pages.play import to_html
from statesearch.view.terminal import keyboard
from statesearch.view.terminal.play import Screen, standing
from statesearch.view.terminal.progress import LiveProgress
from statesearch.view.words import plural, size

_QUIT = ("q", "quit")


@click.command("play")
@problem_arguments
@click.option("--html", type=Path, metavar="FILE", help="Write the game as one page that works offline.")
@search_flags("engine", *LIMITS)
def command(request: Request, search: dict[str, Any], html: Path | None) -> None:
    """Play PROBLEM yourself, with undo, hints and a warning when it can no longer be won."""
    if html:
        if html.suffix.lower() not in (".html", ".htm"):
            raise InputError("--html writes a page, so the name must end in .html", path=html)
        check_writable(html)
    entry = only_entry(request)
    if html:
        prepare_to_write("--html", html)
    built = entry.build()
    options = options_for(built, search)
    rules = Rules(*rooted(game_of(built), options.max_depth))
    if html:
        with LiveProgress() as live:
            page = _page(entry.name, built, rules, options, live.session).encode()
        save(html, page)
        click.echo(f"Wrote the game to {html} ({size(len(page))})", err=True)
        return
    with LiveProgress() as live:
        game = Game(rules, adviser_for(rules, options, live.session))
    was_read = any(given.name == STDIN for given in entry.loader.inputs)
    has_keyboard = was_read or (sys.stdin and sys.stdin.isatty())
    try:
        (_by_keys if has_keyboard and sys.stdout.isatty() else _by_words)(entry.name, game)
    finally:
        labels = [one_line(step.move.label, 200) for step in game.steps if step.move]
        if labels:
            click.echo(f"Your {plural(len(labels), 'move')}: {', '.join(labels)}")
    if words := standing(game)[0]:
        click.echo(words)


def _page(name: str, problem: Problem[Any], rules: Rules, options: Options, session: Session) -> str:
    """Of the `playable` form, unless that is too large, or would change what a depth limit means."""
    if overrides(problem, "playable") and rules.max_depth is None:
        with suppress(TooLarge):
            by_hand = Rules(*rooted(game_of(problem, "playable"), None))
            return to_html(name, by_hand, positions_of(by_hand, options, session))
    return to_html(name, rules, positions_of(rules, options, session))


def _by_keys(name: str, game: Game) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console()

    def redraw() -> None:
        display.update(Text.from_ansi("\n".join(screen.lines(*console.size)), no_wrap=True, overflow="crop"))

    screen = Screen(name, game, redraw)
    with keyboard.key_presses() as keys, console.screen() as display:
        redraw()
        for key in keys:
            if key in _QUIT:
                return
            if key != "resize":
                screen.press(key)
            redraw()


def _by_words(name: str, game: Game) -> None:
    """Without a terminal, the keys are words on standard input, and each screen follows the last."""

    def redraw() -> None:
        lines = [line.rstrip() for line in screen.lines(100, 10_000)]
        click.echo("\n".join([*lines, ""]), color=False if os.environ.get("NO_COLOR") else None)

    screen = Screen(name, game, lambda: None)
    redraw()
    for number, word in enumerate(keyboard.words(), 1):
        if word in _QUIT:
            return
        if not screen.press(word) or (screen.typed and not screen.enter()):
            raise InputError(f"key {number}, {brief(word)}: {screen.message}")
        redraw()
