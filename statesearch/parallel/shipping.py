"""A problem for another process, which may lack the user's files."""

import io
import linecache
import marshal
import pickle
import sys
import sysconfig
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ForwardRef

from statesearch.core.annotations import readable_annotations
from statesearch.core.errors import InputError
from statesearch.core.places import register_source, registered_sources
from statesearch.core.problem import Problem
from statesearch.core.wrapper import Wrapper
from statesearch.spec.loading import Entry, Request, only_entry

Recipe = Entry | Request | Problem[Any] | Callable[[], Problem[Any]]
"""How to get a problem. Unless it is the problem itself, each process also runs its `__init__`."""


def build(recipe: Recipe) -> Problem[Any]:
    if isinstance(recipe, Request):
        recipe = only_entry(recipe)
    if isinstance(recipe, Entry):
        return recipe.build()
    return recipe if isinstance(recipe, Problem) else recipe()


def pack(recipe: Recipe) -> bytes:
    """The user's own modules travel by value, with their text for the compiler and for tracebacks."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            # cloudpickle would drop the file name, by which the source is found.
            if isinstance(thing, CodeType):
                if thing.co_filename not in sources and (lines := linecache.getlines(thing.co_filename)):
                    cells[thing.co_filename] = "".join(lines), None  # a notebook's cell, which is no module
                return marshal.loads, (marshal.dumps(thing),)
            if isinstance(thing, ForwardRef):  # it holds on to the whole of its module
                return str, (thing.__forward_arg__,)
            with readable_annotations(thing) if isinstance(thing, FunctionType) else nullcontext():
                return super().reducer_override(thing)

    if isinstance(recipe, Entry):
        recipe = replace(recipe.loader.request, pick=recipe.number)
    modules, cells = _local_modules(recipe), dict[str, tuple[str, None]]()
    files = [str(module.__file__) for module in modules]
    sources = {file: ("".join(linecache.getlines(file)), None) for file in files} | registered_sources()
    added = [m for m in modules if m.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        Pickler(data := io.BytesIO()).dump((recipe, sources, cells))  # the cells are met on the way
        return data.getvalue()
    except Exception as error:
        raise InputError(f"the problem cannot be sent to another process: {error}") from error
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


@lru_cache(maxsize=4)
def unpack(packed: bytes) -> Problem[Any]:
    recipe, sources, cells = pickle.loads(packed)
    for filename, (text, locate) in (sources | cells).items():
        register_source(filename, text, locate)
    return build(recipe)


def _local_modules(recipe: Recipe) -> list[ModuleType]:
    """The modules that are not installed and lie with, or below, one that defines the problem."""
    installed = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]

    def file_of(module: ModuleType | None) -> Path | None:
        name, file = getattr(module, "__name__", ""), vars(module).get("__file__") if module else None
        if not file or name.split(".")[0] in ("statesearch", "statesearch_problems"):
            return None
        return None if any(Path(file).is_relative_to(folder) for folder in installed) else Path(file)

    homes = {kind.__module__ for kind in (recipe if isinstance(recipe, type) else type(recipe)).__mro__}
    homes |= {*recipe.modules()} if isinstance(recipe, Wrapper) else {getattr(recipe, "__module__", "")}
    folders = {file.parent for home in homes if (file := file_of(sys.modules.get(home)))}
    return [
        module
        for name, module in list(sys.modules.items())
        if folders and isinstance(module, ModuleType) and module.__name__ == name
        if (file := file_of(module)) and any(file.is_relative_to(folder) for folder in folders)
    ]
