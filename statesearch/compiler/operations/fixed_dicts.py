"""The dicts in a state whose keys name unlike things. They are held as objects, with a type for each key."""

from statesearch.compiler.lowering import fields, objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.operations import dicts
from statesearch.compiler.types.classes import FixedDict
from statesearch.compiler.types.facts import OWNERS
from statesearch.compiler.types.kinds import Instance
from statesearch.compiler.types.values import Value, known


def class_of(value: Value) -> type[FixedDict] | None:
    kind = value.type
    return kind.cls if isinstance(kind, Instance) and issubclass(kind.cls, FixedDict) else None


def made_of(cx: Context, values: dict[str, Value]) -> Value:
    """A new dict, which is a fixed one if the states have any with just these keys."""
    cls = next((cls for cls in cx.layout.mutables if getattr(cls, "names", None) == tuple(values)), None)
    return (
        objects.made_of(cx, cls, values)
        if cls and issubclass(cls, FixedDict)
        else dicts.make_dict(cx, **values)
    )


def changed(cx: Context, original: Value, /, **changes: Value) -> Value:
    """A copy, with other values for some keys."""
    return made_of(cx, fields.by_name(cx, original) | changes)


def as_dict(cx: Context, value: Value) -> Value:
    """For reading: a copy that is a dict like any other. Any other value as it is."""
    if not class_of(value):
        return value
    copy = dicts.new_dict(cx)
    for name, held in fields.by_name(cx, value).items():
        dicts.assign(cx, copy, known(name), held)
    cx.facts.learn(OWNERS)
    scratch.set_header_word(cx, copy, scratch.OWNER, scratch.FROZEN)
    return copy
