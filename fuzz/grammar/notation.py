"""How the tables of productions are written.

<int>          a hole, filled with a production of that kind or a variable of that kind
<int $row s>   the same, where `$row` and the given name `s` may be used too
$row, $row2    fresh variables. The name is the kind; one that is no kind stays private to its template.
               One that is assigned at the start of a line serves all later holes and statements.
<block>        a few statements
WORD1, FIELD1  words that are drawn once for the whole program

A new kind needs a table whose first production is its simplest, and a line in `FOLDS` if variables hold it.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent

HOLE = re.compile(r"<([a-z_]+)((?: \$?\w+)*)>")
VARIABLE = re.compile(r"\$([a-z_]+)\d?")
GIVEN = re.compile(r"(?<![\w.$'\"])(s|t|self|helper)\b(?!['\"])")
"""Names that only some places have: the state, its successor, the problem, and YAML's random helper."""
LITERALS = ("digit", "positive")
_DEFINED_NAME = r"(?m)^(?:class |def |self\.|(?:from \w+ )?import )?(\w+)"


@dataclass(frozen=True)
class Production:
    kind: str
    template: str
    is_expression: bool

    @cached_property
    def holes(self) -> list[str]:
        return [hole[1] for hole in HOLE.finditer(self.template)]

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset(GIVEN.findall(HOLE.sub("", self.template)) if self.is_expression else ())

    @cached_property
    def is_alias(self) -> bool:
        """Does it only say that one kind is also another?"""
        return bool(HOLE.fullmatch(self.template))

    @cached_property
    def is_leaf(self) -> bool:
        return self.is_alias or all(hole in LITERALS for hole in self.holes)

    @cached_property
    def needs_brackets(self) -> bool:
        outside, removed = HOLE.sub("x", self.template), 1
        while removed:
            outside, removed = re.subn(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}", "", outside)
        return self.is_expression and bool(re.search(r" |^[-+~]\w", outside))


@dataclass(frozen=True)
class Table:
    """Productions of one kind, which share the table's `weight`. A kind's very first one is its simplest.

    A table with a `theme` serves only the programs that draw that theme, and each of those has at least one
    of its statements. That keeps most programs free of what may be refused or may raise, since either hides
    whatever else the program holds.
    """

    productions: tuple[Production, ...]
    weight: float
    theme: str | None

    @property
    def kind(self) -> str:
        return self.productions[0].kind


@dataclass(frozen=True)
class Library:
    """Definitions for a hole, which appear only if the program names them. Namesakes are alternatives."""

    kind: str
    templates: tuple[str, ...]
    name_pattern: str


def _paragraphs(text: str) -> list[str]:
    return dedent(text).strip().split("\n\n")


def words(kind: str, text: str, weight: float = 1, theme: str | None = None) -> Table:
    """Expressions or operators, with spaces between them."""
    return Table(tuple(Production(kind, word, True) for word in text.split()), weight, theme)


def lines(kind: str, text: str, weight: float = 1, theme: str | None = None) -> Table:
    """Expressions, one to a line."""
    templates = dedent(text).strip().splitlines()
    return Table(tuple(Production(kind, template, True) for template in templates), weight, theme)


def paragraphs(kind: str, text: str, weight: float = 1, theme: str | None = None) -> Table:
    """Statements or larger parts, with blank lines between them."""
    return Table(tuple(Production(kind, template, False) for template in _paragraphs(text)), weight, theme)


def library(kind: str, text: str, name_pattern: str = _DEFINED_NAME) -> Library:
    """Definitions, with blank lines between them, each after those that it needs."""
    return Library(kind, tuple(_paragraphs(text)), name_pattern)


def one_line_library(kind: str, text: str, name_pattern: str = _DEFINED_NAME) -> Library:
    return Library(kind, tuple(dedent(text).strip().splitlines()), name_pattern)


Grammar = list[Table | Library]
