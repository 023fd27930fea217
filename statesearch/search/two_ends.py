"""What a search from both ends needs of the rules: the goals to start from, and a way to join its halves."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.places import users_code
from statesearch.core.starts import Rooted
from statesearch.core.values import INFINITY, show
from statesearch.search.moves import MissingMove, indices_through
from statesearch.search.rules import Fault, Rules

MAX_GOALS = 100_000


class TooManyGoals(RuleError):
    """No promise is broken, but the search must go forwards only."""


def lack(rules: Rules) -> str:
    """What the problem must declare before it can be searched backwards."""
    if isinstance(rules.problem, Rooted):
        return "one start state, in place of `starts`"
    needs = [] if rules.goal_states else ["a method `goal_states()`"]
    needs += (
        [] if rules.reversible or rules.predecessors else ["`predecessors(state)` or `reversible = True`"]
    )
    return ", and ".join(needs)


def goals_of(rules: Rules) -> dict[Any, float]:
    """The representative of each goal, with the cost of stopping there."""
    assert rules.goal_states
    with users_code():
        given = rules.goal_states()
        if not isinstance(given, Iterable) or isinstance(given, str | bytes):
            raise _broken(f"`goal_states` must yield the goals or return a list of them, not {brief(given)}")
        states = list(map(rules.captured, islice(given, MAX_GOALS + 1)))
    if len(states) > MAX_GOALS:
        raise TooManyGoals(
            f"`goal_states` gives more than {MAX_GOALS:,} states, which is the limit", kind="backward"
        )
    try:
        goals = {goal: rules.ending(goal) for goal in map(rules.representative, map(rules.sealed, states))}
        for goal in islice(goals, 1):
            rules.children(goal, backward=True)
    except Fault as fault:
        raise backward_error(fault) from fault
    for goal, ending in goals.items():
        if ending == INFINITY:
            raise _broken(f"`goal_states` gives {brief(goal, 300)}, which `is_goal` rejects")
    return goals


def backward_error(fault: Fault) -> RuleError:
    """No path from the start need lead to such a state."""
    where = f"in the state {brief(fault.state, 1000)}\nwhich the search reached backwards from a goal"
    return RuleError(f"{fault}\n{where}", kind=fault.kind)


def unlisted_goal(state: Any) -> RuleError:
    return _broken(f"`goal_states` must give all the goals, but lacks {brief(state, 300)}")


def joined_path(rules: Rules, steps: Iterable[tuple[Any, float]], total: float) -> list[int]:
    """The moves through the states of both halves. Finding them also tests the promise."""
    try:
        return indices_through(rules, steps, abs(rules.root_cost) + abs(total))
    except MissingMove as fault:
        raise _broken(missing_move(rules, fault.state, fault.target, fault.cost or 0)) from None
    except Fault as fault:
        raise backward_error(fault) from fault


def missing_move(rules: Rules, state: Any, target: Any, value: float) -> str:
    promise = "`reversible` is true" if rules.reversible else "`predecessors` gives such a move"
    return (
        f"no move with the value {show(value)} leads from {brief(state, 300)} to {brief(target, 300)}, "
        f"though {promise}"
    )


def _broken(message: str) -> RuleError:
    return RuleError(message, kind="backward")
