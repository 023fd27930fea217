"""Building the compiled engine, whose libraries are imported only now."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from statesearch.core.errors import CompileError
from statesearch.core.options import Options
from statesearch.core.record import Record
from statesearch.strategies.loops import Engine
from statesearch.strategies.rules import Rules


def require_record(rules: Rules) -> None:
    if not isinstance(rules.root, Record):
        kind = type(rules.root).__name__
        raise CompileError(f"the rules cannot be compiled, because the state is a {kind} and not a Record")


def compiled_engine(
    rules: Rules, options: Options, off_clock: Callable[[], AbstractContextManager[object]] = nullcontext
) -> Engine:
    require_record(rules)
    if options.cores > 1:
        from statesearch.run.team import TeamEngine

        return TeamEngine(rules, off_clock, options.cores)
    from statesearch.compiled.engine import CompiledEngine

    return CompiledEngine(rules, off_clock)
