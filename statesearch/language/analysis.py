"""Checking a rule set as a whole: its constructs, its names, and what depends on what."""

import ast
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from statesearch.core.errors import InputError
from statesearch.language.limits import MAX_CALL_DEPTH, MAX_INLINED, MAX_LOOPS
from statesearch.language.model import Body, Definition, MoveRule, RuleSet
from statesearch.language.names import Globals, Resolver, Usage
from statesearch.language.snippets import N, placed, refusal, spot_of
from statesearch.language.syntax import TOO_MANY_LOOPS, check_syntax

SETTINGS = ("initial_value", "max_depth")
"""The bodies that are worked out once, from the initial state."""
_Use = tuple[str, ast.AST] | None


class _Effects(NamedTuple):
    """What a piece of code does, its helpers included."""

    field: _Use
    write: ast.AST | None
    size: int
    depth: int


class Requirement(NamedTuple):
    text: str
    test: ast.expr
    names: list[str]


class Analysis:
    """Resolves a rule set in place."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules, self.known = rules, _declared(rules)
        self._effects: dict[str, _Effects] = {}
        self._size = 0
        self.order = self._definitions()
        """Constants, fields and helpers, each after those that it uses."""
        self.requirements = [self._requirement(test) for test in rules.requirements]
        others = rules.all_moves[: len(rules.all_moves) - len(rules.settle)]
        self.pattern_variables = [self._move(move) for move in others]
        """For each move, the variables of its pattern that matter to the search, and all that it uses."""
        self.pattern_variables += [self._settling_rule(rule) for rule in rules.settle]
        for key, body in rules.bodies.items():
            resolver = Resolver(self.known, dead_end=key in ("bound", "guide"))
            check_syntax(
                body, self.known.arities, returns=key != "canonical", mappings=key in (*SETTINGS, "picture")
            )
            if key == "canonical":
                body[:] = self._piece(resolver, body, None, "_after")
            else:
                body[:] = self._piece(resolver, body, f"`{key}`")
            resolver.finish()

    def _definitions(self) -> list[Definition]:
        definitions = {item.name: item for item in (*self.rules.definitions, *self.rules.fields)}
        usages = {}
        for name, item in definitions.items():
            helper = item.arguments is not None
            check_syntax(item.body, self.known.arities, returns=True, mappings=not helper)
            resolver = Resolver(self.known, item.arguments or ())
            item.body[:], usages[name] = resolver.resolve(item.body)
            resolver.finish()
        needs = {name: [n for n, _ in usages[name].names if n in definitions] for name in definitions}
        try:
            order = [definitions[name] for name in TopologicalSorter(needs).static_order()]
        except CycleError as error:
            circle = error.args[1][::-1]
            node = next(node for name, node in usages[circle[0]].names if name == circle[1])
            path = " -> ".join(circle[:20])
            raise refusal(
                node, f"'{circle[0]}' depends on itself ({path}); rules have no recursion"
            ) from None
        for item in order:
            effects, kind = self._total(usages[item.name]), self.known.kinds[item.name]
            if kind == "helper":
                self._effects[item.name] = effects
            elif (
                kind == "constant" and effects.field and not (item.from_board and effects.field[0] == "board")
            ):
                name, node = effects.field
                advice = f"write `{item.name}():` to make it a helper"
                if name == "board" and self.rules.legend:
                    advice += ", or put it under `from_board` to read the starting board"
                raise refusal(
                    node, f"the constant '{item.name}' cannot depend on the field '{name}'; {advice}"
                )
            elif effects.write:
                raise refusal(effects.write, "an initial value cannot change a field")
        return order

    def _total(self, usage: Usage) -> _Effects:
        field, write, size, depth = None, usage.write, usage.size, 0
        for name, node in usage.names:
            if self.known.kinds[name] == "field":
                field = _telling(field, (name, node))
            elif called := self._effects.get(name):
                field = _telling(field, called.field and (called.field[0], node))
                write = write or (called.write and node)
                size, depth = size + called.size, max(depth, called.depth + 1)
                if depth > MAX_CALL_DEPTH:
                    raise refusal(node, f"helpers call each other deeper than the limit of {MAX_CALL_DEPTH}")
                if size + self._size > MAX_INLINED:
                    limit = f"the limit of {MAX_INLINED:,} terms"
                    raise refusal(node, f"with their helpers written out, the rules are past {limit}")
        return _Effects(field, write, size, depth)

    def _piece(
        self, resolver: Resolver, nodes: list[N], read_only: str | None, state: str = "_state"
    ) -> list[N]:
        nodes, usage = resolver.resolve(nodes, state)
        effects = self._total(usage)
        self._size += effects.size
        if read_only and effects.write:
            raise refusal(effects.write, f"{read_only} cannot change a field; only `do` can")
        return nodes

    def _expression(self, resolver: Resolver, node: ast.expr, what: str, state: str = "_state") -> ast.expr:
        check_syntax([node], self.known.arities)
        return self._piece(resolver, [node], what, state)[0]

    def _requirement(self, test: ast.expr) -> Requirement:
        check_syntax([test], self.known.arities)
        text, resolver = ast.unparse(test), Resolver(self.known)
        test = self._expression(resolver, test, "`require`")
        resolver.finish()
        return Requirement(text, test, list(dict.fromkeys(name for name, _ in resolver.usage.names)))

    def _settling_rule(self, rule: MoveRule) -> tuple[set[str], set[str]]:
        """The compiler writes it out once for each move."""
        before, variables = self._size, self._move(rule)
        cells = len(rule.pattern.text) if rule.pattern else 0
        self._size = before + (self._size - before + cells) * len(self.rules.moves)
        if self._size > MAX_INLINED:
            limit = f"the limit of {MAX_INLINED:,} terms"
            raise InputError(
                f"with `settle` written out for each move, the rules are past {limit}", *rule.spot
            )
        return variables

    def _move(self, move: MoveRule) -> tuple[set[str], set[str]]:
        given = move.pattern.variables if move.pattern else ()
        for name in given:
            if name in self.known.kinds:
                clash = f"a pattern sets '{name}', which is also a {self.known.kinds[name]}; rename that"
                raise InputError(clash, *move.spot)
        if len(move.loops) > MAX_LOOPS:
            raise refusal(move.loops[MAX_LOOPS][0], TOO_MANY_LOOPS)
        resolver = Resolver(self.known, given)
        for at, (target, values) in enumerate(move.loops):
            check_syntax([placed(ast.For(target, values, [], []), spot_of(target))], self.known.arities)
            (values,) = self._piece(resolver, [values], "`for`")
            move.loops[at] = resolver.loop_target(target), values
        move.when = move.when and self._expression(resolver, move.when, "`when`")
        check_syntax(move.do, self.known.arities)
        move.do = self._piece(resolver, move.do, None, "_after")
        move.ensure = move.ensure and self._expression(resolver, move.ensure, "`ensure`", "_after")
        move.value = move.value and self._expression(resolver, move.value, "`value`")
        searched = resolver.read & set(given)
        move.name = [self._expression(resolver, part, "`name`") for part in move.name]
        resolver.finish()
        return searched, resolver.read & set(given)


def _telling(first: _Use, second: _Use) -> _Use:
    """Of two uses of fields, the one to name in an error. Some constants may read `board`."""
    return second if not first or (second and first[0] == "board" != second[0]) else first


def _declared(rules: RuleSet) -> Globals:
    known = Globals(grid=rules.legend is not None)
    if legend := rules.legend:
        for name, kind in (("board", "field"), ("height", "constant"), ("width", "constant")):
            known.declare(name, kind, legend.spot)
        for symbol in legend.symbols:
            if symbol.name:
                known.declare(symbol.name, "legend entry", symbol.spot)
                known.characters[symbol.name] = symbol.char
    for param in rules.params:
        known.declare(param.name, "param", param.spot)
    for item in rules.definitions:
        known.declare(item.name, "constant" if item.arguments is None else "helper", item.spot)
        if item.arguments is not None:
            known.arities[item.name] = len(item.arguments)
    for item in rules.fields:
        known.declare(item.name, "field", item.spot)
    return known


def returning(body: Body) -> Body:
    """A body whose last expression is its result."""
    if body and isinstance(last := body[-1], ast.Expr):
        return [*body[:-1], placed(ast.Return(last.value), spot_of(last))]
    return body


def all_of(tests: Iterable[ast.expr]) -> ast.expr:
    first, *rest = tests
    return placed(ast.BoolOp(ast.And(), [first, *rest]), spot_of(first)) if rest else first
