"""Lowering calls. A helper is compiled anew for the types that it is given: inlined, or by `routines`."""

import ast
import functools
from enum import EnumType
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, MethodWrapperType
from typing import Any, cast

from statesearch.compiler.frontend import routines
from statesearch.compiler.frontend.arguments import bind_arguments
from statesearch.compiler.frontend.expressions import evaluate
from statesearch.compiler.frontend.frames import Call, Closure, Frame, Lowerer
from statesearch.compiler.frontend.source import FunctionNode, captured, scope_of, syntax_of
from statesearch.compiler.frontend.statements import run
from statesearch.compiler.ir.operands import NULL, PTR
from statesearch.compiler.lowering import pointers
from statesearch.compiler.lowering.choices import by_option, has_options
from statesearch.compiler.lowering.conversion import Join, present
from statesearch.compiler.machine import Pointer, Routine
from statesearch.compiler.operations import comparisons, fixed_dicts, flags, operators, records, sequences
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.prelude import py_builtins
from statesearch.compiler.refusals import FollowsRefusal, Unsafe, Unsupported, applied
from statesearch.compiler.stdlib import attributes, functions, instances, introspection, memos
from statesearch.compiler.stdlib.attributes import COMPUTED, MEMOIZED, Callee, Super
from statesearch.compiler.stdlib.registry import FUNCTIONS
from statesearch.compiler.types.classes import (
    container_class,
    field_names,
    is_generated,
    is_ordinary,
    is_plain_data,
    own_method,
)
from statesearch.compiler.types.kinds import Address, Instance, Lambda, is_transient, member_type
from statesearch.compiler.types.values import NONE, Body, Value, carrying, group
from statesearch.core.places import PACKAGE, is_users

_PRELUDES = py_builtins.__file__.removesuffix("builtins.py")
_RANDOM = "rules must give the same moves each time, so draw random numbers in `__init__`"
_UNSTEADY = ("random", "secrets", "time", "uuid", "numpy.random")


def invoke(cx: Lowerer, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if has_options(function := present(cx, function)):
        return by_option(cx, lambda option: cx.invoke(option, arguments, keywords), function)
    thing = function.thing
    if isinstance(function.type, Callee):
        return applied(function.type.lower, *function.members(), *arguments, **keywords)
    if isinstance(function.type, Closure):
        return _call_closure(cx, function, arguments, keywords)
    if function.type == Address(Routine):
        return cx.call(Routine.__call__, function, *arguments)
    if isinstance(thing, Lambda):
        return _inline(
            cx, thing.node, thing.outer, None, bind_arguments(cx, thing.node, {}, arguments, keywords)
        )
    if isinstance(thing, MEMOIZED):
        return memos.remembered(cx, thing, arguments, keywords)
    if thing is super and not arguments:
        return _super(cx)
    if thing is cast and len(arguments) == 2 and not keywords:
        return arguments[1]
    is_builtin = isinstance(thing, FunctionType | BuiltinFunctionType | type)
    if is_builtin and (lower := FUNCTIONS.get(thing) or cx.unit.intrinsics.get(thing)):
        functions.check_keywords(thing.__name__, keywords)
        if (
            thing is dict
            and (len(arguments) == 1 and fixed_dicts.class_of(arguments[0]))
            and COMPUTED not in keywords
        ):
            return fixed_dicts.changed(cx, arguments[0], **keywords)
        if thing is dict and not arguments and COMPUTED not in keywords:
            return fixed_dicts.made_of(cx, keywords)
        return applied(lower, cx, *arguments, **keywords)
    _require_steady(thing)
    if isinstance(thing, FunctionType):
        try:
            return _inline_function(cx, cx.reader.read(_twin_of, thing).thing, arguments, keywords)
        except Unsupported:
            if (
                is_users(file := thing.__code__.co_filename)
                or file.startswith(PACKAGE)
                or not cx.frame.is_users
            ):
                raise
            raise Unsupported(
                f"`{thing.__qualname__}` of {thing.__module__.partition('.')[0]} is not compiled"
            ) from None
    if isinstance(thing, type):
        return _instance(cx, thing, arguments, keywords)
    return _call_object(cx, function, arguments, keywords)


def _require_steady(function: Any) -> None:
    """Python may call anything else, even on copies and more than once."""
    name, owner = getattr(function, "__name__", ""), type(getattr(function, "__self__", None))
    if isinstance(function, type) or function is NotImplemented:
        return
    if any(
        f"{module}.".startswith(tuple(f"{m}." for m in _UNSTEADY))
        for module in (getattr(function, "__module__", ""), owner.__module__.lstrip("_"))
    ):
        raise Unsafe(f"`{name}` is not compiled; {_RANDOM}")
    if function is id or function is locals or function is globals or function is exec:
        raise Unsafe(f"`{name}` is not compiled; use the value itself")


def _call_object(cx: Lowerer, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """A call of something that stands for a function and some of its arguments."""
    thing, read = function.thing, functools.partial(cx.reader.read, getattr, function.thing)
    if isinstance(thing, MethodType):
        if cx.reader.ask(_is_silent_logger, thing):
            return NONE
        if thing.__name__ == "_make" and is_generated(thing) and len(arguments) == 1:
            cls = read("__self__")
            return cx.invoke(cls, sequences.unpack(cx, arguments[0], len(field_names(cls.thing))), {})
        return cx.invoke(read("__func__"), [read("__self__"), *arguments], keywords)
    if type(thing) is functools.partial:
        given = [cx.reader.read(_bound_argument, thing, name) for name in cx.reader.ask(_bound_names, thing)]
        named = dict(zip(thing.keywords, given[len(thing.args) :], strict=True))
        return cx.invoke(read("func"), [*given[: len(thing.args)], *arguments], named | keywords)
    if isinstance(thing, BuiltinFunctionType | MethodWrapperType) and container_class(type(thing.__self__)):
        return cx.invoke(attributes.attribute(cx, read("__self__"), thing.__name__), arguments, keywords)
    if (
        thing is object.__setattr__
        and len(arguments) == 3
        and isinstance(arguments[0].type, Instance)
        and type(arguments[1].thing) is str
    ):
        instances.assign(cx, arguments[0], arguments[1].thing, arguments[2])
        return NONE
    if isinstance(thing, MethodDescriptorType) and arguments:
        owner = read("__objclass__").thing
        cx.check(
            introspection.is_instance(cx, arguments[0], owner),
            "a method is called on another class",
            raises=TypeError,
        )
        return cx.invoke(
            attributes.attribute(cx, arguments[0], read("__name__").thing), arguments[1:], keywords
        )
    if own_method(type(thing), "__call__") or operators.special_method(cx, function, "__call__"):
        return cx.invoke(attributes.attribute(cx, function, "__call__"), arguments, keywords)
    name = getattr(thing, "__name__", None)
    raise Unsupported(f"{f'`{name}`' if name else f'a call of {function.type}'} is not compiled")


def _is_silent_logger(method: Any) -> bool:
    level = {"debug": 10, "info": 20}.get(method.__name__)
    return bool(level and method.__module__ == "logging" and not method.__self__.isEnabledFor(level))


def _bound_names(function: "functools.partial[Any]") -> tuple[str, ...]:
    return *map(str, range(len(function.args))), *function.keywords


def _bound_argument(function: "functools.partial[Any]", name: str) -> Any:
    return function.args[int(name)] if name.isdigit() else function.keywords[name]


def _instance(cx: Lowerer, cls: type, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if issubclass(cls, Pointer):
        address = cx.code.converted("inttoptr", arguments[0].word, PTR) if arguments else NULL
        return pointers.pointer(cls, address)
    if cls is cx.layout.cls:
        return records.build(cx, list(instances.field_values(cx, cls, arguments, keywords).values()))
    if is_plain_data(cls) and not is_ordinary(cls):
        return group(list(instances.field_values(cx, cls, arguments, keywords).values()), cls)
    if type(cls) is EnumType and len(arguments) == 1 and not keywords:
        return _member_with_value(cx, cls, arguments[0])
    if is_ordinary(cls):
        return instances.construct(cx, cls, arguments, keywords)
    raise Unsupported(f"`{cls.__name__}` is not compiled")


def _member_with_value(cx: Lowerer, cls: Any, wanted: Value) -> Value:
    if (kind := member_type(cls)) and wanted.type == kind:
        return wanted
    if kind and flags.is_flag(Value(kind)):
        return flags.named(cx, Value(kind, (as_int(cx, wanted),)))
    join = Join(cx)
    for member in cls:
        matches = comparisons.compare(
            cx, "==", wanted, cx.reader.read(getattr, member, "value", literal=True)
        )
        cx.code.when(matches, functools.partial(join.add, cx.reader.read(None, member)))
    cx.code.attempt(lambda: cx.fail(f"no {cls.__name__} has this value", raises=ValueError))
    return join.finish()


def _super(cx: Lowerer) -> Value:
    frame = cx.frame
    if frame.enclosing:
        raise Unsupported("`super()` is compiled only in the method itself")
    make = functools.partial(Super, cls=cx.reader.read(captured, frame.function, "__class__").thing)
    return carrying(make, frame.read(cx, frame.function.__code__.co_varnames[0]))


def _defaults(function: FunctionType) -> dict[str, Any]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    positional = dict(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False))
    return positional | (function.__kwdefaults__ or {})


def _default(function: FunctionType, name: str) -> Any:
    return _defaults(function)[name]


def _call_closure(cx: Lowerer, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    closure, (stamp, *defaults) = function.type, function.members()
    assert isinstance(closure, Closure) and closure.frame.origin
    late = "a function is called in a later round of the loop that made it"
    closure.frame.origin.require_current(cx, stamp, "a function", late)
    named = dict(zip(closure.defaults, defaults, strict=True))
    bound = bind_arguments(cx, closure.node, named, arguments, keywords)
    return _inline(cx, closure.node, closure.frame.function, closure.frame, bound)


def _inline_function(
    cx: Lowerer, function: FunctionType, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    node = syntax_of(function.__code__)
    defaults = {name: cx.reader.read(_default, function, name, literal=True) for name in _defaults(function)}
    return _inline(cx, node, function, None, bind_arguments(cx, node, defaults, arguments, keywords))


def _inline(
    cx: Lowerer, node: FunctionNode, function: FunctionType, enclosing: Frame | None, bound: dict[str, Value]
) -> Value:
    callers, is_prelude = cx.frame.callers, function.__code__.co_filename.startswith(_PRELUDES)
    types = tuple(value.type if is_transient(value.type) else str(value.type) for value in bound.values())
    call = Call(node, function, enclosing, types)
    is_recursive = not is_prelude and routines.is_recursive(cx, call)
    # A helper may well be inside itself, as `equal` is for a list of lists, but not without end.
    if len(callers) > 8 and sum(caller.node is node for caller in callers) > 8:
        raise Unsupported("values or helpers are nested too deeply; flatten them")
    path = _Path((cx.site, id(node), () if is_recursive else tuple(map(str, types))))
    unchecked = cx.unchecked if is_prelude else str(function.__module__).startswith(cx.unit.trusted)
    frame = Frame(function, scope_of(node), path, enclosing, (*callers, call), unchecked, is_prelude)
    frame.shared = cx.frame.shared
    drained, cx.drains_next_call = cx.drains_next_call and isinstance(node, ast.FunctionDef), False
    is_shared = not (is_recursive or is_prelude or unchecked or drained) and routines.is_shared(
        cx, call, bound
    )
    if is_recursive or is_shared:
        return routines.call(cx, frame, bound, functools.partial(_run_body, cx, node, frame), is_shared)
    if not frame.scope.is_generator and not drained:
        return _run_body(cx, node, frame, bound)
    place, around = cx.place, cx.around

    def feed(body: Body) -> None:
        frame.consumer, cx.place = cx.resumable(body), place
        with cx.within(around._replace(handlers=cx.around.handlers)) if is_prelude else cx.generating(around):
            _run_body(cx, node, frame, bound)

    return sequences.iterator(cx, feed)


def _run_body(cx: Lowerer, node: FunctionNode, frame: Frame, bound: dict[str, Value]) -> Value:
    is_drained = frame.consumer and not frame.scope.is_generator
    frame.result = result = _Drain(cx, frame.consumer) if frame.consumer and is_drained else Join(cx)
    with cx.inside(frame):
        frame.open(cx)
        for name, value in bound.items():
            frame.write(cx, name, value)
        if isinstance(node, ast.Lambda):
            return evaluate(cx, node.body)
        run(cx, node.body)
        if "return" in frame.refused:
            raise FollowsRefusal
        cx.code.attempt(lambda: result.add(NONE))
        return result.finish()


class _Drain(Join):
    """The end of a function whose results are iterated where they are returned."""

    def __init__(self, cx: Lowerer, consumer: Body) -> None:
        super().__init__(cx)
        self.consumer = consumer

    def add(self, value: Value) -> None:
        sequences.each(self.cx, value, self.consumer)
        super().add(NONE)


class _Path(tuple[Any, ...]):
    """A chain of calls as a key. It remembers its hash, which every level would otherwise work out."""

    @functools.cached_property
    def _hash(self) -> int:
        return tuple.__hash__(self)

    def __hash__(self) -> int:
        return self._hash


def _twin_of(function: FunctionType) -> FunctionType:
    """Rules that were generated may come with a twin that leaves its limits to the compiled checks."""
    is_wrapper = hasattr(function, "__wrapped__")  # `wraps` copies the attributes of what it wraps
    return function if is_wrapper else getattr(function, "compiles_as", function)
