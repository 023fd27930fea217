"""A board in the game's own sprites. Where they have no room, a cell has its top object's sign and colour."""

from collections import Counter

from statesearch import Cell, Picture
from statesearch_problems.puzzlescript.game import Drawing, Game
from statesearch_problems.puzzlescript.names import SPRITE_SIZE, Object


def _pixels(thing: Object) -> list[str]:
    rows = thing.sprite or ["0" * SPRITE_SIZE] * SPRITE_SIZE
    return ["" if pixel == "." else thing.colours[int(pixel)] for row in rows for pixel in row]


class Painter:
    def __init__(self, game: Game) -> None:
        self.names, self.backdrop = game.names, game.backdrop
        self.floor = game.names.objects[game.names.meanings["background"].objects[0]].layer
        self._signs = {
            frozenset(meaning.objects): name
            for name, meaning in reversed(game.names.meanings.items())
            if len(name) == 1 and meaning.kind != "property"
        }
        self._cells: dict[tuple[int, ...], Cell] = {}

    def picture(self, drawing: Drawing) -> Picture:
        width, height, planes = drawing
        stacks: list[tuple[int, ...]] = [()] * (width * height)
        for layer in self.names.layers:
            for number in layer:
                bits = f"{planes[number]:b}"[::-1]
                cell = -1
                while (cell := bits.find("1", cell + 1)) >= 0:
                    stacks[cell] += (number,)
        return Picture(
            [self._cells.get(stack) or self._new_cell(stack) for stack in stacks[y::height]]
            for y in range(height)
        )

    def _new_cell(self, stack: tuple[int, ...]) -> Cell:
        objects, pixels = self.names.objects, [self.backdrop] * SPRITE_SIZE**2
        seen = [number for number in stack if any(_pixels(objects[number]))]
        fill = self.backdrop
        for number in seen:
            own = _pixels(objects[number])
            pixels = [new or old for new, old in zip(own, pixels, strict=True)]
            fill = Counter(filter(None, own)).most_common(1)[0][0]
        pieces = [number for number in seen if objects[number].layer != self.floor]
        signs = (self._signs.get(frozenset(group)) for group in (pieces, seen[-1:]))
        sign = next(filter(None, signs), objects[pieces[-1]].name[0] if pieces else " ").upper()[0]
        sprite = [pixels[start : start + SPRITE_SIZE] for start in range(0, len(pixels), SPRITE_SIZE)]
        means = objects[pieces[-1]].name if pieces else ""
        self._cells[stack] = Cell(sign, fill, means=means, sprite=sprite)
        return self._cells[stack]
