"""The variables of an inlined call."""

from __future__ import annotations

import ast
import os
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import FunctionType
from typing import Any, NamedTuple

from statesearch.compiler.frontend.source import FunctionNode, Scope
from statesearch.compiler.ir.builder import Local
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import DOUBLE, Operand, Word
from statesearch.compiler.lowering import set_order
from statesearch.compiler.lowering.context import Context, Handler, Origin, Surroundings
from statesearch.compiler.lowering.conversion import Join, coerce
from statesearch.compiler.lowering.unifying import unify
from statesearch.compiler.refusals import FollowsRefusal
from statesearch.compiler.types.facts import LASTING, UNSAFE
from statesearch.compiler.types.kinds import (
    Known,
    Transient,
    Type,
    holds_new_record,
    immutable,
    is_absence,
    is_transient,
)
from statesearch.compiler.types.values import Body, Value
from statesearch.core.places import PACKAGE, is_users, user_place

_WRAPPERS = tuple(f"{PACKAGE}core{os.sep}{name}.py" for name in ("adapt", "define"))


def _is_object(kind: Type) -> bool:
    return isinstance(kind, Known) and not (is_absence(kind.thing) or type(kind.thing) is str)


class Variable:
    """A name has a slot for each unrelated type that it is given, and a tag that says which slot is in use.

    Reading joins the slots whose writes can reach it and checks the tag, so a name that is unbound is a
    fault. LLVM removes nearly all of these checks.
    """

    def __init__(self, cx: Context, key: Hashable, name: str, if_unset: str = "") -> None:
        """With a reason `if_unset`, it stands for a global, which Python would find set."""
        self.if_unset = if_unset
        self.cx, self.key, self.name, self.function = cx, key, name, cx.code.function
        self.types = cx.facts.variables.setdefault(key, [])
        self.transients: list[Type] = []
        """Functions and iterators belong to this pass. Their slots count down from -1."""
        self.tag = cx.code.local()
        self.slots: dict[tuple[int, int, Word], Local] = {}
        self.used: set[int] = set()
        self.slot_after: dict[Block, int | None] = {}
        self.written: tuple[Block | None, frozenset[Block]] = (None, frozenset())
        """Where it was written last in the text, and inside which loops."""
        self.may_be_carried = False
        """It was read where a write later in the text could reach it, by way of a loop."""
        self.read_in: set[Block] = set()
        """The loops that may bring a value round to a read."""
        self.begun_in = cx.open_loops
        """The loops that were open when it last got a value that was not computed from its own."""
        self.sources: frozenset[object] = frozenset()
        """The variables of whose running totals it may hold a step."""

    def _set_tag(self, slot: int | None) -> None:
        code = self.cx.code
        self.tag.set(0 if slot is None else 2 * slot + 1)
        assert code.current
        self.slot_after[code.current] = slot

    @property
    def is_written(self) -> bool:
        return bool(self.types or self.transients)

    def is_set(self) -> Operand:
        return self.cx.code.compare("ne", self.tag.get(), 0)

    def clear(self) -> None:
        self._set_tag(None)

    def _locals(self, slot: int, kind: Type) -> list[Local]:
        self.used.add(slot)
        for position, word in enumerate(kind.words):
            if (slot, position, word) not in self.slots:
                self.slots[slot, position, word] = self.cx.code.local(word, self.function)
        return [self.slots[slot, position, word] for position, word in enumerate(kind.words)]

    def write(self, value: Value) -> None:
        cx = self.cx
        if is_transient(value.type):
            self.transients += [] if value.type in self.transients else [value.type]
            slot = ~self.transients.index(value.type)
        else:
            slot = self._slot_for(value.type)
            value = coerce(cx, value, self.types[slot])
            if self.read_in & cx.open_loops:
                cx.facts.learn((self.key, "is carried", slot))
        if self.may_be_carried and holds_new_record(value.type):
            cx.facts.learn(LASTING)
        self.written = cx.code.current, cx.open_loops
        self._keep_total_exact(value)
        cx.changed.append(self)
        for local, part in zip(self._locals(slot, value.type), value.parts, strict=True):
            local.set(part)
        self._set_tag(slot)

    def _keep_total_exact(self, value: Value) -> None:
        cx, order = self.cx, self.cx.set_order
        self.sources = frozenset().union(*(order.totals.get(part, ()) for part in value.parts))
        for part in value.parts:
            if self in order.totals.get(part, ()):
                cx.check(set_order.is_exact(cx.code, part), set_order.REASON, UNSAFE)
        if self not in self.sources and not any(self in order.reads.get(part, ()) for part in value.parts):
            self.begun_in = cx.open_loops

    def _slot_for(self, kind: Type) -> int:
        facts = self.cx.facts
        for slot, held in enumerate(self.types):
            is_unique = _is_object(held) or _is_object(kind)
            if (
                wider := held
                if held == kind
                else not is_unique and unify(self.cx, held, kind, (self.key, slot))
            ):
                facts.stale |= wider != held and slot in self.used
                self.types[slot] = wider
                return slot
        facts.stale |= bool(self.read_in & self.cx.open_loops)
        self.types.append(kind)
        return len(self.types) - 1

    def _reaching(self) -> list[int]:
        cx, every = self.cx, range(-len(self.transients), len(self.types))
        if len(every) <= 1:
            self.read_in |= cx.open_loops
            return list(every)
        blocks = cx.code.nearest(self.slot_after)
        self.read_in |= (loops := cx.open_loops & blocks - self.slot_after.keys())
        written = {self.slot_after.get(block) for block in blocks}
        return [s for s in every if s in written or (loops and cx.facts.holds((self.key, "is carried", s)))]

    def _load(self, slot: int) -> Value:
        cx, kind = self.cx, self.types[slot] if slot >= 0 else self.transients[~slot]
        block, loops = self.written
        self.may_be_carried |= not cx.open_loops <= loops
        if holds_new_record(kind) and not (block and cx.code.is_dominated_by(block)):
            cx.facts.learn(LASTING)
        value = Value(kind, tuple(local.get() for local in self._locals(slot, kind)))
        floats = [part for part, word in zip(value.parts, kind.words, strict=True) if word is DOUBLE]
        if floats and cx.set_order.began_since(self.begun_in, cx.open_loops):
            cx.set_order.reads |= dict.fromkeys(floats, frozenset([self]))
        elif self.sources - {self}:
            cx.set_order.totals |= dict.fromkeys(floats, self.sources - {self})
        return value

    def read(self) -> Value:
        cx, code, join = self.cx, self.cx.code, Join(self.cx)
        reason, fix = self.if_unset or f"`{self.name}` has no value here", UNSAFE if self.if_unset else None
        *others, last = self._reaching() or cx.fail(reason, fix, NameError)
        tag = self.tag.get()

        def take(slot: int) -> None:
            join.add(self._load(slot))

        for slot in others:
            code.when(code.compare("eq", tag, 2 * slot + 1), partial(take, slot))
        cx.check(code.compare("eq", tag, 2 * last + 1), reason, fix, NameError)
        take(last)
        return join.finish()


class Call(NamedTuple):
    """A call that is being inlined."""

    node: FunctionNode
    function: FunctionType
    enclosing: Frame | None
    types: tuple[object, ...]


@dataclass(eq=False, repr=False)
class Frame:
    function: FunctionType
    """The outermost Python function around this code, which has its globals and its closure."""
    scope: Scope
    path: Hashable
    enclosing: Frame | None = None
    callers: tuple[Call, ...] = ()
    unchecked: bool = False
    is_prelude: bool = False
    values: dict[str, tuple[Value, Block | None]] = field(default_factory=dict)
    """The names that are bound once, each with the block where that happens."""
    variables: dict[str, Variable] = field(default_factory=dict)
    result: Join | None = None
    consumer: Body | None = None
    loops: list[tuple[Block, Block]] = field(default_factory=list)
    """Where `continue` and `break` go."""
    refused: set[str] = field(default_factory=set)
    """The names whose values were refused. `return` stands for the result."""
    origin: Origin | None = None
    shared: dict[Hashable, Variable] = field(default_factory=dict)
    """For the globals that the rules write to."""

    @cached_property
    def is_users(self) -> bool:
        return is_users(self.function.__code__.co_filename)

    @cached_property
    def is_library(self) -> bool:
        """Such code is compiled as a whole, or else called in Python."""
        return not (self.is_users or self.function.__code__.co_filename.startswith(PACKAGE))

    def open(self, cx: Context) -> None:
        self.origin = Origin(cx) if self.scope.makes_functions else None
        for name in sorted(self.scope.local_names - self.scope.bound_once):
            self.variables[name] = Variable(cx, (self.path, name), name)
            self.variables[name].clear()

    def binder(self, name: str) -> Frame | None:
        """The nearest frame that has this name as a local, or declares it global."""
        if name in self.scope.local_names or name in self.scope.global_names:
            return self
        return self.enclosing and self.enclosing.binder(name)

    def owner(self, name: str) -> Frame | None:
        binder = self.binder(name)
        return binder if binder and name in binder.scope.local_names else None

    def read(self, cx: Context, name: str, from_inside: bool = False) -> Value:
        if name in self.refused:
            raise FollowsRefusal
        if name in self.variables:
            return self.variables[name].read()
        if name not in self.values:
            cx.fail(f"`{name}` has no value", raises=NameError)
        value, block = self.values[name]
        if from_inside:  # an inner function can outlive a `return` that came before the assignment
            cx.code.require_passed(block, f"`{name}`")
        return value

    def write(self, cx: Context, name: str, value: Value) -> None:
        self.refused.discard(name)
        if name in self.variables:
            self.variables[name].write(value)
        else:
            self.values[name] = value, cx.code.current


@immutable(eq=False)
class Closure(Transient):
    """A function that the code makes. It captures the stamp of its frame, and then its `defaults`."""

    node: FunctionNode
    frame: Frame
    defaults: tuple[str, ...]

    def __str__(self) -> str:
        return "a function"


@immutable(eq=False)
class Keywords(Transient):
    """The value of a `**` parameter, which can only be passed on."""

    names: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.names)

    def __str__(self) -> str:
        return "a `**` parameter"


class _Attribution:
    """Puts back the place and the site. It is a class for speed, since every expression has one."""

    def __init__(self, cx: Context) -> None:
        self.cx, self.before = cx, (cx.place, cx.site, cx.around)

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception):
            vars(error).setdefault("place", self.cx.place)
            vars(error).setdefault("around", self.cx.around)
        self.cx.place, self.cx.site, self.cx.around = self.before


class Lowerer(Context):
    """The context of code that has a place in a Python function."""

    frame: Frame
    outermost: Frame
    routines: dict[Hashable, Any]
    """The functions that are not inlined, while they can be called."""
    copies: Counter[FunctionNode]
    """How often each function has been called so far."""
    interprets = False
    """Is this the twin of an entry point, in which Python runs the rules?"""
    drains_next_call = False
    """Set when the next call's result is only iterated, so that its `return`s may differ in type."""

    def at(self, node: ast.expr | ast.stmt) -> _Attribution:
        """Attribute what is written to a node. Our own helpers keep the place of the user's call."""
        self.unit.spend()
        attribution, frame = _Attribution(self), self.frame
        filename, (handlers, nodes, own_calls) = frame.function.__code__.co_filename, self.around
        if frame.is_users or (frame.is_library and not nodes):
            self.place = user_place(filename, node.lineno, node.col_offset) or self.place
        is_target = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if frame.is_users and not (is_target or isinstance(node, ast.FormattedValue)):
            self.around = Surroundings(handlers, (node, *nodes), own_calls)
        elif isinstance(node, ast.Call) and filename.startswith(_WRAPPERS) and not nodes:
            self.around = Surroundings(handlers, nodes, (node, *own_calls))
        self.site = frame.path, id(node)
        return attribution

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer = self.frame
        self.frame, self.code.in_rules, self.routine = frame, not frame.unchecked, frame.function.__code__
        try:
            yield
        finally:
            self.frame, self.code.in_rules, self.routine = outer, not outer.unchecked, outer.function.__code__

    @contextmanager
    def labelling(self, is_label: bool) -> Iterator[None]:
        outer, self.in_action = self.in_action, self.in_action or is_label
        try:
            yield
        finally:
            self.in_action = outer

    def generating(self, made_in: Surroundings) -> AbstractContextManager[None]:
        """For a generator's body, which runs under the handlers of the code that takes its items."""
        handlers = self.around.handlers and (Handler((StopIteration,), None), *self.around.handlers)
        return self.within(made_in._replace(handlers=handlers))

    def resumable(self, body: Body) -> Body:
        """A loop's body, to be written later from inside a generator."""
        frame, place, site, around = self.frame, self.place, self.site, self.around

        def resume(item: Value) -> None:
            before, self.place, self.site = (self.place, self.site), place or self.place, site
            try:
                with self.inside(frame), self.within(around):
                    body(item)
            finally:
                self.place, self.site = before

        return resume
