"""Which planes never change in a level, and so which rules can never fire there."""

from statesearch_problems.puzzlescript.game import Drawing, Game
from statesearch_problems.puzzlescript.planes import Rule, Segment, movement_planes

_MOST_PASSES = 30


def shifted(plane: int, offset: int) -> int:
    """The cells that are `offset` before one of the plane's."""
    return plane >> offset if offset >= 0 else plane << -offset


class Constants:
    def __init__(self, game: Game, start: Drawing) -> None:
        self.names, self.start = game.names, start
        self.everywhere = (1 << start.width * start.height) - 1
        self.varying: set[int] = set()
        self.steps = {"up": -1, "down": 1, "left": -start.height, "right": start.height}
        self._fitting: dict[tuple[str, int], int] = {}
        players = {number for test in game.player for number in test.planes}
        for _ in range(_MOST_PASSES):
            known = len(self.varying)
            self._set_moving(players)
            for rule in game.rules:
                self._follow(rule)
            if known == len(self.varying):
                return
        self.varying = set(range(movement_planes(self.names, len(self.names.layers))[0]))

    def value(self, plane: int) -> int:
        """At the start."""
        return self.start.planes[plane] if plane < len(self.start.planes) else 0

    def fixed_part(self, planes: tuple[int, ...]) -> int:
        """The cells that are in one of these planes for good."""
        cells = 0
        for plane in planes:
            cells |= 0 if plane in self.varying else self.value(plane)
        return cells

    def places(self, segment: Segment, direction: str) -> int:
        """The cells at which it may ever match, by the board's edges and the planes that never change."""
        cells = self._room_for(len(segment), direction)
        for at, square in enumerate(segment):
            for planes, wanted in square.tests:
                if not wanted or self.varying.isdisjoint(planes):
                    fixed = shifted(self.fixed_part(planes), at * self.steps[direction])
                    cells &= fixed if wanted else ~fixed
        return cells

    def _room_for(self, length: int, direction: str) -> int:
        if (direction, length) not in self._fitting:
            width, height, _ = self.start
            is_vertical = direction in ("up", "down")
            rows, columns = (
                max(0, height - (length - 1) * is_vertical),
                width - (length - 1) * (not is_vertical),
            )
            cells = sum((1 << rows) - 1 << x * height for x in range(columns))
            back = min(0, self.steps[direction]) * (length - 1)
            self._fitting[direction, length] = shifted(cells, back)
        return self._fitting[direction, length]

    def can_match(self, rule: Rule) -> bool:
        return all(self.places(segment, rule.direction) for segment in rule.segments)

    def _set_moving(self, objects: set[int]) -> None:
        for number in objects:
            if number in self.varying or self.value(number):
                self.varying.update([number], movement_planes(self.names, self.names.objects[number].layer))

    def _follow(self, rule: Rule) -> None:
        for segment in rule.segments if self.can_match(rule) else ():
            places = self.places(segment, rule.direction)
            for at, square in enumerate(segment):
                cells = shifted(places, -at * self.steps[rule.direction])
                for plane, value in square.writes:
                    if plane < len(self.start.planes) and cells & (
                        ~self.value(plane) if value else self.value(plane)
                    ):
                        self.varying.add(plane)
                self._set_moving(set(square.movers))
