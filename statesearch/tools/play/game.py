"""A game in progress."""

from statesearch.core.values import clearly_less
from statesearch.search.moves import move_to
from statesearch.search.rules import Rules
from statesearch.tools.play.advisers import Advice, Adviser
from statesearch.tools.replay.walk import Choice, Step, Walk


class Game:
    def __init__(self, rules: Rules, adviser: Adviser) -> None:
        self.walk, self.adviser = Walk(rules), adviser
        self.steps: list[Step] = []
        self._advice: list[Advice] = []
        self._arrive()

    def _arrive(self) -> None:
        self.choices = self.walk.choices()
        is_lost = bool(self._advice) and self.advice.lost
        self.steps.append(self.walk.step)
        self._advice.append(self.advice if is_lost else self.adviser.advice(self.walk))

    def take(self, move: Choice) -> None:
        self.walk.take(move)
        self._arrive()

    def go_back(self, depth: int) -> None:
        """To the position after so many moves."""
        del self.steps[depth + 1 :], self._advice[depth + 1 :]
        self.walk.path.shorten(depth)
        self.walk.step = self.steps[-1]
        self.choices = self.walk.choices()

    @property
    def advice(self) -> Advice:
        return self._advice[-1]

    @property
    def lost_since(self) -> int | None:
        """The number of moves after which the game was first known to be lost."""
        return next((depth for depth, advice in enumerate(self._advice) if advice.lost), None)

    @property
    def best(self) -> float | None:
        """The best value of a whole game, if that is proved."""
        start = self._advice[0]
        return self.steps[0].total + start.to_go if start.proved and start.to_go is not None else None

    @property
    def is_won(self) -> bool:
        """At a goal, with nothing to gain by going on."""
        rules, final, to_go = self.walk.rules, self.walk.final(), self.advice.to_go
        if final is None or not self.choices:
            return final is not None
        if to_go is None or not self.advice.proved:
            return rules.sign > 0 and rules.final_value is None
        return not clearly_less(rules.sign * (self.walk.step.total + to_go), rules.sign * final)

    def hint(self) -> Choice | None:
        """The next move of the best way that can be found. It also brings `advice` up to date."""
        if not self.advice.lost:
            self._advice[-1] = self.adviser.advice(self.walk, thorough=True)
        if (move := self.advice.move) is None:
            return None
        found = move_to(((choice, choice.state, choice.value) for choice in self.choices), *move)
        return found[1][0] if found else None
