"""The arguments of a call: spreading them, and binding them to a function's parameters."""

import ast
import itertools
import math
from functools import partial
from types import ModuleType
from typing import Any

from statesearch.compiler.frontend import scratch_space, targets
from statesearch.compiler.frontend.displays import display
from statesearch.compiler.frontend.expressions import evaluate, lower
from statesearch.compiler.frontend.frames import Keywords, Lowerer
from statesearch.compiler.frontend.source import FunctionNode
from statesearch.compiler.ir.operands import constant
from statesearch.compiler.lowering import fields
from statesearch.compiler.lowering.conversion import by_case, present
from statesearch.compiler.operations import comparisons, dicts, fixed_dicts, sequences, sets
from statesearch.compiler.prelude import py_builtins, py_itertools, py_modules, py_sets
from statesearch.compiler.refusals import OTHER_ARGUMENTS, Unsupported
from statesearch.compiler.stdlib import attributes
from statesearch.compiler.stdlib.attributes import COMPUTED, Callee
from statesearch.compiler.types.kinds import Known
from statesearch.compiler.types.values import Value, carrying, group

_MOST_SPREAD = 8
_OF_A_LIST: dict[Any, Any] = {
    zip: py_builtins.transposed,
    itertools.chain: py_itertools.flattened,
    itertools.product: py_itertools.tuples_of_list,
    max: py_modules.largest_of,
    min: py_modules.smallest_of,
    math.gcd: py_modules.gcd_of,
    math.lcm: py_modules.lcm_of,
    set.union: py_sets.union_of,
    set.intersection: py_sets.intersection_of,
    frozenset.union: py_sets.union_of,
    frozenset.intersection: py_sets.intersection_of,
}
"""For functions that take any number of arguments, one that takes them as a list."""


@lower.register
def _call(node: ast.Call, cx: Lowerer) -> Value:
    if cleared := _cleared_global(cx, node):
        return cx.invoke(attributes.attribute(cx, cleared, "clear"), [], {})
    function, is_spread = evaluate(cx, node.func), [isinstance(part, ast.Starred) for part in node.args]
    if not any(is_spread):
        arguments = []
        for part in node.args:
            with cx.labelling(function.thing is cx.unit.labelled and part is node.args[0]):
                arguments.append(evaluate(cx, part))
        return cx.invoke(function, arguments, _keywords(cx, function, node))
    if is_spread.count(True) > 1 or _takes_a_list(function):
        before, spread, after = [], display(cx, node.args, tuple), []
    else:
        at = is_spread.index(True)
        before = [evaluate(cx, part) for part in node.args[:at]]
        spread = display(cx, node.args[at : at + 1], tuple)
        after = [evaluate(cx, part) for part in node.args[at + 1 :]]
    keywords = _keywords(cx, function, node)
    if sequences.has_members(spread):
        return cx.invoke(function, [*before, *spread.members(), *after], keywords)
    if _takes_a_list(function):
        return cx.call(_OF_A_LIST[function.thing], spread, **keywords)
    if _is_union_of_a_set(node, function) and not (before or after or keywords):
        return cx.invoke(function, [sets.new_set(set, cx, cx.call(py_itertools.flattened, spread))], {})
    items = sequences.indexed(cx, spread)

    def with_count(count: int) -> Value:
        if count > _MOST_SPREAD:
            cx.fail(f"`*` spreads more than {_MOST_SPREAD} values; pass them as one tuple")
        return cx.invoke(function, [*before, *map(items.item, map(constant, range(count))), *after], keywords)

    return by_case(cx, items.length(), [partial(with_count, count) for count in range(_MOST_SPREAD + 2)])


def _cleared_global(cx: Lowerer, node: ast.Call) -> Value | None:
    match node:
        case ast.Call(ast.Attribute(ast.Name(name), "clear"), []) if not cx.frame.owner(name):
            key, thing = targets.outer_name(cx, name)
            return scratch_space.clear(cx, key, name, thing())
        case ast.Call(ast.Attribute(ast.Attribute(ast.Name() as owner, name), "clear"), []):
            if isinstance((holder := evaluate(cx, owner)).type, Known) and not isinstance(
                holder.thing, type | ModuleType
            ):
                return scratch_space.clear(
                    cx, (id(holder.thing), name), f".{name}", getattr(holder.thing, name, None)
                )
    return None


def _is_union_of_a_set(node: ast.Call, function: Value) -> bool:
    is_method = isinstance(function.type, Callee) and len(function.members()) == 1
    is_named = isinstance(node.func, ast.Attribute) and node.func.attr == "union"
    return is_method and is_named and bool(sets.class_of(function.members()[0]))


def _takes_a_list(function: Value) -> bool:
    return any(function.thing is other for other in _OF_A_LIST)


def _keywords(cx: Lowerer, function: Value, node: ast.Call) -> dict[str, Value]:
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        with cx.labelling(function.thing is cx.unit.labelled and keyword.arg == "action"):
            given = {keyword.arg: evaluate(cx, keyword.value)} if keyword.arg else _spread(cx, keyword.value)
        if given.keys() & keywords.keys():
            cx.fail("a keyword is given twice", raises=TypeError)
        keywords |= given
    return keywords


def _names(mapping: dict[Any, Any]) -> tuple[str, ...]:
    return tuple(map(str.__str__, mapping))


def _spread(cx: Lowerer, node: ast.expr) -> dict[str, Value]:
    """`**node`."""
    if isinstance(node, ast.Dict) and all(node.keys):
        pairs = [(evaluate(cx, k), evaluate(cx, v)) for k, v in zip(node.keys, node.values, strict=True) if k]
        if all(type(key.thing) is str for key, _ in pairs):
            return {key.thing: value for key, value in pairs}
        if len(pairs) == 1:
            return {COMPUTED: group([*pairs[0]])}
    elif isinstance((value := present(cx, evaluate(cx, node))).type, Keywords):
        return dict(zip(value.type.names, value.members(), strict=True))
    elif fixed_dicts.class_of(value):
        return fields.by_name(cx, value)
    elif isinstance(value.type, Known) and dicts.class_of(value):
        return {
            name: dicts.get_item(cx, value, Value(Known(name))) for name in cx.reader.ask(_names, value.thing)
        }
    raise Unsupported("`**` spreads a dict whose keys are not known; write the keywords out")


def _is_only_spread(node: FunctionNode, name: str) -> bool:
    uses = sum(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))
    return uses == sum(
        isinstance(part, ast.keyword) and not part.arg and getattr(part.value, "id", "") == name
        for part in ast.walk(node)
    )


def _as_dict(cx: Lowerer, keywords: dict[str, Value], parameters: set[str]) -> Value:
    outer, cx.site = cx.site, (cx.site, "keywords")
    result = dicts.new_dict(cx)
    for name, value in keywords.items():
        key, value = value.members() if name == COMPUTED else (Value(Known(name)), value)
        for taken in sorted({*parameters, *keywords} - {COMPUTED}) if name == COMPUTED else ():
            cx.check(comparisons.compare(cx, "!=", key, Value(Known(taken))), "a computed keyword is taken")
        dicts.assign(cx, result, key, value)
    cx.site = outer
    return result


def bind_arguments(
    cx: Lowerer,
    node: FunctionNode,
    defaults: dict[str, Value],
    arguments: list[Value],
    keywords: dict[str, Value],
) -> dict[str, Value]:
    spec = node.args
    if COMPUTED in keywords and not spec.kwarg:
        raise Unsupported("`**` spreads a dict whose keys are not known; write the keywords out")
    names = [argument.arg for argument in (*spec.posonlyargs, *spec.args)]
    bound = dict(zip(names, arguments, strict=False))
    by_name = {argument.arg for argument in (*spec.args, *spec.kwonlyargs)}
    if spec.kwarg:
        rest = {name: value for name, value in keywords.items() if name not in by_name}
        is_passed_on = _is_only_spread(node, spec.kwarg.arg)
        keeps = partial(Keywords, names=tuple(rest))
        bound[spec.kwarg.arg] = (
            carrying(keeps, *rest.values()) if is_passed_on else _as_dict(cx, rest, by_name)
        )
        keywords = {name: value for name, value in keywords.items() if name in by_name}
    surplus = (len(arguments) > len(names) and not spec.vararg) or keywords.keys() - (by_name - bound.keys())
    bound = defaults | bound | keywords
    if surplus or {*names, *by_name} - bound.keys():
        cx.fail(OTHER_ARGUMENTS)
    if spec.vararg:
        bound[spec.vararg.arg] = group(arguments[len(names) :])
    return dict(sorted(bound.items()))
