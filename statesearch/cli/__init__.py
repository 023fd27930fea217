"""The command line: a thin file a command, each imported only when it is used.

This file imports nothing slow, since Ctrl-C gives a traceback until `main` has begun.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from statesearch.cli.group import cli as cli
else:

    def __getattr__(name: str) -> object:
        if name != "cli":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from statesearch.cli.group import cli

        return cli


def _quit(*_: object) -> None:
    try:
        os.write(2, b"interrupted\n")
    finally:
        os._exit(130)


def _import_command() -> None:
    from statesearch.cli.group import load_command

    for name in sys.argv[1:2]:
        load_command(name)


def main() -> None:
    try:
        import signal

        # An import may swallow a KeyboardInterrupt or turn it into another error, so raise none meanwhile.
        usual = signal.getsignal(signal.SIGINT)
        if usual is signal.default_int_handler:
            signal.signal(signal.SIGINT, _quit)
        from statesearch.core.collector import without_collector

        without_collector(_import_command, lasts=True)
        from statesearch.cli.group import cli
        from statesearch.cli.leaving import leaving_quickly
        from statesearch.cli.streams import guarded_streams
        from statesearch.cli.termination import ending_in_good_order

        sys.set_int_max_str_digits(0)  # an exact count of paths may have any number of digits
        signal.signal(signal.SIGINT, usual)
        with leaving_quickly(), ending_in_good_order(), guarded_streams():
            cli(prog_name="statesearch")
    except KeyboardInterrupt:
        _quit()
