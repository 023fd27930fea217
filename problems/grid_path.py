"""The cheapest way across a map: a Moving AI benchmark scenario, or a plain maze."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import inf, sqrt
from numbers import Real
from typing import Any, Final, Literal

from statesearch import Cell, Gesture, InputError, Instance, Move, Notice, Picture, Problem, Record, Source
from statesearch.grid import DIRECTION_NAMES, FLOOR, WALL, CharMap, Grid
from statesearch_problems.grid_path_files import Drawing, Trip, cell_under, read_trips

KEYS: Final = ("up", "right", "down", "left")
STYLES = {"@O": WALL, "T": Cell("T", fill="green"), "W": Cell("~", fill="sky"), "SGE": FLOOR}
SHADES = ("#fdf3dc", "#f7e0b5", "#edc88f", "#dfae6e", "#cc9354")  # for terrain, from cheap to dear
DIGITS = {"0": inf} | {str(cost): cost for cost in range(1, 10)}
WINDOW = 25  # the most rows and columns in a picture


class Spot(Record):
    cell: int


class GridPath(Problem[Spot]):
    """The shortest path on a Moving AI map or in a plain maze, or the cheapest over terrain."""

    def __init__(
        self,
        trip: Trip | Drawing,
        /,
        start: tuple[int, int] | None = None,
        goal: tuple[int, int] | None = None,
        diagonal: bool | None = None,
        costs: Mapping[str, float | None] | Literal["digits"] | None = None,
    ) -> None:
        self.terrain = terrain = read_costs(DIGITS if costs == "digits" else costs or {})
        if isinstance(trip, Drawing):
            trip = trip.read("".join(terrain))
        self.board = board = scaled(trip.board, trip.size) if trip.size else trip.board
        self.scaling = scaling_of(trip)
        prices = prices_of(trip, terrain)
        blocked = "".join(symbol for symbol, price in prices.items() if price == inf)
        self.start = end_of(board, "start", start, trip.start, blocked)
        self.goal = end_of(board, "goal", goal, trip.goal, blocked)
        if "W" not in terrain:  # water can be crossed, but not entered from land or left for it
            blocked += "".join(prices).replace("W", "") if board[self.start] == "W" else "W"
        self.diagonal = not trip.is_maze if diagonal is None else diagonal
        self.grid = shared_grid(board, blocked, self.diagonal)
        self.lengths = (1.0, sqrt(2)) if self.diagonal else (1, 1)
        self.tolls, self.cheapest = None, 1.0 if self.diagonal else 1
        if terrain:
            passable = tuple((symbol, price) for symbol, price in prices.items() if symbol not in blocked)
            self.tolls, self.cheapest = shared_tolls(board, passable)
        self.initial = Spot(self.start)

    def transitions(self, spot: Spot) -> Iterator[Move[Spot]]:
        for direction, cell in self.grid.neighbours(spot.cell):
            length = self.lengths[direction % 2]
            yield Move(direction, Spot(cell), length if self.tolls is None else length * self.tolls[cell])

    def is_goal(self, spot: Spot) -> bool:
        return spot.cell == self.goal

    def bound(self, spot: Spot) -> float:
        """As if there were no walls, and only the map's cheapest terrain."""
        if self.diagonal:
            return self.cheapest * self.grid.octile(spot.cell, self.goal)
        return self.cheapest * self.grid.manhattan(spot.cell, self.goal)

    def about(self) -> str:
        return "Walk to the goal by the cheapest way."

    def gesture(self, spot: Spot, direction: int) -> Gesture | None:
        """A diagonal step is a tap on its cell, if the picture shows the whole map."""
        is_whole = max(self.board.rows, self.board.columns) <= WINDOW
        if direction % 2 == 0:
            return Gesture(KEYS[direction // 2])
        return Gesture(at=[self.grid.place(self.grid.step(spot.cell, direction))] * is_whole)

    def label(self, spot: Spot, direction: int) -> str:
        return f"{DIRECTION_NAMES[direction]} to {self.grid.place(self.grid.step(spot.cell, direction))}"

    def picture(self, spot: Spot) -> Picture:
        pieces = {
            self.start: Cell("S", fill="yellow", means="start"),
            self.goal: Cell("G", fill="red", bold=True, means="goal"),
        }
        pieces[spot.cell] = Cell("@", fill="blue", bold=True, means="you")
        styles = STYLES | styles_of(self.terrain)
        return self.board.picture(styles, pieces, f"at {self.grid.place(spot.cell)}", spot.cell, WINDOW)

    def remark(self, result: Any) -> str:
        return self.scaling

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance | InputError]:
        """A .scen file, whose maps lie beside it; a .map file; or a maze."""
        return read_trips(source)


def read_costs(costs: Any) -> dict[str, float]:
    """What it costs to enter each symbol; `inf` for a wall."""
    if not isinstance(costs, Mapping):
        raise InputError(f"costs must be `digits` or a mapping from symbols to numbers, not {costs!r}")
    terrain = {}
    for symbols, cost in costs.items():
        if cost is not None and not (isinstance(cost, Real) and float(cost) >= 0):
            raise InputError(f"costs must be numbers from 0, or null for a wall: {symbols!r} has {cost!r}")
        for symbol in str(symbols):
            if symbol in terrain or not symbol.isprintable():
                why = "twice" if symbol in terrain else "as a symbol"
                raise InputError(f"costs cannot have {symbol!r} {why}; each character of a key is a symbol")
            price = inf if cost is None else float(cost)
            terrain[symbol] = int(price) if price.is_integer() else price
    return terrain


def prices_of(trip: Trip, terrain: dict[str, float]) -> dict[str, float]:
    """The cost of every symbol. A maze's marks and spaces stand on plain floor."""
    floor = terrain.get(".", 1)
    marks = dict.fromkeys(" SGE", 1 if floor == inf else floor)
    usual = marks if trip.is_maze else {"G": floor, "S": 1, "W": 1}
    return dict.fromkeys("#@OT", inf) | {".": floor} | usual | terrain


def styles_of(terrain: dict[str, float]) -> dict[str, Cell]:
    levels = sorted({cost for symbol, cost in terrain.items() if symbol not in ". "} - {inf})
    styles = {symbol: WALL for symbol, cost in terrain.items() if cost == inf}
    for symbol in terrain.keys() - styles.keys() - set(". "):
        rank = (levels.index(terrain[symbol]) + 0.5) / len(levels)
        styles[symbol] = Cell(symbol, fill="sky" if symbol in "~W" else SHADES[int(rank * len(SHADES))])
    return styles


@lru_cache(maxsize=4)
def shared_grid(board: CharMap, walls: str, diagonal: bool) -> Grid:
    """The hundreds of scenarios on one map use one grid."""
    return board.grid(walls, diagonal=diagonal, cut_corners=False)


@lru_cache(maxsize=4)
def shared_tolls(board: CharMap, prices: tuple[tuple[str, float], ...]) -> tuple[tuple[float, ...], float]:
    """The cost of entering each cell, and the lowest of them."""
    present = {symbol: price for symbol, price in prices if symbol in board.symbols}
    kind = int if all(isinstance(price, int) for price in present.values()) else float
    tolls = {symbol: kind(present.get(symbol, 0)) for symbol in set(board.symbols)}
    return tuple(map(tolls.__getitem__, board.symbols)), kind(min(present.values()))


@lru_cache(maxsize=4)
def scaled(board: CharMap, size: tuple[int, int]) -> CharMap:
    rows, columns = size
    cells = (board[cell_under(board, size, row, column)] for row in range(rows) for column in range(columns))
    return CharMap("".join(cells), columns, board.legend)


def scaling_of(trip: Trip) -> str:
    if not trip.size:
        return ""
    (rows, columns), board = trip.size, trip.board
    note = f"The scenario scales its map from {board.columns} by {board.rows} to {columns} by {rows}."
    return Notice(note) if (rows, columns) == (board.columns, board.rows) else note  # a swap, more likely


def end_of(board: CharMap, name: str, given: tuple[int, int] | None, marked: int | None, blocked: str) -> int:
    if given is None:
        if marked is None:
            mark = f"mark it with {name[0].upper()} in a maze, or give --set {name}=ROW,COLUMN"
            raise board.error(0, f"the map has no {name}; {mark}")
        given = divmod(marked, board.columns)
    row, column = given
    if not (0 <= row < board.rows and 0 <= column < board.columns):
        raise InputError(
            f"{name} {list(given)} is off the {board.rows}x{board.columns} map (cells count from 0)"
        )
    if board[row * board.columns + column] in blocked:
        raise InputError(f"{name} {list(given)} is a blocked cell")
    return row * board.columns + column
