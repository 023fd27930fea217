"""A file's rules as parsed: what `spec` reads from YAML and `generate` turns into a class."""

import ast
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from statesearch.core.dominance import Dominance
from statesearch.language.boards import Legend
from statesearch.language.patterns import Pattern
from statesearch.language.snippets import Spot

Body = list[ast.stmt]


class Param(NamedTuple):
    name: str
    spot: Spot
    hint: Any
    default: Any


class Definition(NamedTuple):
    """A constant, a field's initial value, or a helper."""

    name: str
    spot: Spot
    body: Body
    arguments: tuple[str, ...] | None = None
    """None unless it is a helper."""
    from_board: bool = False
    """A constant that may read the board as it was drawn."""


@dataclass
class MoveRule:
    spot: Spot
    name: list[ast.expr] = field(default_factory=list)
    """The parts of its label."""
    pattern: Pattern | None = None
    loops: list[tuple[ast.expr, ast.expr]] = field(default_factory=list)
    """Each is a target and what it ranges over."""
    when: ast.expr | None = None
    do: Body = field(default_factory=list)
    ensure: ast.expr | None = None
    value: ast.expr | None = None
    title: str = ""
    """Its name as it was written, or else its pattern or number."""


@dataclass
class RuleSet:
    name: str
    summary: str
    spot: Spot
    params: list[Param] = field(default_factory=list)
    legend: Legend | None = None
    definitions: list[Definition] = field(default_factory=list)
    requirements: list[ast.expr] = field(default_factory=list)
    fields: list[Definition] = field(default_factory=list)
    moves: list[MoveRule] = field(default_factory=list)
    settle: list[MoveRule] = field(default_factory=list)
    predecessors: list[MoveRule] = field(default_factory=list)
    goal_states: list[MoveRule] = field(default_factory=list)
    """The goals, each written as a move from the initial state."""
    bodies: dict[str, Body] = field(default_factory=dict)
    """By key: goal, always, bound, guide, final_value, initial_value, max_depth, canonical and picture."""
    sense: Literal["minimize", "maximize"] = "minimize"
    acyclic: bool = False
    reversible: bool = False
    dominance: Dominance | None = None

    @property
    def all_moves(self) -> list[MoveRule]:
        return [*self.moves, *self.predecessors, *self.goal_states, *self.settle]
