"""Lowering statements."""

import ast
import sys
from collections import deque
from functools import partial, singledispatch

from statesearch.compiler.frontend import displays, expressions, patterns, targets
from statesearch.compiler.frontend.expressions import assign, condition, evaluate
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.frontend.source import stored_names
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import I1, TRUE
from statesearch.compiler.lowering.choices import by_option, has_options
from statesearch.compiler.lowering.context import Site
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.operations import dicts, operators, records, sequences, sets
from statesearch.compiler.refusals import FollowsRefusal, Unsupported
from statesearch.compiler.stdlib import attributes
from statesearch.compiler.types.kinds import Bits
from statesearch.compiler.types.values import NONE, Value, group, known

_ADVICE_ON = {
    "Try": "`try` statements are not compiled; test beforehand instead, as with `in` or `get`",
    "With": "`with` statements are not compiled; do that work in `__init__`",
    "ClassDef": "`class` statements are not compiled; move the class to the top of the file",
}


def run(cx: Lowerer, statements: list[ast.stmt]) -> None:
    """A statement that is refused is noted and skipped, so that the user learns of all at once."""
    for node in statements:
        if cx.code.current is None:
            return
        roll_back, loops = cx.code.checkpoint(), len(cx.frame.loops)
        try:
            with cx.at(node):
                cx.code.attempt(partial(_run_statement, node, cx))
        except Unsupported as refusal:
            if cx.is_tolerant or cx.frame.is_prelude:
                raise
            if not isinstance(refusal, FollowsRefusal):
                cx.unit.refusals[Site(vars(refusal).get("place"), str(refusal))] = None
            cx.facts.has_refused = True
            roll_back()
            del cx.frame.loops[loops:]
            _skip(cx, node)


def _skip(cx: Lowerer, node: ast.stmt) -> None:
    """Go on after a refusal, into the statement's blocks too. No code from this pass will run."""
    for name in stored_names(ast.walk(node)):
        (cx.frame.owner(name) or cx.frame).refused.add(name)
    if isinstance(node, ast.Return):
        cx.frame.refused.add("return")
        cx.code.current = None
    blocks = [getattr(node, name, []) for name in ("body", "orelse", "finalbody")]
    blocks += [part.body for name in ("cases", "handlers") for part in getattr(node, name, ())]
    after = cx.code.block()
    for block in [] if isinstance(node, ast.FunctionDef | ast.ClassDef) else filter(None, blocks):
        cx.code.when(cx.code.emit("unknown", I1, ()), partial(_loop_body, cx, block, after))
    cx.code.jump(after)
    cx.code.enter(after)


@singledispatch
def _run_statement(node: ast.stmt, cx: Lowerer) -> None:
    if not isinstance(node, ast.Pass | ast.Nonlocal | ast.Global):  # declarations matter only to `scope_of`
        name = type(node).__name__
        raise Unsupported(_ADVICE_ON.get(name, f"`{name.lower()}` statements are not compiled"))


@_run_statement.register
def _run_import(node: ast.Import | ast.ImportFrom, cx: Lowerer) -> None:
    for alias in node.names:
        source = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
        if source not in sys.modules or (isinstance(node, ast.ImportFrom) and node.level):
            raise Unsupported("this `import` is not compiled; move it to the top of the file")
        is_package = isinstance(node, ast.Import) and not alias.asname
        module = known(sys.modules[source.partition(".")[0] if is_package else source])
        value = attributes.attribute(cx, module, alias.name) if isinstance(node, ast.ImportFrom) else module
        targets.bind(cx, alias.asname or alias.name.partition(".")[0], value)


@_run_statement.register
def _run_expr(node: ast.Expr, cx: Lowerer) -> None:
    evaluate(cx, node.value)


@_run_statement.register
def _run_functiondef(node: ast.FunctionDef, cx: Lowerer) -> None:
    decorators = [evaluate(cx, decorator) for decorator in node.decorator_list]
    function = expressions.closure(cx, node)
    for decorator in reversed(decorators):
        function = cx.invoke(decorator, [function], {})
    targets.bind(cx, node.name, function)


@_run_statement.register
def _run_return(node: ast.Return, cx: Lowerer) -> None:
    assert cx.frame.result
    cx.frame.result.add(evaluate(cx, node.value) if node.value else NONE)


@_run_statement.register
def _run_raise(node: ast.Raise, cx: Lowerer) -> None:
    name, reason = node.exc.func if isinstance(node.exc, ast.Call) else node.exc, "an exception is raised"
    cls = evaluate(cx, name).thing if isinstance(name, ast.Name) else None
    match node.exc:
        case ast.Call(args=[ast.Constant(value=str(message))]):
            reason = message
    is_exception = isinstance(cls, type) and issubclass(cls, BaseException)
    cx.fail(reason, raises=None if cls is Unsupported else cls if is_exception else Exception)


@_run_statement.register
def _run_assert(node: ast.Assert, cx: Lowerer) -> None:
    if __debug__:
        cx.check(condition(cx, node.test), "an assertion fails", raises=AssertionError)


@_run_statement.register
def _run_if(node: ast.If, cx: Lowerer) -> None:
    cx.code.when(condition(cx, node.test), lambda: run(cx, node.body), lambda: run(cx, node.orelse))


@_run_statement.register
def _run_match(node: ast.Match, cx: Lowerer) -> None:
    subject, after = evaluate(cx, node.subject), cx.code.block()

    def run_case(case: ast.match_case) -> None:
        missed = cx.code.block()

        def chosen() -> None:
            for name, value in patterns.match(cx, case.pattern, subject, missed).items():
                targets.bind(cx, name, value)
            cx.code.go_on_if(condition(cx, case.guard) if case.guard else TRUE, missed)
            run(cx, case.body)
            cx.code.jump(after)

        cx.code.attempt(chosen)
        cx.code.enter(missed)

    for case in node.cases:
        run_case(case)
    cx.code.jump(after)
    cx.code.enter(after)


def _loop_body(cx: Lowerer, statements: list[ast.stmt], after: Block) -> None:
    onward = cx.code.block()
    cx.frame.loops.append((onward, after))
    run(cx, statements)
    cx.frame.loops.pop()
    cx.code.jump(onward)
    cx.code.enter(onward)


def _end_loop(cx: Lowerer, node: ast.For | ast.While, after: Block) -> None:
    run(cx, node.orelse)
    cx.code.jump(after)
    cx.code.enter(after)


@_run_statement.register
def _run_for(node: ast.For, cx: Lowerer) -> None:
    items, after = displays.iterable(cx, node.iter), cx.code.block()

    def body(item: Value) -> None:
        assign(cx, node.target, item)
        _loop_body(cx, node.body, after)

    cx.code.attempt(lambda: sequences.each(cx, items, cx.resumable(body)))
    _end_loop(cx, node, after)


@_run_statement.register
def _run_while(node: ast.While, cx: Lowerer) -> None:
    after = cx.code.block()
    cx.loop(lambda _: condition(cx, node.test), lambda _: _loop_body(cx, node.body, after), polls="always")
    _end_loop(cx, node, after)


@_run_statement.register
def _run_continue(node: ast.Continue, cx: Lowerer) -> None:
    cx.code.jump(cx.frame.loops[-1][0])


@_run_statement.register
def _run_break(node: ast.Break, cx: Lowerer) -> None:
    cx.code.jump(cx.frame.loops[-1][1])


@_run_statement.register
def _run_assign(node: ast.Assign, cx: Lowerer) -> None:
    value = evaluate(cx, node.value)
    for target in node.targets:
        assign(cx, target, value)


@_run_statement.register
def _run_annassign(node: ast.AnnAssign, cx: Lowerer) -> None:
    if node.value:
        assign(cx, node.target, evaluate(cx, node.value))


@_run_statement.register
def _run_augassign(node: ast.AugAssign, cx: Lowerer) -> None:
    target = node.target
    if isinstance(target, ast.Name):
        assign(cx, target, _updated(cx, node, evaluate(cx, target)))
    elif isinstance(target, ast.Attribute):
        owner = present(cx, evaluate(cx, target.value))
        targets.set_attribute(
            cx, owner, target.attr, _updated(cx, node, attributes.attribute(cx, owner, target.attr))
        )
    elif isinstance(target.slice, ast.Slice):
        raise Unsupported("an augmented assignment to a slice is not compiled; write it out")
    else:
        # The right-hand side runs while the container is held, and a call in it could replace the list.
        container, index = expressions.container(cx, target), evaluate(cx, target.slice)
        if any(isinstance(part, ast.Call) for part in ast.walk(node.value)):
            records.note_escape(cx, container)
        targets.set_item(cx, container, index, _updated(cx, node, attributes.item(cx, container, index)))


def _updated(cx: Lowerer, node: ast.AugAssign, old: Value) -> Value:
    records.note_escape(cx, old)
    symbol = operators.SYMBOLS[type(node.op)]
    if isinstance(old.type, Bits):
        return expressions.combined(cx, symbol, old, node.value)
    operand = evaluate(cx, node.value)
    return by_option(cx, partial(_in_place, cx, symbol, operand), present(cx, old))


def _in_place(cx: Lowerer, symbol: str, operand: Value, old: Value) -> Value:
    if sets.class_of(old) is set:
        if has_options(operand := present(cx, operand)):
            return by_option(cx, lambda option: _in_place(cx, symbol, option, old), operand)
        if not sets.class_of(operand):
            raise Unsupported(f"the operator {symbol}= is used on a set and {operand.type}; use a method")
        sets.update(cx, symbol, old, operand)
        return old
    if dicts.class_of(old):
        dicts.update(cx, symbol, old, present(cx, operand))
        return old
    if sequences.class_of(old) not in (list, deque, bytearray):
        return operators.binary(cx, symbol, old, operand)
    if sequences.class_of(old) is bytearray and sequences.class_of(operand) not in (bytes, bytearray):
        raise Unsupported(f"the operator {symbol}= is used on a bytearray and {operand.type}")
    if symbol == "+":
        cx.invoke(attributes.attribute(cx, old, "extend"), [operand], {})
    else:
        targets.set_slice(cx, old, [NONE] * 3, operators.binary(cx, symbol, old, operand))
    return old


@_run_statement.register
def _run_delete(node: ast.Delete, cx: Lowerer) -> None:
    for target in node.targets:
        if isinstance(target, ast.Name) and (
            variable := (cx.frame.owner(target.id) or cx.frame).variables.get(target.id)
        ):
            variable.read()
            variable.clear()
            continue
        if not isinstance(target, ast.Subscript):
            raise Unsupported("`del` is compiled only for a local name, or the items of a list or dict")
        container = expressions.container(cx, target)
        if isinstance(target.slice, ast.Slice):
            records.prepare_to_change(cx, container, resizes=True)
            targets.set_slice(cx, container, expressions.slice_ends(cx, target.slice), group([]))
        else:
            targets.delete_item(cx, container, evaluate(cx, target.slice))
