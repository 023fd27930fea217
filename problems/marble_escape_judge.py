"""Marble Escape for `statesearch stress`: the judge's boards, with many near its limit of ten tilts."""

from collections.abc import Iterator, Sequence
from random import Random

from statesearch.grid import CharMap
from statesearch.testing import Judge, Mistake, simpler_grids

from .marble_escape import MarbleEscape

MAX_INSIDE = 8  # the judge's boards are at most 10x10, with a border of wall
ATTEMPTS = 250


class NineTilts(MarbleEscape):
    max_depth = 9


class ElevenTilts(MarbleEscape):
    max_depth = 11


class MarbleJudge(Judge):
    mistakes = (
        Mistake("only nine tilts are allowed, where ten are", NineTilts),
        Mistake("eleven tilts are allowed, where only ten are", ElevenTilts),
    )

    def generate(self, random: Random) -> str:
        """A random board seldom needs many tilts, so some are reworked towards a chosen number."""
        wanted = random.choice((0, 0, 0, 0, 0, 0, 2, 3, 4, 5, 7, 10, 11, 12))
        least = 6 if wanted > 5 else 2 if wanted else 1
        rows = random.randint(least, MAX_INSIDE)
        columns = random.randint(max(least, 3 if rows == 1 else 2 if rows == 2 else 1), MAX_INSIDE)
        walls = random.uniform(0.15, 0.35) if wanted else random.uniform(0, 0.4)
        cells = ["#" if random.random() < walls else "." for _ in range(rows * columns)]
        for symbol, cell in zip("RBO", random.sample(range(len(cells)), 3), strict=True):
            cells[cell] = symbol
        gap = abs(tilts(cells, columns) - wanted)
        for _ in range(ATTEMPTS if wanted else 0):
            if not gap:
                break
            changed = cells.copy()
            here, there = random.sample(range(len(cells)), 2)
            changed[here], changed[there] = changed[there], changed[here]
            if changed != cells and (new_gap := abs(tilts(changed, columns) - wanted)) <= gap:
                cells, gap = changed, new_gap
        return write([cells[at : at + columns] for at in range(0, len(cells), columns)])

    def shrink(self, text: str) -> Iterator[str]:
        inside = [row[1:-1] for row in text.split()[3:-1]]
        for rows in simpler_grids(inside, ".", keep="RBO"):
            if all(any(symbol in row for row in rows) for symbol in "RBO"):
                yield write(rows)

    def complexity(self, text: str) -> tuple[int, int]:
        return len(text), text.count("#")


def write(inside: Sequence[Sequence[str]]) -> str:
    edge = "#" * (len(inside[0]) + 2)
    rows = [edge, *(f"#{''.join(row)}#" for row in inside), edge]
    return "\n".join([f"{len(rows)} {len(edge)}", *rows, ""])


def tilts(inside: list[str], columns: int) -> int:
    """The fewest tilts that win, however many; 0 if none do. The edge stops marbles as the border does."""
    game = MarbleEscape(CharMap("".join(inside), columns))
    queue = [(game.initial, 1)]
    seen = {(game.initial.red, game.initial.blue)}
    for marbles, tilt in queue:
        for _, after, _ in game.transitions(marbles):
            if game.is_goal(after):
                return tilt
            if (after.red, after.blue) not in seen:
                seen.add((after.red, after.blue))
                queue.append((after, tilt + 1))
    return 0
