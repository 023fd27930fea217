"""The fixed list of constructs that rules may use. Whatever is not listed here is refused."""

import ast
import keyword
import math
import unicodedata
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

from statesearch.core.errors import brief, suggest
from statesearch.language.limits import MAX_BITS, MAX_LOOPS, MAX_TEXT
from statesearch.language.sets import ADVICE_ON
from statesearch.language.snippets import refusal
from statesearch.language.texts import TEXT_METHODS, character


class Function(NamedTuple):
    call: Callable[..., Any]
    fewest: int = 1
    most: int = 1
    keywords: tuple[str, ...] = ()


_MANY = 100
FUNCTIONS = {
    "chr": Function(character),
    "frozenset": Function(frozenset, 0),
    "set": Function(frozenset, 0),
    "str": Function(str),
    **{f.__name__: Function(f) for f in (abs, all, any, bool, float, int, len, list, ord, reversed, tuple)},
    **{f.__name__: Function(f) for f in (math.ceil, math.floor, math.isqrt, math.sqrt)},
    "divmod": Function(divmod, 2, 2),
    "enumerate": Function(enumerate, 1, 2, ("start",)),
    "gcd": Function(math.gcd, 2, 2),
    "hypot": Function(math.hypot, 2, 2),
    "max": Function(max, 1, _MANY, ("key", "default")),
    "min": Function(min, 1, _MANY, ("key", "default")),
    "next": Function(next, 1, 2),
    "pow": Function(pow, 2, 2),
    "range": Function(range, 1, 3),
    "round": Function(round),
    "sorted": Function(sorted, 1, 1, ("key", "reverse")),
    "sum": Function(sum, 1, 2),
    "zip": Function(zip, 1, _MANY),
}
CHANGING_METHODS = ("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort")
METHODS = (
    *CHANGING_METHODS,
    *TEXT_METHODS,
    "bit_count",
    "bit_length",
    "copy",
    "count",
    "get",
    "index",
    "items",
    "keys",
    "values",
)
WORDS = {"true": True, "false": False, "null": None, "inf": math.inf}
TOO_MANY_LOOPS = f"this is past the limit of {MAX_LOOPS} loops, one inside another"
LOOP_AT_ONCE = "this can only be looped over at once; to keep it, put list(...) around it"

_LAZY = ("enumerate", "reversed", "zip")
_CONSUMERS = (
    *_LAZY,
    *("all", "any", "extend", "frozenset", "join", "list", "max", "min", "next", "set", "sorted", "sum"),
    "tuple",
)
_ALLOWED = (
    *(ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.For, ast.While, ast.Break, ast.Continue, ast.Pass),
    *(ast.Return, ast.Assert, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.NamedExpr),
    *(ast.Call, ast.keyword, ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Subscript, ast.Slice),
    *(ast.ListComp, ast.GeneratorExp, ast.comprehension, ast.Dict, ast.DictComp, ast.Set, ast.Lambda),
    *(
        ast.SetComp,
        ast.Attribute,
        ast.arguments,
        ast.arg,
        ast.expr_context,
        ast.boolop,
        ast.operator,
        ast.unaryop,
        ast.cmpop,
    ),
)
_REFUSED = {
    "Import ImportFrom": "`import` is not allowed in rules",
    "FunctionDef AsyncFunctionDef": "`def` is not allowed in rules; name a helper under `define`",
    "ClassDef": "`class` is not allowed in rules",
    "Global Nonlocal": "`global` and `nonlocal` are not allowed in rules; a field is assigned by its name",
    "Try TryStar Raise": "`try` and `raise` are not allowed in rules; `assert` is",
    "With AsyncWith": "`with` is not allowed in rules",
    "Delete": "`del` is not allowed in rules; use .pop(index)",
    "Yield YieldFrom": "`yield` is not allowed in rules",
    "Await AsyncFor": "`async` and `await` are not allowed in rules",
    "Match": "`match` is not allowed in rules; use if and elif",
    "AnnAssign": "annotations are not allowed in rules; assign with =",
    "JoinedStr": "f-strings are not allowed in rules; a move's name shows values as {this}",
    "Starred": "unpacking with * is not allowed in rules",
}
_REASONS = {kind: reason for kinds, reason in _REFUSED.items() for kind in kinds.split()}


def name_fault(name: str) -> str | None:
    """Why this cannot name a param, field or definition, if it cannot."""
    if not name.isidentifier() or unicodedata.normalize("NFKC", name) != name:
        return f"{brief(name)} is not a name: use letters, digits and _, starting with a letter"
    if keyword.iskeyword(name) or name in (*WORDS, "DEAD_END"):
        return f"'{name}' is a reserved word; choose another name"
    return f"a name cannot start with _, as {brief(name)} does" if name.startswith("_") else None


def text_fault(text: str) -> str | None:
    if len(text) > MAX_TEXT:
        return f"this text is longer than the limit of {MAX_TEXT:,} characters"
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in set(text) - {"\n", "\t"}):
        return "text cannot hold control characters"
    return None


def check_syntax(
    nodes: Iterable[ast.AST], helpers: Container[str], *, returns: bool = False, mappings: bool = False
) -> None:
    """Refuse the first construct that is not on the list, or that stands where it may not."""
    for node in nodes:
        _Checker(helpers, returns, mappings).check(node, None, in_loop=False)


def called_name(node: ast.AST | None) -> str | None:
    """The name of the function or method, if the node is a call."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", None) or getattr(node.func, "attr", None)
    return None


class _Checker(NamedTuple):
    helpers: Container[str]
    returns: bool
    mappings: bool

    def check(self, node: ast.AST, parent: ast.AST | None, in_loop: bool) -> None:
        if not isinstance(node, _ALLOWED):
            kind = type(node).__name__
            raise refusal(node, _REASONS.get(kind, f"this construct ({kind}) is not allowed in rules"))
        if fault := self._statement_fault(node, in_loop) or self._expression_fault(node, parent):
            raise refusal(node, fault)
        body = set(map(id, node.body)) if isinstance(node, ast.For | ast.While) else set()
        for child in ast.iter_child_nodes(node):
            self.check(child, node, in_loop or id(child) in body)

    def _statement_fault(self, node: ast.AST, in_loop: bool) -> str | None:
        match node:
            case ast.Break() | ast.Continue() if not in_loop:
                return f"`{type(node).__name__.lower()}` must be inside a loop"
            case ast.Return() if not self.returns:
                return "`return` is not allowed here; to rule a move out, use `when` or `ensure`"
            case ast.Expr(value=ast.Compare(ops=[ast.Eq()])):
                return "this comparison has no effect; to assign, write ="
            case ast.Assert(msg=message) if message and not isinstance(message, ast.Constant):
                return "the message of an `assert` must be plain text"
            case ast.AugAssign(target=ast.Subscript(slice=ast.Slice())):
                return "a slice can only be assigned with ="
            case ast.For(target=target) if not is_pattern_of_names(target):
                return "a loop's variable must be a name, or several names"
        return None

    def _expression_fault(self, node: ast.AST, parent: ast.AST | None) -> str | None:
        if is_lazy(node, self.helpers) and not _is_consumed(node, parent, self.helpers):
            return LOOP_AT_ONCE
        match node:
            case ast.Constant(value=value):
                return _constant_fault(value)
            case ast.Name(id=name) | ast.arg(arg=name) if name.startswith("_") and name != "_":
                return name_fault(name)
            case ast.BinOp(op=ast.MatMult()) | ast.AugAssign(op=ast.MatMult()):
                return "the operator @ is not allowed in rules"
            case ast.Compare(ops=ops, comparators=rights):
                for op, right in zip(ops, rights, strict=True):
                    if isinstance(op, ast.Is | ast.IsNot) and ast.unparse(right) not in ("None", "null"):
                        return "`is` can only compare with None; write =="
            case ast.Attribute(attr=name):
                if not (isinstance(parent, ast.Call) and parent.func is node):
                    return f"attributes such as .{name} are not allowed in rules"
                if name not in METHODS:
                    return f"the method .{name}() is not allowed in rules{_instead_of(name)}"
            case ast.Call(func=function) if not isinstance(function, ast.Name | ast.Attribute):
                return "only a listed function, a helper or a method can be called"
            case ast.Call(keywords=keywords) if any(word.arg is None for word in keywords):
                return "unpacking with ** is not allowed in rules"
            case ast.Lambda(args=arguments):
                if not (isinstance(parent, ast.keyword) and parent.arg == "key"):
                    return "`lambda` is only allowed as key=; name a helper under `define`"
                if len(arguments.args) != 1 or ast.unparse(arguments) != arguments.args[0].arg:
                    return "a key takes exactly one plain argument"
            case ast.Slice() if not isinstance(parent, ast.Subscript):
                return "index one list at a time, as in rows[1][2:]"
            case ast.Dict(keys=[]) if not self.mappings:
                return "{} is a mapping, which only a constant can build; the empty set is set()"
            case ast.Dict() | ast.DictComp() if not self.mappings:
                return "a mapping can only be built in a constant; name it under `define`"
            case ast.Dict(keys=keys) if None in keys:
                return "unpacking with ** is not allowed in rules"
        if len(getattr(node, "generators", ())) > MAX_LOOPS:
            return TOO_MANY_LOOPS
        for clause in getattr(node, "generators", ()):
            if clause.is_async:
                return _REASONS["Await"]
            if not is_pattern_of_names(clause.target):
                return "a loop's variable must be a name, or several names"
        return None


def _instead_of(method: str) -> str:
    if method in ADVICE_ON:
        return f"; for a set s, write {ADVICE_ON[method]}"
    return f"; write {method}(...)" if method in FUNCTIONS else suggest(method, METHODS)


def _constant_fault(value: object) -> str | None:
    if isinstance(value, str):
        return text_fault(value)
    if isinstance(value, int) and value.bit_length() > MAX_BITS:
        return f"this number is past the limit of {MAX_BITS:,} bits"
    if value is None or isinstance(value, int | float):
        return None
    return f"{brief(value)} is not allowed in rules"


def is_pattern_of_names(target: ast.AST) -> bool:
    if isinstance(target, ast.Tuple | ast.List):
        return all(map(is_pattern_of_names, target.elts))
    return isinstance(target, ast.Name)


def _calls_helper(node: ast.AST, helpers: Container[str]) -> bool:
    """A helper takes the place of a built-in of the same name."""
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") in helpers


def is_lazy(node: ast.AST, helpers: Container[str] = ()) -> bool:
    return isinstance(node, ast.GeneratorExp) or (
        called_name(node) in _LAZY and not _calls_helper(node, helpers)
    )


def _is_consumed(node: ast.AST, parent: ast.AST | None, helpers: Container[str]) -> bool:
    """An iterator that could be stored could be nested without end, and would not compile."""
    if isinstance(parent, ast.For | ast.comprehension):
        return parent.iter is node
    if isinstance(parent, ast.Assign):
        return parent.value is node and all(map(takes_items, parent.targets))
    if (
        not isinstance(parent, ast.Call)
        or (name := called_name(parent)) not in _CONSUMERS
        or _calls_helper(parent, helpers)
    ):
        return False
    alone = len(parent.args) == 1 or name not in ("min", "max")
    return alone and any(node is argument for argument in parent.args[: _MANY if name == "zip" else 1])


def takes_items(target: ast.expr) -> bool:
    return isinstance(target, ast.Tuple | ast.List) or isinstance(getattr(target, "slice", None), ast.Slice)
