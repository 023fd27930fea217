"""The objects inside a start state that is a `Record`. Its copies share them, so no move may change one."""

from collections import deque
from itertools import islice
from typing import Any

from statesearch.core.errors import RuleError
from statesearch.core.record import Record
from statesearch.core.snapshot import attributes
from statesearch.search.constants import Image, objects_in

_MOST_IN_A_FIELD, _MOST_ITEMS = 16, 200
_CHANGEABLE = (list, set, deque, bytearray)  # a record's own lists are frozen, and a dict is likely a cache


def _is_worth_watching(part: Any) -> bool:
    return len(part) <= _MOST_ITEMS if type(part) in _CHANGEABLE else bool(attributes(part))


class SharedParts:
    def __init__(self, start: Record) -> None:
        parts = (part for held in vars(start).values() for part in islice(objects_in(held), _MOST_IN_A_FIELD))
        self._images = list(map(Image, filter(_is_worth_watching, parts)))

    def require_unchanged(self) -> None:
        for image in filter(Image.has_changed, self._images):
            raise RuleError(
                f"a move changed a {type(image.thing).__name__} that all copies of the record share. Put a "
                "new one in its place, or make the state a dataclass, which is copied whole",
                kind="changed_parent",
            )
