"""A forced move: order a film's scenes, where each actor is paid from their first scene to their last.

statesearch run examples/talent_scheduling.py
statesearch run examples/talent_scheduling.py --input film.txt
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from statesearch import InputError, Instance, Move, Problem, Source

Scenes = frozenset[int]


class Film(NamedTuple):
    roles: Sequence[Scenes]
    """The scenes of each actor."""
    wages: Sequence[int]
    days: Sequence[int]
    """Of each scene."""


SAMPLE = Film(
    [frozenset(scenes) for scenes in ([0, 2, 5, 7], [0, 1, 3], [1, 4, 5, 6], [2, 3, 6], [4, 7])],
    wages=[5, 3, 4, 2, 8],
    days=[1, 2, 1, 3, 1, 2, 2, 1],
)


class TalentScheduling(Problem[Scenes]):
    """A state is the scenes that are still to be shot."""

    acyclic = True
    pruning = True

    def __init__(self, film: Film = SAMPLE, /) -> None:
        self.roles, self.wages, self.days = film
        scenes, actors = range(len(film.days)), range(len(film.roles))
        self.cast = [sum(1 << actor for actor in actors if scene in film.roles[actor]) for scene in scenes]
        self.least = [self.days[scene] * self.payroll(self.cast[scene]) for scene in scenes]
        self.initial = frozenset(scenes)

    def payroll(self, actors: int) -> int:
        """A day's wages for the actors in a bit mask."""
        return sum(wage * (actors >> actor & 1) for actor, wage in enumerate(self.wages))

    def transitions(self, todo: Scenes) -> Iterator[Move[Scenes]]:
        needed = arrived = 0
        for scene, cast in enumerate(self.cast):
            needed, arrived = (needed | cast, arrived) if scene in todo else (needed, arrived | cast)
        present = needed & arrived
        for scene, cast in enumerate(self.cast):
            # If no one waits and no one comes, now is the scene's best time.
            if cast == present and scene in todo and self.pruning:
                yield Move(scene, todo - {scene}, self.least[scene])
                return
        for scene in todo:
            yield Move(scene, todo - {scene}, self.days[scene] * self.payroll(present | self.cast[scene]))

    def unpruned(self) -> Problem[Scenes]:
        game = copy(self)
        game.pruning = False
        return game

    def is_goal(self, todo: Scenes) -> bool:
        return not todo

    def bound(self, todo: Scenes) -> int:
        return sum(self.least[scene] for scene in todo)

    def label(self, todo: Scenes, scene: int) -> str:
        return f"shoot scene {scene + 1}"

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """A title, how many scenes and actors, each actor's 0s and 1s and wage, and each scene's days."""
        words = [word for row in source.rows() for word in row]
        if len(words) < 2:
            raise InputError("the file must start with the numbers of scenes and of actors")
        scenes, actors = (
            words[0].integer("the number of scenes", 1, 500),
            words[1].integer("the number of actors", 1, 500),
        )
        if len(words) != (wanted := 2 + actors * (scenes + 1) + scenes):
            raise words[-1].error(
                f"{scenes} scenes and {actors} actors need {wanted} numbers, not {len(words)}"
            )
        rows = [words[start : start + scenes + 1] for start in range(2, wanted - scenes, scenes + 1)]
        roles = [frozenset(at for at in range(scenes) if row[at].integer("a mark", 0, 1)) for row in rows]
        wages = [row[-1].integer("a wage", 0, 10**9) for row in rows]
        yield Instance(
            source.name, Film(roles, wages, [day.integer("a length", 0, 10**9) for day in words[-scenes:]])
        )
