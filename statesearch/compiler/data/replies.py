"""What Python gives back to compiled code: words, in a form that follows from the results seen so far."""

import struct
from collections import Counter, deque
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from itertools import islice, repeat
from typing import Any, Literal, NamedTuple

from statesearch.compiler.data.describing import is_row_class
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import columns
from statesearch.compiler.data.table_hashes import ENCODINGS
from statesearch.compiler.types.classes import has_identity, is_ordinary, is_plain_data, numpy_name
from statesearch.compiler.types.kinds import is_absence, member_type
from statesearch.core.record import Record
from statesearch.core.snapshot import attributes

_COLLECTIONS = (list, tuple, set, frozenset, deque, bytes, dict, Counter)
_NUMBERS = {"int64": int, "float64": float, "bool": bool, "bool_": bool}
_SHORT_TUPLE, _MOST_ITEMS, _DEEPEST = 8, 10_000, 6
_START_OF_BYTES = bytes.__basicsize__ - 1
Write = Callable[[Any], object]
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
    is_forgotten: bool = False
    """Too many results were kept."""
    examples: list[Any] = field(default_factory=list)

    def handles(self) -> list[Any]:
        """Some of the objects in it that stay in Python."""
        return [
            *self.examples,
            *(it for _, parts in self.forms.values() for part in parts for it in part.handles()),
        ]

    def holds(self, *classes: type) -> bool:
        """At any depth."""
        return any(
            any(form.cls is cls for cls in classes) or any(part.holds(*classes) for part in parts)
            for form, (_, parts) in self.forms.items()
        )

    def copy(self) -> "Shape":
        forms = {form: (tag, [part.copy() for part in parts]) for form, (tag, parts) in self.forms.items()}
        return Shape(forms, self.has_any_length, examples=self.examples[:])


class Unforeseen(Exception):
    """A value has a form that the code was not written for."""


class Endless(Exception):
    """An iterator has too many items to be remembered."""


class Replies:
    """It writes one result at a time as words."""

    def __init__(self, parameters: Parameters, constants: Container[int]) -> None:
        self.parameters, self.constants = parameters, constants
        self.number_of: Callable[[Any], int] = parameters.handles.number_of
        """For objects that stay in Python."""
        self._text_bits = parameters.text_bits
        self.words: list[int] = []
        self.mutables: list[Any] = []
        """All that could be changed later, and all that holds such things."""
        self.texts: list[bytes] = []
        """The words have their addresses."""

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
        shape.examples += [value] * (
            form.how == "handle" and form.cls is not Iterator and len(shape.examples) < 3
        )
        count = 1 if form.how == "items" else len(parts)
        shapes = shape.forms.setdefault(form, (len(shape.forms), [Shape() for _ in range(count)]))[1]
        for at, part in enumerate(parts):
            self.learn(shapes[at % count], part, depth + 1)

    def writer(self, shape: Shape, depth: int = 0) -> Write:
        """A function that writes values of this shape, or raises `Unforeseen`."""
        append, is_tagged = self.words.append, len(shape.forms) > 1
        writers = {
            form: (tag, self._writer_of(form, parts, depth)) for form, (tag, parts) in shape.forms.items()
        }
        by_class = {
            form.cls: found
            for form, found in writers.items()
            if form.how in ("text", "member") or form.cls in (bool, float)
        }

        def write(value: Any) -> None:
            if not (found := by_class.get(type(value)) or writers.get(self._form(shape, value, depth))):
                raise Unforeseen
            if is_tagged:
                append(found[0])
            found[1](value)

        return write

    def _writer_of(self, form: Form, parts: list[Shape], depth: int) -> Write:
        (how, cls, plain), append, mutables = form, self.words.append, self.mutables
        if how == "number":
            return (
                (lambda number: append(float_as_word(number)))
                if plain is float
                else lambda number: append(int(number))
            )
        if how == "text":
            return self._write_text
        if how == "absent":
            return lambda _: None
        if how == "member" or how == "handle":
            code = kind.code if (kind := member_type(cls)) else self.parameters.handles.number_of
            return lambda thing: append((self.number_of if cls in (object, Iterator) else code)(thing))
        writers = [self.writer(part, depth + 1) for part in parts]
        is_fixed = how == "row" or cls in (tuple, frozenset, bytes)

        def write(value: Any) -> None:
            held, before = _parts(form, value), len(mutables)
            if how == "items":
                append(len(held))
            for write_part, part in zip(
                repeat(writers[0]) if how == "items" else writers, held, strict=False
            ):
                write_part(part)
                if mutables and mutables[-1] is part and isinstance(value, dict):
                    mutables.pop()  # the pair is ours
            if not is_fixed or len(mutables) > before:
                mutables.append(value)

        return write

    def _write_text(self, text: str) -> None:
        bits = self._text_bits
        if not text.isascii() and ord(max(text)) >> bits - 1:
            self.parameters.admit_text(text)
            raise Unforeseen
        self.texts.append(data := text.encode(ENCODINGS[bits]) + bytes(8))  # it is read a word at a time
        self.words += id(data) + _START_OF_BYTES, len(text)


class Listed(list[Any]):
    """The items of an iterator, which is made again from them each time."""


def lasting(result: Any) -> Any:
    """A result that will be used again must stay as it is."""
    if hasattr(result, "__next__"):
        if len(items := Listed(islice(result, _MOST_ITEMS + 1))) > _MOST_ITEMS:
            raise Endless
        return items
    if numpy_name(type(result)) == "ndarray":
        (result := result.view()).flags.writeable = False
    return result


def _parts(form: Form, value: Any) -> Any:
    if form.how == "items":
        return list(value.items()) if isinstance(value, dict) else value
    if form.how == "row":
        return value if isinstance(value, tuple) else [column[0] for column in columns([value])]
    return list(attributes(value).values()) if form.how == "object" else ()
