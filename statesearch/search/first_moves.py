"""A look at the first moves from a start state that can change, to learn how states have to be held."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from inspect import isgeneratorfunction
from itertools import islice
from random import Random
from time import perf_counter
from typing import Any

from statesearch.core.adapt import Adapted
from statesearch.core.errors import RuleError
from statesearch.core.problem import Problem
from statesearch.core.starts import starts_of, unrooted
from statesearch.search.capturing import Capturer, Move
from statesearch.search.constants import Image, objects_in
from statesearch.search.loops import Cancelled
from statesearch.search.watchdog import until_overdue

_RULES = ("transitions", "is_goal", "final_value", "bound", "guide", "canonical", "predecessors")
_EXPANSIONS, _MOST_MOVES = 12, 200
_SECONDS, _LONGEST = 0.01, 0.5
_SHALLOW = (
    "`transitions` changes a part of the state that its children share, so each move starts where the last "
    "one ended. Build each child from a `deepcopy`, or undo the change after the `yield`"
)
_NO_COPY = "every move from the start leads to the very same object. Yield each one, or make it a copy"


class FirstMoves:
    def __init__(
        self,
        problem: Problem[Any],
        start: Any,
        moves_of: Callable[[Any], Iterable[Move]],
        max_depth: int | None,
    ) -> None:
        goals = [problem._goal] if hasattr(problem, "_goal") else []
        # Several starts are states, and no constants, though the root's moves reach them by a name.
        own, starts = unrooted(problem), starts_of(problem, start)
        self.capturer = capturer = Capturer(
            [getattr(own, name) for name in _RULES if not (goals and name == "is_goal")]
        )
        self._moves_of, self._is_adapted = moves_of, isinstance(problem, Adapted)
        self._yields = isgeneratorfunction(getattr(own, "_expand", own.transitions))
        self._slip, self._met = "", dict[int, Any]()
        constants = capturer.constants
        for each in starts:
            constants.study(each)
        constants.is_thorough = True
        first, end = capturer.capture(start), perf_counter() + _LONGEST
        steps = _EXPANSIONS if max_depth is None else min(_EXPANSIONS, max_depth)
        with suppress(Cancelled, Exception):  # the search reports a fault, if it comes that far
            until_overdue(lambda: self._walk(first, steps), lambda: perf_counter() > end)
        constants.is_thorough = False
        if self._slip:
            raise RuleError(self._slip, kind="changed_parent")
        constants.anonymous = {
            id(part): part for part in objects_in(*starts, *goals) if id(part) not in self._met
        }

    def _walk(self, state: Any, steps: int) -> None:
        expand, random, end = (
            self.capturer.expanding(self._watched_moves),
            Random(0),
            perf_counter() + _SECONDS,
        )
        for step in range(steps):
            self._is_first = step == 0
            children = [move[1] for move in expand(state)]
            self._compare_with_copy(state, children, expand)
            self._met |= {id(part): part for part in objects_in(*(child.held for child in children))}
            if not children or perf_counter() > end:
                break
            state = random.choice(children)

    def _compare_with_copy(
        self, state: Any, children: list[Any], expand: Callable[[Any], list[Move]]
    ) -> None:
        """`in`, `==` and dicts can tell a constant from its copy too."""
        constants = self.capturer.constants
        has_constants = any(
            id(part) in constants.named and type(part) in constants.made for part in objects_in(state.held)
        )
        if has_constants and constants.are_like_their_copies:
            twin = self.capturer.capture(deepcopy(state.held))
            constants.are_like_their_copies = {move[1] for move in expand(twin)} == set(children)

    def _watched_moves(self, given: Any) -> Iterator[Move]:
        parent = {id(part): Image(part) for part in objects_in(given)}
        earlier: dict[int, Image] = {}
        children, is_shared, writes, had_changed = [], False, False, False
        for move in islice(self._moves_of(given), _MOST_MOVES):
            own = {id(part): Image(part) for part in objects_in(move[1])}
            changed = {key for key, image in earlier.items() if image.has_changed()}
            was_copied = any(
                image.is_mutable for key, image in earlier.items() if key not in parent and key not in own
            )
            is_shared |= had_changed and (was_copied or self._is_adapted) and not changed.isdisjoint(parent)
            had_changed = any(map(Image.has_changed, parent.values()))
            writes |= bool(changed) or had_changed
            earlier = own
            children.append(move[1])
            yield move
        stays_changed = any(map(Image.has_changed, parent.values()))
        is_undone = any(map(Image.has_changed, earlier.values()))
        if is_shared and stays_changed and not is_undone and len(children) < _MOST_MOVES:
            self._slip = _SHALLOW
        if (
            self._is_first
            and not self._yields  # or else each change would have been seen
            and len(children) > 1
            and not (writes or stays_changed)
            and all(child is given for child in children)
        ):
            self._slip = _NO_COPY
