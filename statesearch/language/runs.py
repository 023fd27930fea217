"""A repeated cell in a pattern, as in `@ {o} . -> . @ {o}`. It stands for that cell written once or more."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statesearch.language.boards import Board
from statesearch.language.snippets import Snippet

UNMATCHED_CHOICE = "a [choice] on the right needs one of the same length in that cell on the left"


class Token(NamedTuple):
    chars: str
    """Empty for `?`."""
    code: Snippet
    is_run: bool


class Row(NamedTuple):
    """One side of a pattern."""

    cells: tuple[str, ...]
    run: int
    """The position of the cell that is repeated."""

    def spread(self, repeats: int) -> list[int]:
        """For each cell of the board that it covers, which of `cells` lies there."""
        return [*range(self.run), *[self.run] * repeats, *range(self.run + 1, len(self.cells))]

    def select(self, codes: Sequence[str]) -> str:
        """Code for the one of `codes` whose cell lies `_at` cells ahead."""
        ends = [f"{at + 1}" if at < self.run else f"{at} + _repeats" for at in range(len(codes) - 1)]
        tests = "".join(f"({code}) if _at < {end} else " for code, end in zip(codes, ends, strict=False))
        return f"{tests}({codes[-1]})"


def _place(ahead: str) -> str:
    return f"[_row + ({ahead}) * _dr][_column + ({ahead}) * _dc]"


def _chain(tested: str, cases: Sequence[object], results: Sequence[object]) -> str:
    pairs = zip(cases, results[:-1], strict=False)
    return "".join(f"{result!r} if {tested} == {case!r} else " for case, result in pairs) + repr(results[-1])


class Run(NamedTuple):
    left: Row
    right: Row

    @property
    def _carries(self) -> bool:
        """`{?}` on the right puts down the run's own cells, which matters where it has moved."""
        return not self.right.cells[self.right.run] and self.left.run != self.right.run

    def overlaps(self) -> set[tuple[int, int]]:
        """The cells of the left and the right side that lie on one another, at any length of the run."""
        lengths = range(1, len(self.left.cells) + 1)
        return {pair for n in lengths for pair in zip(self.left.spread(n), self.right.spread(n), strict=True)}

    def changeable(self) -> Iterator[str]:
        for left, right in self.overlaps():
            before, after = self.left.cells[left], self.right.cells[right]
            if (after and after != before) or (right == self.right.run and self._carries):
                yield before

    def fits(self, board: Board, row: int, column: int, dr: int, dc: int) -> bool:
        last = len(self.left.cells) - 1
        return 0 <= row + last * dr < len(board) and 0 <= column + last * dc < len(board[0])

    def longest(self) -> str:
        """Code for how many cells of `_state` it could cover."""
        left = self.left
        start = f"_row + {left.run} * _dr, _column + {left.run} * _dc, _dr, _dc"
        tail, chars = len(left.cells) - left.run - 1, left.cells[left.run]
        return f"_longest_run(_state.board, {start}, {tail}, {chars!r}, {not chars})"

    def test(self) -> str:
        """Code for whether the cells after a run of `_repeats` match."""
        tests = [
            f"_state.board{_place(f'{at - 1} + _repeats')} {'==' if len(chars) == 1 else 'in'} {chars!r}"
            for at, chars in enumerate(self.left.cells)
            if at > self.left.run and chars
        ]
        return " and ".join(tests) or "True"

    def writes(self) -> Iterator[str]:
        left, right = self
        news = [_chain("_choice", range(len(chars)), chars) if chars else "_old" for chars in right.cells]
        if self._carries:
            news[right.run] = f"_state.board{_place(f'_at + {left.run - right.run}')}"
        yield f"for _at in _range({len(left.cells) - 1} + _repeats):"
        yield f"    _old = _state.board{_place('_at')}"
        if any(len(chars) > 1 for chars in right.cells):
            choices = [_chain("_old", chars, range(len(chars) or 1)) for chars in left.cells]
            yield f"    _choice = {left.select(choices)}"
        yield f"    _after.board{_place('_at')} = {right.select(news)}"


def parse_run(code: Snippet, left: list[Token], right: list[Token]) -> Run:
    rows = []
    for side in (left, right):
        runs = [at for at, token in enumerate(side) if token.is_run]
        if len(runs) != 1:
            raise (side[runs[1]].code if runs else code).error(
                "a pattern has one {run} on each side, or none"
            )
        rows.append(Row(tuple(token.chars for token in side), runs[0]))
    if len(left) != len(right):
        raise code.error(
            f"both sides of a pattern need the same cells, but these have {len(left)} and {len(right)}"
        )
    run = Run(*rows)
    for before, after in sorted(run.overlaps()):
        if 1 < len(right[after].chars) != len(left[before].chars):
            advice = "; {?} moves a run's cells as they are" * right[after].is_run
            raise right[after].code.error(f"{UNMATCHED_CHOICE}, however long the run is{advice}")
    return run


def longest_run(
    board: Board, row: int, column: int, dr: int, dc: int, tail: int, kinds: str, is_any: bool
) -> int:
    """How many cells in a line are of these kinds, with room for `tail` more. Compiled rules inline it."""
    length = 0
    while 0 <= row + tail * dr < len(board) and 0 <= column + tail * dc < len(board[row]):
        if not (is_any or board[row][column] in kinds):
            break
        length, row, column = length + 1, row + dr, column + dc
    return length
