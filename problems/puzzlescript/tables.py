"""A level's rules as flat tables of ints, which `turns` follows. So one machine code serves every game.

A board is a list of words. Its first part is the state: a word of flags, the planes of the objects that
change, and perhaps a checkpoint's copy of those. Copies of the state, movements and constants come after.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from statesearch_problems.puzzlescript import planes
from statesearch_problems.puzzlescript.constants import Constants, shifted
from statesearch_problems.puzzlescript.game import Condition, Drawing, Game
from statesearch_problems.puzzlescript.planes import Square, Test, movement_planes
from statesearch_problems.puzzlescript.rule_text import COMMANDS

BITS = 62
FULL = (1 << BITS) - 1
WON, HAS_CHECKPOINT, WIDE = 1, 2, 1 << BITS - 1
"""The flags. WIDE is always set, so that compiled code gives every word its full width from the start."""
AGAIN, CANCEL, CHECKPOINT, RESTART, WIN = (1 << number for number in range(len(COMMANDS)))
MOVEMENT_MARKS, ALWAYS = (1 << 30) - 1, 1 << BITS - 1
"""Each plane has a *mark*, a bit that it may share with others of its kind."""
CLEAR, SET, RIGID = range(3)
_WIDE_FIELDS = ("low", "factor", "flip", "mark", "marks", "uses")


class Term(NamedTuple):
    """A plane, shifted to line up with a segment's anchor."""

    at: int
    shift: int
    low: int
    factor: int
    """The bits of the next word that are shifted in, and what moves them to the top."""
    flip: int
    """-1 if the next term belongs to the same test; otherwise FULL or 0, as that is negative or not."""


class Write(NamedTuple):
    """To a plane, shifted from a segment's anchor. For RIGID, `at` is a layer and `shift` any offset."""

    at: int
    shift: int
    kind: int
    mark: int


class Segment(NamedTuple):
    anchor: int
    """The plane that is likely to rule most cells out."""
    offset: int
    """From its first cell to the one that the anchor tests."""
    places: int
    length: int
    found: int
    """The plane that takes its matches."""
    first_term: int
    end_term: int
    first_write: int
    end_write: int


class Pattern(NamedTuple):
    first: int
    end: int


class Rule(NamedTuple):
    uses: int
    """The marks of the planes that it reads or writes."""
    group: int
    first_segment: int
    end_segment: int
    rarest: int
    """The segment that is least likely to match."""
    first_pattern: int
    end_pattern: int
    step: int
    is_across: int
    commands: int
    is_order_free: int
    is_idempotent: int


class Group(NamedTuple):
    """Its rules, and those of the loop that it is in, if any."""

    first: int
    end: int
    loop_first: int
    loop_end: int
    line: int


class Layer(NamedTuple):
    number: int
    movements: int
    marks: int
    first: int
    """Its planes in `members`."""
    end: int
    fixed: int
    """The plane of its cells that are taken for good."""


class Member(NamedTuple):
    at: int
    mark: int
    layer: int
    """For a player, the place of its layer in `layers`."""


class Goal(NamedTuple):
    segment: int
    wanted: int
    """Whether the segment must match somewhere, or nowhere."""
    sources: int
    """For the guide: the segments of the cells that are amiss, and of those that they should go to."""
    targets: int
    follows_sources: int
    """Whether the player should make for the first of those, which it does unless they never move."""


class Tables:
    def __init__(self, game: Game, start: Drawing, keeps_checkpoint: bool) -> None:
        constants = self._constants = Constants(game, start)
        self.width, self.height = start.width, start.height
        self.words = -(-start.width * start.height // BITS)
        self.objects = sorted(plane for plane in constants.varying if plane < len(start.planes))
        self.object_words = len(self.objects) * self.words
        self.size = max(5, 1 + self.object_words * (1 + keeps_checkpoint))
        self._at = {plane: 1 + number * self.words for number, plane in enumerate(self.objects)}
        self._marks = {plane: 1 << 30 + number % 31 for number, plane in enumerate(self.objects)}
        state = [WIDE, *(word for plane in self.objects for word in self._split(start.planes[plane]))]
        self.blank = (state + [0] * (self.size - len(state))) * 5
        self._stored: dict[int, int] = {}
        self._rarities, self._found = list[int](), list[int]()
        for number, plane in enumerate(sorted(constants.varying)[len(self.objects) :]):
            self._at[plane], self._marks[plane] = self._new_plane(), 1 << number % 30
        self.players_before = self._new_plane()
        self.masks, self.terms, self.writes = list[int](), list[Term](), list[Write]()
        self.segments, self.patterns = list[Segment](), list[Pattern]()
        self.rules, self.groups, self.needs = list[Rule](), list[Group](), list[int]()
        """A rule needs the marks of the planes that must not be empty."""
        self.members = [Member(self._at[plane], self._marks[plane], 0) for plane in self.objects]
        self.layers = self._layers(game)
        self._add_players(game)
        self.first_late = self._add_groups(game, 0)
        self.rule_count = self._add_groups(game, 1)
        self.goals = [goal for condition in game.conditions for goal in self._goals(condition)]
        self.layer_count, self.goal_count = len(self.layers), len(self.goals)
        self.object_count = len(self.objects)
        self.blank += [0] * (self.words + 2)  # a shifted plane is read a little past its ends
        self._widen()

    def _widen(self) -> None:
        """Last rows of large numbers give each table the same shape in every game."""
        self.masks.append(WIDE)
        self.needs.append(WIDE)
        for row in Term, Write, Segment, Pattern, Rule, Group, Layer, Member, Goal:
            large = [WIDE if field in _WIDE_FIELDS else 1 << 30 for field in row._fields]
            getattr(self, f"{row.__name__.lower()}s").extend([row._make(large), row._make(-n for n in large)])

    def _split(self, plane: int) -> list[int]:
        return [plane >> BITS * word & FULL for word in range(self.words)]

    def drawing(self, state: Sequence[int]) -> Drawing:
        found = list(self._constants.start.planes)
        for plane in self.objects:
            found[plane] = sum(state[self._at[plane] + word] << BITS * word for word in range(self.words))
        return Drawing(self.width, self.height, found)

    def _new_plane(self, cells: int = 0) -> int:
        self.blank += self._split(cells)
        return len(self.blank) - self.words

    def _constant(self, cells: int) -> int:
        if cells not in self._stored:
            self._stored[cells] = self._new_plane(cells)
        return self._stored[cells]

    def _layers(self, game: Game) -> list[Layer]:
        layers = []
        for number, members in enumerate(game.names.layers):
            if (movements := movement_planes(game.names, number))[0] in self._at:
                first, marks = len(self.members), sum(self._marks[plane] for plane in movements)
                self.members += [Member(self._at[n], self._marks[n], 0) for n in members if n in self._at]
                fixed = self._constant(self._constants.fixed_part(tuple(members)))
                layers.append(Layer(number, self._at[movements[0]], marks, first, len(self.members), fixed))
        return layers

    def _add_players(self, game: Game) -> None:
        self.player, self.first_player = self._add_segment((Square(game.player),)), len(self.members)
        players = [number for test in game.player for number in test.planes if number in self._at]
        for place, layer in enumerate(self.layers):
            self.members += [
                Member(self._at[n], 0, place) for n in players if n in game.names.layers[layer.number]
            ]
        self.end_player = len(self.members)

    def _add_groups(self, game: Game, phase: int) -> int:
        for loop, groups in groupby(game.groups[phase], lambda group: group.loop):
            ends, lines = [len(self.rules)], []
            for number, group in enumerate(groups, len(self.groups)):
                for rule in filter(self._constants.can_match, group.rules):
                    self._add_rule(rule, number)
                ends.append(len(self.rules))
                lines.append(group.line)
            span = (0, 0) if loop is None else (ends[0], ends[-1])
            self.groups += [Group(ends[at], ends[at + 1], *span, line) for at, line in enumerate(lines)]
        return len(self.rules)

    def _add_rule(self, rule: planes.Rule, group: int) -> None:
        squares = [square for segment in rule.segments for square in segment]
        written = [plane for square in squares for plane, _ in square.writes if plane in self._at]
        is_rigid = any(square.rigid_layers for square in squares)
        if not (written or is_rigid or rule.commands):
            return
        needs, uses = 0, ALWAYS * is_rigid
        for plane in written:
            uses |= self._marks[plane]
        for tested, wanted in (test for square in squares for test in square.tests):
            varying = [plane for plane in tested if plane in self._at]
            for plane in varying:
                uses |= self._marks[plane]
            if wanted and len(varying) == 1 and not self._constants.fixed_part(tested):
                needs |= self._marks[varying[0]]
        first, commands = len(self.patterns), sum(1 << COMMANDS.index(name) for name in rule.commands)
        start = len(self.segments)
        for pattern in rule.patterns:
            for segment in pattern:
                self._add_segment(segment, rule.direction, len(self.segments) - start)
            self.patterns.append(Pattern(len(self.segments) - len(pattern), len(self.segments)))
        rarest = min(range(start, len(self.segments)), key=self._rarities.__getitem__)
        parts = start, len(self.segments), rarest, first, len(self.patterns)
        way = self._constants.steps[rule.direction], int(rule.direction in ("left", "right"))
        traits = int(rule.is_order_free), int(rule.is_idempotent)
        self.rules.append(Rule(uses, group, *parts, *way, commands, *traits))
        self.needs.append(needs)

    def _add_segment(self, segment: planes.Segment, direction: str = "down", place: int = 0) -> int:
        constants, step, tests = self._constants, self._constants.steps[direction], []
        for at, square in enumerate(segment):
            for tested, wanted in square.tests:
                if varying := [self._at[plane] for plane in tested if plane in self._at]:
                    fixed = constants.fixed_part(tested) if wanted else 0
                    rarity = sum(
                        constants.value(plane).bit_count() + (plane in self.objects) for plane in tested
                    )
                    sources = varying + ([self._constant(fixed)] if fixed else [])
                    tests.append((not wanted or len(sources) > 1, rarity, at * step, sources, wanted))
        tests.sort()
        places = constants.places(segment, direction)
        if tests and not tests[0][0]:
            _, rarity, anchored, (anchor,), _ = tests.pop(0)
        else:
            rarity, anchored, anchor = places.bit_count(), 0, self._constant(constants.everywhere)
        self._rarities.append(rarity)
        first_mask, first_term, first_write = len(self.masks), len(self.terms), len(self.writes)
        self.masks += self._split(shifted(places, -anchored))
        for _, _, offset, sources, wanted in tests:
            words, shift = divmod(offset - anchored, BITS)
            flips = [-1] * (len(sources) - 1) + [0 if wanted else FULL]
            self.terms += [
                Term(at + words, shift, (1 << shift) - 1, 1 << BITS - shift, flip)
                for at, flip in zip(sources, flips, strict=True)
            ]
        for at, square in enumerate(segment):
            words, shift = divmod(offset := at * step - anchored, BITS)
            self.writes += [
                Write(self._at[plane] + words, shift, int(value), self._marks[plane])
                for plane, value in square.writes
                if plane in self._at
            ]
            self.writes += [Write(layer, offset, RIGID, 0) for layer in square.rigid_layers]
        if place == len(self._found):
            self._found.append(self._new_plane())
        ends = first_term, len(self.terms), first_write, len(self.writes)
        self.segments.append(Segment(anchor, anchored, first_mask, len(segment), self._found[place], *ends))
        return len(self.segments) - 1

    def _goals(self, condition: Condition) -> list[Goal]:
        def cells(*tests: Test) -> int:
            return self._add_segment((Square(tests),))

        def negated(test: Test) -> Test:
            return Test(test.planes, False)

        quantifier, subject, on, _ = condition
        moves = int(any(plane in self._at for test in subject for plane in test.planes))
        if quantifier == "all":
            amiss = [(cells(*subject, negated(test)), cells(test, negated(subject[0]))) for test in on]
            return [Goal(segment, 0, segment, free, moves) for segment, free in amiss]
        both = cells(*subject, *on)
        return [
            Goal(both, 1, cells(*subject), cells(*on), moves)
            if quantifier == "some"
            else Goal(both, 0, both, -1, 1)
        ]
