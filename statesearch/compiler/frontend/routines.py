"""Functions that are not inlined: recursive ones, and helpers that would multiply.

Each becomes a function of the IR, which gives a status and writes its result through a pointer.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from statesearch.compiler.frontend.frames import Call, Closure, Frame, Lowerer
from statesearch.compiler.frontend.source import names_in, scope_of
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import I8, I64, PTR, SELF, ZERO, Argument, Operand, Word
from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.conversion import fit_item
from statesearch.compiler.operations import sequences
from statesearch.compiler.refusals import Diverges, Unsupported
from statesearch.compiler.types.facts import LASTING
from statesearch.compiler.types.kinds import (
    NUMBERS,
    Boxed,
    Instance,
    Items,
    Known,
    Scratch,
    Type,
    bytes_of,
    holds_new_record,
    is_transient,
)
from statesearch.compiler.types.values import Body, Value, group

_MOST_INLINED = 3  # levels of a function that takes its arguments' types apart
_MOST_COPIES, _SHALLOW = 6, 5  # past both, a helper of numbers gets a function of its own
_FRAMES_BELOW = 100  # that Python has on its stack when it calls the rules
Run = Callable[[dict[str, Value]], Value]


@dataclass(eq=False, repr=False)
class _Routine:
    function: Function
    site: Hashable
    fixed: dict[str, Value]
    """Its arguments that are functions, which every call must pass on as they are."""
    level: int
    is_written: bool = False


def is_recursive(cx: Lowerer, call: Call) -> bool:
    flag = "is recursive", call.node
    if cx.facts.holds(flag):
        return True
    outer = [caller.types for caller in cx.frame.callers if caller[:3] == call[:3]]
    if call.types in outer or len(outer) > _MOST_INLINED:
        cx.facts.learn(flag)
        cx.fail("a function turns out to be recursive")
    return False


def is_shared(cx: Lowerer, call: Call, bound: dict[str, Value]) -> bool:
    """Helpers that each call the next twice would double the code at every level."""
    cx.copies[call.node] += 1
    if cx.copies[call.node] <= _MOST_COPIES or call.enclosing or scope_of(call.node).is_generator:
        return False
    is_deep = (
        sum(caller.function.__module__ == call.function.__module__ for caller in cx.frame.callers) > _SHALLOW
    )
    is_plain = all(value.type in NUMBERS or isinstance(value.type, Known) for value in bound.values())
    return is_plain and not cx.frame.shared and (is_deep or _key(call, bound) in cx.routines)


def _key(call: Call, bound: dict[str, Value]) -> Hashable:
    return call.function, *(value.type for value in bound.values())


def _limits() -> tuple[int, int]:
    """The calls that Python allows, and the bytes of stack that a thread surely has for them."""
    if sys.platform != "linux":
        return sys.getrecursionlimit(), 256 << 10
    import resource

    size = resource.getrlimit(resource.RLIMIT_STACK)[0]
    size = 2 << 20 if size == resource.RLIM_INFINITY else size  # what a thread then gets
    return sys.getrecursionlimit(), min(size, threading.stack_size() or size, 8 << 20) // 2


def _depth(cx: Lowerer) -> Operand:
    return ZERO if cx.code.function is cx.code.outermost else cx.code.function.arguments[1]


def _check_depth(cx: Lowerer) -> None:
    code, (calls, stack) = cx.code, cx.reader.ask(_limits)
    top, here = (code.converted("ptrtoint", place, I64) for place in (cx.top("stack"), code.stack(I64)))
    has_room = code.compare("slt", code.op("sub", top, here), stack)
    is_shallow = code.compare("slt", _depth(cx), calls - _FRAMES_BELOW)
    cx.check(
        code.both(has_room, is_shallow), "the recursion is too deep; use a loop, with a list as its stack"
    )
    cx.poll()


def _cell(cx: Lowerer, routine: _Routine, name: str) -> Items:
    return cx.facts.items_at((routine.site, "recursion", name))


def _define(cx: Lowerer, routine: _Routine, names: list[str], run: Run) -> None:
    function, bound = routine.function, dict(routine.fixed)

    def argument(word: Word) -> Argument:
        function.arguments.append(Argument(word, f"{function.name}.{len(function.arguments)}", function))
        return function.arguments[-1]

    argument(I64)  # the depth
    result = argument(PTR)
    for name in names:
        kind = cx.facts.item_type(_cell(cx, routine, name))
        assert kind
        bound[name] = Value(kind, tuple(map(argument, kind.words)))
    with (
        cx.code.inside(function) as first,
        suppress(Diverges),
        cx.repeating(first),
        cx.within(cx.around._replace(handlers=())),
    ):
        _check_depth(cx)
        scratch.write_words(cx, fit_item(cx, _cell(cx, routine, "return"), run(bound)), result)
        cx.code.finish(0)
    routine.is_written = True


def _call(cx: Lowerer, frame: Frame, bound: dict[str, Value], run: Run, keeps: bool = False) -> Value:
    """If it `keeps` the function, later calls with the same types use it too."""
    code, level, last = cx.code, len(frame.callers), frame.callers[-1]
    key = _key(last, bound) if keeps else last[:3]
    cx.facts.learn(LASTING)
    fixed = {name: value for name, value in bound.items() if is_transient(value.type)}
    is_first = key not in cx.routines
    function = Function(f"{cx.outermost.path}.{next(cx.numbers)}", "shared" if keeps else "called", [SELF])
    routine = cx.routines.get(key) or _Routine(function, cx.site, fixed, level)
    if fixed != routine.fixed:
        raise Unsupported(
            "a recursive function is given a new function or an iterator; pass a list, or move it out"
        )
    values = {
        name: fit_item(cx, _cell(cx, routine, name), v) for name, v in bound.items() if name not in fixed
    }
    if is_first:
        cx.routines[key] = routine
        try:
            _define(cx, routine, list(values), run)
        finally:
            if not (keeps and routine.is_written):
                del cx.routines[key]
    kind = cx.facts.item_type(_cell(cx, routine, "return"))
    result = code.stack(I8, bytes_of(*kind.words) if kind else 0)
    depth = code.op("add", _depth(cx), max(1, level - routine.level))
    status = code.call(routine.function, SELF, depth, result, *group(list(values.values())).parts)
    code.go_on_if(code.compare("eq", status, 0), code.exit_block(status), likely=True)
    return scratch.read_words(cx, kind, result) if kind else cx.fail("a recursive function never returns")


def call(cx: Lowerer, frame: Frame, bound: dict[str, Value], run: Run, keeps: bool) -> Value:
    if not frame.scope.is_generator:
        return _call(cx, frame, bound, run, keeps)

    def collect(arguments: dict[str, Value]) -> Value:
        frame.consumer = partial(sequences.push, cx, items := sequences.new_list(cx, list))
        run(arguments)
        return items

    def feed(body: Body) -> None:
        """The generator runs to its end first, which is the same only if neither side changes the other's."""
        before, items = len(cx.changed), _call(cx, frame, bound, collect)
        during = len(cx.changed)
        sequences.each(cx, items, body)
        given = [*(value.type for value in bound.values()), Closure((), frame.callers[-1].node, frame, ())]
        shared = {part for kind in given for part in _changeable(cx, kind, set())}
        yielded = set(_changeable(cx, items.type, set()))
        changed = [part.root if isinstance(part, Items) else part for part in cx.changed[before:]]
        if shared & {*changed} or yielded & {*changed[: during - before]}:
            raise Unsupported(
                "a recursive generator shares something that changes; pass it tuples and frozensets"
            )

    return sequences.iterator(cx, feed)


def _changeable(cx: Lowerer, kind: Type, seen: set[object]) -> Iterator[object]:
    """All that `cx.changed` could name of a value of this type."""
    inner = list(kind.held)
    if isinstance(kind, Boxed) or holds_new_record(kind):
        yield from (None, *(items.root for items in cx.facts.lists.values() if isinstance(kind, Boxed)))
    if isinstance(kind, Instance) and kind.cls not in seen:
        seen.add(kind.cls)
        yield kind.cls
        inner += filter(None, (items.root.type for items in cx.facts.attributes.get(kind.cls, {}).values()))
    if isinstance(kind, Scratch):
        yield kind.items.root
        inner += filter(None, [kind.items.root.type])
    if isinstance(kind, Closure) and kind.node not in seen:
        seen.add(kind.node)
        for name in names_in(kind.node) - scope_of(kind.node).local_names:
            if (owner := kind.frame.owner(name)) and (variable := owner.variables.get(name)):
                yield variable
                inner += variable.types + variable.transients
            elif owner and name in owner.values:
                inner.append(owner.values[name][0].type)
    for part in inner:
        yield from _changeable(cx, part, seen)
