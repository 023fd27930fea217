"""States as flat bytes. The shape comes from a sample of states, and its widths grow with need."""

from collections.abc import Callable, Sequence
from typing import Any

from statesearch.compiler.data.describing import (
    fixed_sizes,
)
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.data.storage import (
    make_struct,
)
from statesearch.compiler.data.storage_chooser import StorageChooser
from statesearch.compiler.data.universes import universe_for
from statesearch.compiler.machine import Room
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import (
    INT_FLAGS,
    INT_SUBCLASSES,
    NAMED_AS_PLAIN,
    NUMPY,
    RECORD_METHODS,
    has_identity,
    overrides,
    owner_of,
)
from statesearch.compiler.types.kinds import (
    INTS,
    MIXED,
    Maybe,
)
from statesearch.core.record import Record, freeze
from statesearch.core.snapshot import ATOMS, held_by

SMALL_RECORD = Room.capacity
_SOME = 200


class Plain(Record):
    """Holds a state that is not a record."""

    state: Any


def _require_usual(cls: type[Record]) -> None:
    for name in RECORD_METHODS:
        if owner_of(cls, name) is not owner_of(Record, name):
            raise Unsupported(f"{cls.__name__} has its own `{name}`; leave that to Record")
    for name in cls._fields:
        if hasattr(type(getattr(cls, name, None)), "__set__"):
            raise Unsupported(f"{cls.__name__} has a property in place of its field `{name}`; rename one")
    if overrides(type(cls), "__call__"):
        raise Unsupported(f"the metaclass of {cls.__name__} has its own `__call__`; use the usual one")


def _holds_records(value: Any, is_inside: bool = False) -> bool:
    """Is there a record inside this one?"""
    if isinstance(value, list | tuple) or (isinstance(value, Record) and not is_inside):
        items = vars(value).values() if isinstance(value, Record) else value
        return not ATOMS.issuperset(map(type, items)) and any(_holds_records(item, True) for item in items)
    return isinstance(value, Record)


class Layout(StorageChooser):
    def __init__(
        self,
        states: Sequence[Any],
        parameters: Parameters,
        exact: bool,
        outliers: int = 0,
        like: "Layout | None" = None,
        is_constant: Callable[[Any], bool] = lambda thing: has_identity(type(thing)),
    ) -> None:
        """If `exact`, code for a small state is made for its very size, so that it can stay in registers.

        `outliers` says how often the search has met a state that was unlike the sample.
        """
        is_plain = not isinstance(states[0], Record) or any(map(_holds_records, states[:_SOME]))
        super().__init__(parameters, is_plain, outliers, like, is_constant)
        self.exact = exact
        self.captured: Callable[[Any], Any] = lambda state: state
        """What `unpack` makes of a state."""
        self.cls: type[Record] = Plain if self.is_plain else type(states[0])
        self._states = states if self.is_plain else [state for state in states if type(state) is self.cls]
        self.some_states = self._states[:5]
        self._built_for: object = None
        _require_usual(self.cls)
        self._build()
        self._universes = {kind: universe_for(seen, outliers) for kind, seen in self._members.items()}
        parameters.universes.update({k: dict.fromkeys(u or (), True) for k, u in self._universes.items()})
        self._built_for = None if self._universes or exact else self._settings()
        self.rebuild()

    def _settings(self) -> object:
        return dict(self.widened), set(self.unnamed), self.parameters.notation

    def rebuild(self) -> None:
        while self._built_for != (settings := self._settings()):
            self._built_for = settings
            self._build()
            if self.exact and self.size <= SMALL_RECORD:
                with fixed_sizes(self.parameters):
                    self._build()

    @property
    def is_small(self) -> bool:
        """Is it small, and the code made for this very size?"""
        return self.padded.operand.value is not None

    @property
    def keeps_classes(self) -> bool:
        """Does each value come back as it was, and not as an equal one of another class?"""
        widened = (
            (key, kind.inner if isinstance(kind, Maybe) else kind) for key, kind in self.widened.items()
        )
        is_mixed = any(
            self.initial_types.get(key) not in (None, kind, *INTS[1:]) or kind == MIXED
            for key, kind in widened
        )
        quirks = self.parameters.quirks & {INT_FLAGS, INT_SUBCLASSES, NAMED_AS_PLAIN, NUMPY}
        return not (is_mixed or quirks or MIXED in self.initial_types.values())

    def _build(self) -> None:
        members = []
        for name in self.cls._fields:
            self._place = "the state" if self.is_plain else f"the field `{name}`"
            values = self._states if self.is_plain else [getattr(state, name) for state in self._states]
            members.append(self._describe(values, ("state", name), 0, alone=True))
        self.struct = make_struct(members, self.cls, "state", self.parameters)
        self.size = self.struct.size.value
        self.padded = self.parameters.size("padded state", max(8, -(-self.size // 8) * 8))

    def pack(self, state: Any) -> bytes:
        state = held_by(state)
        packed = self.struct.members[0].pack([state]) if self.is_plain else self.struct.pack([state])
        return packed.ljust(self.padded.value, b"\0")

    def unpack(self, data: bytes) -> Any:
        if self.is_plain:
            return self.captured(self.struct.members[0].unpack(data))
        state: Record = self.struct.unpack(data)
        freeze(state)
        return state
