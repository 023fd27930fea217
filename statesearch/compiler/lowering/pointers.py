"""Lowering the pointers and operations of `machine`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from statesearch.compiler import machine
from statesearch.compiler.ir.builder import VOLATILE, Code
from statesearch.compiler.ir.operands import I1, I64, PTR, ZERO, Operand, Word, constant, int_word
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import to_double
from statesearch.compiler.machine import Field, Pointer, Workspace
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.facts import CALLS_PYTHON
from statesearch.compiler.types.kinds import BOOL, FLOAT, INT, Address
from statesearch.compiler.types.values import NONE, Lowering, Value, group, integer

_RELATIONS = {"==": "eq", "!=": "ne", "<": "ult", ">=": "uge"}


def pointer(cls: type[Pointer], operand: Operand) -> Value:
    return Value(Address(cls), (operand,))


def typed(kind: Any, operand: Operand) -> Value:
    """An operand as the value of a field or argument with this annotation."""
    if issubclass(kind, Pointer):
        return pointer(kind, operand)
    return Value({int: INT, bool: BOOL, float: FLOAT}[kind], (operand,))


def word_for(kind: Any) -> Word:
    return typed(kind, ZERO).type.words[0]


def _class_of(value: Value) -> Any:
    assert isinstance(value.type, Address)
    return value.type.cls


def moved(cx: Context, symbol: str, start: Value, count: Value) -> Value:
    size = {"+": 1, "-": -1}[symbol] * _class_of(start).size
    return Value(start.type, (cx.code.at(start.word, count.word, size),))


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    return cx.code.compare(_RELATIONS[symbol], a.word, b.word)


def _load(cx: Context, kind: Any, size: int, address: Operand, zone: str) -> Value:
    if size == 8:
        return typed(kind, cx.code.load(word_for(kind), address, zone))
    return integer(cx.code.resized(cx.code.load(int_word(8 * size), address, zone), I64, signed=False))


def _store(cx: Context, kind: Any, size: int, address: Operand, zone: str, value: Value) -> None:
    operand = to_double(cx, value, exactly=False) if kind is float else value.word
    if operand.type is not word_for(kind):
        raise Unsupported(f"{value.type} is stored in place of {typed(kind, ZERO).type}")
    cx.code.store(cx.code.resized(operand, int_word(8 * size)) if size < 8 else operand, address, zone)


def _zone(field: Field) -> str:
    return f"{field.owner.__name__}.{field.name}"


def get_field(cx: Context, struct: Value, field: Field) -> Value:
    if field in cx.unit.fixed:
        fixed = cx.unit.fixed[field]
        return typed(field.kind, constant(fixed))
    address = cx.code.at(struct.word, field.offset)
    if field.is_room:
        return pointer(machine.Bytes, address)
    if field is vars(Workspace)["cancelled"]:
        return Value(BOOL, (cx.code.load(I64, address, VOLATILE),))
    return _load(cx, field.kind, field.size, address, _zone(field))


def set_field(cx: Context, struct: Value, field: Field, value: Value) -> None:
    _store(cx, field.kind, field.size, cx.code.at(struct.word, field.offset), _zone(field), value)


def _get_item(cx: Context, array: Value, index: Value) -> Value:
    return _load(cx, int, _class_of(array).size, moved(cx, "+", array, index).word, "record")


def _set_item(cx: Context, array: Value, index: Value, value: Value) -> Value:
    _store(cx, int, _class_of(array).size, moved(cx, "+", array, index).word, "record", value)
    return NONE


def _call(cx: Context, routine: Value, *arguments: Value) -> Value:
    return integer(cx.code.call_at(routine.word, *group(list(arguments)).parts))


def _function(name: str) -> Lowering:
    return lambda cx, *values: integer(cx.code.function_of(name, *group(list(values)).parts))


def _effect(write: Callable[..., None]) -> Lowering:
    def lower(cx: Context, *values: Value) -> Value:
        write(cx.code, *group(list(values)).parts)
        return NONE

    return lower


def _mix(cx: Context, word: Value) -> Value:
    code = cx.code
    product = code.op("mul", code.resized(word.word, int_word(128), signed=False), 0x9E3779B97F4A7C15)
    low, high = (code.resized(half, I64) for half in (product, code.op("lshr", product, 64)))
    return integer(code.op("xor", low, high))


def _cast(kind: Any, cx: Context, value: Value) -> Value:
    return typed(kind, cx.code.converted("bitcast", value.word, word_for(kind)))


def _start_records(cx: Context, address: Value) -> Value:
    if cx.facts.holds(CALLS_PYTHON):
        cx.counted("calls", 1)
    cx.code.store(address.word, cx.top("records"))
    cx.code.store(cx.workspace("scratch"), cx.top("scratch"))
    return NONE


def _take_bytes(cx: Context, count: Value) -> Value:
    start = cx.code.load(PTR, cx.top("records")) if count.literal == 0 else cx.allocate("records", count.word)
    return pointer(machine.Bytes, start)


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    vars(Pointer)["at"].__func__: lambda cx, cls, other: pointer(cls.thing, other.word),
    machine.Ints.__getitem__: _get_item,
    machine.Ints.__setitem__: _set_item,
    machine.Routine.__call__: _call,
    machine.bits_as_float: partial(_cast, float),
    machine.compare_and_swap: lambda cx, *values: cx.boolean(
        cx.code.emit("compare_and_swap", I1, group(list(values)).parts)
    ),
    machine.load_shared: lambda cx, word: integer(cx.code.emit("load_shared", I64, word.parts)),
    machine.float_as_bits: partial(_cast, int),
    machine.gather_bits: _function("pext"),
    machine.is_below: lambda cx, a, b: cx.boolean(cx.code.compare("ult", a.word, b.word)),
    machine.mix: _mix,
    machine.move_bytes: _effect(Code.move),
    machine.prefetch: _effect(Code.prefetch),
    machine.scatter_bits: _function("pdep"),
    machine.shift_down: _function("fshr"),
    machine.shift_up: _function("fshl"),
    machine.start_records: _start_records,
    machine.take_bytes: _take_bytes,
}
