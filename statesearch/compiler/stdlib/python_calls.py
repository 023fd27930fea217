"""Calls from compiled code into Python."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any, Literal, NamedTuple

from statesearch.compiler.data.replies import Form, Listed, Replies, Shape
from statesearch.compiler.ir.builder import ANYWHERE
from statesearch.compiler.ir.operands import DOUBLE, I64, PTR, Operand, constant
from statesearch.compiler.lowering import objects, scratch, string_bytes
from statesearch.compiler.lowering.context import Context, Site
from statesearch.compiler.lowering.conversion import by_case
from statesearch.compiler.lowering.unifying import item_types, options_of
from statesearch.compiler.operations import keys, records, sequences, tables
from statesearch.compiler.prelude import py_foreign
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import memos
from statesearch.compiler.stdlib.guesses import likely_results
from statesearch.compiler.stdlib.messages import Read, Sender
from statesearch.compiler.types.classes import NUMPY
from statesearch.compiler.types.facts import CALLS_PYTHON, COMPILES_ALL, IS_MADE, MAY_WRITE, NEW_RESULT
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    INT,
    MIXED,
    NUMBERS,
    Bits,
    Handle,
    Instance,
    Known,
    Opaque,
    Scratch,
    Type,
    View,
    handle_type,
    is_foreign,
    is_value_handle,
    member_type,
)
from statesearch.compiler.types.values import Lowering, Value, group, integer, known

CANCELLED, FAILED, UNFORESEEN, FIRST_HANDLER = 0, -1, -2, -3
"""What a call gives in place of the address of its reply."""


class PythonCall(NamedTuple):
    function: Callable[..., Any]
    reads: list[Read]
    key: Hashable
    """Of its results, in every translation of these rules."""
    shape: Shape
    catches: list[tuple[type, ...]]
    is_remembered: bool
    why: Site


Purity = Literal["lookup", "pure", "impure"]
"""A lookup goes by equality. A pure call depends on its arguments alone, and on their classes too."""


def _as_key(cx: Context, value: Value, purity: Purity) -> Value | None:
    """What stands for an argument in the table of results, if anything can."""
    kind = value.type
    if isinstance(kind, Handle):
        return integer(value.word) if kind.is_lasting else None
    if getattr(kind, "cls", None) is list and isinstance(kind, Scratch | View):
        value = sequences.collect(cx, value, tuple)
    return value if _can_be_key(cx, value.type, purity) else None


def _can_be_key(cx: Context, kind: Type, purity: Purity) -> bool:
    if isinstance(kind, Known | Handle | Instance):
        return isinstance(kind, Known) or (isinstance(kind, Handle) and kind.is_lasting)
    if getattr(kind, "cls", None) is range:
        return False
    if purity == "pure" and (
        kind in (FLOAT, MIXED) or len([k for k in options_of(kind) if k in NUMBERS]) > 1
    ):
        return False
    inner = item_types(cx, kind) if isinstance(kind, View | Scratch | Bits) else kind.held
    return (
        all(_can_be_key(cx, item, purity) for item in inner)
        and not isinstance(kind, Opaque)
        and keys.is_hashable(cx, kind)
    )


def call(
    cx: Context,
    function: Callable[..., Any],
    arguments: list[Value],
    key: Hashable,
    why: str,
    purity: Purity = "impure",
    examples: Callable[[], Iterable[Any]] = tuple,
) -> Value:
    """Unless it is impure, or other calls might write to what it reads, it is made once for each key."""
    if cx.facts.holds(COMPILES_ALL):
        raise Unsupported(why)
    cx.facts.learn(CALLS_PYTHON)
    if key not in cx.unit.results:
        cx.unit.results[key] = shape = Shape()
        for example in examples() or (likely_results(cx, function, arguments) if purity != "impure" else ()):
            Replies(cx.parameters, _Everything() if purity == "lookup" else ()).learn(shape, example)
    cx.unit.latest_handles = cx.unit.results[key].handles() or cx.unit.latest_handles
    reads_data = any(
        isinstance(a.type, Known) or (is_foreign(a.type) and not is_value_handle(a.type)) for a in arguments
    )
    is_steady = (
        purity != "impure"
        and not (reads_data and cx.facts.holds(MAY_WRITE))
        and not cx.unit.results[key].is_forgotten
        and not cx.unit.results[key].holds(Iterator)  # it would be used up
    )
    parts = (
        [_as_key(cx, argument, purity) for argument in arguments if argument.parts] if is_steady else [None]
    )
    make = partial(_call, cx, function, arguments, key, Site(cx.place, why), purity == "lookup", all(parts))
    if not all(parts):
        return make()
    result = memos.through_table(
        cx, (key, *(argument.type for argument in arguments)), group(list(filter(None, parts))), make
    )
    is_iterator = Form("items", Listed) in cx.unit.results[key].forms
    for argument in arguments if is_iterator else ():  # Python's would see a later change to them
        records.freeze(cx, argument)
    return cx.call(iter, result) if is_iterator and isinstance(result.type, Scratch) else result


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


def _call(
    cx: Context,
    function: Any,
    arguments: list[Value],
    key: Hashable,
    why: Site,
    is_lookup: bool,
    is_remembered: bool,
) -> Value:
    code, top, handlers = cx.code, cx.top("records"), cx.around.handlers
    start, sender = (
        code.load(PTR, top),
        Sender(cx, is_lookup),
    )
    reads = list(map(sender.send, arguments))
    end, shape = code.load(PTR, top), cx.unit.results[key].copy()
    code.store(start, top)
    number = constant(len(cx.unit.python_calls))
    catches = [handler.classes for handler in handlers]
    cx.unit.python_calls.append(PythonCall(function, reads, key, shape, catches, is_remembered, why))
    status = code.call_at(cx.workspace("python"), number, start, end, cx.counted("calls"))
    cx.require_uncancelled(code.compare("ne", status, CANCELLED))
    for at, handler in enumerate(handlers):
        if handler.block:
            code.go_on_if(code.compare("ne", status, FIRST_HANDLER - at), handler.block)
    cx.check(code.compare("ne", status, UNFORESEEN), "Python gives a value of yet another kind", NEW_RESULT)
    cx.check(code.compare("sgt", status, 0), "Python fails, or keeps or changes what it is given")
    receiver = _Receiver(cx, code.converted("inttoptr", status, PTR), is_remembered)
    is_shared, result = receiver.word(), receiver.value(shape, (key, "result"))
    if not is_remembered and _has_mutables(shape):  # a write to the copy would be lost
        code.when(code.compare("ne", is_shared, 0), partial(records.freeze, cx, result))
    return result


def _has_mutables(shape: Shape) -> bool:
    return any(
        form.how == "object"
        or (form.how == "items" and form.cls not in (tuple, frozenset, bytes))
        or any(map(_has_mutables, parts))
        for form, (_, parts) in shape.forms.items()
    )


class _Receiver:
    def __init__(self, cx: Context, start: Operand, is_lasting: bool) -> None:
        self.cx, self.cursor, self.is_lasting = cx, cx.code.variable(start), is_lasting

    def word(self) -> Operand:
        code, at = self.cx.code, self.cursor.get()
        self.cursor.set(code.at(at, 8))
        return code.load(I64, at, ANYWHERE)

    def value(self, shape: Shape, site: Hashable) -> Value:
        cx, outer = self.cx, self.cx.site
        cases = [
            partial(self._of_form, form, parts, (site, tag)) for form, (tag, parts) in shape.forms.items()
        ]
        if not cases:
            cx.fail("Python gives a value of yet another kind", NEW_RESULT)
        cx.site = site
        try:
            return by_case(cx, self.word(), cases, tolerant=False) if len(cases) > 1 else cases[0]()
        finally:
            cx.site = outer

    def _of_form(self, form: Form, parts: list[Shape], site: Hashable) -> Value:
        cx, (how, cls, detail) = self.cx, form
        if how == "absent":
            return known(cls)
        if how == "number":
            cx.parameters.quirks |= set() if cls is detail else {NUMPY}
            if detail is float:
                return Value(FLOAT, (cx.code.converted("bitcast", self.word(), DOUBLE),))
            return Value(BOOL if detail is bool else INT, (self.word(),))
        if how == "member" or how == "handle":
            is_lasting = self.is_lasting or cls not in (object, Iterator)
            return Value(member_type(cls) or handle_type(cls, is_lasting), (self.word(),))
        if how == "text":
            start = cx.code.converted("inttoptr", self.word(), PTR)
            return string_bytes.joined(cx, [Value(cx.text, (start, self.word()))])
        if how == "items":
            result = scratch.new_list(cx, Scratch(cx.facts.items_at(site), list if cls is Listed else cls))
            add = partial(tables.insert if scratch.is_keyed(cls) else sequences.push, cx, result)
            cx.repeat(self.word(), lambda _: add(self.value(parts[0], (site, "item"))))
            return result
        cx.facts.learn((IS_MADE, cls))
        members = [self.value(part, (site, at)) for at, part in enumerate(parts)]
        return (
            group(members, cls)
            if how == "row"
            else objects.made_of(cx, cls, dict(zip(detail, members, strict=True)))
        )


def _operation(is_lookup: bool, cx: Context, function: Value, /, *arguments: Value) -> Value:
    name, kinds = function.thing.__name__, " and ".join(str(argument.type) for argument in arguments[:2])
    key = cx.around.nodes[:1], function.thing, tuple(a.thing for a in arguments if type(a.thing) is str)
    has_values = any(is_value_handle(argument.type) for argument in arguments)
    purity: Purity = "impure" if not is_lookup else "pure" if has_values else "lookup"
    if not is_lookup and name.startswith(("set", "del")):
        cx.facts.learn(MAY_WRITE)
    return call(cx, function.thing, list(arguments), key, f"`{name}` is used on {kinds}", purity)


def _attribute_of(cx: Context, target: Value, wanted: Value) -> Value:
    cls, name = getattr(target.type, "cls", object), wanted.thing

    def examples() -> list[Any]:
        things = [thing for thing in cx.parameters.handles.objects if type(thing) is cls]
        return [getattr(thing, name) for thing in things[:200] if hasattr(thing, name)]

    why = f"`.{name}` is read from one of many objects"
    return call(cx, getattr, [target, known(name)], (cls, name), why, "lookup", examples=examples)


FUNCTIONS: dict[Any, Lowering] = {
    py_foreign.attribute_of: _attribute_of,
    py_foreign.in_python: partial(_operation, False),
    py_foreign.looked_up: partial(_operation, True),
}
