"""What Python gives back to compiled code: words, in a form that follows from the results seen so far."""

import struct
from collections import Counter, deque
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from statesearch.compiler.data.describing import is_row_class
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import columns
from statesearch.compiler.types.classes import has_identity, is_ordinary, is_plain_data, numpy_name
from statesearch.compiler.types.kinds import is_absence, member_type
from statesearch.core.record import Record
from statesearch.core.snapshot import attributes

_COLLECTIONS = (list, tuple, set, frozenset, deque, bytes, dict, Counter)
_NUMBERS = {"int64": int, "float64": float, "bool": bool, "bool_": bool}
_SHORT_TUPLE, _MOST_ITEMS, _DEEPEST = 8, 10_000, 6
_FLOAT, _WORD = struct.Struct("d"), struct.Struct("q")


class Form(NamedTuple):
    how: Literal["number", "text", "absent", "member", "handle", "row", "object", "items"]
    cls: Any
    """Or the absent thing itself."""
    parts: Any = None
    """A row's length, an object's names, or the plain class of a number."""


_PLAIN = {cls: Form("number", cls, cls) for cls in (bool, int, float)} | {str: Form("text", str)}
_FOREIGN = Form("handle", object)


def float_as_word(number: float) -> int:
    return int(_WORD.unpack(_FLOAT.pack(number))[0])


def word_as_float(word: int) -> float:
    return float(_FLOAT.unpack(_WORD.pack(word))[0])


@dataclass
class Shape:
    """The forms that the values in one place have had, each with the shapes of its parts."""

    forms: dict[Form, tuple[int, list["Shape"]]] = field(default_factory=dict)
    """With its tag."""
    has_any_length: bool = False
    """For tuples."""

    def copy(self) -> "Shape":
        forms = {form: (tag, [part.copy() for part in parts]) for form, (tag, parts) in self.forms.items()}
        return Shape(forms, self.has_any_length)


class Unforeseen(Exception):
    """A value has a form that the code was not written for."""


class Reply:
    """One result on its way to compiled code."""

    def __init__(
        self, parameters: Parameters, number_of: Callable[[Any], int], constants: Container[int] = ()
    ) -> None:
        self.parameters, self.number_of, self.constants = parameters, number_of, constants
        self.words: list[int] = []
        self.mutables: list[Any] = []
        """All that could be changed later, and all that holds such things."""

    def _form(self, shape: Shape, value: Any, depth: int) -> Form:
        cls = type(value)
        if cls in _PLAIN:
            return _PLAIN[cls] if cls is not int or value.bit_length() < 64 else _FOREIGN
        if cls is tuple and len(value) <= _SHORT_TUPLE and not shape.has_any_length and depth < _DEEPEST:
            return Form("row", cls, len(value))
        if cls in _COLLECTIONS or cls is Listed:
            return Form("items", cls) if len(value) <= _MOST_ITEMS and depth < _DEEPEST else _FOREIGN
        if is_absence(value):
            return Form("absent", value)
        if numpy_name(cls) in _NUMBERS:
            return Form("number", cls, _NUMBERS[numpy_name(cls)])
        if member_type(cls):
            return Form("member", cls)
        if self.parameters.is_numbered(cls):
            return Form("handle", cls)
        if (
            depth < _DEEPEST
            and is_ordinary(cls)
            and not issubclass(cls, Record)
            and not (has_identity(cls) and id(value) in self.constants)
        ):
            return Form("object", cls, tuple(attributes(value)))
        if depth < _DEEPEST and (cls is complex or (is_row_class(cls) and is_plain_data(cls))):
            return Form("row", cls, len(columns([value])))
        return Form("handle", Iterator) if isinstance(value, Iterator) else _FOREIGN

    def learn(self, shape: Shape, value: Any, depth: int = 0) -> None:
        cls = type(value)
        if has_identity(cls) and id(value) in self.constants and is_ordinary(cls):
            self.parameters.number(cls)
        rows = [form for form in shape.forms if form[:2] == ("row", tuple) and cls is tuple]
        if cls is tuple and (
            len(value) > _SHORT_TUPLE or (len(rows) > 2 and Form("row", cls, len(value)) not in rows)
        ):
            shape.has_any_length = True
            kept = [(form, parts) for form, (_, parts) in shape.forms.items() if form not in rows]
            shape.forms = {form: (tag, parts) for tag, (form, parts) in enumerate(kept)}
        form = self._form(shape, value, depth)
        parts = _parts(form, value)
        count = 1 if form.how == "items" else len(parts)
        shapes = shape.forms.setdefault(form, (len(shape.forms), [Shape() for _ in range(count)]))[1]
        for at, part in enumerate(parts):
            self.learn(shapes[at % count], part, depth + 1)

    def write(self, shape: Shape, value: Any, depth: int = 0) -> None:
        words, (how, cls, plain) = self.words, (form := self._form(shape, value, depth))
        if form not in shape.forms:
            raise Unforeseen
        tag, shapes = shape.forms[form]
        if len(shape.forms) > 1:
            words.append(tag)
        if how == "number":
            words.append(float_as_word(value) if plain is float else int(value))
        elif how == "text":
            words.append(len(value))
            words += map(ord, value)
        elif how == "member":
            words.append(member_type(cls).code(value))  # type: ignore[union-attr]
        elif how == "handle":
            words.append(
                self.number_of(value)
                if cls in (object, Iterator)
                else self.parameters.handles.number_of(value)
            )
        elif how != "absent":
            parts, before = _parts(form, value), len(self.mutables)
            words += [len(parts)] * (how == "items")
            for at, part in enumerate(parts):
                self.write(shapes[at % len(shapes)], part, depth + 1)
                if isinstance(value, dict) and self.mutables and self.mutables[-1] is part:
                    self.mutables.pop()  # the pair is ours
            is_fixed = how == "row" or cls in (tuple, frozenset, bytes)
            if not is_fixed or len(self.mutables) > before:
                self.mutables.append(value)


class Listed(list[Any]):
    """The items of an iterator, which is made again from them each time."""


def _parts(form: Form, value: Any) -> Any:
    if form.how == "items":
        return list(value.items()) if isinstance(value, dict) else value
    if form.how == "row":
        return value if isinstance(value, tuple) else [column[0] for column in columns([value])]
    return list(attributes(value).values()) if form.how == "object" else ()
