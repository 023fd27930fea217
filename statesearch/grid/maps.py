"""`CharMap`: a board as it was typed, which remembers where each cell stands in its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from statesearch.core.errors import InputError
from statesearch.core.picture import Cell, Picture
from statesearch.grid.geometry import Grid

WALL = Cell("#", fill="dark", ink="dark", means="wall")
FLOOR = Cell("·", fill="white", ink="grey")
_STOCK_STYLES = {"#": WALL, ".": FLOOR, " ": FLOOR}


@dataclass(frozen=True)
class CharMap:
    """A rectangle of symbols. `board[cell]` is the symbol in a cell, numbered as in a `Grid`."""

    symbols: str
    """Every cell's symbol, row by row."""
    columns: int
    legend: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """What each symbol is called in messages."""
    places: Sequence[tuple[int, Sequence[int]]] = field(default=(), compare=False, repr=False)
    """For each row, or once for a map written on one line: its line, and the column of each cell."""

    @property
    def rows(self) -> int:
        return len(self.symbols) // self.columns

    def __getitem__(self, cell: int) -> str:
        return self.symbols[cell]

    def __str__(self) -> str:
        return "\n".join(
            self.symbols[at : at + self.columns] for at in range(0, len(self.symbols), self.columns)
        )

    def find(self, symbols: str) -> list[int]:
        """The cells that hold any of these symbols, in reading order."""
        return [cell for cell, symbol in enumerate(self.symbols) if symbol in symbols]

    def find_one(self, symbols: str) -> int:
        """The only cell that holds one of these symbols. None, or a second, is an `InputError`."""
        found = self.find(symbols)
        name = f"{self.legend.get(symbols[0], 'symbol')} {' or '.join(map(repr, symbols))}"
        if not found:
            raise self.error(0, f"the map has no {name}; it needs exactly one")
        if len(found) > 1:
            raise self.error(found[1], f"a second {name}; the map needs exactly one")
        return found[0]

    def error(self, cell: int, message: str) -> InputError:
        """An error that points at a cell's line and column in the file."""
        row, column = divmod(cell, self.columns)
        if not self.places:
            return InputError(message, row + 1, column + 1)
        line, columns = self.places[row % len(self.places)]
        return InputError(message, line, columns[cell % len(columns)])

    def grid(
        self, walls: str = "#", *, diagonal: bool = False, wrap: bool = False, cut_corners: bool = True
    ) -> Grid:
        """This map's `Grid`, with a wall wherever one of the symbols in `walls` stands."""
        return Grid(
            self.rows, self.columns, self.find(walls), diagonal=diagonal, wrap=wrap, cut_corners=cut_corners
        )

    def picture(
        self,
        styles: Mapping[str, Cell] | None = None,
        pieces: Mapping[int, Cell] | None = None,
        caption: str = "",
        around: int = 0,
        window: int | None = None,
    ) -> Picture:
        """The map with each symbol drawn in its style, and `pieces` drawn over their cells.

        A key of `styles` may hold several symbols. A piece that is `OUTSIDE` is not drawn. With `window`, a
        large map is cut down to that many rows and columns around the cell `around`.
        """
        looks = _STOCK_STYLES | {
            symbol: look for symbols, look in (styles or {}).items() for symbol in symbols
        }

        def draw(cell: int) -> Cell:
            symbol = self.symbols[cell]
            return (pieces or {}).get(cell) or looks.get(symbol) or Cell(symbol, fill="white")

        def span(middle: int, length: int) -> range:
            shown = min(length, window or length)
            first = max(0, min(middle - shown // 2, length - shown))
            return range(first, first + shown)

        rows, columns = span(around // self.columns, self.rows), span(around % self.columns, self.columns)
        return Picture(([draw(row * self.columns + column) for column in columns] for row in rows), caption)
