"""Choosing how to store one place of a state, from the values that a sample of states has there."""

import numbers
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

from statesearch.compiler.data.describing import (
    SHORT_TUPLE,
    common_family,
    describe_items,
    describe_number,
    describe_variant,
    family_in,
    fixed_sizes,
    hides_class_attribute,
    is_row_class,
)
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import (
    MUTABLE_COLLECTIONS,
    UNORDERED_CLASSES,
    Bag,
    Mask,
    Mutable,
    Nothing,
    Number,
    Optional,
    Storage,
    Varying,
    columns,
    contents,
    flatten,
    make_array,
    make_struct,
)
from statesearch.compiler.data.universes import classes_in, common_order, kind_of
from statesearch.compiler.ir.operands import DOUBLE, int_word
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import (
    NAMED_AS_PLAIN,
    container_class,
    fixed_dict,
    has_identity,
    is_dataclass,
    is_library_value,
    is_number_class,
    is_ordinary,
    is_value_class,
)
from statesearch.compiler.types.kinds import (
    BOOL,
    CHAR,
    INT,
    WIDE,
    Bits,
    Handle,
    Known,
    Maybe,
    Scalar,
    Type,
)
from statesearch.core.record import Record
from statesearch.core.snapshot import ATOMS, attributes

_MAX_NESTING, _MAX_BYTES, _MOST_FIELDS = 12, 1 << 22, 16
_ADVICE = "use numbers, strings, enums, the built-in collections and your own classes"


def _outline(value: Any) -> Any:
    """The class of a value and of its first item; None for an empty one."""
    if isinstance(value, list | tuple | set | frozenset | deque | dict):
        return (type(value), type(next(iter(value)))) if value else None
    return type(value)


def _sort_of_column(column: Sequence[Any]) -> type | None:
    """Its family, leaving None aside. Real numbers are a sort of their own, as only they have an order."""
    if not (kinds := set(map(type, column)) - {type(None)}):
        return type(None)
    family = common_family(kinds)
    return float if family is complex and complex not in kinds else family


class StorageChooser:
    def __init__(
        self,
        parameters: Parameters,
        is_plain: bool,
        outliers: int,
        like: "StorageChooser | None",
        is_constant: Callable[[Any], bool],
    ) -> None:
        self.parameters, self.is_plain, self._outliers = parameters, is_plain, outliers
        self.is_constant = is_constant
        self._place = "the state"
        self.mutables: dict[type, Mutable] = {}
        """One storage for each class of mutable thing in the states."""
        self.widened: dict[Hashable, Type] = like.widened if like else {}
        """Leaves that the rules give a wider type than the sample does, such as a float for a 0."""
        self.untyped: set[Hashable] = set()
        """Leaves that hold only None at first, and so take the type of what the rules put there."""
        self.initial_types: dict[Hashable, Type | None] = {}
        """Of each leaf, before any widening. What was learnt of one type does not hold for another."""
        self.unnamed: set[Hashable] = like.unnamed if like else set()
        """Places that start with a named tuple, but where the rules also put other tuples."""
        self._members: dict[str, set[Any]] = {}
        self._universes: dict[str, tuple[Any, ...] | None] = {}

    def _refusal(self, what: str | None, fix: str = _ADVICE) -> Unsupported:
        return Unsupported(f"{self._place} holds {what}; {fix}")

    def _describe(self, values: Sequence[Any], key: Hashable, depth: int, alone: bool = False) -> Storage:
        """A value that is `alone` is not an item of a sequence."""
        if depth > _MAX_NESTING:
            raise self._refusal(f"values nested more than {_MAX_NESTING} deep", "use a flat tuple")
        kinds = set(map(type, values))
        present = [value for value in values if value is not None] if type(None) in kinds else values
        optional, kinds = len(present) < len(values), kinds - {type(None)}
        if self.is_plain and not ATOMS.issuperset(kinds) and any(map(self._mutable_class, present)):
            return self._with_mutables(values, present, key, depth, alone)
        if any(hasattr(kind, "tzinfo") for kind in kinds) and any(
            getattr(value, "tzinfo", None) for value in present
        ):
            raise self._refusal("a time with a zone", "use one without")
        if leaf := self._leaf(present, kinds, key, alone):
            return Optional(leaf, None) if optional or isinstance(self.widened.get(key), Maybe) else leaf
        family = common_family(kinds)
        if (optional or not family) and any(issubclass(kind, list) for kind in kinds):
            if self.is_plain:
                raise self._refusal(f"a {next(kind for kind in kinds if issubclass(kind, list)).__name__}")
            raise self._refusal("a list at times, and at times something else", "use a tuple for the list")
        if optional:
            with fixed_sizes(self.parameters):
                return Optional(self._describe(present, key, depth + 1, alone), None)
        self.parameters.quirks |= (
            {NAMED_AS_PLAIN} if (family is tuple and len(kinds) > 1) or key in self.unnamed else set()
        )
        if family is None or is_ordinary(family):
            return self._variant(values, key, depth, alone)
        if family is frozenset:
            return self._set(values, key, depth)
        if family is tuple and not (self._is_named(values, kinds, key) or all(map(container_class, kinds))):
            raise self._refusal("tuples of several classes, one with its own operators", "use one class")
        if family in (list, str, bytes) or (family is tuple and not self._has_fields(values, kinds, key)):
            return self._sequence(values, family, key, depth)
        cls = self._row_class(values, kinds, family, key)
        members = [self._describe(c, (key, i), depth + 1, alone) for i, c in enumerate(columns(values))]
        return make_struct(members, cls, key, self.parameters)

    def _mutable_class(self, value: Any) -> type | None:
        cls = list if type(value).__module__ == Record.__module__ and isinstance(value, list) else type(value)
        if cls in ATOMS or cls is tuple:
            return None
        return (
            cls if cls in MUTABLE_COLLECTIONS or (is_ordinary(cls) and not self.is_constant(value)) else None
        )

    def _family(self, value: Any) -> Hashable:
        if cls := self._mutable_class(value):
            return cls
        is_single = is_ordinary(type(value)) and not self.parameters.is_numbered(type(value))
        return id(value) if is_single else family_in(self.parameters, value)

    def _with_mutables(
        self, values: Sequence[Any], present: Sequence[Any], key: Hashable, depth: int, alone: bool
    ) -> Storage:
        if len(present) < len(values):
            with fixed_sizes(self.parameters):
                return Optional(self._describe(present, key, depth + 1, alone), None)
        classes = set(map(self._mutable_class, values))
        if len(classes) > 1:
            alike = [cls for cls in set(map(type, values)) if issubclass(cls, set | frozenset | dict)]
            if len({issubclass(cls, dict) for cls in alike}) < len(alike):
                raise self._refusal(
                    f"both a {alike[0].__name__} and a {alike[1].__name__} in one place", "use one"
                )
            return self._variant(values, key, depth, alone)
        storage = self._mutable(values, classes.pop() or object, key, depth + 1, alone)
        self.mutables[storage.cls] = storage
        return storage

    def _mutable(self, values: Sequence[Any], cls: type, key: Hashable, depth: int, alone: bool) -> Mutable:
        if issubclass(cls, dict) and not self._is_fixed_dict(values, cls):
            return self._mapping(values, cls, key, depth)
        if cls is set:
            return Mutable(self._set(values, key, depth), cls, key=key)
        if cls is deque and any(value.maxlen is not None for value in values):
            raise self._refusal("a deque with a `maxlen`")
        if cls in (list, deque, bytearray):
            return Mutable(self._sequence(values, list, key, depth), cls, key=key)
        names = tuple(
            values[0] if cls is dict else cls._fields if issubclass(cls, Record) else attributes(values[0])
        )
        if not issubclass(cls, dict | Record) and any(
            attributes(value).keys() != set(names) for value in values
        ):
            raise self._refusal(
                f"a {cls.__name__} whose attributes come and go", "set them all in `__init__`"
            )
        cls = fixed_dict(names) if cls is dict else cls
        rows = [contents(value, cls, names) for value in values]
        members = [self._describe(column, (key, at), depth, alone) for at, column in enumerate(columns(rows))]
        return Mutable(make_struct(members, tuple, key, self.parameters), cls, names, key=key)

    def _is_fixed_dict(self, values: Sequence[Any], cls: type) -> bool:
        """Does it serve as an object does, with a name for each of some unlike things?"""
        first = values[0]
        is_named = cls is dict and set(map(type, first)) == {str} and len(first) <= 2 * _MOST_FIELDS
        if not is_named or any(list(value) != list(first) for value in values):
            return False
        sorts = ({_outline(value[name]) for value in values} - {None} for name in first)
        return len(set(map(type, first.values()))) > 1 or len(set(map(frozenset, sorts)) - {frozenset()}) > 1

    def _mapping(self, values: Sequence[Any], cls: type, key: Hashable, depth: int) -> Mutable:
        """Equal dicts need equal bytes. So their keys always come in one order, or else they are sorted."""
        factories = {getattr(value, "default_factory", None) for value in values}
        if len(factories) > 1:
            raise self._refusal("defaultdicts with several factories", "use one")
        factory = Known(factories.pop()) if cls is defaultdict else None
        is_steady = all(list(value) == list(values[0]) for value in values)
        rows = [
            [pair for pair in value.items() if is_steady or cls is not Counter or pair[1]] for value in values
        ]
        order = (
            common_order([[pair[0] for pair in row] for row in rows])
            if self._outliers < 3 or is_steady
            else None
        )
        if order is not None and any(map(self._mutable_class, order)):
            order = None
        self.parameters.universes[ranks := f"the keys of {key}"] = {
            name: at for at, name in enumerate(order or ())
        }
        pairs = flatten(rows)
        item = [self._describe([pair[at] for pair in pairs], (key, "item", at), depth + 1) for at in (0, 1)]
        held = make_struct(item, tuple, (key, "item"), self.parameters)
        inner = self._rows(rows, held, Bag if order is None else list, key, may_vary=not is_steady)
        return Mutable(inner, cls, factory=factory, ranks="" if order is None else ranks, key=key)

    def _variant(self, values: Sequence[Any], key: Hashable, depth: int, alone: bool) -> Storage:
        for cls in filter(is_library_value, set(map(type, values))):
            if issubclass(cls, numbers.Number) and any(map(is_number_class, map(type, values))):
                raise self._refusal(f"a {cls.__name__} where it also has other numbers", "use one class")
        for value in {id(value): value for value in values}.values():
            if type(self._family(value)) is int and not (
                has_identity(type(value)) or self.is_constant(value)
            ):
                raise self._refusal(f"a {type(value).__name__}")
            if type(self._family(value)) is int and has_identity(type(value)) and not self.is_constant(value):
                raise self._refusal(f"a {type(value).__name__} that the rules make")
        found = describe_variant(
            values,
            key,
            self.parameters,
            lambda sort, key: self._describe(sort, key, depth + 1, alone),
            self._family,
        )
        if isinstance(found, Nothing):
            raise self._refusal(found.what)
        return found

    def _is_named(self, rows: Sequence[Any], kinds: set[type], key: Hashable) -> bool:
        named = len(kinds) == 1 and is_row_class(type(rows[0])) and key not in self.unnamed
        return named and not hides_class_attribute(*rows)

    def _row_class(self, rows: Sequence[Any], kinds: set[type], family: type, key: Hashable) -> type:
        if family is complex:
            return complex
        if family is tuple:
            return type(rows[0]) if self._is_named(rows, kinds, key) else tuple
        if not (is_value_class(family) and self._is_named(rows, kinds, key)):
            fix = "make it frozen, with no `__post_init__` and no field left out of comparisons"
            raise self._refusal(f"a {family.__name__}", fix if is_dataclass(family) else _ADVICE)
        return family

    def _varies(self, rows: Sequence[Any], key: Hashable) -> bool:
        """Once lengths have differed, they do for every instance, so that a batch compiles few times."""
        if len(set(map(len, rows))) > 1:
            self.parameters.bits[key, "varies"] = True
        return (key, "varies") in self.parameters.bits

    def _has_fields(self, rows: Sequence[Any], kinds: set[type], key: Hashable) -> bool:
        """Is each position of these tuples a thing of its own? Stacks side by side are not."""
        if self._is_named(rows, kinds, key):
            return True
        if self._varies(rows, key) or not rows[0]:
            return False
        parts = columns(rows)
        families = [common_family(set(map(type, column))) for column in parts]
        sorts = {_sort_of_column(column) for column in parts} - {type(None)}
        if len(sorts) > 1 and None not in sorts and len(parts) <= _MOST_FIELDS:
            return True
        if len(set(families)) > 1:
            return len(parts) <= SHORT_TUPLE or (None not in families and len(parts) <= _MOST_FIELDS)
        if len(parts) > SHORT_TUPLE:
            return False
        if families[0] not in (tuple, str):
            return True
        contents = {frozenset(map(type, flatten(column))) for column in parts} - {frozenset()}
        changing = sum(len(set(map(len, column))) > 1 for column in parts)
        return len(contents) > 1 or changing < min(2, len(parts))

    def _sequence(self, rows: Sequence[Any], cls: type, key: Hashable, depth: int) -> Storage:
        parameters, items = self.parameters, flatten(rows)
        if cls is str and any(isinstance(row, Enum) for row in rows):
            raise self._refusal("both strings and enum members", "use one or the other")
        item = describe_items(items, cls, (key, "item"), parameters, partial(self._describe, depth=depth + 1))
        item = replace(item, leaf=(key, "item")) if isinstance(item, Number) else item
        return self._rows(rows, item, cls, key)

    def _rows(
        self, rows: Sequence[Any], item: Storage, cls: type, key: Hashable, may_vary: bool = False
    ) -> Storage:
        parameters, lengths = self.parameters, list(map(len, rows))
        room = longest = max(lengths)
        if (varies := self._varies(rows, key) or cls in UNORDERED_CLASSES or may_vary) and (
            self._outliers > 2 or lengths.count(longest) < len(rows) / 10 or len(rows) < 50
        ):
            room = 2 * longest + 1  # the longest is so rare that longer ones are likely
        if room * item.size.value > _MAX_BYTES and varies:
            raise self._refusal(f"a {cls.__name__} of {longest:,} items that still grows", "keep less in it")
        array = make_array(item, room, cls, key, parameters)
        if not varies:
            return array
        count = Number(INT, parameters.width((key, "count"), 0, room), leaf=(key, "count"))
        return Varying(
            count, array, parameters.size((key, "all"), count.size.value + array.size.value), longest
        )

    def _set(self, rows: Sequence[Any], key: Hashable, depth: int) -> Storage:
        distinct = {id(member): member for row in rows for member in row}.values()
        if any(map(self._has_mutables, distinct)):
            return self._sequence(rows, frozenset, key, depth)
        classified = {(classes_in(member), member): member for member in distinct}
        members = list(classified.values())
        self._describe(members, (key, "member"), depth + 1)  # which refuses what no state may hold
        kind = " ".join(sorted(set(map(kind_of, members))))
        self._members.setdefault(kind, set()).update(classified)
        if (universe := self._universes.get(kind, ())) is None:
            return self._sequence(rows, frozenset, key, depth)
        return Mask(Bits(kind, int_word(max(1, -(-len(universe) // 64)) * 64)), universe, key)

    def _has_mutables(self, value: Any) -> bool:
        return (
            any(map(self._has_mutables, value))
            if isinstance(value, tuple)
            else is_ordinary(type(value)) or is_library_value(type(value))
        )

    def _leaf(self, values: Sequence[Any], kinds: set[type], key: Hashable, alone: bool) -> Number | None:
        if not values:
            self.untyped.add(key)
            values, kinds = [0], {int}
        number = describe_number(values, kinds, key, self.parameters)
        if isinstance(number, Nothing):
            raise self._refusal(number.what)
        if not isinstance(number, Number):
            return None
        self.initial_types[key] = None if key in self.untyped else number.type
        wanted = self.widened.get(key, number.type)
        scalar = wanted.inner if isinstance(wanted, Maybe) else wanted
        assert isinstance(scalar, Scalar)
        if isinstance(scalar, Handle):
            bits = number.bits
        elif scalar.word is DOUBLE or scalar in (BOOL, *WIDE):
            bits = 8 if scalar == BOOL else scalar.word.bits
        else:  # there are few single numbers, so they start wide and are seldom widened
            highest = ord(max(values)) if number.type == CHAR else 0
            bits = self.parameters.width(key, 0, 1 << 30 if alone else highest)
        return replace(number, type=scalar, bits=bits, leaf=key)
