"""Finding one storage for all the values of a column: here for tables, and in `layout` for states."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from functools import partial
from itertools import accumulate
from typing import Any

from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import (
    SHORT_ROW,
    Array,
    Constant,
    Nothing,
    Number,
    Optional,
    Ragged,
    ShortRows,
    Storage,
    Variant,
    columns,
    flatten,
    letter,
    make_array,
    make_struct,
)
from statesearch.compiler.data.table_hashes import slots_for
from statesearch.compiler.types.classes import (
    INT_SUBCLASSES,
    NAMED_AS_PLAIN,
    SHARED_ROWS,
    container_class,
    field_names,
    has_identity,
    is_int_class,
    is_number_class,
    is_ordinary,
    overrides,
)
from statesearch.compiler.types.kinds import (
    BOOL,
    CHAR,
    EXACT_FLOATS,
    FLOAT,
    INT,
    MAPPINGS,
    MIXED,
    SETS,
    Known,
    handle_type,
    is_absence,
    member_type,
)
from statesearch.core.values import Sentinel

SHORT_TUPLE = 4
"""A tuple up to this long is held in registers; a longer one of like items is indexed in memory."""
MAX_OPTIONS = 64
_FEW_ROWS, _FEW_OBJECTS = 1024, 8
_SLACK = bytes(8)  # strings are read a word at a time
Describe = Callable[[Sequence[Any], Hashable], Storage]


def _are_numbered(values: Sequence[Any], parameters: Parameters) -> bool:
    cls = type(values[0])
    if has_identity(cls) and is_ordinary(cls) and len(set(map(id, values))) > _FEW_OBJECTS:
        parameters.number(cls)
    return parameters.is_numbered(cls)


def describe_number(
    values: Sequence[Any], kinds: set[type], key: Hashable, parameters: Parameters
) -> Storage | None:
    """The storage for a column of numbers, characters or enum members; None if it is not one."""
    if kinds == {bool}:
        return Number(BOOL, 8)
    if not all(parameters.admit(kind) for kind in kinds):
        return Nothing("a number with operators of its own")
    if len(kinds) == 1 and _are_numbered(values, parameters):
        return Number(handle_type(type(values[0])), 32, handles=parameters.handles)
    if len(kinds) == 1 and (member := member_type(type(values[0]))):
        codes = list(map(member.code, {*values, *member.choices}))
        return Number(member, parameters.width(key, min(codes), max(codes)))
    if all(map(is_number_class, kinds)):
        parameters.quirks |= {INT_SUBCLASSES for kind in kinds - {int} if issubclass(kind, int)}
    if all(map(is_int_class, kinds)):
        low, high = int(min(values)), int(max(values))
        if not (scalar := parameters.admit_ints(low, high)):
            return Nothing("an int beyond 640 bits")
        return Number(scalar, parameters.width(key, low, high) if scalar == INT else scalar.word.bits)
    if all(map(is_number_class, kinds)):
        if any(not isinstance(value, float) and abs(value) > EXACT_FLOATS for value in values):
            return Nothing("an int that is too large to be mixed with floats")
        return Number(FLOAT if all(issubclass(kind, float) for kind in kinds) else MIXED, 64)
    if kinds == {str} and set(map(len, values)) == {1}:
        return Number(CHAR, 32)
    return None


def family_of_class(cls: type) -> type | None:
    if cls is complex or is_number_class(cls):
        return complex
    if issubclass(cls, tuple) and is_row_class(cls) and not overrides(cls, "__eq__", "__ne__", "__hash__"):
        return tuple  # even with operators of its own
    if cls is bytes or (builtin := container_class(cls)):
        return bytes if cls is bytes else builtin
    return cls if is_row_class(cls) or member_type(cls) else None


def family_of(value: Any) -> Hashable:
    """Values of two families are never equal. An object that cannot be taken apart is a family of its own."""
    return family_of_class(type(value)) or id(value)


def family_in(parameters: Parameters, value: Any) -> Hashable:
    """Like `family_of`, where the objects of a class may be numbered."""
    cls: Any = type(value)
    return (
        cls
        if parameters.is_numbered(cls)
        else id(value)
        if has_identity(cls) and is_ordinary(cls)
        else family_of(value)
    )


def common_family(kinds: set[type]) -> type | None:
    families = set(map(family_of_class, kinds))
    return families.pop() if len(families) == 1 else None


@contextmanager
def fixed_sizes(parameters: Parameters) -> Iterator[None]:
    outer, parameters.fixes_sizes = parameters.fixes_sizes, True
    try:
        yield
    finally:
        parameters.fixes_sizes = outer


def describe_variant(
    values: Sequence[Any],
    key: Hashable,
    parameters: Parameters,
    describe_one: Describe,
    family: Callable[[Any], Hashable] = family_of,
) -> Storage:
    """The storage for values of several families."""
    for cls in set(map(type, values)):
        if has_identity(cls):
            _are_numbered(
                [value for value in values if type(value) is cls and type(family(value)) is int] or [None],
                parameters,
            )
    sorts: dict[Hashable, list[Any]] = {}
    for value in values:
        sorts.setdefault(family(value), []).append(value)
        if len(sorts) > MAX_OPTIONS:
            return Nothing(f"one of more than {MAX_OPTIONS} objects of the class {type(value).__name__}")
    with fixed_sizes(parameters):
        options = [
            Constant(Known(sort[0])) if type(name) is int else describe_one(sort, (key, "option", at))
            for at, (name, sort) in enumerate(sorts.items())
        ]
        return Variant(make_struct(options, tuple, key, parameters), tuple(sorts), family)


def _family_of_row(value: Any) -> Hashable:
    return (type(value), len(value)) if isinstance(value, tuple) else family_of(value)


def describe(values: Sequence[Any], key: Hashable, parameters: Parameters, depth: int = 0) -> Storage:
    """One storage that fits all the items of a table."""

    def inner(values: Sequence[Any], key: Hashable) -> Storage:
        return describe(values, key, parameters, depth + 1)

    kinds = set(map(type, values))
    if not kinds or depth > 8:
        return Nothing("a table nested too deeply" if kinds else None)
    if number := describe_number(values, kinds, key, parameters):
        return number
    for absent in filter(is_absence, values if kinds & {type(None), Sentinel} else ()):
        there = [value for value in values if value is not absent]
        with fixed_sizes(parameters):
            rest = inner(there or [0], key)
        rest = _ragged(there, rest.cls, key, parameters, inner) if isinstance(rest, Array) else rest
        is_plain = not isinstance(rest, Optional | Nothing)
        return Optional(rest, absent) if is_plain else Nothing("a table item that may be None")
    kind, cls = next(iter(kinds)), common_family(kinds)
    if cls in (list, set, dict) and len(set(map(id, values))) < len(values):
        parameters.quirks.add(SHARED_ROWS)
    if cls is None or (has_identity(kind) and len(kinds) == 1):
        return describe_variant(values, key, parameters, inner, partial(family_in, parameters))
    if cls is complex:
        parts = Number(FLOAT if kinds == {complex} else MIXED, 64)
        return make_struct([parts, parts], complex, key, parameters)
    named = len(kinds) == 1 and is_row_class(kind) and not hides_class_attribute(*values)
    if not named and len(kinds) == 1 and not container_class(kind) and kind is not bytes:
        return describe_variant(values, key, parameters, inner, id)
    lengths = set() if named else set(map(len, values))
    if named or (kinds == {tuple} and len(lengths) == 1 and _is_row_of_fields(values[0])):
        members = [inner(column, (key, i)) for i, column in enumerate(columns(values))]
        return make_struct(members, kind, key, parameters)
    if cls is tuple and _differ_in_shape(values, kinds, lengths):
        return describe_variant(values, key, parameters, inner, _family_of_row)
    if not all(container_class(kind) or kind is bytes for kind in kinds):
        return Nothing("a table of named tuples of several classes")
    parameters.quirks |= {NAMED_AS_PLAIN} if cls is tuple and kinds != {tuple} else set()
    if cls in (list, tuple) and len(lengths) == 1:
        return make_array(inner(flatten(values), (key, "item")), lengths.pop(), cls, key, parameters)
    if cls is str and any(issubclass(kind, Enum) for kind in kinds):
        return Nothing("a table of strings and enum members")
    if Counter in kinds and len(kinds) > 1:
        return Nothing("a table of counters and other dicts")
    return _ragged(values, Counter if kinds == {Counter} else cls, key, parameters, inner)


def _differ_in_shape(rows: Sequence[Any], kinds: set[type], lengths: set[int]) -> bool:
    """Are they tuples of a few shapes, such as ("fill", 1) and ("pour", 1, 2), not runs of like items?"""
    if len(kinds) > 1:
        return all(map(is_row_class, kinds))
    return len(lengths) > 1 and max(lengths) <= 8 and not common_family(set(map(type, flatten(rows))))


def is_row_class(cls: type) -> bool:
    """Can its values be taken apart into their fields?"""
    return bool(field_names(cls)) and not (issubclass(cls, tuple) and overrides(cls, "__iter__", "__len__"))


def hides_class_attribute(*rows: Any) -> bool:
    """An attribute that is no field is left behind, and the class's own must not stand in for it."""
    cls = type(rows[0])
    names = set[str]().union(*map(vars, rows)) if cls.__dictoffset__ else set()
    return any(hasattr(cls, name) for name in names.difference(field_names(cls)))


def _is_row_of_fields(row: tuple[Any, ...]) -> bool:
    return len(row) <= SHORT_TUPLE or (len(row) <= 16 and len(set(map(type, row))) > 1)


def describe_items(
    items: Sequence[Any], cls: type, key: Hashable, parameters: Parameters, inner: Describe
) -> Storage:
    if cls is str:
        parameters.admit_text(items)
        return letter(parameters)
    return Number(INT, 8, signed=False) if cls is bytes else inner(items, key)


def pool_of(
    rows: Sequence[Any], data: bytes, item: Storage, cls: type, parameters: Parameters
) -> tuple[bytes, list[int]]:
    """The rows' packed items with the slots of each dict or set put in, and where each row's items start."""
    sizes = list(map(item.size.value.__mul__, map(len, rows)))
    if cls not in (*SETS, *MAPPINGS):
        return data + _SLACK, list(accumulate(sizes, initial=0))[:-1]
    pieces, starts, end, taken = [], [], 0, 0
    for row, size in zip(rows, sizes, strict=True):
        slots = slots_for(list(row), parameters.text_bits)
        pieces += [slots, data[taken : taken + size]]
        starts.append(end + len(slots))
        end, taken = starts[-1] + size, taken + size
    return b"".join([*pieces, _SLACK]), starts


def _ragged(
    rows: Sequence[Any], cls: type, key: Hashable, parameters: Parameters, inner: Describe
) -> Storage:
    distinct = {id(row): row for row in rows}
    items = flatten(list(distinct.values()))
    item = describe_items(items, cls, (key, "item"), parameters, inner)
    is_short = isinstance(item, Number) and max(map(len, rows)) * item.size.value < SHORT_ROW
    if is_short and len(rows) <= _FEW_ROWS and cls not in SETS:
        return ShortRows(item, cls)
    pool, starts = pool_of(list(distinct.values()), item.pack(items), item, cls, parameters)
    return Ragged(
        item, parameters.address((key, "pool"), pool), cls, dict(zip(distinct, starts, strict=True))
    )
