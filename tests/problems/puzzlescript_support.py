"""Playing a PuzzleScript game by keys, as its own engine does."""

from statesearch_problems.puzzlescript import PuzzleScript
from statesearch_problems.puzzlescript.game import Game
from statesearch_problems.puzzlescript.planes import MOVEMENTS
from statesearch_problems.puzzlescript.sections import sections_of
from statesearch_problems.puzzlescript.turns import NO_KEY, RESTART_KEY, board_for, play

KEYS = {name: key for key, name in enumerate(MOVEMENTS)} | {"tick": NO_KEY, "restart": RESTART_KEY}


def level_numbers(text, game):
    """For each entry of LEVELS, messages too, the number of its level or None."""
    messages = [
        line.number for line in sections_of(text)["levels"] if line.text.lower().startswith("message")
    ]
    entries = [(line, None) for line in messages] + [
        (level.rows[0].number, n) for n, level in enumerate(game.levels)
    ]
    return [number for _, number in sorted(entries)]


def names_in(game, problem, state):
    width, height, planes = problem.tables.drawing(state)
    named = [(thing.name.lower(), plane) for thing, plane in zip(game.names.objects, planes, strict=True)]
    return [
        [sorted(n for n, plane in named if plane >> x * height + y & 1) for x in range(width)]
        for y in range(height)
    ]


def with_checkpoints(game, number):
    """The key for restart needs them even where no rule does."""
    problem = PuzzleScript(game.levels[number])
    problem._start(game.levels[number], {"checkpoint", "restart"})
    return problem, problem.initial


def final_board(text, entry, inputs):
    """A win goes on to the next entry. If that is no level, the last board stays."""
    game = Game(text)
    numbers = level_numbers(text, game)
    problem, state = with_checkpoints(game, numbers[entry])
    history = []
    for name in inputs:
        if name in ("undo", "restart") and f"no{name}" in game.switches:
            continue
        if name == "undo":
            earlier = [
                past
                for past in history
                if past[1 : 1 + problem.tables.object_words] != state[1 : 1 + problem.tables.object_words]
            ]
            while history and (not earlier or history[-1] is not earlier[-1]):
                history.pop()
            end = 1 + problem.tables.object_words
            state = (state[0], *history.pop()[1:end], *state[end:]) if history else state
            continue
        board = board_for(problem.tables, state)
        assert play(problem.tables, problem.switches, board, KEYS[name])
        history.append(state)
        state = tuple(board.words[: problem.tables.size])
        if problem.is_goal(state):
            entry, state = entry + 1, (state[0] - 1, *state[1:])
            if entry < len(numbers) and numbers[entry] is not None:
                (problem, state), history = with_checkpoints(game, numbers[entry]), []
    return names_in(game, problem, state)
