"""Which states can change. Branches share the others, and records, which are frozen."""

import copy
from collections import deque
from collections.abc import Iterator
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, Literal

from statesearch.core.annotations import per_class
from statesearch.core.errors import RuleError, brief
from statesearch.core.places import is_users_class
from statesearch.core.problem import Problem
from statesearch.core.record import Record, freeze
from statesearch.core.snapshot import ATOMS, Snapshot, attributes
from statesearch.core.values import Sentinel

COLLECTIONS = (list, tuple, set, frozenset, deque, dict)
NEVER_COPIED = (
    Enum,
    type,
    ModuleType,
    FunctionType,
    BuiltinFunctionType,
    Problem,
    Record,
    Sentinel,
    Snapshot,
)


@per_class
def sort_of(kind: Any) -> Literal["kept", "attributes", "frozen", "other"]:
    """How its objects are copied."""
    if issubclass(kind, NEVER_COPIED) or kind is object:
        return "kept"
    if issubclass(kind, (*COLLECTIONS, MethodType, Iterator)):
        return "other"
    is_value = kind.__hash__ is not None and not (kind.__eq__ is object.__eq__ or is_users_class(kind))
    try:
        object.__new__(kind)
    except TypeError:  # it is written in C
        return "other" if kind.__hash__ is None else "kept"
    is_frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return "kept" if is_value else "frozen" if is_frozen else "attributes"


def faithful_copy(state: Any) -> Any:
    """A deep copy that equals the state, or None. A state need not be copyable: its hash is still watched."""
    try:
        twin = copy.deepcopy(state)
        return twin if twin == state else None
    except Exception:
        return None


def surely_immutable(state: Any) -> bool:
    """A record is not, until something freezes it."""
    if (kind := type(state)) in ATOMS:
        return True
    if isinstance(state, tuple | frozenset):
        return ATOMS.issuperset(map(type, state)) or all(map(surely_immutable, state))
    if (sort := sort_of(kind)) == "frozen":
        return all(map(surely_immutable, attributes(state).values()))
    return sort == "kept" and not isinstance(state, Record)


def unhashable(state: Any) -> str:
    return (
        f"the state {brief(state)} is unhashable, though the start state is not. Make them alike: "
        "both of tuples and frozensets, or both of lists, sets and dicts"
    )


def seal(state: Any) -> Any:
    try:
        if isinstance(state, Record):
            freeze(state)
        else:
            hash(state)
    except TypeError:
        raise RuleError(unhashable(state), kind="hashing") from None
    return state
