"""NumPy's arrays and numbers as constants. NumPy itself is never imported."""

from collections.abc import Hashable
from typing import Any

from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import Number, Storage, make_array
from statesearch.compiler.types.classes import NUMPY, numpy_name
from statesearch.compiler.types.kinds import BOOL, CHAR, FLOAT, INT, NARROW, Opaque, Scalar, View
from statesearch.compiler.types.values import Value


class ndarray:
    """Stands for NumPy's class. Its operators work on all items at once, so it is only read item by item."""


def is_numpy(thing: Any) -> bool:
    return bool(numpy_name(type(thing))) and hasattr(thing, "dtype") and not isinstance(thing, float | type)


def _scalar_for(dtype: Any) -> Scalar | None:
    if not dtype.isnative:
        return None
    if dtype.kind in "iu":
        return NARROW if dtype.itemsize < 8 else INT if dtype.kind == "i" else None
    return {("b", 1): BOOL, ("f", 8): FLOAT, ("U", 4): CHAR}.get((dtype.kind, dtype.itemsize))


def narrow_range(parameters: Parameters) -> tuple[int, int]:
    """The ints that every narrow dtype met so far can hold."""
    names = [(f"{u}int{bits}", bool(u), bits) for u in ("", "u") for bits in (8, 16, 32)]
    met = [(unsigned, bits) for name, unsigned, bits in names if name in parameters.quirks]
    highest = min((1 << bits - (not unsigned)) - 1 for unsigned, bits in met)
    return 0 if any(unsigned for unsigned, _ in met) else ~highest, highest


def numpy_constant(thing: Any, key: Hashable, parameters: Parameters) -> Value:
    parameters.quirks.add(NUMPY)
    scalar = _scalar_for(thing.dtype)
    if scalar is None or (scalar == CHAR and (thing == "").any()):
        return Value(Opaque(f"NumPy's {thing.dtype} (make it int64 or float64)"))
    parameters.quirks |= {thing.dtype.name} if scalar == NARROW else set()
    if not thing.shape:
        number = ord(thing.item()) if scalar == CHAR else thing.item()
        return Value(scalar, (parameters.add(key, scalar.word, number),))
    item: Storage = Number(scalar, 8 * thing.itemsize, signed=thing.dtype.kind != "u")
    for axis in range(thing.ndim - 1, 0, -1):
        item = make_array(item, thing.shape[axis], ndarray, (key, axis), parameters)
    count = parameters.size((key, "count"), len(thing))
    return Value(View(item, ndarray), (parameters.address((key, "items"), thing.tobytes()), count.operand))
