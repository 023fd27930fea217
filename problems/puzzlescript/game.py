"""A whole game: its switches, rules, win conditions and levels."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from statesearch import InputError
from statesearch_problems.puzzlescript.colours import colour_of
from statesearch_problems.puzzlescript.expansion import MAX_RULES, expanded
from statesearch_problems.puzzlescript.names import Meaning, Names, suggestion
from statesearch_problems.puzzlescript.planes import Rule, Test, rule_on_planes
from statesearch_problems.puzzlescript.rule_text import read_rule
from statesearch_problems.puzzlescript.sections import Line, sections_of

MAX_CELLS, MAX_TERMS = 10_000, 1_000_000
_SWITCHES = (
    *("noaction", "realtime_interval", "require_player_movement", "run_rules_on_level_start"),
    *("author", "homepage", "title", "youtube", "debug", "verbose_logging", "norestart", "noundo"),
    *("background_color", "color_palette", "flickscreen", "scanline", "text_color", "zoomscreen"),
    *("again_interval", "key_repeat_interval", "norepeat_action", "throttle_movement"),
)


@dataclass
class Group:
    """Rules that are tried in turn until none changes anything."""

    line: int
    loop: int | None
    """The line of the `startloop` that it is under."""
    rules: list[Rule] = field(default_factory=list)


class Condition(NamedTuple):
    quantifier: str
    subject: tuple[Test, ...]
    on: tuple[Test, ...]
    text: str


class Level(NamedTuple):
    game: "Game"
    rows: list[Line]


class Game:
    def __init__(self, text: str) -> None:
        sections = sections_of(text)
        self.switches: dict[str, str] = {}
        self.backdrop = "#000000"
        for line in filter(lambda line: line.text, sections["prelude"]):
            switch, _, value = re.sub(r"\s+", " ", line.text).partition(" ")
            if switch.lower() not in _SWITCHES:
                hint = suggestion(switch.lower(), _SWITCHES)
                raise line.error(f"PuzzleScript has no setting {switch[:60]!r}{hint}")
            if switch.lower() == "realtime_interval":
                raise line.error(
                    "`realtime_interval` makes the game go on without moves, so it cannot be searched"
                )
            if switch.lower() == "background_color":
                with suppress(InputError):  # PuzzleScript goes on with black
                    self.backdrop = colour_of(value.lower(), line) or self.backdrop
            self.switches[switch.lower()] = value
        self.names = Names(sections["objects"], sections["legend"], sections["collisionlayers"])
        self.player = _tests_for(self.names.meanings["player"])
        self.groups: tuple[list[Group], list[Group]] = [], []
        """Those before movement, and the late ones."""
        self._read_rules([line for line in sections["rules"] if line.text])
        self.conditions = [self._read_condition(line) for line in sections["winconditions"] if line.text]
        self.levels = list(self._read_levels(sections["levels"]))

    @property
    def rules(self) -> list[Rule]:
        return [rule for groups in self.groups for group in groups for rule in group.rules]

    def _read_rules(self, lines: list[Line]) -> None:
        loop: Line | None = None
        joined: dict[bool, Group] | None = None
        count = terms = 0
        for line in lines:
            if (word := line.text.lower()) in ("startloop", "endloop"):
                if (word == "startloop") == bool(loop):
                    raise line.error("each `startloop` needs one `endloop`, and loops cannot be nested")
                loop = None if loop else line
                continue
            written = read_rule(line, self.names)
            if written.joins_group and joined is None:
                raise line.error("`+` joins a rule to the one before it, and this is the first")
            joined = joined if written.joins_group and joined is not None else {}
            if written.is_late not in joined:
                joined[written.is_late] = Group(line.number, loop.number if loop else None)
                self.groups[written.is_late].append(joined[written.is_late])
            rules = []
            for plain in expanded(written, self.names):
                rules.append(rule := rule_on_planes(plain, written, self.names))
                squares = [square for segment in rule.segments for square in segment]
                terms += sum(1 + len(s.writes) + sum(len(test.planes) for test in s.tests) for s in squares)
                if (count := count + 1) > MAX_RULES or terms > MAX_TERMS:
                    limit = f"{MAX_RULES:,} plain rules, or {MAX_TERMS:,} tests and writes"
                    raise line.error(f"by this line, the rules stand for more than the limit of {limit}")
            # Of the equal rules that one line stands for, the last counts. Another line may repeat them.
            joined[written.is_late].rules += reversed(dict.fromkeys(reversed(rules)))
        if loop:
            raise loop.error("this `startloop` has no `endloop`")

    def _read_condition(self, line: Line) -> Condition:
        quantifier, *words = line.text.lower().split()
        is_whole = len(words) == 1 or (len(words) == 3 and words[1] == "on")
        if quantifier not in ("all", "any", "no", "some") or not is_whole:
            raise line.error(
                "expected a win condition such as `all Target on Crate`, `some Gold` or `no Fruit`"
            )
        subject, *on = (_tests_for(self.names.meaning(word, line)) for word in words[::2])
        place = on[0] if on else subject if quantifier == "all" else ()
        return Condition(quantifier.replace("any", "some"), subject, place, " ".join(line.text.split()))

    def _read_levels(self, lines: list[Line]) -> Iterator[Level]:
        def is_row(line: Line) -> bool:
            return bool(line.text) and not line.text.lower().startswith("message")

        return (Level(self, list(rows)) for is_level, rows in groupby(lines, is_row) if is_level)


def _tests_for(meaning: Meaning) -> tuple[Test, ...]:
    if meaning.kind == "aggregate":
        return tuple(Test((number,)) for number in meaning.objects)
    return (Test(meaning.objects),)


class Drawing(NamedTuple):
    """A board. Its cells are numbered column by column, and a plane is an int with a bit for each."""

    width: int
    height: int
    planes: list[int]
    """One for each object."""


def drawing_of(level: Level) -> Drawing:
    names, width, height = level.game.names, len(level.rows[0].text), len(level.rows)
    if width * height > MAX_CELLS:
        raise level.rows[0].error(f"this level is past the limit of {MAX_CELLS:,} cells")
    planes = [0] * len(names.objects)
    for y, line in enumerate(level.rows):
        for x, sign in enumerate(line.text.ljust(width, line.text[-1])[:width]):
            if (meaning := names.meanings.get(sign.lower())) is None or meaning.kind == "property":
                why = (
                    "is not in the LEGEND" if meaning is None else "is made with `or`, so it is no one object"
                )
                raise line.error(f"{sign!r}, number {x + 1} in its row, {why}")
            for number in {names.objects[number].layer: number for number in meaning.objects}.values():
                planes[number] |= 1 << x * height + y
    usual = names.meanings["background"].objects[0]
    backgrounds = [number for number in names.layers[names.objects[usual].layer] if planes[number]]
    filler = min(backgrounds, key=lambda number: planes[number] & -planes[number], default=usual)
    planes[filler] |= (1 << width * height) - 1 & ~sum(planes[number] for number in backgrounds)
    return Drawing(width, height, planes)
