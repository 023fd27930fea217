"""The objects that the rules can reach other than through a state, found from the names in their code."""

import dis
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from statesearch.core.places import PACKAGE, is_users, is_users_class
from statesearch.core.snapshot import ATOMS, attributes
from statesearch.search.sealing import COLLECTIONS

_READS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "LOAD_GLOBAL", "LOAD_CONST")
_READ_ANY_NAME = {"vars", "__dict__", "getattr", "globals"}
_WRITERS = {*dir(list), *dir(set), *dir(dict), "appendleft", "popleft", "rotate"} - {
    *dir(tuple), *dir(frozenset), *dir(MappingProxyType)
}  # fmt: skip
_WRAPPED = ("__func__", "__wrapped__", "func", "fget", "args", "keywords")
_MOST_OBJECTS = 1_000_000


@lru_cache(maxsize=4096)
def names_in(code: CodeType) -> frozenset[str]:
    """The globals, attributes and strings that some code reads."""
    inner = (names_in(item) for item in code.co_consts if isinstance(item, CodeType))
    own = (
        it.argval for it in dis.get_instructions(code) if it.opname in _READS and isinstance(it.argval, str)
    )
    return frozenset(own).union(*inner)


def items_of(value: Any) -> list[Any]:
    """What a collection holds, keys too, short of numbers and text."""
    items = (
        [*value, *value.values()]
        if isinstance(value, dict)
        else value
        if isinstance(value, COLLECTIONS)
        else ()
    )
    return [] if ATOMS.issuperset(map(type, items)) else [item for item in items if type(item) not in ATOMS]


@lru_cache(maxsize=4096)
def _asks_identity(code: CodeType) -> bool:
    steps = pairwise(dis.get_instructions(code))
    own = any(step.opname == "IS_OP" and before.opname != "LOAD_CONST" for before, step in steps)
    return own or any(_asks_identity(item) for item in code.co_consts if isinstance(item, CodeType))


@lru_cache(maxsize=4096)
def _assigned_in(code: CodeType) -> frozenset[str]:
    inner = (_assigned_in(item) for item in code.co_consts if isinstance(item, CodeType))
    steps = () if code.co_name in ("__init__", "__post_init__") else dis.get_instructions(code)
    own = set()
    for before, step in pairwise(steps):
        if step.opname == "STORE_ATTR":
            own.add(step.argval)
        elif before.opname == "LOAD_ATTR" and step.opname in _READS[:2] and step.argval in _WRITERS:
            own.add(before.argval)
    return frozenset(own).union(*inner)


class Reach:
    def __init__(self, roots: Iterable[Any]) -> None:
        self.found: dict[int, Any] = {}
        """By their ids."""
        self.names: set[str] = set()
        self.assigned: set[str] = set()
        """The attributes that the user's code sets, or changes by the likes of `append`, after `__init__`."""
        self.globals: list[tuple[dict[str, Any], str]] = []
        self.asks_identity = False
        """Does the user's code use `is`, other than with None and the like?"""
        self._unnamed: dict[str, list[Any]] = {}
        """The attributes that no code has named yet."""
        waiting = list(roots)
        while waiting and len(self.found) < _MOST_OBJECTS:
            if type(thing := waiting.pop()) not in ATOMS and id(thing) not in self.found:
                self.found[id(thing)] = thing
                waiting += items_of(thing) if type(thing) in COLLECTIONS else self._onward(thing)

    def _onward(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, FunctionType):
            if is_users(file := thing.__code__.co_filename) or file.startswith(PACKAGE):
                yield from self._of_function(thing, is_users(file))
        elif isinstance(thing, MethodType):
            yield from (thing.__self__, thing.__func__)
        elif isinstance(thing, type):
            members = (item for cls in thing.__mro__ for item in vars(cls).items())
            yield from self._named(members, is_users_class(thing) and not hasattr(thing, "transitions"))
        elif isinstance(thing, ModuleType):
            yield from self._named(
                vars(thing).items() if is_users(vars(thing).get("__file__") or PACKAGE) else ()
            )
        elif is_users_class(type(thing)) or hasattr(type(thing), "transitions"):
            yield from (type(thing), *items_of(thing), *self._named(attributes(thing).items()))
        else:  # a library reads what it likes
            yield from (*items_of(thing), *attributes(thing).values(), getattr(thing, "__self__", None))
            with suppress(Exception):  # `__getattr__` can raise anything
                yield from [
                    getattr(thing, name, None) for name in _WRAPPED if callable(thing) or name[0] in "_f"
                ]

    def _of_function(self, function: FunctionType, is_own: bool) -> Iterator[Any]:
        names = names_in(function.__code__)
        self.names |= names
        self.assigned |= _assigned_in(function.__code__) if is_own else set()
        self.asks_identity |= is_own and _asks_identity(function.__code__)
        for name in list(self._unnamed) if is_own and names & _READ_ANY_NAME else names:
            yield from self._unnamed.pop(name, ())
        own = [name for name in names if is_own and name in function.__globals__]
        self.globals += ((function.__globals__, name) for name in own)
        yield from map(function.__globals__.get, own)
        yield from (function.__defaults__, function.__kwdefaults__)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it may still be empty
                yield cell.cell_contents

    def _named(self, members: Iterable[tuple[str, Any]], has_operators: bool = False) -> list[Any]:
        found: list[Any] = []
        for name, member in members:
            is_read = name in self.names or (has_operators and name.startswith("__"))
            (found if is_read else self._unnamed.setdefault(name, [])).append(member)
        return found
