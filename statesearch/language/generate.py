"""Writing a rule set as Python, and making a `Problem` subclass of it."""

import ast
import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from statesearch.language.analysis import SETTINGS, Analysis
from statesearch.language.guards import COUNT_A_ROUND, Counting, Metering
from statesearch.language.model import MoveRule, RuleSet
from statesearch.language.patterns import Pattern
from statesearch.language.problem import GeneratedCode, GridProblem, RulesProblem
from statesearch.language.snippets import Spot, spot_of
from statesearch.language.writer import METHODS, Writer


def problem_class(rules: RuleSet, path: Path, source: Sequence[str]) -> type[RulesProblem]:
    """The class for these rules. `source` has the lines of their file. Errors have a place but no path."""
    analysis = Analysis(rules)
    metered, lean = (writer(analysis).define(str(path), source) for writer in (_MeteredWriter, _LeanWriter))
    members: dict[str, Any] = {"__doc__": rules.summary, "sense": rules.sense, "acyclic": rules.acyclic}
    members |= {"reversible": rules.reversible, "dominance": rules.dominance}
    if rules.goal_states:
        members["goal_states"] = lambda self: [move.state for move in metered["_goals"](self, self.initial)]
    for name in (
        "transitions",
        *["predecessors"] * bool(rules.predecessors),
        *(method for key, method in METHODS.items() if key in rules.bodies),
    ):
        members[name] = metered[f"_{name}"]
        members[name].compiles_as = lean[f"_{name}"]
    members["transitions"].least_step = int(not any(move.value for move in rules.moves))
    if distance := metered.get("_distance"):
        members["is_goal"].distance, distance.compiles_as = distance, lean["_distance"]
    base = GridProblem if rules.legend else RulesProblem

    def __init__(self: Any, /, *board: Any, **params: Any) -> None:
        base.__init__(self, *board, **params)
        if analysis.known.prunes:
            self._arguments = board, params

    argument = inspect.Parameter
    leading = [
        argument(name, argument.POSITIONAL_ONLY) for name in ("_self", "_board")[: 1 + bool(rules.legend)]
    ]
    params = [
        argument(p.name, argument.KEYWORD_ONLY, default=p.default, annotation=p.hint) for p in rules.params
    ]
    vars(__init__)["__signature__"] = inspect.Signature([*leading, *params])
    members |= {"__module__": "rules", "__init__": __init__, "code": GeneratedCode(analysis, metered, path)}
    return type(rules.name, (base,), members)


class _MeteredWriter(Writer):
    context = "_self, _state, _meter"
    rewriter = Metering()

    def write(self) -> None:
        super().write()
        for item in self.analysis.order:
            if item.arguments is None:
                self.function(f"_value_{item.name}", item.body, item.spot)
        for number, requirement in enumerate(self.analysis.requirements):
            spot = spot_of(requirement.test)
            with self.out.function(spot, f"_require_{number}({self.context})"):
                self.out.add(spot, "return ", self.expression(requirement.test))
        for key in (*SETTINGS, "picture"):
            if body := self.rules.bodies.get(key):
                self.function(f"_rule_{key}", body, spot_of(body[0]))

    def enter(self, spot: Spot) -> None:
        self.out.add(spot, "_meter = _Meter()")

    def begin(self, spot: Spot, steps: int) -> None:
        if steps:
            self.out.add(spot, f"_meter.step({steps})")

    def round(self, spot: Spot, steps: int, bounded: bool) -> None:
        self.begin(spot, steps)

    def match(self, number: int, pattern: Pattern, steps: int) -> None:
        self.out.add(pattern.spot, f"_meter.step(len(_self.placements_{number}))")
        super().match(number, pattern, steps)

    def seal(self, spot: Spot) -> None:
        self.out.add(spot, self.finished())

    def finished(self) -> str:
        return "_meter.keep(_after)"

    def snapshot(self) -> str:
        return "_meter.keep(_state.copy())"

    def checked(self, key: str, code: str | ast.expr) -> list[str | ast.expr]:
        if key.endswith("value"):
            return ["_checked_value(", code, f", {self.rules.sense == 'minimize'})"]
        if key in ("bound", "guide"):
            return ["_checked_bound(", code, f", {key!r})"]
        return ["_checked_condition(", code, ")"]

    def label(self, move: MoveRule) -> list[str | ast.expr]:
        if len(move.name) == 1 and isinstance(getattr(move.name[0], "value", None), str):
            return [move.name[0]]
        return ["_meter.words(", *(code for part in move.name for code in (self.expression(part), ", ")), ")"]

    def variables(self, number: int) -> set[str]:
        return self.analysis.pattern_variables[number][1]


class _LeanWriter(Writer):
    context = "_self, _state"
    rewriter = Counting()

    def enter(self, spot: Spot) -> None:
        self.out.add(spot, "_rounds = 0")

    def begin(self, spot: Spot, steps: int) -> None:
        self.enter(spot)

    def round(self, spot: Spot, steps: int, bounded: bool) -> None:
        for line in () if bounded else COUNT_A_ROUND.split("\n"):
            self.out.add(spot, line)

    def label(self, move: MoveRule) -> list[str | ast.expr]:
        return ["0"]  # a solution gets its labels when Python replays it

    def variables(self, number: int) -> set[str]:
        return self.analysis.pattern_variables[number][0]
