"""Deep copies of lists, dicts, sets and objects."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from statesearch.compiler.data.storage import MUTABLE_COLLECTIONS
from statesearch.compiler.lowering import fields, objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, fit_item, for_option
from statesearch.compiler.lowering.loads import as_table, opened
from statesearch.compiler.lowering.outlining import outlined
from statesearch.compiler.lowering.scratch import LENGTH, MARK, OWNER, TWIN, header_word, set_header_word
from statesearch.compiler.lowering.unifying import item_types
from statesearch.compiler.operations import records, sequences, tables
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.types.classes import SHARED_ROWS, is_ordinary, is_value_class, overrides, owner_of
from statesearch.compiler.types.facts import IS_MADE, MARKS, OWNERS
from statesearch.compiler.types.kinds import (
    ITEMS,
    MAPPINGS,
    Boxed,
    Either,
    Group,
    Handle,
    Instance,
    Known,
    Maybe,
    Opaque,
    Packed,
    Scratch,
    Text,
    Transient,
    Type,
    View,
    is_value_handle,
)
from statesearch.compiler.types.values import Value, group
from statesearch.core.record import Record
from statesearch.core.values import Sentinel

Depth = Literal["all", "not constants", "lists and records"]
"""What is copied: as `deepcopy` does, as the search does for a rule, or as a `Record` does."""
_HOOKS = "__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"


def require_usual_copy(cls: type) -> None:
    for hook in _HOOKS:
        if overrides(cls, hook) and getattr(getattr(cls, hook), "__module__", "") not in (
            "dataclasses",
            Record.__module__,
        ):
            raise Unsupported(f"`{cls.__name__}.{hook}` is not compiled")


def deep_copy(cx: Context, value: Value, depth: Depth = "all") -> Value:
    def write(original: Value) -> Value:
        return _Copier(cx, depth).of(original, (cx.site, "copy"), is_outermost=True)

    if isinstance(kind := value.type, Scratch | Instance):  # whose copies have the same type
        return Value(kind, tuple(outlined(cx, depth, lambda it: write(it).parts, value, gives=kind.words)))
    return write(value)


class _Copier:
    def __init__(self, cx: Context, depth: Depth) -> None:
        self.cx, self.depth, self._above = cx, depth, list[Type]()
        self.mark = None if depth == "lists and records" else cx.counted("latest_mark", 1)

    def copies(self, kind: Type, seen: tuple[Type, ...] = ()) -> bool:
        cls: Any = type(kind.thing) if isinstance(kind, Known) else getattr(kind, "cls", object)
        if self.depth == "all" and not isinstance(kind, Maybe | Either):
            self.cx.facts.learn((IS_MADE, cls))
        if is_value_handle(kind):
            return False
        if isinstance(kind, Maybe | Either):
            return True in [self.copies(option, seen) for option in kind.held]  # each is asked
        if self.depth == "lists and records":
            return issubclass(cls, list | Record)
        if isinstance(kind, Known | View | Handle) and self.depth != "all":
            return False
        if isinstance(kind, Known):
            return not (kind.thing is None or isinstance(kind.thing, str | Sentinel) or _is_code(kind.thing))
        if isinstance(kind, Group):
            return cls is list or is_ordinary(cls) or any(self.copies(item, seen) for item in kind.items)
        if isinstance(kind, View | Scratch) and cls in (tuple, frozenset, str, bytes, range):
            return kind in seen or any(self.copies(item, (*seen, kind)) for item in item_types(self.cx, kind))
        is_opaque = isinstance(kind, Opaque | Transient | Handle) and not isinstance(kind, Text)
        return is_opaque or isinstance(kind, View | Scratch | Instance | Packed | Boxed)

    def of(self, value: Value, site: Hashable, is_outermost: bool = False) -> Value:
        cx, kind = self.cx, value.type
        if not self.copies(kind):
            return value
        if kind in self._above:
            raise Unsupported(f"{kind} is copied, and can hold another of its kind")
        outer, cx.site = cx.site, site
        self._above.append(kind)
        try:
            if isinstance(kind, Maybe | Either):
                return for_option(
                    cx, value, lambda option: self.of(option, cx.site, is_outermost), tolerant=False
                )
            if isinstance(kind, Scratch | Instance):
                is_marked = self.mark and not is_outermost and kind.cls not in (tuple, frozenset)
                return self._once(value) if is_marked else self._built(value, lambda _: None)
            return self._constant(value)
        finally:
            cx.site = outer
            self._above.pop()

    def _once(self, value: Value) -> Value:
        """What is held in two places gets one copy."""
        cx, join, mark = self.cx, Join(self.cx), self.mark
        assert mark
        cx.facts.learn(MARKS)

        def note(copy: Value) -> None:
            set_header_word(cx, value, MARK, mark)
            set_header_word(cx, value, TWIN, copy.word)

        cx.code.when(
            cx.code.compare("ne", header_word(cx, value, MARK), mark),
            lambda: join.add(self._built(value, note)),
            lambda: join.add(Value(value.type, (header_word(cx, value, TWIN),))),
            likely=True,
        )
        return join.finish()

    def _built(self, value: Value, note: Callable[[Value], None]) -> Value:
        cx, kind, site = self.cx, value.type, self.cx.site
        if isinstance(kind, Instance):
            if self.depth == "all":
                require_usual_copy(kind.cls)
            note(copy := objects.duplicate(cx, value))
            for name, items in list(objects.places(cx, kind.cls).items()):
                if (held := cx.facts.item_type(items)) and self.copies(held):
                    cx.code.when(objects.has(cx, value, name), partial(self._attribute, copy, name))
            return copy
        assert isinstance(kind, Scratch)
        item = scratch.item_type(cx, value)
        if (
            item
            and scratch.is_keyed(kind.cls)
            and self.copies(item.held[0] if kind.cls in MAPPINGS else item)
        ):
            note(copy := scratch.new_list(cx, kind))  # the hashes of the keys may change
            return self._filled(copy, value)
        note(copy := objects.duplicate(cx, value))
        if item and self.copies(item):

            def copy_item(at: Any) -> None:
                inner = self.of(scratch.list_item(cx, copy, at), (site, "item"))
                scratch.put_item(cx, copy, at, fit_item(cx, kind.items, inner))

            cx.repeat(header_word(cx, copy, LENGTH), copy_item)
        return self._owned(copy)

    def _attribute(self, copy: Value, name: str) -> None:
        cx = self.cx
        inner = self.of(objects.get(cx, copy, name), (cx.site, name))
        objects.put(cx, copy, name, inner)

    def _owned(self, copy: Value) -> Value:
        if self.depth == "lists and records":
            self.cx.facts.learn(OWNERS)
            set_header_word(self.cx, copy, OWNER, scratch.RECORD)
        return copy

    def _constant(self, value: Value) -> Value:
        cx, site, factory = self.cx, self.cx.site, None
        if fields.is_record(cx, value):
            require_usual_copy(cx.layout.cls)
            return records.copy_record(cx, value)
        cls = fields.class_with_fields(cx, value)
        if is_ordinary(cls) and not isinstance(value.type, Handle):
            require_usual_copy(cls)
            held = fields.attributes_of(cx, value).items()
            return objects.made_of(cx, cls, {name: self.of(part, (site, name)) for name, part in held})
        if cls is defaultdict:
            factory = cx.reader.read(getattr, value.thing, "default_factory").thing
        value = as_table(cx, value) if cls is deque else opened(cx, value)
        kind = value.type
        if isinstance(kind, Group) and kind.cls is not list:
            require_usual_copy(kind.cls) if is_value_class(kind.cls) else None
            return group([self.of(part, (site, at)) for at, part in enumerate(value.members())], kind.cls)
        if not isinstance(kind, Group | View) or kind.cls not in (*MUTABLE_COLLECTIONS, tuple, frozenset):
            is_marker = owner_of(cls, "__eq__") is object and isinstance(kind, Known)
            raise (Unsafe if is_marker else Unsupported)(f"a copy of {kind} is not compiled")
        has_rows = isinstance(kind, View) and not kind.field and any(map(self.copies, item_types(cx, kind)))
        if has_rows and SHARED_ROWS in cx.parameters.quirks and self.mark:
            raise Unsafe("a table that holds one list twice is copied; make each row a list of its own")
        made = Scratch(cx.facts.items_at((site, "copy")), defaultdict if factory else kind.cls, factory)
        return self._owned(self._filled(scratch.new_list(cx, made), value))

    def _filled(self, copy: Value, source: Value) -> Value:
        cx, site, kind = self.cx, self.cx.site, copy.type
        assert isinstance(kind, Scratch)
        add = partial(tables.insert if scratch.is_keyed(kind.cls) else sequences.push, cx, copy)
        if kind.cls in MAPPINGS:
            source = Value(replace(source.type, cls=ITEMS), source.parts)  # type: ignore[type-var]
        sequences.each(
            cx,
            sequences.any_order(cx, source),
            lambda item: add(self.of(item, (site, "item", str(item.type)))),
        )
        return copy


def _is_code(thing: Any) -> bool:
    return isinstance(thing, type) or type(thing).__name__ in (
        "function",
        "builtin_function_or_method",
        "Lambda",
    )
