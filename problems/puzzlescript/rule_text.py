"""A line of RULES as it is written."""

import re
from itertools import pairwise
from typing import NamedTuple

from statesearch_problems.puzzlescript.names import Meaning, Names
from statesearch_problems.puzzlescript.sections import Line

DIRECTIONS = ("up", "down", "left", "right")
RELATIVE = ("^", "v", "<", ">", "parallel", "perpendicular")
EITHER = {
    "horizontal": ("left", "right"),
    "vertical": ("up", "down"),
    "orthogonal": DIRECTIONS,
    "moving": (*DIRECTIONS, "action"),
}
COMMANDS = ("again", "cancel", "checkpoint", "restart", "win")
_MODIFIERS = frozenset((*DIRECTIONS, *RELATIVE, *EITHER, "action", "stationary", "no"))
_MOST_ELLIPSES, _MOST_TOKENS = 2, 2000


class Item(NamedTuple):
    modifier: str
    """A movement, `stationary`, `no`, or empty."""
    meaning: Meaning
    name: str


Cell = tuple[Item, ...] | None
"""None is an ellipsis."""
Side = tuple[tuple[Cell, ...], ...]


class WrittenRule(NamedTuple):
    line: Line
    joins_group: bool
    directions: tuple[str, ...]
    is_late: bool
    is_rigid: bool
    before: Side
    after: Side
    """Empty if it has only commands."""
    commands: frozenset[str]


def read_rule(line: Line, names: Names) -> WrittenRule:
    text = line.text.lower()
    tokens = re.sub(r"\[|\]|\||->|^\+", r" \g<0> ", text).split()
    tokens = (
        tokens[: tokens.index("message")]
        if "message" in tokens and "message" not in names.meanings
        else tokens
    )
    if len(tokens) > _MOST_TOKENS:
        raise line.error(f"this rule is past the limit of {_MOST_TOKENS:,} words and signs")
    if chance := {"random", "randomdir"}.intersection(tokens):
        raise line.error(f"`{min(chance)}` uses chance, so no list of moves is sure to win")
    if tokens.count("->") != 1 or "[" not in tokens[: tokens.index("->")]:
        raise line.error("a rule needs a pattern in [ ], and then one `->`")
    arrow = tokens.index("->")
    before, outside = _read_side(tokens[:arrow], line, names)
    after, commands = _read_side(tokens[arrow + 1 :], line, names)
    directions: list[str] = []
    for at, word in enumerate(outside):
        if word in DIRECTIONS or (word in EITHER and word != "moving"):
            directions += EITHER.get(word, [word])
        elif word not in ("late", "rigid", "...") and (word, at) != ("+", 0):
            raise line.error(f"a rule may begin with `+`, `late`, `rigid` or a direction, not {word[:60]!r}")
    for word in (w for w in commands if not _is_command(w) and w not in (*DIRECTIONS, *EITHER, "...")):
        raise line.error(f"unexpected {word[:60]!r}; objects go inside [ ], and commands after the last `]`")
    if not (after or commands or "message" in text):
        raise line.error("there is nothing after `->`")
    _check_shapes(before, after, line)
    is_late, is_rigid = "late" in outside, "rigid" in outside
    items = (item for side in (before, after) for row in side for cell in row for item in cell or ())
    if is_late and (is_rigid or any(item.modifier not in ("", "no", "stationary") for item in items)):
        raise line.error("a `late` rule comes after all movement, so it cannot have any, nor be `rigid`")
    known = frozenset(commands).intersection(COMMANDS)
    return WrittenRule(
        line, "+" in outside, tuple(directions) or DIRECTIONS, is_late, is_rigid, before, after, known
    )


def _is_command(word: str) -> bool:
    return word in COMMANDS or bool(re.fullmatch(r"sfx\d+", word))


def _read_side(tokens: list[str], line: Line, names: Names) -> tuple[Side, list[str]]:
    """Its patterns, and the words outside them."""
    rows, outside, inside = [], [], None
    for token in tokens:
        if token == "[" and inside is None:
            inside = [list[str]()]
        elif token == "[" or (token in "]|" and inside is None):
            raise line.error(f"unexpected `{token}`; the square brackets do not match")
        elif inside is None:
            outside.append(token)
        elif token == "]":
            rows.append(tuple(_read_cell(words, line, names) for words in inside))
            inside = None
        elif token == "|":
            inside.append([])
        elif _is_command(token) and token not in names.meanings:
            outside.append(token)
        else:
            inside[-1].append(token)
    if inside not in (None, [[]]):
        raise line.error("a `[` is never closed" + ", before `message`" * ("message" in line.text.lower()))
    return tuple(rows), outside


def _read_cell(words: list[str], line: Line, names: Names) -> Cell:
    if "..." in words:
        if len(words) > 1:
            raise line.error("`...` must be alone in its cell")
        return None
    items, modifier = list[Item](), ""
    for word in words:
        if word in _MODIFIERS and not modifier:
            modifier = word
        elif word in _MODIFIERS:
            raise line.error(f"an object can have only one of `{modifier}` and `{word}`")
        elif (meaning := names.meaning(word, line)).kind == "property":
            items, modifier = [*items, Item(modifier, meaning, word)], ""
        elif modifier == "no" and meaning.kind == "aggregate":
            raise line.error(f"{word!r} is made with `and`, so it cannot follow `no`")
        else:
            items += [Item(modifier, Meaning("object", (n,)), names.objects[n].name) for n in meaning.objects]
            modifier = ""
    if modifier:
        raise line.error(f"`{modifier}` needs an object after it")
    return tuple(items)


def _check_shapes(before: Side, after: Side, line: Line) -> None:
    shapes = [[[cell is None for cell in row] for row in side] for side in (before, after)]
    if after and shapes[0] != shapes[1]:
        raise line.error(
            "both sides of `->` must have as many patterns, as many cells, and `...` in the same places"
        )
    for gaps in shapes[0]:
        if gaps[0] or gaps[-1] or any(a and b for a, b in pairwise(gaps)) or sum(gaps) > _MOST_ELLIPSES:
            raise line.error("a pattern may have `...` twice at most, each time between two cells")
