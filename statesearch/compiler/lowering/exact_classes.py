"""Equal values can differ in class, as 1 and True do, or two named tuples. Neither passes for the other."""

from functools import partial

from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.loads import opened
from statesearch.compiler.lowering.unifying import Collection, item_types, options_of
from statesearch.compiler.types.classes import NAMED_AS_PLAIN
from statesearch.compiler.types.facts import DISGUISED_INTS
from statesearch.compiler.types.kinds import (
    BOOL,
    CHAR,
    INTS,
    MIXED,
    NARROW,
    NUMBERS,
    Either,
    Group,
    Known,
    Maybe,
    Member,
    Type,
)
from statesearch.compiler.types.values import Value


def _family(kind: Type) -> object:
    """Values of two families are never equal."""
    cls = (
        str if kind == CHAR else type(kind.thing) if isinstance(kind, Known) else getattr(kind, "cls", object)
    )
    if kind in (*NUMBERS, NARROW) or issubclass(cls, int | complex):
        return complex
    return next(
        (base for base in (str, tuple, frozenset) if issubclass(cls, base)), frozenset if cls is set else cls
    )


def keeps_class(cx: Context, held: Type, new: Type) -> bool:
    """If a value of type `new` is read back as an equal one of type `held`, is nothing false then said of it?

    A plain int or tuple says little: compiled code refuses to tell whether it is of a subclass.
    """
    if isinstance(held, Maybe | Either) or isinstance(new, Maybe | Either):
        return all(keeps_class(cx, a, b) for a in options_of(held) for b in options_of(new))
    if held == new or (family := _family(held)) is not _family(new):
        return True
    if family is str:
        return not (isinstance(held, Member) or isinstance(new, Member))
    if family is complex and not isinstance(held, Group):
        if new == BOOL or isinstance(new, Member):
            cx.facts.learn(DISGUISED_INTS)
        is_int = new in INTS or isinstance(new, Member)
        return (held == MIXED and (is_int or new in NUMBERS)) or (held in INTS[1:] and is_int)
    if family is complex and not isinstance(new, Group):
        return held.held == (MIXED, MIXED)
    new = opened(cx, Value(new)).type if isinstance(new, Known) else new
    if not (isinstance(held, Collection) and isinstance(new, Collection)):
        return isinstance(held, Known)  # which is equal only to itself
    if family is tuple and held.cls not in (tuple, new.cls):
        return False
    cx.parameters.quirks |= {NAMED_AS_PLAIN} if family is tuple and held.cls is not new.cls else set()
    if isinstance(held, Group) and isinstance(new, Group):
        return len(held.items) != len(new.items) or all(map(partial(keeps_class, cx), held.items, new.items))
    return all(keeps_class(cx, a, b) for a in item_types(cx, held) for b in item_types(cx, new))
