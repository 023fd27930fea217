"""Which classes the compiler understands. One that overrides what compiled code would skip is refused."""

import dataclasses
import inspect
from collections import Counter, defaultdict, namedtuple
from enum import KEEP, Enum, Flag, IntFlag
from functools import cache, lru_cache
from types import FunctionType, MemberDescriptorType, SimpleNamespace
from typing import Any

from statesearch.core.annotations import per_class, read_signature
from statesearch.core.places import is_users_class
from statesearch.core.record import Record

RECORD_METHODS = ("__eq__", "__hash__", "__init__", "__setattr__", "__getattribute__", "__new__", "copy")
_FIELD_READER = type(namedtuple("Sample", "field").field)  # type: ignore[attr-defined]

_INERT = """annotations annotate annotate_func annotations_cache class_getitem dict doc firstlineno
    getnewargs getstate init init_subclass match_args module new orig_bases parameters reduce reduce_ex
    replace repr setstate slotnames slots static_attributes str format type_params weakref"""
_HARMLESS = {f"__{name}__" for name in _INERT.split()}
"""What compiled code never asks of a value that it only reads, or else checks where it does."""


def owner_of(cls: type, name: str) -> type | None:
    return next((base for base in cls.__mro__ if name in vars(base)), None)


def overrides(cls: type, *names: str) -> bool:
    """Does a class take any of these names from a class that is not built in?"""
    return any((owner := owner_of(cls, name)) and owner.__module__ != "builtins" for name in names)


def own_method(cls: type, name: str) -> Any:
    """A method that a class defines in Python, or None."""
    method = vars(owner_of(cls, name) or object).get(name)
    return method if isinstance(method, FunctionType) else None


def outline(cls: type) -> list[tuple[str, Any]]:
    """The names that a class and its bases define, with the methods. Users may change them between solves."""
    return [
        (name, member if hasattr(type(member), "__get__") else base)
        for base in cls.__mro__
        if base.__module__.partition(".")[0] not in ("builtins", "enum", "statesearch", "typing")
        for name, member in vars(base).items()
    ]


def is_generated(method: Any) -> bool:
    """Did `dataclass` or `namedtuple` write this method?"""
    method = inspect.unwrap(getattr(method, "__func__", method))
    return isinstance(method, FunctionType) and (
        method.__code__.co_qualname.startswith("__create_fn__")
        or method.__globals__.get("__name__", "").startswith("namedtuple_")
        or method.__code__.co_qualname.startswith("namedtuple.")
    )


@lru_cache(maxsize=1024)
def behaves_as(cls: type, builtin: type) -> bool:
    """Is it the built-in class, one of our own, or a named tuple or enum that overrides nothing of it?

    No other subclass passes for its base: what it may change is too much to foresee.
    """
    if not issubclass(cls, builtin):
        return False
    if cls in (builtin, bool, Counter, defaultdict) or cls.__module__.startswith("statesearch."):
        return True
    own = (
        name
        for base in cls.__mro__
        if base.__module__ not in ("builtins", "enum", "typing")
        for name, member in vars(base).items()
        if name.startswith("__") or hasattr(builtin, name)
        if getattr(member, "__module__", "") != "enum"  # which copies its operators into each class
    )
    is_named = builtin is tuple and hasattr(cls, "_fields")
    return (is_named or issubclass(cls, Enum)) and _HARMLESS.issuperset(own)


def container_class(cls: type) -> type | None:
    """The built-in container that a class behaves as."""
    for builtin in (list, tuple, str, dict, set, frozenset, range):
        if issubclass(cls, builtin):
            return builtin if behaves_as(cls, builtin) else None
    return None


SHARED_ROWS, NAMED_AS_PLAIN = "a table holds one list twice", "a named tuple is held as a plain one"
NUMPY, INT_FLAGS, INT_SUBCLASSES = "NumPy numbers", "an IntFlag", "a subclass of int"
_FLAG_METHODS = (
    "__or__",
    "__and__",
    "__xor__",
    "__invert__",
    "__contains__",
    "__bool__",
    "__len__",
    "__iter__",
)


def numpy_name(cls: type) -> str:
    """The name of one of NumPy's own classes; empty for any other."""
    return cls.__name__ if cls.__module__ == "numpy" else ""


def is_int_class(cls: type) -> bool:
    return issubclass(cls, int) or numpy_name(cls) == "int64"


def is_number_class(cls: type) -> bool:
    return issubclass(cls, float) or is_int_class(cls)


def number_quirk(cls: type) -> str | None:
    """For a class of number: "" if it computes as ints and floats do, the name of a known quirk, or None."""
    if numpy_name(cls):
        return NUMPY
    if not (behaves_as(cls, int) or behaves_as(cls, float)):
        return None
    if issubclass(cls, IntFlag):
        return INT_FLAGS if vars(cls).get("_boundary_", KEEP) is KEEP else None
    return ""


def is_understood_enum(cls: type) -> bool:
    """False for other classes, and for enums that are floats or have their own equality or flag operators."""
    if not issubclass(cls, Enum) or issubclass(cls, float) or overrides(cls, "__eq__", "__ne__"):
        return False
    if not issubclass(cls, int | Flag):
        return not issubclass(cls, tuple) and (not issubclass(cls, str) or behaves_as(cls, str))
    if issubclass(cls, int) and number_quirk(cls) is None:
        return False
    own = (own_method(cls, name) for name in (*_FLAG_METHODS, "_missing_") if issubclass(cls, Flag))
    lowest = 0 if issubclass(cls, Flag) else -1 << 63
    return all(method is None or method.__module__ == "enum" for method in own) and all(
        isinstance(member._value_, int) and lowest <= member._value_ < 1 << 63
        for member in vars(cls)["_member_map_"].values()
    )


def is_dataclass(cls: Any) -> bool:
    """A record passes for one only so that `replace` takes it."""
    return dataclasses.is_dataclass(cls) and not issubclass(cls, Record)  # type: ignore[arg-type]


def field_names(cls: type) -> tuple[str, ...]:
    """The fields of a named tuple or dataclass, if each is read just as it was stored."""
    if is_dataclass(cls):
        names = tuple(field.name for field in dataclasses.fields(cls))
        readers = [vars(owner_of(cls, name) or object).get(name) for name in names]
        plain = all(isinstance(r, MemberDescriptorType) or not hasattr(type(r), "__get__") for r in readers)
    else:
        names = getattr(cls, "_fields", ()) if issubclass(cls, tuple) else ()
        plain = all(isinstance(getattr(cls, name, None), _FIELD_READER) for name in names)
    return names if plain and not overrides(cls, "__getattribute__") else ()


def is_plain_data(cls: type) -> bool:
    """Is it a named tuple or frozen dataclass whose constructor only stores its arguments?"""
    if not field_names(cls) or overrides(type(cls), "__call__"):
        return False
    if not is_dataclass(cls):
        return is_generated(cls.__new__) and not overrides(cls, "__init__")
    return bool(
        cls.__dataclass_params__.frozen  # type: ignore[attr-defined]
        and is_generated(cls.__init__)  # type: ignore[misc]
        and not overrides(cls, "__new__", "__post_init__")
        and tuple(read_signature(cls).parameters) == field_names(cls)
    )


def compared_fields(cls: type, method: str = "__eq__") -> tuple[str, ...]:
    """The fields that a dataclass compares, if that method was generated for just the fields that it has."""
    owner = owner_of(cls, method) or object
    if not (is_dataclass(owner) and field_names(cls) and is_generated(vars(owner)[method])):
        return ()
    return tuple(field.name for field in dataclasses.fields(owner) if field.compare)


def is_value_class(cls: type) -> bool:
    """Is it a frozen dataclass whose instances are their fields and nothing more?"""
    return is_dataclass(cls) and is_plain_data(cls) and compared_fields(cls) == field_names(cls)


def is_frozen(cls: type) -> bool:
    return is_dataclass(cls) and bool(cls.__dataclass_params__.frozen)  # type: ignore[attr-defined]


class FixedDict:
    """Stands for the dicts in a state that always have the same keys, with a type of value for each."""

    names: tuple[str, ...]


@cache
def fixed_dict(names: tuple[str, ...]) -> type[FixedDict]:
    return type("dict", (FixedDict,), {"names": names})


@per_class
def is_ordinary(cls: type) -> bool:
    """Is it a class of the user's whose objects are their attributes, and not plain data?"""
    if cls is SimpleNamespace or issubclass(cls, FixedDict):
        return True
    if issubclass(cls, Record):
        return all(owner_of(cls, name) is owner_of(Record, name) for name in RECORD_METHODS)
    hooks = "__new__", "__getattribute__", "__getattr__", "__del__"
    return (
        all(is_users_class(base) or base.__module__ in ("abc", "typing") for base in cls.__mro__[:-1])
        and cls is not object
        and not overrides(cls, *hooks, *(() if is_frozen(cls) else ("__setattr__", "__delattr__")))
        and not overrides(type(cls), "__call__")
        and not is_value_class(cls)
    )


@per_class
def is_library_value(cls: type) -> bool:
    """Such objects never change, and equal ones are alike. So Python need work out each result only once."""
    return cls.__module__.partition(".")[0] in ("datetime", "fractions", "ipaddress", "pathlib", "uuid")


def has_identity(cls: type) -> bool:
    """Is each of its objects equal only to itself?"""
    return owner_of(cls, "__eq__") is object and not issubclass(cls, FixedDict)
