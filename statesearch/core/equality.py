"""What a class's own `__eq__` compares, as far as its code shows."""

import dis

from statesearch.core.annotations import per_class

_KEEP_ALL_APART = {"isinstance", "type", "__class__", "NotImplemented", "tuple", "list", "map"}


@per_class
def names_compared(kind: type, held: tuple[str, ...]) -> frozenset[str] | None:
    """The attributes that its `__eq__` compares. None if it computes with them, and so may lose something."""
    names, waiting = set[str](), [getattr(kind.__eq__, "__code__", None)]
    for code in waiting:
        steps = [step.opname for step in dis.get_instructions(code)] if code else ["BINARY"]
        if any(step.startswith("BINARY") for step in steps):
            return None
        assert code
        waiting += [inner for inner in code.co_consts if isinstance(inner, type(code))]
        for name in set(code.co_names) - _KEEP_ALL_APART - names - {cls.__name__ for cls in kind.__mro__}:
            names |= {name, *(held if name in ("vars", "__dict__") else ())}
            if name not in (*held, "vars", "__dict__"):  # it may be a method that lists them
                member = getattr(kind, name, None)
                waiting.append(getattr(getattr(member, "fget", member), "__code__", None))
    return frozenset(names).intersection(held)
