"""The least that a move can cost, where the source of `transitions` shows it."""

import ast
from inspect import CO_GENERATOR
from types import FunctionType

from statesearch.compiler.frontend.source import scope_of, syntax_of
from statesearch.compiler.refusals import Unsupported
from statesearch.core.define import Defined
from statesearch.core.problem import Move
from statesearch.search.rules import Rules

_LARGEST = 1 << 30


def least_step(rules: Rules) -> float:
    """0 unless every move is written out with a constant value."""
    rule = rules.written.transitions
    function = getattr(rule, "__func__", rule)
    if rules.sign < 0 or type(function) is not FunctionType:
        return 0
    if hasattr(function, "least_step") and not hasattr(function, "__wrapped__"):  # as generated rules do
        return int(function.least_step)
    if function is Defined.transitions:
        return int(rule.__self__._bare)
    try:
        definition = syntax_of(function.__code__)
    except Unsupported:
        return 0
    inner = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and _is_stored(node)}
    hidden = inner | scope_of(definition).local_names | set(function.__code__.co_freevars)
    makers = {name for name, found in function.__globals__.items() if found is Move} - hidden
    moves = _moves_in(definition, bool(function.__code__.co_flags & CO_GENERATOR))
    return min((_value_of(move, makers) for move in moves), default=0)


def _is_stored(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Load)


def _moves_in(definition: ast.FunctionDef | ast.Lambda, is_generator: bool) -> list[ast.AST | None]:
    """The expression of each move, or None for moves that are made elsewhere. Inner functions count too."""
    if is_generator:
        yields = (node for node in ast.walk(definition) if isinstance(node, ast.Yield | ast.YieldFrom))
        return [node.value if isinstance(node, ast.Yield) else None for node in yields]
    results = [node.value for node in ast.walk(definition) if isinstance(node, ast.Return)]
    moves: list[ast.AST | None] = []
    for result in [definition.body] if isinstance(definition, ast.Lambda) else results:
        is_comprehension = isinstance(result, ast.ListComp | ast.GeneratorExp)
        moves += [result.elt] if is_comprehension else getattr(result, "elts", [None])  # type: ignore[union-attr]
    return moves


def _value_of(move: ast.AST | None, makers: set[str]) -> float:
    match move:
        case ast.Tuple(elts=[_, _, _] as parts):
            pass
        case ast.Call(func=ast.Name(id=name), args=parts, keywords=[]) if name in makers:
            parts = [*parts, ast.Constant(1)][:3]
        case _:
            return 0
    match parts:
        case [_, _, ast.Constant(value=int() | float() as value)] if value < _LARGEST:
            return 0 if any(isinstance(part, ast.Starred) for part in parts) else value
    return 0
