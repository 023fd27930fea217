"""A goal's conditions, rewritten to say how far they are from holding. `auto` can steer by that."""

import ast
import copy
from itertools import pairwise
from typing import Any

from statesearch.language.model import Body
from statesearch.language.snippets import placed, spot_of

GAP, SIZE = "_gap", "_size"
_ORDERS = (ast.Eq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def gap(a: Any, b: Any) -> Any:
    """The difference of two numbers, or the number of places in which two collections differ."""
    if isinstance(a, int | float) and isinstance(b, int | float):
        return abs(a - b)
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        return len(a ^ b)
    total = 0
    if isinstance(a, list | tuple | str) and isinstance(b, list | tuple | str):
        for x, y in zip(a, b, strict=False):
            if isinstance(x, list | tuple) and isinstance(y, list | tuple):
                total += sum(p != q for p, q in zip(x, y, strict=False)) + abs(len(x) - len(y))
            else:
                total += x != y
        total += abs(len(a) - len(b))
    return total


def size(value: Any) -> int:
    return len(value) if isinstance(value, frozenset | list | tuple | str) else 0


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _unless(condition: ast.expr, more: ast.expr | None = None) -> ast.expr:
    one = ast.Constant(1)
    return ast.IfExp(condition, ast.Constant(0), ast.BinOp(more, ast.Add(), one) if more else one)


def _distance(goal: ast.expr) -> ast.expr | None:
    """None for a condition that is merely true or false."""
    match goal:
        case ast.BoolOp(op=ast.And(), values=[first, *others]):
            total = _distance(first) or _unless(first)
            for other in others:
                total = ast.BinOp(total, ast.Add(), _distance(other) or _unless(other))
            return total
        case ast.BoolOp(values=values):
            return _call("min", *(_distance(value) or _unless(value) for value in values))
        case ast.Compare(ops=[op], left=left, comparators=[right]) if isinstance(op, _ORDERS):
            return _unless(goal, _call(GAP, left, right))
        case ast.Compare(ops=[_, _, *_] as ops):
            pairs = zip(ops, pairwise([goal.left, *goal.comparators]), strict=True)
            return _distance(ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for op, (a, b) in pairs]))
        case ast.Call(func=ast.Name(id="all"), args=[ast.GeneratorExp(elt=each, generators=loops)]):
            return _call("sum", ast.GeneratorExp(_distance(each) or _unless(each), loops))
        case ast.UnaryOp(
            ast.Not(), ast.Call(ast.Name("any"), [ast.GeneratorExp(elt=each, generators=loops)])
        ):
            return _call("sum", ast.GeneratorExp(_unless(ast.UnaryOp(ast.Not(), each)), loops))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _unless(goal, _call(SIZE, operand))
    return None


def distance_from(goal: Body) -> Body | None:
    """For a goal that is one expression."""
    match _unshared(goal):
        case [ast.Return(value=ast.expr() as condition) as statement] if distance := _distance(condition):
            # Parts are used twice, and the rewriters change them in place.
            statement.value = placed(_unshared(distance), spot_of(statement))
            return [statement]
    return None


def _unshared(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_unshared, node))
    if isinstance(node, ast.AST):
        node = copy.copy(node)
        for name, part in ast.iter_fields(node):
            setattr(node, name, _unshared(part))
    return node
