"""How far a board looks from its win conditions."""

from statesearch_problems.puzzlescript.matching import cells_of, matches_anywhere
from statesearch_problems.puzzlescript.tables import Tables

_AMISS, _A_STEP = 10, 2  # against one step of the player
_MOST_CELLS = 40  # of one kind, between which distances are taken


def _points(tables: Tables, words: list[int], segment: int) -> list[tuple[int, int]]:
    cells = cells_of(tables, words, tables.segments[segment])
    return [divmod(cell, tables.height) for cell in cells]


def _distance(point: tuple[int, int], others: list[tuple[int, int]]) -> int:
    return min((abs(point[0] - x) + abs(point[1] - y) for x, y in others[:_MOST_CELLS]), default=0)


def distance_from_winning(tables: Tables, state: tuple[int, ...]) -> int:
    """The cells that are amiss, how far each is from what it lacks, and how far a player is from one."""
    words, total, leads = list(tables.blank), 0, [(0, 0)][:0]
    for offset in range(tables.size):
        words[offset] = state[offset]
    for number in range(tables.goal_count):
        goal = tables.goals[number]
        if matches_anywhere(tables, words, tables.segments[goal.segment]) != goal.wanted:
            sources = _points(tables, words, goal.sources)
            targets = _points(tables, words, goal.targets) if goal.targets >= 0 else sources[:0]
            distances = [_AMISS + _A_STEP * _distance(point, targets) for point in sources]
            total += min(distances, default=4 * _AMISS) if goal.wanted else sum(distances)
            leads += sources if goal.follows_sources else targets
    return total + min(
        (_distance(player, leads) for player in _points(tables, words, tables.player)), default=0
    )
