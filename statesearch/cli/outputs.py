"""What the flags that write a file have in common."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from statesearch.cli.streams import outlive_the_reader
from statesearch.core.errors import InputError
from statesearch.core.files import files_read


def prepare_to_write(flag: str, path: Path, instances: int = 1, others: Iterable[str] = ()) -> None:
    """Refuse to replace what the command has read or imported, its standard input, or one of `others`."""
    if instances > 1:
        raise InputError(f"{flag} draws one instance, and there are {instances}; choose one with --pick")
    outlive_the_reader()
    if not os.path.isfile(path):
        return
    modules = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    used: list[str | Path | int] = [0, *others, *(files_read.get() or ()), *filter(None, modules)]
    target = os.stat(path)
    for file in used:
        with suppress(OSError, ValueError):
            if os.path.samestat(os.stat(file), target):
                break
    else:
        return
    raise InputError(f"{flag} would replace a file that this command reads or runs", path=path)
