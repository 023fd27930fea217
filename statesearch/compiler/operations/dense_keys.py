"""Constant dicts and sets whose keys lie close together, as cells and short names do. A key is an index."""

from array import array
from collections.abc import Collection, Sequence
from itertools import chain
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


def _axes(keys: Collection[Any], cls: type) -> list[Sequence[int]]:
    """Each coordinate of all the keys; or none, if they are no points."""
    if cls is complex:
        axes = [[key.real for key in keys], [key.imag for key in keys]]
        return [list(map(int, axis)) for axis in axes] if all(map(float.is_integer, chain(*axes))) else []
    if cls in (str, tuple):
        if len(lengths := set(map(len, keys))) > 1 or max(lengths) > _MAX_AXES:
            return []
        if cls is str:
            return [list(map(ord, axis)) for axis in zip(*keys, strict=True)]
        return list(zip(*keys, strict=True)) if set(map(type, chain(*keys))) == {int} else []
    return [list(keys)] if cls is int else []


class _Grid:
    """The box around some keys, and in each of its cells the position of the key there, or -1."""

    def __init__(self, keys: Collection[Any]) -> None:
        classes = set(map(type, keys))
        axes = _axes(keys, *classes) if len(classes) == 1 else []
        self.lows = tuple(map(min, axes))
        self.sizes = tuple(max(axis) - min(axis) + 1 for axis in axes)
        is_dense = prod(self.sizes) <= 16 * len(keys) + 1024 and not any(abs(low) >> 50 for low in self.lows)
        self.form = (*classes, len(axes)) if axes and is_dense else None
        self.positions = array("i" if len(keys) >> 15 else "h", [-1]) * (prod(self.sizes) if self.form else 0)
        cells = [0] * len(keys) if self.form else []
        for axis, low, size in zip(axes, self.lows, self.sizes, strict=True):
            cells = [cell * size + coordinate - low for cell, coordinate in zip(cells, axis, strict=False)]
        for position, cell in enumerate(cells):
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
    form, parts = _coordinates(cx, key)
    is_text = key.type == cx.text
    if not (form or is_text):
        return None
    wanted = cx.reader.ask(getattr, grid := cx.reader.read(_Grid, keys).thing, "form")
    if not (is_text and wanted and wanted[0] is str):
        return _position(cx, grid, parts) if form and form == wanted else None
    position = cx.code.variable(-1)

    def by_letters() -> None:
        position.set(_position(cx, grid, [view_item(cx, key, constant(at)) for at in range(wanted[1])]))

    cx.code.when(cx.code.compare("eq", key.parts[1], wanted[1]), by_letters, likely=True)
    return position.get()


def _position(cx: Context, grid: _Grid, parts: list[Value]) -> Operand:
    code = cx.code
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
