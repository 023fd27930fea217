"""A problem that is not a class: one that a module has made, or a function that makes one."""

import ast
import copy
import inspect
import linecache
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from statesearch.core.annotations import read_signature
from statesearch.core.errors import InputError, brief
from statesearch.core.problem import Problem, overrides


def is_maker(found: object) -> bool:
    return isinstance(found, Problem) or inspect.isfunction(found)


def likely_makers(module: ModuleType) -> list[str]:
    """The names of a module's problems; else of its functions that return `define(...)` or `adapt(...)`."""
    if is_maker(vars(module).get("problem")):
        return ["problem"]
    made = {id(found): name for name, found in reversed(vars(module).items()) if isinstance(found, Problem)}
    if made:
        return [*made.values()][::-1]
    tree = ast.parse("".join(linecache.getlines(module.__file__ or "")))
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return [node.name for node in functions if any(map(_returns_a_problem, ast.walk(node)))]


def is_made_with_arguments(module: ModuleType) -> bool:
    """`problem = Puzzle(...)` is then the instance that the author means, unless the class reads its own."""
    problem = vars(module).get("problem")
    if not isinstance(problem, Problem) or overrides(problem, "read"):
        return False
    for node in ast.parse("".join(linecache.getlines(module.__file__ or ""))).body:
        match node:
            case ast.Assign([ast.Name("problem")], ast.Call(_, arguments, keywords)):
                return bool(arguments or keywords)
    return False


def _returns_a_problem(node: ast.AST) -> bool:
    match node:
        case ast.Return(ast.Call(ast.Name(name) | ast.Attribute(_, name))):
            return name in ("define", "adapt")
    return False


def as_class(found: Any, name: str, module: ModuleType) -> type[Problem[Any]]:
    """A class that stands for a maker. Its params are the function's, and calling it gives the problem."""
    # Loading writes a name and options on the problem, so each load gets a copy.
    make: Callable[..., Any] = (lambda: copy.copy(found)) if isinstance(found, Problem) else found

    def new(_: type, /, *instance: Any, **params: Any) -> Problem[Any]:
        problem = make(*instance, **params)
        if not isinstance(problem, Problem):
            raise InputError(
                f"`{make.__name__}` must return a problem, as `define` and `adapt` do, not {brief(problem)}"
            )
        return problem

    def init() -> None:
        """Never called: only its signature is read."""

    arguments = list(read_signature(make).parameters.values())
    itself = inspect.Parameter("_problem", inspect.Parameter.POSITIONAL_ONLY)
    init.__signature__ = inspect.Signature([itself, *arguments])  # type: ignore[attr-defined]
    summary = module.__doc__ if isinstance(found, Problem) else found.__doc__ or module.__doc__
    members = {"__new__": new, "__init__": init, "__module__": module.__name__, "__doc__": summary}
    takes_instance = arguments and arguments[0].kind is itself.kind
    if takes_instance and callable(read := vars(module).get("read")):
        members["read"] = staticmethod(read)
    elif takes_instance and arguments[0].default is itself.empty:
        raise InputError(
            f"`{make.__name__}` takes an instance, so it needs a function `read(source)` beside it"
        )
    # Results show this name, and the file's says more than "problem".
    return type(Path(module.__file__ or name).stem if name == "problem" else name, (Problem,), members)
