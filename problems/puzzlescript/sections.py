"""A game's text as the lines of its sections, without comments."""

import re
from typing import NamedTuple

from statesearch import InputError

SECTIONS = ("prelude", "objects", "legend", "sounds", "collisionlayers", "rules", "winconditions", "levels")
MAX_CHARACTERS = 4_000_000
_FREE_TEXT = {
    "prelude": re.compile(r"\s*(title|author|homepage)\b", re.IGNORECASE),
    "rules": re.compile(r"[^(]*->[^(]*?(?<![^\s\]>])message(?!\S)", re.IGNORECASE),
    "levels": re.compile(r"\s*message(?!\w)", re.IGNORECASE),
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
    name, depth = "prelude", 0
    for number, raw in enumerate(text.split("\n"), 1):
        if len(raw) > _LONGEST_LINE:
            raise InputError(f"this line is past the limit of {_LONGEST_LINE:,} characters", number)
        kept, depth = _without_comments(raw, depth, _FREE_TEXT.get(name))
        line = Line(number, kept.strip())
        if (word := line.text.lower()) in SECTIONS[1:] and name != "levels":
            if SECTIONS.index(word) <= SECTIONS.index(name):
                raise line.error(f"the section {word.upper()} must come once, before {name.upper()}")
            name, sections[word] = word, []
        elif not raw.strip() or line.text.strip("=)" if name == "rules" else "="):
            sections[name].append(line)
    for wanted in "objects", "collisionlayers", "levels":
        if wanted not in sections:
            cause = ", perhaps since a comment is never closed" if depth else ""
            raise InputError(
                f"a PuzzleScript game needs the section {wanted.upper()}, which is missing{cause}"
            )
    return {section: sections.get(section, []) for section in SECTIONS}


def _without_comments(line: str, depth: int, free_text: re.Pattern[str] | None) -> tuple[str, int]:
    """Comments are in round brackets, and nest."""
    kept = ""
    for piece in re.split(r"([()])", line):
        if not depth and piece == "(" and free_text and free_text.match(kept):
            kept += piece
        elif piece == "(" or (depth and piece == ")"):
            depth += 1 if piece == "(" else -1
            kept += " " * (depth == 0 and free_text is not _FREE_TEXT["levels"])
        elif not depth:
            kept += piece
    return kept, depth
