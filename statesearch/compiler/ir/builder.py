"""The operations of the IR. Each checks the types of its operands, and folds the simplest constants."""

import operator
from typing import Literal

from statesearch.compiler.ir.flow import Flow
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import (
    DOUBLE,
    FALSE,
    I1,
    I32,
    I64,
    PTR,
    TRUE,
    VOID,
    Number,
    Operand,
    Word,
    constant,
    known_truth,
    with_flag,
)

ANYWHERE, VOLATILE = "anywhere", "volatile"
"""A zone is a kind of memory that overlaps no other. The first may overlap any, and a thread may change the
second."""
Conversion = Literal["bitcast", "fptosi", "inttoptr", "ptrtoint", "sitofp"]
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _alike(a: Number, b: Number) -> tuple[Operand, Operand]:
    if not isinstance(a, Operand):
        a = constant(a, b.type if isinstance(b, Operand) else I64)
    b = constant(b, a.type)
    assert a.type is b.type, f"{a.type} meets {b.type}"
    return a, b


class Local:
    """A variable, which will be kept in a register."""

    def __init__(self, code: "Code", word: Word, function: Function | None) -> None:
        self.code, self.word = code, word
        self.address = code.stack(word, function=function)

    def get(self) -> Operand:
        return self.code.emit("load", self.word, (self.address,))

    def set(self, number: Number) -> None:
        operand = constant(number, self.word)
        assert operand.type is self.word, f"{operand.type} is stored as {self.word}"
        self.code.emit("store", VOID, (operand, self.address))

    def increase(self) -> Operand:
        self.set(more := self.code.op("add", self.get(), 1))
        return more


class Code(Flow):
    def op(self, name: str, a: Number, b: Number) -> Operand:
        """add, sub and mul, which wrap on ints; and, or, xor, shl, lshr, ashr, sdiv, udiv, srem; div, rem."""
        operands = _alike(a, b)
        return self.emit(name, operands[0].type, operands)

    def plus(self, a: Number, b: Number) -> Operand:
        """This and the next two are for counts and positions, which are known not to overflow."""
        return self.op("plus", a, b)

    def minus(self, a: Number, b: Number) -> Operand:
        return self.op("minus", a, b)

    def times(self, a: Number, b: Number) -> Operand:
        return self.op("times", a, b)

    def with_overflow(self, name: str, a: Number, b: Number) -> tuple[Operand, Operand]:
        """add, sub or mul, and whether it has overflowed."""
        operands = _alike(a, b)
        both = self.emit("with_overflow", with_flag(word := operands[0].type), operands, name)
        return self.emit("member", word, (both,), 0), self.emit("member", I1, (both,), 1)

    def function_of(self, name: str, *numbers: Number) -> Operand:
        """A function that processors have, such as fabs or ctpop. Its result has the type of its operands."""
        like = next((number for number in numbers if isinstance(number, Operand)), numbers[0])
        operands = tuple(_alike(like, number)[1] for number in numbers)
        return self.emit("intrinsic", operands[0].type, operands, name)

    def negative(self, number: Operand) -> Operand:
        return self.emit("fneg", DOUBLE, (number,))

    def compare(self, relation: str, a: Number, b: Number) -> Operand:
        """eq, ne; lt, le, gt and ge after s or u. Floats have o or u before each, for NaN's sake, and ord."""
        x, y = operands = _alike(a, b)
        if x.value is None or y.value is None or x.type is DOUBLE:
            return self.emit("compare", I1, operands, relation)
        modulus = 1 << x.type.bits
        pair = (x.value % modulus, y.value % modulus) if relation[0] == "u" else (x.value, y.value)
        return known_truth(_RELATIONS[relation[-2:]](*pair))

    def select(self, condition: Operand, a: Number, b: Number) -> Operand:
        x, y = _alike(a, b)
        if condition is TRUE or condition is FALSE:
            return x if condition is TRUE else y
        return self.emit("select", x.type, (condition, x, y))

    def both(self, a: Operand, b: Operand) -> Operand:
        return b if a is TRUE else a if b is TRUE else self.op("and", a, b)

    def either(self, a: Operand, b: Operand) -> Operand:
        return b if a is FALSE else a if b is FALSE else self.op("or", a, b)

    def negate(self, condition: Operand) -> Operand:
        return self.op("xor", condition, TRUE) if condition.value is None else known_truth(condition is FALSE)

    def resized(self, operand: Operand, word: Word, signed: bool = True) -> Operand:
        """An int as one of another width."""
        if operand.type is word:
            return operand
        if operand.value is not None:
            return constant(operand.value if signed else operand.value % (1 << operand.type.bits), word)
        return self.emit(
            "trunc" if word.bits < operand.type.bits else "sext" if signed else "zext", word, (operand,)
        )

    def converted(self, how: Conversion, operand: Operand, word: Word) -> Operand:
        return self.emit(how, word, (operand,))

    def frozen(self, operand: Operand) -> Operand:
        """Some one value, where a conversion was out of range."""
        return self.emit("freeze", operand.type, (operand,))

    def with_item(self, vector: Operand, index: Operand, item: Operand) -> Operand:
        return self.emit("with_item", vector.type, (vector, self.resized(index, item.type), item))

    def stack(self, word: Word, count: int = 1, function: Function | None = None) -> Operand:
        """The address of room that lasts as long as a call of the function."""
        room = self.new("stack", PTR, (), (word, count))
        room.function = function = function or self.function
        function.entry.instructions.append(room)
        return room

    def local(self, word: Word = I64, function: Function | None = None) -> Local:
        return Local(self, word, function)

    def variable(self, number: Number) -> Local:
        """A new variable, which is set here."""
        local = self.local(constant(number).type)
        local.set(number)
        return local

    def counter(self) -> Local:
        """A variable that is 0 when the function starts."""
        local = self.local()
        self.function.entry.instructions.append(self.new("store", VOID, (constant(0), local.address)))
        return local

    def at(self, address: Operand, offset: Number, scale: Number = 1) -> Operand:
        """The address `offset * scale` bytes further on."""
        offset, scale = _alike(offset, scale)
        if offset.value == 0:
            return address
        if offset.value is not None and scale.value is not None:
            offset = constant(offset.value * scale.value)
        elif scale.value != 1:
            offset = self.times(offset, scale)
        return self.emit("offset", PTR, (address, offset))

    def load(self, word: Word, address: Operand, zone: str | None = None) -> Operand:
        """With no zone, the address must be aligned."""
        return self.emit("load", word, (address,), zone)

    def store(self, number: Number, address: Operand, zone: str | None = None) -> None:
        self.emit("store", VOID, (constant(number), address), zone)

    def copy(self, target: Operand, source: Operand, size: Number, zone: str = ANYWHERE) -> None:
        self.emit("copy", VOID, (target, source, constant(size)), zone)

    def move(self, target: Operand, source: Operand, size: Operand) -> None:
        """A copy that may overlap."""
        self.emit("move", VOID, (target, source, size))

    def clear(self, target: Operand, size: Number) -> None:
        self.emit("clear", VOID, (target, constant(size)))

    def prefetch(self, address: Operand) -> None:
        self.emit("prefetch", VOID, (address,))

    def order_of_bytes(self, a: Operand, b: Operand, size: Operand) -> Operand:
        return self.call_c("memcmp", I32, a, b, size)

    def call_c(self, name: str, result: Word, *arguments: Operand) -> Operand:
        return self.emit("call_c", result, arguments, name)

    def call(self, function: Function, *arguments: Number) -> Operand:
        return self.emit("call", I64, tuple(map(constant, arguments)), function)

    def call_at(self, address: Operand, *arguments: Operand) -> Operand:
        return self.emit("call_at", I64, (address, *arguments))
