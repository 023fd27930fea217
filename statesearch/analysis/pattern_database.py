"""Pattern databases: exact distances in a simpler puzzle, as a table for `bound` to read."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, cast

from statesearch.compiled.samples import samples_of
from statesearch.core import cache
from statesearch.core.errors import CompileError, InputError, NoCompiler, RuleError, StateSearchError
from statesearch.core.options import EngineName, Options
from statesearch.core.problem import Problem
from statesearch.run.driver import Driver
from statesearch.run.session import Session, current_session
from statesearch.run.single_loop import run_loop
from statesearch.search.loops import SweepLoop, SweepPlan
from statesearch.search.rules import Rules

UNREACHED = 255
_LARGE = 1 << 20
MAX_SIZE = 1 << 33


def pattern_database(abstraction: Problem[Any], size: int) -> bytes:
    """For each `abstraction.index(state)`, the fewest moves between `abstraction.initial` and such a state.

    The abstraction starts at its goal, and its moves, each of value 1, undo the puzzle's. An entry is at most
    254, or 255 if no state has that index. The table is cached on disk under a hash of the compiled rules.
    """
    if not 0 < size <= MAX_SIZE:
        raise InputError(f"a pattern database must have from 1 to {MAX_SIZE:,} entries, not {size:,}")
    if not callable(getattr(abstraction, "index", None)):
        raise RuleError(
            f"{type(abstraction).__name__} needs a method `index(self, state)` to be a pattern database"
        )
    rules, session = Rules(abstraction, needs_goal=False), current_session.get() or Session()
    try:
        return _Builder(rules, size, session).table("compiled")
    except CompileError as error:
        if session.notice:
            doing = "Searching" if isinstance(error, NoCompiler) else "Building a pattern database"
            session.notice(f"{doing} in Python: {error}")  # the search's own notice is then not repeated
        return _Builder(rules, size, session).table("python")


class _Cached(Exception):
    """The table need not be built."""


class _Builder:
    """A table is cached under the code that swept all of it. Code that was made for the first states alone
    may leave out branches of the rules, so the cache is asked again whenever the code is made anew."""

    def __init__(self, rules: Rules, size: int, session: Session) -> None:
        self.rules, self.size, self.session, self.plan = rules, size, session, SweepPlan(table_size=size)
        self.name, self.found = "", b""

    def table(self, engine: EngineName) -> bytes:
        driver = Driver(self.rules, Options(engine=engine), replace(self.session, compile_seconds=0))

        def start() -> SweepLoop:
            if engine == "compiled":
                self._look_up()
            return driver.engine.sweep(self.plan, driver.ledger)

        try:
            reason = run_loop(driver, "building a pattern database", start, self._fill)
        except _Cached:
            return self.found
        if reason == "interrupted":
            raise KeyboardInterrupt
        if reason != "complete":
            raise StateSearchError("the abstraction of a pattern database does not fit in memory")
        if self.name:
            cache.write(self.name, self.found)
        return self.found

    def _look_up(self) -> None:
        from statesearch.compiled.engine import blueprint_for
        from statesearch.compiled.history import History, history_of
        from statesearch.compiled.program import Program
        from statesearch.compiler.llvm.text import module_text

        samples_of(self.rules).gather(self.rules)
        learnt = history_of(cast(Hashable, type(self.rules.problem)))
        history = History(dict(learnt.bits), set(learnt.flags))  # a copy, which leaves no translation behind
        program = Program(self.rules, blueprint_for(self.plan, self.rules), history=history)
        if program.translation.python_calls:  # the key would not cover what those run
            self.name = ""
            return
        code = cache.key_of(module_text(program.entry_points()[0]))
        facts = code, sorted(program.parameters.numbers().items()), self.rules.max_depth
        key = cache.key_of(repr(facts), str(self.size), program.root, *program.parameters.tables())
        is_first, self.name = not self.name, f"table-{key}.bin"
        self.found = cache.read(self.name) or b""
        if len(self.found) == self.size:
            raise _Cached
        if self.session.notice and self.size > _LARGE and is_first:
            self.session.notice("Building pattern databases. They are kept for later runs.")

    def _fill(self, loop: SweepLoop) -> None:
        if loop.finished:
            if not loop.unit_steps:
                raise RuleError("every move of a pattern database's abstraction must have the value 1")
            table = bytearray([UNREACHED]) * self.size
            loop.fill(table, UNREACHED - 1)
            self.found = bytes(table)
