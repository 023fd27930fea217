"""Finding the syntax tree of a running function, and making sure that it is that function's."""

import __future__

import ast
import linecache
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from statesearch.compiler.frontend.notebooks import magic_bodies
from statesearch.compiler.refusals import Unsupported
from statesearch.core.places import IMPORTED_AT, PACKAGE

FunctionNode = ast.FunctionDef | ast.Lambda
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ClassDef)
_LEAVES = (*_SCOPES, ast.Name, ast.Constant)


class Scope(NamedTuple):
    """The names of a function."""

    local_names: frozenset[str]
    bound_once: frozenset[str]
    """Names that are given a value in one place that runs at most once, so they need no variable."""
    is_generator: bool
    makes_functions: bool = True
    global_names: frozenset[str] = frozenset()


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _own_nodes(node: ast.AST, found: list[ast.AST]) -> list[ast.AST]:
    """The nodes below this one that are in its scope. A comprehension's targets are not."""
    for name in ("iter", "ifs") if isinstance(node, ast.comprehension) else node._fields:
        member = getattr(node, name, None)
        for child in member if isinstance(member, list) else [member]:
            if isinstance(child, ast.AST) and child._fields:
                found.append(child)
                if not isinstance(child, _LEAVES):
                    _own_nodes(child, found)
    return found


def _stored_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
    return getattr(node, "name", None)  # of a function, class, pattern or caught exception


def stored_names(nodes: Iterator[ast.AST]) -> list[str]:
    return list(filter(None, map(_stored_name, nodes)))


@lru_cache(maxsize=4096)
def scope_of(function: FunctionNode) -> Scope:
    own = _own_nodes(function, [])
    parameters = [node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    counts = Counter([*parameters, *stored_names(iter(own))])
    outer = {name for node in own if isinstance(node, ast.Nonlocal | ast.Global) for name in node.names}
    inner = [
        part for node in own if isinstance(node, ast.FunctionDef | ast.ClassDef) for part in ast.walk(node)
    ]
    shared = {name for node in own + inner if isinstance(node, ast.Nonlocal) for name in node.names}
    straight = set(parameters)
    for statement in function.body if isinstance(function, ast.FunctionDef) else ():
        if isinstance(statement, ast.Assign):
            straight.update(name for target in statement.targets for name in stored_names(ast.walk(target)))
    return Scope(
        frozenset(counts.keys() - outer),
        frozenset(name for name in straight - shared if counts[name] == 1),
        any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own),
        any(isinstance(node, FunctionNode) for node in own),
        frozenset(name for node in own if isinstance(node, ast.Global) for name in node.names),
    )


def _comparable(constant: Any) -> Any:
    if isinstance(constant, tuple | frozenset):
        return type(constant)(map(_comparable, constant))
    if isinstance(constant, CodeType):
        return _fingerprint(constant)
    return type(constant), repr(constant) if isinstance(constant, float) else constant  # NaN equals nothing


def _fingerprint(code: CodeType) -> tuple[Any, ...]:
    constants = tuple(map(_comparable, code.co_consts))
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, constants


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    for item in code.co_consts:
        if isinstance(item, CodeType):
            yield item
            yield from _nested_code(item)


@lru_cache(maxsize=64)
def _parsed(text: str) -> ast.Module:
    tree = ast.parse(text)
    if re.search(r"\b__\w++(?<!__)", text):
        _mangle(tree, "")
    return tree


def _functions_at(node: ast.AST, line: int) -> Iterator[FunctionNode]:
    """Those that span a line, the outer ones first."""
    for child in ast.iter_child_nodes(node):
        if not hasattr(child, "lineno") or _first_line(child) <= line <= getattr(child, "end_lineno", line):
            yield from [child] if isinstance(child, FunctionNode) else ()
            yield from _functions_at(child, line)


def _is_as_imported(filename: str) -> bool:
    """False after an upgrade or an edit under a running process."""
    with suppress(OSError):
        return max(os.path.getmtime(filename), os.path.getctime(filename)) < IMPORTED_AT
    return False


def _own_definition(lines: list[str], first: int) -> FunctionNode:
    """A `def` of ours is found by its indentation, which saves parsing its whole file."""
    indent = lines[first - 1].removesuffix(lines[first - 1].lstrip())
    start = next(at for at in range(first - 1, len(lines)) if lines[at].startswith(f"{indent}def "))
    ends = (
        at
        for at in range(start + 1, len(lines))
        if not lines[at].startswith(("\n", f"{indent} ", f"{indent})"))
    )
    text = "\n" * (first - 2) + ("if 1:\n" if indent else "\n") + "".join(lines[first - 1 : next(ends, None)])
    return next(_functions_at(ast.parse(text), first))


@lru_cache(maxsize=64)
def _compiled(text: str, flags: int, as_cell: bool) -> list[CodeType]:
    """A notebook compiles a cell statement by statement, which gives other bytecode."""
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    parts: list[Any] = [ast.Module([part], []) for part in ast.parse(text).body] if as_cell else [text]
    modules = (compile(part, "<rules>", "exec", flags, dont_inherit=True) for part in parts)
    return [code for module in modules for code in _nested_code(module)]


def _mangle(node: ast.AST, owner: str) -> None:
    """Rename `__name` inside a class, as Python does."""
    key = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}.get(type(node))
    if owner and key and (name := getattr(node, key)).startswith("__") and not name.endswith("__"):
        setattr(node, key, f"_{owner}{name}")
    for child in ast.iter_child_nodes(node):
        _mangle(child, node.name.lstrip("_") if isinstance(node, ast.ClassDef) else owner)


def _first_line(node: Any) -> int:
    return int((getattr(node, "decorator_list", None) or [node])[0].lineno)


def _holds(node: ast.Lambda, code: CodeType) -> bool:
    """Is all of the code inside this lambda's body?"""
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spots = [(line or 0, column or 0) for line, _, column, last in code.co_positions() if last]
    if not spots:  # Python 3.12 gives none for a constant
        with suppress(ValueError):
            return repr(ast.literal_eval(body)) == repr(code.co_consts[-1])
    return bool(spots) and all(start <= spot <= end for spot in spots)


def _compiles_to(text: str, code: CodeType) -> bool:
    if "@pytest_ar" in code.co_names:  # pytest rewrites asserts, so there is nothing to compare
        return True
    flags = code.co_flags & __future__.annotations.compiler_flag
    return _fingerprint(code) in (
        _fingerprint(twin)
        for as_cell in (False, True)
        for twin in _compiled(text, flags, as_cell)
        if (twin.co_name, twin.co_firstlineno) == (code.co_name, code.co_firstlineno)
    )


def _is_at(node: FunctionNode, code: CodeType) -> bool:
    if _first_line(node) != code.co_firstlineno:
        return False
    if isinstance(node, ast.FunctionDef):
        return node.name == code.co_name
    return code.co_name == "<lambda>" and _holds(node, code)


@lru_cache(maxsize=4096)
def _find(code: CodeType, filename: str) -> FunctionNode:
    lines = linecache.getlines(filename)
    if lines and filename.startswith(PACKAGE) and code.co_name != "<lambda>" and _is_as_imported(filename):
        return _own_definition(lines, code.co_firstlineno)
    for text in ["".join(lines)] if lines else magic_bodies():
        with suppress(SyntaxError):
            found = [node for node in _functions_at(_parsed(text), code.co_firstlineno) if _is_at(node, code)]
            if found and _compiles_to(text, code):
                return found[-1]
    why = "has changed since it was imported" if lines else "is not available; put the rules in a file"
    raise Unsupported(f"the source of `{code.co_name}` {why}")


def syntax_of(code: CodeType) -> FunctionNode:
    try:
        return _find(code, code.co_filename)
    except Unsupported:
        linecache.checkcache(code.co_filename)  # the module may have been edited and then reloaded
        return _find(code, code.co_filename)


def literal_set(node: ast.Set, code: CodeType, looped_over: bool) -> set[Any] | frozenset[Any]:
    """A display of constants, with its items in the order that they have when `code` runs.

    Python keeps such a display as a frozenset, which a loop reads directly and other uses copy.
    """
    written = ast.literal_eval(node)
    kept = [
        constant
        for part in (code, *_nested_code(code))
        for constant in part.co_consts
        if isinstance(constant, frozenset) and sorted(map(repr, constant)) == sorted(map(repr, written))
    ]
    if len({tuple(constant) for constant in kept}) > 1:
        raise Unsupported("the order of this set is not defined; use a tuple")
    if kept and looped_over:
        return kept[0]
    return {*kept[0]} if kept and len(node.elts) > 2 else written


def captured(function: FunctionType, name: str) -> Any:
    return (function.__closure__ or ())[function.__code__.co_freevars.index(name)].cell_contents
