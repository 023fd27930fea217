"""Objects of ordinary classes. Each has a header like a list's, and then a place for each attribute.

An attribute has one type for its whole class. In place of a length, the header has a bit for each attribute
that is set. Most classes set them all in `__init__`, and their bits are not looked at anywhere else.
"""

from collections.abc import Hashable

from statesearch.compiler.ir.operands import FALSE, TRUE, Operand
from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import fit_item
from statesearch.compiler.lowering.scratch import LENGTH, MARK, OWNER, header_word, set_header_word
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.facts import MARKS, OWNERS
from statesearch.compiler.types.kinds import Instance, Items, bytes_of
from statesearch.compiler.types.values import Value

_SET, _HEADER = LENGTH, scratch.CHANGES
_MOST_ATTRIBUTES = 62


def _class_of(value: Value) -> type:
    assert isinstance(value.type, Instance)
    return value.type.cls


def places(cx: Context, cls: type) -> dict[str, Items]:
    """The pass is repeated if the class turns out to have more."""
    return cx.facts.attributes_of(cls)


def _offset(cx: Context, cls: type, name: str | None) -> int:
    offset = _HEADER
    for earlier, items in cx.facts.attributes.setdefault(cls, {}).items():
        if earlier == name:
            break
        offset += bytes_of(*kind.words) if (kind := cx.facts.item_type(items)) else 0
    return offset


def _place(cx: Context, value: Value, name: str) -> tuple[Operand, str]:
    """An attribute's address, and its zone, which no write to another attribute or to a list can touch."""
    offset = _offset(cx, _class_of(value), name)
    return cx.code.at(value.word, offset), f"attribute {offset}"


def _size(cx: Context, cls: type) -> int:
    places(cx, cls)
    return _offset(cx, cls, None)


def _lacks_some(cls: type) -> Hashable:
    return "an object may lack an attribute", cls


def is_complete(cx: Context, cls: type) -> bool:
    return not cx.facts.holds(_lacks_some(cls))


def _bit(cx: Context, cls: type, name: str) -> int:
    return 1 << list(cx.facts.attributes[cls]).index(name)


def new(cx: Context, cls: type) -> Value:
    value = Value(Instance(cls), (cx.allocate("scratch", _size(cx, cls)),))
    set_header_word(cx, value, _SET, 0)
    reset(cx, value)
    return value


def reset(cx: Context, value: Value) -> None:
    """For a new object or list: nobody owns it, and it has no mark."""
    for flag, offset in ((OWNERS, OWNER), (MARKS, MARK)):
        if cx.facts.holds(flag):
            set_header_word(cx, value, offset, 0)


def duplicate(cx: Context, value: Value) -> Value:
    """A shallow copy of an object or a container, by its bytes."""
    if isinstance(value.type, Instance):
        copy = Value(value.type, (cx.allocate("scratch", size := _size(cx, value.type.cls)),))
        cx.code.copy(copy.word, value.word, size)
    else:
        copy = scratch.duplicate(cx, value)
    reset(cx, copy)
    return copy


def finish(cx: Context, value: Value) -> None:
    """At the end of its constructor."""
    if is_complete(cx, cls := _class_of(value)):
        has_all = cx.code.compare("eq", header_word(cx, value, _SET), (1 << len(places(cx, cls))) - 1)
        cx.check(has_all, "an object lacks an attribute", _lacks_some(cls))


def made_of(cx: Context, cls: type, values: dict[str, Value]) -> Value:
    """A new object with just these attributes."""
    fitted = {name: _fitted(cx, cls, name, value) for name, value in values.items()}
    result = new(cx, cls)
    for name, value in fitted.items():
        scratch.write_words(cx, value, *_place(cx, result, name))
    set_header_word(cx, result, _SET, sum(_bit(cx, cls, name) for name in values))
    if len(values) < len(places(cx, cls)):
        cx.facts.learn(_lacks_some(cls))
    return result


def has(cx: Context, value: Value, name: str) -> Operand:
    if name not in places(cx, cls := _class_of(value)):
        return FALSE
    if is_complete(cx, cls) and not cx.constructors:
        return TRUE
    return cx.code.compare("ne", cx.code.op("and", header_word(cx, value, _SET), _bit(cx, cls, name)), 0)


def get(cx: Context, value: Value, name: str) -> Value:
    cx.check(has(cx, value, name), f"there is no attribute `{name}`", raises=AttributeError)
    kind = cx.facts.item_type(places(cx, _class_of(value))[name])
    assert kind
    return scratch.read_words(cx, kind, *_place(cx, value, name))


def _fitted(cx: Context, cls: type, name: str, value: Value) -> Value:
    known = cx.facts.attributes.setdefault(cls, {})
    if len(known) >= _MOST_ATTRIBUTES and name not in known:
        raise Unsupported(f"a {cls.__name__} has more than {_MOST_ATTRIBUTES} attributes")
    value = fit_item(cx, items := known.get(name) or Items(), value)
    if name not in known:
        cx.facts.add_attribute(cls, name, items)
    return value


def put(cx: Context, target: Value, name: str, value: Value) -> None:
    """Store with no checks."""
    cls = _class_of(target)
    if name not in cx.facts.attributes.get(cls, ()) and not cx.constructors:
        cx.facts.learn(_lacks_some(cls))
    value = _fitted(cx, cls, name, value)
    cx.facts.item_type(cx.facts.attributes[cls][name])
    scratch.write_words(cx, value, *_place(cx, target, name))
    if cx.constructors or not is_complete(cx, cls):
        set_header_word(
            cx, target, _SET, cx.code.op("or", header_word(cx, target, _SET), _bit(cx, cls, name))
        )
