"""The methods of built-in types that compile."""

from collections import deque
from functools import partial

from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.operations import dicts, formatting, integers, records, sets, strings, subscripts
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.operations.sequences import class_of
from statesearch.compiler.prelude import py_builtins, py_lists, py_modules, py_strings
from statesearch.compiler.refusals import OTHER_ARGUMENTS, Unsupported, applied
from statesearch.compiler.stdlib.functions import check_keywords, collected, inlined, statement
from statesearch.compiler.types.kinds import CHAR, INTS, Scratch, Text
from statesearch.compiler.types.values import NONE, Lowering, Value, integer

_LISTS = (list, deque, bytearray)
_SEARCHES = ("count", "find", "index", "rfind")
_MAKE_TEXT = ("capitalize", "ljust", "lower", "replace", "rjust", "swapcase", "title", "upper", "zfill")


def _append(cx: Context, target: Value, item: Value) -> None:
    scratch.push_item(cx, target, records.as_item(cx, target, item))


def _extend(cx: Context, target: Value, more: Value) -> Value:
    if class_of(target) is bytearray:  # which, unlike a list, grows only when it has all the items
        more = collected(list, cx, more)
    return cx.call(
        py_lists.extend_by_sequence
        if isinstance(more.type, Scratch) and class_of(more) in _LISTS
        else py_lists.extend,
        target,
        more,
    )


def _pop(cx: Context, target: Value, *position: Value) -> Value:
    if position and class_of(target) is deque:
        cx.fail("a deque's `pop` is given a position", raises=TypeError)
    return cx.call(py_lists.pop, target, *(integer(as_int(cx, at)) for at in position))


def delete_item(cx: Context, target: Value, position: Value) -> None:
    if class_of(target) not in _LISTS:
        raise Unsupported(f"`del` is used on {target.type}")
    _prepare_to_change(cx, target, resizes=True)
    cx.call(py_lists.pop, target, integer(as_int(cx, position)))


_RESIZING: dict[str, Lowering] = {
    "append": statement(_append),
    "extend": _extend,
    "insert": lambda cx, target, at, item: cx.call(py_lists.insert, target, integer(as_int(cx, at)), item),
    "pop": _pop,
    "remove": inlined(py_lists.remove),
    "clear": inlined(py_lists.clear),
    "appendleft": inlined(py_lists.append_left),
    "popleft": inlined(py_lists.pop_left),
}


def method(cx: Context, target: Value, name: str) -> Lowering:
    """The lowering of a built-in type's method. It takes the target as its first argument."""
    if formatting.is_text(target) and name == "format":
        return lambda cx, /, *values, **keywords: formatting.formatted(cx, str.format, *values, **keywords)
    lowering = _method(target, name)

    def lower(cx: Context, /, *values: Value, **keywords: Value) -> Value:
        check_keywords(name, keywords)
        return applied(lowering, cx, *values, **keywords)

    return lower


def _method(target: Value, name: str) -> Lowering:
    cls = class_of(target)
    if target.type in INTS and name in ("bit_count", "bit_length"):
        return getattr(integers, name)  # type: ignore[no-any-return]
    if found := (dicts.method(target, name) if dicts.class_of(target) else sets.method(target, name)):
        return found
    if formatting.is_text(target):
        if name in py_strings.METHODS or name in _MAKE_TEXT:
            return partial(_text_method, name)
        if name == "join":
            return formatting.joined
    if cls in (*_LISTS, tuple, range, bytes) and hasattr(cls, name):
        if name in ("index", "count"):
            return partial(_search, name)
        if name == "__getitem__":
            return subscripts.item_at
        if name == "copy":
            return partial(collected, cls)
        if name in _RESIZING or name in ("sort", "reverse", "rotate"):
            return partial(_change, name)
    raise Unsupported(f"`.{name}` of {target.type} is not compiled")


def _text_method(name: str, cx: Context, target: Value, /, *arguments: Value, **keywords: Value) -> Value:
    if (
        name == "count"
        and (number := strings.number_of(target))
        and [a.thing for a in arguments] in (["0"], ["1"])
    ):
        return cx.call(py_modules.count_digits, number, *arguments)
    is_unread = isinstance(target.type, Text) or (
        target.type != CHAR and name in _MAKE_TEXT and not strings.are_built(cx)
    )
    if (is_unread and name in (*_MAKE_TEXT, "strip")) or name not in py_strings.METHODS:
        return formatting.built_by(cx, getattr(str, name), target, *arguments, **keywords)
    if name in _SEARCHES and arguments:
        arguments = (strings.as_piece(cx, arguments[0]), *arguments[1:])
    if name == "translate" and any(dicts.class_of(table) is not dict for table in arguments):
        raise Unsupported("`translate` is compiled for a plain dict; make it with `str.maketrans`")
    given = [
        strings.as_piece(cx, value) if formatting.is_text(value) else value for value in (target, *arguments)
    ]
    return cx.call(py_strings.METHODS[name], *given, **keywords)


def _search(name: str, cx: Context, target: Value, wanted: Value, *ends: Value) -> Value:
    if class_of(target) in (bytes, bytearray):
        wanted = records.as_byte(cx, wanted)
    if ends and class_of(target) is range:
        raise Unsupported(OTHER_ARGUMENTS)
    return cx.call(getattr(py_builtins, name), target, wanted, *(integer(as_int(cx, end)) for end in ends))


def _prepare_to_change(cx: Context, target: Value, resizes: bool) -> None:
    records.prepare_to_change(cx, target, rearranges=True, resizes=resizes)
    if class_of(target) is deque:
        scratch.count_change(cx, target)


def _change(name: str, cx: Context, target: Value, /, *arguments: Value, **keywords: Value) -> Value:
    _prepare_to_change(cx, target, resizes=name in _RESIZING or keywords.get("key", NONE).thing is not None)
    return applied(
        _RESIZING.get(name) or inlined(getattr(py_lists, name)), cx, target, *arguments, **keywords
    )
