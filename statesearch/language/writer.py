"""The shape of the Python that a rule set is written as, which both engines' versions share."""

import ast
import copy
from collections.abc import Sequence
from itertools import count
from typing import Any

from statesearch.core.problem import DEAD_END, Move
from statesearch.language import meter, runs, sets, settling, texts
from statesearch.language.analysis import Analysis
from statesearch.language.boards import BOARD_FUNCTIONS
from statesearch.language.goal_distance import GAP, SIZE, distance_from, gap, size
from statesearch.language.guards import steps_for
from statesearch.language.listing import Listing
from statesearch.language.model import Body, MoveRule
from statesearch.language.names import BOARD_PREFIX, HELPER_PREFIX, local_name
from statesearch.language.ordering import IN_ORDER, Ordering, as_statements, has_sets
from statesearch.language.patterns import NAMES, Pattern
from statesearch.language.snippets import Spot, spot_of
from statesearch.language.syntax import FUNCTIONS

METHODS = {"goal": "is_goal"} | {key: key for key in ("bound", "guide", "final_value", "canonical")}
_SHARED = {
    **{name: function.call for name, function in FUNCTIONS.items()},
    **{BOARD_PREFIX + name: function for name, (function, _) in BOARD_FUNCTIONS.items()},
    "_DEAD_END": DEAD_END,
    "_DIRECTIONS": NAMES,
    "_Move": Move,
    "_range": range,
    "_longest_run": runs.longest_run,
    "_check_progress": settling.check_progress,
    "_Meter": meter.Meter,
    GAP: gap,
    SIZE: size,
    IN_ORDER: sets.in_order,
    "_short_range": meter.short_range,
    "_short_text": texts.short_text,
    "_small_set": sets.small_set,
    "_checked_value": meter.checked_value,
    "_checked_bound": meter.checked_bound,
    "_checked_condition": meter.checked_condition,
}


def _loop_variables(move: MoveRule) -> list[str]:
    """The names that a move's `for` sets, as targets or with :=."""
    targets = [target for target, _ in move.loops]
    targets += [
        n.target for _, values in move.loops for n in ast.walk(values) if isinstance(n, ast.NamedExpr)
    ]
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]


def _steps(move: MoveRule) -> int:
    ranges = [values for _, values in move.loops]
    return steps_for(*ranges, *move.do, *move.name, *filter(None, (move.when, move.ensure, move.value)))


class Writer:
    context: str
    """The arguments that every function passes on."""
    rewriter: ast.NodeTransformer

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.rules, self.out = analysis, analysis.rules, Listing()
        self.ordering = Ordering() if has_sets(self.rules) else None

    def define(self, path: str, source: Sequence[str]) -> dict[str, Any]:
        self.write()
        namespace: dict[str, Any] = {"__builtins__": {}, "__name__": "rules", **_SHARED}
        self.out.run(path, source, namespace)
        return namespace

    def write(self) -> None:
        rules, out = self.rules, self.out
        for item in rules.definitions:
            if item.arguments is not None:
                self.function(HELPER_PREFIX + item.name, item.body, item.spot, item.arguments)
        for key in ("always", "goal", "bound", "guide", "final_value"):
            if body := rules.bodies.get(key):
                self.function(f"_rule_{key}", body, spot_of(body[0]))
        for key, method in METHODS.items():
            if body := rules.bodies.get(key):
                spot = spot_of(body[0])
                with out.function(spot, f"_{method}(_self, _state)"):
                    self.enter(spot)
                    if key == "canonical":
                        out.add(spot, "_after = _state.copy()")
                        out.add_statements(self.statements(body))
                        out.add(spot, f"return {self.finished()}")
                    else:
                        out.add(spot, "return ", *self.checked(key, f"_rule_{key}({self.context})"))
        if "guide" not in rules.bodies and (body := distance_from(rules.bodies.get("goal", []))):
            self.function("_rule_distance", body, spot := spot_of(body[0]))
            with out.function(spot, "_distance(_self, _state)"):
                self.enter(spot)
                out.add(spot, f"return _rule_distance({self.context})")
        numbers = count()
        groups = {"transitions": rules.moves, "predecessors": rules.predecessors, "goals": rules.goal_states}
        for name, moves in groups.items():
            numbered = [(next(numbers), move) for move in moves]
            for number, move in numbered:
                self.move(number, move, settles=name == "transitions")
            with out.function(rules.spot, f"_{name}(_self, _state)"):
                self.enter(rules.spot)
                for number, move in numbered:
                    out.add(move.spot, f"yield from _move_{number}({self.context})")
        if rules.settle:
            self.settle([(next(numbers), rule) for rule in rules.settle])

    def function(self, name: str, body: Body, spot: Spot, arguments: Sequence[str] = ()) -> None:
        with self.out.function(spot, f"{name}({', '.join([self.context, *map(local_name, arguments)])})"):
            self.begin(spot, steps_for(*body))
            self.out.add_statements(self.statements(body))

    def move(self, number: int, move: MoveRule, settles: bool) -> None:
        """Each try is a call of its own, so that no local keeps its value from the try before."""
        out, spot = self.out, move.spot
        with out.function(spot, f"_move_{number}({self.context})"):
            self.begin(spot, _steps(move))
            if move.pattern:
                self.match(number, move.pattern, _steps(move))
            call = self.tries(number, move)
            out.add(spot, f"yield from {call}")
        with out.function(spot, call):
            self.attempt(move, settles)

    def tries(self, number: int, move: MoveRule) -> str:
        """Open the loops over what can still vary at one placement. Returns the call of one try."""
        out, variables = self.out, _loop_variables(move)
        if pattern := move.pattern:
            variables += ["_row", "_column", "_dr", "_dc", *sorted(self.variables(number))]
            if pattern.run:
                variables.append("_repeats")
                out.open(pattern.spot, f"for _repeats in _range(1, {pattern.run.longest()} + 1)")
                self.round(pattern.spot, 1, bounded=False)
                out.open(pattern.spot, f"if {pattern.run.test()}")
                self.round(pattern.spot, _steps(move) + len(pattern.run.left.cells), bounded=True)
            for name in sorted(self.variables(number)):
                out.add(
                    pattern.spot, f"{name} = {'_DIRECTIONS[_way]' if name == 'direction' else '_' + name}"
                )
        for at, (target, values) in enumerate(move.loops):
            self.loop(target, values)
            self.round(spot_of(values), _steps(move), bounded=at == 0 and not move.pattern)
        return f"_try_{number}({', '.join(dict.fromkeys([self.context, *variables]))})"

    def settle(self, numbered: list[tuple[int, MoveRule]]) -> None:
        """These functions change `_state` in place. A circle is found by Brent's method."""
        out, spot = self.out, numbered[0][1].spot
        for number, rule in numbered:
            self.sweep(number, rule)
        with out.function(spot, f"_settle({self.context})"):
            out.add(spot, f"_mark, _count = {self.snapshot()}, 0")
            out.open(spot, "while True")
            out.add(spot, "_count += 1")
            for at, (number, rule) in enumerate(numbered):
                out.add(rule.spot, f"{'elif' if at else 'if'} _sweep_{number}({self.context}):")
                out.add(rule.spot, "    _check_progress(_count, _state == _mark)")
            for line in (
                "else:",
                "    return",
                "if _count & (_count - 1) == 0:",
                f"    _mark = {self.snapshot()}",
            ):
                out.add(spot, line)

    def sweep(self, number: int, rule: MoveRule) -> None:
        """At each placement, the first try that changes the state is made. Its other tries are then stale."""
        out, spot = self.out, rule.spot
        placement = ", _row, _column, _dr, _dc, _way" * bool(rule.pattern)
        at_place = f"_place_{number}({self.context}{placement})"
        with out.function(spot, f"_sweep_{number}({self.context})"):
            self.begin(spot, _steps(rule))
            out.add(spot, "_changed = False")
            with out.blocks():
                if rule.pattern:
                    self.match(number, rule.pattern, _steps(rule))
                out.open(spot, f"if {at_place}")
                out.add(spot, "_changed = True")
            out.add(spot, "return _changed")
        with out.function(spot, at_place):
            self.begin(spot, 0)
            with out.blocks():
                call = self.tries(number, rule)
                out.open(spot, f"if {call}")
                out.add(spot, "return True")
            out.add(spot, "return False")
        with out.function(spot, call):
            self.begin(spot, 0)
            if rule.when:
                out.add(spot_of(rule.when), "if not ", self.expression(rule.when), ":")
                out.add(spot, "    return False")
            out.add(spot, "_after = _state")
            out.add(spot, f"_before = {self.snapshot()}")
            for line in rule.pattern.writes() if rule.pattern else ():
                out.add(spot, line.replace("_state.board", "_before.board"))
            out.add_statements(self.statements(rule.do))
            out.add(spot, "return _after != _before")

    def loop(self, target: ast.expr, values: ast.expr) -> None:
        items, unpacking = copy.deepcopy(values), []
        if self.ordering:
            target, items, assignments = self.ordering.loop(copy.deepcopy(target), items)
            unpacking = as_statements(assignments, values)
        self.out.open(spot_of(values), f"for {ast.unparse(target)} in ", self.rewriter.visit(items))
        self.out.add_statements([self.rewriter.visit(statement) for statement in unpacking])

    def attempt(self, move: MoveRule, settles: bool) -> None:
        out, spot = self.out, move.spot
        self.begin(spot, 0)
        if move.when:
            out.open(spot_of(move.when), "if ", self.expression(move.when))
        out.add(spot, "_after = _state.copy()")
        for line in move.pattern.writes() if move.pattern else ():
            out.add(spot, line)
        out.add_statements(self.statements(move.do))
        if settles and self.rules.settle:
            out.add(spot, f"_settle({self.context.replace('_state', '_after')})")
        self.seal(spot)
        if move.ensure:
            out.open(spot_of(move.ensure), "if ", self.expression(move.ensure))
        if always := self.rules.bodies.get("always"):
            call = f"_rule_always({self.context.replace('_state', '_after')})"
            out.open(spot_of(always[0]), "if ", *self.checked("always", call))
        if move.value:
            out.add(spot_of(move.value), "_value = ", *self.checked("value", self.expression(move.value)))
        out.add(spot, "yield _Move(", *self.label(move), f", _after, {'_value' if move.value else 1})")

    def match(self, number: int, pattern: Pattern, steps: int) -> None:
        out, spot = self.out, pattern.spot
        out.open(spot, f"for _row, _column, _dr, _dc, _way in _self.placements_{number}")
        out.open(spot, f"if {pattern.test()}")
        self.round(spot, steps + len(pattern.cells), bounded=True)

    def expression(self, node: ast.expr) -> ast.expr:
        node = copy.deepcopy(node)
        for rewriter in filter(None, (self.ordering, self.rewriter)):
            node = rewriter.visit(node)
        return node

    def statements(self, body: Body) -> Body:
        module = ast.Module(copy.deepcopy(body), [])
        for rewriter in filter(None, (self.ordering, self.rewriter)):
            rewriter.generic_visit(module)
        return module.body

    def enter(self, spot: Spot) -> None:
        """Start a method that an engine calls."""
        raise NotImplementedError

    def begin(self, spot: Spot, steps: int) -> None:
        """Start any other function."""
        raise NotImplementedError

    def round(self, spot: Spot, steps: int, bounded: bool) -> None:
        """Start a round of a move's loop. A `bounded` one runs at most once for each item of a list."""
        raise NotImplementedError

    def seal(self, spot: Spot) -> None:
        """End the changes to `_after`."""

    def finished(self) -> str:
        return "_after"

    def snapshot(self) -> str:
        return "_state.copy()"

    def checked(self, key: str, code: str | ast.expr) -> list[str | ast.expr]:
        return [code]

    def label(self, move: MoveRule) -> list[str | ast.expr]:
        raise NotImplementedError

    def variables(self, number: int) -> set[str]:
        raise NotImplementedError
