"""The methods of strings, written in the Python that compiles. Those that sort letters know only ASCII."""

from collections.abc import Iterator
from typing import Any

from statesearch.compiler.prelude.py_builtins import clamp, slice_range
from statesearch.compiler.refusals import Unsupported


def is_character(text: Any) -> Any:
    """Is it known, while compiling, to have one letter? The lowering supplies this."""


def ascii_code(character: str) -> int:
    if ord(character) > 127:
        raise Unsupported("a character is not ASCII; look it up in a set of characters instead")
    return ord(character)


def is_upper_letter(character: str) -> bool:
    return 65 <= ascii_code(character) <= 90


def is_lower_letter(character: str) -> bool:
    return 97 <= ascii_code(character) <= 122


def is_letter(character: str) -> bool:
    return 97 <= ascii_code(character) | 32 <= 122


def is_digit(character: str) -> bool:
    return 48 <= ascii_code(character) <= 57


def is_space(character: str) -> bool:
    return 9 <= ascii_code(character) <= 13 or 28 <= ord(character) <= 32


def is_all(test: Any, text: str) -> bool:
    return bool(test(text)) if is_character(text) else len(text) > 0 and all(map(test, text))


def isupper(text: str) -> bool:
    if is_character(text):
        return is_upper_letter(text)
    return not any(map(is_lower_letter, text)) and any(map(is_upper_letter, text))


def islower(text: str) -> bool:
    if is_character(text):
        return is_lower_letter(text)
    return not any(map(is_upper_letter, text)) and any(map(is_lower_letter, text))


def isalpha(text: str) -> bool:
    return is_all(is_letter, text)


def isdigit(text: str) -> bool:
    return is_all(is_digit, text)


def with_case_turned(test: Any, text: str) -> str:
    if is_character(text):
        return chr(ord(text) ^ 32 * test(text))
    return "".join(chr(ord(character) ^ 32 * test(character)) for character in text)


def upper(text: str) -> str:
    return with_case_turned(is_lower_letter, text)


def lower(text: str) -> str:
    return with_case_turned(is_upper_letter, text)


def stepped(text: str, start: Any, stop: Any, step: Any) -> Iterator[str]:
    for position in slice_range(len(text), start, stop, step):
        yield text[position]


def places(text: str, part: str, start: Any, end: Any) -> range:
    """Where `part` could start."""
    first = 0 if start is None else max(start + len(text), 0) if start < 0 else start
    return range(first, clamp(end, len(text), 0, len(text), len(text)) - len(part) + 1)


def is_at(text: str, part: str, position: int) -> bool:
    return (text[position] if is_character(part) else text[position : position + len(part)]) == part


def first_at(text: str, part: str, positions: Any) -> Any:
    for position in positions:
        if is_at(text, part, position):
            return position
    return -1


def find(text: str, part: str, start: Any = None, end: Any = None) -> Any:
    return first_at(text, part, places(text, part, start, end))


def rfind(text: str, part: str, start: Any = None, end: Any = None) -> Any:
    return first_at(text, part, reversed(places(text, part, start, end)))


def found(position: int) -> int:
    if position < 0:
        raise ValueError
    return position


def index(text: str, part: str, start: Any = None, end: Any = None) -> int:
    return found(find(text, part, start, end))


def occurrences(text: str, part: str, start: Any = None, end: Any = None) -> Iterator[int]:
    free = 0
    for position in places(text, part, start, end):
        if position >= free and is_at(text, part, position):
            free = position + len(part)
            yield position


def count(text: str, part: str, start: Any = None, end: Any = None) -> int:
    return sum(1 for _ in occurrences(text, part, start, end))


def has_affix(text: str, affixes: Any, start: Any, end: Any, which: int) -> bool:
    for affix in affixes if isinstance(affixes, tuple) else (affixes,):
        positions = places(text, "" + affix, start, end)
        if positions and is_at(text, affix, positions[which]):
            return True
    return False


def startswith(text: str, prefix: Any, start: Any = None, end: Any = None) -> bool:
    return has_affix(text, prefix, start, end, 0)


def endswith(text: str, suffix: Any, start: Any = None, end: Any = None) -> bool:
    return has_affix(text, suffix, start, end, -1)


def pieces(text: str, separator: str, most: int) -> Iterator[str]:
    begin = 0
    for position in occurrences(text, separator):
        if most == 0:
            break
        yield text[begin:position]
        begin, most = position + len(separator), most - 1
    yield text[begin:]


def replace(text: str, old: str, new: str, count: int = -1, /) -> str:
    return ("" + new).join(pieces(text, "" + old, count | 0))


def words(text: str, most: int) -> Iterator[str]:
    while text := lstrip(text):
        end = 0
        while end < len(text) and (most == 0 or not is_space(text[end])):
            end += 1
        yield text[:end]
        text, most = text[end:], most - 1


def split(text: str, sep: Any = None, maxsplit: int = -1) -> list[str]:
    if sep is None:
        return list(words(text, maxsplit | 0))
    if not "" + sep:
        raise ValueError
    return list(pieces(text, sep, maxsplit | 0))


def parted(text: str, separator: str, position: int, otherwise: Any) -> Any:
    if not "" + separator:
        raise ValueError
    return (text[:position], separator, text[position + len(separator) :]) if position >= 0 else otherwise


def partition(text: str, separator: str) -> Any:
    return parted(text, separator, find(text, separator), (text, "", ""))


def stripped_count(letters: Any, characters: Any) -> int:
    characters, taken = None if characters is None else "" + characters, 0
    for character in letters:
        if not (is_space(character) if characters is None else character in characters):
            break
        taken += 1
    return taken


def lstrip(text: str, characters: Any = None) -> str:
    return text[stripped_count(text, characters) :]


def rstrip(text: str, characters: Any = None) -> str:
    return text[: len(text) - stripped_count(reversed(text), characters)]


def strip(text: str, characters: Any = None) -> str:
    return rstrip(lstrip(text, characters), characters)


def repeated(text: str, times: int) -> str:
    return "".join(text for _ in range(times if text else 0))


def ljust(text: str, width: int, fill: str = " ") -> str:
    return text + repeated(chr(ord(fill)), width - len(text) | 0)


def rjust(text: str, width: int, fill: str = " ") -> str:
    return repeated(chr(ord(fill)), width - len(text) | 0) + text


def zfill(text: str, width: int) -> str:
    signs = int(startswith(text, ("+", "-")))
    return text[:signs] + rjust(text[signs:], width - signs, "0")


def translated(character: str, table: Any) -> Any:
    new = table.get(ord(character), character)
    return "" if new is None else chr(new) if isinstance(new, int) else new


def translate(text: str, table: Any) -> str:
    return "".join(translated(character, table) for character in text)


def digits(number: int, base: int) -> str:
    found, rest = [abs(number) % base], abs(number) // base
    while rest:
        found.append(rest % base)
        rest //= base
    return "-"[: number < 0] + "".join(chr(48 + digit) for digit in reversed(found))


def padded(text: str, width: int, with_zeros: bool) -> str:
    return zfill(text, width) if with_zeros else rjust(text, width)


def binary(number: int) -> str:
    return "-"[: number < 0] + "0b" + digits(abs(number), 2)


def parsed(text: str, base: int = 10) -> int:
    """`int`, for plain digits after at most a minus sign."""
    signs, number = int(not is_character(text) and text[:1] == "-"), 0
    if not 2 <= base <= 10:
        raise Unsupported("`int` is compiled for the bases from 2 to 10")
    if len(text) == signs:
        raise ValueError
    for character in text if is_character(text) else text[signs:]:
        if "a" <= character <= "z" and base == 10:
            raise ValueError
        if not 0 <= ord(character) - 48 < base:
            raise Unsupported("`int` reads more than digits and a minus sign; strip the rest first")
        number = number * base + ord(character) - 48
    return -number if signs else number


METHODS: dict[str, Any] = {
    function.__name__: function
    for function in (
        *(count, endswith, find, index, isalpha, isdigit, islower, isupper, ljust, lower, lstrip, partition),
        *(replace, rfind, rjust, rstrip, split, startswith, strip, translate, upper, zfill),
    )
} | {"isdecimal": isdigit, "isnumeric": isdigit}
