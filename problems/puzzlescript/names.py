"""The objects of a game, their layers, and the names that its legend gives to several of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise
from typing import Literal, NamedTuple

from statesearch import InputError
from statesearch_problems.puzzlescript.colours import colours_in
from statesearch_problems.puzzlescript.sections import Line

MAX_OBJECTS, MAX_LAYERS, MAX_NAMES = 1000, 250, 5000
SPRITE_SIZE = 5


@dataclass
class Object:
    name: str
    line: Line
    colours: list[str] = field(default_factory=list)
    """Each is `#rrggbb`, or empty if it is transparent."""
    sprite: list[str] = field(default_factory=list)
    layer: int = -1


class Meaning(NamedTuple):
    """A *property* is any of its objects, and an *aggregate* is all of them."""

    kind: Literal["object", "property", "aggregate"]
    objects: tuple[int, ...]


def suggestion(word: str, known: Iterable[str]) -> str:
    near = get_close_matches(word[:60], known, n=1)
    return f"; did you mean {near[0]!r}?" if near else ""


def _takes(thing: Object, row: str, previous: Line) -> bool:
    """After a whole sprite or a blank line, a few digits are the next object's name."""
    return len(row) >= SPRITE_SIZE or (len(thing.sprite) < SPRITE_SIZE and bool(previous.text))


class Names:
    def __init__(self, objects: list[Line], legend: list[Line], layers: list[Line]) -> None:
        self.objects: list[Object] = []
        self.meanings: dict[str, Meaning] = {}
        self.layers: list[list[int]] = []
        self._read_objects(objects)
        for line in filter(lambda line: line.text, legend):
            self._read_entry(line)
        for line in filter(lambda line: line.text, layers):
            self._read_layer(line)
        for number, thing in enumerate(self.objects):
            if thing.layer < 0:
                raise thing.line.error(f"the object {thing.name} is in no layer of COLLISIONLAYERS")
            self.layers[thing.layer].append(number)
        for wanted in "background", "player":
            if wanted not in self.meanings:
                raise InputError(f"the game has no object, or name in its legend, called {wanted.title()}")

    def meaning(self, name: str, line: Line) -> Meaning:
        if name not in self.meanings:
            hint = suggestion(name, self.meanings)
            raise line.error(f"{name[:60]!r} is not in OBJECTS, nor earlier in LEGEND{hint}")
        return self.meanings[name]

    def layer_of(self, meaning: Meaning) -> int | None:
        """None if its objects are in several."""
        layers = {self.objects[number].layer for number in meaning.objects}
        return layers.pop() if len(layers) == 1 else None

    def _define(self, name: str, meaning: Meaning, line: Line) -> None:
        if self.meanings.setdefault(name, meaning) != meaning:
            raise line.error(f"the name {name[:60]!r} is defined twice")
        if len(self.meanings) > MAX_NAMES:
            raise line.error(f"the game is past the limit of {MAX_NAMES:,} names")

    def _read_objects(self, lines: list[Line]) -> None:
        thing = None
        for previous, line in pairwise([Line(0, ""), *lines]):
            if not re.search(r"[\w.#]", line.text):
                thing = thing if thing and thing.colours and not line.text else None
            elif thing and not thing.colours:
                thing.colours = colours_in(line)
            elif (
                thing
                and re.fullmatch(r"[.\d\s]+", line.text, re.ASCII)
                and _takes(thing, line.text, previous)
            ):
                self._add_row(thing, line)
            else:
                thing = self._add_object(line)
        for thing in self.objects:
            if not thing.colours:
                raise thing.line.error(f"the object {thing.name} needs a line of colours under its name")
            thing.sprite += ["." * SPRITE_SIZE] * (-len(thing.sprite) % SPRITE_SIZE)

    def _add_object(self, line: Line) -> Object:
        name, *others = re.sub(r"^\w+", r"\g<0> ", line.text).split()
        if not re.fullmatch(r"\w+", name):
            raise line.error(f"expected an object's name, of letters and digits, not {name[:60]!r}")
        if len(self.objects) == MAX_OBJECTS:
            raise line.error(f"the game is past the limit of {MAX_OBJECTS:,} objects")
        for word in name, *others:
            self._define(word.lower(), Meaning("object", (len(self.objects),)), line)
        self.objects.append(Object(name, line))
        return self.objects[-1]

    def _add_row(self, thing: Object, line: Line) -> None:
        if len(thing.sprite) == SPRITE_SIZE:
            raise line.error(f"the sprite of {thing.name} has more than {SPRITE_SIZE} rows")
        row = "".join(line.text.split()).ljust(SPRITE_SIZE, ".")[:SPRITE_SIZE]
        if (highest := max(row)) != "." and int(highest) >= len(thing.colours):
            raise line.error(f"{thing.name} has no colour number {highest}; they count from 0")
        thing.sprite.append(row)

    def _read_entry(self, line: Line) -> None:
        entry = re.fullmatch(r"(\S[^\s=]*)\s*=\s*(.+)", line.text.lower())
        words = entry[2].split() if entry else []
        joints = set(words[1::2])
        if not entry or len(words) % 2 == 0 or joints not in (set(), {"or"}, {"and"}):
            raise line.error("expected `A = B`, `A = B or C` or `A = B and C`, without mixing `or` and `and`")
        parts = [self.meaning(word, line) for word in words[::2]]
        if not joints:
            return self._define(entry[1], parts[0], line)
        kind: Literal["property", "aggregate"] = "property" if "or" in joints else "aggregate"
        for word, part in zip(words[::2], parts, strict=True):
            if part.kind not in ("object", kind):
                raise line.error(f"{word!r} is made with the other of `and` and `or`, which cannot be mixed")
        objects = tuple(dict.fromkeys(number for part in parts for number in part.objects))
        return self._define(entry[1], Meaning(kind, objects), line)

    def _read_layer(self, line: Line) -> None:
        if len(self.layers) == MAX_LAYERS:
            raise line.error(f"the game is past the limit of {MAX_LAYERS} layers")
        for word in line.text.lower().replace(",", " ").split():
            if (meaning := self.meaning(word, line)).kind == "aggregate":
                raise line.error(f"{word!r} is made with `and`, so its objects cannot share a layer")
            for number in meaning.objects:
                self.objects[number].layer = len(self.layers)  # of several, the last counts
        self.layers.append([])
