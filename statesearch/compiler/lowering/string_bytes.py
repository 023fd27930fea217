"""The bytes of strings. A string is an address and a length, and a word may be read from anywhere in it."""

from collections.abc import Sequence

from statesearch.compiler.data.parameters import TEXT_WIDTH
from statesearch.compiler.ir.builder import ANYWHERE
from statesearch.compiler.ir.operands import I64, ONE, ZERO, Operand, constant, int_word
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.types.kinds import CHAR
from statesearch.compiler.types.values import Value

_FIRST_ROOM = 64


def width(cx: Context) -> int:
    return cx.parameters.text_bits // 8


def size_of(cx: Context, count: Operand) -> Operand:
    return count if width(cx) == 1 else cx.code.times(count, width(cx))


def _length(piece: Value) -> Operand:
    return ONE if piece.type == CHAR else piece.parts[1]


def word_at(cx: Context, address: Operand, left: Operand) -> Operand:
    """Up to eight bytes, of which only the first `left` count."""
    code = cx.code
    bits = code.op("shl", left, 3)
    mask = code.select(code.compare("ult", left, 8), code.op("xor", code.op("shl", -1, bits), -1), -1)
    return code.op("and", code.load(I64, address, ANYWHERE), mask)


def _room_for(cx: Context, count: Operand) -> Operand:
    code = cx.code
    return cx.allocate("scratch", code.op("and", code.plus(size_of(cx, count), 15), -8))


def _write(cx: Context, target: Operand, piece: Value) -> None:
    """It may write a word past the end. That is quicker than a call of `memcpy`."""
    code, word = cx.code, int_word(cx.parameters.text_bits)
    if piece.type == CHAR:
        fits = code.compare("ult", piece.word, 1 << cx.parameters.text_bits - 1)
        cx.check_fits(fits, piece.word, TEXT_WIDTH)
        return code.store(code.resized(piece.word, word), target, "text")
    size = size_of(cx, piece.parts[1])
    code.when(
        code.compare("ule", size, 8),
        lambda: code.store(code.load(I64, piece.word, ANYWHERE), target, "text"),
        lambda: code.copy(target, piece.word, size),
    )


def joined(cx: Context, pieces: Sequence[Value]) -> Value:
    """A new string of characters and strings."""
    code, ends = cx.code, [ZERO]
    for piece in pieces:
        ends.append(code.plus(ends[-1], _length(piece)))
    start = _room_for(cx, ends[-1])
    for piece, at in zip(pieces, ends, strict=False):
        _write(cx, code.at(start, at, width(cx)), piece)
    return Value(cx.text, (start, ends[-1]))


class Builder:
    """A string that is made in a loop."""

    def __init__(self, cx: Context) -> None:
        self.cx, code = cx, cx.code
        self.start = code.variable(_room_for(cx, constant(_FIRST_ROOM)))
        self.length, self.room = code.variable(0), code.variable(_FIRST_ROOM)

    def add(self, piece: Value) -> None:
        cx, code, before = self.cx, self.cx.code, self.length.get()
        after = code.plus(before, _length(piece))

        def grow() -> None:
            room = code.op("shl", after, 1)
            start = _room_for(cx, room)
            code.copy(start, self.start.get(), size_of(cx, before))
            self.start.set(start)
            self.room.set(room)

        # The first test is implied by the second, but LLVM can prove it of a short loop, and then unrolls.
        is_short, fits = (code.compare("sle", after, room) for room in (_FIRST_ROOM, self.room.get()))
        code.when(code.either(is_short, fits), None, grow, likely=True)
        _write(cx, code.at(self.start.get(), before, width(cx)), piece)
        self.length.set(after)

    def finish(self) -> Value:
        return Value(self.cx.text, (self.start.get(), self.length.get()))


def are_equal(cx: Context, a: Value, b: Value) -> Operand:
    code, size = cx.code, size_of(cx, a.parts[1])
    first_words = code.compare("eq", word_at(cx, a.word, size), word_at(cx, b.word, size))
    equal = code.variable(code.both(code.compare("eq", a.parts[1], b.parts[1]), first_words))
    code.when(
        code.both(equal.get(), code.compare("ugt", size, 8)),
        lambda: equal.set(code.compare("eq", code.order_of_bytes(a.word, b.word, size), 0)),
    )
    return equal.get()
