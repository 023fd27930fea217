"""The files of the TSPTW benchmarks: a matrix and windows, or coordinates."""

import re
from itertools import chain
from math import dist, floor
from typing import Literal, NamedTuple

from statesearch import InputError, Source, Word

Rounding = Literal["none", "down", "nearest"]
MAX_PLACES = 500
MAX_TIME = 1e12
_NUMBER = re.compile(r"\+?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][+-]?\d{1,3})?")


class Timetable(NamedTuple):
    """Place 0 is the depot. A travel time includes the service at the place that is left."""

    travel: list[list[float]]
    opens: list[float]
    closes: list[float]


def read_places(source: Source, rounding: Rounding | None) -> Timetable:
    places = []
    for row in source.rows(7 * (MAX_PLACES + 9), f"{MAX_PLACES} places"):
        if row[0].text[0].isdigit() and len(row) > 2 and row[0].text != "999":  # which ends some files
            if len(row) != 7:
                raise row[0].error("a place is `number x y demand opens closes service`")
            places.append([int(time) if time.is_integer() else time for time in map(_time, row[1:])])
    if len(places) < 2:
        raise InputError("there must be a row for the depot, and one for each customer")
    apart = [[dist(a[:2], b[:2]) for b in places] for a in places]
    is_whole = all(length.is_integer() for row in apart for length in row)
    if not (rounding or is_whole):
        raise InputError("distances may be rounded or not; say with --set rounding=none, down or nearest")
    if is_whole or rounding != "none":
        apart = [[floor(length + 0.5 * (rounding == "nearest")) for length in row] for row in apart]
    travel = [[length + place[5] for length in row] for row, place in zip(apart, places, strict=True)]
    return Timetable(travel, [place[3] for place in places], [place[4] for place in places])


def read_timetable(source: Source) -> Timetable | Source:
    if "XCOORD" in source.text[:2000].upper():
        return source  # for `read_places`, once the rounding is known
    words = chain.from_iterable(source.rows(MAX_PLACES * (MAX_PLACES + 2) + 1, f"{MAX_PLACES} places"))
    if (first := next(words, None)) is None:
        raise InputError("the input is empty; it must start with the number of places")
    size, rest = first.integer("the number of places, with the depot,", 2, MAX_PLACES), list(words)
    if len(rest) != size * (size + 2):
        where = rest[size * (size + 2)] if len(rest) > size * (size + 2) else (rest or [first])[-1]
        raise where.error(
            f"{size} places need {size * size} travel times and {size} windows of two times each, "
            f"which is {size * (size + 2)} numbers, but there are {len(rest)}"
        )
    times = list(map(_time, rest))
    if all(time == int(time) for time in times):
        times = list(map(int, times))
    opens, closes = times[size * size :: 2], times[size * size + 1 :: 2]
    for place in range(size):
        if closes[place] < opens[place]:
            raise rest[size * size + 2 * place].error(f"the window of place {place} closes before it opens")
    return Timetable([times[start : start + size] for start in range(0, size * size, size)], opens, closes)


def _time(word: Word) -> float:
    if not _NUMBER.fullmatch(word.text) or float(word.text) > MAX_TIME:
        raise word.error(f"a time must be a number from 0 to {MAX_TIME:g}, not {word.text[:40]!r}")
    return float(word.text)
