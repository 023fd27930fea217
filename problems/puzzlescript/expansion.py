"""A written rule as the plain rules that it stands for: one for each direction, movement and property."""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from statesearch_problems.puzzlescript.names import Meaning, Names
from statesearch_problems.puzzlescript.rule_text import EITHER, RELATIVE, Item, Side, WrittenRule

T = TypeVar("T")
MAX_RULES = 30_000
_TURNED = {
    "up": ("left", "right", "down", "up"),
    "down": ("right", "left", "up", "down"),
    "left": ("down", "up", "right", "left"),
    "right": ("up", "down", "left", "right"),
}
"""What `^`, `v`, `<` and `>` mean in a rule that goes each way."""
Place = tuple[int, int]
"""The numbers of a pattern, and of a cell in it."""


class PlainRule(NamedTuple):
    direction: str
    before: Side
    after: Side


def _items(side: Side) -> Iterator[tuple[Place, Item]]:
    return (((r, c), item) for r, row in enumerate(side) for c, cell in enumerate(row) for item in cell or ())


def _changed(side: Side, change: Callable[[Place, Item], Item]) -> Side:
    return tuple(
        tuple(cell and tuple(change((r, c), item) for item in cell) for c, cell in enumerate(row))
        for r, row in enumerate(side)
    )


def expanded(rule: WrittenRule, names: Names) -> Iterator[PlainRule]:
    """In the order in which they are tried."""
    is_relative = any(item.modifier in RELATIVE for _, item in _items(rule.before + rule.after))
    has_direction = is_relative or any(len(row) > 1 for row in rule.before)
    for direction in rule.directions if has_direction else rule.directions[:1]:
        for moved in _with_each_movement(_turned(rule, direction), rule):
            yield from _with_each_object(moved, rule, names)


def _turned(rule: WrittenRule, direction: str) -> PlainRule:
    absolute = dict(zip(RELATIVE, _TURNED[direction], strict=False))

    def turn(_: Place, item: Item) -> Item:
        return item._replace(modifier=absolute.get(item.modifier, item.modifier))

    before, after = _changed(rule.before, turn), _changed(rule.after, turn)
    if direction in ("down", "right") or any(None in row for row in before):
        return PlainRule(direction, before, after)
    # The order of matches goes by their first cells, and these patterns are matched from their other end.
    return PlainRule(
        _TURNED[direction][2], tuple(row[::-1] for row in before), tuple(row[::-1] for row in after)
    )


def _choices(options: list[tuple[T, ...]], rule: WrittenRule) -> Iterator[tuple[T, ...]]:
    if prod(map(len, options)) > MAX_RULES:
        raise rule.line.error(f"this rule stands for more than the limit of {MAX_RULES:,} plain rules")
    return product(*options)


def _with_each_movement(plain: PlainRule, rule: WrittenRule) -> Iterator[PlainRule]:
    along, across = ("vertical", "horizontal")[:: 1 if plain.direction in EITHER["vertical"] else -1]
    either = EITHER | {"parallel": EITHER[along], "perpendicular": EITHER[across]}
    open_items = list(dict.fromkeys(found for found in _items(plain.before) if found[1].modifier in either))

    def source(place: Place, item: Item) -> int:
        """The item on the left whose movement it takes: its own, or else the only one that is like it."""
        alike = [at for at, (_, other) in enumerate(open_items) if other.modifier == item.modifier]
        same = [at for at in alike if open_items[at][1].name == item.name]
        for candidates in [at for at in same if open_items[at][0] == place], same, alike:
            if len(candidates) == 1:
                return candidates[0]
        raise rule.line.error(f"the left side does not settle which way `{item.modifier} {item.name}` goes")

    sources = {
        found: source(*found) for side in plain[1:] for found in _items(side) if found[1].modifier in either
    }
    for chosen in _choices([either[item.modifier] for _, item in open_items], rule):
        settled = {found: found[1]._replace(modifier=chosen[at]) for found, at in sources.items()}
        yield _replaced(plain, settled)


def _replaced(plain: PlainRule, settled: dict[tuple[Place, Item], Item]) -> PlainRule:
    before, after = (_changed(side, lambda *found: settled.get(found, found[1])) for side in plain[1:])
    return PlainRule(plain.direction, before, after) if settled else plain


def _with_each_object(plain: PlainRule, rule: WrittenRule, names: Names) -> Iterator[PlainRule]:
    """A property stays whole if its objects share a layer, and it appears in no new cell."""
    left, right = (
        [
            (place, item)
            for place, item in _items(side)
            if item.meaning.kind == "property" and item.modifier != "no"
        ]
        for side in plain[1:]
    )
    bound = {(place, item.name): item.meaning for place, item in left}
    carried = {item.name for place, item in right if (place, item.name) not in bound}
    opened = [key for key, meaning in bound.items() if key[1] in carried or names.layer_of(meaning) is None]
    sources = {}
    for place, item in left + right:
        alike = [at for at, (_, name) in enumerate(opened) if name == item.name]
        if (place, item.name) in opened or len(alike) == 1:
            sources[place, item] = alike[0] if len(alike) == 1 else opened.index((place, item.name))
        elif (place, item.name) not in bound:
            raise rule.line.error(f"the left side does not settle which object {item.name!r} is on the right")
    for chosen in _choices([bound[key].objects for key in opened], rule):
        objects = [Meaning("object", (number,)) for number in chosen]
        yield _replaced(
            plain, {found: found[1]._replace(meaning=objects[at]) for found, at in sources.items()}
        )
