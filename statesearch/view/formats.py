"""What the files of trees and of state graphs share."""

import sys
from pathlib import Path

from statesearch.core.errors import InputError, brief
from statesearch.core.files import check_writable

FORMATS = (".html", ".svg", ".png", ".pdf", ".dot", ".graphml", ".json")
PDF_INCHES = 199  # readers refuse a page of over 200


def checked_format(path: Path, subject: str) -> str:
    """The extension of a file that can be written."""
    if (extension := path.suffix.lower()) not in FORMATS:
        what = (
            f"unknown {subject} format {brief(path.suffix)}" if extension else "the name needs an extension"
        )
        raise InputError(f"{what}; use one of {', '.join(FORMATS)}", path=path)
    check_writable(path)
    return extension


def notify(text: str) -> None:
    print(text, file=sys.stderr)
