"""A problem file, or what stands for one: a plugin's name or `file.py:Class`."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yaml import Node, ScalarNode, SequenceNode

from statesearch.core.errors import InputError, brief, suggest
from statesearch.core.files import read_text
from statesearch.core.options import OPTION_TYPES, check_option
from statesearch.core.source import Source
from statesearch.spec.plugins import (
    ProblemClass,
    defaults_file,
    installed,
    load_local,
    load_plugin,
    split_local,
)
from statesearch.spec.typed_values import typed_value
from statesearch.spec.yaml_file import YamlFile, is_null

KEYS = ("problem", "params", "input", "input_file", "search")
SEARCH_KEYS = [name for name in OPTION_TYPES if name not in ("tree", "cluster")]
"""A file may come from a stranger, so it names no file to write and no host to contact."""

Given = tuple[YamlFile, Node, Node]
"""A param as it was written: its file, key and value."""


@dataclass(frozen=True)
class Input:
    """Instance text. If it stands inside a problem file, `starts` has each line's place there, from 0."""

    source: Source
    name: str | Path
    starts: tuple[tuple[int, int], ...] = ()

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


def resolve(target: str | Path) -> Spec:
    """The spec of a YAML file, `file.py:Class` or a plugin's name."""
    text, path = str(target), Path(target)
    if split_local(text) or (not isinstance(target, Path) and text in installed()):
        return _with_defaults(text, Path(), own_file=None)
    if path.suffix or len(path.parts) != 1 or os.path.isfile(path):
        return read_problem_file(path)
    raise InputError(f"{brief(text)} is neither a file nor an installed problem{suggest(text, installed())}")


def _find(target: str, folder: Path) -> ProblemClass | Path:
    local = split_local(target)
    return load_local(folder / local[0], local[1]) if local else load_plugin(target)


def _with_defaults(target: str, folder: Path, own_file: Path | None) -> Spec:
    """A class with the defaults from the YAML beside its module, unless that is the file being read."""
    found = _find(target, folder)
    if isinstance(found, Path):
        if own_file and found.resolve() == own_file.resolve():
            raise InputError(f"the problem {brief(target)} names this same file")
        return read_problem_file(found)
    defaults = defaults_file(found)
    if defaults and own_file is None:
        spec = read_problem_file(defaults, default_class=found)
        if issubclass(found, spec.cls):
            spec.cls = found
            return spec
    return Spec(found.__name__ if split_local(target) else target, found)


def read_problem_file(path: Path, default_class: ProblemClass | None = None) -> Spec:
    file = YamlFile(read_text(path), path)
    root = file.compose()
    if root is None or isinstance(root, ScalarNode):
        what = "is empty" if root is None else "is not a problem file (give an instance with --input)"
        raise InputError(f"this file {what}; a problem file starts with `problem: NAME`", 1, 1, path)
    entries = file.entries(root, "a problem file", KEYS)
    nodes = {key: value for key, (_, value) in entries.items()}
    if "problem" in nodes:
        target = file.text_of(nodes["problem"], "problem")
        try:
            spec = _with_defaults(target, path.parent, own_file=path)
        except InputError as error:
            raise (error if error.line else file.error(nodes["problem"], str(error))) from None
    elif default_class:
        spec = Spec(path.stem, default_class)
    else:
        raise file.error(root, "this file needs `problem:`, an installed problem or file.py:Class")
    spec.name, spec.file = path.stem, file
    if "params" in nodes:
        spec.params |= {name: (file, *pair) for name, pair in file.entries(nodes["params"], "params").items()}
    if "search" in nodes:
        spec.search |= _search_options(file, nodes["search"])
    if "input" in nodes and "input_file" in nodes:
        raise file.error(entries["input_file"][0], "give either input or input_file, not both")
    if "input" in nodes:
        spec.input = inline_input(file, nodes["input"], path)
    elif "input_file" in nodes:
        spec.input = path.parent / file.text_of(nodes["input_file"], "input_file")
    return spec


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
    spanned = [
        row for row in file.lines[node.start_mark.line + (style == ">") : node.end_mark.line] if row.strip()
    ]
    if style != "|" and len(spanned) > (style == ">") and "\n" not in text.strip():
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
    cut_short = re.match(r" +#(?!.* [^\W\d_]{2})", line[node.end_mark.column :])
    if is_null(node) or (cut_short and not getattr(node, "style", None)):
        raise file.error(node, "YAML reads a # here as the start of a comment; put this row in quotes")
    return file.text_of(node, f"a row of {what}")
