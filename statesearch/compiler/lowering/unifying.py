"""One type for values that meet: in a variable, a list, or the arms of an `if`."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from typing import Any

from statesearch.compiler.data.describing import MAX_OPTIONS
from statesearch.compiler.data.storage import Storage
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.loads import loaded_type, members_of, opened
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.kinds import (
    BINARY,
    CHAR,
    INT,
    INTS,
    MIXED,
    NARROW,
    NUMBERS,
    SETS,
    Bits,
    Boxed,
    Either,
    Group,
    Handle,
    Known,
    Maybe,
    Member,
    Opaque,
    Packed,
    Scratch,
    Text,
    Type,
    View,
    handle_type,
    is_absence,
    is_complex,
    is_transient,
)
from statesearch.compiler.types.values import Value

_MAX_SHAPES = 8  # of tuples in one place, beyond which they are taken to grow without end
Collection = View | Group | Scratch | Bits
Combine = Callable[[Context, Type, Type, Hashable], Type | None]


def _number_type(kind: Type) -> Type | None:
    return (
        INT if isinstance(kind, Member) and issubclass(kind.cls, int) else kind if kind in NUMBERS else None
    )


def unify(cx: Context, a: Type, b: Type, site: Hashable) -> Type | None:
    """The narrowest type that holds both, if they are alike."""
    if a == b:
        return a
    if (x := _number_type(a)) and (y := _number_type(b)):
        return max(x, y, INT, key=INTS.index) if x in INTS and y in INTS else MIXED
    if isinstance(a, Handle) and isinstance(b, Handle) and a.cls is b.cls:
        return handle_type(a.cls, is_lasting=False)
    if NARROW in (a, b) and {a, b} <= {NARROW, INT}:
        return NARROW
    if (is_complex(a) and _number_type(b)) or (is_complex(b) and _number_type(a)):
        return Group((MIXED, MIXED), complex)
    (a_present, a_absent), (b_present, b_absent) = _split_absence(a), _split_absence(b)
    if a_absent or b_absent:
        absent = a_absent or b_absent
        inner = unify(cx, a_present, b_present, site) if a_present and b_present else a_present or b_present
        return Maybe(inner, absent.thing) if inner and absent and b_absent in (None, absent) else None
    if isinstance(a, Either) or isinstance(b, Either):
        return _either(cx, a, b, site, may_grow=False)
    if (x := _text_type(cx, a)) and (y := _text_type(cx, b)):
        if x != y and Opaque("") in (a, b):
            return Opaque("a string or another object")
        return x if x == y else Text("a string that the rules build") if Text("") in (x, y) else cx.text
    if isinstance(a, Known) or isinstance(b, Known):
        if any(isinstance(kind, Known) and type(kind.thing) is defaultdict for kind in (a, b)):
            return None
        x, y = (opened(cx, Value(kind)).type for kind in (a, b))
        return None if isinstance(x, Known) or isinstance(y, Known) else unify(cx, x, y, site)
    if isinstance(a, Packed | Boxed) and isinstance(b, Packed | Boxed):
        return Boxed() if Boxed() in (a, b) else Packed(writable=True)
    if items := _memberwise(cx, a, b, site, unify):
        return items
    if isinstance(a, Group) and isinstance(b, Group) and len(a.items) == len(b.items):
        return None
    if isinstance(a, View) and isinstance(b, View):
        if a == replace(b, writable=a.writable):
            return replace(a, writable=True)
        if not (a.writable or b.writable) and (a.cls, a.field, bare(a.item)) == (
            b.cls,
            b.field,
            bare(b.item),
        ):
            return a
        if a.field is b.field is None:
            return None  # a table is not copied just to be chosen
    return _unify_lists(cx, a, b, site, unify)


def unite(cx: Context, a: Type, b: Type, site: Hashable) -> Type:
    """A type that holds both, however unlike they are."""
    if found := unify(cx, a, b, site) or _memberwise(cx, a, b, site, unite):
        return found
    (a_present, a_absent), (b_present, b_absent) = _split_absence(a), _split_absence(b)
    absent = a_absent or b_absent
    if absent and a_present and b_present and b_absent in (None, absent):
        return Maybe(unite(cx, a_present, b_present, site), absent.thing)
    return _either(cx, a, b, site, may_grow=True) or a


def _memberwise(cx: Context, a: Type, b: Type, site: Hashable, combine: Combine) -> Type | None:
    if not (isinstance(a, Group) and isinstance(b, Group) and (a.cls, len(a.items)) == (b.cls, len(b.items))):
        return None
    items = [combine(cx, *pair, (site, i)) for i, pair in enumerate(zip(a.items, b.items, strict=True))]
    return Group(tuple(filter(None, items)), a.cls) if all(items) else None


def options_of(kind: Type) -> tuple[Type, ...]:
    if isinstance(kind, Maybe):
        return *options_of(kind.inner), Known(kind.absent)
    return kind.options if isinstance(kind, Either) else (kind,)


def merged(cx: Context, option: Type, new: Type, site: Hashable) -> Type | None:
    """An option of an `Either`, widened to hold another type; None if that needs an option of its own."""
    if option == new:
        return option
    if any(isinstance(kind, Known) and type(kind.thing) is not str for kind in (option, new)):
        return None
    if isinstance(option, Group) and isinstance(new, Group):
        return _memberwise(cx, option, new, site, unite)
    if isinstance(option, Scratch) and isinstance(new, Group) and option.cls is new.cls is tuple:
        return _unify_lists(cx, option, new, site, unite)
    return unify(cx, option, new, site)


def _either(cx: Context, a: Type, b: Type, site: Hashable, may_grow: bool) -> Type | None:
    if not isinstance(a, Either) and isinstance(b, Either) and not may_grow:
        a, b = b, a
    options = list(options_of(a))
    for new in options_of(b):
        for at, option in enumerate([] if new in options else options):
            if wider := merged(cx, option, new, (site, "option", at)):
                options[at] = wider
                break
        else:
            if new not in options and not may_grow:
                return None
            options += [] if new in options else [new]
    shapes = [option for option in options if isinstance(option, Group) and option.cls is tuple]
    if len(shapes) > _MAX_SHAPES:
        any_length: Type = Scratch(cx.facts.items_at((site, "shapes")), tuple)
        for shape in shapes:
            any_length = merged(cx, any_length, shape, site) or any_length
        options = [*(option for option in options if option not in shapes), any_length]
    if len(options) > MAX_OPTIONS:
        raise Unsupported(f"one place holds more than {MAX_OPTIONS} kinds of value; number them instead")
    return Either(tuple(options))


def _split_absence(kind: Type) -> tuple[Type | None, Known | None]:
    if isinstance(kind, Maybe):
        return kind.inner, Known(kind.absent)
    return (None, kind) if isinstance(kind, Known) and is_absence(kind.thing) else (kind, None)


def _text_type(cx: Context, kind: Type) -> Type | None:
    if isinstance(kind, Known) and type(kind.thing) is str:
        return CHAR if len(kind.thing) == 1 else cx.text
    if kind in BINARY.values():
        return Text("the result of `bin`")
    return kind if kind in (CHAR, cx.text) or isinstance(kind, Opaque) else None


def bare(storage: Any) -> Any:
    """All that reading needs to know of a storage."""
    if isinstance(storage, Storage):
        parts = (getattr(storage, f.name) for f in fields(storage) if f.compare and f.name != "leaf")  # type: ignore[arg-type]
        return type(storage), *map(bare, parts)
    return tuple(map(bare, storage)) if type(storage) is tuple else storage


def item_types(cx: Context, kind: Collection) -> list[Type]:
    if isinstance(kind, Group):
        return list(kind.items)
    if isinstance(kind, Bits):
        members = members_of(cx, kind).type
        assert isinstance(members, View)
        return item_types(cx, members)
    item = cx.facts.item_type(kind.items) if isinstance(kind, Scratch) else loaded_type(kind.item, kind)
    return [item] if item else []


def _unify_lists(cx: Context, a: Type, b: Type, site: Hashable, combine: Combine) -> Type | None:
    if not (isinstance(a, Collection) and isinstance(b, Collection) and a.cls is b.cls):
        return None
    built = [kind for kind in (a, b) if isinstance(kind, Scratch)]
    if len(built) < 2 and a.cls not in (list, tuple, deque, bytes, dict, *SETS):
        return None
    if len({id(kind.factory) for kind in built}) > 1:
        return None
    shared = [kind.items for kind in built] or [cx.facts.items_at(site)]
    item = shared[0].root.type
    for kind in (a, b):
        for other in filter(
            None, [kind.items.root.type] if isinstance(kind, Scratch) else item_types(cx, kind)
        ):
            item = combine(cx, item, other, (site, "item")) if item else other
            if item is None or is_transient(item):
                return None
    for items in shared:
        cx.facts.set_item_type(items, item)
    first, last = shared[0].root, shared[-1].root
    if first is not last:
        cx.facts.stale |= first.scratch_space != last.scratch_space
        first.scratch_space = first.scratch_space or last.scratch_space
        first.read_in_pass, last.merged = max(first.read_in_pass, last.read_in_pass), first
    return Scratch(first, a.cls, built[0].factory if built else None)
