"""Constant dicts and sets whose keys lie close together, such as cells or letters. A key is then an index."""

from array import array
from collections.abc import Collection
from math import prod
from typing import Any

from statesearch.compiler.ir.operands import DOUBLE, I64, TRUE, Operand, constant
from statesearch.compiler.lowering.choices import comparable
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.loads import view_item
from statesearch.compiler.operations.sequences import class_of
from statesearch.compiler.types.kinds import BOOL, CHAR, INT, Group, is_complex
from statesearch.compiler.types.values import Value

_MAX_AXES = 4
Point = tuple[int, ...]


def _point(key: Any) -> tuple[type, Point] | None:
    if type(key) is complex:
        is_whole = key.real.is_integer() and key.imag.is_integer()
        return (complex, (int(key.real), int(key.imag))) if is_whole else None
    if type(key) is str:
        return (str, (ord(key),)) if len(key) == 1 else None
    if type(key) is tuple:
        return (tuple, key) if 0 < len(key) <= _MAX_AXES and set(map(type, key)) == {int} else None
    return (int, (key,)) if type(key) is int else None


class _Grid:
    """The box around some keys, and in each of its cells the position of the key there, or -1."""

    def __init__(self, keys: Collection[Any]) -> None:
        found = list(map(_point, keys))
        forms = {point and (point[0], len(point[1])) for point in found}
        self.form = forms.pop() if len(forms) == 1 else None
        points = [point[1] for point in found if point and self.form]
        self.lows = tuple(map(min, zip(*points, strict=True)))
        self.sizes = tuple(max(axis) - min(axis) + 1 for axis in zip(*points, strict=True))
        if prod(self.sizes) > 16 * len(points) + 1024 or any(abs(low) >> 50 for low in self.lows):
            self.form = None
        self.positions = array("i", [-1]) * (prod(self.sizes) if self.form else 0)
        for position, point in enumerate(points if self.form else ()):
            cell = 0
            for coordinate, low, size in zip(point, self.lows, self.sizes, strict=True):
                cell = cell * size + coordinate - low
            self.positions[cell] = position
        self.is_in_order = self.positions == array("i", range(len(self.positions)))


def _coordinates(cx: Context, key: Value) -> tuple[tuple[type, int] | None, list[Value]]:
    if is_complex(key.type):
        return (complex, 2), key.members()
    is_row = isinstance(key.type, Group) and class_of(key) is tuple
    parts = [comparable(cx, part) for part in (key.members() if is_row else [key])]
    if all(part.type in (INT, BOOL) for part in parts):
        return (tuple if is_row else int, len(parts)), parts
    return (str, 1) if not is_row and parts[0].type == CHAR else None, parts


def find(cx: Context, keys: Collection[Any], key: Value) -> Operand | None:
    """The key's position, or -1. None if these keys, or this one, do not lend themselves to it."""
    code, (form, parts) = cx.code, _coordinates(cx, key)
    if not form or cx.reader.ask(getattr, grid := cx.reader.read(_Grid, keys).thing, "form") != form:
        return None
    lows, sizes = (cx.reader.read(getattr, grid, name).members() for name in ("lows", "sizes"))
    cell, inside, position = constant(0), TRUE, code.variable(-1)
    for part, low, size in zip(parts, lows, sizes, strict=True):
        whole = part.word
        if part.type.words == (DOUBLE,):
            whole = code.frozen(code.converted("fptosi", part.word, I64))
            back = code.converted("sitofp", whole, DOUBLE)
            inside = code.both(inside, code.compare("oeq", back, part.word))
        offset = code.op("sub", whole, low.word)
        inside = code.both(inside, code.compare("ult", offset, size.word))
        cell = code.op("add", code.op("mul", cell, size.word), offset)

    def position_there() -> Operand:
        if cx.reader.ask(getattr, grid, "is_in_order"):
            return cell
        return view_item(cx, cx.reader.table(getattr, grid, "positions"), cell).word

    code.when(inside, lambda: position.set(position_there()), likely=True)
    return position.get()
