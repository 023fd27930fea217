"""Other ways to hand a fuzzed problem to the search. A `# run:` comment names one as `through`."""

from collections.abc import Callable, Iterator
from typing import Any

from statesearch import Dominance, Problem, adapt, define

_MEMBERS = ("sense", "initial_value", "max_depth", "acyclic", "is_goal", "final_value", "bound", "canonical")


def _members(problem: Problem[Any], *left_out: str) -> dict[str, Any]:
    return {name: getattr(problem, name) for name in _MEMBERS if name not in left_out}


def as_moves(problem: Any) -> Problem[Any]:
    def moves(state: Any) -> Iterator[Any]:
        for move in problem.transitions(state):
            yield move[1], move[2]

    return define(problem.initial, moves=moves, **_members(problem))


def as_successors(problem: Any) -> Problem[Any]:
    def successors(state: Any) -> Any:
        return (move[1] for move in problem.transitions(state))

    return define(problem.initial, successors=successors, **_members(problem, "bound"))


class _Textbook:
    def __init__(self, problem: Any) -> None:
        self.problem, self.initial = problem, problem.initial

    def actions(self, state: Any) -> Iterator[Any]:
        for move in self.problem.transitions(state):
            yield move[1], move[2]

    def result(self, state: Any, action: Any) -> Any:
        return action[0]

    def goal_test(self, state: Any) -> Any:
        return self.problem.is_goal(state)

    def path_cost(self, cost: Any, state: Any, action: Any, after: Any) -> Any:
        return cost + action[1]


def adapted(problem: Any) -> Problem[Any]:
    return adapt(_Textbook(problem))


def dominated(problem: Any) -> Problem[Any]:
    """The promise is false, but both engines must drop the same states for it. A bound could expose it."""
    if not hasattr(problem.initial, "mark"):
        return as_moves(problem)
    members, dominance = _members(problem, "bound"), Dominance(less=["mark"])
    return define(problem.initial, transitions=problem.transitions, dominance=dominance, **members)


def two_ended(problem: Any) -> Problem[Any]:
    """A fuzzed problem is a small tree, so the moves into a state are found by walking all of it."""

    def all_moves() -> Iterator[Any]:
        waiting = [problem.initial]
        while waiting:
            before = waiting.pop()
            for move in problem.transitions(before):
                waiting.append(move[1])
                yield before, move[1], move[2]

    def predecessors(state: Any) -> Iterator[Any]:
        return (("back", before, value) for before, after, value in all_moves() if after == state)

    def goal_states() -> list[Any]:
        return [
            state for state in [problem.initial, *(move[1] for move in all_moves())] if problem.is_goal(state)
        ]

    members = _members(problem, "bound", "canonical", "max_depth")
    return define(
        problem.initial,
        transitions=problem.transitions,
        predecessors=predecessors,
        goal_states=goal_states,
        **members,
    )


WRAPPERS: dict[str, Callable[[Any], Problem[Any]]] = {
    wrapper.__name__: wrapper for wrapper in (as_moves, as_successors, adapted, dominated, two_ended)
}
