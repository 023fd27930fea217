"""The source of code that runs under a notebook's magic, such as `%%time`, and so has no file or cell."""

import ast
import linecache
import sys
from collections.abc import Iterator


def magic_bodies() -> Iterator[str]:
    """The Python under each magic of this IPython session, the latest first."""
    if not (shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython()):
        return
    for entry in reversed(list(linecache.cache.values())):
        cell = "".join(entry[2]) if len(entry) == 4 and entry[1] is None else ""  # a cell has no file time
        if "get_ipython().run_" in cell:
            yield from map(shell.transform_cell, _bodies(cell))


def _bodies(cell: str) -> Iterator[str]:
    """IPython has turned each magic into a call, with the body as its last argument."""
    try:
        tree = ast.parse(cell)
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        match node:
            case ast.Call(
                ast.Attribute(_, "run_cell_magic" | "run_line_magic"), [*_, ast.Constant(str(body))]
            ):
                yield body
