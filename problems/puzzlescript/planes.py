"""Rules as tests and writes of bit planes: one for each object, and five for each layer's movements."""

from itertools import product
from typing import NamedTuple

from statesearch_problems.puzzlescript.expansion import PlainRule
from statesearch_problems.puzzlescript.names import Names
from statesearch_problems.puzzlescript.rule_text import DIRECTIONS, Item, WrittenRule

MOVEMENTS = (*DIRECTIONS, "action")
_MOST_COMPARED = 8  # cells of a rule, each with each


class Test(NamedTuple):
    """A cell is in one of the planes; or, if it is not `wanted`, in none."""

    planes: tuple[int, ...]
    wanted: bool = True


class Square(NamedTuple):
    """A cell of a pattern."""

    tests: tuple[Test, ...]
    writes: tuple[tuple[int, bool], ...] = ()
    movers: tuple[int, ...] = ()
    """The objects that it may set moving."""
    rigid_layers: tuple[int, ...] = ()


Segment = tuple[Square, ...]
"""A pattern, or its part between ellipses."""


class Rule(NamedTuple):
    direction: str
    patterns: tuple[tuple[Segment, ...], ...]
    commands: frozenset[str]
    is_order_free: bool
    """No match can spoil another, so all can be rewritten at once."""
    is_idempotent: bool

    @property
    def segments(self) -> list[Segment]:
        return [segment for pattern in self.patterns for segment in pattern]


def movement_planes(names: Names, layer: int) -> range:
    first = len(names.objects) + len(MOVEMENTS) * layer
    return range(first, first + len(MOVEMENTS))


def rule_on_planes(plain: PlainRule, written: WrittenRule, names: Names) -> Rule:
    rows = [
        [
            None
            if cell is None
            else _Effect(cell, plain.after[r][c] if plain.after else None, written, names)
            for c, cell in enumerate(row)
        ]
        for r, row in enumerate(plain.before)
    ]
    patterns, effects = [], [effect for row in rows for effect in row if effect]
    for row in rows:
        # Two patterns may match the same cell, and what the test of one has shown, the other may then undo.
        others = (effect for other in rows if other is not row for effect in other if effect)
        unsure = {plane for effect in others for plane, _ in effect.square(set()).writes}
        segments: list[list[Square]] = [[]]
        for effect in row:
            segments[-1].append(effect.square(unsure)) if effect else segments.append([])
        patterns.append(tuple(map(tuple, segments)))
    squares = [square for pattern in patterns for segment in pattern for square in segment]
    writers = sum(any(square.writes for square in pattern[0]) for pattern in patterns)
    is_plain = len(squares) <= _MOST_COMPARED and not written.is_rigid and all(map(all, rows))
    # With two patterns that write, a match that spoils itself leaves some of the other's without a partner.
    pairs = [(i, j) for i, j in product(range(len(squares) * is_plain), repeat=2) if i != j or writers > 1]
    is_order_free = is_plain and not any(_spoils(squares[i], squares[j]) for i, j in pairs)
    is_idempotent = is_order_free and not any(effects[i].may_enable(squares[j]) for i, j in pairs if i != j)
    return Rule(plain.direction, tuple(patterns), written.commands, is_order_free, is_idempotent)


def _tested(square: Square) -> set[tuple[int, bool]]:
    return {(plane, wanted) for planes, wanted in square.tests for plane in planes}


def _spoils(writer: Square, other: Square) -> bool:
    opposites = {(plane, not value) for plane, value in writer.writes}
    return bool(opposites) and not opposites.isdisjoint([*_tested(other), *other.writes])


class _Effect:
    """What one cell of a rule asks for, and does."""

    def __init__(
        self, before: tuple[Item, ...], after: tuple[Item, ...] | None, rule: WrittenRule, names: Names
    ) -> None:
        self.names, self.rule, self.tests = names, rule, list[Test]()
        self.known: dict[int, bool] = {}
        self.writes: dict[int, bool] = {}
        self.movers: list[int] = []
        self.stopped: list[int] = []
        """The layers whose movement it sets or clears."""
        for item in before:
            self._ask_for(item)
        layers = [self._layer(item) for item in before if item.modifier != "no"]
        barred = {number for planes, wanted in self.tests if not wanted for number in planes}
        is_contrary = any(wanted and barred.issuperset(planes) for planes, wanted in self.tests)
        # PuzzleScript drops a rule that asks twice for a layer.
        if is_contrary or len(set(layers)) < len(layers):
            self.tests.append(Test(()))
        elif after is not None:
            self._replace(before, after)

    def _layer(self, item: Item) -> int:
        return self.names.objects[item.meaning.objects[0]].layer

    def _ask_for(self, item: Item) -> None:
        objects, layer = item.meaning.objects, self._layer(item)
        movements = movement_planes(self.names, layer)
        self.tests.append(Test(objects, item.modifier != "no"))
        if item.modifier == "no":
            self.known |= dict.fromkeys(objects, False)
            return
        rivals = (number for number in self.names.layers[layer] if number not in objects)
        self.known |= dict.fromkeys(rivals, False) | ({objects[0]: True} if len(objects) == 1 else {})
        if item.modifier == "stationary":
            self.tests.append(Test(tuple(movements), False))
        elif item.modifier:
            self.tests.append(Test((movements[MOVEMENTS.index(item.modifier)],)))
        if item.modifier or self.rule.is_late:
            self.known |= {
                plane: way == item.modifier for way, plane in zip(MOVEMENTS, movements, strict=True)
            }

    def _replace(self, before: tuple[Item, ...], after: tuple[Item, ...]) -> None:
        """Only what a rule names is removed. Removing comes first, so that whatever it puts there stays."""
        names = self.names
        old, new = ([item for item in side if item.modifier != "no"] for side in (before, after))
        old_layers, new_layers = ([self._layer(item) for item in side] for side in (old, new))
        if len(set(new_layers)) < len({(self._layer(item), item.meaning) for item in new}):
            raise self.rule.line.error("the right side puts two objects of one layer in the same cell")
        named_layers = {names.objects[number].layer for item in before for number in item.meaning.objects}
        placed = {self._layer(item) for item in new if item.meaning.kind == "object"}
        barred = (item for item in after if item.modifier == "no" and item not in before)
        removed = [number for item in barred for number in item.meaning.objects]
        for item, layer in zip(old, old_layers, strict=True):
            is_object = item.meaning.kind == "object"
            removed += names.layers[layer] if layer not in new_layers else item.meaning.objects * is_object
            if layer not in new_layers or (is_object and layer not in placed):
                self.stopped.append(layer)
            if item.modifier in MOVEMENTS:
                removed.append(movement_planes(names, layer)[MOVEMENTS.index(item.modifier)])
        added: list[int] = []
        for item, layer in zip(new, new_layers, strict=True):
            if item.meaning.kind == "object":
                removed, added = removed + names.layers[layer], [*added, *item.meaning.objects]
            if item.modifier or (item.meaning.kind == "object" and layer not in named_layers):
                self.stopped.append(layer)
            if item.modifier in MOVEMENTS:
                added.append(movement_planes(names, layer)[MOVEMENTS.index(item.modifier)])
                self.movers += item.meaning.objects
        removed += [plane for layer in self.stopped for plane in movement_planes(names, layer)]
        self.writes = dict.fromkeys(removed, False) | dict.fromkeys(added, True)

    def may_enable(self, other: Square) -> bool:
        """Could a cell pass the other's tests because of what this one does to it?"""
        outcome = self.known | self.writes
        changes = {change for change in self.writes.items() if self.known.get(change[0]) != change[1]}
        return not changes.isdisjoint(_tested(other)) and all(
            (any if wanted else all)(outcome.get(plane, wanted) == wanted for plane in planes)
            for planes, wanted in other.tests
        )

    def square(self, unsure: set[int]) -> Square:
        """Without the writes that its tests make idle, except to planes that are `unsure`."""
        end = (
            len(self.names.objects)
            if self.rule.is_late
            else movement_planes(self.names, len(self.names.layers))[0]
        )
        writes = (
            (plane, value)
            for plane, value in sorted(self.writes.items())
            if plane < end and (plane in unsure or self.known.get(plane) != value)
        )
        rigid_layers = sorted(set(self.stopped)) if self.rule.is_rigid else []
        return Square(tuple(sorted(set(self.tests))), tuple(writes), tuple(self.movers), tuple(rigid_layers))
