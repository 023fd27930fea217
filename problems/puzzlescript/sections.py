"""A game's text as the lines of its sections, without comments."""

import re
from typing import NamedTuple

from statesearch import InputError

SECTIONS = ("prelude", "objects", "legend", "sounds", "collisionlayers", "rules", "winconditions", "levels")
MAX_CHARACTERS = 4_000_000
_MESSAGES = {
    "rules": re.compile(r"[^(]*->[^(]*?(?<![^\s\]>])message(?!\S)", re.IGNORECASE),
    "levels": re.compile(r"\s*message", re.IGNORECASE),
}
"""After these, the rest of a line is for people, and its brackets open no comment."""
_LONGEST_LINE = 10_000


class Line(NamedTuple):
    number: int
    text: str
    """Empty for a blank line."""

    def error(self, message: str) -> InputError:
        return InputError(message, self.number)


def sections_of(text: str) -> dict[str, list[Line]]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the game is past the limit of {MAX_CHARACTERS:,} characters")
    sections: dict[str, list[Line]] = {"prelude": []}
    name, depth, opened = "prelude", 0, 0
    for number, raw in enumerate(text.split("\n"), 1):
        if len(raw) > _LONGEST_LINE:
            raise InputError(f"this line is past the limit of {_LONGEST_LINE:,} characters", number)
        opened = opened if depth else number
        kept, depth = _without_comments(raw, depth, name)
        line = Line(number, kept.strip())
        # A comment alone is no blank line to PuzzleScript, unless a space follows it.
        is_blank = not (line.text or depth or raw.rstrip("\r").endswith(")"))
        if (word := line.text.lower()) in SECTIONS[1:] and name != "levels":
            if SECTIONS.index(word) <= SECTIONS.index(name):
                raise line.error(f"the section {word.upper()} must come once, before {name.upper()}")
            name, sections[word] = word, []
        elif is_blank or line.text.strip("="):
            sections[name].append(line)
    for wanted in "objects", "collisionlayers", "levels":
        if wanted not in sections:
            if depth:
                raise InputError("this comment is never closed", opened)
            raise InputError(f"a PuzzleScript game needs the section {wanted.upper()}, which is missing")
    return {section: sections.get(section, []) for section in SECTIONS}


def _without_comments(line: str, depth: int, section: str) -> tuple[str, int]:
    """Comments are in round brackets, and nest. In most sections, one ends whatever it interrupts."""
    kept, is_cut, message = "", False, _MESSAGES.get(section)
    for piece in re.split(r"([()])", line):
        if piece == "(":
            if message and not (depth or is_cut) and message.match(kept):
                break
            depth += 1
            is_cut = bool(kept.strip()) and section not in ("objects", "legend", "collisionlayers")
        elif piece == ")" and (depth or section != "levels" or not kept.strip()):
            depth, kept = max(0, depth - 1), kept + " "
        elif not (depth or is_cut):
            kept += piece
    return kept, depth
