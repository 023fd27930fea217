"""Finding problem classes: installed plugins, and `file.py:NAME`."""

import hashlib
import inspect
import sys
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from statesearch.core.errors import InputError, RuleError, brief, suggest
from statesearch.core.files import read_bytes
from statesearch.core.places import describe_exception, register_source
from statesearch.core.problem import Problem
from statesearch.spec.makers import as_class, is_made_with_arguments, is_maker, likely_makers

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "statesearch.problems"
ProblemClass = type[Problem[Any]]


def installed(wanted: str | None = None) -> dict[str, "EntryPoint"]:
    """Listing them reads a file of every package, so the last list serves if it has the wanted one."""
    path = tuple(sys.path)
    if not wanted or wanted not in _listed(path):
        _listed.cache_clear()
    return _listed(path)


@lru_cache(maxsize=1)
def _listed(_path: tuple[str, ...]) -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name)}


def load_plugin(name: str) -> ProblemClass | Path:
    """A plugin's class, or its YAML file."""
    plugins = installed(name)
    if name not in plugins:
        raise InputError(f"no installed problem is called {brief(name)}{suggest(name, plugins)}")
    entry = plugins[name]
    try:
        found = entry.load()
    except (Exception, SystemExit) as error:
        raise RuleError(f"the plugin '{name}' ({entry.value}) is broken: {_describe(error)}") from error
    if isinstance(found, Path):
        return found
    if is_maker(found):
        return as_class(found, entry.attr, sys.modules[entry.module])
    if not _is_problem(found):
        raise RuleError(f"the plugin '{name}' is broken: {entry.value} is not a Problem subclass")
    return found  # type: ignore[no-any-return]


def _is_problem(found: object) -> bool:
    return isinstance(found, type) and issubclass(found, Problem)


def _describe(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}\n    {(error.text or '').strip()}"
    return describe_exception(error)


def run_file(path: Path) -> ModuleType:
    """Run a Python file as a module, once for each version of its text. No stale bytecode is ever used."""
    try:
        text = decode_source(read_bytes(path))
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError("Python cannot decode this file; save it as UTF-8", path=path) from None
    filename = str(path.resolve())
    name = "statesearch_local_" + hashlib.sha256(f"{filename}\n{text}".encode()).hexdigest()[:16]
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = filename
        register_source(filename, text)
        if (folder := str(Path(filename).parent)) not in sys.path:
            sys.path.append(folder)  # last, so that the file's neighbours shadow no installed module
        try:
            exec(compile(text, filename, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise RuleError(_describe(error)) from error
    return sys.modules[name]


def split_local(target: str) -> tuple[str, str] | None:
    """The file and class of `file.py:Class`; the class may be left out. None for any other target."""
    if target.endswith(".py"):
        return target, ""
    file, _, name = target.rpartition(":")
    return (file, name) if file.endswith(".py") else None


def load_local(path: Path, name: str) -> ProblemClass:
    module = run_file(path)
    classes = {
        key: found for key, found in vars(module).items() if _is_problem(found) and found is not Problem
    }
    own = [key for key, found in classes.items() if found.__module__ == module.__name__]
    if not name and is_made_with_arguments(module):
        name = "problem"
    if not name and len(only := own or likely_makers(module)) == 1:
        name = only[0]
    if name in classes:
        return classes[name]  # type: ignore[no-any-return]
    if is_maker(found := vars(module).get(name)):
        return as_class(found, name, module)
    choices = [*classes, *likely_makers(module)]
    if name:
        wanted = f"has no problem or Problem subclass called {brief(name)}"
    elif choices:
        wanted = "needs `:Class` or `:name` after it"
    else:
        wanted = (
            "has no problem; it needs `problem = define(...)`, `problem = adapt(...)` or a Problem subclass"
        )
    raise InputError(f"{path} {wanted}{suggest(name, choices)}")


def defaults_file(cls: ProblemClass) -> Path | None:
    """The YAML of the same stem beside a class's module."""
    try:
        path = Path(inspect.getfile(cls)).with_suffix(".yaml")
    except (TypeError, OSError):
        return None
    return path if path.is_file() else None
