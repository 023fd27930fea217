"""A graph as a file gives it, and the params that settle what the file leaves open."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from statesearch import InputError
from statesearch_problems.graph_edges import USUAL_WEIGHT, Weight

MAX_VERTICES = 4_000_000
ID = re.compile(r"(?i:(.*[\W_])?(id|idx|index|key|no\.?)|edge|unnamed: 0|#|)|.*[a-z]I[dD]")
LENGTH = re.compile(
    r"(?i)(.*[\W_])?(w|cost|dist(ance)?|length|km|miles|time|minutes|hours|거리|비용|가중치)s?([\W_].*)?"
)
_NUMBER = re.compile(r"[+-]?(?:(\d{1,300})|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)", re.I | re.A)
_DIRECTION = re.compile(
    r"(?im)\b(?:un|non-?|not |bi-?)direct(?:ed|ional)\b|^% *(?:sym|bip)\b|(\bdirected\b|^% *asym\b)"
)
_IS_UNDIRECTED = {("type", "undirected"): True, ("type", "directed"): False} | {
    (name, word): word in ("false", "no", "0")
    for name in ("directed", "isdirect", "oneway")
    for word in ("true", "yes", "1", "false", "no", "0")
}
"""By an attribute of the edge's own, and its value."""
_AMOUNT = re.compile(r"\W{0,2}\d[\d.,:' ]{0,30}\D{0,9}")


def number_in(value: Any) -> float | None:
    if not isinstance(value, str):
        return value if type(value) in (int, float) else None
    found = _NUMBER.fullmatch(value.strip().replace(",", ".")) if len(value) <= 300 else None
    return None if not found else int(found[0]) if found[1] else float(found[0])


def direction_in(comments: str) -> bool | None:
    """Do they call the graph undirected? None if they say neither, or both."""
    says = {not mark[1] for mark in _DIRECTION.finditer(comments)}
    return says.pop() if len(says) == 1 else None


class Params(NamedTuple):
    weight: Weight
    default_weight: float | None
    undirected: bool | None
    header: bool | None
    ends: Sequence[str | int] | None
    matrix: bool | None
    first_vertex: int | None
    decimal: str | None
    named: list[Any]
    """The start and the goals."""


class SavedEdge(NamedTuple):
    source: Hashable
    target: Hashable
    data: dict[str, Any]
    undirected: bool | None = None
    """None if the file does not say."""
    key: Hashable = None
    line: int | None = None


@dataclass
class SavedGraph:
    strict: bool
    edges: list[SavedEdge] = field(default_factory=list)
    vertices: Iterable[Hashable] = ()
    titles: dict[Hashable, str] = field(default_factory=dict)
    """What to show for vertices whose own names are mere ids."""
    separator: str | None = None
    """A table's."""
    is_usually_undirected: bool = False
    notice: str = ""
    was_guessed_one_way: bool = False

    def read(self, params: Params) -> "SavedGraph":
        return replace(self)  # other params may be given next time

    def doubt(self, question: str, default: str, line: int | None = None) -> None:
        if self.strict:
            raise InputError(question, line)
        self.notice = self.notice or f"{default}, though {question}."

    def arcs(self, params: Params) -> Iterator[tuple[Any, ...]]:
        """As `Network` takes them. A weight function gets the attributes, and anything else the value."""
        name = self._weight_name(params.weight)
        values = (
            self._values(name, params.default_weight, params.decimal)
            if name is not None
            else [1] * len(self.edges)
        )
        given = {(edge.source, edge.target, value) for edge, value in zip(self.edges, values, strict=True)}
        is_usual = self.is_usually_undirected and not (self.strict and params.undirected is False)
        for edge, value in zip(self.edges, values, strict=True):
            data: Any = value
            if callable(params.weight):
                data = {key: v if (n := number_in(v)) is None else n for key, v in edge.data.items()}
            rest = (data,) if edge.key is None else (edge.key, data)
            yield edge.source, edge.target, *rest
            own = (_IS_UNDIRECTED.get((key.lower(), str(word).lower())) for key, word in edge.data.items())
            undirected = next((way for way in own if way is not None), edge.undirected)
            has_way_back = (edge.target, edge.source, value) in given and (edge.key is None or not undirected)
            if has_way_back or edge.source == edge.target or undirected is False:
                continue
            if undirected or is_usual:
                yield edge.target, edge.source, *rest
            elif params.undirected is None:
                self.was_guessed_one_way = True
        if self.was_guessed_one_way and self.strict:
            raise InputError("nothing says which way the edges go; say with --set undirected=true or false")

    def _weight_name(self, weight: Weight) -> str | None:
        if weight is None or callable(weight) or not self.edges:
            return None
        held = dict.fromkeys(name for edge in self.edges for name in edge.data)
        if names := [name for name in held if name.lower() == str(weight).lower()]:
            return str(weight) if weight in held else names[0]
        columns = {
            name: [edge.data.get(name) for edge in self.edges] for name in held if not ID.fullmatch(name)
        }
        plain = [name for name in columns if any(number_in(value) is not None for value in columns[name])]
        amounts = [
            name for name in columns if name in plain or any(map(_AMOUNT.fullmatch, map(str, columns[name])))
        ]
        choices = " or ".join(map(repr, amounts[:10]))
        if weight is not USUAL_WEIGHT:
            hint = f"; it may be {choices}" if choices else ""
            raise InputError(f"weight names the attribute {weight!r}, which no edge has{hint}")
        taken = plain[0] if plain and self.separator else None
        cure = "say which with --set weight=NAME, or count edges with --set weight=null"
        question = f"the weight may be {choices}; {cure}"
        if taken and len(plain) > 1:
            raise InputError(question)
        if amounts and not (amounts == [taken] and (LENGTH.fullmatch(amounts[0]) or not self.strict)):
            self.doubt(
                question, f"Took the column {taken!r} for the weight" if taken else "Each edge counts 1"
            )
        return taken

    def _values(self, name: str, default: float | None, decimal: str | None) -> list[float]:
        texts = [text for edge in self.edges if isinstance(text := edge.data.get(name), str)]
        # Where the decimal mark is a comma, a dot marks thousands.
        has_points = any(re.search(r"\.(?!\d{3}$)|^0\.", text) for text in texts)
        has_commas = any("," in text for text in texts) or (
            self.separator == ";" and self.strict and not has_points
        )
        marks = "." * has_commas + "," * (self.separator != ";" or has_points)
        values = []
        for edge in self.edges:
            given, which = edge.data.get(name), f"{edge.source} -> {edge.target}"[:99]
            if decimal and isinstance(given, str):
                given = given.replace("," if decimal == "point" else ".", "")
            if given in (None, "") and default is None and not (given == "" and self.separator):
                question = f"{which} has no {name}; give such edges one with --set default_weight=N"
                self.doubt(question, "An edge with no weight counts 1", edge.line)
                default = 1
            if (value := default if given in (None, "") else number_in(given)) is None:
                cure = "; --set default_weight=N fills such gaps" * (given == "")
                raise InputError(
                    f"the {name} must be a number, not {str(given)[:40]!r}, in {which}{cure}", edge.line
                )
            if (
                isinstance(given, str)
                and (mark := re.fullmatch(r"-?[1-9]\d{0,2}(\D)\d{3}", given))
                and mark[1] in marks
                and not decimal
            ):
                cure = "say which marks decimals with --set decimal=point or comma"
                raise InputError(f"the mark in {given} may be for decimals or thousands; {cure}", edge.line)
            values.append(value)
        return values

    @cached_property
    def _by_text(self) -> dict[str, Hashable]:
        titled = {title: vertex for vertex, title in self.titles.items()}
        return titled | {str(vertex): vertex for vertex in self.vertices}

    def _look_up(self, name: Any) -> Hashable:
        """Neither YAML nor most formats can tell 1 from "1", so a name is matched as text."""
        name = tuple(name) if isinstance(name, list) else name
        return self._by_text.get(str(name), self._by_text.get(repr(name)))

    def find(self, name: Any, param: str) -> Hashable:
        if (vertex := self._look_up(name)) is not None:
            return vertex
        some = [text[:100] for text in islice(self._by_text, 2000)]
        near = get_close_matches(str(name)[:100], some, n=1)
        listed = ", ".join(repr(text[:40]) for text in some[:5]) + ", ..." * (len(some) > 5)
        hint = f"did you mean {near[0]!r}?" if near else f"it has {listed or 'none'}"
        raise InputError(f"{param} names {name!r}, which is not a vertex of the input; {hint}")

    def find_all(self, goals: Any) -> list[Hashable] | None:
        if goals is None:
            return None
        if (vertex := self._look_up(goals)) is not None:
            return [vertex]
        return [self.find(name, "goals") for name in each_of(goals)]


def each_of(goals: Any) -> list[Any]:
    if isinstance(goals, str):
        return [name.strip() for name in goals.split(",")]
    return list(goals) if isinstance(goals, Iterable) else [goals]
