"""Handing values to Python. The code writes words, and comes with a function that makes the value of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from ctypes import string_at
from dataclasses import replace
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any, cast

from statesearch.compiler.data.replies import word_as_float
from statesearch.compiler.data.storage import MUTABLE_COLLECTIONS, interned
from statesearch.compiler.data.table_hashes import ENCODINGS
from statesearch.compiler.ir.operands import DOUBLE, I64, Number, Operand
from statesearch.compiler.lowering import fields, objects, string_bytes
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import by_case
from statesearch.compiler.operations import sequences, strings
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import INT_SUBCLASSES, NAMED_AS_PLAIN, FixedDict, is_ordinary
from statesearch.compiler.types.facts import DISGUISED_INTS, LITERALS_CHANGE, READS_ALL_TEXT, READS_TEXT
from statesearch.compiler.types.kinds import (
    BOOL,
    CHAR,
    INT,
    ITEMS,
    MAPPINGS,
    MIXED,
    NARROW,
    WIDE,
    Bits,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Lambda,
    Maybe,
    Member,
    Range,
    Scratch,
    Text,
    Type,
    View,
    is_absence,
)
from statesearch.compiler.types.values import NONE, Value, known
from statesearch.core.record import Record, freeze
from statesearch.core.snapshot import attributes


class Message:
    """The words of one call, as Python reads them."""

    words: Iterator[int]

    def __init__(self, object_at: Callable[[int], Any], unique: dict[type, list[Any]]) -> None:
        self.object_at, self.unique = object_at, unique
        self.copies: dict[int, Any] = {}
        """Of the lists and objects, by their addresses."""
        self.before: list[Any] = []
        """What each of those held."""

    def once(self, address: int, thing: Any) -> Any:
        if address not in self.copies:
            self.copies[address] = thing
            self.before.append(copy(_held_by(thing)))
        return self.copies[address]

    def is_unchanged(self) -> bool:
        return all(map(_are_same, self.before, map(_held_by, self.copies.values())))


def _held_by(thing: Any) -> Any:
    return thing if type(thing) in MUTABLE_COLLECTIONS else attributes(thing)


def _are_same(before: Any, now: Any) -> bool:
    return bool(before == now) and (not isinstance(now, dict) or list(before) == list(now))


Read = Callable[[Message], Any]


def _word(message: Message) -> int:
    return next(message.words)


def _made(cls: Any, names: Any, parts: list[Any]) -> Any:
    if issubclass(cls, tuple):
        return tuple.__new__(cls, parts)
    if issubclass(cls, FixedDict):
        return dict(zip(names, parts, strict=True))
    if cls is list or cls is complex or issubclass(cls, Record):
        return parts if cls is list else cls(*parts)
    thing = SimpleNamespace() if cls is SimpleNamespace else object.__new__(cls)
    for name, part in zip(names, parts, strict=True):
        object.__setattr__(thing, name, part)
    return thing


class Sender:
    """It writes among the records, as nothing else is put there meanwhile."""

    def __init__(self, cx: Context, is_lookup: bool) -> None:
        """A lookup goes by equality, so it need not tell 1 from True or 1.0."""
        self.cx, self.is_lookup, self._above = cx, is_lookup, list[Type]()

    def _write(self, word: Number) -> Operand:
        self.cx.code.store(word, place := self.cx.allocate("records", 8), "message")
        return place

    def send(self, value: Value) -> Read:
        if (kind := value.type) in self._above:
            raise Unsupported(f"{kind} cannot be handed to Python, as it can hold another of its kind")
        self._above.append(kind)
        try:
            if isinstance(kind, Known):
                return self._constant(kind.thing)
            if isinstance(kind, Maybe | Either):
                return self._option(value)
            if strings.is_string(value):
                return self._text(value)
            if isinstance(kind, View | Scratch | Bits):
                return self._collection(value, kind)
            is_row = isinstance(kind, Group | Instance) or fields.is_record(self.cx, value)
            return self._row(value) if is_row else self._scalar(value)
        finally:
            self._above.pop()

    def _require_exact(self, is_exact: bool, value: Value) -> None:
        if not (is_exact or self.is_lookup):
            raise Unsupported(f"{value.type} cannot be handed to Python, as its exact class is not known")

    def _constant(self, thing: Any) -> Read:
        if is_absence(thing) or type(thing) is str:
            return lambda _: thing
        if isinstance(thing, Lambda):
            raise Unsupported("a lambda in a variable cannot be handed to Python")
        if isinstance(thing, set | dict):
            self.cx.facts.learn(LITERALS_CHANGE)
        return self._scalar(self.cx.reader.handle(None, thing))

    def _option(self, value: Value) -> Read:
        options = [known(value.type.absent)] if isinstance(value.type, Maybe) else []
        reads: dict[int, Read] = {}

        def send(tag: int, option: Value) -> Value:
            reads[tag] = self.send(option)
            return NONE

        self._write(value.word)
        cases = [partial(send, *pair) for pair in enumerate(options + value.members())]
        by_case(self.cx, value.word, cases, tolerant=False)
        return lambda message: reads[next(message.words)](message)

    def _scalar(self, value: Value) -> Read:
        cx, code, kind = self.cx, self.cx.code, value.type
        if isinstance(kind, Text):
            cx.facts.learn(READS_ALL_TEXT if cx.facts.holds(READS_TEXT) else READS_TEXT)
        if kind in WIDE:
            for shift in range(0, bits := kind.words[0].bits, 64):
                self._write(code.resized(code.op("ashr", value.word, shift), I64))
            return partial(_wide, bits // 64)
        if isinstance(kind, Range):
            for part in value.parts:
                self._write(part)
            return _range
        if kind.words == (DOUBLE,):
            if kind == MIXED and not self.is_lookup:
                is_whole = code.compare(
                    "oeq", code.op("sub", value.word, code.function_of("trunc", value.word)), 0.0
                )
                cx.check(code.negate(is_whole), "a number that may be an int or a float is handed to Python")
            self._write(code.converted("bitcast", value.word, I64))
            return _whole_or_float if kind == MIXED else lambda message: word_as_float(next(message.words))
        if (
            kind not in (INT, BOOL)
            and not isinstance(kind, Member | Handle)
            and (kind != NARROW or not self.is_lookup)
        ):
            raise Unsupported(f"{kind} cannot be handed to Python")
        self._write(value.word)
        if isinstance(kind, Handle):
            return lambda message: message.object_at(next(message.words))
        if isinstance(kind, Member):
            return lambda message: kind.member(next(message.words))
        if kind == BOOL:
            return lambda message: bool(next(message.words))
        is_exact = value.literal is not None or not (
            cx.facts.holds(DISGUISED_INTS) or INT_SUBCLASSES in cx.parameters.quirks
        )
        self._require_exact(is_exact, value)
        return _word

    def _items(self, items: Value, send: Callable[[Value], Read]) -> Callable[[Message], list[Any]]:
        cx, reads, count = self.cx, list[Read](), self.cx.code.variable(0)

        def add(item: Value) -> None:
            reads.append(send(item))
            count.increase()

        place = self._write(0)
        sequences.each(cx, items, add)
        cx.code.store(count.get(), place, "message")
        if reads == [_word]:
            return lambda message: list(islice(message.words, next(message.words)))
        return lambda message: [reads[0](message) for _ in range(next(message.words))]

    def _code(self, character: Value) -> Read:
        self._write(character.word)
        return _word

    def _text(self, value: Value) -> Read:
        piece, size = strings.as_piece(self.cx, value), string_bytes.width(self.cx)
        if piece.type == CHAR:
            self._write(piece.word)
            return lambda message: chr(next(message.words))
        self._write(self.cx.code.converted("ptrtoint", piece.word, I64))
        self._write(piece.parts[1])
        encoding = ENCODINGS[8 * size]
        return lambda message: string_at(next(message.words), size * next(message.words)).decode(encoding)

    def _collection(self, value: Value, kind: View | Scratch | Bits) -> Read:
        cx, cls, factory = self.cx, kind.cls, getattr(kind, "factory", None)
        if cls not in (*MUTABLE_COLLECTIONS, tuple, frozenset, bytes):
            raise Unsupported(f"{kind} cannot be handed to Python")
        self._require_exact(cls is not tuple or NAMED_AS_PLAIN not in cx.parameters.quirks, value)
        if isinstance(factory, Lambda):
            raise Unsupported("a defaultdict with a lambda cannot be handed to Python")
        make: Any = partial(defaultdict, factory) if cls is defaultdict else cls
        if (
            is_mutable := cls in MUTABLE_COLLECTIONS
        ):  # a table's rows can start at one address, so they get none
            self._write(cx.code.converted("ptrtoint", value.word, I64) if isinstance(kind, Scratch) else 0)
        items = self._items(
            Value(replace(cast(View, kind), cls=ITEMS), value.parts) if cls in MAPPINGS else value,
            self._code if cls in (bytes, bytearray) else self.send,
        )

        def read(message: Message) -> Any:
            address = next(message.words) if is_mutable else 0
            thing = make(dict(items(message)) if cls in MAPPINGS else items(message))
            return message.once(address or ~len(message.copies), thing) if is_mutable else thing

        return read

    def _row(self, value: Value) -> Read:
        cx, kind = self.cx, value.type
        cls = fields.class_with_fields(cx, value)
        self._require_exact(cls is not tuple or NAMED_AS_PLAIN not in cx.parameters.quirks, value)
        if isinstance(kind, Instance):
            if not objects.is_complete(cx, cls) or cx.constructors:
                raise Unsupported(f"{kind} cannot be handed to Python, as it may lack an attribute")
            self._write(cx.code.converted("ptrtoint", value.word, I64))
            order = (
                fields.by_name(cx, value) if issubclass(cls, Record | FixedDict) else objects.places(cx, cls)
            )
            parts = {name: objects.get(cx, value, name) for name in order}
        else:
            parts = fields.by_name(cx, value) or {str(at): part for at, part in enumerate(value.members())}
        reads, names = list(map(self.send, parts.values())), tuple(parts)
        is_mutable = cls is list or is_ordinary(cls) or issubclass(cls, Record)
        if cls is tuple:
            return lambda message: tuple([read(message) for read in reads])

        def read(message: Message) -> Any:
            address = next(message.words) if isinstance(kind, Instance) else 0
            thing = _made(cls, names, [read(message) for read in reads])
            if cls in message.unique:
                return interned(thing, message.unique)
            if isinstance(thing, Record):
                freeze(thing)  # so that a write to it is an error
                return thing
            return message.once(address or ~len(message.copies), thing) if is_mutable else thing

        return read


def _wide(count: int, message: Message) -> int:
    *low, high = islice(message.words, count)
    return sum(word % (1 << 64) << 64 * at for at, word in enumerate(low)) + (high << 64 * len(low))


def _range(message: Message) -> range:
    start, step, count = islice(message.words, 3)
    return range(start, start + step * count, step)


def _whole_or_float(message: Message) -> float:
    return int(number) if (number := word_as_float(next(message.words))).is_integer() else number
