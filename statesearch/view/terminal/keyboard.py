"""Key presses, by name. They come from the terminal, or as words from a pipe."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from shutil import get_terminal_size
from typing import Any

from statesearch.core.errors import InputError

_POLL_SECONDS = 0.2
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}


def words() -> Iterator[str]:
    """For scripts: `up up 12 u h enter q`."""
    for line in sys.stdin.buffer if sys.stdin else ():
        yield from line.decode(errors="replace").lower().replace(",", " ").split()


@contextmanager
def key_presses() -> Iterator[Iterator[str]]:
    from blessed import Terminal

    with ExitStack() as stack:
        if sys.platform != "win32":
            import termios

            if not os.isatty(0):  # the puzzle came through standard input
                try:
                    os.dup2(stack.enter_context(open(os.ctermid(), "rb")).fileno(), 0)
                except OSError:
                    raise InputError("there is no terminal to read keys from") from None
            # Ctrl-Z would hand the shell our screen, with no cursor.
            stack.callback(signal.signal, signal.SIGTSTP, signal.signal(signal.SIGTSTP, signal.SIG_IGN))
            stack.enter_context(suppress(termios.error))  # the terminal may hang up
        terminal = Terminal(force_styling=None)  # or it would question the terminal, and wait for answers
        with terminal.cbreak():
            yield _presses(terminal)


def _presses(terminal: Any) -> Iterator[str]:
    size = get_terminal_size()
    with suppress(EOFError):
        while (key := terminal.inkey(_POLL_SECONDS)) != "\x04":
            if key == "\x1bO":  # an arrow, from a terminal that was left in application mode
                yield _ARROWS.get(terminal.inkey(_POLL_SECONDS), "")
            elif key:
                yield key.name.removeprefix("KEY_").lower() if key.is_sequence else key.lower()
            elif size != (size := get_terminal_size()):
                yield "resize"
