"""The search options, declared once for Python, problem files and the command line."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args, get_type_hints

import msgspec
from msgspec import Meta

from statesearch.core.cgroups import core_quotas
from statesearch.core.errors import InputError, brief, suggest
from statesearch.core.values import MAX_FLOAT

StrategyName = Literal[
    "auto",
    "dfs",
    "best-score",
    "bfs",
    "dijkstra",
    "astar",
    "weighted-astar",
    "greedy",
    "idastar",
    "beam",
    "bidirectional",
]
OTHER_NAMES = {"ucs": "dijkstra", "iddfs": "idastar"}
"""The textbooks' names for strategies."""
EngineName = Literal["auto", "python", "compiled"]
_Count = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]


class Options(msgspec.Struct, frozen=True, kw_only=True):
    strategy: StrategyName = "auto"
    engine: EngineName = "auto"
    first: bool = False
    max_depth: _Count | None = None
    cutoff: int | float | None = None
    time_limit: Annotated[float, Meta(ge=0)] | None = None
    node_limit: _Count | None = None
    memory_limit: _Positive | str | None = None
    weight: Annotated[float, Meta(ge=1, le=1e6)] | None = None
    beam_width: _Positive | None = None
    workers: Annotated[int, Meta(ge=1, le=1024)] | Literal["all"] = 1
    cluster: str | None = None
    all_optimal: bool = False
    tree: bool = False
    tree_nodes: _Positive | None = None

    @property
    def cores(self) -> int:
        return usable_cores() if self.workers == "all" else self.workers

    @property
    def memory_bytes(self) -> int | None:
        return parse_size(self.memory_limit) if isinstance(self.memory_limit, str) else self.memory_limit

    def replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def serial(self) -> Self:
        """For one core of this machine."""
        return self.replace(workers=1, cluster=None)

    def after(self, seconds: float) -> Self:
        """For what follows a search that took so long, under the same time limit."""
        return self if self.time_limit is None else self.replace(time_limit=max(0, self.time_limit - seconds))


OPTION_TYPES: dict[str, Any] = get_type_hints(Options, include_extras=True)
_CHOICES = {"strategy": get_args(StrategyName), "engine": get_args(EngineName)}


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *core_quotas()])


def parse_size(text: str) -> int:
    """Bytes from text such as `512M` or `1.5GB`. Units are powers of 1024."""
    match = re.fullmatch(r"\s*(\d{1,18}(?:\.\d*)?)\s*(?:([kmgt])i?)?b?\s*", text.lower())
    size = int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " ")) if match else 0
    if not size or (size < 1024 and text.strip().isdecimal()):  # a bare 2 hardly means two bytes
        raise InputError(f"memory_limit: {brief(text)} is not a size such as 512M or 2G")
    return size


def check_option(name: str, value: Any) -> Any:
    """The value of one option, or an error that says what is wrong with it."""
    if name not in OPTION_TYPES:
        raise InputError(f"unknown search option {brief(name)}{suggest(name, OPTION_TYPES)}")
    if name == "strategy" and isinstance(value, str):
        value = OTHER_NAMES.get(value, value)
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InputError(f"unknown {name} {brief(value)}{suggest(str(value), _CHOICES[name])}")
    if name == "memory_limit" and isinstance(value, str):
        return parse_size(value)
    if name == "cutoff" and isinstance(value, int | float) and not abs(value) <= MAX_FLOAT:
        raise InputError(f"cutoff must be a finite number, not {brief(value)}")
    if name != "cutoff" and isinstance(value, float) and value.is_integer():  # as in node_limit=1e6
        value = int(value)
    try:
        return msgspec.convert(value, OPTION_TYPES[name])
    except msgspec.ValidationError as error:
        raise InputError(f"{name} cannot be {brief(value)}: {plain_words(error)}") from None


def plain_words(error: msgspec.ValidationError) -> str:
    text = str(error).replace("`", "")
    return text[0].lower() + text[1:]


def make_options(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> Options:
    """A file's `search:` defaults, overridden by what the caller gave."""
    return Options(**{name: check_option(name, value) for name, value in {**defaults, **given}.items()})
