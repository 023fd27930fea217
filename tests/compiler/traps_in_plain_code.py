"""More rules like those of `traps`, about containers, text, enums, caches and NumPy. `state.n` is 1."""

import enum
import functools
import itertools
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy


class Span(NamedTuple):
    start: int

    def union(self, *others):
        return self.start + len(others)


def same_method_named_union(state):
    return Span(state.n).union(*[(n, n + 1) for n in state.offset])


def safe_list_changed_under_zip_longest(state):
    numbers, total = list(state.offset), 0
    for number, _ in itertools.zip_longest(numbers, "a"):
        numbers[-1] += 10
        total += number
    return total


def safe_list_changed_under_groupby(state):
    numbers, total = [state.n, 2, 3, 4], 0
    for number, _ in itertools.groupby(numbers):
        numbers[-1] = 50
        total += number
    return total


def same_groupby_fills_another_list(state):
    lengths = []
    for _, run in itertools.groupby([state.n, 1, 2]):
        lengths.append(len(list(run)))
    return lengths[0] * 10 + lengths[1]


def safe_list_or_set_changed_in_its_loop(state):
    numbers, total = [state.n, 2], 0
    for number in numbers if state.n else {state.n}:
        numbers[-1] = 50
        total += number
    return total


def fails_set_or_list_changed_in_its_loop(state):
    numbers = {state.n}
    for number in numbers if state.n else [state.n]:
        numbers.add(number + 1)
    return 2


def fails_dict_changed_in_its_last_reversed_round(state):
    ages = {state.n: 1}
    for key in reversed(ages):
        ages[key + 1] = 2
    return 2


def safe_small_cache_forgets(state):
    calls = 0

    @functools.lru_cache(maxsize=1)
    def noted(n):
        nonlocal calls
        calls += 1
        return n

    return noted(state.n) + noted(2) + noted(state.n) + 10 * calls


def same_cache_with_room(state):
    @functools.lru_cache(maxsize=9)
    def ways(n):
        return 1 if n < 2 else ways(n - 1) + ways(n - 2)

    return ways(state.n + 6)


@functools.cache
def kind_of(number):
    return 5 if isinstance(number, float) else 7


@functools.lru_cache(typed=True)
def kind_of_second(_, number):
    return 5 if isinstance(number, float) else 7


def same_cache_tells_an_int_from_a_float(state):
    return kind_of(state.n) * 10 + kind_of(state.n / 1)


def same_typed_cache(state):
    return kind_of_second(0, state.n) * 10 + kind_of_second(0, state.n / 1)


def same_local_cache_tells_an_int_from_a_float(state):
    @functools.cache
    def kind(number):
        return 5 if isinstance(number, float) else 7

    return kind(state.n) * 10 + kind(state.n / 1)


class Doors(enum.IntFlag):
    NORTH = 1
    EAST = 2
    SOUTH = 4


def safe_flag_and_int_inverted(state):
    return int(~(Doors.EAST | state.n))


def safe_flag_or_int_inverted(state):
    return int(~(Doors.EAST if state.n else 0))


def safe_member_or_int_is_an_enum(state):
    return 5 + isinstance(Doors.EAST if state.n else 0, enum.Enum)


@dataclass
class Parcel:
    weight: int

    def __post_init__(self):
        self.price = 2 * self.weight


PARCELS, ERASING = [Parcel(1), Parcel(2)], defaultdict(lambda: None, {97: "a"})
WHOLE = numpy.array([70, 2**62, -1])


def safe_attribute_that_is_no_field(state):
    return getattr(PARCELS[state.n], "price", 9)


def safe_translate_by_a_defaultdict(state):
    return 5 + len("abc"[: state.n + 2].translate(ERASING))


def safe_numpy_shift_is_not_wide(state):
    return 5 + int((1 << WHOLE[state.n - 1]) % 7)


def safe_numpy_product_wraps(state):
    return 5 + int((WHOLE[state.n] << 2) % 7)


def safe_largest_of_one_spread_list(state):
    return max(*[list(state.offset)] * state.n)


def safe_counter_less_a_dict(state):
    counts = Counter(state.offset)
    counts -= {4: 1}
    return 5 + len(counts)


def same_wide_division(state):
    wide = state.n << 100
    return wide % 9973 + wide // 7 % 11 + (wide | 1 << 300) % (1 << 110) % (state.n + 96)


def same_digits_beside_a_sort(state):
    return ord(str(sorted(state.offset, reverse=True)[0])[0])


def same_conjugate_of_an_int(state):
    return (state.n + 4).conjugate()


def safe_split_from_the_right(state):
    first, last = "baaab a "[state.n - 1 :].rsplit("aa", 1)
    return 100 * len(first) + 10 * len(last) + len(" a b c "[state.n - 1 :].rsplit(maxsplit=1)[0])


def same_sequence_pattern_beside_numpy(state):
    match int(WHOLE[state.n - 1]), 2:
        case [first, second]:
            return first + second


IN_ORDER = OrderedDict(a=1, b=2)


def safe_ordered_dict_copied_and_turned(state):
    turned = IN_ORDER.copy()
    turned["a"] = turned.pop("a") * state.n
    return 5 + (turned == IN_ORDER)


def safe_cycle(state):
    return sum(itertools.islice(itertools.cycle(state.offset), 5))


def same_record_replaced(state):
    twin = replace(state, n=7)
    twin.offset[0] = 1
    return twin.n + 10 * state.offset[0]


FAILING = {
    "find a tuple": lambda state: "ab"[state.n :].find(("b",)),
    "count a list": lambda state: "ab"[state.n :].count(["b"]),
    "find from a float": lambda state: "ab"[state.n :].find("b", 0.0),
    "strip a list": lambda state: len("ab"[state.n :].strip(["b"])),
    "set joined with a list": lambda state: len({state.n} | [2]),
    "largest of one spread int": lambda state: max(*[2] * state.n),
    "dict of a long row": lambda state: len(dict([(state.n, 2, 3)])),
    "unhashable key of an empty dict": lambda state: {}.get([state.n], 2),
    "list in a frozenset": lambda state: [state.n] in frozenset({state.n}),
    "join of ints": lambda state: len("".join([state.n])),
    "complex as an index": lambda state: state.offset[state.n + 0j],
}
