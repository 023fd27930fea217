"""The colours that a game can name. Every `color_palette` is drawn in these, after Arne Jansson's."""

import re

from statesearch_problems.puzzlescript.sections import Line

_NAMED = {
    "black": "#000000",
    "white": "#ffffff",
    "lightgrey": "#cccccc",
    "grey": "#9d9d9d",
    "darkgrey": "#697175",
    "red": "#be2633",
    "darkred": "#732930",
    "lightred": "#e06f8b",
    "brown": "#a46422",
    "darkbrown": "#493c2b",
    "lightbrown": "#eeb62f",
    "orange": "#eb8931",
    "yellow": "#f7e26b",
    "green": "#44891a",
    "darkgreen": "#2f484e",
    "lightgreen": "#a3ce27",
    "blue": "#1d57f7",
    "lightblue": "#b2dcef",
    "darkblue": "#1b2632",
    "purple": "#342a97",
    "pink": "#de65e2",
    "transparent": "",
}
_NAME = "|".join(_NAMED).replace("grey", "gr[ae]y")


def colour_of(word: str, line: Line) -> str:
    """As `#rrggbb`, or empty if it is transparent."""
    if (name := word.replace("gray", "grey")) in _NAMED:
        return _NAMED[name]
    if not re.fullmatch(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", word):
        raise line.error(f"expected a colour, such as `red` or `#be2633`, not {word[:60]!r}")
    digits = "".join(2 * digit for digit in word[1:]) if len(word) < 6 else word[1:]
    return "" if digits[6:] == "00" else f"#{digits[:6]}"


def colours_in(line: Line) -> list[str]:
    """They need no spaces between them."""
    colour = rf"#(?:[0-9a-f]{{3}}){{1,2}}(?=(?:{_NAME}))|{_NAME}|#?[^\s#]+|#"
    return [colour_of(word, line) for word in re.findall(colour, line.text.lower())]
