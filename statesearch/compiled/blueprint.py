"""What to compile for a loop, and the part of that which is our own code."""

from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple

from statesearch.compiled.loops.kernel import Kernel
from statesearch.compiled.own_code import codec_constants, identity_of, kernel_module
from statesearch.compiled.states.store_kernel import Store
from statesearch.compiler.ir.operands import Symbol
from statesearch.compiler.llvm.native import Module
from statesearch.compiler.machine import Field

_STORE_ROUTINES = ("rehash", "repack", "read_state", "locate", "export")


class EntryPoint(NamedTuple):
    """A kernel's method that is compiled with the rules. Its first argument is a state."""

    field: str
    """The `Routine` through which the kernel calls it."""
    method: str
    moves: Literal["forward", "backward", "none"] = "forward"
    """Which of the state's moves it makes."""


class Blueprint(NamedTuple):
    """What to compile for a loop."""

    kernel: type[Kernel]
    routines: tuple[str, ...]
    """The kernel's methods that its host calls."""
    entries: tuple[EntryPoint, ...]
    constants: tuple[tuple[str, bool], ...]
    """The fields that it is specialised by."""
    has_store: bool = True
    fused: bool = False
    """Compile the kernel again, with the rules inside it. That pays only where a move is very cheap."""
    dominates: bool = False
    """Its store finds states by their cores."""

    @property
    def fixed(self) -> dict[Field, Any]:
        return {getattr(self.kernel, name): on for name, on in self.constants}

    def without(self, constant: str) -> "Blueprint":
        return self._replace(constants=tuple(pair for pair in self.constants if pair[0] != constant))

    @property
    def for_entries(self) -> Hashable:
        """All that the entry points depend on. Loops that agree in it share one translation."""
        names = [entry.method for entry in self.entries]
        owner = next(cls for cls in self.kernel.__mro__ if not vars(cls).keys().isdisjoint(names))
        visible = tuple(constant for constant in self.constants if hasattr(owner, constant[0]))
        return owner, self.entries, visible, self.fused


class Kernels:
    """Our own code for a loop. It hardly depends on the rules, so LLVM can start before they are read."""

    def __init__(self, blueprint: Blueprint, on_work: Callable[[], None]) -> None:
        self.blueprint, self._on_work = blueprint, on_work
        self._codec = codec_constants(blueprint.dominates)
        self._made: dict[str, Module] = {}

    def fixed(self, floats: bool, small_states: bool) -> dict[Field, Any]:
        kernel, entries = self.blueprint.kernel, self.blueprint.entries * self.blueprint.fused
        learnt = {vars(Kernel)["floats"]: floats, vars(Kernel)["small_states"]: small_states}
        inside = {getattr(kernel, name): Symbol(method) for name, method, _ in entries}
        return self.blueprint.fixed | self._codec | learnt | inside

    def modules(self, floats: bool, small_states: bool) -> list[tuple[Module, tuple[str, ...]]]:
        """Each with its routines. A fused kernel is not among them, since it is compiled with the rules."""
        blueprint = self.blueprint
        own = blueprint.kernel, blueprint.routines, self.fixed(floats, small_states)
        parts = [own] * (not blueprint.fused) + [(Store, _STORE_ROUTINES, self._codec)] * blueprint.has_store
        return [(self._module(*part), part[1]) for part in parts]

    def _module(self, cls: type, names: tuple[str, ...], fixed: dict[Field, Any]) -> Module:
        if (identity := identity_of(cls, names, fixed)) not in self._made:
            self._made[identity] = kernel_module(cls, names, fixed, self._on_work)
        return self._made[identity]
