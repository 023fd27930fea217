"""Lowering displays and comprehensions."""

import ast
from functools import partial

from statesearch.compiler.frontend.expressions import assign, condition, constant_display, evaluate, lower
from statesearch.compiler.frontend.frames import Frame, Lowerer
from statesearch.compiler.frontend.source import Scope, stored_names
from statesearch.compiler.lowering import fields
from statesearch.compiler.operations import dicts, fixed_dicts, keys, sequences, sets, strings
from statesearch.compiler.types.classes import FixedDict
from statesearch.compiler.types.facts import LITERALS_CHANGE, READS_ACTIONS
from statesearch.compiler.types.kinds import Opaque
from statesearch.compiler.types.values import Body, Value, group


@lower.register
def _tuple(node: ast.Tuple, cx: Lowerer) -> Value:
    return display(cx, node.elts, tuple)


@lower.register
def _list(node: ast.List, cx: Lowerer) -> Value:
    return display(cx, node.elts, list)


def display(cx: Lowerer, parts: list[ast.expr], cls: type) -> Value:
    """A tuple stays in registers while the number of its items is known."""
    members: list[Value] = []
    result = None if cls is tuple else sequences.new_list(cx, cls)
    for part in parts:
        is_spread = isinstance(part, ast.Starred)
        value = evaluate(cx, part.value if isinstance(part, ast.Starred) else part)
        if not result and (not is_spread or sequences.has_members(value)):
            members += value.members() if is_spread else [value]
            continue
        push = partial(sequences.push, cx, result := result or sequences.new_list(cx, cls))
        while members:
            push(members.pop(0))
        sequences.each(cx, value, push) if is_spread else push(value)
    return result or group(members)


def _constant(cx: Lowerer, node: ast.Set | ast.Dict) -> Value | None:
    is_flat = not any(isinstance(part, ast.List | ast.Set | ast.Dict) for part in [*ast.walk(node)][1:])
    return constant_display(cx, node) if is_flat and not cx.facts.holds(LITERALS_CHANGE) else None


def _fixed_dict(cx: Lowerer, node: ast.Dict) -> Value | None:
    """`{"a": x, "b": y}` or `{**state, "a": x}`, if states hold such dicts."""
    is_spread = bool(node.keys) and node.keys[0] is None and isinstance(node.values[0], ast.Name)
    pairs = list(zip(node.keys, node.values, strict=True))[is_spread:]
    names = tuple(getattr(key, "value", None) if isinstance(key, ast.Constant) else None for key, _ in pairs)
    original = evaluate(cx, node.values[0]) if is_spread else None
    if original and fixed_dicts.class_of(original) and all(type(name) is str for name in names):
        values = fields.by_name(cx, original)
    elif not original and any(getattr(cls, "names", None) == names for cls in cx.layout.mutables):
        values = {}
    else:
        return None
    values |= {str(name): evaluate(cx, value) for name, (_, value) in zip(names, pairs, strict=True)}
    return fixed_dicts.made_of(cx, values)


@lower.register
def _dict(node: ast.Dict, cx: Lowerer) -> Value:
    if any(issubclass(cls, FixedDict) for cls in cx.layout.mutables) and (fixed := _fixed_dict(cx, node)):
        return fixed
    if node.keys and (constant := _constant(cx, node)):
        return constant
    is_unread = cx.in_action and all(node.keys) and not cx.facts.holds(READS_ACTIONS)
    result = Value(Opaque("a dict in an action")) if is_unread else dicts.new_dict(cx)
    for key, item in zip(node.keys, node.values, strict=True):
        if key is None:
            dicts.spread(cx, result, fixed_dicts.as_dict(cx, evaluate(cx, item)))
        elif is_unread:
            keys.require_hashable(cx, evaluate(cx, key))
            evaluate(cx, item)  # for its effects and its faults
        else:
            dicts.assign(cx, result, evaluate(cx, key), evaluate(cx, item))
    return result


@lower.register
def _set(node: ast.Set, cx: Lowerer) -> Value:
    return _constant(cx, node) or sets.new_set(set, cx, display(cx, node.elts, tuple))


def iterable(cx: Lowerer, node: ast.expr) -> Value:
    """What a `for` runs over."""
    return constant_display(cx, node, looped_over=True) or strings.spelt_out(cx, evaluate(cx, node))


@lower.register
def _setcomp(node: ast.SetComp, cx: Lowerer) -> Value:
    return sets.new_set(set, cx, _comprehension(cx, node))


@lower.register
def _dictcomp(node: ast.DictComp, cx: Lowerer) -> Value:
    return dicts.make_dict(cx, _comprehension(cx, node))


@lower.register
def _listcomp(node: ast.ListComp, cx: Lowerer) -> Value:
    return sequences.collect(cx, _comprehension(cx, node), list)


@lower.register
def _generatorexp(node: ast.GeneratorExp, cx: Lowerer) -> Value:
    return _comprehension(cx, node)


def _element(cx: Lowerer, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    if isinstance(node, ast.DictComp):
        return group([evaluate(cx, node.key), evaluate(cx, node.value)])
    return evaluate(cx, node.elt)


def _comprehension(cx: Lowerer, node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    outermost, outer = sequences.require_iterable(cx, iterable(cx, node.generators[0].iter)), cx.frame
    names = [name for part in node.generators for name in stored_names(ast.walk(part.target))]
    has_lambda = any(isinstance(part, ast.Lambda) for part in ast.walk(node))
    scope = Scope(frozenset(names), frozenset(), is_generator=False, makes_functions=has_lambda)
    frame = Frame(outer.function, scope, cx.site, outer, outer.callers, outer.unchecked, outer.is_prelude)
    frame.shared, place, around = outer.shared, cx.place, cx.around

    def feed(body: Body) -> None:
        deliver = cx.resumable(body)

        def loop(depth: int, item: Value) -> None:
            part, skipped = node.generators[depth], cx.code.block()

            def chosen() -> None:
                assign(cx, part.target, item)
                for test in part.ifs:
                    cx.code.go_on_if(condition(cx, test), skipped)
                if depth + 1 == len(node.generators):
                    deliver(_element(cx, node))
                else:
                    items = iterable(cx, node.generators[depth + 1].iter)
                    sequences.each(cx, items, cx.resumable(partial(loop, depth + 1)))

            cx.code.attempt(chosen)
            cx.code.jump(skipped)
            cx.code.enter(skipped)

        cx.place = place
        with cx.inside(frame), cx.generating(around), cx.at(node):
            frame.open(cx)
            sequences.each(cx, outermost, cx.resumable(partial(loop, 0)))

    return sequences.iterator(cx, feed)
