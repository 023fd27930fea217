"""The types of compiled values. Each says which machine words, or *parts*, such a value has."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, fields
from enum import Flag
from functools import cache, cached_property
from operator import attrgetter
from types import FunctionType
from typing import Any, TypeVar, cast, dataclass_transform

from statesearch.compiler.ir.operands import DOUBLE, I64, PTR, Word, int_word
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import is_library_value, is_understood_enum
from statesearch.core.values import Sentinel

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(eq: bool = True) -> Callable[[type[T]], type[T]]:
    """A dataclass that only the type checker keeps frozen. It is quicker to define, and to make."""

    def declare(cls: Any) -> Any:
        dataclass(cls, eq=False, repr=False)  # each method that it writes costs a compilation at import
        if eq:
            key = attrgetter("__class__", *(each.name for each in fields(cls) if each.compare))
            cls.__eq__ = lambda self, other: type(other) is type(self) and key(self) == key(other)
            cls.__hash__ = lambda self: hash(key(self))
        return cls

    return declare


class Type:
    @property
    def words(self) -> tuple[Word, ...]:
        """The machine type of each part."""
        return tuple(word for kind in self.held for word in kind.words)

    @property
    def held(self) -> tuple[Type, ...]:
        """The types whose parts are among its own."""
        return ()


def bytes_of(*words: Word) -> int:
    return sum(word.bits // 8 for word in words)


@immutable(eq=False)
class Scalar(Type):
    name: str
    word: Word = I64

    @property
    def words(self) -> tuple[Word, ...]:
        return (self.word,)

    def __str__(self) -> str:
        return self.name


BOOL, INT, CHAR = Scalar("a bool"), Scalar("an int"), Scalar("a character")
FLOAT = Scalar("a float", DOUBLE)
MIXED = Scalar("a number that may be a float", DOUBLE)
"""An int or a float, held as a float. It is checked to stay where a float holds every int exactly."""
NARROW = Scalar("a NumPy int of under 64 bits")
"""Its arithmetic wraps, so that is checked to stay in range."""
WIDE = tuple(Scalar("an int", int_word(bits)) for bits in (128, 320, 640))
INTS = (BOOL, INT, *WIDE)
NUMBERS = (*INTS, MIXED, FLOAT)
BINARY: dict[Type, Scalar] = {kind: Scalar("the result of `bin`", kind.word) for kind in INTS[1:]}
"""Each is held as its number, as most only have their digits counted."""
SETS, MAPPINGS = (set, frozenset), (dict, Counter, defaultdict)
KEYS, VALUES, ITEMS = (type(getattr({}, name)()) for name in ("keys", "values", "items"))
PAIRED = (*MAPPINGS, KEYS, VALUES, ITEMS)
"""The classes whose items are held as pairs of a key and a value."""
EXACT_FLOATS = 2**53
MAX_GROUP = 256


def int_type(low: int, high: int) -> Scalar | None:
    """The narrowest that holds this range, if any does."""
    return next((kind for kind in INTS[1:] if max(high, ~low) >> kind.word.bits - 1 == 0), None)


@immutable(eq=False)
class Member(Scalar):
    """A member of an enum, held as its position. A flag, or a member that is an int, is held as its value."""

    cls: Any = None

    @cached_property
    def choices(self) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(self.cls.__members__.values())) if self.by_value else tuple(self.cls)

    @property
    def by_value(self) -> bool:
        return issubclass(self.cls, int | Flag)

    def code(self, member: Any) -> int:
        return int(member._value_) if self.by_value else self.choices.index(member)

    def member(self, code: int) -> Any:
        return self.cls(code) if self.by_value else self.choices[code]


_members: dict[type, Member] = {}


def member_type(cls: type) -> Member | None:
    if not is_understood_enum(cls):
        return None
    return _members.setdefault(cls, Member(f"a {cls.__name__}", cls=cls))


@immutable(eq=False)
class Handle(Scalar):
    """An object that stays in Python, held as a number. One that is not lasting is gone after this state."""

    cls: type = object
    """Any other class is a library's value, or one of constants that are equal only to themselves."""
    is_lasting: bool = True

    @property
    def is_foreign(self) -> bool:
        return self.cls in (object, Iterator) or is_library_value(self.cls)


def handle_type(cls: type = object, is_lasting: bool = True) -> Handle:
    return _handle_type(cast(Hashable, cls), is_lasting)


@cache
def _handle_type(cls: Any, is_lasting: bool) -> Handle:
    return Handle(
        "an object of Python's" if cls in (object, Iterator) else f"a {cls.__name__}", I64, cls, is_lasting
    )


@immutable(eq=False)
class Known(Type):
    """One Python object, known while compiling: None, a string, a function, a helper object."""

    thing: Any

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Known):
            return False
        return self.thing is other.thing or (
            type(self.thing) is type(other.thing) is str and self.thing == other.thing
        )

    def __hash__(self) -> int:
        return 0

    def __str__(self) -> str:
        return "None" if self.thing is None else f"a {type(self.thing).__name__}"


class Lambda:
    """A lambda in the rules that captures nothing, and so can be kept like a function of the module."""

    def __init__(self, node: ast.Lambda, outer: FunctionType) -> None:
        self.node, self.outer = node, outer

    def __call__(self) -> None:
        raise NotImplementedError("only compiled code calls it")


@immutable()
class Opaque(Type):
    """Something that compiled code may pass along, as an action, but not look at."""

    what: str = field(compare=False)

    def __str__(self) -> str:
        return self.what


class Text(Opaque):
    """A string that is passed along unread."""


@immutable(eq=False)
class Transient(Type):
    """Something that exists only while lowering, such as a function or an iterator that the rules make.

    Its parts are the values that it captured. No other pass knows it, so it is never put in a list.
    """

    items: tuple[Type, ...]

    @property
    def held(self) -> tuple[Type, ...]:
        return self.items


def is_transient(kind: Type) -> bool:
    return isinstance(kind, Transient) or any(map(is_transient, kind.held))


@immutable()
class Maybe(Type):
    """A value, or else None or a sentinel. The first part is 1 if the value is there."""

    inner: Type
    absent: Any

    @property
    def words(self) -> tuple[Word, ...]:
        return (I64, *self.inner.words)

    @property
    def held(self) -> tuple[Type, ...]:
        return (self.inner,)

    def __str__(self) -> str:
        return f"{self.inner} or {self.absent}"


@immutable()
class Either(Type):
    """A value of one of several unlike types. The first part says which, and each has parts of its own."""

    options: tuple[Type, ...]

    @property
    def words(self) -> tuple[Word, ...]:
        return (I64, *super().words)

    @property
    def held(self) -> tuple[Type, ...]:
        return self.options

    def __str__(self) -> str:
        return " or ".join(dict.fromkeys(map(str, self.options)))


@immutable()
class Group(Type):
    """A fixed number of values: a tuple, a named tuple, a dataclass or a complex number."""

    items: tuple[Type, ...]
    cls: type = tuple

    def __post_init__(self) -> None:
        if self.size > MAX_GROUP:
            raise Unsupported(f"a tuple holds more than {MAX_GROUP} values; use a list")

    @cached_property
    def size(self) -> int:
        return sum(item.size + 1 if isinstance(item, Group) else 1 for item in self.items)

    @property
    def held(self) -> tuple[Type, ...]:
        return self.items

    def __str__(self) -> str:
        return f"a {self.cls.__name__} ({', '.join(map(str, self.items))})"


def is_complex(kind: Type) -> bool:
    return isinstance(kind, Group) and kind.cls is complex


@immutable()
class Bits(Type):
    """A frozenset with a bit for each member of a universe: all that such sets are known to hold."""

    universe: str
    word: Word
    cls = frozenset

    @property
    def words(self) -> tuple[Word, ...]:
        return (self.word,)

    def __str__(self) -> str:
        return "a frozenset"


@immutable()
class View(Type):
    """Packed items in a table or a record: their address, their number and, if writable, the frozen flag."""

    item: Any  # a Storage
    cls: type
    writable: bool = False
    field: str | None = None

    @property
    def words(self) -> tuple[Word, ...]:
        return (PTR, I64, PTR)[: 2 + self.writable]

    def __str__(self) -> str:
        return f"a {self.cls.__name__}"


class Items:
    """The item type shared by all the lists that can meet in one variable. It widens as they are filled."""

    def __init__(self) -> None:
        self.merged: Items | None = None
        self.type: Type | None = None
        self.read_in_pass = -1
        self.scratch_space: Hashable = None
        """The global whose items they may be, which hold nothing until this move writes them."""

    @property
    def root(self) -> Items:
        return self if self.merged is None else self.merged.root


@immutable(eq=False)
class Scratch(Type):
    """A list, tuple, deque, set or dict that the rules built: the address of its header."""

    items: Items
    cls: type
    factory: Any = None
    """The factory, if it is a defaultdict."""

    @property
    def words(self) -> tuple[Word, ...]:
        return (PTR,)

    def __eq__(self, other: object) -> bool:
        same_items = isinstance(other, Scratch) and self.items.root is other.items.root
        return same_items and vars(self) | {"items": None} == vars(other) | {"items": None}

    def __hash__(self) -> int:
        return 0

    def __str__(self) -> str:
        return f"a {self.cls.__name__}"


@immutable()
class Instance(Type):
    """An object of an ordinary class that the rules made, or got in a state: its address."""

    cls: type

    @property
    def words(self) -> tuple[Word, ...]:
        return (PTR,)

    def __str__(self) -> str:
        return f"a {self.cls.__name__}"


@immutable()
class Packed(Type):
    """A record as flat bytes: its address and, if writable, its frozen flag's."""

    writable: bool

    @property
    def words(self) -> tuple[Word, ...]:
        return (PTR, PTR)[: 1 + self.writable]

    def __str__(self) -> str:
        return "a state"


def holds_new_record(kind: Type) -> bool:
    """Does it point into a record that the code made itself?"""
    return getattr(kind, "writable", False) or any(map(holds_new_record, kind.held))


@immutable()
class Boxed(Type):
    """A record whose lists are scratch lists, for code that replaces or resizes them."""

    @property
    def words(self) -> tuple[Word, ...]:
        return (PTR,)

    def __str__(self) -> str:
        return "a state"


@immutable()
class Address(Type):
    """A `machine.Pointer`."""

    cls: type

    @property
    def words(self) -> tuple[Word, ...]:
        return (PTR,)

    def __str__(self) -> str:
        return f"a pointer to {self.cls.__name__}"


@immutable()
class Range(Type):
    """A range, held as its start, step and length."""

    @property
    def words(self) -> tuple[Word, ...]:
        return (I64, I64, I64)

    def __str__(self) -> str:
        return "a range"


def is_absence(thing: Any) -> bool:
    return thing is None or isinstance(thing, Sentinel)


def is_foreign(kind: Type) -> bool:
    """Is it an object on which only Python can work?"""
    return isinstance(kind, Handle) and kind.is_foreign


def is_value_handle(kind: Type) -> bool:
    return isinstance(kind, Handle) and is_library_value(kind.cls)
