"""Whole functions in the IR. Passes over them repeat until the types settle."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, get_type_hints

from statesearch.compiler.frontend import scratch_space
from statesearch.compiler.frontend.calls import invoke
from statesearch.compiler.frontend.fallback import leave_to_python
from statesearch.compiler.frontend.frames import Frame, Lowerer
from statesearch.compiler.frontend.source import Scope
from statesearch.compiler.ir.builder import Code
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import I8, SELF, Argument, Symbol
from statesearch.compiler.lowering.context import Shared, Site, Unit
from statesearch.compiler.lowering.pointers import typed, word_for
from statesearch.compiler.machine import FIRST_SITE, Bytes
from statesearch.compiler.passes.captures import lifted
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.types.facts import COMPILES_ALL, INTERPRETS
from statesearch.compiler.types.values import Value
from statesearch.core.errors import CompileError, brief
from statesearch.core.places import Place

_MAX_PASSES, _MOST_REFUSALS, _MUCH_WORK = 60, 20, 30_000
_USUAL_ADVICE = "work it out beforehand in `__init__`, or write it with what docs/compiled.md lists"


class Export(NamedTuple):
    """A method of a `Workspace`, to be called from outside. Its arguments are annotated, and it gives an int.

    It must not write where a `Bytes` argument points.
    """

    cls: type
    name: str


class _Translator(Lowerer):
    def shared(self, key: Hashable, origin: Shared) -> Value:
        return scratch_space.read(self, key, origin)

    def claim_owner(self, target: Value) -> None:
        scratch_space.claim_owner(self, target)


def _placed(place: Place | None, text: str) -> str:
    line = f"\n    {place.text}" if place and place.text else ""
    return f"{f'{place}: ' if place else ''}{text}{line}"


def cannot_compile(place: Place | None, reason: str) -> CompileError:
    return CompileError(_placed(place, f"the rules cannot be compiled: {reason}"))


def _site_of(error: Exception) -> Site:
    """Code that the lowering did not foresee is refused like any other."""
    unforeseen = f"the compiler cannot follow this code ({brief(error, 100)})"
    return Site(vars(error).get("place"), str(error) if isinstance(error, Unsupported) else unforeseen)


def _report(sites: Iterable[Site]) -> CompileError:
    """The error for these refusals: one reason for each line of the rules, with advice."""
    by_line = {site.place and (site.place.path, site.place.line): site for site in reversed(list(sites))}
    found = [
        (s.place, s.reason if "; " in s.reason else f"{s.reason}; {_USUAL_ADVICE}") for s in by_line.values()
    ]
    if len(found) == 1:
        return cannot_compile(*found[0])
    found.sort(key=lambda refused: (refused[0].path, refused[0].line) if refused[0] else ("", 0))
    lines = [_placed(*refused) for refused in found[:_MOST_REFUSALS]]
    return CompileError("\n".join([f"the rules cannot be compiled, for {len(found)} reasons:", *lines]))


def refusal(error: Exception) -> CompileError:
    return _report([_site_of(error)])


def _function(unit: Unit, export: Export, name: str, interprets: bool = False) -> Function:
    function: Callable[..., Any] = getattr(export.cls, export.name)
    kinds = get_type_hints(function)
    del kinds["return"]
    cx = _Translator(unit, invoke, defined := Function(name, "exported", [SELF]))
    cx.site, cx.routines, cx.copies, cx.interprets = name, {}, Counter(), interprets
    cx.frame = cx.outermost = Frame(function, Scope(frozenset(), frozenset(), False), name)  # type: ignore[arg-type]
    defined.arguments += [
        Argument(word_for(kind), name, defined, kind is Bytes) for name, kind in kinds.items()
    ]
    arguments = map(typed, [export.cls, *kinds.values()], defined.arguments)
    try:
        cx.code.attempt(lambda: cx.code.finish(cx.call(function, *arguments).word))
    except RecursionError:
        raise
    except Exception as error:
        unit.facts.has_refused = True
        if not unit.refusals or isinstance(error, Unsafe):  # or else it may only follow from those
            cx.note_refusal(error, _site_of(error))
    return defined


def _define(unit: Unit, export: Export) -> list[Function]:
    """With `INTERPRETS`, it starts again in Python after a fault that no new compilation would fix."""
    if not unit.facts.holds(INTERPRETS):
        return lifted(_function(unit, export, export.name))
    native = _function(unit, export, f"{export.name}.native")
    is_left = bytes(site.fix is None for site in unit.sites)
    interpreted = _function(unit, export, f"{export.name}.python", interprets=True)
    native.use = interpreted.use = "shared"
    code = Code(Function(export.name, "exported", [SELF]))
    code.function.arguments += [Argument(it.type, it.name, code.function) for it in native.arguments[1:]]
    result, done = code.variable(status := code.call(native, *code.function.arguments)), code.block()
    code.go_on_if(code.compare("sle", status, FIRST_SITE), done)
    place = code.at(Symbol(f"{export.name}.sites", is_left + b"\0"), code.minus(FIRST_SITE, status))
    code.go_on_if(code.compare("ne", code.load(I8, place), 0), done)
    result.set(code.call(interpreted, *code.function.arguments))
    code.jump(done)
    code.enter(done)
    code.finish(result.get())
    return lifted(code.function)


def _run_pass(unit: Unit, exports: Sequence[Export], examined: Sequence[Export]) -> list[Function]:
    definitions, unit.refusals, unit.fallbacks, unit.python_calls = [], {}, {}, []
    for export in (*exports, *examined):
        if export in exports or unit.refusals:
            definitions += _define(unit, export)
    return definitions


def translate(unit: Unit, exports: Sequence[Export], examined: Sequence[Export] = ()) -> list[Function]:
    """If anything is refused, `examined` are looked through for more."""
    facts, parameters, place = unit.facts, unit.parameters, None
    first_refusals: dict[Site, None] = {}
    for _ in range(_MAX_PASSES):
        definitions: list[Function] = []
        if unit.work > _MUCH_WORK:
            gc.collect(1)  # the IR of the last pass has cycles, and the caller may have paused the collector
        facts.begin_pass()
        quirks, built, notation = set(parameters.quirks), facts.what_is_built, parameters.notation
        unit.layout.rebuild()
        try:
            definitions = _run_pass(unit, exports, examined)
        except RecursionError as error:
            place = vars(error).get("place")
            break
        facts.end_pass()
        if notation != parameters.notation:
            unit.reader.forget()
        if (built, notation) != (facts.what_is_built, parameters.notation):
            facts.forget_types()
        if not facts.stale and quirks == parameters.quirks:
            if unit.refusals:
                first_refusals = first_refusals or unit.refusals
                if COMPILES_ALL in facts.flags or not leave_to_python(unit):
                    break
                continue
            scratch_space.require_one_name_each(unit)
            if os.environ.get("STATESEARCH_PRINT_IR"):
                print(*definitions, sep="\n\n", file=sys.stderr)
            return definitions
    if unit.refusals:
        unsafe = [site for site, around in unit.fallbacks.items() if around is None]
        raise _report(
            unit.refusals if COMPILES_ALL in facts.flags else unsafe or first_refusals or unit.refusals
        )
    raise cannot_compile(place, "their types never settle, as when a list or tuple is put inside itself")


def with_constants(functions: Sequence[Function], numbers: Mapping[int, float]) -> list[Function]:
    return [replace(function, constants=numbers) for function in functions]
