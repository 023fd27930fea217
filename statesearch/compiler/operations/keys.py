"""What Python demands of a key, and its hash in compiled code. That must agree with `table_hashes`."""

from collections.abc import Iterable
from enum import Enum
from functools import partial, reduce
from numbers import Number

from statesearch.compiler.data import table_hashes
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import DOUBLE, I64, ZERO, Operand, constant
from statesearch.compiler.lowering import fields, objects, string_bytes
from statesearch.compiler.lowering.choices import comparable
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import do_for_option, for_option
from statesearch.compiler.lowering.unifying import item_types
from statesearch.compiler.operations import sequences
from statesearch.compiler.operations.numbers import is_finite, is_within
from statesearch.compiler.prelude import py_foreign
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import (
    FixedDict,
    compared_fields,
    has_identity,
    is_generated,
    owner_of,
)
from statesearch.compiler.types.kinds import (
    BINARY,
    MAPPINGS,
    SETS,
    WIDE,
    Bits,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Maybe,
    Member,
    Opaque,
    Scalar,
    Scratch,
    Text,
    Type,
    View,
    is_complex,
    is_value_handle,
)
from statesearch.compiler.types.values import Value, integer, known
from statesearch.core.equality import names_compared
from statesearch.core.record import Record


def _hashes_by_value(cls: type) -> bool:
    def is_trusted(name: str) -> bool:
        owner = owner_of(cls, name) or object
        method = vars(owner)[name]
        return method and (owner.__module__ == "builtins" or owner in (Enum, Record) or is_generated(method))

    return is_trusted("__hash__") and is_trusted("__eq__")


def is_hashable(cx: Context, kind: Type) -> bool:
    """False too if its class has a hash of its own."""
    match kind:
        case Known():
            return _hashes_by_value(type(kind.thing)) and isinstance(hash(kind.thing), int)
        case Member():
            return _hashes_by_value(kind.cls)
        case Instance():
            return kind.cls.__hash__ is not None and not issubclass(kind.cls, FixedDict | Record)
        case Handle():
            return not kind.is_foreign or is_value_handle(kind)
        case Group() if not _hashes_by_value(kind.cls):
            return False
        case View(field=str(), writable=False):
            return True  # the lists of a frozen state have a hash
        case View() | Scratch():
            inner = item_types(cx, kind)
            return kind.cls in (tuple, str, bytes, range, frozenset) and all(
                is_hashable(cx, k) for k in inner
            )
        case Opaque() if not isinstance(kind, Text):
            raise Unsupported(f"{kind} is used as a key")
    return all(is_hashable(cx, item) for item in kind.held)


def require_hashable(cx: Context, value: Value) -> None:
    if is_hashable(cx, value.type):
        return
    if isinstance(value.type, Either | Maybe):
        do_for_option(cx, value, partial(require_hashable, cx))
    else:
        raise Unsupported(
            f"{value.type} is used as a key, and has no hash or one of its own; use a tuple of its parts"
        )


def _scrambled(cx: Context, hashed: Operand) -> Operand:
    product = cx.code.op("mul", hashed, table_hashes.SCRAMBLE)
    return cx.code.op("xor", product, cx.code.op("lshr", product, 32))


def _folded(cx: Context, words: Iterable[Operand], start: Operand = ZERO) -> Operand:
    def step(hashed: Operand, word: Operand) -> Operand:
        return cx.code.op("add", cx.code.op("mul", hashed, table_hashes.STEP), word)

    return reduce(step, words, start)


def _of_float(cx: Context, number: Operand) -> Operand:
    code = cx.code
    cx.check(code.compare("ord", number, 0.0), "NaN is looked for or sorted")
    is_small = is_within(cx, number, 2.0**63)
    cx.check(code.either(is_small, code.negate(is_finite(cx, number))), "a float is too large for a key")
    is_whole = code.both(is_small, code.compare("oeq", cx.code.function_of("trunc", number), number))
    bits = code.converted("bitcast", number, I64)
    other = code.op("xor", bits, code.op("lshr", bits, 32))
    return code.select(is_whole, code.converted("fptosi", number, I64), other)


def _of_wide(cx: Context, number: Value) -> Operand:
    code, (word,) = cx.code, number.type.words
    carry = code.op("and", code.op("lshr", number.word, 63), 1)
    high = code.op("add", code.op("ashr", number.word, 64), carry)
    rest = code.function_of("abs", high)
    words = [code.op("lshr", rest, shift) for shift in range(word.bits - 128, -1, -64)]
    return _folded(cx, (code.resized(part, I64) for part in (*words, number.word)))


def _of_text(cx: Context, text: Value) -> Operand:
    code, size = cx.code, string_bytes.size_of(cx, text.parts[1])
    hashed, done = code.variable(string_bytes.word_at(cx, text.word, size)), code.variable(8)

    def next_word(after: Block) -> None:
        at = done.get()
        code.go_on_if(code.compare("slt", at, size), after)
        word = string_bytes.word_at(cx, code.at(text.word, at), code.op("sub", size, at))
        hashed.set(_folded(cx, [word], hashed.get()))
        done.set(code.op("add", at, 8))

    code.until(next_word)
    return hashed.get()


def _of_items(cx: Context, value: Value, is_set: bool) -> Operand:
    code, hashed = cx.code, cx.code.variable(0)

    def add(item: Value) -> None:
        word, before = hash_of(cx, item, inside=not is_set), hashed.get()
        after = code.op("add", before, _scrambled(cx, word)) if is_set else _folded(cx, [word], before)
        hashed.set(after)

    sequences.each(cx, sequences.any_order(cx, value), add)
    return hashed.get()


def _can_be_hashed(cx: Context, kind: Type) -> bool:
    """A list can, for the sake of the object that holds it."""
    if isinstance(kind, View | Scratch):
        return kind.cls not in MAPPINGS and all(_can_be_hashed(cx, item) for item in item_types(cx, kind))
    return not isinstance(kind, Instance) and is_hashable(cx, kind)


def hash_of(cx: Context, value: Value, inside: bool = False) -> Operand:
    value = comparable(cx, value)
    kind = value.type
    if isinstance(kind, Maybe | Either):
        return for_option(cx, value, lambda option: integer(hash_of(cx, option, inside))).word
    if isinstance(kind, Known):
        return constant(cx.reader.ask(table_hashes.hash_of, kind.thing, cx.parameters.text_bits, inside))
    if isinstance(kind, Handle) and issubclass(kind.cls, Number):
        return cx.call(py_foreign.looked_up, known(table_hashes.hash_of_fraction), value).word
    if isinstance(kind, Scalar) and kind not in BINARY.values():
        return (
            _of_wide(cx, value)
            if kind in WIDE
            else _of_float(cx, value.word)
            if kind.word is DOUBLE
            else value.word
        )
    if is_complex(kind):
        real, imag = (hash_of(cx, part) for part in value.members())
        return cx.code.op("add", real, cx.code.op("mul", imag, table_hashes.IMAGINARY))
    if kind == cx.text:
        return _of_text(cx, value)
    if isinstance(kind, View | Scratch | Bits) and kind.cls is not range:
        hashed = _of_items(cx, value, kind.cls in SETS)
        return _scrambled(cx, hashed) if inside and kind.cls not in SETS else hashed
    if isinstance(kind, Instance) and has_identity(kind.cls):
        return _scrambled(cx, cx.code.converted("ptrtoint", value.word, I64))
    if isinstance(kind, Instance):  # equal objects agree in what they compare
        held = tuple(objects.places(cx, kind.cls))
        names = compared_fields(kind.cls) or sorted(names_compared(kind.cls, held) or ())
        parts = [part for name in names if _can_be_hashed(cx, (part := objects.get(cx, value, name)).type)]
    elif fields.is_record(cx, value):
        parts = fields.all_fields(cx, value)
    elif isinstance(kind, Group) and issubclass(kind.cls, tuple | list):
        parts = value.members()
    elif isinstance(kind, Group):
        parts = list(map(fields.by_name(cx, value).__getitem__, compared_fields(kind.cls)))
    else:
        raise Unsupported(f"{kind} is used as a key")
    hashed = _folded(cx, [hash_of(cx, part, inside=True) for part in parts])
    return _scrambled(cx, hashed) if inside else hashed


def spread_hash(cx: Context, value: Value) -> Operand:
    """A key's hash, mixed so that its high bits can choose a slot."""
    return cx.code.op("mul", hash_of(cx, value), table_hashes.SPREAD)


def refuse_nan(cx: Context, value: Value) -> None:
    """Python finds NaN in a container only if it is the very same object, which compiled code cannot tell."""
    if isinstance(value.type, Maybe | Either) or is_complex(value.type):
        for member in value.members():  # the parts that are not in use are zero
            refuse_nan(cx, member)
    elif isinstance(value.type, Scalar) and value.type.word is DOUBLE:
        cx.check(cx.code.compare("ord", value.word, 0.0), "NaN is looked for or sorted")


def _holds_sets(cx: Context, kind: Type) -> bool:
    if isinstance(kind, View | Scratch | Bits):
        return kind.cls in SETS or any(_holds_sets(cx, item) for item in item_types(cx, kind))
    return (isinstance(kind, Known) and isinstance(kind.thing, SETS)) or any(
        _holds_sets(cx, k) for k in kind.held
    )


def require_ordered(cx: Context, value: Value) -> None:
    """NaN and sets are only partly ordered, so where they end up depends on the way of sorting."""
    if _holds_sets(cx, value.type):
        raise Unsupported("sets are sorted, which have no full order; sort them with `key=sorted`")
    refuse_nan(cx, value)
