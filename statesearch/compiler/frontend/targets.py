"""Writing a value to a name, an attribute, an item or a slice."""

from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.ir.operands import known_truth
from statesearch.compiler.lowering import fields, pointers
from statesearch.compiler.lowering.choices import has_options
from statesearch.compiler.lowering.conversion import do_for_option
from statesearch.compiler.operations import dicts, operators, records, sequences
from statesearch.compiler.prelude import py_builtins
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import methods
from statesearch.compiler.types.kinds import Address, Scratch
from statesearch.compiler.types.values import Value


def bind(cx: Lowerer, name: str, value: Value) -> None:
    owner = cx.frame.owner(name)
    if owner is None:
        raise Unsupported(f"the rules change `{name}`, which is not a local variable; keep it in the state")
    owner.write(cx, name, value)


def set_item(cx: Lowerer, container: Value, index: Value, value: Value) -> None:
    if has_options(container):
        do_for_option(cx, container, lambda option: set_item(cx, option, index, value))
    elif method := operators.special_method(cx, container, "__setitem__"):
        cx.call(method, container, index, value)
    else:
        (dicts if dicts.class_of(container) else records).set_item(cx, container, index, value)


def delete_item(cx: Lowerer, container: Value, index: Value) -> None:
    (dicts if dicts.class_of(container) else methods).delete_item(cx, container, index)


def set_attribute(cx: Lowerer, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner.type, Address):
        return pointers.set_field(cx, owner, getattr(owner.type.cls, name), value)
    names = cx.layout.cls._fields
    if not fields.is_record(cx, owner):
        advice = "keep what changes in the state, and make a new one for each move"
        raise Unsupported(f"the rules change `.{name}` of {owner.type}; {advice}")
    if name not in names:
        cx.fail(f"the state has no field `{name}`")
    records.set_field(cx, owner, names.index(name), value)


def set_slice(cx: Lowerer, container: Value, ends: list[Value], value: Value) -> None:
    records.prepare_to_change(cx, container, rearranges=True)
    if sequences.class_of(container) not in (list, bytearray):
        cx.fail(f"{container.type} is sliced")
    may_resize = cx.boolean(known_truth(isinstance(container.type, Scratch)))
    cx.call(py_builtins.set_slice, container, *ends, value, may_resize)
