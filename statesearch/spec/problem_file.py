"""A problem file, or what stands for one: a plugin's name or `file.py:Class`."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from yaml import Node, ScalarNode, SequenceNode

from statesearch.core.errors import InputError, brief, suggest
from statesearch.core.files import EncodingError, read_text
from statesearch.core.options import OPTION_TYPES, check_option
from statesearch.core.problem import overrides
from statesearch.core.source import Source
from statesearch.spec.keys import FILE_KEYS, SEARCH_KEYS
from statesearch.spec.plugins import (
    ProblemClass,
    defaults_file,
    installed,
    load_local,
    load_plugin,
    split_local,
)
from statesearch.spec.typed_values import typed_value
from statesearch.spec.yaml_file import CUT_AT_HASH, YamlFile, is_null

Given = tuple[YamlFile, Node, Node]
"""A param as it was written: its file, key and value."""
INPUT = "<input>"


@dataclass(frozen=True)
class Input:
    """Instance text. If it stands inside a problem file, `starts` has each line's place there, from 0."""

    source: Source
    name: str | Path
    starts: tuple[tuple[int, int], ...] = ()
    asks: bool = False
    """It was given on the command line, so a `doubt` about it is an error."""

    def locate(self, error: InputError) -> InputError:
        """An error from `read` with its place in the file that the user has."""
        if error.path is not None:
            return error
        line, column = error.line, error.column
        if self.starts:
            row, indent = self.starts[max(1, min(line or 1, len(self.starts))) - 1]
            line, column = row + 1, indent + (column or 1)
        return InputError(error.message, line, column, self.name)


@dataclass
class Spec:
    """Everything that a target says, before the command line's overrides."""

    name: str
    cls: ProblemClass
    params: dict[str, Given] = field(default_factory=dict)
    input: Input | Path | None = None
    search: dict[str, Any] = field(default_factory=dict)
    file: YamlFile | None = None
    without: Callable[[Sequence[str]], ProblemClass] | None = None
    """For YAML rules, makes their class again without the moves of these names."""
    own: frozenset[str] = frozenset()
    """The params that the user's own file gives, and `INPUT` if it gives one."""
    is_trusted: bool = True
    """False for rules in a file that is not installed. It may be a stranger's."""


def resolve(target: str | Path, encoding: str | None = None) -> Spec:
    """The spec of a YAML file, `file.py:Class` or a plugin's name."""
    text, path = str(target), Path(target)
    if split_local(text) or (not isinstance(target, Path) and text in installed(text)):
        return _with_defaults(text, Path())
    if path.suffix or len(path.parts) != 1 or os.path.isfile(path):
        return read_problem_file(path, encoding=encoding)
    raise InputError(f"{brief(text)} is neither a file nor an installed problem{suggest(text, installed())}")


def _find(target: str, folder: Path) -> ProblemClass | Path:
    local = split_local(target)
    return load_local(folder / local[0], local[1]) if local else load_plugin(target)


def _with_defaults(target: str, folder: Path, reading: tuple[Path, ...] = ()) -> Spec:
    """A class, with the defaults from the YAML beside its module unless a problem file names it."""
    found = _find(target, folder)
    if isinstance(found, Path):
        if found.resolve() in reading:
            raise InputError(f"the problem {brief(target)} leads back to this same file")
        return replace(read_problem_file(found, reading=reading), own=frozenset(), is_trusted=True)
    spec = None if reading else default_spec(found)
    return spec or Spec(found.__name__ if split_local(target) else target, found)


def default_spec(cls: ProblemClass) -> Spec | None:
    """What the YAML beside a class's module says, unless it is about something else."""
    path = defaults_file(cls)
    spec = read_problem_file(path, default_class=cls) if path else None
    # A plugin's module that is run as a local file defines a second class with the same name.
    if spec is None or not any(base.__name__ == spec.cls.__name__ for base in cls.__mro__):
        return None
    return replace(spec, cls=cls, own=frozenset())


def _text(path: Path, encoding: str | None) -> str:
    """One `--encoding` serves the problem file and its inputs, and it may be meant for those alone."""
    try:
        return read_text(path)
    except EncodingError:
        return read_text(path, encoding)


def read_problem_file(
    path: Path,
    default_class: ProblemClass | None = None,
    reading: tuple[Path, ...] = (),
    encoding: str | None = None,
) -> Spec:
    file = YamlFile(_text(path, encoding), path)
    root = file.compose()
    if root is None or isinstance(root, ScalarNode):
        what = "is empty" if root is None else "is not a problem file (give an instance with --input)"
        raise InputError(f"this file {what}; a problem file has `problem: NAME` or `rules:`", 1, 1, path)
    entries = file.entries(root, "a problem file", FILE_KEYS)
    nodes = {key: value for key, (_, value) in entries.items()}
    for one, other in (("problem", "rules"), ("input", "input_file")):
        if one in nodes and other in nodes:
            raise file.error(entries[other][0], f"give either {one} or {other}, not both")
    if "rules" in nodes:
        spec = _with_rules(file, nodes, path)
    elif "problem" in nodes:
        target = file.text_of(nodes["problem"], "problem")
        try:
            spec = _with_defaults(target, path.parent, (*reading, path.resolve()))
        except InputError as error:
            raise (error if error.line else file.error(nodes["problem"], str(error))) from None
    elif default_class:
        spec = Spec(path.stem, default_class)
    else:
        raise file.error(
            root, "this file needs `problem:` (an installed problem or file.py:Class) or `rules:`"
        )
    spec.name, spec.file = path.stem, file
    if "params" in nodes:
        params = {name: (file, *pair) for name, pair in file.entries(nodes["params"], "params").items()}
        spec.params, spec.own = spec.params | params, spec.own.union(params)
    if "search" in nodes:
        spec.search |= _search_options(file, nodes["search"])
    for key in nodes.keys() & {"input", "input_file"}:
        if not overrides(spec.cls, "read"):
            raise file.error(entries[key][0], "this problem has no file format, so it takes no input")
        spec.own |= {INPUT}
        spec.input = (
            inline_input(file, nodes[key], path) if key == "input" else _input_file(file, nodes, path)
        )
    return spec


def _with_rules(file: YamlFile, nodes: dict[str, Node], path: Path) -> Spec:
    from statesearch.spec.rules_file import read_rules

    read = partial(read_rules, file, nodes["rules"], nodes.get("params"), path)
    cls, board = read()
    given = inline_input(file, board, path, "board") if board else None
    own = frozenset([INPUT] if given else [])
    return Spec(path.stem, cls, input=given, without=lambda moves: read(moves)[0], own=own, is_trusted=False)


def _input_file(file: YamlFile, nodes: dict[str, Node], path: Path) -> Path:
    node = nodes["input_file"]
    named = path.parent / file.text_of(node, "input_file")
    names_python = "problem" in nodes and split_local(nodes["problem"].value)
    if names_python or "\0" in str(named):
        return named
    # Such a file is safe to run from a stranger.
    real, folder = (Path(os.path.realpath(place)) for place in (named, path.parent))
    if "rules" in nodes and not real.is_relative_to(folder):
        raise file.error(node, "beside `rules`, input_file must be in this file's folder; or use --input")
    shared = next((parent for parent in real.parents if folder.is_relative_to(parent)), real.anchor)
    if any(part.startswith(".") for part in real.relative_to(shared).parts):
        raise file.error(node, "input_file cannot be hidden, or in a hidden folder; move it, or use --input")
    return named


def _search_options(file: YamlFile, node: Node) -> dict[str, Any]:
    options = {}
    for name, (_, value_node) in file.entries(node, "search", SEARCH_KEYS).items():
        value = typed_value(file, value_node, OPTION_TYPES[name], name)
        try:
            options[name] = check_option(name, value)
        except InputError as error:
            raise file.error(value_node, error.message) from None
    return options


def inline_input(file: YamlFile, node: Node, path: Path, what: str = "input") -> Input:
    """Rows of text from a block scalar, a single line, or a list of rows."""
    if isinstance(node, SequenceNode):
        rows = [_row(file, row, what) for row in node.value]
        starts = tuple(map(file.text_start, node.value)) or (file.text_start(node),)
        return Input(Source("\n".join(rows), path), path, starts)
    text = "" if is_null(node) else file.text_of(node, what)
    style = getattr(node, "style", None)
    last = node.end_mark.line + (node.end_mark.column > 0)
    spanned = [row for row in file.lines[node.start_mark.line + (style == ">") : last] if row.strip()]
    if style != "|" and len(spanned) > text.strip().count("\n") + 1:
        raise file.error(node, f"YAML joins these rows into one line; write `{what}: |` above them")
    line, column = file.text_start(node)
    step = style == "|"
    return Input(
        Source(text, path), path, tuple((line + step * row, column) for row in range(text.count("\n") + 1))
    )


def _row(file: YamlFile, node: Node, what: str) -> str:
    if isinstance(node, SequenceNode):
        return " ".join(_row(file, item, what) for item in node.value)
    line = "".join(file.lines[node.end_mark.line : node.end_mark.line + 1])
    cut_short = re.match(r" +#(?!.* [^\W\d_]{2})", line[node.end_mark.column :][:200])
    if is_null(node) or (cut_short and not getattr(node, "style", None)):
        raise file.error(node, CUT_AT_HASH)
    return file.text_of(node, f"a row of {what}")
