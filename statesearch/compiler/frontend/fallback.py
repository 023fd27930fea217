"""Expressions that the compiler cannot follow, which Python evaluates in their place."""

import ast
import copy
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from statesearch.compiler.data.replies import Listed
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.frontend.purity import purity_of
from statesearch.compiler.frontend.source import captured, names_in, stored_names
from statesearch.compiler.lowering.context import Unit
from statesearch.compiler.operations.copying import deep_copy
from statesearch.compiler.operations.formatting import BUILT_TEXT
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.stdlib import python_calls
from statesearch.compiler.types.facts import INTERPRETS, READS_ALL_TEXT
from statesearch.compiler.types.kinds import Known, Opaque, View, is_transient
from statesearch.compiler.types.values import Value

_OPERANDS = {
    ast.Call: ("func", "args", "keywords"),
    ast.keyword: ("value",),
    ast.Attribute: ("value",),
    ast.Subscript: ("value", "slice"),
    ast.BinOp: ("left", "right"),
    ast.UnaryOp: ("operand",),
    ast.Compare: ("left",),
    ast.JoinedStr: ("values",),
    ast.FormattedValue: ("value",),
}
"""The parts that are always evaluated, in their order."""


def leave_to_python(unit: Unit) -> bool:
    """For each refusal, choose the least code around it that has not been tried. False if one has none."""
    if None in unit.fallbacks.values():
        return False
    if READS_ALL_TEXT not in unit.facts.flags and any(
        str(BUILT_TEXT.type) in site.reason for site in unit.fallbacks
    ):
        unit.facts.flags.add(READS_ALL_TEXT)  # the refusals then move to where the text is made
        unit.facts.forget_types()
        return True
    chosen = {}
    for site, around in unit.fallbacks.items():
        assert around
        untried = [node for node in around.nodes if node not in unit.left_to_python]
        choices = sorted(untried, key=lambda node: isinstance(node, ast.stmt))
        if not (choices := choices or [call for call in around.own_calls if call not in unit.left_to_python]):
            return False
        if isinstance(node := choices[0], ast.stmt) and not unit.keeps_classes:
            return False
        for outer in choices[1:]:  # one call does all of `a.b(c)[d]`
            if (
                node is getattr(outer, "func" if isinstance(outer, ast.Call) else "value", None)
                and isinstance(outer, ast.Call | ast.Attribute | ast.Subscript)
                and not isinstance(getattr(outer, "ctx", None), ast.Store | ast.Del)
            ):
                node = outer
        first = next(
            (unit.left_to_python[inner] for inner in around.nodes if inner in unit.left_to_python), site
        )
        chosen[node] = first
    unit.left_to_python |= chosen
    unit.facts.flags |= {INTERPRETS for node in chosen if isinstance(node, ast.stmt)}
    return bool(chosen)


class _Template:
    """A copy of an expression, with a name in place of each operand that compiled code has worked out."""

    def __init__(self, cx: Lowerer, evaluate: Callable[[ast.expr], Value]) -> None:
        self.cx, self.evaluate, self.values = cx, evaluate, dict[str, Value]()
        self._awaits_call = False

    def of(self, node: Any) -> Any:
        twin = copy.copy(node)
        for name in _OPERANDS.get(type(node), ()):
            part = getattr(node, name)
            is_callee = name == "func" or isinstance(node, ast.JoinedStr)
            make = self.of if is_callee else self._operand
            setattr(twin, name, list(map(make, part)) if isinstance(part, list) else make(part))
        self._awaits_call |= any(isinstance(part, ast.Call) for part in ast.walk(twin))
        return twin

    def _operand(self, node: Any) -> Any:
        cx = self.cx
        is_lazy = isinstance(
            node, ast.keyword | ast.Starred | ast.Slice | ast.Lambda | ast.GeneratorExp | ast.Name
        )
        has_call = any(
            (isinstance(part, ast.Call | ast.Slice) and part is not node) or isinstance(part, ast.Call)
            for part in ast.walk(node)
        )
        is_local = any(self._varies(name) for name in names_in(node))
        stays = node in cx.unit.left_to_python or cx.facts.holds(("goes with its user", node))
        if is_lazy or stays or not is_local or (has_call and self._awaits_call):
            return self.of(node)
        kind = (value := self.evaluate(node)).type
        if (
            is_transient(kind)
            or isinstance(kind, Opaque)
            or (isinstance(kind, View) and not kind.field and kind.cls is not str)
        ):
            cx.facts.learn(("goes with its user", node))
            cx.fail("an operand is left to Python")
        self.values[name := f"operand {len(self.values)}"] = value
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def _varies(self, name: str) -> bool:
        owner = self.cx.frame.owner(name)
        return bool(owner) and not (
            owner and name in owner.values and isinstance(owner.values[name][0].type, Known)
        )


def _function_of(body: ast.expr, names: list[str], filename: str) -> CodeType:
    function = ast.Lambda(ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, []), body)
    tree = ast.fix_missing_locations(ast.Expression(ast.copy_location(function, body)))
    return next(item for item in compile(tree, filename, "eval").co_consts if isinstance(item, CodeType))


def _run(code: CodeType, names: dict[str, Any], /, *values: Any) -> Any:
    return FunctionType(code, names)(*values)


def _require_movable(node: ast.expr) -> None:
    for part in ast.walk(node):
        if isinstance(part, ast.Yield | ast.YieldFrom | ast.NamedExpr) or getattr(part, "id", "") in (
            "super",
            "locals",
            "eval",
        ):
            raise Unsupported("this expression needs the function around it")
        is_identity = isinstance(part, ast.Compare) and any(
            isinstance(op, ast.Is | ast.IsNot) and not isinstance(other, ast.Constant)
            for op, other in zip(part.ops, part.comparators, strict=True)
        )
        if is_identity:
            raise Unsafe("`is` is used in code that Python runs on copies; use ==")


def _require_steady(cx: Lowerer, body: ast.expr) -> None:
    """A lambda or generator expression reads a variable later, and Python is given its present value."""
    for part in ast.walk(body):
        if isinstance(part, ast.Lambda | ast.GeneratorExp):
            first = part.generators[0].iter if isinstance(part, ast.GeneratorExp) else None
            at_once = set(ast.walk(first)) if first else set()
            names = {it.id for it in ast.walk(part) if isinstance(it, ast.Name) and it not in at_once}
            for name in sorted(names - set(stored_names(ast.walk(part)))):
                if (owner := cx.frame.owner(name)) and name not in owner.scope.bound_once:
                    raise Unsupported(f"`{name}` may change before a lambda or generator expression reads it")


def evaluate_in_python(cx: Lowerer, node: ast.expr, evaluate: Callable[[ast.expr], Value]) -> Value:
    _require_movable(node)
    function, body = cx.frame.function, (template := _Template(cx, evaluate)).of(node)
    filename, values = function.__code__.co_filename, template.values
    outer = _function_of(
        ast.copy_location(ast.Lambda(ast.arguments([], [], None, [], [], None, []), body), body),
        sorted(names_in(body)),
        filename,
    )
    for name in next(item for item in outer.co_consts if isinstance(item, CodeType)).co_freevars:
        if cx.frame.owner(name):
            values[name] = evaluate(ast.copy_location(ast.Name(name, ast.Load()), node))
        elif name in function.__code__.co_freevars and not cx.frame.binder(name):
            values[name] = cx.reader.handle(captured, function, name)
    read = {*names_in(body), *(f".{part.attr}" for part in ast.walk(body) if isinstance(part, ast.Attribute))}
    for name in read.intersection(cx.facts.scratch_space.values()):
        raise Unsafe(
            f"the rules change `{name}`, and Python would not see that here; pass it in a local name"
        )
    purity = purity_of(cx, body)
    arguments = [cx.reader.handle(getattr, function, "__globals__"), *values.values()]
    run = partial(_run, _function_of(body, list(values), filename))
    result = python_calls.call(cx, run, arguments, node, cx.unit.left_to_python[node].reason, purity)
    if cx.unit.results[node].holds(Listed, Iterator, object):
        _require_steady(cx, body)
    is_new = (
        purity != "impure"
        and isinstance(body, ast.Call)
        and not getattr(body.func, "attr", "").startswith("get")
    )
    return deep_copy(cx, result, "not constants") if is_new and not is_transient(result.type) else result
