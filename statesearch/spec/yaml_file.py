"""Reading YAML as nodes that keep their places and their text as typed."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode

from statesearch.core.errors import InputError, brief, suggest

MAX_DEPTH = 64
MAX_NODES = 1_000_000
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE_IT = (
    "if this is a value with YAML's own characters in it (such as @ * [ ] { } , : #), put it in quotes"
)


@dataclass(frozen=True)
class YamlFile:
    """YAML text, with a name for messages: a file's path, or the flag that it came with."""

    text: str
    name: str | Path

    def error(self, node: Node, message: str) -> InputError:
        return self._error_at(node.start_mark, message)

    def _error_at(self, mark: Any, message: str) -> InputError:
        if mark is None or not isinstance(self.name, Path):
            return InputError(message, path=self.name)
        return InputError(message, mark.line + 1, mark.column + 1, self.name)

    def compose(self) -> Node | None:
        """The document's root, or None if it is empty."""
        try:
            self._check_events()
            root: Node | None = yaml.compose(self.text, _LOADER)
            return root
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.YAMLError:
            odd = re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", self.text)
            line = self.text.count("\n", 0, odd.start()) + 1 if odd else None
            raise InputError("YAML does not allow this control character", line, None, self.name) from None
        except UnicodeError:
            raise InputError("this is not valid Unicode text", path=self.name) from None

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        mark = error.problem_mark or error.context_mark
        line = "".join(self.text.split("\n")[mark.line : mark.line + 1]) if mark else ""
        cure = "YAML is indented with spaces, never tabs" if re.match(r" *\t", line) else _QUOTE_IT
        if "single document" in (error.context or ""):
            return self._error_at(mark, "a problem file holds one YAML document; remove this `---`")
        return self._error_at(mark, f"invalid YAML ({error.problem}); {cure}")

    def _check_events(self) -> None:
        """Refuse what would make composing explode, and block scalars that YAML silently cuts short."""
        sizes: dict[str, int] = {}  # the expanded size of each anchor that has ended
        opened: list[tuple[str | None, int]] = []
        total = 0
        for event in yaml.parse(self.text, _LOADER):
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in sizes:
                    message = f"the alias *{event.anchor} is undefined or contains itself; {_QUOTE_IT}"
                    raise self._error_at(event.start_mark, message)
                total += sizes[event.anchor]
            elif isinstance(event, yaml.ScalarEvent):
                total += 1
                if event.anchor:
                    sizes[event.anchor] = 1 + len(event.value) // 64
                if event.style in ("|", ">"):
                    self._check_block(event)
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
                total += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                if anchor:
                    sizes[anchor] = total - before
            if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
                raise self._error_at(event.start_mark, f"YAML tags are not supported; {_QUOTE_IT}")
            if len(opened) > MAX_DEPTH:
                raise self._error_at(event.start_mark, f"nested deeper than the limit of {MAX_DEPTH} levels")
            if total > MAX_NODES:
                raise self._error_at(event.start_mark, f"more than the limit of {MAX_NODES:,} YAML values")

    def _check_block(self, event: Any) -> None:
        """A row that starts with `#` and is less indented than the first becomes a comment."""
        if event.end_mark is None or not hasattr(event.end_mark, "line"):
            return
        lines = self.lines
        header = lines[event.start_mark.line]
        outer = len(header) - len(header.lstrip(" -"))
        for number in range(event.end_mark.line, len(lines)):
            row = lines[number].lstrip(" ")
            indent = len(lines[number]) - len(row)
            if row and not row.startswith("#"):
                return
            is_prose = re.match(r"#+ .*[^\W\d_]{2}", row)
            if (
                row
                and not is_prose
                and (indent > outer or (indent == outer and len(row) > 2 and row[-1] == "#"))
            ):
                raise InputError(
                    "YAML reads this row as a comment, because it starts with # and is less indented than "
                    "the first row. Indent every row and write `|2` in place of `|`, quote the rows, "
                    "or use input_file",
                    number + 1,
                    indent + 1,
                    self.name,
                )

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def entries(
        self, node: Node, what: str, keys: Collection[str] | None = None
    ) -> dict[str, tuple[Node, Node]]:
        """A mapping's key and value nodes by name. An empty value is an empty mapping."""
        if is_null(node):
            return {}
        if not isinstance(node, MappingNode):
            raise self.error(node, f"{what} must be a mapping of `name: value`")
        found: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self.error(key, f"a key in {what} must be a plain name")
            if keys is not None and key.value not in keys:
                hint = suggest(key.value, keys) or "; it takes none"
                if node.flow_style and is_null(value) and not key.value.isidentifier():
                    hint = "; YAML splits `{...}` at every comma, so put the whole value in quotes"
                raise self.error(key, f"unknown key {brief(key.value)} in {what}{hint}")
            if key.value in found:
                first = found[key.value][0].start_mark.line + 1
                raise self.error(
                    key, f"duplicate key {brief(key.value)} in {what}, first given on line {first}"
                )
            found[key.value] = key, value
        return found

    def text_of(self, node: Node, what: str) -> str:
        if not isinstance(node, ScalarNode) or is_null(node):
            raise self.error(node, f"{what} must be text; {_QUOTE_IT}")
        return str(node.value)

    def text_start(self, node: Node) -> tuple[int, int]:
        """The line and column, from 0, at which a scalar's text begins in the file."""
        line, column, style = node.start_mark.line, node.start_mark.column, getattr(node, "style", None)
        if style not in ("|", ">"):
            return line, column + bool(style)
        for offset, row in enumerate(node.value.split("\n"), line + 1):
            if row.strip():
                return line + 1, max(0, len(self.lines[offset]) - len(row))
        return line + 1, 0


def is_null(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and node.value in ("", "~", "null", "Null", "NULL")
