"""`Grid`: which cell lies next to which."""

from collections.abc import Iterable, Iterator, Sequence

from statesearch.core.errors import InputError, RuleError
from statesearch.core.picture import Picture
from statesearch.grid.directions import STEPS

OUTSIDE = -1
"""Where a step off the board or into a wall leads."""
UNREACHABLE = -1
"""The distance to a cell that no walk reaches."""

MAX_CELLS = 1 << 22
_DIAGONAL_EXTRA = 2**0.5 - 1


class Grid:
    """A rectangular board whose cells are numbered row by row from 0.

    Build it in `__init__` and keep it on the problem. It never changes, so instances may share one.
    """

    def __init__(
        self,
        rows: int,
        columns: int,
        walls: Iterable[int] = (),
        *,
        diagonal: bool = False,
        wrap: bool = False,
        cut_corners: bool = True,
    ) -> None:
        if rows < 1 or columns < 1 or rows * columns > MAX_CELLS:
            raise InputError(f"a grid has from 1 to {MAX_CELLS:,} cells, so it cannot be {rows}x{columns}")
        self.rows, self.columns, self.size = rows, columns, rows * columns
        self.diagonal, self.wrap = bool(diagonal), bool(wrap)
        self.directions = tuple(range(0, 8, 1 if diagonal else 2))
        floor = bytearray(b"\1") * self.size
        for cell in walls:
            if not 0 <= cell < self.size:
                raise InputError(f"the wall {cell} is not a cell of a {rows}x{columns} grid")
            floor[cell] = 0
        self._offsets = tuple(down * columns + right for down, right in STEPS)
        # Each table ends with a 0, which is where OUTSIDE indexes it.
        self._open = (*floor, 0)
        self._exits = (*_exits(bytes(floor), columns, self.wrap, cut_corners), 0)

    def cell(self, row: int, column: int) -> int:
        """The cell at a row and column. Past an edge it is `OUTSIDE`, unless the grid wraps."""
        if self.wrap:
            return row % self.rows * self.columns + column % self.columns
        if 0 <= row < self.rows and 0 <= column < self.columns:
            return row * self.columns + column
        return OUTSIDE

    def place(self, cell: int) -> tuple[int, int]:
        """A cell's row and column."""
        return divmod(cell, self.columns)

    def is_open(self, cell: int) -> bool:
        """Is this neither a wall nor `OUTSIDE`?"""
        return self._open[cell] == 1

    def step(self, cell: int, direction: int) -> int:
        """The next cell in any of the eight directions, or `OUTSIDE`."""
        if not self._exits[cell] >> direction & 1:
            return OUTSIDE
        if self.wrap:
            row, column = divmod(cell, self.columns)
            return self.cell(row + STEPS[direction][0], column + STEPS[direction][1])
        return cell + self._offsets[direction]

    def neighbours(self, cell: int) -> Iterator[tuple[int, int]]:
        """`(direction, cell)` for each open cell one step away, clockwise from up."""
        for direction in self.directions:
            there = self.step(cell, direction)
            if there != OUTSIDE:
                yield direction, there

    def ray(self, cell: int, direction: int) -> Iterator[int]:
        """The cells ahead, up to a wall or the edge. On a wrapping grid it stops short of its start."""
        there = self.step(cell, direction)
        while there != OUTSIDE and there != cell:
            yield there
            there = self.step(there, direction)

    def manhattan(self, first: int, second: int) -> int:
        """The fewest straight steps between two cells, if there were no walls."""
        down, across = self._gaps(first, second)
        return down + across

    def chebyshev(self, first: int, second: int) -> int:
        """The fewest steps between two cells when diagonals count as one, if there were no walls."""
        down, across = self._gaps(first, second)
        return max(down, across)

    def octile(self, first: int, second: int) -> float:
        """The shortest way between two cells when a diagonal is √2 long, if there were no walls."""
        down, across = self._gaps(first, second)
        return max(down, across) + _DIAGONAL_EXTRA * min(down, across)

    def _gaps(self, first: int, second: int) -> tuple[int, int]:
        down = abs(first // self.columns - second // self.columns)
        across = abs(first % self.columns - second % self.columns)
        if self.wrap:
            return min(down, self.rows - down), min(across, self.columns - across)
        return down, across

    def flood(self, start: int, blocked: Sequence[int] | None = None) -> list[int]:
        """The cells that a walk from `start` reaches without entering a `blocked` cell, nearest first."""
        seen = [False] * (self.size + 1)
        seen[OUTSIDE] = True
        if blocked is not None:
            for cell in blocked:
                seen[cell] = True
        seen[start] = True
        reached = [start]
        done = 0
        while done < len(reached):
            for direction in self.directions:
                there = self.step(reached[done], direction)
                if not seen[there]:
                    seen[there] = True
                    reached.append(there)
            done += 1
        return reached

    def distances(self, starts: Sequence[int], blocked: Sequence[int] | None = None) -> list[int]:
        """For each cell, the fewest steps from the nearest of `starts`, or `UNREACHABLE`."""
        steps = [UNREACHABLE] * self.size
        seen = [False] * (self.size + 1)
        seen[OUTSIDE] = True
        if blocked is not None:
            for cell in blocked:
                seen[cell] = True
        reached = [cell for cell in starts if cell != OUTSIDE]
        for cell in reached:
            seen[cell], steps[cell] = True, 0
        done = 0
        while done < len(reached):
            here = reached[done]
            for direction in self.directions:
                there = self.step(here, direction)
                if not seen[there]:
                    seen[there], steps[there] = True, steps[here] + 1
                    reached.append(there)
            done += 1
        return steps

    def symmetries(self, *keep: Iterable[int]) -> list[list[int]]:
        """The rotations and reflections that leave the walls, and each group of cells in `keep`, as they are.

        Each is a list of where every cell goes. The identity comes first.
        """
        rows, columns = self.rows, self.columns
        groups = [set(group) for group in keep]
        groups.append({cell for cell in range(self.size) if not self.is_open(cell)})
        images = [
            tuple(row * columns + column for row in downwards for column in across)
            for downwards in (range(rows), range(rows)[::-1])
            for across in (range(columns), range(columns)[::-1])
        ]
        if rows == columns:
            images += [
                tuple(cell % columns * columns + cell // columns for cell in image) for image in images
            ]
        return [
            list(image)
            for image in dict.fromkeys(images)
            if all(image[cell] in group for group in groups for cell in group)
        ]

    def picture(self, cells: Iterable[object], caption: str = "") -> Picture:
        """A picture from one `Cell`, or one text, for each cell of the grid."""
        flat = list(cells)
        if len(flat) != self.size:
            raise RuleError(f"a picture of a {self.rows}x{self.columns} grid cannot have {len(flat)} cells")
        return Picture((flat[at : at + self.columns] for at in range(0, self.size, self.columns)), caption)


def _exits(floor: bytes, columns: int, wrap: bool, cut_corners: bool) -> bytes:
    """For each cell, a bit for each direction in which a step is possible.

    The board is one integer with a byte for each cell, so a million cells take milliseconds.
    """
    rows = [floor[at : at + columns] for at in range(0, len(floor), columns)]
    rows = [row[-1:] + row + row[:1] if wrap else b"\0" + row + b"\0" for row in rows]
    width = columns + 2
    framed = b"".join([rows[-1], *rows, rows[0]] if wrap else [bytes(width), *rows, bytes(width)])
    board = int.from_bytes(framed, "little")
    shifts = [8 * (down * width + right) for down, right in STEPS]
    ahead = [board >> shift if shift > 0 else board << -shift for shift in shifts]
    exits = 0
    for direction, possible in enumerate(ahead):
        if direction % 2 and not cut_corners:
            possible &= ahead[direction - 1] & ahead[(direction + 1) % 8]
        exits |= (board & possible) << direction
    framed = exits.to_bytes(len(framed), "little")
    return b"".join(framed[row * width + 1 : row * width + 1 + columns] for row in range(1, len(rows) + 1))
