"""What each name in the rules means.

Resolving turns a field into `_state.name`, a param or constant into `_self.the_name`, and a helper's call
into `_call_name(_self, _state, ...)`. No name of a user's starts with an underscore, so none can clash.
Every way to write a set becomes a call of `frozenset`.
"""

import ast
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from statesearch.core.errors import InputError, suggest
from statesearch.language.boards import BOARD_FUNCTIONS
from statesearch.language.limits import MAX_NAMES
from statesearch.language.snippets import N, Spot, placed, refusal, spot_of
from statesearch.language.syntax import (
    CHANGING_METHODS,
    FUNCTIONS,
    WORDS,
    called_name,
    is_lazy,
    name_fault,
)

CONSTANT_PREFIX = "the_"
HELPER_PREFIX = "_call_"
BOARD_PREFIX = "_board_"


@dataclass
class Globals:
    """The names that a whole file shares."""

    kinds: dict[str, str] = field(default_factory=dict)
    """For each name: "param", "constant", "field" or "helper"."""
    arities: dict[str, int] = field(default_factory=dict)
    characters: dict[str, str] = field(default_factory=dict)
    """The legend's names."""
    grid: bool = False
    prunes: bool = False
    """Some rule reads `pruning`."""

    def declare(self, name: str, kind: str, spot: Spot) -> None:
        fault = name_fault(name)
        if name in self.kinds:
            fault = f"'{name}' is already the name of a {self.kinds[name]}"
        elif kind == "field" and name == "copy":
            fault = f"a {kind} cannot be called '{name}'"
        elif len(self.kinds) >= MAX_NAMES:
            fault = f"the rules are past the limit of {MAX_NAMES:,} params, constants, fields and helpers"
        if fault:
            raise InputError(fault, *spot)
        self.kinds[name] = kind


@dataclass
class Usage:
    """What a piece of code needs from the rest of the file."""

    names: list[tuple[str, ast.AST]] = field(default_factory=list)
    write: ast.AST | None = None
    """Where it first changes a field."""
    size: int = 0


def local_name(name: str) -> str:
    """A local may be called `sum` or `next` without hiding the function."""
    return f"_{name}_" if name in FUNCTIONS else name


class Resolver(ast.NodeTransformer):
    """Resolves the pieces of one function, in the order in which they run."""

    def __init__(self, known: Globals, given: Iterable[str] = (), dead_end: bool = False) -> None:
        self.known, self.dead_end = known, dead_end
        self.locals = set(given)
        self.read: set[str] = set()
        self.assigned: dict[str, ast.AST] = {}
        self.inner: list[set[str]] = []
        self.state, self.usage = "_state", Usage()

    def resolve(self, nodes: list[N], state: str = "_state") -> tuple[list[N], Usage]:
        self.state, self.usage = state, Usage()
        return [self.visit(node) for node in nodes], self.usage

    def finish(self) -> None:
        for name, node in self.assigned.items():
            if name not in self.read:
                fields = [key for key, kind in self.known.kinds.items() if kind == "field"]
                hint = suggest(name, fields)
                hint = hint if "did you mean" in hint else "; add it to `state`, or call it _"
                raise refusal(node, f"'{name}' is assigned but never read{hint}")

    def visit(self, node: ast.AST) -> Any:
        self.usage.size += 1
        result = super().visit(node)
        return result if result is node else placed(result, spot_of(node))

    def _is_local(self, name: str) -> bool:
        return name in self.locals or any(name in scope for scope in self.inner)

    def _kind(self, name: str) -> str | None:
        return None if self._is_local(name) else self.known.kinds.get(name)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        name, kind = node.id, self._kind(node.id)
        if isinstance(node.ctx, ast.Store):
            if kind != "field":
                return self._bind(node, must_be_read=True)
            self.usage.write = self.usage.write or node
        elif self._is_local(name):
            if not any(name in scope for scope in self.inner):
                self.read.add(name)
            return ast.Name(local_name(name), node.ctx)
        elif name in WORDS:
            return ast.Constant(WORDS[name])
        elif name in self.known.characters:
            return ast.Constant(self.known.characters[name])
        elif name == "DEAD_END" and self.dead_end:
            return ast.Name("_DEAD_END", node.ctx)
        elif name == "pruning" and kind is None:
            self.known.prunes = True
            return ast.Attribute(ast.Name("_self", ast.Load()), name, node.ctx)
        elif kind is None or kind == "helper":
            raise refusal(node, self._unknown(name))
        self.usage.names.append((name, node))
        if kind == "field":
            return ast.Attribute(ast.Name(self.state, ast.Load()), name, node.ctx)
        return ast.Attribute(ast.Name("_self", ast.Load()), CONSTANT_PREFIX + name, node.ctx)

    def _unknown(self, name: str) -> str:
        if name in self.known.arities or name in FUNCTIONS:
            return f"'{name}' is a function; call it, as in {name}(...)"
        if name == "DEAD_END":
            return "DEAD_END can only be used in `bound` and `guide`"
        values = [key for key, kind in self.known.kinds.items() if kind != "helper"]
        hint = suggest(name, sorted({*values, *self.locals}.union(*self.inner)))
        if "did you mean" not in hint:
            hint = f"""{hint[:200]}. For text, quote it inside YAML's own quotes: "'{name}'\""""
        return f"unknown name '{name}'{hint}"

    def _bind(self, node: ast.Name, must_be_read: bool) -> ast.Name:
        name = node.id
        if kind := self._kind(name):
            advice = "choose another name" if kind == "field" else "only fields and locals can be assigned"
            raise refusal(node, f"'{name}' is a {kind}; {advice}")
        if name != "_" and (fault := name_fault(name)):
            raise refusal(node, fault)
        if must_be_read and name != "_":
            self.assigned.setdefault(name, node)
        self.locals.add(name)
        return placed(ast.Name(local_name(name), ast.Store()), spot_of(node))

    def loop_target(self, target: ast.expr) -> ast.expr:
        if isinstance(target, ast.Tuple | ast.List):
            target.elts = [self.loop_target(part) for part in target.elts]
            return target
        assert isinstance(target, ast.Name)
        return self._bind(target, must_be_read=False)

    def _changes(self, container: ast.expr) -> None:
        """Note a write into a list."""
        while isinstance(container, ast.Subscript) and not isinstance(container.slice, ast.Slice):
            container = container.value
        if isinstance(container, ast.Name):
            kind = self._kind(container.id)
            if kind == "field":
                self.usage.write = self.usage.write or container
            elif kind:
                raise refusal(container, f"'{container.id}' is a {kind}, so it cannot be changed")

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.ctx, ast.Store):
            self._changes(node.value)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        must_list, spot = is_lazy(node.value, self.known.arities), spot_of(node.value)
        node.value = self.visit(node.value)
        if must_list:  # as a list, it is measured like any other
            node.value = placed(ast.Call(ast.Name("list", ast.Load()), [node.value], []), spot)
        node.targets = [self.visit(target) for target in node.targets]
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        target = node.target
        if isinstance(target, ast.Name) and not self._is_local(target.id) and not self._kind(target.id):
            raise refusal(target, self._unknown(target.id))
        if isinstance(target, ast.Name) and self._is_local(target.id) and target.id not in self.assigned:
            self.read.add(target.id)  # an argument may be a list, which += changes in place
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        node.value = self.visit(node.value)
        node.target = self._bind(node.target, must_be_read=True)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        node.test, node.body, node.orelse = map(self.visit, (node.test, node.body, node.orelse))
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        node.iter = self.visit(node.iter)
        node.target = self.loop_target(node.target)
        node.body = [self.visit(statement) for statement in node.body]
        node.orelse = [self.visit(statement) for statement in node.orelse]
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        name = called_name(node.value)
        self.generic_visit(node)
        if name not in CHANGING_METHODS and name not in self.known.arities:
            raise refusal(node, "this has no effect: a statement assigns, changes a list or calls a helper")
        return node

    def visit_Set(self, node: ast.Set) -> ast.AST:
        node.elts = [self.visit(item) for item in node.elts]
        return ast.Call(ast.Name("frozenset", ast.Load()), [node], [])

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        items = self._comprehension(ast.GeneratorExp(node.elt, node.generators))
        return ast.Call(ast.Name("frozenset", ast.Load()), [items], [])

    @contextmanager
    def _scope(self) -> Iterator[set[str]]:
        self.inner.append(set())
        yield self.inner[-1]
        self.inner.pop()

    def _comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> ast.expr:
        with self._scope() as scope:
            for clause in node.generators:
                clause.iter = self.visit(clause.iter)
                for name in ast.walk(clause.target):
                    if isinstance(name, ast.Name):
                        scope.add(name.id)
                        name.id = local_name(name.id)
                clause.ifs = [self.visit(test) for test in clause.ifs]
            if isinstance(node, ast.DictComp):
                node.key, node.value = self.visit(node.key), self.visit(node.value)
            else:
                node.elt = self.visit(node.elt)
        return node

    visit_ListComp = visit_GeneratorExp = visit_DictComp = _comprehension

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        (argument,) = node.args.args
        with self._scope() as scope:
            scope.add(argument.arg)
            argument.arg = local_name(argument.arg)
            node.body = self.visit(node.body)
        return node

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        if node.arg == "key" and not isinstance(node.value, ast.Lambda):
            if not isinstance(node.value, ast.Name):
                raise refusal(node.value, "key= takes a lambda or the name of a function")
            call = ast.Call(node.value, [ast.Name("_", ast.Load())], [])
            key = ast.Lambda(ast.arguments([], [ast.arg("_")], None, [], [], None, []), call)
            node.value = placed(key, spot_of(node.value))
        return self.generic_visit(node)

    def _refuse_quoted_name(self, node: ast.expr) -> None:
        """The board holds characters, so a legend's name as text would never be found on it."""
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and len(text) > 1 and text in self.known.characters:
            raise refusal(node, f"'{text}' is a name from the legend; write {text} without quotes")

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [node.left, *node.comparators]
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        for side in sides if self.known.grid and names & {"board", "at"} else ():
            self._refuse_quoted_name(side)
        finds = self.known.grid and "find" not in self.known.arities and "find" in map(called_name, sides)
        if (
            finds
            and isinstance(node.ops[0], ast.Eq | ast.NotEq)
            and any(isinstance(s, ast.List) for s in sides)
        ):
            raise refusal(node, "find gives a tuple, which never equals a list; write (row, column)")
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(choices := sides[-1], ast.Set):
            # No set need be built for this, and the choices may then be lists.
            node.comparators[-1] = placed(ast.Tuple(choices.elts, ast.Load()), spot_of(choices))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = called_name(node) or ""
        leading: list[ast.expr] = []
        keywords: tuple[str, ...] = ()
        if isinstance(node.func, ast.Attribute):
            fewest, most, keywords = 0, 3, ("key", "reverse") if name == "sort" else ()
            if name in CHANGING_METHODS:
                self._changes(node.func.value)
            node.func.value = self.visit(node.func.value)
        elif name in self.known.arities:
            fewest = most = self.known.arities[name]
            self.usage.names.append((name, node))
            node.func = ast.Name(HELPER_PREFIX + name, ast.Load())
            leading = [ast.Name("_self", ast.Load()), ast.Name(self.state, ast.Load())]
        elif name in BOARD_FUNCTIONS and self.known.grid:
            fewest = most = BOARD_FUNCTIONS[name][1]
            for argument in node.args:
                self._refuse_quoted_name(argument)
            self.usage.names.append(("board", node))
            node.func = ast.Name(BOARD_PREFIX + name, ast.Load())
            leading = [ast.Attribute(ast.Name(self.state, ast.Load()), "board", ast.Load())]
        elif name in FUNCTIONS:
            _, fewest, most, keywords = FUNCTIONS[name]
            node.func = ast.Name("frozenset", ast.Load()) if name == "set" else node.func
        else:
            callables = [*self.known.arities, *(BOARD_FUNCTIONS if self.known.grid else ()), *FUNCTIONS]
            raise refusal(node, f"'{name}' is not a function that rules can call{suggest(name, callables)}")
        if not fewest <= len(node.args) <= most:
            wanted = f"{fewest} to {most}" if fewest < most else str(most)
            raise refusal(node, f"{name} takes {wanted} argument{'s' * (most != 1)}, not {len(node.args)}")
        for word in node.keywords:
            if word.arg not in keywords:
                raise refusal(word, f"{name} takes no {word.arg}={suggest(word.arg or '', keywords)}")
        node.args = [*leading, *map(self.visit, node.args)]
        node.keywords = [self.visit(word) for word in node.keywords]
        for part in (node.func, *leading):
            placed(part, spot_of(node))
        return node
