"""What a user writes: a `Problem`, its states and its moves."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Final, Generic, Literal, NamedTuple, Protocol, TypeVar, cast

from statesearch.core.dominance import Dominance
from statesearch.core.errors import InputError, RuleError, brief
from statesearch.core.places import users_code
from statesearch.core.plain_picture import plain_picture
from statesearch.core.values import Sentinel, show

if TYPE_CHECKING:
    from statesearch.core.gesture import Gesture
    from statesearch.core.picture import Picture
    from statesearch.core.result import Result
    from statesearch.core.source import Instance, Source


class State(Protocol):
    """Numbers, text, and any nest of tuples, lists, dicts, sets and objects.

    States are compared by equality, and objects without `__eq__` by their attributes. Each rule gets its own
    copy of a state that can change, and each child is copied as it is yielded.
    """


S = TypeVar("S", bound=State)
S_co = TypeVar("S_co", bound=State, covariant=True)


class Transition(Protocol[S_co]):
    """A move: what was done, the state it leads to, and its cost or score."""

    @property
    def action(self) -> Any: ...
    @property
    def state(self) -> S_co: ...
    @property
    def value(self) -> float: ...


class Move(NamedTuple, Generic[S_co]):
    """The stock transition. A plain `(action, state, value)` tuple also serves."""

    action: Any
    state: S_co
    value: float = 1


DEAD_END: Final = cast(float, Sentinel("DEAD_END", __name__))
"""What `bound` returns when no goal can be reached from a state."""


class Problem(Generic[S]):
    """A puzzle's rules. Subclass it and give `initial`, `transitions` and, to minimize, `is_goal`."""

    initial: S
    starts: Collection[S]
    """Several start states, in place of `initial`."""
    sense: Literal["minimize", "maximize"] = "minimize"
    initial_value: float = 0
    max_depth: int | None = None
    acyclic: bool = False

    dominance: Dominance | None = None
    reversible: bool = False
    """Each move can be undone at the same value. With `goal_states`, it allows a search from both ends."""

    specialize: bool = True
    """Compiled code has the first instance's numbers built in. False gives code that serves all instances."""

    # These are optional methods.
    bound: Callable[[S], float] | None = None
    """What is still to come from a state is no better than this; or `DEAD_END`."""
    canonical: Callable[[S], S] | None = None
    """One representative for states with equal futures."""
    guide: Callable[[S], float] | None = None
    """A number, lower for states that look better. It promises nothing."""
    goal_states: Callable[[], Iterable[S]] | None = None
    """All the goals."""
    predecessors: Callable[[S], Iterable[Transition[S] | tuple[Any, S, float]]] | None = None
    """A move back to each state that leads to this one. It serves in place of `reversible`."""

    def transitions(self, state: S, /) -> Iterable[Transition[S] | tuple[Any, S, float]]:
        """Yield the moves from a state, always in the same order."""
        raise RuleError(f"{type(self).__name__} needs a method `transitions(self, state)`")

    def is_goal(self, state: S, /) -> bool:
        """May a path stop here? It may also go on."""
        return True

    def final_value(self, state: S, /) -> float:
        """What is added to a path that stops here."""
        return 0

    def unpruned(self) -> Problem[Any]:
        """The same puzzle with every legal move, if `transitions` leaves out some that cannot help."""
        return self

    def label(self, state: S, action: Any, /) -> str:
        """A move in words, given the state before it."""
        return str(action)

    def picture(self, state: S, /) -> Picture | str:
        """A state as text or as a grid of styled cells."""
        return plain_picture(state)

    def about(self) -> str:
        """The goal and the rules in a few sentences, for a player."""
        return " ".join((type(self).__doc__ or "").strip().partition("\n\n")[0].split())

    def gesture(self, state: S, action: Any, /) -> Gesture | None:
        """How a player makes a move. None leaves it to be read from the move's label."""
        return None

    def playable(self) -> Problem[Any]:
        """The game as a page should play it, such as with each step of a walk as a move."""
        return self

    def opening(self) -> Iterable[tuple[str, S]]:
        """The steps that set up `initial`, for `replay --detail`: each in words, with the state after it."""
        return ()

    def detail(self, state: S, action: Any, /) -> Iterable[tuple[str, S]]:
        """The steps inside a move, for `replay --detail`: each in words, with the state after it."""
        return ()

    def answer(self, result: Result[S], /) -> str:
        """The line that `--answer` prints."""
        return "-1" if result.value is None else show(result.value)

    def remark(self, result: Result[S], /) -> str:
        """What the puzzle itself has to say about a result. It becomes part of `Result.note`."""
        return ""

    @classmethod
    def read(cls, source: Source, /) -> Iterable[Instance | InputError]:
        """The instances in a file of the puzzle's own format."""
        raise InputError(f"{cls.__name__} has no file format, so it takes no input")


def overrides(problem: object, member: str) -> bool:
    """Does this problem, or problem class, give its own `member` instead of the default?"""
    if (found := getattr(problem, member, None)) is None:
        return False
    default = getattr(Problem, member, None)
    return getattr(found, "__func__", found) is not getattr(default, "__func__", default)


class Origin(NamedTuple):
    """What a loaded problem remembers of its file."""

    name: str
    search: Mapping[str, Any] = {}


def origin_of(problem: Problem[Any]) -> Origin:
    origin: Origin | None = getattr(problem, "_statesearch_origin", None)
    return origin or Origin(type(problem).__name__)


def set_origin(problem: Problem[Any], origin: Origin) -> None:
    object.__setattr__(problem, "_statesearch_origin", origin)  # the problem may be a frozen dataclass


def game_of(problem: Problem[Any], member: Literal["unpruned", "playable"] = "unpruned") -> Problem[Any]:
    """The problem with every legal move, for whatever is about the game and not about one best solution."""
    if not isinstance(problem, Problem) or not overrides(problem, member):
        return problem
    with users_code():
        game = getattr(problem, member)()
    if not isinstance(game, Problem):
        raise RuleError(f"`{member}` must return a problem, not {brief(game)}")
    set_origin(game, origin_of(problem))
    return game
