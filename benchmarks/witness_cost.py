"""The command line, with the witness sent away or timed: `witness_cost.py absent|timed ARGUMENTS`.

Timed, it adds the seconds that the witness worked during the search to the JSON.
"""

import os
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

from statesearch import Census, Result
from statesearch.cli import main
from statesearch.compiled.witness import Witness

spent: list[float] = []


def timed(method: Callable[..., None]) -> Callable[..., None]:
    def call(*arguments: Any) -> None:
        started = perf_counter()
        method(*arguments)
        spent.append(perf_counter() - started)

    return call


def with_witness_seconds(to_dict: Callable[[Any], dict[str, Any]]) -> Callable[[Any], dict[str, Any]]:
    return lambda result: to_dict(result) | {"witness_seconds": sum(spent)}


if is_absent := sys.argv.pop(1) == "absent":
    os.environ["STATESEARCH_TIER"] = "optimized"  # which has no probes
for name in ("watch", "compare", "remember"):
    setattr(Witness, name, (lambda *_: None) if is_absent else timed(getattr(Witness, name)))
for cls in (Result, Census):
    setattr(cls, "to_dict", with_witness_seconds(cls.to_dict))  # noqa: B010
main()
