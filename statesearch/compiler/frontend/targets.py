"""Writing a value to a name, an attribute, an item or a slice."""

import operator
from collections.abc import Callable, Hashable
from typing import Any

from statesearch.compiler.frontend import scratch_space
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.ir.operands import known_truth
from statesearch.compiler.lowering import fields, pointers
from statesearch.compiler.lowering.choices import has_options
from statesearch.compiler.lowering.conversion import do_for_option, present
from statesearch.compiler.operations import dicts, fixed_dicts, operators, records, sequences
from statesearch.compiler.prelude import py_foreign, py_lists
from statesearch.compiler.refusals import Unsafe
from statesearch.compiler.stdlib import attributes, instances, methods
from statesearch.compiler.types.classes import is_frozen, is_ordinary, overrides
from statesearch.compiler.types.kinds import Address, Handle, Instance, Known, Scratch
from statesearch.compiler.types.values import NONE, Value, known
from statesearch.core.problem import Problem


def outer_name(cx: Lowerer, name: str) -> tuple[Hashable, Callable[[], Any]]:
    """For a global, or a local of a function that has returned: its key, and a way to get its object."""
    function = cx.frame.function
    if name in function.__code__.co_freevars and not cx.frame.binder(name):
        cell = (function.__closure__ or ())[function.__code__.co_freevars.index(name)]
        return (id(cell), name), lambda: cell.cell_contents
    return (id(function.__globals__), name), lambda: function.__globals__.get(name)


def bind(cx: Lowerer, name: str, value: Value) -> None:
    if owner := cx.frame.owner(name):
        owner.write(cx, name, value)
    else:
        scratch_space.write(cx, outer_name(cx, name)[0], name, value)


def _is_foreign(value: Value) -> bool:
    """Is it an object that Python has made for this state? A write to a constant is never left to Python."""
    return isinstance(value.type, Handle) and not value.type.is_lasting


def set_item(cx: Lowerer, container: Value, index: Value, value: Value) -> None:
    if has_options(container):
        do_for_option(cx, container, lambda option: set_item(cx, option, index, value))
    elif method := operators.special_method(cx, container, "__setitem__"):
        cx.call(method, container, index, value)
    elif _is_foreign(container):
        cx.call(py_foreign.in_python, known(operator.setitem), container, index, value)
    elif cls := fixed_dicts.class_of(container):

        def assign(name: str) -> Value:
            instances.assign(cx, container, name, value)
            return NONE

        attributes.by_name(cx, index, cls.names, assign)
    else:
        (dicts if dicts.class_of(container) else records).set_item(cx, container, index, value)


def delete_item(cx: Lowerer, container: Value, index: Value) -> None:
    if _is_foreign(container):
        cx.call(py_foreign.in_python, known(operator.delitem), container, index)
    elif isinstance(container.type, Known | Handle):
        records.prepare_to_change(cx, container)
    else:
        (dicts if dicts.class_of(container) else methods).delete_item(cx, container, index)


def set_attribute(cx: Lowerer, owner: Value, name: str, value: Value) -> None:
    thing = owner.thing
    if has_options(owner):
        do_for_option(cx, owner, lambda option: set_attribute(cx, present(cx, option), name, value))
    elif isinstance(owner.type, Address):
        pointers.set_field(cx, owner, getattr(owner.type.cls, name), value)
    elif isinstance(owner.type, Instance) and not fixed_dicts.class_of(owner):
        instances.set_attribute(cx, owner, name, value)
    elif _is_foreign(owner):
        cx.call(py_foreign.in_python, known(setattr), owner, known(name), value)
    elif fields.is_record(cx, owner):
        if name not in (names := cx.layout.cls._fields):
            cx.fail(f"the state has no field `{name}`")
        records.set_field(cx, owner, names.index(name), value)
    elif isinstance(owner.type, Known) and _is_scratch_space(thing, name):
        scratch_space.write(cx, (id(thing), name), f".{name}", value)
    else:
        advice = "keep what changes in the state, and make a new one for each move"
        raise Unsafe(f"the rules change `.{name}` of {owner.type}; {advice}")


def _is_scratch_space(thing: Any, name: str) -> bool:
    cls = type(thing)
    is_plain = not (is_frozen(cls) or hasattr(getattr(cls, name, None), "fset"))
    return is_plain and (
        is_ordinary(cls) or (isinstance(thing, Problem) and not overrides(cls, "__setattr__"))
    )


def set_slice(cx: Lowerer, container: Value, ends: list[Value], value: Value) -> None:
    records.prepare_to_change(cx, container, rearranges=True)
    if sequences.class_of(container) not in (list, bytearray):
        cx.fail(f"{container.type} is sliced")
    may_resize = cx.boolean(known_truth(isinstance(container.type, Scratch)))
    cx.call(py_lists.set_slice, container, *ends, value, may_resize)
