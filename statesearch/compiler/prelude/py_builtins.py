"""The built-in functions. Those at the top have no body: the lowering has them."""

import math
import sys
from collections.abc import Iterator
from typing import Any

from statesearch.compiler.refusals import Unsupported

COMPENSATED_SUM = sys.version_info >= (3, 12)


def empty_like(items: Any) -> Any:
    """A new sequence of the same class, which `put` and `resize` may fill even if it is a tuple."""


def put(items: Any, index: int, item: Any) -> None:
    """Store an item with no copy and no checks."""


def fill(items: Any, source: Any, start: int) -> None:
    """`put` at each position the item that is `start` further on in another sequence."""


def resize(items: Any, count: int, like: Any = None) -> None:
    """Set a list's length. `like` is a sequence whose items it is about to get."""


def drop_first(items: Any) -> None:
    """Remove the first item in constant time."""


def cannot_resize() -> None:
    """Stop, and have records hold their lists by reference from now on."""


def as_a_record_takes(value: Any) -> Any:
    """With copies of its lists and records."""


def freeze(value: Any) -> None:
    """Make any later change to it a fault."""


def any_order(items: Any) -> Any:
    """A set's members, for a use that their order cannot affect; anything else as it is."""


def in_fixed_order(items: Any) -> Any:
    """A list whose order is known to owe nothing to that of a set."""


def is_iterator(items: Any) -> Any:
    """Known while compiling, as is the next."""


def is_float(number: Any) -> Any:
    """Is this number held as a float, or as two?"""


def is_exactly_float(number: Any) -> Any:
    """Is its class sure to be `float`?"""


def item_at(items: Any, position: int) -> Any:
    """The item that a loop would meet at a valid position, even in a dict."""


def matches(a: Any, b: Any) -> Any:
    """`==`, as a container asks it of its items."""


def require_ordered(key: Any) -> None:
    """Stop unless every way to sort such keys gives the same order."""


def int_power(base: int, exponent: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def float_divmod(x: float, y: float, rest: float) -> tuple[float, float]:
    quotient = (x - rest) / y
    if rest and (y < 0) != (rest < 0):
        rest += y
        quotient -= 1.0
    whole = float(math.floor(quotient)) if abs(quotient) < 2.0**53 else quotient
    return whole + 1.0 if quotient - whole > 0.5 else whole, rest


def divide(a: Any, b: Any) -> Any:
    return a // b, a % b


def total(items: Any, /, start: Any = 0) -> Any:
    if COMPENSATED_SUM:
        return compensated_total(items, start)
    for item in items:
        start = start + item
    return start


def rounding_loss(a: Any, b: Any) -> float:
    rounded = a + b
    if not math.isfinite(rounded):
        return 0.0
    return float((a - rounded) + b if abs(a) >= abs(b) else (b - rounded) + a)


def compensated_total(items: Any, start: Any) -> Any:
    """Python makes up for rounding while it adds a `float` to a `float`. Where an int, a complex number or
    one of NumPy's takes part, that depends on its version, so such rounding must not show in the sum."""
    lost = doubt = 0.0
    has_float = is_exactly_float(start)
    for item in items:
        if is_float(start) or is_float(item):
            loss = rounding_loss(start.real, item.real)
            if has_float and is_exactly_float(item):
                lost += loss
            else:
                doubt += abs(loss) + abs(rounding_loss(start.imag, item.imag))
        has_float = has_float or is_exactly_float(item)
        start = start + item
    if is_float(start) and (lost or doubt):
        if doubt and (start.imag or start + (lost + doubt) != start + (lost - doubt)):
            raise Unsupported(
                "`sum` rounds floats and other numbers that are mixed; convert them with `float`"
            )
        return start + lost
    return start


def any_true(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_true(items: Any) -> bool:
    return not any_true(not item for item in items)


def first(items: Any, *default: Any) -> Any:
    for item in items:
        return item
    if default:
        return default[0]
    raise StopIteration


def extreme(items: Any, largest: bool, key: Any, default: Any) -> Any:
    """`default` is a tuple of one value, or of none."""
    found = False
    best: Any
    best_rank: Any
    for item in items:
        rank = item if key is None else key(item)
        if not found or (rank > best_rank if largest else rank < best_rank):  # noqa: F821
            found, best, best_rank = True, item, rank
    if found:
        return best
    if default:
        return default[0]
    raise ValueError


def mapped(function: Any, rows: Any) -> Iterator[Any]:
    for arguments in rows:
        yield function(*arguments)


def filtered(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


def zip_generator(before: Any, items: Any, after: Any, strict: bool) -> Iterator[Any]:
    """`zip(*before, items, *after)`, which like Python's asks the generator for no more than it needs."""
    taken = 0
    if not before or all_true(len(other) for other in before) or strict:
        for item in items:
            if any_true(len(other) <= taken for other in before + after):
                if strict:
                    raise ValueError
                return
            yield items_at(before, taken) + (item,) + items_at(after, taken)  # noqa: RUF005
            taken += 1
            if not strict and any_true(len(other) <= taken for other in before):
                return
    if strict and any_true(len(other) > taken for other in before + after):
        raise ValueError


def items_at(sequences: Any, position: int) -> Any:
    return (item_at(sequences[0], position),) + items_at(sequences[1:], position) if sequences else ()  # noqa: RUF005


def transposed(rows: Any, strict: bool = False) -> Iterator[Any]:
    """`zip(*rows)`, for a list of the rows."""
    column = 0
    while rows and all_true(column < len(row) for row in rows):
        yield tuple(item_at(row, column) for row in rows)
        column += 1
    if strict and any_true(column < len(row) for row in rows):
        raise ValueError


def flags_in(members: Any, flags: Any) -> Any:
    return [member for member in members if member in flags]


def contains(items: Any, wanted: Any) -> bool:
    return any_true(matches(item, wanted) for item in items)


def count(items: Any, wanted: Any) -> int:
    found = 0
    for item in items:
        found += matches(item, wanted)
    return found


def clamp(index: Any, length: int, low: int, high: int, default: int) -> Any:
    """An end of a slice."""
    if index is None:
        return default
    return max(index + length, low) if index < 0 else min(index, high)


def slice_range(length: int, start: Any, stop: Any, step: Any) -> range:
    if step is None:
        return range(clamp(start, length, 0, length, 0), clamp(stop, length, 0, length, length))
    if step > 0:
        return range(clamp(start, length, 0, length, 0), clamp(stop, length, 0, length, length), step)
    last = length - 1
    return range(clamp(start, length, -1, last, last), clamp(stop, length, -1, last, -1), step)


def slice_of_range(numbers: range, stride: int, start: Any, stop: Any, step: Any) -> range:
    positions = slice_range(len(numbers), start, stop, step)
    begin = numbers[positions[0]] if positions else 0
    stride *= 1 if step is None else step
    return range(begin, begin + stride * len(positions), stride)


def index(items: Any, wanted: Any, start: Any = None, stop: Any = None) -> int:
    for position in slice_range(len(items), start, stop, None):
        if matches(items[position], wanted):
            return position
    raise ValueError


def equal(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all_true(matches(a[position], b[position]) for position in range(len(a)))


def first_difference(a: Any, b: Any) -> int:
    """-1 if one sequence starts with the other."""
    for position in range(min(len(a), len(b))):
        if not matches(a[position], b[position]):
            return position
    return -1
