"""The members of a `Flag` and their combinations, which are held as their values."""

from enum import Flag
from functools import reduce
from operator import or_

from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.kinds import Member
from statesearch.compiler.types.values import Value, integer


def is_flag(value: Value) -> bool:
    return isinstance(value.type, Member) and issubclass(value.type.cls, Flag)


def combine(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    _all_bits(a)
    return Value(a.type, (cx.code.op({"&": "and", "|": "or", "^": "xor"}[symbol], a.word, b.word),))


def _all_bits(flags: Value) -> int:
    """Python's versions differ on a bit that has no name of its own."""
    assert isinstance(flags.type, Member)
    cls = flags.type.cls
    named: int = reduce(or_, (member._value_ for member in cls), 0)
    if any(member._value_ & ~named for member in flags.type.choices) or (~cls(0))._value_ != named:
        raise Unsupported(f"{cls.__name__} has bits without a name; give each bit one")
    return named


def named(cx: Context, flags: Value) -> Value:
    """The flags, once it is sure that each of their bits has a name."""
    strays = cx.code.op("and", flags.word, ~_all_bits(flags))
    cx.check(cx.code.compare("eq", strays, 0), "a flag has a bit without a name")
    return flags


def inverted(cx: Context, flags: Value) -> Value:
    return Value(flags.type, (cx.code.op("xor", named(cx, flags).word, _all_bits(flags)),))


def contains(cx: Context, flags: Value, some: Value) -> Operand:
    if some.type != flags.type:
        raise Unsupported(f"`in` looks for {some.type} in {flags.type}")
    return cx.code.compare("eq", combine(cx, "&", flags, some).word, some.word)


def value_of(flags: Value) -> Value:
    return integer(flags.word)
