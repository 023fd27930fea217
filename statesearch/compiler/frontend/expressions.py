"""Lowering expressions."""

import ast
import operator
from collections import deque
from contextlib import suppress
from functools import partial, singledispatch
from types import FunctionType
from typing import Any, Generic

from statesearch.compiler.data.constants import Unreadable
from statesearch.compiler.frontend import targets
from statesearch.compiler.frontend.fallback import evaluate_in_python
from statesearch.compiler.frontend.frames import Closure, Lowerer
from statesearch.compiler.frontend.source import FunctionNode, captured, literal_set, names_in, scope_of
from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.lowering.context import Shared
from statesearch.compiler.lowering.conversion import Join, present
from statesearch.compiler.operations import (
    comparisons,
    formatting,
    keys,
    lookups,
    operators,
    records,
    sequences,
    sets,
    subscripts,
)
from statesearch.compiler.operations.operators import SYMBOLS
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import attributes
from statesearch.compiler.types.kinds import Bits, Known, Lambda, Maybe, Opaque
from statesearch.compiler.types.values import NONE, Value, carrying, group, integer, known

_GENERICS = (list, set, frozenset, dict, tuple, deque)


def evaluate(cx: Lowerer, node: ast.expr, passing: bool = False) -> Value:
    """An expression's value. One that is `passing` is indexed at once, and not kept anywhere."""
    with cx.at(node):
        if node in cx.unit.left_to_python:
            result = evaluate_in_python(cx, node, partial(evaluate, cx))
        else:
            result = lower(node, cx)
    if not passing:
        records.note_escape(cx, result)
    return result


@singledispatch
def lower(node: ast.expr, cx: Lowerer) -> Value:
    raise Unsupported(f"`{ast.unparse(node)[:40]}` is not compiled")


def constant_display(cx: Lowerer, node: ast.expr, looped_over: bool = False) -> Value | None:
    """A set or dict that is written out in constants, as a table."""
    with suppress(Unreadable), cx.at(node):
        if isinstance(node, ast.Set):
            return cx.reader.read(literal_set, node, cx.frame.function.__code__, looped_over)
        if isinstance(node, ast.Dict):
            return cx.reader.read(ast.literal_eval, node)
    return None


def read_only(cx: Lowerer, node: ast.expr, passing: bool = False) -> Value:
    """The value of an expression that is only looked into."""
    return constant_display(cx, node) or evaluate(cx, node, passing)


def _members(cx: Lowerer, node: ast.expr) -> Value | None:
    """The items of a list or set display as a tuple, which takes no memory."""
    if not isinstance(node, ast.List | ast.Set) or any(isinstance(part, ast.Starred) for part in node.elts):
        return None
    members = group([evaluate(cx, part) for part in node.elts])
    if isinstance(node, ast.Set):
        keys.require_hashable(cx, members)
    return members


def combined(cx: Lowerer, symbol: str, left: Value, right: ast.expr) -> Value:
    is_mask = isinstance(left.type, Bits) and isinstance(right, ast.Set)
    if is_mask and (members := _members(cx, right)):
        return sets.combine(cx, symbol, left, members)
    return operators.binary(cx, symbol, left, evaluate(cx, right))


def condition(cx: Lowerer, node: ast.expr) -> Operand:
    if isinstance(node, ast.BoolOp):
        tests = [partial(condition, cx, part) for part in node.values]
        return operators.short_circuit(cx, tests, stop_at=isinstance(node.op, ast.Or))
    value = evaluate(cx, node)
    with cx.at(node):
        return operators.truth(cx, value)


@lower.register
def _constant(node: ast.Constant, cx: Lowerer) -> Value:
    return cx.reader.read(None, node.value, literal=True)


@lower.register
def _name(node: ast.Name, cx: Lowerer) -> Value:
    if owner := cx.frame.owner(node.id):
        return owner.read(cx, node.id, from_inside=owner is not cx.frame)
    function, (key, thing) = cx.frame.function, targets.outer_name(cx, node.id)
    return cx.shared(key, Shared(node.id, partial(_outer_constant, cx, function, node.id, key), thing))


def _outer_constant(cx: Lowerer, function: FunctionType, name: str, key: Any) -> Value:
    if key[0] != id(function.__globals__):
        return cx.reader.read(captured, function, name)
    names = cx.reader.read(getattr, function, "__globals__").thing
    if not cx.reader.ask(operator.contains, names, name):
        names = cx.reader.read(getattr, function, "__builtins__").thing
    with suppress(Unreadable):
        value = cx.reader.read(operator.getitem, names, name, literal=True)
        return operators.NOT_IMPLEMENTED if value.type == Known(NotImplemented) else value
    cx.fail(f"`{name}` has no value here", raises=NameError)


@lower.register
def _namedexpr(node: ast.NamedExpr, cx: Lowerer) -> Value:
    value = evaluate(cx, node.value)
    assign(cx, node.target, value)
    return value


@lower.register
def _binop(node: ast.BinOp, cx: Lowerer) -> Value:
    return combined(cx, SYMBOLS[type(node.op)], evaluate(cx, node.left), node.right)


@lower.register
def _unaryop(node: ast.UnaryOp, cx: Lowerer) -> Value:
    if isinstance(node.op, ast.Not):
        return cx.boolean(cx.code.negate(condition(cx, node.operand)))
    return operators.unary(cx, SYMBOLS[type(node.op)], evaluate(cx, node.operand))


@lower.register
def _boolop(node: ast.BoolOp, cx: Lowerer) -> Value:
    join = Join(cx)

    def from_part(position: int) -> None:
        value = evaluate(cx, node.values[position])
        if position == len(node.values) - 1:
            return join.add(value)
        onward, holds = partial(from_part, position + 1), operators.truth(cx, value)
        if isinstance(node.op, ast.And):
            return cx.code.when(holds, onward, lambda: join.add(value))
        is_optional = isinstance(value.type, Maybe) and value.type.absent is None
        cx.code.when(holds, lambda: join.add(present(cx, value) if is_optional else value), onward)

    cx.code.attempt(partial(from_part, 0))
    return join.finish()


@lower.register
def _ifexp(node: ast.IfExp, cx: Lowerer) -> Value:
    join = Join(cx)
    test = condition(cx, node.test)
    cx.code.when(test, lambda: join.add(evaluate(cx, node.body)), lambda: join.add(evaluate(cx, node.orelse)))
    return join.finish()


@lower.register
def _compare(node: ast.Compare, cx: Lowerer) -> Value:
    left = evaluate(cx, node.left)

    def link(relation: ast.cmpop, operand: ast.expr) -> Operand:
        nonlocal left
        a, is_member = left, isinstance(relation, ast.In | ast.NotIn)
        members = _members(cx, operand) if is_member and operand is node.comparators[-1] else None
        if members and isinstance(operand, ast.Set):
            keys.require_hashable(cx, a)
        left = members or read_only(cx, operand)
        if type(relation) in SYMBOLS:
            return comparisons.compare(cx, SYMBOLS[type(relation)], a, left)
        holds = lookups.contains(cx, left, a) if is_member else comparisons.identical(cx, a, left)
        return holds if isinstance(relation, ast.In | ast.Is) else cx.code.negate(holds)

    links = [partial(link, *pair) for pair in zip(node.ops, node.comparators, strict=True)]
    return cx.boolean(links[0]() if len(links) == 1 else operators.short_circuit(cx, links, False))


@lower.register
def _joinedstr(node: ast.JoinedStr, cx: Lowerer) -> Value:
    pieces = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = evaluate(cx, part.value)
            if part.conversion >= 0:
                value = formatting.shown(cx, str if chr(part.conversion) == "s" else repr, value)
            spec = part.format_spec.values if isinstance(part.format_spec, ast.JoinedStr) else []
            with cx.at(part):
                pieces.append(
                    formatting.with_spec(cx, value, [evaluate(cx, _plain_part(piece)) for piece in spec])
                )
        else:
            pieces.append(evaluate(cx, part))
    return formatting.concatenated(cx, pieces)


def _plain_part(node: ast.expr) -> ast.expr:
    if not isinstance(node, ast.FormattedValue):
        return node
    return (
        ast.copy_location(ast.JoinedStr([node]), node)
        if node.format_spec or node.conversion >= 0
        else node.value
    )


@lower.register
def _lambda(node: ast.Lambda, cx: Lowerer) -> Value:
    frame, has_defaults = cx.frame, node.args.defaults or any(node.args.kw_defaults)
    if has_defaults or any(map(frame.binder, names_in(node) - scope_of(node).local_names)):
        return closure(cx, node)
    return known(cx.unit.lambdas.setdefault((node, frame.function), Lambda(node, frame.function)))


def closure(cx: Lowerer, node: FunctionNode) -> Value:
    spec, origin = node.args, cx.frame.origin
    assert origin
    positional = [*spec.posonlyargs, *spec.args]
    named = zip(
        [*positional[len(positional) - len(spec.defaults) :], *spec.kwonlyargs],
        [*spec.defaults, *spec.kw_defaults],
        strict=True,
    )
    defaults = {name.arg: evaluate(cx, value) for name, value in named if value}
    make = partial(Closure, node=node, frame=cx.frame, defaults=tuple(defaults))
    return carrying(make, origin.stamp, *defaults.values())


def container(cx: Lowerer, node: ast.Subscript) -> Value:
    simple = not any(isinstance(part, ast.Call | ast.Yield) for part in ast.walk(node.slice))
    value = (read_only if isinstance(node.ctx, ast.Load) else evaluate)(cx, node.value, simple)
    return present(cx, value)


def slice_ends(cx: Lowerer, node: ast.Slice) -> list[Value]:
    return [evaluate(cx, end) if end else NONE for end in (node.lower, node.upper, node.step)]


@lower.register
def _subscript(node: ast.Subscript, cx: Lowerer) -> Value:
    target = container(cx, node)
    if isinstance(node.slice, ast.Slice):
        return _kept_items(cx, attributes.sliced(cx, target, slice_ends(cx, node.slice)), target)
    if isinstance(cls := target.thing, type) and (Generic in cls.__mro__ or cls in _GENERICS):
        return target  # such as Move[State]
    return attributes.item(cx, target, evaluate(cx, node.slice))


def _kept_items(cx: Lowerer, result: Value, source: Value) -> Value:
    """A slice of a list of lists holds the same rows."""
    if records.holds_lists(source):
        records.note_escape(cx, source)
    return result


@lower.register
def _attribute(node: ast.Attribute, cx: Lowerer) -> Value:
    return attributes.attribute(
        cx, (read_only if node.attr == "get" else evaluate)(cx, node.value), node.attr
    )


@lower.register
def _yield(node: ast.Yield, cx: Lowerer) -> Value:
    assert cx.frame.consumer
    match node.value:
        case ast.Tuple(elts=[first, _, _] as parts) if not any(isinstance(p, ast.Starred) for p in parts):
            with cx.labelling(True):
                label = evaluate(cx, first)
            cx.frame.consumer(group([label, *(evaluate(cx, part) for part in parts[1:])]))
        case _:
            cx.frame.consumer(evaluate(cx, node.value) if node.value else NONE)
    return NONE


@lower.register
def _yieldfrom(node: ast.YieldFrom, cx: Lowerer) -> Value:
    assert cx.frame.consumer
    sequences.each(cx, evaluate(cx, node.value), cx.frame.consumer)
    return Value(Opaque("the value of `yield from`"))


def assign(cx: Lowerer, target: ast.expr, value: Value) -> None:
    with cx.at(target):
        if isinstance(target, ast.Name):
            targets.bind(cx, target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            _assign_each(cx, target.elts, value)
        elif isinstance(target, ast.Attribute):
            targets.set_attribute(cx, present(cx, evaluate(cx, target.value)), target.attr, value)
        else:
            assert isinstance(target, ast.Subscript)
            holder = container(cx, target)
            if isinstance(target.slice, ast.Slice):
                targets.set_slice(cx, holder, slice_ends(cx, target.slice), value)
            else:
                targets.set_item(cx, holder, evaluate(cx, target.slice), value)


def _assign_each(cx: Lowerer, names: list[ast.expr], value: Value) -> None:
    star = next((i for i, target in enumerate(names) if isinstance(target, ast.Starred)), None)
    if star is None:
        parts = sequences.unpack(cx, value, len(names))
    else:
        items, after = sequences.collect(cx, value, list), len(names) - star - 1
        enough = cx.code.compare("sge", sequences.indexed(cx, items).length(), len(names) - 1)
        cx.check(enough, "there are too few values to unpack", raises=ValueError)
        parts = [subscripts.item_at(cx, items, integer(i)) for i in (*range(star), *range(-after, 0))]
        parts.insert(
            star,
            subscripts.slice_of(cx, items, [integer(star), integer(-after) if after else NONE, NONE]),
        )
    for target, part in zip(names, parts, strict=True):
        assign(cx, target.value if isinstance(target, ast.Starred) else target, part)
