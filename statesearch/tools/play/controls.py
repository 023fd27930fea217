"""Which arrow or cell stands for a move. Where the problem does not say, it is read from the move's label."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.gesture import Gesture, Place
from statesearch.core.places import users_code
from statesearch.core.problem import Problem
from statesearch.core.snapshot import unwrapped

_WORDS = {
    "up": ("up", "north", "↑", "위", "위로"),
    "down": ("down", "south", "↓", "아래", "아래로"),
    "left": ("left", "west", "←", "왼쪽", "왼쪽으로"),
    "right": ("right", "east", "→", "오른쪽", "오른쪽으로"),
}
_BY_WORD = {word: direction for direction, words in _WORDS.items() for word in words}
ARROWS = {direction: words[2] for direction, words in _WORDS.items()}
_ALPHABETS = [dict(zip(letters, _WORDS, strict=True)) for letters in ("udlr", "nswe")]


@lru_cache(maxsize=4096)
def _named_direction(label: str) -> str | None:
    """A label that names two, such as `up-left`, has none. Nor has `a → b`, whose arrow is not a word."""
    words = re.findall(r"\w+", label[:200].casefold()) or [label.strip()]
    named = {_BY_WORD[word] for word in words if word in _BY_WORD}
    return named.pop() if len(named) == 1 else None


def directions_of(labels: Sequence[str]) -> list[str | None]:
    """For the moves of one state. Letters count only if they are all of U, D, L, R or all of N, S, W, E."""
    for alphabet in _ALPHABETS:
        if all(label.casefold() in alphabet for label in labels):
            return [alphabet[label.casefold()] for label in labels]
    return list(map(_named_direction, labels))


def steering(keys: Sequence[str | None]) -> list[str | None]:
    """The same keys, unless two moves share one: then keys cannot steer here."""
    named = list(filter(None, keys))
    return list(keys) if len(set(named)) == len(named) else [None] * len(keys)


def place_of(label: str) -> Place | None:
    """The first `(row, column)` that a label names."""
    found = re.search(r"\((\d{1,4}), ?(\d{1,4})\)", label[:200])
    return (int(found[1]), int(found[2])) if found else None


def about(problem: Problem[Any]) -> str:
    with users_code():
        return str(problem.about() if callable(problem.about) else problem.about)


def gesture_of(problem: Problem[Any], state: Any, action: Any) -> Gesture | None:
    """What the problem says, with tuples for its cells."""
    if not callable(problem.gesture):
        return None
    with users_code():
        if (given := problem.gesture(unwrapped(state), action)) is None:
            return None
        if not isinstance(given, Gesture) or given.key not in (None, "action", *ARROWS):
            raise RuleError(
                f"`gesture` must give a Gesture with a direction, 'action' or no key, not {brief(given)}"
            )
        return Gesture(given.key, *(tuple((int(r), int(c)) for r, c in cells) for cells in given[1:]))


def keys_of(gestures: Sequence[Gesture | None], labels: Sequence[str]) -> list[str | None]:
    guesses = directions_of(labels) if None in gestures else labels
    return [
        guess if gesture is None else gesture.key for gesture, guess in zip(gestures, guesses, strict=True)
    ]
