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
from statesearch.core.files import tidy

MAX_DEPTH = 64
MAX_NODES = 1_000_000
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
QUOTE_IT = "if this is a value with YAML's own characters in it (such as @ * [ ] { } , : #), put it in quotes"
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_FENCE = re.compile(r"```(ya?ml)?\s*")  # around a file that was copied from Markdown
CUT_AT_HASH = "YAML reads a # here as the start of a comment; put this row in quotes"
_INDENT_THE_ROWS = "Indent every row and write `|2` in place of `|`, quote the rows, or use input_file"


@dataclass(frozen=True)
class YamlFile:
    """YAML text, with a name for messages: a file's path, or the flag that it came with."""

    text: str
    name: str | Path

    def __post_init__(self) -> None:
        # YAML refuses a blank line that holds a tab, or more spaces than the row after it.
        lines = re.split(r"\r\n?|\n", tidy(self.text))
        text = "\n".join("" if _FENCE.fullmatch(line) else line.rstrip(" \t") for line in lines)
        object.__setattr__(self, "text", text)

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
        advice = "YAML is indented with spaces, never tabs" if re.match(r" *\t", line) else QUOTE_IT
        if mark and advice == QUOTE_IT and self._falls_out_of_block(mark.line):
            advice = f"this row is less indented than the first of its block. {_INDENT_THE_ROWS}"
        if str(self.name).lower().endswith(".txt"):
            advice = "if this file holds instances, name their problem: statesearch run NAME --input FILE"
        if "nesting depth" in (error.problem or ""):  # the scanner looks ahead of our own count
            return self._error_at(mark, _TOO_DEEP)
        if "single document" in (error.context or ""):
            return self._error_at(mark, "a problem file holds one YAML document; remove this `---`")
        return self._error_at(mark, f"invalid YAML ({error.problem}); {advice}")

    def _falls_out_of_block(self, number: int) -> bool:
        """Is this line deeper than the `|` above it, but not as deep as that block's first row?"""
        rows = [row for row in self.lines[max(0, number - 1000) : number + 1] if row.strip()]
        indents = [len(row) - len(row.lstrip(" ")) for row in rows]
        for at in reversed(range(len(rows) - 2)):
            if indents[at] < indents[-1] and not rows[at].lstrip().startswith("#"):
                return rows[at].endswith(("|", "|-")) and indents[-1] < indents[at + 1]
        return False

    def _check_events(self) -> None:
        """Refuse what would make composing explode."""
        sizes: dict[str, int] = {}  # the expanded size of each anchor that has ended
        opened: list[tuple[str | None, int]] = []
        total = 0
        for event in yaml.parse(self.text, _LOADER):
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in sizes:
                    message = f"the alias *{event.anchor} is undefined or contains itself; {QUOTE_IT}"
                    raise self._error_at(event.start_mark, message)
                total += sizes[event.anchor]
            elif isinstance(event, yaml.ScalarEvent):
                total += 1 + len(event.value) // 64 * any(anchor for anchor, _ in opened)
                if event.anchor:
                    sizes[event.anchor] = 1 + len(event.value) // 64
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
                total += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                if anchor:
                    sizes[anchor] = total - before
            if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
                raise self._error_at(event.start_mark, f"YAML tags are not supported; {QUOTE_IT}")
            if len(opened) > MAX_DEPTH:
                raise self._error_at(event.start_mark, _TOO_DEEP)
            if total > MAX_NODES:
                raise self._error_at(event.start_mark, f"more than the limit of {MAX_NODES:,} YAML values")

    def check_whole(self, node: Node) -> None:
        """Refuse text that YAML has silently cut short at a `#`."""
        if getattr(node, "style", None) in ("|", ">"):
            self._check_block(node)
        elif is_null(node) and not node.value and node.end_mark:
            line = "".join(self.lines[node.end_mark.line : node.end_mark.line + 1])
            if re.match(r" *- +#(?!#* .*[^\W\d_]{2})", line[:200]):
                raise self.error(node, CUT_AT_HASH)

    def _check_block(self, node: Node) -> None:
        """A row that starts with `#` and is less indented than the first becomes a comment."""
        lines = self.lines
        header = lines[node.start_mark.line]
        outer = len(header) - len(header.lstrip(" -"))
        for number in range(node.end_mark.line, len(lines)):
            row = lines[number].lstrip(" ")
            indent = len(lines[number]) - len(row)
            if row and not row.startswith("#"):
                return
            is_prose = re.match(r"#+ .*[^\W\d_]{2}", row[:200])
            if (
                row
                and not is_prose
                and (indent > outer or (indent == outer and len(row) > 2 and row[-1] == "#"))
            ):
                raise InputError(
                    "YAML reads this row as a comment, because it starts with # and is less indented than "
                    f"the first row. {_INDENT_THE_ROWS}",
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
            glued = isinstance(node, ScalarNode) and re.match(r"\w+:\S", node.value)
            hint = "; YAML needs a space after the colon" if glued else ""
            raise self.error(node, f"{what} must be a mapping of `name: value`{hint}")
        found: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self.error(key, f"a key in {what} must be a plain name")
            self.check_pair(node, key, value)
            if keys is not None and key.value not in keys:
                hint = suggest(key.value, keys)
                raise self.error(key, f"unknown key {brief(key.value)} in {what}{hint}")
            if key.value in found:
                first = found[key.value][0].start_mark.line + 1
                raise self.error(
                    key, f"duplicate key {brief(key.value)} in {what}, first given on line {first}"
                )
            found[key.value] = key, value
        return found

    def check_pair(self, mapping: MappingNode, key: Node, value: Node) -> None:
        """Refuse what YAML reads as a key although it was not meant as one."""
        if getattr(key, "style", None) or not isinstance(key, ScalarNode):
            return
        if key.value == "<<":
            raise self.error(key, "merge keys (<<) are not supported; write the entries out")
        rest = "".join(self.lines[key.end_mark.line : key.end_mark.line + 1])[key.end_mark.column :][:80]
        if mapping.flow_style and not rest.lstrip().startswith(":") and is_null(value):
            if re.match(r"\w+:\S", key.value):
                raise self.error(key, f"YAML needs a space after the colon in {brief(key.value)}")
            raise self.error(
                key,
                f"YAML splits `{{...}}` at every comma, so it reads {brief(key.value)} as a key; "
                "put the whole value in quotes",
            )

    def text_of(self, node: Node, what: str) -> str:
        if not isinstance(node, ScalarNode) or is_null(node):
            raise self.error(node, f"{what} must be text; {QUOTE_IT}")
        self.check_whole(node)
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
