"""`Record`: a state with named fields that is edited in a copy, then frozen."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, Self, dataclass_transform

from statesearch.core.annotations import annotations_of
from statesearch.core.errors import RuleError


def _refuse_write(*_: object, **__: object) -> NoReturn:
    raise RuleError(
        "this state is frozen: it was already yielded or given to the search, and other branches share it. "
        "Change a copy instead: `after = state.copy()`",
        kind="changed_parent",
    )


class _Cells(list[Any]):
    """A record's own list of plain values. It overrides nothing, so it is as fast as a list."""

    __slots__ = ()


class _Rows(list[Any]):
    """A record's own list of lists, or one that is empty. What is put in is copied, never shared."""

    __slots__ = ()

    def __setitem__(self, index: Any, row: Any) -> None:
        super().__setitem__(index, map(_own, list(row)) if isinstance(index, slice) else _own(row))

    def __imul__(self, times: Any) -> Self:  # type: ignore[misc]
        self[:] = self * times
        return self

    def __iadd__(self, rows: Iterable[Any]) -> Self:  # type: ignore[misc]
        self.extend(rows)
        return self

    def append(self, row: Any) -> None:
        super().append(_own(row))

    def insert(self, index: Any, row: Any) -> None:
        super().insert(index, _own(row))

    def extend(self, rows: Iterable[Any]) -> None:
        super().extend([_own(row) for row in rows])


class _FrozenCells(list[Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse_write
    append = extend = insert = pop = remove = clear = sort = reverse = _refuse_write

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class _FrozenRows(_FrozenCells):
    __slots__ = ()


_PLAIN = frozenset({int, bool, float, str, tuple, type(None)})


def _is_flat(items: list[Any]) -> bool:
    return _PLAIN.issuperset(map(type, items)) or not any(isinstance(item, list | Record) for item in items)


def _own(value: Any) -> Any:
    """A writable deep copy of a list or record; any other value as it is."""
    kind = type(value)
    if kind is int:
        return value
    if kind is _FrozenCells:
        return _Cells(value) if value else _Rows()
    if isinstance(value, list):
        return _Cells(value) if value and _is_flat(value) else _Rows(map(_own, value))
    return value.copy() if isinstance(value, Record) else value


def _freeze_value(value: Any) -> None:
    kind = type(value)
    if kind is _Cells:
        if not _is_flat(value):  # a list has taken the place of a plain value
            value[:] = map(_own, value[:])
            value.__class__ = _Rows
            _freeze_value(value)
        else:
            value.__class__ = _FrozenCells
    elif kind is _Rows:
        if _is_flat(value):
            value.__class__ = _FrozenCells
            return
        for row in value:
            _freeze_value(row)
        value.__class__ = _FrozenRows
    elif kind is not int and isinstance(value, Record):
        freeze(value)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


@dataclass_transform()
class Record:
    """A state whose annotated fields are numbers, bools, tuples and lists of them. Such states compile.

    A record is writable from its construction or `copy()` until the search receives it. Lists are copied on
    their way in, so two records never share one.
    """

    __slots__ = ("__dict__", "_hash")
    _hash: ClassVar[Any]  # for each record: its hash once it is frozen, None before
    _fields: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _values: ClassVar[Any]  # a function from a record to the values of its fields

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = [name for name, hint in annotations_of(cls).items() if "ClassVar" not in str(hint)]
        for name in own:
            if hasattr(Record, name):
                raise RuleError(f"a record's field cannot be called '{name}'")
        cls._fields = tuple(dict.fromkeys([*cls._fields, *own]))
        cls._defaults = cls._defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}
        cls._values = staticmethod(attrgetter(*cls._fields) if cls._fields else lambda _: ())
        # These two are all that `dataclasses.replace` and its kin ask of a class.
        # With no docstring, `dataclass` would take milliseconds to write one.
        members = {"__annotations__": dict.fromkeys(cls._fields, object), "__doc__": cls.__name__}
        outline = type(cls.__name__, (), members)
        dataclass(init=False, repr=False, eq=False)(outline)
        for name in ("__dataclass_fields__", "__dataclass_params__"):
            setattr(cls, name, getattr(outline, name))

    def __init__(self, /, *values: Any, **named: Any) -> None:
        fields = self._fields
        if named or len(values) != len(fields):
            values = arrange(type(self), values, self._defaults, named)
        _set_hash(self, None)
        self.__dict__.update(zip(fields, map(_own, values), strict=True))

    def copy(self) -> Self:
        """A writable copy, with copies of its lists and records."""
        twin = object.__new__(type(self))
        _set_hash(twin, None)
        mine, theirs = self.__dict__, twin.__dict__
        for name in self._fields:
            value = mine[name]
            theirs[name] = value if type(value) is int else _own(value)
        return twin

    def __setattr__(self, name: str, value: Any) -> None:
        if self._hash is not None:
            _refuse_write()
        fields = self.__dict__
        if name not in fields:
            raise AttributeError(f"{type(self).__name__} has no field '{name}'")
        fields[name] = value if type(value) is int else _own(value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a record's fields cannot be deleted")

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return bool(self._values(self) == self._values(other))

    def __hash__(self) -> int:
        known: int | None = self._hash
        return content_hash(self) if known is None else known

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, name) for name in self._fields)


_set_hash = vars(Record)["_hash"].__set__


def arrange(
    cls: type[Record], values: Iterable[Any], defaults: dict[str, Any], named: dict[str, Any]
) -> tuple[Any, ...]:
    """A constructor's arguments in the order of the fields."""
    values = tuple(values)
    rest, given = cls._fields[len(values) :], defaults | named
    if len(values) > len(cls._fields):
        raise TypeError(f"{cls.__name__} has {len(cls._fields)} fields but got {len(values)} values")
    for name in named:
        if name not in rest:
            raise TypeError(f"{cls.__name__} got an unknown or repeated field '{name}'")
    for name in rest:
        if name not in given:
            raise TypeError(f"{cls.__name__} needs a value for '{name}'")
    return (*values, *(given[name] for name in rest))


def content_hash(record: Record) -> int:
    """The hash of what the record holds now, frozen or not."""
    values = record._values(record)
    return hash(tuple(map(_hashable, values)) if len(record._fields) > 1 else _hashable(values))


def freeze(record: Record) -> None:
    """Make a record and its lists read-only."""
    if record._hash is None:
        for value in record.__dict__.values():
            if type(value) is not int:
                _freeze_value(value)
        _set_hash(record, hash(record._values(record)))
