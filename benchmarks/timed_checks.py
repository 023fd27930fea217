"""The command line, with the seconds of the witness and of the promises' tests added to its JSON."""

from collections import Counter
from collections.abc import Callable
from time import perf_counter
from typing import Any

from statesearch import Census, Result
from statesearch.cli import main
from statesearch.compiled.witness import Witness
from statesearch.run.audit import Audit
from statesearch.run.spot_checks import SpotChecks

spent: dict[str, float] = Counter()
running: set[str] = set()


def timed(key: str, method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        if key in running:
            return method(*arguments)
        running.add(key)
        started = perf_counter()
        try:
            return method(*arguments)
        finally:
            spent[key] += perf_counter() - started
            running.remove(key)

    return call


def with_seconds(to_dict: Callable[[Any], dict[str, Any]]) -> Callable[[Any], dict[str, Any]]:
    return lambda result: to_dict(result) | {key: spent.pop(key) for key in list(spent)}


for name in ("watch", "compare", "remember"):
    setattr(Witness, name, timed("witness_seconds", getattr(Witness, name)))
for owner, name in ((Audit, "examine"), (SpotChecks, "keep_up")):
    setattr(owner, name, timed("promise_seconds", getattr(owner, name)))
for cls in (Result, Census):
    setattr(cls, "to_dict", with_seconds(cls.to_dict))  # noqa: B010
main()
