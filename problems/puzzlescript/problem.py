"""A level of a PuzzleScript game as a problem."""

from collections.abc import Iterator
from typing import Any

from statesearch import (
    Gesture,
    InputError,
    Instance,
    Move,
    Notice,
    Picture,
    Problem,
    Result,
    Source,
    define,
    solve,
)
from statesearch_problems.puzzlescript.game import Game, Level, drawing_of
from statesearch_problems.puzzlescript.guide import distance_from_winning
from statesearch_problems.puzzlescript.pictures import Painter
from statesearch_problems.puzzlescript.planes import MOVEMENTS
from statesearch_problems.puzzlescript.tables import AGAIN, WON, Tables
from statesearch_problems.puzzlescript.turns import (
    MAX_TURNS,
    PARENT,
    START_KEY,
    Switches,
    board_for,
    differs,
    play,
)

Words = tuple[int, ...]
_MOST_PROBED = 150  # boards near the start, on which `remark` looks for an endless `again`
_PROBE_SECONDS = 0.3


class PuzzleScript(Problem[Words]):
    """Any PuzzleScript game without chance or real time: win a level in the fewest moves."""

    specialize = False

    def __init__(self, level: Level, /) -> None:
        game = level.game
        self.keys = len(MOVEMENTS) - ("noaction" in game.switches)
        self.painter, self.told = Painter(game), _told(game)
        self._start(level, {command for rule in game.rules for command in rule.commands})
        if not game.conditions:
            self.guide = None  # type: ignore[assignment]

    def _start(self, level: Level, commands: set[str]) -> None:
        game, keeps_checkpoint = level.game, {"checkpoint", "restart"} <= commands
        needs_movement = "require_player_movement" in game.switches
        runs_at_start = "run_rules_on_level_start" in game.switches
        self.switches = Switches(int(needs_movement), int(runs_at_start), int(keeps_checkpoint))
        tables = self.tables = Tables(game, drawing_of(level), keeps_checkpoint)
        self.initial = tuple(tables.blank[: tables.size])
        if not runs_at_start:
            return
        try:
            if not play(tables, self.switches, board := board_for(tables, self.initial), START_KEY):
                raise ValueError("`again` never ends")
        except ValueError as error:
            raise level.rows[0].error(f"when the rules run at the start of this level, {error}") from None
        self.initial = tuple(board.words[: tables.size])
        if "restart" not in commands:  # what changes only at the start can then be left out of the state
            tables = self.tables = Tables(game, tables.drawing(self.initial), False)
            self.initial = (self.initial[0], *tables.blank[1 : tables.size])

    def transitions(self, state: Words) -> Iterator[Move[Words]]:
        tables = self.tables
        board = board_for(tables, state)
        for key in range(0 if state[0] & WON else self.keys):
            if play(tables, self.switches, board, key) and differs(tables, board, PARENT):
                yield Move(MOVEMENTS[key], tuple(board.words[: tables.size]))

    def is_goal(self, state: Words) -> bool:
        return state[0] & WON != 0

    def guide(self, state: Words) -> int:
        return distance_from_winning(self.tables, state)

    def about(self) -> str:
        return self.told

    def gesture(self, state: Words, key: Any) -> Gesture:
        return Gesture(key)

    def picture(self, state: Words) -> Picture:
        return self.painter.picture(self.tables.drawing(state))

    def remark(self, result: Result[Words]) -> str:
        """Compiled code cannot report an endless `again`, so it is sought on the path and near the start."""
        if not any(rule.commands & AGAIN for rule in self.tables.rules):
            return ""
        starts = [self.initial, *result.states]
        probe = define(starts=starts, successors=self._boards_or_endless_key, is_goal=lambda s: len(s) == 1)
        found = solve(
            probe, engine="python", node_limit=len(starts) + _MOST_PROBED, time_limit=_PROBE_SECONDS
        )
        if found.stop_reason == "interrupted":
            raise KeyboardInterrupt
        if not found.states:
            return ""
        return Notice(
            f"On some boards, `{MOVEMENTS[found.states[-1][0]]}` starts an `again` that never ends, or "
            f"not within {MAX_TURNS:,} turns. It is no move there."
        )

    def _boards_or_endless_key(self, state: Words) -> Iterator[Words]:
        if len(state) > 1 and not state[0] & WON:
            board = board_for(self.tables, state)
            for key in range(self.keys):
                has_ended = play(self.tables, self.switches, board, key)
                yield tuple(board.words[: self.tables.size]) if has_ended else (key,)

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance | InputError]:
        game = Game(source.text)
        if not game.levels:
            raise InputError("the game has no level")
        for number, level in enumerate(game.levels, 1):
            yield Instance(f"{game.switches.get('title') or source.name} {number}", level)


def _told(game: Game) -> str:
    title, author = game.switches.get("title", "A PuzzleScript game"), game.switches.get("author")
    goal = "; ".join(condition.text for condition in game.conditions)
    return f"{title}{f', by {author}' if author else ''}.{f' To win: {goal}.' if goal else ''}"
