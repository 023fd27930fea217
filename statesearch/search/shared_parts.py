"""The objects inside a start state that is a `Record`. Its copies share them, so no move may change one."""

from collections import deque
from collections.abc import Iterable
from itertools import islice

from statesearch.core.errors import RuleError
from statesearch.core.record import Record
from statesearch.search.constants import Image, objects_in

_MOST_IN_A_FIELD = 16
_CHANGEABLE = (list, set, deque, bytearray)  # a record's own lists are frozen, and a dict is likely a cache


class SharedParts:
    def __init__(self, start: Record) -> None:
        fields: Iterable[object] = vars(start).values()
        parts = (part for field in fields for part in islice(objects_in(field), _MOST_IN_A_FIELD))
        self._images = [
            image for image in map(Image, parts) if image.named or type(image.thing) in _CHANGEABLE
        ]

    def require_unchanged(self) -> None:
        for image in filter(Image.has_changed, self._images):
            raise RuleError(
                f"a move changed a {type(image.thing).__name__} that all copies of the record share. Put a "
                "new one in its place, or make the state a dataclass, which is copied whole",
                kind="changed_parent",
            )
