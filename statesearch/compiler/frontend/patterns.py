"""Lowering the patterns of `match`."""

import ast
from collections import deque
from collections.abc import Sequence
from functools import partial

from statesearch.compiler.frontend.expressions import evaluate
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.frontend.source import stored_names
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import FALSE, known_truth
from statesearch.compiler.lowering.conversion import Join, for_option
from statesearch.compiler.operations import comparisons, dicts, sequences, subscripts
from statesearch.compiler.operations.lookups import contains
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import attributes, introspection
from statesearch.compiler.types.kinds import Either, Maybe, Opaque
from statesearch.compiler.types.values import NONE, Value, group, integer

Captured = dict[str, Value]
_MATCH_THEMSELVES = (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)


def match(cx: Lowerer, pattern: ast.pattern, subject: Value, missed: Block) -> Captured:
    """Go on only if the pattern matches."""
    match pattern:
        case ast.MatchAs(pattern=inner, name=name):
            captured = match(cx, inner, subject, missed) if inner else {}
            return captured | ({name: subject} if name else {})
        case ast.MatchValue(value=value):
            cx.code.go_on_if(comparisons.compare(cx, "==", subject, evaluate(cx, value)), missed)
            return {}
        case ast.MatchSingleton(value=thing):
            wanted = NONE if thing is None else cx.boolean(known_truth(thing))
            cx.code.go_on_if(comparisons.identical(cx, subject, wanted), missed)
            return {}
    names = sorted(set(stored_names(ast.walk(pattern))))

    def in_order(part: ast.pattern, value: Value, otherwise: Block) -> Value:
        return group(list(map(match(cx, part, value, otherwise).__getitem__, names)))

    if isinstance(pattern, ast.MatchOr):
        join = Join(cx)
        for option in pattern.patterns:
            onward = cx.code.block()
            cx.code.attempt(lambda: join.add(in_order(option, subject, onward)))  # noqa: B023
            cx.code.enter(onward)
        cx.code.jump(missed)
        return dict(zip(names, join.finish().members(), strict=True))
    if isinstance(subject.type, Maybe | Either):
        found = for_option(cx, subject, partial(in_order, pattern, otherwise=missed))
        return dict(zip(names, found.members(), strict=True))
    if isinstance(subject.type, Opaque):
        raise Unsupported(f"{subject.type} is matched")
    if isinstance(pattern, ast.MatchClass):
        return _match_class(cx, pattern, subject, missed)
    if isinstance(pattern, ast.MatchMapping):
        return _match_mapping(cx, pattern, subject, missed)
    assert isinstance(pattern, ast.MatchSequence)
    return _match_sequence(cx, pattern.patterns, subject, missed)


def _match_sequence(cx: Lowerer, parts: list[ast.pattern], subject: Value, missed: Block) -> Captured:
    is_sequence = introspection.is_instance(cx, subject, list, tuple, range, deque)
    if is_sequence == FALSE and introspection.is_instance(cx, subject, Sequence) != FALSE:
        cx.check(introspection.is_instance(cx, subject, str, bytes, bytearray), "a sequence class is matched")
    cx.code.go_on_if(is_sequence, missed)
    star = next((at for at, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    length, wanted = integer(sequences.length(cx, subject)), integer(len(parts) - (star is not None))
    cx.code.go_on_if(comparisons.compare(cx, "==" if star is None else ">=", length, wanted), missed)
    captured: Captured = {}
    for at, part in enumerate(parts):
        if not isinstance(part, ast.MatchStar):
            index = integer(at if star is None or at < star else at - len(parts))
            captured |= match(cx, part, subscripts.item_at(cx, subject, index), missed)
        elif part.name:
            ends = [integer(at), integer(at + 1 - len(parts)) if at + 1 < len(parts) else NONE, NONE]
            rest = sequences.collect(cx, subject, list) if not sequences.has_members(subject) else subject
            captured[part.name] = sequences.collect(cx, subscripts.slice_of(cx, rest, ends), list)
    return captured


def _match_class(cx: Lowerer, pattern: ast.MatchClass, subject: Value, missed: Block) -> Captured:
    cls = evaluate(cx, pattern.cls).thing
    if not isinstance(cls, type):
        cx.fail("a pattern names something other than a class", raises=TypeError)
    cx.code.go_on_if(introspection.is_instance(cx, subject, cls), missed)
    if cls in _MATCH_THEMSELVES and len(pattern.patterns) == 1 and not pattern.kwd_attrs:
        return match(cx, pattern.patterns[0], subject, missed)
    names = [*cx.reader.ask(getattr, cls, "__match_args__", ())[: len(pattern.patterns)], *pattern.kwd_attrs]
    parts = [*pattern.patterns, *pattern.kwd_patterns]
    if len(set(names)) != len(parts):
        cx.fail("a class pattern has too many parts", raises=TypeError)
    values = [attributes.attribute(cx, subject, name) for name in names]
    return {
        n: v
        for part, value in zip(parts, values, strict=True)
        for n, v in match(cx, part, value, missed).items()
    }


def _match_mapping(cx: Lowerer, pattern: ast.MatchMapping, subject: Value, missed: Block) -> Captured:
    if (
        pattern.rest
        or not dicts.class_of(subject)
        or not all(isinstance(k, ast.Constant) for k in pattern.keys)
    ):
        raise Unsupported(f"this pattern is not compiled for {subject.type}; test the keys with `in`")
    captured: Captured = {}
    for key, part in zip(pattern.keys, pattern.patterns, strict=True):
        cx.code.go_on_if(contains(cx, subject, name := evaluate(cx, key)), missed)
        captured |= match(cx, part, dicts.get_item(cx, subject, name), missed)
    return captured
