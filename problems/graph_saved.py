"""A graph as a file gives it, and the params that settle what the file leaves open."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from statesearch import InputError, doubt
from statesearch_problems.graph_edges import USUAL_WEIGHT, Edge, Weight

MAX_VERTICES = 4_000_000
ID = re.compile(r"(?i:(.*[\W_])?(id|idx|index|key|no\.?)|edge|unnamed: 0|#|)|.*[a-z]I[dD]")
LENGTH = re.compile(
    r"(?i)(.*[\W_])?(w|cost|dist(ance)?|length|km|miles|time|minutes|hours|거리|비용|가중치)s?([\W_].*)?"
)
_NUMBER = re.compile(r"[+-]?(?:(\d{1,300})|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)", re.I | re.A)
_DIRECTION = re.compile(
    r"(?im)\b(?:un|non-?|not |bi-?)direct(?:ed|ional)\b|^% *(?:sym|bip)\b|(\bdirected\b|^% *asym\b)"
)
_ONE_WAY = re.compile(r"(?i)(is.?)?(direct(ed)?|one.?way|forward)")
_TWO_WAY = re.compile(r"(?i)(is.?)?((un|bi.?)direct(ed|ional)|two.?way|both(.?ways)?|symmetric)")
_YES = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\D)\d{3}")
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


def stated_way(edge: Edge) -> bool | None:
    """Is it undirected, by an attribute such as `type=Directed` or `two_way=yes`, or else by its file?"""
    for name, value in edge.data.items():
        is_kind = name.lower() in ("type", "direction")
        word, holds = (str(value), True) if is_kind else (name, _YES.get(str(value).lower()))
        if (is_named := _TWO_WAY.fullmatch(word) or _ONE_WAY.fullmatch(word)) and holds is not None:
            return holds == bool(_TWO_WAY.fullmatch(word))
        if value != "" and (is_named or name.lower() == "direction"):
            return None  # it says something else, which must not pass for one way
    return edge.undirected


class Params(NamedTuple):
    weight: Weight
    default_weight: float | None
    undirected: bool | None
    header: bool | None
    ends: Sequence[str | int] | None
    matrix: bool | None
    first_vertex: int | None
    decimal: str | None


@dataclass
class SavedGraph:
    edges: list[Edge] = field(default_factory=list)
    vertices: Iterable[Hashable] = ()
    titles: dict[Hashable, str] = field(default_factory=dict)
    """What to show for vertices whose own names are mere ids."""
    separator: str | None = None
    """A table's."""
    is_usually_undirected: bool = False
    notice: str = ""
    was_guessed_one_way: bool = False

    def read(self, params: Params, named: list[Any]) -> "SavedGraph":
        """`named` has the start and the goals."""
        return replace(self)  # other params may be given next time

    def doubt(self, question: str, taken: str, line: int | None = None) -> None:
        self.notice = self.notice or doubt(question, taken, line)

    def settled(self, params: Params) -> list[Edge]:
        """With their directions, and with the attributes for a weight function or else the `weight` alone."""
        name, edges = self._weight_name(params.weight), []
        values = [1] * len(self.edges) if name is None else self._values(name, params)
        given = {(edge.target, edge.source, value) for edge, value in zip(self.edges, values, strict=True)}
        for edge, value in zip(self.edges, values, strict=True):
            undirected = stated_way(edge)
            if undirected is params.undirected is None and (*edge[:2], value) not in given:
                doubt("nothing says which way the edges go; say with --set undirected=true or false")
                undirected = self.is_usually_undirected
                self.was_guessed_one_way = not undirected
            numbers = ((key, v if (n := number_in(v)) is None else n) for key, v in edge.data.items())
            data = dict(numbers) if callable(params.weight) else {"weight": value}
            edges.append(edge._replace(data=data, undirected=undirected))
        return edges

    def _weight_name(self, weight: Weight) -> str | None:
        if weight is None or callable(weight) or not self.edges:
            return None
        held = dict.fromkeys(name for edge in self.edges for name in edge.data)
        if names := [name for name in held if name.lower() == str(weight).lower()]:
            return str(weight) if weight in held else names[0]
        others = (name for name in held if not any(it.fullmatch(name) for it in (ID, _ONE_WAY, _TWO_WAY)))
        columns = {name: [edge.data.get(name) for edge in self.edges] for name in others}
        plain = [name for name in columns if any(number_in(value) is not None for value in columns[name])]
        amounts = [n for n in columns if n in plain or any(map(_AMOUNT.fullmatch, map(str, columns[n])))]
        choices = " or ".join(map(repr, amounts[:10]))
        if weight is not USUAL_WEIGHT:
            hint = f"; it may be {choices}" if choices else ""
            raise InputError(f"weight names the attribute {weight!r}, which no edge has{hint}")
        taken = plain[0] if plain and self.separator else None
        advice = "say which with --set weight=NAME, or count edges with --set weight=null"
        question = f"the weight may be {choices}; {advice}"
        if taken and len(plain) > 1:
            raise InputError(question)
        if amounts and not (amounts == [taken] and LENGTH.fullmatch(amounts[0])):
            self.doubt(question, f"Took the column {taken!r} as weight" if taken else "Each edge counts 1")
        return taken

    def _values(self, name: str, params: Params) -> list[float]:
        texts = [text for edge in self.edges if isinstance(text := edge.data.get(name), str)]
        # Where the decimal mark is a comma, a dot marks thousands.
        has_points = any(re.search(r"\.(?!\d{3}$)|^0\.", text) for text in texts)
        marks = "." * any("," in text for text in texts) + "," * (self.separator != ";" or has_points)
        values, default = [], params.default_weight
        for edge in self.edges:
            given, which = edge.data.get(name), f"{edge.source} -> {edge.target}"[:99]
            if params.decimal and isinstance(given, str):
                given = given.replace("," if params.decimal == "point" else ".", "")
            if given in (None, "") and default is None and not (given == "" and self.separator):
                question = f"{which} has no {name}; give such edges one with --set default_weight=N"
                self.doubt(question, "An edge with no weight counts 1", edge.line)
                default = 1
            if (value := default if given in (None, "") else number_in(given)) is None:
                fault = f"the {name} must be a number, not {str(given)[:40]!r}, in {which}"
                advice = (
                    "--set default_weight=N fills it" if given == "" else "--set weight=null counts edges"
                )
                raise InputError(f"{fault}; {advice}", edge.line)
            if isinstance(given, str) and not params.decimal and (mark := _THOUSANDS.fullmatch(given)):
                advice = "say which marks decimals with --set decimal=point or comma"
                question = f"the mark in {given} may be for decimals or thousands; {advice}"
                if mark[1] in marks:
                    raise InputError(question, edge.line)
                if mark[1] == "." and self.separator == ";" and not has_points:
                    self.doubt(question, "Took it for decimals", edge.line)
            values.append(value)
        return values

    @cached_property
    def _by_text(self) -> dict[str, Hashable]:
        """Neither YAML nor most formats can tell 1 from "1", so a name is matched as text."""
        return {title: vertex for vertex, title in self.titles.items()} | {str(v): v for v in self.vertices}

    def find(self, name: Any, param: str) -> Hashable:
        if (vertex := self._by_text.get(_as_text(name), self._by_text.get(repr(name)))) is not None:
            return vertex
        some = [text[:100] for text in islice(self._by_text, 2000)]
        near = get_close_matches(str(name)[:100], some, n=1)
        listed = ", ".join(repr(text[:40]) for text in some[:5]) + ", ..." * (len(some) > 5)
        hint = f"did you mean {near[0]!r}?" if near else f"it has {listed or 'none'}"
        raise InputError(f"{param} names {name!r}, which is not a vertex of the input; {hint}")

    def find_all(self, goals: Any) -> list[Hashable] | None:
        names = [goals] if _as_text(goals) in self._by_text else each_of(goals)
        return None if goals is None else [self.find(name, "goals") for name in names]


def _as_text(name: Any) -> str:
    return str(tuple(name) if isinstance(name, list) else name)


def each_of(goals: Any) -> list[Any]:
    names = map(str.strip, goals.split(",")) if isinstance(goals, str) else goals
    return list(names) if isinstance(names, Iterable) else [names]
