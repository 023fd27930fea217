"""The screen of `play`, and what its keys do. pages/play.js says the same things in a browser."""

from collections.abc import Callable

from click import style
from rich.cells import cell_len, set_cell_size

from statesearch.core.values import clearly_less, show
from statesearch.tools.play.controls import ARROWS, about, gesture_of, keys_of, steering
from statesearch.tools.play.game import Game
from statesearch.tools.replay.walk import Choice
from statesearch.view.boards import board_of, one_line, wrapped
from statesearch.view.terminal.replay import board_lines
from statesearch.view.words import noun_of, plural, signed

_FEWEST_LIST_ROWS = 2


def standing(game: Game) -> tuple[str, str]:
    """How the game stands, and a colour for it."""
    walk, best, since = game.walk, game.best, game.lost_since
    noun, final, sign = noun_of(walk.rules.problem.sense), walk.final(), walk.rules.sign
    if final is not None and game.is_won:
        ending = "Solved" if sign > 0 else "Finished"
        text = f"{ending}: {noun} {show(final)} in {plural(walk.step.depth, 'move')}."
        if best is not None:
            text += (
                f" The best is {show(best)}."
                if clearly_less(sign * best, sign * final)
                else " That is the best."
            )
        return text, "green"
    if since == 0:
        return "This puzzle cannot be won.", "red"
    if since is not None:
        how = " in the moves that are left" * (walk.moves_left is not None)
        return f"It can no longer be won{how}. Undo {plural(walk.step.depth - since + 1, 'move')}.", "red"
    return ("" if final is None else f"Stopping here gives {noun} {show(final)}."), "cyan"


class Screen:
    def __init__(self, name: str, game: Game, redraw: Callable[[], None]) -> None:
        self.name, self.game, self.redraw = name, game, redraw
        self.noun = noun_of(game.walk.rules.problem.sense)
        self.message, self.about = "", about(game.walk.rules.problem)
        self._reset()

    def _reset(self) -> None:
        self.typed, self.page = "", 0
        self.hinted: Choice | None = None

    def press(self, key: str) -> bool:
        """False if the key could not be obeyed. `message` then says why."""
        game, self.message = self.game, ""
        if key in ARROWS or key in ("x", "action"):
            return self._steer(key if key in ARROWS else "action")
        if key.isascii() and key.isdecimal():
            self.typed += key
            # It waits only if another digit could follow.
            return (len(self.typed) < 9 and 0 < 10 * int(self.typed) <= len(game.choices)) or self.enter()
        if key == "enter":
            return self.enter()
        if key == "backspace" and self.typed:
            self.typed = self.typed[:-1]
        elif key in ("u", "z", "backspace", "undo"):
            if not game.walk.step.depth:
                return self._refuse("There is nothing to undo.")
            game.go_back(game.walk.step.depth - 1)
            self._reset()
        elif key in ("r", "restart"):
            game.go_back(0)
            self._reset()
        elif key in ("h", "?", "hint"):
            self._hint()
        elif key == "tab":
            self.page += 1
        else:
            return self._refuse("That key does nothing.")
        return True

    def enter(self) -> bool:
        typed, self.typed, choices = self.typed, "", self.game.choices
        if typed:
            if len(typed) > 9 or not 0 < int(typed) <= len(choices):
                return self._refuse(f"There is no move {one_line(typed, 12)}.")
            return self._take(choices[int(typed) - 1])
        return self._take(self.hinted) if self.hinted else self._refuse("Choose a move, or ask for a hint.")

    def _refuse(self, why: str) -> bool:
        self.message = why
        return False

    def _take(self, move: Choice) -> bool:
        self.game.take(move)
        self._reset()
        return True

    def _keys(self) -> list[str | None]:
        walk, choices = self.game.walk, self.game.choices
        gestures = [gesture_of(walk.rules.problem, walk.step.state, choice.action) for choice in choices]
        return keys_of(gestures, [choice.label for choice in choices])

    def _steer(self, direction: str) -> bool:
        choices = self.game.choices
        directions = self._keys()
        fitting = [choice for choice, way in zip(choices, directions, strict=True) if way == direction]
        if len(fitting) == 1:
            return self._take(fitting[0])
        if not fitting:
            return self._refuse(
                f"No move goes {direction}." if any(directions) else "Choose a move by its number."
            )
        return self._refuse(
            f"Several moves go {direction}: {', '.join(str(c.number) for c in fitting[:12])}."
        )

    def _hint(self) -> None:
        game = self.game
        if not game.advice.lost and game.advice.to_go is None:
            self.message = "Searching..."
            self.redraw()
        self.hinted, advice = game.hint(), game.advice
        if advice.to_go is None:
            self.message = "No move helps." if advice.lost else "No way to win was found within the limits."
        elif self.hinted is None:
            self.message = "Hint: stop here."
        else:
            total = f"{self.noun} {show(game.walk.step.total + advice.to_go)}"
            worth = (
                f"The best from here is {total}"
                if advice.proved
                else f"It leads to {total}, perhaps not the best"
            )
            self.message = f"Hint: {one_line(self.hinted.label, 80)}. {worth}. Enter plays it."

    def lines(self, width: int, height: int) -> list[str]:
        game, (words, colour) = self.game, standing(self.game)
        step, left = game.walk.step, game.walk.moves_left
        facts = [
            plural(step.depth, "move") + ("" if left is None else f", {left:,} left"),
            f"{self.noun} {show(step.total)}",
        ]
        facts += [] if game.best is None else [f"best {show(game.best)}"]
        head = [f"{style(one_line(self.name, max(10, width // 2)), bold=True)}   {'   '.join(facts)}"]
        head += [*(style(line, dim=True) for line in wrapped(self.about, width, 2 if height > 20 else 1)), ""]
        notes = [style(line, fg=colour, bold=True) for line in wrapped(words, width, 2)]
        notes += wrapped(f"Move {self.typed}_  (Enter plays it)" if self.typed else self.message, width, 2)
        notes += [""] * (2 - len(notes))  # the list stays where it is
        arrows = steering(self._keys())
        keys = "arrows or " * any(arrows) + "number: move   " + "x: action   " * ("action" in arrows)
        keys += "u: undo   r: restart   h: hint   q: quit"
        foot = ["", *(style(line, dim=True) for line in wrapped(keys, width, 2))]
        room = height - len(head) - len(notes) - len(foot) - 1
        board = self._board(width, max(3, room - _FEWEST_LIST_ROWS))
        return [*head, *board, "", *notes, *self._list(arrows, width, max(2, room - len(board))), *foot]

    def _board(self, width: int, height: int) -> list[str]:
        game, problem = self.game, self.game.walk.rules.problem
        board = board_of(problem, game.walk.step.state)
        if isinstance(board, str):
            lines = board_lines(board, None)
            lines = (
                wrapped(lines[0], width, height) if len(lines) == 1 and cell_len(lines[0]) > width else lines
            )
            return lines if len(lines) <= height else [*lines[: height - 1], "…"]
        before = board_of(problem, game.steps[-2].state) if len(game.steps) > 1 else None
        return board_lines(board, before, (width, height))

    def _list(self, arrows: list[str | None], width: int, height: int) -> list[str]:
        """The moves in columns, a page at a time."""
        choices = self.game.choices
        if not choices:
            return ["No move is left."]
        digits, is_weighted = len(str(len(choices))), any(choice.value != 1 for choice in choices)
        texts = [
            f"{choice.number:>{digits}} {ARROWS.get(arrow or '', ' ')} {one_line(choice.label, 200)}"
            + f"  {signed(choice.value)}" * is_weighted
            for choice, arrow in zip(choices, arrows, strict=True)
        ]
        wide = min(width, max(map(cell_len, texts)) + 3)
        columns = 1 if len(texts) <= min(height, 9) else max(1, width // wide)
        rows = min(-(-len(texts) // columns), height - (len(texts) > columns * height))
        pages = -(-len(texts) // (rows * columns))
        first = self.page % pages * rows * columns
        last = min(len(texts), first + rows * columns)
        hinted = self.hinted.number - 1 if self.hinted else None
        lines = [
            "".join(
                style(set_cell_size(texts[at], wide), reverse=at == hinted or None)
                for at in range(row, last, rows)
            )
            for row in range(first, min(last, first + rows))
        ]
        return lines + [style(f"Page {self.page % pages + 1} of {pages}; Tab turns it.", dim=True)] * (
            pages > 1
        )
