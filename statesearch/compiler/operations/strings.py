"""Strings that the rules read: known ones, characters, and those of `string_bytes`."""

from functools import partial
from typing import Any

from statesearch.compiler.ir.operands import FALSE, TRUE, ZERO, Operand
from statesearch.compiler.lowering import string_bytes
from statesearch.compiler.lowering.choices import operand
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import for_option
from statesearch.compiler.lowering.loads import as_table
from statesearch.compiler.operations import sequences, subscripts
from statesearch.compiler.prelude import py_strings
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.facts import READS_ACTIONS, READS_TEXT
from statesearch.compiler.types.kinds import BINARY, CHAR, Either, Type, View
from statesearch.compiler.types.values import NONE, Value, integer, known, scalar

_NUMBER_OF: dict[Type, Type] = {binary: kind for kind, binary in BINARY.items()}
_LONGEST_KNOWN = 1000


def are_built(cx: Context) -> bool:
    """Most text is a move's action, which compiled code never reads. So it is built only once it is read."""
    return cx.facts.holds(READS_TEXT) and (not cx.in_action or cx.facts.holds(READS_ACTIONS))


def is_string(value: Value) -> bool:
    kind = value.type
    is_view = isinstance(kind, View) and kind.cls is str
    return is_view or kind == CHAR or kind in BINARY.values() or type(value.thing) is str


def as_character(value: Value) -> Value:
    thing = value.thing
    return scalar(CHAR, ord(thing)) if type(thing) is str and len(thing) == 1 else value


def number_of(value: Value) -> Value | None:
    """The int that `bin` made this string of."""
    return Value(_NUMBER_OF[value.type], value.parts) if value.type in BINARY.values() else None


def spelt_out(cx: Context, value: Value) -> Value:
    """The result of `bin` as a string like any other."""
    if not (number := number_of(value)):
        return value
    if not are_built(cx):
        raise Unsupported(f"{value.type} is read")
    return cx.call(py_strings.binary, number)


def as_piece(cx: Context, value: Value) -> Value:
    """A character, or an address and a length."""
    value = as_character(spelt_out(cx, operand(cx, value)))
    if isinstance(value.type, Either):
        return for_option(cx, value, partial(as_piece, cx))
    if not is_string(value):
        raise Unsupported(f"{value.type} is used where a string is needed")
    if type(value.thing) is str or value.word.value is not None:
        cx.parameters.admit_text(value.thing if type(value.thing) is str else chr(value.word.value))
    return as_table(cx, value)


def as_text(cx: Context, value: Value) -> Value:
    piece = as_piece(cx, value)
    if piece.type != CHAR:
        return piece
    return (
        string_bytes.joined(cx, [piece])
        if piece.word.value is None
        else as_table(cx, known(chr(piece.word.value)))
    )


def concatenated(cx: Context, values: list[Value]) -> Value:
    if all(type(value.thing) is str and len(value.thing) < _LONGEST_KNOWN for value in values):
        return known("".join(value.thing for value in values))
    pieces = [as_piece(cx, value) for value in values if value.thing != ""]
    return pieces[0] if len(pieces) == 1 else string_bytes.joined(cx, pieces)


def joined(cx: Context, separator: Value, parts: Value) -> Value:
    builder, started = string_bytes.Builder(cx), cx.code.variable(FALSE)
    between = None if separator.thing == "" else as_piece(cx, separator)

    def add(part: Value) -> None:
        if between:
            cx.code.when(started.get(), lambda: builder.add(between))
            started.set(TRUE)
        builder.add(as_piece(cx, part))

    sequences.each(cx, parts, add)
    return builder.finish()


def constants(*values: Value) -> list[Any] | None:
    """The Python objects, if each is a known string, None or an int that is written out."""
    things = [value.thing if value.literal is None else value.literal for value in values]
    return things if all(type(thing) in (str, int, type(None)) for thing in things) else None


def sliced(cx: Context, value: Value, ends: list[Value]) -> Value:
    if (things := constants(value, *ends)) and str not in map(type, things[1:]) and things[3] != 0:
        return known(things[0][slice(*things[1:])])
    text = as_text(cx, value)
    if ends[2] == NONE:
        return subscripts.sliced_view(cx, text, *ends[:2])
    return joined(cx, known(""), cx.call(py_strings.stepped, text, *ends))


def are_equal(cx: Context, a: Value, b: Value) -> Operand:
    a, b = sorted((as_piece(cx, a), as_piece(cx, b)), key=lambda piece: piece.type != CHAR)
    if b.type == CHAR:
        return cx.code.compare("eq", a.word, b.word)
    if a.type != CHAR:
        return string_bytes.are_equal(cx, a, b)
    first = sequences.indexed(cx, b).item(ZERO)  # even an empty string has a word to read
    return cx.code.both(cx.code.compare("eq", b.parts[1], 1), cx.code.compare("eq", first.word, a.word))


def contains(cx: Context, container: Value, part: Value) -> Operand:
    code, piece = cx.code, as_piece(cx, part)
    if piece.type == CHAR and type(container.thing) is str and len(container.thing) <= 8:
        found = FALSE
        for character in container.thing:
            found = code.either(found, code.compare("eq", piece.word, ord(character)))
        return found
    position = cx.call(py_strings.find, as_text(cx, container), piece, integer(0))
    return code.compare("sge", position.word, 0)
