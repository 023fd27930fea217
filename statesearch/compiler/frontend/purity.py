"""Whether the result of an expression that Python evaluates can be remembered, judged by what it calls."""

import ast
import builtins
import re
import sys
from typing import Any

from statesearch.compiler.frontend.frames import Lowerer
from statesearch.compiler.refusals import Unsafe
from statesearch.compiler.stdlib.python_calls import Purity
from statesearch.compiler.types.classes import is_library_value
from statesearch.compiler.types.facts import MAY_WRITE
from statesearch.compiler.types.kinds import Known
from statesearch.core.places import is_users

_LOOKUPS = (
    "all|any|dict|frozenset|len|list|set|sorted|tuple|get|keys|values|items"
    "|neighbors|successors|predecessors|nodes|(in_|out_)?(edges|degree)|has_(edge|node|path)|get_edge_data"
    "|ancestors|descendants|(shortest|dijkstra)_path(_length)?|number_of_(edges|nodes)"
)
"""Calls that only read a collection or a graph."""
_WRITES = (
    "(add|append|clear|del|discard|extend|insert|move|pop|push|put|remove|set|update)(_|left|attr|default|$)"
    "|shuffle|write"
)
_WRITES_AN_ARRAY = "fill|put|copyto|place|resize|sort$"
_PURE_MODULES = (
    "cmath",
    "hashlib",
    "heapq",
    "itertools",
    "json",
    "math",
    "numpy",
    "re",
    "statistics",
    "textwrap",
)
_IMPURE = (
    "random|now|today|fill|sort$|resize|copyto|place|empty|load|dump$|print|input|open|next|iter$|cycle|tee$"
    "|heap"
)


def _resolved(node: ast.expr, names: dict[str, Any]) -> Any:
    """A global, or an attribute of a module. None for anything else."""
    if isinstance(node, ast.Name):
        return names.get(node.id, getattr(builtins, node.id, None))
    owner = _resolved(node.value, names) if isinstance(node, ast.Attribute) else None
    return getattr(owner, getattr(node, "attr", ""), None) if isinstance(owner, type(sys) | type) else None


def _is_pure_method(name: str) -> bool:
    modules = filter(None, map(sys.modules.get, ("datetime", "fractions", "ipaddress")))
    values = (
        cls
        for module in modules
        for cls in vars(module).values()
        if isinstance(cls, type) and is_library_value(cls)
    )
    classes = (
        str,
        bytes,
        int,
        float,
        re.Pattern,
        re.Match,
        getattr(sys.modules.get("numpy"), "ndarray", str),
        *values,
    )
    return name.endswith("digest") or any(hasattr(cls, name) for cls in classes)


def _is_constant(cx: Lowerer, node: ast.expr) -> bool:
    """Does it lead from a name into data that outlasts the move?"""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if not isinstance(node, ast.Name) or not node.id.isidentifier():
        return False
    owner = cx.frame.owner(node.id)
    return not owner or (node.id in owner.values and isinstance(owner.values[node.id][0].type, Known))


def _require_no_write(cx: Lowerer, call: ast.Call, name: str, module: str) -> None:
    targets = [keyword.value for keyword in call.keywords if keyword.arg == "out"]
    is_method = (
        isinstance(call.func, ast.Attribute) and _resolved(call.func, cx.frame.function.__globals__) is None
    )
    if is_method and (re.match(_WRITES, name) or re.match(_WRITES_AN_ARRAY, name)) and name != "write":
        targets.append(call.func)
    if module == "numpy" and re.match(_WRITES_AN_ARRAY, name) and name != "sort":
        targets += call.args[:1]
    if any(_is_constant(cx, target) for target in targets):
        raise Unsafe(f"`{name}` writes to something that outlasts the move; change a copy")


def _purity_of_call(cx: Lowerer, call: ast.Call, is_outermost: bool) -> Purity:
    name, is_method = (
        getattr(call.func, "attr", None) or getattr(call.func, "id", ""),
        isinstance(call.func, ast.Attribute),
    )
    is_local = not is_method and (not name.isidentifier() or bool(cx.frame.owner(name)))
    function = None if is_local else _resolved(call.func, cx.frame.function.__globals__)
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    is_own = (
        is_users(code.co_filename)
        if code
        else function is None and (not is_method or name in cx.unit.own_methods)
    )
    module = (
        str(getattr(function, "__module__", None) or type(function).__module__).lstrip("_").partition(".")[0]
    )
    is_pure_function = module in (*_PURE_MODULES, "builtins") or is_library_value(
        function if isinstance(function, type) else object
    )
    _require_no_write(cx, call, name, module)
    is_queue = name.startswith("get") and not call.args  # it takes an item out, or waits for one
    if is_own or is_queue or (re.match(_WRITES, name) and (is_method or name != "set") and module != "numpy"):
        cx.facts.learn(MAY_WRITE)
        return "impure"
    if re.fullmatch(_LOOKUPS, name):
        return "lookup"
    is_pure = _is_pure_method(name) if function is None else is_pure_function
    is_open_hash = is_outermost and module == "hashlib"  # which can be given more
    return "pure" if is_pure and not (re.match(_IMPURE, name) or is_open_hash) else "impure"


def purity_of(cx: Lowerer, node: ast.expr) -> Purity:
    found = {_purity_of_call(cx, part, part is node) for part in ast.walk(node) if isinstance(part, ast.Call)}
    is_access = isinstance(node, ast.Subscript | ast.Attribute | ast.Compare | ast.Call)
    computes = any(isinstance(part, ast.BinOp | ast.JoinedStr) for part in ast.walk(node))
    return (
        "impure"
        if "impure" in found
        else "lookup"
        if is_access and not computes and "pure" not in found
        else "pure"
    )
