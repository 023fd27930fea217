"""Loading values from tables and packed states."""

from collections import defaultdict, deque
from dataclasses import replace
from enum import EnumType
from operator import getitem

from statesearch.compiler.data.describing import hides_class_attribute
from statesearch.compiler.data.numpy_tables import is_numpy
from statesearch.compiler.data.storage import (
    Array,
    Constant,
    Mask,
    Nothing,
    Number,
    Optional,
    Ragged,
    ShortRows,
    Storage,
    Struct,
    Variant,
    Varying,
)
from statesearch.compiler.ir.builder import ANYWHERE
from statesearch.compiler.ir.operands import I64, Operand, int_word
from statesearch.compiler.lowering import string_bytes
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.types.classes import container_class, field_names, is_value_class
from statesearch.compiler.types.facts import KEYS_MATTER
from statesearch.compiler.types.kinds import BOOL, CHAR, INT, Bits, Either, Group, Maybe, Opaque, Type, View
from statesearch.compiler.types.values import Value, group

_OFFSET = Number(INT, 32, signed=False)


def as_table(cx: Context, value: Value) -> Value:
    """A known string, dict, set, deque or enum as a view; any other value as it is."""
    thing = value.thing
    if type(thing) is defaultdict:
        cx.facts.learn((KEYS_MATTER, id(thing)))
    if container_class(type(thing)) in (str, dict, set, frozenset) or type(thing) is deque:
        return cx.reader.table(None, thing)
    return cx.reader.table(list, thing) if isinstance(thing, EnumType) else value


def opened(cx: Context, value: Value) -> Value:
    """A known container or frozen dataclass by its contents; any other value as it is. It writes no code."""
    thing, cls = value.thing, type(value.thing)
    if is_numpy(thing):
        return cx.reader.read(None, thing)
    if is_value_class(cls) and not cx.reader.ask(hides_class_attribute, thing):
        return group([cx.reader.read(getattr, thing, name) for name in field_names(cls)], cls)
    return as_table(cx, value) if container_class(cls) else value


def universe(cx: Context, kind: Bits) -> Value:
    """A constant dict whose keys are what the bits stand for."""
    return cx.reader.read(getitem, cx.parameters.universes, kind.universe)


def members_of(cx: Context, kind: Bits) -> Value:
    """What the bits stand for, as a list."""
    return cx.reader.table(list, universe(cx, kind).thing)


def _view_of(rows: Array | Varying, outer: View) -> View:
    if rows.cls is str:
        assert isinstance(rows.item, Number)
        return View(replace(rows.item, leaf=None), str)
    return replace(outer, item=rows.item, cls=rows.cls)


def loaded_type(storage: Storage, view: View) -> Type | None:
    """The type that `load` gives for an item of a view."""
    match storage:
        case Number() | Mask() | Constant():
            return storage.type
        case Optional():
            inner = loaded_type(storage.inner, view)
            return inner and Maybe(inner, storage.absent)
        case Struct():
            return Group(
                tuple(loaded_type(m, view) or Opaque("nothing") for m in storage.members), storage.cls
            )
        case Variant():
            return Either((loaded_type(storage.options, view) or INT).held)
        case Array() | Varying():
            return _view_of(storage, view)
        case Ragged() | ShortRows():
            return View(storage.item, storage.cls)
    assert isinstance(storage, Nothing)
    return Opaque(storage.what) if storage.what else None


def load(
    cx: Context, storage: Storage, address: Operand, flag: Operand | None = None, field: str | None = None
) -> Value:
    """The value packed at an address. With its record's frozen `flag`, a list in it is writable."""
    code, zone = cx.code, "record" if field else "table"
    match storage:
        case Number(type=scalar, bits=bits, signed=signed):
            if bits >= 64:
                return Value(scalar, (code.load(scalar.word, address, zone),))
            narrow = code.load(int_word(bits), address, ANYWHERE if scalar == CHAR and (not field) else zone)
            if scalar == CHAR and signed:  # told that it is not negative, LLVM drops the checks of its width
                narrow = code.op("and", narrow, (1 << bits - 1) - 1)
            return Value(scalar, (code.resized(narrow, I64, signed),))
        case Mask():
            return Value(storage.type, (code.load(storage.type.word, address, zone),))
        case Constant():
            return Value(storage.type)
        case Optional() | Variant():
            tag = load(cx, Number(BOOL, 8), address, flag, field)
            held = storage.inner if isinstance(storage, Optional) else storage.options
            inner = load(cx, held, code.at(address, 1), flag, field)
            kind = (
                Maybe(inner.type, storage.absent)
                if isinstance(storage, Optional)
                else Either(inner.type.held)
            )
            return Value(kind, tag.parts + inner.parts)
        case Struct():
            places = zip(storage.members, storage.offsets, strict=False)
            members = [load(cx, member, code.at(address, at.operand), flag, field) for member, at in places]
            return group(members, storage.cls)
        case Array():
            return _rows(cx, storage, address, storage.length.operand, flag, field)
        case Varying():
            count = load(cx, storage.count, address, flag, field).word
            return _rows(cx, storage, code.at(address, storage.count.size.value), count, flag, field)
        case ShortRows():
            length = load(cx, Number(INT, 8, False), code.at(address, storage.size.value - 1)).word
            return Value(View(storage.item, storage.cls), (address, length))
        case Ragged():
            start, length = (load(cx, _OFFSET, code.at(address, at)).word for at in (0, 4))
            return Value(View(storage.item, storage.cls), (code.at(storage.pool, start), length))
    assert isinstance(storage, Nothing)
    if storage.what is None:
        cx.fail("the table is empty", raises=IndexError)
    return Value(Opaque(storage.what))


def _rows(
    cx: Context,
    storage: Array | Varying,
    address: Operand,
    count: Operand,
    flag: Operand | None,
    field: str | None,
) -> Value:
    view = _view_of(storage, View(None, list, flag is not None, field))
    if view.cls is not str:
        return Value(view, (address, count, *([flag] if flag else [])))
    text = Value(view, (address, count))
    return string_bytes.joined(cx, [text]) if flag else text  # a record that can change may overwrite it


def item_address(cx: Context, view: Value, index: Operand) -> Operand:
    assert isinstance(view.type, View)
    return cx.code.at(view.word, index, view.type.item.size.operand)


def view_item(cx: Context, view: Value, index: Operand) -> Value:
    assert isinstance(view.type, View)
    flag = view.parts[2] if view.type.writable else None
    return load(cx, view.type.item, item_address(cx, view, index), flag, view.type.field)
