"""Taking states apart for `dominance`."""

from collections.abc import Hashable
from numbers import Real
from operator import le
from typing import Any, NamedTuple

from statesearch.core.dominance import Dominance, FieldName
from statesearch.core.errors import RuleError, brief, suggest
from statesearch.search.contents import field_names

Amounts = tuple[float, ...]
"""The numbers in a state's resources, negated where more is better."""


def no_worse(ours: Amounts, theirs: Amounts) -> bool:
    return all(map(le, ours, theirs))


class _Shape(NamedTuple):
    names: tuple[str, ...]
    signs: dict[int, int]


class Resources:
    def __init__(self, dominance: Dominance, root: Any) -> None:
        self.dominance = dominance
        self._shapes: dict[tuple[type, int], _Shape] = {}
        self.split(root)

    def signs(self, state: Any) -> dict[int, int]:
        """By the position of each resource: 1 if less is better, or else -1."""
        return self._shape(state).signs

    def split(self, state: Any) -> tuple[Hashable, Amounts]:
        """A state's *core*, which is all but its amounts, and those."""
        names, signs = self._shape(state)
        is_tuple = isinstance(state, tuple)
        core, amounts = list(state) if is_tuple else [getattr(state, name) for name in names], list[float]()
        for position, sign in signs.items():
            try:
                core[position] = _take(core[position], sign, amounts)
            except ValueError:
                field = f"`{names[position]}`" if names else position
                raise _error(
                    f"the field {field} holds {brief(core[position])}, not a number or a tuple of numbers"
                ) from None
        core.append(None if is_tuple else type(state))
        return tuple(core), tuple(amounts)

    def _shape(self, state: Any) -> _Shape:
        key = type(state), len(state) if isinstance(state, tuple) else -1
        if key not in self._shapes:
            names, signs = field_names(type(state)), dict[int, int]()
            for sign, given in ((1, self.dominance.less), (-1, self.dominance.more)):
                for field in given:
                    if signs.setdefault(_position(field, state, names), sign) != sign:
                        raise _error(f"the field {brief(field)} is in both `less` and `more`")
            self._shapes[key] = _Shape(names, signs)
        return self._shapes[key]


def _take(value: Any, sign: int, amounts: list[float]) -> Hashable:
    """Add a resource's numbers to the amounts. Its shape stays in the core, as only like compares."""
    if isinstance(value, tuple | list):
        return tuple([_take(item, sign, amounts) for item in value])
    if (type(value) is not int and not isinstance(value, Real)) or value != value:
        raise ValueError
    amounts.append(sign * value)  # type: ignore[arg-type]
    return None


def _position(field: FieldName, state: Any, names: tuple[str, ...]) -> int:
    if not (names or isinstance(state, tuple)):
        raise _error(f"a state must be a tuple, a named tuple, a dataclass or a Record, not {brief(state)}")
    size = len(state) if isinstance(state, tuple) else len(names)
    if isinstance(field, int):
        if not -size <= field < size:
            raise _error(f"the state {brief(state)} has no position {field}")
        return field % size
    if field not in names:
        hint = suggest(field, names) if names else "; in a plain tuple, give its position"
        raise _error(f"the state has no field {brief(field)}{hint}")
    return names.index(field)


def _error(message: str) -> RuleError:
    return RuleError(f"`dominance`: {message}", kind="dominance")
