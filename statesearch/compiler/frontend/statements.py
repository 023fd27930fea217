"""Lowering statements."""

import ast
import operator
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial, singledispatch
from typing import cast

from statesearch.compiler.frontend import displays, expressions, patterns, targets
from statesearch.compiler.frontend.expressions import assign, condition, evaluate
from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.frontend.source import stored_names
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import I1, TRUE
from statesearch.compiler.lowering.choices import by_option, has_options
from statesearch.compiler.lowering.context import Handler, Site
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.operations import dicts, fixed_dicts, operators, records, sequences, sets
from statesearch.compiler.prelude import py_foreign
from statesearch.compiler.refusals import FollowsRefusal, Unsafe, Unsupported
from statesearch.compiler.stdlib import attributes
from statesearch.compiler.types.classes import overrides
from statesearch.compiler.types.kinds import Bits, Handle, Known, Opaque, is_value_handle
from statesearch.compiler.types.values import NONE, Value, group, known


def run(cx: Lowerer, statements: list[ast.stmt]) -> None:
    """A statement that is refused is noted and skipped, so that the user learns of all at once."""
    for node in statements:
        if cx.code.current is None:
            return
        roll_back, loops = cx.code.checkpoint(), len(cx.frame.loops)
        try:
            with cx.at(node):
                cx.code.attempt(
                    partial(_leave if node in cx.unit.left_to_python else _run_statement, node, cx)
                )
        except Unsupported as refusal:
            if cx.frame.is_library and isinstance(refusal, Unsafe):  # a library may keep a cache
                raise Unsupported(str(refusal)) from None
            if cx.is_tolerant or cx.frame.is_prelude or cx.frame.is_library:
                raise
            if not isinstance(refusal, FollowsRefusal):
                cx.note_refusal(refusal, Site(vars(refusal).get("place"), str(refusal)))
            cx.facts.has_refused = True
            roll_back()
            del cx.frame.loops[loops:]
            _skip(cx, node)


def _leave(node: ast.stmt, cx: Lowerer) -> None:
    """Python takes over each state that comes here."""
    cx.fail(cx.unit.left_to_python[node].reason)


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
        raise Unsupported(f"`{type(node).__name__.lower().removesuffix('def')}` statements are not compiled")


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
    cls = evaluate(cx, name).thing if isinstance(name, ast.Name | ast.Attribute) else None
    match node.exc:
        case ast.Call(args=[ast.Constant(value=str(message))]):
            reason = message
    is_plain = (
        isinstance(cls, type) and issubclass(cls, Exception) and not overrides(cls, "__init__", "__new__")
    )
    if is_plain and cx.around.handlers:  # making the message may fail, or write to something
        arguments = [*node.exc.args, *node.exc.keywords] if isinstance(node.exc, ast.Call) else []
        is_plain = not any(isinstance(part, ast.Starred | ast.keyword) for part in arguments)
        with cx.labelling(True):
            for part in [*arguments, *filter(None, [node.cause])] if is_plain else ():
                evaluate(cx, cast(ast.expr, part))
    cx.fail(reason, raises=cls if is_plain and cls is not Unsupported else None)


def _exception_classes(cx: Lowerer, nodes: list[ast.expr]) -> tuple[type, ...]:
    values = [evaluate(cx, node) for node in nodes]
    named = [
        part for value in values for part in (value.members() if sequences.has_members(value) else [value])
    ]
    if not all(isinstance(cls.thing, type) and issubclass(cls.thing, BaseException) for cls in named):
        raise Unsupported("the classes of an `except` are computed; name them")
    return tuple(cls.thing for cls in named)


def _guarded(cx: Lowerer, handlers: list[Handler], write: Callable[[], None]) -> None:
    with cx.within(cx.around._replace(handlers=(*handlers, *cx.around.handlers))):
        write()


@_run_statement.register
def _run_try(node: ast.Try, cx: Lowerer) -> None:
    if node.finalbody:
        jumps = ast.Return | ast.Break | ast.Continue | ast.Yield | ast.YieldFrom
        if any(
            isinstance(part, jumps)
            for block in (node.body, node.handlers, node.orelse)
            for inner in block
            for part in ast.walk(inner)
        ):
            raise Unsupported("`finally` is not compiled around `return`, `break`, `continue` or `yield`")
        _guarded(cx, [Handler((BaseException,), None)], partial(_run_handled, cx, node))
        run(cx, node.finalbody)
    else:
        _run_handled(cx, node)


def _run_handled(cx: Lowerer, node: ast.Try) -> None:
    code, after = cx.code, cx.code.block()
    classes = [
        _exception_classes(cx, [case.type]) if case.type else (BaseException,) for case in node.handlers
    ]
    blocks = [code.block() for _ in classes]
    _guarded(cx, list(map(Handler, classes, blocks)), partial(run, cx, node.body))
    run(cx, node.orelse)
    code.jump(after)
    for case, block in zip(node.handlers, blocks, strict=True):
        code.enter(block)
        if case.name and code.current:
            targets.bind(cx, case.name, Value(Opaque("an exception")))
        run(cx, case.body)
        code.jump(after)
    code.enter(after)


@_run_statement.register
def _run_with(node: ast.With, cx: Lowerer) -> None:
    match node.items:
        case [ast.withitem(ast.Call(function, classes, []), None)] if (
            evaluate(cx, function).thing is suppress
        ):
            after = cx.code.block()
            _guarded(cx, [Handler(_exception_classes(cx, classes), after)], partial(run, cx, node.body))
            cx.code.jump(after)
            return cx.code.enter(after)
    raise Unsupported("`with` statements are not compiled")


@_run_statement.register
def _run_assert(node: ast.Assert, cx: Lowerer) -> None:
    if __debug__:
        cx.check(
            condition(cx, node.test),
            "an assertion fails",
            raises=AssertionError if _is_plain(node.msg) else None,
        )


def _is_plain(message: ast.expr | None) -> bool:
    """Can making it neither fail nor write to anything?"""
    parts = ast.walk(message) if message else ()
    return not any(isinstance(part, ast.Call | ast.Subscript | ast.BinOp | ast.NamedExpr) for part in parts)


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
    name = f"__i{operators.METHODS.get(symbol)}__"
    if method := operators.special_method(cx, old, name):
        return cx.call(method, old, operand)
    if is_value_handle(old.type):
        return operators.binary(cx, symbol, old, operand)
    if isinstance(old.type, Handle) and not old.type.is_lasting:
        return cx.call(py_foreign.in_python, known(getattr(operator, name)), old, operand)
    if (
        isinstance(old.type, Handle | Known)
        and not (type(old.thing) is str or old.thing is None)
        and (hasattr(old.thing, name) or isinstance(old.type, Handle))
    ):
        records.prepare_to_change(cx, old)
    if fixed_dicts.class_of(old):
        cx.invoke(attributes.attribute(cx, old, "update"), [operand], {})
        return old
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
