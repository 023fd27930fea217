"""What every part of the lowering works with: the code being written, its faults, loops and memory."""

import ast
from collections.abc import Callable, Container, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, Literal, NamedTuple, NoReturn

from statesearch.compiler import machine
from statesearch.compiler.data.constants import Reader
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import letter
from statesearch.compiler.ir.builder import VOLATILE, Code
from statesearch.compiler.ir.functions import Block, Function
from statesearch.compiler.ir.operands import (
    I1,
    I64,
    PTR,
    SELF,
    TRUE,
    VOID,
    Instruction,
    Number,
    Operand,
    Symbol,
)
from statesearch.compiler.lowering.set_order import SetOrder
from statesearch.compiler.machine import Field, Workspace
from statesearch.compiler.refusals import Diverges, Unsafe, Unsupported
from statesearch.compiler.types.classes import NUMPY
from statesearch.compiler.types.facts import DISGUISED_INTS, Facts
from statesearch.compiler.types.kinds import BOOL, View
from statesearch.compiler.types.values import Value, integer, known
from statesearch.core.places import Place

Polls = Literal["always", "seldom", "if nested"]
"""How often a loop looks whether it is cancelled. One over a list is short unless it holds another."""
Raises = type[BaseException] | None
_FULL = {"records": machine.RECORDS_FULL, "scratch": machine.SCRATCH_FULL, "memo": machine.MEMO_FULL}
MAX_WORK = 250_000  # expressions and statements, over all passes
_MOST_UNROLLED = 100  # blocks
MAX_LOOP_DEPTH = 12  # LLVM's time doubles with each level


class Site(NamedTuple):
    """A check that compiled code can fail."""

    place: Place | None
    reason: str
    fix: Hashable = None
    """What to widen, or the flag to set, so that a new compilation gets past it."""
    raises: type[BaseException] | None = None
    """What Python raises there. None if Python may go on, and only compiled code cannot."""

    def __repr__(self) -> str:
        return f"{self.raises.__name__ if self.raises else 'beyond compiled code'}: {self.reason}"


class Handler(NamedTuple):
    """An `except`. With no block, these exceptions are left to Python."""

    classes: tuple[type, ...]
    block: Block | None


class Surroundings(NamedTuple):
    """What the code that is being written is inside of, each innermost first."""

    handlers: tuple[Handler, ...] = ()
    nodes: tuple[ast.AST, ...] = ()
    """The user's expressions and statements, any of which Python could run in its place."""
    own_calls: tuple[ast.AST, ...] = ()
    """The calls by which `define` and `adapt` run a rule, which may be a library's function."""


class Shared(NamedTuple):
    """A global, or an attribute of a constant."""

    name: str
    constant: Callable[[], Value]
    thing: Callable[[], Any]


@dataclass(eq=False, repr=False)
class Unit:
    """What the functions of one translation share."""

    reader: Reader
    layout: Layout
    facts: Facts
    trusted: tuple[str, ...]
    """The modules whose code is compiled without checks: their ints wrap, and their loops never poll."""
    fixed: Mapping[Field, int | Symbol]
    """Fields that are read as constants."""
    intrinsics: Mapping[Any, Callable[..., Value]] = field(default_factory=dict)
    on_work: Callable[[], None] = lambda: None
    labelled: type | None = None
    """A class whose first argument is a label, which is seldom read."""
    sites: dict[Site, int] = field(default_factory=dict)
    refusals: dict[Site, None] = field(default_factory=dict)
    """All that this pass could not compile."""
    memos: dict[Hashable, int] = field(default_factory=dict)
    """The number of each cached function's table."""
    lambdas: dict[Hashable, object] = field(default_factory=dict)
    results: dict[Hashable, Any] = field(default_factory=dict)
    """What each call into Python has been seen to give."""
    latest_handles: list[Any] = field(default_factory=list)
    """Examples of what the last of those left in Python."""
    python_calls: list[Any] = field(default_factory=list)
    left_to_python: dict[ast.AST, Site] = field(default_factory=dict)
    """With the reason for each."""
    fallbacks: dict[Site, Surroundings | None] = field(default_factory=dict)
    """For each refusal, the code around it. None if it is `Unsafe`."""
    origins: dict[Hashable, Shared] = field(default_factory=dict)
    last_uses: dict[Hashable, Any] = field(default_factory=dict)
    """Of each piece of scratch space, the place."""
    are_unique: Callable[[Any, type], bool] = lambda subject, cls: False
    """Are the constants of a class all unequal? It is asked of the reader's subject."""
    own_methods: Container[str] = ()
    """The names of the methods that the user has written."""
    work: int = 0

    @property
    def parameters(self) -> Parameters:
        return self.reader.parameters

    @property
    def keeps_classes(self) -> bool:
        """Would Python find in a packed state just what it had put there?"""
        return self.layout.keeps_classes and DISGUISED_INTS not in self.facts.flags

    def spend(self) -> None:
        """No clock limits compiling, so it has a limit of its own."""
        self.work += 1
        self.on_work()
        if self.work > MAX_WORK:
            raise Unsafe("the rules are too large once their helpers are inlined")


Invoke = Callable[[Any, Value, list[Value], dict[str, Value]], Value]


class Context:
    def __init__(self, unit: Unit, invoke: Invoke, function: Function) -> None:
        self.unit, self.reader, self.layout = unit, unit.reader, unit.layout
        self.facts, self.parameters = unit.facts, unit.parameters
        self.invoke = partial(invoke, self)
        """Lower a call. It is the one way from the lower parts of the compiler to the upper ones."""
        self.code = Code(function)
        self.place: Place | None = None
        self.site: Hashable = ()
        """Names the expression being lowered, and the calls that led to it, the same in every pass."""
        self.code.in_rules = True
        self.routine: Hashable = None
        """The Python function that is being lowered."""
        self.is_tolerant = False
        """Is this code for one of a value's several types, which may never turn up here?"""
        self.in_action = False
        """Is this expression a move's action, which compiled code does not read?"""
        self.changed: list[object] = []
        """What the code so far changes: variables, the `Items` of containers, and None for a record."""
        self.around = Surroundings()
        self.constructors = 0
        """How many objects are being initialized."""
        self.region = "scratch"
        """Where lists are built."""
        self.outlines: dict[Hashable, Function] = {}
        self.numbers = count()
        """For the names of functions."""
        self.open_loops: frozenset[Block] = frozenset()
        self.innermost_loop: Block | None = None
        self.set_order = SetOrder(unit.facts)
        self._nesting = 0
        self._exits: dict[tuple[Function, int], Block] = {}
        self._tops: dict[str, Operand] = {}

    def call(self, function: Callable[..., Any], /, *arguments: Value, **keywords: Value) -> Value:
        """Inline a Python function."""
        return self.invoke(known(function), list(arguments), keywords)

    def shared(self, key: Hashable, origin: Shared) -> Value:
        """Its value, whether it is a constant or the rules write to it."""
        raise NotImplementedError

    def claim_owner(self, target: Value) -> None:
        """The rules write to a table."""
        raise NotImplementedError

    def note_refusal(self, error: Exception, site: Site) -> None:
        self.facts.has_refused = True
        self.unit.refusals[site] = None
        is_soft = isinstance(error, Unsupported) and not isinstance(error, Unsafe)
        self.unit.fallbacks[site] = vars(error).get("around", self.around) if is_soft else None

    @property
    def unchecked(self) -> bool:
        return not self.code.in_rules

    @property
    def text(self) -> View:
        """The type of every string."""
        return View(letter(self.parameters), str)

    def _workspace_field(self, name: str) -> Operand:
        return self.code.at(SELF, getattr(Workspace, name).offset)

    def counted(self, name: str, step: int = 0) -> Operand:
        """One of the workspace's counters, after a step."""
        address, zone = self._workspace_field(name), f"Workspace.{name}"
        count = self.code.load(I64, address, zone)
        if step:
            self.code.store(count := self.code.plus(count, step), address, zone)
        return count

    def workspace(self, name: str) -> Operand:
        return self.code.load(PTR, self._workspace_field(name), f"Workspace.{name}")

    def _exit(self, result: int, why: object) -> Block:
        key = self.code.function, result
        if key not in self._exits:
            self._exits[key] = self.code.exit_block(result, why)
        return self._exits[key]

    def _fault(self, reason: str, fix: Hashable, raises: Raises = None) -> tuple[int, Site]:
        sites, site = self.unit.sites, Site(self.place, reason, fix, raises)
        return machine.FIRST_SITE - sites.setdefault(site, len(sites)), site

    def _way_out(self, reason: str, fix: Hashable, raises: Raises) -> Block:
        """The handler of the exception, or else an exit. NumPy divides by zero without one."""
        is_sure = raises not in (None, NameError) and not (
            raises is ZeroDivisionError and NUMPY in self.parameters.quirks
        )
        handlers = self.around.handlers if is_sure else ()
        handler = next(
            (handler for handler in handlers if issubclass(raises or object, handler.classes)), None
        )
        return (handler and handler.block) or self._exit(*self._fault(reason, fix, raises))

    def check(self, ok: Operand, reason: str, fix: Hashable = None, raises: Raises = None) -> None:
        """Fault unless `ok`. The reason is shown only if Python turns out not to fail there too."""
        if ok is not TRUE and not self.unchecked:
            self.code.go_on_if(ok, self._way_out(reason, fix, raises), likely=True)

    def check_fits(self, ok: Operand, operand: Operand, fix: Hashable) -> None:
        """Like `check`, and hand the offending int to the caller."""
        store = self.code.new("store", VOID, (operand, self._workspace_field("overflow")))
        failure = self.code.exit_block(*self._fault("a value does not fit", fix))
        failure.instructions.insert(0, store)
        self.code.go_on_if(ok, failure, likely=True)

    def fail(self, reason: str, fix: Hashable = None, raises: Raises = None) -> NoReturn:
        self.code.jump(self._way_out(reason, fix, raises))
        raise Diverges

    def holds(self, verdict: Value) -> Operand:
        """A bool as a condition."""
        word = verdict.word
        if isinstance(word, Instruction) and word.op == "zext" and word.operands[0].type is I1:
            return word.operands[0]
        return self.code.compare("ne", word, 0)

    def boolean(self, condition: Operand) -> Value:
        return Value(BOOL, (self.code.resized(condition, I64, signed=False),))

    def top(self, region: str) -> Operand:
        """Where the first free address of a region is held."""
        if region == "memo":
            return self._workspace_field("memo_top")
        if region not in self._tops:
            self._tops[region] = self.code.stack(PTR, function=self.code.outermost)
        return self._tops[region]

    def allocate(self, region: str, size: Number) -> Operand:
        """Take bytes from a region. If it is full, the caller makes it larger and calls again."""
        region = self.region if region == "scratch" else region
        code, top = self.code, self.top(region)
        address = code.load(PTR, top)
        after = code.at(address, size)
        full = self._exit(_FULL[region], f"{region} is full")
        code.go_on_if(code.compare("ule", after, self.workspace(f"{region}_end")), full, likely=True)
        code.store(after, top)
        return address

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """What is built meanwhile outlasts this call of the rules."""
        outer, self.region = self.region, "memo"
        try:
            yield
        finally:
            self.region = outer

    @contextmanager
    def within(self, around: Surroundings) -> Iterator[None]:
        outer, self.around = self.around, around
        try:
            yield
        finally:
            self.around = outer

    def require_uncancelled(self, holds: Operand) -> None:
        self.code.go_on_if(holds, self._exit(machine.CANCELLED, "cancelled"), likely=True)

    @contextmanager
    def repeating(self, head: Block) -> Iterator[None]:
        """What is written meanwhile may run many times."""
        outer = self.open_loops, self.innermost_loop
        self.open_loops, self.innermost_loop = self.open_loops | {head}, head
        try:
            yield
        finally:
            self.open_loops, self.innermost_loop = outer

    def follow_set_order(self) -> None:
        """The loop that is being written takes its items in the order of a set."""
        self.set_order.loops |= {self.innermost_loop} if self.innermost_loop else set()

    def loop(
        self,
        goes_on: Callable[[Operand], Operand],
        body: Callable[[Operand], object],
        polls: Polls = "seldom",
        is_short: bool = False,
    ) -> None:
        """Run `body(i)` for i from 0 while `goes_on(i)`. A long loop notices when it is cancelled."""
        if len(self.open_loops) >= MAX_LOOP_DEPTH:
            raise Unsupported(f"loops are nested more than {MAX_LOOP_DEPTH} deep")
        code = self.code
        counter, head, after = code.local(), code.block(), code.block()
        counter.set(0)
        code.jump(head)
        code.enter(head)
        outer_nesting, self._nesting, checked = self._nesting, 0, not self.unchecked

        def iteration() -> None:
            index = counter.get()
            code.go_on_if(goes_on(index), after)
            body(index)
            following = code.plus(index, 1)
            counter.set(following)
            # The more loops this one holds, the sooner it looks. For short ones LLVM drops the test.
            mask = (0xFFFF, 0xFF, 0)[min(self._nesting, 2)] if polls != "always" else 0
            if checked and (self._nesting or polls != "if nested"):
                code.when(code.compare("ne", code.op("and", following, mask), 0), None, self.poll, True)
            code.jump(head)

        blocks = len(code.function.blocks)
        with self.repeating(head):
            code.attempt(iteration)
        # Each item then has branches of its own, which are easier to predict.
        head.is_unrolled = is_short and len(code.function.blocks) - blocks <= _MOST_UNROLLED
        self._nesting = max(outer_nesting, self._nesting + 1)
        code.enter(after)

    def repeat(self, times: Operand, body: Callable[[Operand], object]) -> None:
        self.loop(lambda index: self.code.compare("slt", index, times), body, "if nested")

    def poll(self) -> None:
        cancelled = self.code.load(I64, self._workspace_field("cancelled"), VOLATILE)
        self.require_uncancelled(self.code.compare("eq", cancelled, 0))


class Origin:
    """A point in the code that functions and iterators depend on, such as the start of a call.

    They hold its operands and variables, which it overwrites when a loop comes round to it again. So each
    carries a stamp, which says after which of its runs it was made.
    """

    def __init__(self, cx: Context) -> None:
        self.block, self.function, self.runs = cx.code.current, cx.code.function, cx.code.counter()
        self.stamp = integer(self.runs.increase())

    def require_current(self, cx: Context, stamp: Value, what: str, reason: str) -> None:
        cx.code.require_passed(self.block, what)
        cx.check(cx.code.compare("eq", self.runs.get(), stamp.word), reason)
