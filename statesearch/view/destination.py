"""Checking a file that is to be written, before the search that it would waste."""

import os
import tempfile
from pathlib import Path

from statesearch.core.errors import InputError


def check_writable(path: Path) -> None:
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            reason = "it is a folder" if target.is_dir() else "it is not a regular file"
        elif not target.parent.is_dir():
            reason = "its folder does not exist"
        else:
            tempfile.TemporaryFile(dir=target.parent).close()
            return
    except (OSError, ValueError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).lower()
    raise InputError(f"cannot write the file: {reason}", path=path)
