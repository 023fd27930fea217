"""What a process remembers of one class of problem from one compilation to the next."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from statesearch.compiler.data.constants import Look
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.lowering.context import Site
from statesearch.compiler.stdlib.python_calls import PythonCall
from statesearch.compiler.types.facts import (
    NEW_RESULT,
    UNSAFE,
    Facts,
)

_MOST_NEW_RESULTS = 40


@dataclass(eq=False, repr=False)
class Translation:
    """The entry points in the IR, and all that they assume of an instance."""

    functions: list[Function]
    sites: list[Site]
    python_calls: list[PythonCall]
    facts: Facts
    keeps_classes: bool
    unique_classes: set[type]
    floats: bool
    unordered: bool
    remembers: bool
    text_bits: int
    layout: Layout
    layout_shape: Hashable
    looks: dict[Look, Hashable]
    slots: dict[Hashable, int]
    quirks: set[str]
    baked: dict[int, float] | None
    """The numbers of the first instance, unless the instances of its class are known to vary."""
    texts: dict[bool, str] = field(default_factory=dict)
    """A hash of its text, with the numbers built in and without."""


@dataclass(eq=False, repr=False)
class History:
    """What this process has learnt from compiling and running one class of problem."""

    bits: dict[Hashable, int] = field(default_factory=dict)
    flags: set[Hashable] = field(default_factory=set)
    translations: dict[tuple[Hashable, frozenset[Hashable]], list[Translation]] = field(default_factory=dict)
    results: dict[Hashable, Any] = field(default_factory=dict)
    left_to_python: dict[Any, Site] = field(default_factory=dict)
    varies: bool = False
    """Its instances differ in their numbers, so those are read as data rather than built into the code."""

    def learn(self, fix: Hashable, overflow: int) -> bool:
        """Take the fix for a fault, if it has one."""
        if fix == NEW_RESULT:  # a flag of its own, so that the rules are translated again
            rounds = sum(isinstance(flag, tuple) and flag[0] == NEW_RESULT for flag in self.flags)
            fix = (NEW_RESULT, rounds) if rounds < _MOST_NEW_RESULTS else None
        if fix == UNSAFE:
            return False
        if fix in self.bits:
            Parameters(self.bits).width(fix, overflow, overflow)
        elif fix:
            self.flags.add(fix)
        return fix is not None


@lru_cache(maxsize=32)
def history_of(_: object) -> History:
    return History()
