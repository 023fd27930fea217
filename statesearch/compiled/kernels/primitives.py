"""What the kernels are built from: raw memory, calls to the rules, and comparing costs."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from statesearch.compiled.abi import NEVER, LoopState
from statesearch.core.values import TOLERANCE

F = TypeVar("F", bound=Callable[..., Any])
State = Any
"""A `LoopState`, as a NumPy record reached by pointer."""

OPTIONS = {"_nrt": False, "error_model": "numpy"}
_STATE = numba.from_dtype(np.dtype(LoopState))
_WORD = ir.IntType(64)


def helper(function: F) -> F:
    """A function that LLVM inlines into the kernel. Nothing in it is reference-counted or can raise."""
    compile_ = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)
    return cast(F, compile_(function))


def _primitive(result: Any, parameters: list[Any], write: Callable[..., Any]) -> Callable[..., Any]:
    """A few LLVM instructions as a function. `write` gets the builder and the operands."""

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        value = write(builder, *operands)
        return context.get_dummy_value() if result is types.void else value

    typed = result(*parameters), generate
    # Numba reads the number of arguments from the typing function's own signature.
    by_count: dict[int, Callable[..., Any]] = {
        1: lambda typing, a: typed,
        2: lambda typing, a, b: typed,
        6: lambda typing, a, b, c, d, e, f: typed,
        7: lambda typing, a, b, c, d, e, f, g: typed,
        8: lambda typing, a, b, c, d, e, f, g, h: typed,
    }
    return cast(Callable[..., Any], intrinsic(by_count[len(parameters)]))


def _on_words(count: int, write: Callable[..., Any], result: Any = types.int64) -> Callable[..., int]:
    return _primitive(result, [types.int64] * count, write)


def _pointer(builder: Any, address: Any, bits: int) -> Any:
    return builder.inttoptr(address, ir.IntType(bits).as_pointer())


def _loader(bits: int, extend: str) -> Callable[..., int]:
    return _on_words(1, lambda b, at: getattr(b, extend)(b.load(_pointer(b, at, bits), align=1), _WORD))


def _storer(bits: int) -> Callable[..., int]:
    return _on_words(
        2, lambda b, at, x: b.store(b.trunc(x, ir.IntType(bits)), _pointer(b, at, bits), 1), types.void
    )


def _prefetch(builder: Any, address: Any) -> None:
    pointer, small = _pointer(builder, address, 8), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, small, small, small])
    builder.call(
        builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind),
        [pointer, small(1), small(3), small(1)],
    )


def _mix(builder: Any, word: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(word, wide), wide(0x9E3779B97F4A7C15))
    return builder.xor(builder.trunc(product, _WORD), builder.trunc(builder.lshr(product, wide(64)), _WORD))


def _call(builder: Any, function: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(_WORD, [_WORD] * len(arguments))
    return builder.call(builder.inttoptr(function, kind.as_pointer()), arguments)


get, get_unsigned, get_small = _loader(64, "sext"), _loader(32, "zext"), _loader(32, "sext")
put, put_small = _storer(64), _storer(32)
prefetch = _on_words(1, _prefetch, types.void)
mix = _on_words(1, _mix)
high_bits = _on_words(2, lambda b, word, count: b.lshr(word, b.sub(_WORD(64), count)))
_call5, _call6, call7 = _on_words(6, _call), _on_words(7, _call), _on_words(8, _call)
state_at: Callable[[int], State] = _primitive(
    _STATE, [types.int64], lambda b, at: b.inttoptr(at, ir.ArrayType(ir.IntType(8), _STATE.size).as_pointer())
)
address_of: Callable[[State], int] = _primitive(types.int64, [_STATE], lambda b, s: b.ptrtoint(s, _WORD))
_as_float: Callable[[int], float] = _primitive(
    types.float64, [types.int64], lambda b, x: b.bitcast(x, ir.DoubleType())
)
_as_word: Callable[[float], int] = _primitive(types.int64, [types.float64], lambda b, x: b.bitcast(x, _WORD))


@helper
def expand(s: State, state: int, cost: int, moves: int, top: int) -> int:
    return _call6(s.expand, address_of(s), s.parameters, state, cost, moves, top)


@helper
def assess(s: State, state: int, move: int, top: int) -> int:
    return _call5(s.assess, address_of(s), s.parameters, state, move, top)


@helper
def float_of(key: int) -> float:
    if abs(key) == NEVER:
        return np.inf if key > 0 else -np.inf
    return _as_float(key) if key >= 0 else -_as_float(-key)


@helper
def key_of(number: float) -> int:
    magnitude = NEVER if abs(number) == np.inf else _as_word(abs(number))
    return -magnitude if number < 0 else magnitude


@helper
def number_of(s: State, key: int) -> float:
    return float_of(key) if s.floats or abs(key) == NEVER else float(key)


@helper
def less_float(a: float, b: float) -> bool:
    return b - a > min(0.5, TOLERANCE * abs(b))


@helper
def less(s: State, a: int, b: int) -> bool:
    """`values.less`, on keys."""
    return a < b and (s.floats == 0 or less_float(float_of(a), float_of(b)))


@helper
def plus(s: State, a: int, b: int) -> int:
    """A sum that the rules have already checked for overflow."""
    return key_of(float_of(a) + float_of(b)) if s.floats else a + b


@helper
def is_real_gain(s: State, before: int, after: int, scale: int) -> bool:
    """Is a cycle's gain more than the rounding of costs as large as `scale`?"""
    return after < before and (
        s.floats == 0 or float_of(before) - float_of(after) > TOLERANCE * float_of(scale)
    )
