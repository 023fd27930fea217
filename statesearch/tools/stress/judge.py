"""What a problem offers to `statesearch stress`, in NAME_judge.py beside NAME.py or NAME.yaml."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from itertools import zip_longest
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from statesearch.core.errors import InputError, RuleError
from statesearch.core.places import users_code
from statesearch.core.problem import Problem
from statesearch.language.problem import RulesProblem
from statesearch.spec.plugins import ProblemClass

T = TypeVar("T")


class Mistake(NamedTuple):
    """A known wrong variant of the rules. `description` completes "your program behaves as if ...".

    Several with one description are forms of one mistake, such as one for each order of the directions.
    """

    description: str
    rules: Callable[..., Problem[Any]]
    """Called like the true class, with the instance and the params. Usually it is a subclass."""


class Judge:
    """Makes inputs for a problem. Each is the text of one instance, exactly as a program would get it."""

    mistakes: Sequence[Mistake] = ()

    def generate(self, random: Random, /) -> str:
        """A valid input that depends on `random` alone."""
        raise RuleError(f"{type(self).__name__} needs a method `generate(self, random)`")

    def shrink(self, text: str, /) -> Iterable[str]:
        """Valid inputs that resemble this one, boldest change first. Only the less complex ones are tried."""
        return ()

    def complexity(self, text: str, /) -> Any:
        """A sort key: the lower, the simpler the input."""
        return len(text), text

    def accepts(self, expected: str, got: str, /) -> bool:
        """Is a program's output right? By default it must have the same words."""
        return expected.split() == got.split()


def simpler_grids(rows: Sequence[Sequence[T]], plain: T, keep: Iterable[T] = ()) -> Iterator[list[list[T]]]:
    """For `shrink`: a grid without some rows or columns, then with some cells made `plain`, boldest first.

    Cells whose value is in `keep` are never made plain. Dropping rows may lose them, so check each result.
    """
    height, width = len(rows), len(rows[0])
    for down, across in zip_longest(_spans(height), _spans(width)):
        if down and len(down) < height:
            yield [list(row) for at, row in enumerate(rows) if at not in down]
        if across and len(across) < width:
            yield [[cell for at, cell in enumerate(row) if at not in across] for row in rows]
    flat, kept = [cell for row in rows for cell in row], [plain, *keep]
    busy = [at for at, cell in enumerate(flat) if cell not in kept]
    for span in _spans(len(busy)):
        cleared = flat.copy()
        for at in span:
            cleared[busy[at]] = plain
        yield [cleared[at : at + width] for at in range(0, len(flat), width)]


def _spans(length: int) -> Iterator[range]:
    """The whole, its halves, its quarters, and so on down to single items."""
    size = length
    while size:
        yield from (range(start, min(start + size, length)) for start in range(0, length, size))
        size //= 2


def _as_package(folder: Path) -> str:
    """A name for a plain folder, so that `from .puzzle import ...` works there as it does once installed."""
    name = "statesearch_folder_" + hashlib.sha256(bytes(folder)).hexdigest()[:16]
    sys.modules.setdefault(name, ModuleType(name)).__path__ = [str(folder)]
    return name


def judge_file(cls: ProblemClass) -> Path:
    """Where a problem's `Judge` belongs: beside its module, or beside the file with its rules."""
    source = Path(cls.code.path if issubclass(cls, RulesProblem) else inspect.getfile(cls))
    return source.with_name(f"{source.stem}_judge.py")


def load_judge(path: Path, cls: ProblemClass) -> Judge:
    """The one `Judge` in a file."""
    if path.suffix != ".py" or "." in path.stem or not path.is_file():
        raise InputError("a Judge is in a Python file, such as maze_judge.py, and this is none", path=path)
    with users_code(RuleError):
        is_beside = (
            not issubclass(cls, RulesProblem) and path.resolve().parent == judge_file(cls).resolve().parent
        )
        own = sys.modules[cls.__module__].__package__ if is_beside else None
        package = own or _as_package(path.parent.resolve())
        module = import_module(f"{package}.{path.stem}")
        judges = {
            found
            for found in vars(module).values()
            if isinstance(found, type) and issubclass(found, Judge) and found.__module__ == module.__name__
        }
        if len(judges) != 1:
            raise RuleError(f"{path} must define one Judge subclass, and it defines {len(judges)}")
        return judges.pop()()
