"""Python objects that compiled code reads but never changes.

The lowering takes every look at them through a `Reader`. Taking the same looks at another subject then shows,
with no new translation, whether the same code serves it, and gathers the parameters for it.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from functools import partial
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple, cast

from statesearch.compiler.data.describing import (
    SHORT_TUPLE,
    describe,
    describe_items,
    hides_class_attribute,
    is_row_class,
    pool_of,
)
from statesearch.compiler.data.numpy_tables import is_numpy, numpy_constant
from statesearch.compiler.data.parameters import Parameters, Size
from statesearch.compiler.data.storage import Nothing, Number, Storage, Variant, flatten
from statesearch.compiler.ir.operands import DOUBLE, I64
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import container_class, outline
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    INT,
    Handle,
    Known,
    Member,
    Opaque,
    Scalar,
    View,
    handle_type,
    member_type,
)
from statesearch.compiler.types.values import Value, group, integer, known, real, scalar

_BUFFERS = (bytes, bytearray, array)
_large_tuples: dict[int, tuple[Any, Storage, bytes]] = {}
"""The last few, packed: they cannot change, and the instances of a batch often share one, such as a map."""

Fetch = Callable[..., Any] | None
"""A function of the objects looked at. It must be the same one each time. None gives the object itself."""


class _Found(NamedTuple):
    """An object that an earlier look found, by its number. It differs from subject to subject."""

    number: int


class _Given:
    """Any other object, which is the same for every subject."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.key = thing if type(thing) is str else id(thing)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Given) and self.key == other.key


class Look(NamedTuple):
    """It is also the key of the parameters that it makes, so no user's name can clash with one of ours."""

    purpose: str
    fetch: Fetch
    objects: tuple[_Found | _Given, ...]


class Reader:
    def __init__(self, subject: object, parameters: Parameters) -> None:
        self.subject, self.parameters = subject, parameters
        self._outlines: dict[type, Any] = {}
        self.forget()

    def forget(self) -> None:
        self._objects = [self.subject, self.parameters.universes]
        self._numbers = {id(thing): number for number, thing in enumerate(self._objects)}
        self._results: dict[Look, Any] = {}
        self._shapes: dict[Look, Hashable] = {}

    def read(self, fetch: Fetch, *things: Any, literal: bool = False) -> Value:
        """A `literal` number becomes part of the code, any other a parameter. Raises `Unreadable`."""
        return cast(Value, self._value("literal" if literal else "parameter", fetch, things))

    def table(self, fetch: Fetch, *things: Any) -> Value:
        """A read-only view of a container's items, in the order that Python iterates them."""
        return cast(Value, self._value("table", fetch, things))

    def handle(self, fetch: Fetch, *things: Any) -> Value:
        """The object itself, to be handed back to Python."""
        return cast(Value, self._value("handle", fetch, things))

    def ask(self, fetch: Callable[..., Hashable], *things: Any) -> Any:
        """An answer that decides which code is written."""
        return self._value("answer", fetch, things)

    def _value(self, purpose: str, fetch: Fetch, things: tuple[Any, ...]) -> Any:
        objects = [_Found(self._numbers[id(t)]) if id(t) in self._numbers else _Given(t) for t in things]
        result = self._results.get(look := Look(purpose, fetch, tuple(objects))) or self._take(look)
        if result is Unreadable:
            raise Unreadable("Python fails here")
        return result

    def _take(self, look: Look) -> Any:
        if look not in self._results:  # so a property is computed once
            things = [self._objects[o.number] if isinstance(o, _Found) else o.thing for o in look.objects]
            try:
                thing = look.fetch(*things) if look.fetch else things[0]
            except Exception:
                thing = Unreadable
            if look.purpose == "table" and thing is not Unreadable:
                thing = self._table(thing, look)
            elif look.purpose == "handle" and thing is not Unreadable:
                thing = self._handle(thing, look, object)
            elif look.purpose != "answer" and thing is not Unreadable:
                thing = self._constant(thing, look, look.purpose == "literal")
            self._results[look], self._shapes[look] = thing, self.shape(thing)
        return self._results[look]

    def shapes(self) -> dict[Look, Hashable]:
        """Each look so far, with all that the code depends on in what it found."""
        return dict(self._shapes)

    def finds(self, shapes: dict[Look, Hashable]) -> bool:
        for look, shape in shapes.items():
            self._take(look)
            if self._shapes[look] != shape:
                return False
        return True

    def shape(self, thing: Any) -> Any:
        if isinstance(thing, Known):
            found = thing.thing
            if type(found) is str or isinstance(found, type | BuiltinFunctionType | ModuleType):
                return self.shape(found)
            kind = found.__code__ if isinstance(found, FunctionType) else self.shape(type(found))
            return self._numbers.get(id(found)) or _Given(found), kind
        if isinstance(thing, type):
            return self._outlines.get(thing) or self._outlines.setdefault(thing, (thing, outline(thing)))
        if isinstance(thing, Member | Handle):
            return thing, self.shape(thing.cls)
        if isinstance(thing, Size):
            return thing.operand
        if isinstance(thing, tuple):
            return tuple(map(self.shape, thing))
        if is_dataclass(thing) and not isinstance(thing, Scalar):
            return type(thing), *(self.shape(getattr(thing, f.name)) for f in fields(thing) if f.compare)
        return thing

    def _handle(self, thing: Any, key: Hashable, cls: type) -> Value:
        return Value(
            handle_type(cls), (self.parameters.add(key, I64, self.parameters.handles.number_of(thing)),)
        )

    def _constant(self, thing: Any, key: Hashable, literal: bool) -> Value:
        kind, add = type(thing), self.parameters.add
        if isinstance(thing, bool):
            return scalar(BOOL, thing)
        if not self.parameters.admit(kind):
            return Value(Opaque("a number with operators of its own"))
        if member := member_type(kind):
            return scalar(member, member.code(thing))
        if isinstance(thing, int):
            if (wide := self.parameters.admit_ints(int(thing), int(thing))) != INT:
                return scalar(wide, thing) if wide else Value(Opaque("an int beyond 640 bits"))
            return integer(int(thing) if literal else add(key, I64, int(thing)))
        if isinstance(thing, float):
            return real(thing) if literal else Value(FLOAT, (add(key, DOUBLE, thing),))
        if kind is complex:
            parts = enumerate((thing.real, thing.imag))
            return group([self._constant(part, (key, "part", i), literal) for i, part in parts], complex)
        if self.parameters.is_numbered(kind):
            return self._handle(thing, key, kind)
        if is_numpy(thing):
            return numpy_constant(thing, key, self.parameters)
        named = isinstance(thing, tuple) and is_row_class(kind) and not hides_class_attribute(thing)
        if named or kind in _BUFFERS or container_class(kind) in (list, tuple, range):
            return self._sequence(thing, key, literal, named)
        if kind is not str and id(thing) not in self._numbers:
            self._numbers[id(thing)] = len(self._objects)
            self._objects.append(thing)
        return known(thing)

    def _sequence(self, thing: Any, key: Hashable, literal: bool, named: bool) -> Value:
        def members() -> list[Value]:
            return [self._constant(item, (key, "member", i), literal) for i, item in enumerate(thing)]

        if named:
            return group(members(), type(thing))
        kinds = set(map(type, thing)) if isinstance(thing, tuple) and len(thing) <= 32 else None
        if (
            kinds is not None
            and len(thing) <= SHORT_TUPLE
            and all(issubclass(k, int | float | complex) for k in kinds)
        ):
            return group(members())
        value = self._table(thing, key)
        assert isinstance(value.type, View)
        if (isinstance(value.type.item, Nothing | Variant) or len(kinds or ()) > 1) and 0 < len(thing) <= 32:
            return group(members(), value.type.cls)  # such as a list of functions, which a loop can unroll
        return value

    def _table(self, thing: Any, key: Hashable) -> Value:
        item: Storage
        cls: type
        data, start = thing, 0
        if isinstance(thing, bytes | bytearray):
            item, cls = Number(INT, 8, signed=False), type(thing)
        elif isinstance(thing, array) and thing.typecode in "bBhHiIlq":
            item, cls = Number(INT, 8 * thing.itemsize, signed=thing.typecode.islower()), array
        else:
            if len(thing) > 1 << 28:
                raise Unsupported(f"a table of {len(thing):,} items is too large")
            cls = Counter if type(thing) is Counter else container_class(type(thing)) or type(thing)
            item, data, start = self._packed(thing, cls, key)
        count = self.parameters.size((key, "count"), len(thing))
        return Value(View(item, cls), (self.parameters.address((key, "items"), data, start), count.operand))

    def _packed(self, thing: Any, cls: type, key: Hashable) -> tuple[Storage, bytes, int]:
        if id(thing) in _large_tuples:
            return *_large_tuples[id(thing)][1:], 0
        if type(thing) is defaultdict:  # the Python search may be adding to it
            thing = thing.copy()
        items, parameters = flatten([thing]), self.parameters
        item = describe_items(items, cls, key, parameters, partial(describe, parameters=parameters))
        data, (start,) = pool_of([thing], item.pack(items), item, cls, parameters)
        if cls is tuple and isinstance(item, Number) and len(items) > 2000 and not self.parameters.quirks:
            if len(_large_tuples) >= 4:
                del _large_tuples[next(iter(_large_tuples))]
            _large_tuples[id(thing)] = thing, item, data
        return item, data, start


class Unreadable(Unsupported):
    """Looking raised an exception."""
