"""Packing values into a state. After one that the layout did not foresee, states are laid out anew."""

from collections import defaultdict
from functools import partial
from operator import getitem
from typing import Any, NoReturn

from statesearch.compiler.data.describing import family_of_class
from statesearch.compiler.data.storage import (
    MUTABLE_COLLECTIONS,
    UNORDERED_CLASSES,
    Array,
    Constant,
    Mask,
    Mutable,
    Number,
    Optional,
    Storage,
    Struct,
    Variant,
    Varying,
)
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import (
    DOUBLE,
    FALSE,
    I8,
    I64,
    ZERO,
    Operand,
    constant,
    int_word,
    known_truth,
)
from statesearch.compiler.lowering import fields, objects, string_bytes
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import coerce, do_for_option, narrowed
from statesearch.compiler.lowering.loads import as_table, opened
from statesearch.compiler.lowering.scratch import MARK, header_word, set_header_word
from statesearch.compiler.lowering.unifying import bare, unify
from statesearch.compiler.operations import masks, sequences, strings
from statesearch.compiler.prelude import py_builtins, py_dicts
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import FixedDict, container_class, has_identity, is_ordinary
from statesearch.compiler.types.facts import (
    BOXED,
    IS_TOLD_APART,
    IS_WRITTEN_TO,
    MARKS,
    UNSAFE,
    Facts,
    Reshape,
)
from statesearch.compiler.types.kinds import (
    BINARY,
    CHAR,
    INT,
    MAPPINGS,
    NARROW,
    NUMBERS,
    WIDE,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Lambda,
    Maybe,
    Member,
    Opaque,
    Scalar,
    Scratch,
    Transient,
    Type,
    View,
    is_complex,
)
from statesearch.compiler.types.values import NONE, Value, group, integer, known
from statesearch.core.record import Record

_OTHER_LENGTH = "a sequence in the state has a length that was not foreseen"


def has_gaps(storage: Storage) -> bool:
    """Can a value leave some of its bytes unwritten? Those must be zero beforehand."""
    match storage:
        case Struct():
            return any(map(has_gaps, storage.members))
        case Array():
            return has_gaps(storage.item)
        case Mutable():
            return has_gaps(storage.inner)
        case Optional():
            return not isinstance(storage.inner, Number)
    return isinstance(storage, Varying | Variant)


def _fix(cx: Context) -> Reshape:
    """A record may hold such a value only for a while, as a boxed one can."""
    return Reshape(None if cx.layout.is_plain else BOXED)


def _unforeseen(cx: Context, value: Value) -> NoReturn:
    cx.fail(f"{value.type} is stored in a state, in a place that cannot hold it", _fix(cx))


def _class_of(value: Value) -> type:
    kind = value.type
    if kind in NUMBERS or kind == NARROW:
        return float
    if strings.is_string(value):
        return str
    return type(kind.thing) if isinstance(kind, Known) else getattr(kind, "cls", object)


def store(cx: Context, storage: Storage, address: Operand, value: Value) -> None:
    code, kind = cx.code, value.type
    if isinstance(kind, Opaque | Transient):
        raise Unsupported(f"{kind} is stored in a state")
    number = storage.inner if isinstance(storage, Optional) else storage
    holds_leaf = isinstance(kind, Maybe) and isinstance(kind.inner, Scalar) and isinstance(number, Number)
    if isinstance(kind, Either | Maybe) and not holds_leaf:
        do_for_option(cx, value, partial(store, cx, storage, address))
    elif isinstance(storage, Number | Optional) and isinstance(number, Number):
        _store_leaf(cx, storage, number, address, value)
    elif isinstance(storage, Optional):
        if value.thing is not None:
            code.store(constant(1, I8), address, "record")
            store(cx, storage.inner, code.at(address, 1), value)
    elif isinstance(storage, Variant):
        family = storage.family_of(value.thing) if isinstance(kind, Known) else _family(cx, value)
        tag = storage.families.index(family) if family in storage.families else _unforeseen(cx, value)
        code.store(constant(tag, I8), address, "record")
        store(
            cx, storage.options.members[tag], code.at(address, 1 + storage.options.offsets[tag].value), value
        )
    elif isinstance(storage, Mutable):
        _store_mutable(cx, storage, address, value)
    elif isinstance(storage, Constant):
        cx.check(known_truth(kind == storage.type), "a state holds an unforeseen object", _fix(cx))
    else:
        assert isinstance(storage, Mask | Struct | Array | Varying)
        _store_parts(cx, storage, address, _unforeseen(cx, value) if isinstance(kind, Member) else value)


def _family(cx: Context, value: Value) -> object:
    cls = dict if issubclass(cls := _class_of(value), FixedDict) else cls
    return (
        cls
        if isinstance(value.type, Handle)
        or (cx.layout.is_plain and (cls in MUTABLE_COLLECTIONS or is_ordinary(cls)))
        else family_of_class(cls)
    )


def _require_unshared(cx: Context, value: Value) -> None:
    """Bytes have no way to say that two places hold one list or object."""
    if not isinstance(kind := value.type, Scratch | Instance) or not sharing_matters(cx.facts, kind.cls):
        return
    cx.facts.learn(MARKS)
    is_new = cx.code.compare("ne", header_word(cx, value, MARK), mark := cx.counted("latest_mark"))
    cx.check(is_new, f"a state holds one {kind.cls.__name__} in two places; give each a copy", UNSAFE)
    set_header_word(cx, value, MARK, mark)


def sharing_matters(facts: Facts, cls: type) -> bool:
    """It does not for objects that serve as values."""
    is_value = is_ordinary(cls) and not has_identity(cls)
    return not is_value or facts.holds((IS_WRITTEN_TO, cls)) or facts.holds((IS_TOLD_APART, cls))


def _store_mutable(cx: Context, storage: Mutable, address: Operand, value: Value) -> None:
    cls, inner = _class_of(value), storage.inner
    is_dict = issubclass(storage.cls, FixedDict) and cls is dict
    if isinstance(value.type, Handle) or not (is_dict or cls is storage.cls):
        _unforeseen(cx, value)
    if isinstance(value.type, Known) and is_ordinary(cls) and cx.layout.is_constant(value.thing):
        _unforeseen(cx, value)
    factory = (
        cx.reader.read(getattr, value.thing, "default_factory").thing
        if type(value.thing) is defaultdict
        else getattr(value.type, "factory", None)
    )
    if storage.factory and not _is_same_factory(factory, storage.factory.thing):
        _unforeseen(cx, value)
    _require_unshared(cx, value)
    if isinstance(inner, Struct):
        parts = (
            _values_of_keys(cx, value, storage.names) if is_dict else _attributes(cx, value, storage.names)
        )
        for part, member, at in zip(parts, inner.members, inner.offsets, strict=False):
            store(cx, member, cx.code.at(address, at.operand), part)
        if issubclass(cls, Record):
            cx.call(py_builtins.freeze, value)
    elif isinstance(inner, Mask):
        cx.code.store(
            masks.whole_mask(cx, value, inner.type, None, partial(_unforeseen, cx)), address, "record"
        )
    else:
        assert isinstance(inner, Array | Varying)
        if cls in MAPPINGS:
            value = cx.call(py_dicts.pairs_to_store, value, cx.boolean(known_truth(storage.drops_zeros)))
        if storage.ranks:
            ranks = cx.reader.read(getitem, cx.parameters.universes, storage.ranks)
            is_in_order = cx.holds(cx.call(py_dicts.keeps_order, value, ranks))
            cx.check(is_in_order, "a dict of the state has keys that were not foreseen", _fix(cx))
        _store_items(cx, inner, address, sequences.any_order(cx, as_table(cx, value), is_indexed=True))


def _is_same_factory(ours: Any, theirs: Any) -> bool:
    return ours is theirs or (
        isinstance(ours, Lambda)
        and ours.node.lineno == getattr(getattr(theirs, "__code__", None), "co_firstlineno", 0)
    )


def _values_of_keys(cx: Context, value: Value, names: tuple[str, ...]) -> list[Value]:
    pairs = sequences.indexed(cx, cx.call(py_dicts.pairs_to_store, value, cx.boolean(FALSE)))
    cx.check(cx.code.compare("eq", pairs.length(), len(names)), _OTHER_LENGTH, _fix(cx))
    for at, name in enumerate(names):
        is_same = cx.call(py_builtins.matches, pairs.item(constant(at)).members()[0], known(name))
        cx.check(cx.holds(is_same), "a dict of the state has keys that were not foreseen", _fix(cx))
    return [cx.call(getitem, value, known(name)) for name in names]


def _attributes(cx: Context, value: Value, names: tuple[str, ...]) -> list[Value]:
    reason = f"{value.type} in the state has other attributes than was foreseen"
    if not isinstance(value.type, Instance):
        held = fields.attributes_of(cx, value)
        return [held[name] for name in names] if held.keys() == set(names) else cx.fail(reason, _fix(cx))
    for name in dict.fromkeys([*objects.places(cx, value.type.cls), *names]):
        is_set = objects.has(cx, value, name)
        cx.check(is_set if name in names else cx.code.negate(is_set), reason, _fix(cx))
    return [objects.get(cx, value, name) for name in names]


def _store_parts(
    cx: Context, storage: Mask | Struct | Array | Varying, address: Operand, value: Value
) -> None:
    cls, wanted = _class_of(value), frozenset if isinstance(storage, Mask) else storage.cls
    if family_of_class(cls) is not family_of_class(wanted) or not (cls is wanted or _is_plain(cls, wanted)):
        _unforeseen(cx, value)
    if isinstance(storage, Mask):
        mask = masks.whole_mask(cx, value, storage.type, _fix(cx).otherwise, partial(_unforeseen, cx))
        cx.code.store(mask, address, "record")
    elif isinstance(storage, Struct):
        if cls is not wanted and wanted not in (tuple, complex):
            cx.layout.unnamed.add(storage.key)
            cx.facts.stale = True
        places = zip(_fields(cx, storage, opened(cx, value)), storage.members, storage.offsets, strict=False)
        for part, member, at in places:
            store(cx, member, cx.code.at(address, at.operand), part)
    elif wanted is str:
        text = strings.as_text(cx, value)
        start, _ = _store_count(cx, storage, address, text.parts[1])
        count = storage.length.operand if isinstance(storage, Array) else text.parts[1]
        cx.code.copy(start, text.word, string_bytes.size_of(cx, count))
    else:
        _store_items(cx, storage, address, sequences.any_order(cx, opened(cx, value), is_indexed=True))


def _is_plain(*classes: type) -> bool:
    """Is nothing lost if a value of one of these is taken for one of another?"""
    return all(container_class(cls) or family_of_class(cls) is complex for cls in classes)


def _fields(cx: Context, storage: Struct, value: Value) -> list[Value]:
    count = len(storage.members)
    if storage.cls is complex and not is_complex(value.type):
        return [value, integer(0)]
    if isinstance(value.type, Group):
        return value.members() if len(value.type.items) == count else _unforeseen(cx, value)
    if isinstance(value.type, Known):
        _unforeseen(cx, value)
    items = sequences.indexed(cx, value)
    cx.check(cx.code.compare("eq", items.length(), count), _OTHER_LENGTH, _fix(cx))
    return [items.item(constant(position)) for position in range(count)]


def _store_count(
    cx: Context, storage: Array | Varying, address: Operand, count: Operand
) -> tuple[Operand, Operand]:
    """Where the items go, and their number in the form that LLVM knows most of."""
    if isinstance(storage, Array):
        cx.check(cx.code.compare("eq", count, storage.length.operand), _OTHER_LENGTH, _fix(cx))
        return address, storage.length.operand
    cx.check(cx.code.compare("ule", count, storage.room.length.operand), _OTHER_LENGTH, _fix(cx))
    word = int_word(storage.count.bits)
    cx.code.store(cx.code.resized(count, word), address, "record")
    return cx.code.at(address, storage.count.size.value), count


def _store_items(cx: Context, storage: Array | Varying, address: Operand, value: Value) -> None:
    code, kind, stride = cx.code, value.type, storage.item.size.operand
    value = group(value.members()) if isinstance(kind, Group) else value
    items = sequences.indexed(cx, value)
    start, count = _store_count(cx, storage, address, items.length())
    if isinstance(kind, View) and kind.field and bare(kind.item) == bare(storage.item):
        return code.copy(start, value.word, code.times(count, stride), "record")
    if isinstance(kind, Group):
        for position, part in enumerate(value.members()):
            store(cx, storage.item, code.at(start, position, stride), part)
    else:
        cx.repeat(count, lambda i: store(cx, storage.item, code.at(start, i, stride), items.item(i)))
    if storage.cls in UNORDERED_CLASSES:
        _sort_bytes(cx, start, count, stride)


def _sort_bytes(cx: Context, start: Operand, count: Operand, stride: Operand) -> None:
    """Insertion sort, as most members come in the order that they had in the parent."""
    code, spare = cx.code, cx.allocate("scratch", stride)

    def sink(position: Operand) -> None:
        at = code.variable(position)

        def step(after: Block) -> None:
            code.go_on_if(code.compare("sgt", index := at.get(), 0), after)
            lower = code.plus(index, -1)
            a, b = code.at(start, lower, stride), code.at(start, index, stride)
            code.go_on_if(code.compare("sgt", code.order_of_bytes(a, b, stride), 0), after)
            for target, source in ((spare, a), (a, b), (b, spare)):
                code.copy(target, source, stride)
            at.set(lower)

        code.until(step)

    cx.repeat(count, sink)


def _leaf_value(cx: Context, number: Number, value: Value) -> Value:
    """A value as the scalar that a leaf may take it for."""
    if value.type == NARROW:
        raise Unsupported(f"{NARROW} is stored in a state; convert it with `int`")
    if isinstance(value.type, Handle) and value.type != number.type:
        _unforeseen(cx, value)
    if number.type == INT and value.type in WIDE:
        return narrowed(cx, value, _fix(cx))
    if (
        number.type == CHAR
        and not isinstance(value.type, Member)
        and strings.is_string(value)
        and value.type != CHAR
    ):
        characters = sequences.indexed(cx, strings.as_text(cx, value))
        cx.check(cx.code.compare("eq", characters.length(), 1), _OTHER_LENGTH, _fix(cx))
        return characters.item(ZERO)
    return strings.as_character(value)


def _store_leaf(cx: Context, storage: Storage, number: Number, address: Operand, value: Value) -> None:
    code, value = cx.code, _leaf_value(cx, number, value)
    held: Type = Maybe(number.type, None) if isinstance(storage, Optional) else number.type
    wanted = unify(cx, held, value.type, None) if _is_scalar(value.type) or value.thing is None else None
    if not wanted and number.leaf in cx.layout.untyped and number.leaf not in cx.layout.widened:
        wanted = unify(cx, value.type, NONE.type, None) if isinstance(storage, Optional) else value.type
    if not wanted or not _is_scalar(wanted):
        _unforeseen(cx, value)
    if wanted != held:
        cx.layout.widened[number.leaf] = wanted
        cx.facts.stale = True
        return
    parts = coerce(cx, value, held).parts
    word = parts[-1]
    if isinstance(storage, Optional):
        code.store(code.resized(parts[0], I8), address, "record")
        address = code.at(address, 1)
    if number.type.word is DOUBLE:
        cx.check(code.compare("ord", word, 0.0), "a state holds NaN")
        return code.store(code.op("add", word, 0.0), address, "record")
    if number.bits < 64:
        narrow = code.resized(word, int_word(number.bits))
        if number.signed:
            cx.check_fits(code.compare("eq", code.resized(narrow, I64), word), word, number.leaf)
        word = narrow
    code.store(word, address, "record")


def _is_scalar(kind: Type) -> bool:
    kind = kind.inner if isinstance(kind, Maybe) and kind.absent is None else kind
    return isinstance(kind, Scalar) and kind not in (NARROW, *BINARY.values())
