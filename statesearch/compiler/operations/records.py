"""Records in compiled code, and every write: to a field, to a record's list, or to a scratch list."""

from functools import partial

from statesearch.compiler.data.layout import SMALL_RECORD
from statesearch.compiler.data.storage import Array, Number, Optional, Storage, Struct, Variant, Varying
from statesearch.compiler.ir.operands import FALSE, I8, I64, PTR, Operand, Word, int_word, vector_word
from statesearch.compiler.lowering import objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import (
    Join,
    box_records,
    boxed_record,
    do_for_option,
    fit_item,
    for_option,
    list_type,
    owned_copy,
    present,
    set_boxed_field,
)
from statesearch.compiler.lowering.fields import all_fields, is_record
from statesearch.compiler.lowering.loads import item_address
from statesearch.compiler.lowering.outlining import outlined
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.operations.sequences import class_of, indexed
from statesearch.compiler.operations.storing import has_gaps, store
from statesearch.compiler.operations.subscripts import INDEXABLE, valid_index
from statesearch.compiler.prelude import py_builtins
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.types.facts import (
    BOXED,
    LASTING,
    LITERALS_CHANGE,
    OWNED_BY_RECORDS,
    OWNERS,
    Reshape,
)
from statesearch.compiler.types.kinds import (
    BOOL,
    Boxed,
    Either,
    Group,
    Handle,
    Instance,
    Maybe,
    Opaque,
    Packed,
    Scratch,
    Type,
    View,
)
from statesearch.compiler.types.values import Value, group, integer

_IMMUTABLE = (tuple, str, bytes, frozenset)
_FROZEN = "a frozen state is changed"


def in_registers(cx: Context) -> bool:
    """A small record of a known size is a variable of the place that makes it, which LLVM keeps in registers.

    That place overwrites it when it runs again, so it must not be in use then.
    """
    return cx.layout.is_small and not cx.facts.holds(LASTING)


def _allocate(cx: Context) -> Value:
    """A packed record, and its frozen flag."""
    if in_registers(cx):
        spare = 1  # a string is read a word at a time
        start, flag = cx.code.stack(I64, cx.layout.padded.value // 8 + spare), cx.code.stack(I64)
    else:
        flag = cx.allocate("records", cx.code.op("add", cx.layout.padded.operand, 8))
        start = cx.code.at(flag, 8)
    cx.code.store(0, flag, "flag")
    return Value(Packed(writable=True), (start, flag))


def pack(cx: Context, values: list[Value]) -> Value:
    record, struct = _allocate(cx), cx.layout.struct
    if has_gaps(struct):
        cx.code.clear(record.word, cx.layout.padded.operand)
    else:  # so that equal records have equal words
        cx.code.store(0, cx.code.at(cx.code.at(record.word, cx.layout.padded.operand), -8), "record")

    def write(start: Value, *values: Value) -> None:
        for value, member, offset in zip(values, struct.members, struct.offsets, strict=False):
            store(cx, member, cx.code.at(start.word, offset.operand), value)

    if cx.layout.mutables or (
        cx.layout.is_plain and not in_registers(cx) and PTR in group(values).type.words
    ):
        outlined(cx, "pack", write, record, *values)
    else:
        write(record, *values)
    return record


def from_bytes(cx: Context, data: Value) -> Value:
    """A record that Python has packed. It gives no bytes for one that does not fit."""
    items, record = indexed(cx, data), _allocate(cx)
    fits = cx.code.compare("eq", items.length(), cx.layout.padded.operand)
    cx.check(fits, "a state has a shape that was not foreseen", Reshape())
    cx.repeat(
        items.length(),
        lambda at: cx.code.store(
            cx.code.resized(items.item(at).word, I8), cx.code.at(record.word, at), "record"
        ),
    )
    return record


def _copy_packed(cx: Context, record: Value) -> Value:
    """A small state goes word by word: one wide load would wait for all the byte stores that made it."""
    code, copy, size = cx.code, _allocate(cx), cx.layout.padded.operand

    def copy_word(offset: int) -> None:
        word = code.load(I64, code.at(record.word, offset), "record")
        code.store(word, code.at(copy.word, offset), "record")
        if offset + 8 < SMALL_RECORD:
            code.when(code.compare("sgt", size, offset + 8), lambda: copy_word(offset + 8))

    is_small = FALSE if in_registers(cx) else code.compare("sle", size, SMALL_RECORD)
    code.when(is_small, lambda: copy_word(0), lambda: code.copy(copy.word, record.word, size, "record"))
    return copy


def build(cx: Context, values: list[Value]) -> Value:
    return boxed_record(cx, values) if cx.facts.holds(BOXED) else pack(cx, values)


def copy_record(cx: Context, record: Value) -> Value:
    if isinstance(record.type, Packed) and not cx.facts.holds(BOXED):
        return _copy_packed(cx, record)
    return build(cx, all_fields(cx, record))


def hand_over(cx: Context, record: Value) -> Value:
    """Freeze a record for the caller. Returns its packed form, in the region of new records."""
    record = present(cx, record)
    if isinstance(record.type, Either):
        return for_option(cx, record, lambda option: hand_over(cx, option))
    if isinstance(record.type, Handle):
        cx.fail("Python makes the state")
    if not is_record(cx, record):
        raise Unsupported(f"a state is {record.type}, not a {cx.layout.cls.__name__}; keep to one class")
    if isinstance(record.type, Boxed):
        freeze(cx, record)
    if not isinstance(record.type, Packed):
        return hand_over(cx, pack(cx, all_fields(cx, record)))
    if not record.type.writable:
        return hand_over(cx, _copy_packed(cx, record))
    join = Join(cx)

    def seal(new: Value) -> None:
        cx.code.store(1, new.parts[1], "flag")
        join.add(new)

    # A record that is frozen already may be the parent, which lives elsewhere.
    unfrozen = _is_unfrozen(cx, record.parts[1])
    cx.code.when(unfrozen, lambda: seal(record), lambda: seal(_copy_packed(cx, record)), likely=True)
    return join.finish()


def freeze(cx: Context, value: Value, above: tuple[Type, ...] = ()) -> None:
    """Make every later change to a value, or to anything in it, a fault."""
    kind = value.type
    if PTR not in kind.words:
        return
    if isinstance(kind, Maybe | Either):
        do_for_option(cx, value, lambda option: freeze(cx, option, above), tolerant=False)
    elif isinstance(kind, Group):
        for member in value.members():
            freeze(cx, member, above)
    elif isinstance(kind, Scratch):
        if kind.cls not in _IMMUTABLE:
            cx.facts.learn(OWNERS)
            scratch.set_header_word(cx, value, scratch.OWNER, scratch.FROZEN)
        if PTR in (scratch.item_type(cx, value) or BOOL).words:
            length = scratch.header_word(cx, value, scratch.LENGTH)
            cx.repeat(length, lambda i: freeze(cx, scratch.list_item(cx, value, i), above))
    elif isinstance(kind, Instance) and kind not in above:
        cx.facts.learn(OWNERS)
        scratch.set_header_word(cx, value, scratch.OWNER, scratch.FROZEN)

        def freeze_attribute(name: str) -> None:
            freeze(cx, objects.get(cx, value, name), (*above, kind))

        for name in list(objects.places(cx, kind.cls)):
            cx.code.when(objects.has(cx, value, name), partial(freeze_attribute, name))
    elif isinstance(kind, Boxed):
        cx.code.store(1, value.word, "flag")
        freeze(cx, group(all_fields(cx, value)))
    elif isinstance(kind, Packed | View) and kind.writable:
        flag = value.parts[-1]
        cx.code.when(_is_unfrozen(cx, flag), lambda: cx.code.store(1, flag, "flag"))


def _is_unfrozen(cx: Context, flag: Operand) -> Operand:
    return cx.code.compare("eq", cx.code.load(I64, flag, "flag"), 0)


def note_escape(cx: Context, value: Value) -> None:
    """A list of a writable record may now be held elsewhere, and so outlive its replacement."""
    kinds = [value.type]
    for kind in kinds:
        if isinstance(kind, (Group, Maybe, Either)):
            kinds += kind.held
        elif isinstance(kind, View) and kind.writable:
            cx.facts.learn(("held", kind.field))


def _has_list(storage: Storage) -> bool:
    """A string is copied when it is read, so it does not count."""
    match storage:
        case Struct():
            return any(map(_has_list, storage.members))
        case Optional() | Variant():
            return _has_list(storage.inner if isinstance(storage, Optional) else storage.options)
    return isinstance(storage, Array | Varying) and storage.cls is not str


def _replace(cx: Context, storage: Storage, address: Operand, value: Value, field: str | None) -> None:
    """Overwriting a packed list is the same as replacing it only while no one else can hold the old one."""
    if _has_list(storage) and cx.facts.holds(("held", field)):
        box_records(cx)
    if has_gaps(storage):
        cx.code.clear(address, storage.size.operand)
    store(cx, storage, address, value)


def set_field(cx: Context, record: Value, position: int, value: Value) -> None:
    cx.changed.append(None)
    if isinstance(record.type, Boxed):
        cx.check(_is_unfrozen(cx, record.word), _FROZEN)
        return set_boxed_field(cx, record, position, value, scratch.RECORD)
    if record.type != Packed(writable=True):
        cx.fail(_FROZEN)
    cx.check(_is_unfrozen(cx, record.parts[1]), _FROZEN)
    struct = cx.layout.struct
    address = cx.code.at(record.word, struct.offsets[position].operand)
    _replace(cx, struct.members[position], address, value, cx.layout.cls._fields[position])


def prepare_to_change(cx: Context, target: Value, rearranges: bool = False, resizes: bool = False) -> None:
    kind = target.type
    cx.changed.append(kind.items if isinstance(kind, Scratch) else None)
    if class_of(target) in _IMMUTABLE:
        cx.fail(f"{kind} is changed")
    if isinstance(kind, Scratch):
        return scratch.check_writable(cx, target)
    if not isinstance(kind, View) or kind.field is None:
        if isinstance(kind, Instance | Opaque) or (
            isinstance(kind, Handle) and (kind.is_foreign or not kind.is_lasting)
        ):
            raise Unsupported(f"{kind} is changed as a collection would be")
        if cx.facts.holds(LITERALS_CHANGE):
            cx.claim_owner(target)
        cx.facts.learn(LITERALS_CHANGE)  # if it is one, the next pass builds it
        raise Unsafe(
            f"the rules change {kind} that is not a state's or a local one, and tables are read-only; "
            "change a copy, or use `@cache` to remember results"
        )
    if not kind.writable or cx.facts.holds(BOXED):
        cx.fail(_FROZEN)
    if resizes or (rearranges and _has_list(kind.item)):
        box_records(cx)
    cx.check(_is_unfrozen(cx, target.parts[2]), _FROZEN)


def as_byte(cx: Context, item: Value) -> Value:
    cx.check(
        cx.code.compare("ult", word := as_int(cx, item), 256), "a byte is out of range", raises=ValueError
    )
    return integer(word)


def as_item(cx: Context, target: Value, item: Value) -> Value:
    """A value on its way into a scratch list. A record's list of lists takes a copy."""
    assert isinstance(target.type, Scratch)
    items, held = target.type.items, target.type.items.root.type
    item = as_byte(cx, item) if target.type.cls is bytearray else item
    if cx.facts.holds(OWNED_BY_RECORDS):
        take = partial(cx.call, py_builtins.as_a_record_takes, item)
    elif list_type(held) and cx.facts.holds(BOXED):
        take = partial(owned_copy, cx, item, held, scratch.RECORD)
    else:
        return fit_item(cx, items, item)
    join = Join(cx)
    cx.code.when(
        cx.code.compare("eq", scratch.header_word(cx, target, scratch.OWNER), scratch.RECORD),
        lambda: join.add(fit_item(cx, items, take())),
        lambda: join.add(fit_item(cx, items, item)),
    )
    return join.finish()


def _as_vector(cx: Context, target: Value) -> Word | None:
    """A list in registers is changed as a whole, since writing at a computed address would need memory."""
    kind = target.type
    if isinstance(kind, View) and isinstance(kind.item, Number) and kind.item.bits < 64 and in_registers(cx):
        return vector_word(int_word(kind.item.bits), count) if (count := target.parts[1].value) else None
    return None


def put_item(cx: Context, target: Value, index: Operand, item: Value) -> None:
    """Store at a valid index, with no copy."""
    if vector := _as_vector(cx, target):
        assert isinstance(target.type, View)
        code = cx.code
        store(cx, target.type.item, cell := code.stack(I64), item)
        old, new = code.load(vector, target.word, "record"), code.load(vector.items[0], cell, "record")
        code.store(code.with_item(old, index, new), target.word, "record")
    elif isinstance(target.type, View):
        _replace(cx, target.type.item, item_address(cx, target, index), item, target.type.field)
    else:
        assert isinstance(target.type, Scratch)
        scratch.put_item(cx, target, index, fit_item(cx, target.type.items, item))


def set_item(cx: Context, target: Value, index: Value, item: Value) -> None:
    prepare_to_change(cx, target)
    if class_of(target) not in INDEXABLE:
        cx.fail(f"{target.type} is indexed")
    position = valid_index(cx, index, indexed(cx, target).length())
    put_item(cx, target, position, as_item(cx, target, item) if isinstance(target.type, Scratch) else item)


def holds_lists(value: Value) -> bool:
    return isinstance(value.type, Group) or (isinstance(value.type, View) and _has_list(value.type.item))
