"""The limits, as the Python engine enforces them: nothing can interrupt a rule, so it pays as it goes.

Every value that rules can reach is within the limits, so one more sum or product is cheap to make and check.
What could leap past them (a power, a shift, a repetition) is checked first. Lists can be shared and changed,
so their full size is measured whenever an operation looks inside them.
"""

import math
from collections.abc import Callable, Collection
from itertools import islice
from time import thread_time
from types import GeneratorType, NoneType
from typing import Any, NoReturn

from statesearch.core.errors import RuleError, brief
from statesearch.core.problem import DEAD_END
from statesearch.core.record import Record, freeze
from statesearch.core.values import show
from statesearch.language import sets
from statesearch.language.limits import (
    ITEMS_A_STEP,
    MAX_BITS,
    MAX_ENTRIES,
    MAX_ITEMS,
    MAX_LABEL,
    MAX_NESTING,
    MAX_SETUP_MEGABYTES,
    MAX_SETUP_SECONDS,
    MAX_SETUP_STEPS,
    MAX_STEPS,
    MAX_TEXT,
)
from statesearch.language.syntax import text_fault
from statesearch.language.texts import TEXT_METHODS, length_after

_NUMBERS = frozenset({int, bool, float})
_SCALARS = _NUMBERS | {NoneType, str, type(DEAD_END)}
_LAZY = frozenset({GeneratorType, zip, enumerate, reversed, type(reversed([])), type(reversed(range(0)))})
_SEQUENCES = (list, tuple, str)
_TOO_LARGE = f"this number is past the limit of {MAX_BITS:,} bits"
_TOO_LONG = f"this list is past the limit of {MAX_ITEMS:,} items"
_LARGEST = 1 << MAX_BITS
_SHIFTED_A_STEP = 200  # moving a list's items along is far cheaper than reading them
_SCANNED_A_STEP = 4000  # at worst a lookup passes every slot of a set, and a search restarts at every letter


def _refuse_write(*_: object, **__: object) -> NoReturn:
    raise RuleError("params, constants and mappings cannot be changed; make it a field, or change a copy")


class FixedList(list[Any]):
    """A list in a param or a constant, which every state shares."""

    __slots__ = ()
    __setitem__ = __iadd__ = __imul__ = _refuse_write
    append = extend = insert = pop = remove = clear = sort = reverse = _refuse_write

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)


class FixedMapping(dict[Any, Any]):
    __slots__ = ()
    __setitem__ = __or__ = __ior__ = pop = clear = copy = _refuse_write

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


class Meter:
    """The steps that are left to one call of a rule."""

    __slots__ = ("left", "limit")

    def __init__(self, limit: int = MAX_STEPS) -> None:
        self.left = self.limit = limit

    def step(self, steps: int) -> bool:
        self.left -= steps
        if self.left < 0:
            raise RuleError(f"the rules ran past the limit of {self.limit:,} steps; is this loop endless?")
        return True

    def read(self, value: Any) -> Any:
        """Pay for looking at everything in a value."""
        kind = type(value)
        if kind in _SCALARS:
            if kind is str and len(value) > ITEMS_A_STEP:
                self.step(len(value) // ITEMS_A_STEP)
            return value
        items, level = 0, [value]
        for _ in range(MAX_NESTING):
            inner: list[Any] = []
            for whole in level:
                parts = [*whole, *whole.values()] if isinstance(whole, dict) else whole
                items += len(parts)
                if type(whole) is frozenset:
                    self.step(len(whole) ** 2 // _SCANNED_A_STEP)
                kinds = set(map(type, parts)) if items <= MAX_ITEMS else set()
                if str in kinds:
                    texts = parts if len(kinds) == 1 else [part for part in parts if type(part) is str]
                    items += max(0, sum(map(len, texts)) - len(texts))
                if items > MAX_ITEMS:
                    raise RuleError(f"{_TOO_LONG}, counting the lists and text inside it")
                if not kinds <= _SCALARS:
                    inner += [part for part in parts if type(part) not in _SCALARS]
            self.step(len(level))
            if not inner:
                self.step(items // ITEMS_A_STEP)
                return value
            level = inner
        raise RuleError(f"this list is nested deeper than the limit of {MAX_NESTING} levels")

    def made(self, value: Any) -> Any:
        """Check the result of an operation, and pay for its length."""
        kind = type(value)
        if kind is int:
            if value.bit_length() > MAX_BITS:
                raise RuleError(_TOO_LARGE)
        elif isinstance(value, _SEQUENCES):
            self._fits(value, len(value))
        return value

    def _fits(self, sequence: Any, length: int) -> None:
        if type(sequence) is str and length > MAX_TEXT:
            raise RuleError(f"this text is past the limit of {MAX_TEXT:,} characters")
        if length > MAX_ITEMS:
            raise RuleError(_TOO_LONG)
        self.step(max(0, length) // ITEMS_A_STEP)

    def among(self, container: Any) -> Any:
        """The right side of `in`."""
        if type(container) is frozenset:
            self.step(1 + len(container) // _SCANNED_A_STEP)
            return container
        return container if isinstance(container, dict) else self.read(container)

    def set_of(self, items: Any = ()) -> frozenset[Any]:
        items = self._whole(items)
        if not isinstance(items, Collection):
            raise RuleError(f"set takes a list or the like, not {_kind(items)}; a set of one item is {{x}}")
        self.step(len(items))
        return sets.set_from(items)

    def in_order(self, items: Any) -> Any:
        return sets.sort(self.read(items), self.step) if type(items) is frozenset else items

    def combine(self, left: Any, symbol: str, right: Any) -> Any:
        """An operator that numbers and sets share."""
        if type(left) is not frozenset and type(right) is not frozenset:
            return self.made(left - right) if symbol == "-" else sets.OPERATORS[symbol](left, right)
        if type(left) is not type(right):
            other = _kind(right if type(left) is frozenset else left)
            raise RuleError(f"{symbol} needs a set on both sides, not {other}; write {{x}} or set(...)")
        if symbol != "|":  # a union is read below, and holds both sides
            self.read(min(left, right, key=len) if symbol == "&" else left)
        result = sets.OPERATORS[symbol](left, right)
        if symbol in "|^":
            sets.check_merged(self.read(result))
        return result

    def text_of(self, value: Any) -> str:
        if type(value) not in _SCALARS:
            raise RuleError(f"str takes a number or text, not {_kind(value)}; join the items with .join()")
        text = str(value)
        self._fits(text, len(text))
        return text

    def add_to(self, left: Any, right: Any) -> Any:
        if isinstance(left, list):
            self.method(left, "extend", right)
            return left
        return self.made(left + right)

    def times(self, left: Any, right: Any) -> Any:
        if type(left) not in _NUMBERS or type(right) not in _NUMBERS:
            for sequence, count in ((left, right), (right, left)):
                if isinstance(sequence, _SEQUENCES) and isinstance(count, int):
                    self._fits(sequence, len(sequence) * count)
                    return sequence * count
        return self.made(left * right)

    def times_by(self, left: Any, right: Any) -> Any:
        if isinstance(left, list):
            left[:] = self.read(self.times(left, right))
            return left
        return self.times(left, right)

    def power(self, base: Any, exponent: Any) -> Any:
        whole = isinstance(base, int) and isinstance(exponent, int)
        if whole and exponent > 0 and (base.bit_length() - 1) * exponent > MAX_BITS:
            raise RuleError(_TOO_LARGE)
        if isinstance(result := base**exponent, complex):
            raise RuleError("a negative number has no fractional power")
        return self.made(result)

    def shift(self, number: Any, places: Any) -> Any:
        if number and isinstance(places, int) and places > MAX_BITS:
            raise RuleError(_TOO_LARGE)
        return self.made(number << places)

    def modulo(self, left: Any, right: Any) -> Any:
        if type(left) is str:
            raise RuleError("% does not format text in rules")
        return left % right

    def span(self, *ends: int) -> range:
        numbers = range(*ends)
        if numbers[MAX_ITEMS:]:
            raise RuleError(f"this range is past the limit of {MAX_ITEMS:,} items")
        return numbers

    def mapping(self, pairs: list[tuple[Any, Any]]) -> FixedMapping:
        if len(pairs) > MAX_ENTRIES:
            raise RuleError(f"this mapping is past the limit of {MAX_ENTRIES:,} entries")
        sets.check_keys([key for key, _ in self.read(pairs)])
        return FixedMapping(pairs)

    def _whole(self, value: Any) -> Any:
        if type(value) not in _LAZY:
            return self.read(value)
        items, size = list[Any](), 0
        while size <= MAX_ITEMS and (chunk := list(islice(value, 64))):  # `zip` makes whole rows at a time
            items += chunk
            size += len(chunk) * (1 + len(chunk[0]) if type(chunk[0]) is tuple and type(value) is zip else 1)
            self.step(1)
        return self.read(items) if size <= MAX_ITEMS else self._fits(items, size)

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """A function that reads all of its arguments."""
        if function is sum and not _NUMBERS.issuperset(map(type, arguments[1:])):
            raise RuleError("sum adds numbers only")
        return self.made(function(*map(self._whole, arguments), **keywords))

    def scan(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """A function that walks along its arguments, but must not run a generator further than it needs."""
        for argument in arguments:
            if function is reversed and isinstance(argument, dict):
                raise RuleError("a mapping cannot be reversed")
            if isinstance(argument, list | tuple | str | range | dict | frozenset):
                self.step(len(argument) // ITEMS_A_STEP)
        try:
            return function(*arguments, **keywords)
        except StopIteration:
            raise RuleError("next found nothing; give it a default as its second argument") from None

    def search(self, function: Callable[..., Any], board: Any, kinds: Any) -> Any:
        if type(kinds) is not str:
            raise RuleError(f"{function.__name__} takes characters of the legend as text, such as 'ab'")
        self.step(sum(map(len, self.read(board))) // 2)
        if frozenset in (type(board), *map(type, board)):
            raise RuleError("the board and its rows cannot be sets")
        return function(board, kinds)

    def method(self, owner: Any, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        if not hasattr(owner, name):
            advice = type(owner) is frozenset and sets.ADVICE_ON.get(name)
            raise RuleError(f"{_kind(owner)} has no method .{name}(){f'; write {advice}' if advice else ''}")
        if name in TEXT_METHODS:
            return self._text_method(owner, name, list(map(self._whole, arguments)))
        if name in ("count", "index", "remove", "sort", "items", "keys", "values"):
            self.read(owner)
        elif name in ("copy", "reverse"):
            self.made(owner)
        elif name in ("insert", "pop") and arguments:
            self.step(len(owner) // _SHIFTED_A_STEP)
        result = getattr(owner, name)(*map(self._whole, arguments), **keywords)
        if isinstance(owner, list) and len(owner) > MAX_ITEMS:
            raise RuleError(_TOO_LONG)
        return list(result) if name in ("items", "keys", "values") else result

    def _text_method(self, text: str, name: str, arguments: list[Any]) -> Any:
        sought = max((len(argument) for argument in arguments[:1] if type(argument) is str), default=0)
        self.step(1 + len(text) // ITEMS_A_STEP + len(text) * sought // _SCANNED_A_STEP)
        self._fits(text, length_after(text, name, arguments))
        return self.made(getattr(text, name)(*arguments))

    def fixed(self, value: Any) -> Any:
        """A read-only copy, for a param or a constant."""
        if isinstance(value, dict):
            return self.mapping([(self.fixed(key), self.fixed(item)) for key, item in value.items()])
        if isinstance(value, list | tuple | range):
            self.step(len(value))
            return (tuple if isinstance(value, tuple) else FixedList)(map(self.fixed, value))
        if isinstance(value, set | frozenset):
            return self.set_of(list(map(self.fixed, value)))
        if isinstance(value, str) and not value.isprintable() and (fault := text_fault(value)):
            raise RuleError(fault)
        return self.made(value)

    def keep(self, state: Record) -> Record:
        """Pay for a new state, and freeze it."""
        self.step(ITEMS_A_STEP)
        for value in vars(state).values():
            if type(value) is not int:
                self.read(value)
        try:
            freeze(state)
        except TypeError:
            raise RuleError(
                "a field holds numbers, text, tuples and sets of them, or lists whose items are all alike; "
                "{} is a mapping, and the empty set is set()"
            ) from None
        return state

    def words(self, *parts: Any) -> str:
        """A move's label."""
        return "".join([part if type(part) is str else self.shown(part) for part in parts])[:MAX_LABEL]

    def shown(self, value: Any) -> str:
        if type(value) in _SCALARS:
            return show(value)[:MAX_LABEL]
        return self._joined(self.read(value))[:MAX_LABEL]

    def _joined(self, items: Collection[Any]) -> str:
        """Like `str`, but it sorts sets, and stops once there is enough for a label."""
        text, is_set = "", isinstance(items, frozenset)
        for item in sets.sort(items, self.step) if is_set else items:
            text += ", " * bool(text) + (show(item) if type(item) in _SCALARS else self._joined(item))
            if len(text) > MAX_LABEL:
                break
        return f"{{{text}}}" if is_set else f"({text})" if isinstance(items, tuple) else f"[{text}]"


class SetUpMeter(Meter):
    """Steps say little of memory, as one can make many large numbers. So this looks at the process too."""

    __slots__ = ("_ends", "_next_look")

    def __init__(self) -> None:
        super().__init__(MAX_SETUP_STEPS)
        self._next_look, self._ends = self.left - 5000, (0, 0.0)

    def step(self, steps: int) -> bool:
        super().step(steps)
        if self.left < self._next_look:
            import psutil

            self._next_look, held, now = self.left - 1000, psutil.Process().memory_info().rss, thread_time()
            if not self._ends[0]:
                self._ends = held + (MAX_SETUP_MEGABYTES << 20), now + MAX_SETUP_SECONDS
            if held > self._ends[0]:
                raise RuleError(f"setting up the rules is past the limit of {MAX_SETUP_MEGABYTES} MB")
            if now > self._ends[1]:
                raise RuleError(f"setting up the rules is past the limit of {MAX_SETUP_SECONDS} seconds")
        return True


def _kind(value: Any) -> str:
    kinds = {list: "a list", tuple: "a tuple", dict: "a mapping", str: "text", range: "a range"}
    kinds[frozenset] = "a set"
    return next((words for kind, words in kinds.items() if isinstance(value, kind)), None) or brief(value)


def checked_value(value: Any, minimizing: bool) -> Any:
    """A move's value or a final value, checked here so that the error has a place."""
    if type(value) not in _NUMBERS or not abs(value) < _LARGEST:
        raise RuleError(f"a value must be a finite number, not {_kind(value)}")
    if value < 0 and minimizing:
        raise RuleError(f"this is {value}, but costs are never negative; for scores use `sense: maximize`")
    return value


def checked_bound(bound: Any, key: str) -> Any:
    if bound is not DEAD_END and (type(bound) not in _NUMBERS or math.isnan(bound)):
        raise RuleError(f"the {key} must be a number or DEAD_END, not {_kind(bound)}")
    return bound


def checked_condition(value: Any) -> Any:
    """A list of comparisons is true whatever they say, and a forgotten `return` is false for ever."""
    if type(value) not in _NUMBERS and (value or value is None):
        raise RuleError(f"this must be true or false, not {_kind(value)}")
    return value


def short_range(start: int, stop: int, step: int) -> range:
    """`range` for compiled rules. When it fails, Python runs the state again and names the limit."""
    if (stop - start) // step > MAX_ITEMS:
        raise RuleError("this range is too long")
    return range(start, stop, step)
