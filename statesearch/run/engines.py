"""Building the engine that the options ask for."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from statesearch.core.errors import CompileError
from statesearch.core.options import Options
from statesearch.core.record import Record
from statesearch.strategies.engine import PythonEngine
from statesearch.strategies.loops import Engine
from statesearch.strategies.rules import Rules


def python_engine(rules: Rules, options: Options) -> Engine:
    return PythonEngine(rules)


def compiled_engine(
    rules: Rules, options: Options, off_clock: Callable[[], AbstractContextManager[object]] = nullcontext
) -> Engine:
    if not isinstance(rules.root, Record):
        kind = type(rules.root).__name__
        raise CompileError(f"the rules cannot be compiled, because the state is a {kind} and not a Record")
    from statesearch.compiled.engine import CompiledEngine

    return CompiledEngine(rules, off_clock)
