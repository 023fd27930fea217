"""What the classes made from `rules:` have in common: setting up an instance, and drawing its states."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import GenericAlias, SimpleNamespace
from typing import Any, ClassVar, NamedTuple

from statesearch.core.errors import InputError, RuleError, brief, suggest
from statesearch.core.picture import Picture
from statesearch.core.places import place_of
from statesearch.core.problem import Problem
from statesearch.core.record import Record
from statesearch.core.source import Instance, Source
from statesearch.language.analysis import Analysis
from statesearch.language.boards import Board, Legend
from statesearch.language.limits import MAX_CELLS, MAX_TEXT
from statesearch.language.meter import Meter, SetUpMeter, checked_condition, checked_value
from statesearch.language.model import Param
from statesearch.language.names import CONSTANT_PREFIX
from statesearch.language.patterns import possible_characters
from statesearch.language.snippets import Spot, spot_of

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


class GeneratedCode(NamedTuple):
    analysis: Analysis
    functions: dict[str, Any]
    path: Path

    @contextmanager
    def blaming(self, spot: Spot) -> Iterator[None]:
        """A fault before the search is bad input, placed where it happened or else at `spot`."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            place = place_of(error)
            if place and place.path == str(self.path):
                spot = place.line, place.column or 1
            if isinstance(error, TypeError) and (quoted := self._quoted_numbers()):
                advice = f"{quoted.name} holds text, since its numbers are in quotes"
                message = f"{advice}, and line {spot[0]} fails: {error}"
                raise InputError(message[:500], *quoted.spot, self.path) from None
            what = str(error) if isinstance(error, RuleError) else f"{type(error).__name__}: {error}"
            raise InputError(" ".join(what.removesuffix(": ").split())[:500], *spot, self.path) from None

    def _quoted_numbers(self) -> Param | None:
        for param in self.analysis.rules.params:
            items = param.default if isinstance(param.default, list) else [param.default]
            if items and all(isinstance(item, str) and _NUMBER.fullmatch(item) for item in items):
                return param
        return None


class RulesProblem(Problem[Record]):
    code: ClassVar[GeneratedCode]
    pruning = True
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __init__(self, /, **params: Any) -> None:
        self._set_up(params, SimpleNamespace(), SetUpMeter())

    def _set_up(
        self, params: dict[str, Any], fields: SimpleNamespace, meter: Meter, drawn: Board = ()
    ) -> None:
        code = self.code
        analysis, rules = code.analysis, code.analysis.rules
        declared = dict.fromkeys(param.name for param in rules.params)
        for name in params:
            if name not in declared:
                raise InputError(f"unknown param {brief(name)}{suggest(name, declared)}")
        for param in rules.params:
            with code.blaming(param.spot):
                value = meter.fixed(meter.read(params.get(param.name, param.default)))
            setattr(self, CONSTANT_PREFIX + param.name, value)
        ready = {item.name: at for at, item in enumerate(analysis.order, 1)}
        due: dict[int, list[int]] = {}  # each requirement is checked as soon as it can be
        for number, requirement in enumerate(analysis.requirements):
            due.setdefault(max((ready.get(name, 0) for name in requirement.names), default=0), []).append(
                number
            )
        for at, item in enumerate([None, *analysis.order]):
            if item and item.arguments is None:
                seen = SimpleNamespace(board=drawn) if item.from_board else fields
                with code.blaming(item.spot):
                    value = meter.fixed(meter.read(code.functions[f"_value_{item.name}"](self, seen, meter)))
                    if analysis.known.kinds[item.name] == "constant":
                        setattr(self, CONSTANT_PREFIX + item.name, value)
                    else:
                        meter.keep(_state_class(((item.name, object),))(value))
                        setattr(fields, item.name, value)
            for number in due.get(at, ()):
                self._require(number, fields, meter)
        names = [name for name, kind in analysis.known.kinds.items() if kind == "field"]
        values = [getattr(fields, name) for name in names]
        with code.blaming(rules.spot):
            self.initial = meter.keep(
                _state_class(tuple(zip(names, map(_hint, values), strict=True)))(*values)
            )
            if rules.settle:
                code.functions["_settle"](self, start := self.initial.copy(), meter)
                self.initial = meter.keep(start)
        self._settings(meter)

    def _require(self, number: int, fields: SimpleNamespace, meter: Meter) -> None:
        text, test, names = self.code.analysis.requirements[number]
        with self.code.blaming(spot_of(test)):
            if not self.code.functions[f"_require_{number}"](self, fields, meter):
                constants = {name: vars(self).get(CONSTANT_PREFIX + name) for name in names}
                facts = [
                    f"{name} is {meter.shown(value)}"
                    for name, value in constants.items()
                    if value is not None
                ]
                raise RuleError(f"the rules require `{text}`{', but ' if facts else ''}{' and '.join(facts)}")

    def _settings(self, meter: Meter) -> None:
        for key, body in self.code.analysis.rules.bodies.items():
            if key not in ("always", "initial_value", "max_depth"):
                continue
            with self.code.blaming(spot_of(body[0])):
                value = self.code.functions[f"_rule_{key}"](self, self.initial, meter)
                if key == "initial_value":
                    self.initial_value = checked_value(value, minimizing=False)
                elif key == "max_depth":
                    if value is not None and (type(value) is not int or value < 0):
                        raise RuleError(f"max_depth must be a whole number from 0, not {meter.shown(value)}")
                    self.max_depth = value
                elif not checked_condition(value):
                    raise RuleError("the initial state breaks `always`")

    def unpruned(self) -> Problem[Record]:
        if not (self.pruning and self.code.analysis.known.prunes):
            return self
        game = object.__new__(type(self))
        game.pruning = game.acyclic = False  # pruning is what often rules cycles out
        game.__init__(*self._arguments[0], **self._arguments[1])  # type: ignore[misc]
        return game

    def picture(self, state: Record, /) -> Picture | str:
        body: list[ast.stmt] | None = self.code.analysis.rules.bodies.get("picture")
        if body is None:
            return self._default_picture(state)
        meter = Meter()
        try:
            with self.code.blaming(spot_of(body[0])):
                return _drawn(meter.read(self.code.functions["_rule_picture"](self, state, meter)), meter)
        except InputError as error:
            raise RuleError(str(error)) from None

    def _default_picture(self, state: Record) -> Picture | str:
        return _caption(vars(state).items())


class GridProblem(RulesProblem):
    def __init__(self, drawn: Board, /, **params: Any) -> None:
        rules, meter, legend = self.code.analysis.rules, SetUpMeter(), self._legend()
        board, self._marks = legend.stored(drawn), legend.marks(drawn)
        setattr(self, f"{CONSTANT_PREFIX}height", len(board))
        setattr(self, f"{CONSTANT_PREFIX}width", len(board[0]))
        patterns = [move.pattern for move in rules.all_moves if move.pattern]
        coded = any(move.do for move in rules.all_moves) or "canonical" in rules.bodies
        possible = possible_characters(board, legend, None if coded else patterns)
        for number, move in enumerate(rules.all_moves):
            if pattern := move.pattern:
                with self.code.blaming(pattern.spot):
                    meter.step(len(board) * len(board[0]) * len(pattern.directions) * len(pattern.cells))
                setattr(self, f"placements_{number}", list(pattern.placements(board, possible)))
        self._set_up(params, SimpleNamespace(board=meter.fixed(board)), meter, meter.fixed(drawn))

    @classmethod
    def _legend(cls) -> Legend:
        legend = cls.code.analysis.rules.legend
        assert legend
        return legend

    @classmethod
    def read(cls, source: Source, /) -> Iterable[Instance | InputError]:
        return cls._legend().read(source)

    def _default_picture(self, state: Record) -> Picture | str:
        fields = dict(vars(state))
        board = fields.pop("board")
        try:
            return self._legend().draw(board, _caption(fields.items()), self._marks)
        except TypeError:  # the rules put something else in its place
            return super()._default_picture(state)


def _caption(fields: Iterable[tuple[str, Any]]) -> str:
    return " ".join(f"{name}={Meter().shown(value)}" for name, value in fields)


def _drawn(value: Any, meter: Meter) -> Picture | str:
    """Text as it is; a list of rows, or a single row, as cells."""
    if not isinstance(value, list | tuple):
        return value[:MAX_TEXT] if isinstance(value, str) else meter.shown(value)
    nested = all(isinstance(row, list | tuple | str) for row in value)
    rows = value if nested else [value]
    if sum(map(len, rows)) + len(rows) > 2 * MAX_CELLS:
        raise RuleError(f"this picture is past the limit of {2 * MAX_CELLS:,} cells")
    return Picture([map(meter.shown, row) for row in rows])


def _hint(value: Any) -> Any:
    """The annotation that a field with this initial value would have."""
    if isinstance(value, tuple):
        return GenericAlias(tuple, tuple(map(_hint, value)))
    if isinstance(value, list):
        hints = list(dict.fromkeys(map(_hint, value))) or [int]
        return GenericAlias(list, (float if float in hints else int if int in hints else hints[0],))
    return type(value)


@cache
def _state_class(fields: tuple[tuple[str, Any], ...]) -> type[Record]:
    return type("State", (Record,), {"__annotations__": dict(fields)})
