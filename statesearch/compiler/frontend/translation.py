"""Whole functions in the IR. Passes over them repeat until the types settle."""

import gc
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple, get_type_hints

from statesearch.compiler.frontend.calls import invoke
from statesearch.compiler.frontend.frames import Frame, Lowerer
from statesearch.compiler.frontend.source import Scope
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import SELF, Argument
from statesearch.compiler.lowering.context import Site, Unit
from statesearch.compiler.lowering.pointers import typed, word_for
from statesearch.compiler.machine import Bytes
from statesearch.compiler.passes.captures import lifted
from statesearch.compiler.refusals import Unsupported
from statesearch.core.errors import CompileError, brief
from statesearch.core.places import Place

_MAX_PASSES, _MOST_REFUSALS, _MUCH_WORK = 40, 20, 30_000
_USUAL_ADVICE = "work it out beforehand in `__init__`, or write it with what docs/compiled.md lists"


class Export(NamedTuple):
    """A method of a `Workspace`, to be called from outside. Its arguments are annotated, and it gives an int.

    It must not write where a `Bytes` argument points.
    """

    cls: type
    name: str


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


def _define(unit: Unit, export: Export) -> list[Function]:
    function: Callable[..., Any] = getattr(export.cls, export.name)
    kinds = get_type_hints(function)
    del kinds["return"]
    cx = Lowerer(unit, invoke, defined := Function(export.name, "exported", [SELF]))
    cx.site, cx.routines, cx.numbers, cx.copies = export.name, {}, count(), Counter()
    cx.frame = cx.outermost = Frame(function, Scope(frozenset(), frozenset(), False), export.name)  # type: ignore[arg-type]
    defined.arguments += [
        Argument(word_for(kind), name, defined, kind is Bytes) for name, kind in kinds.items()
    ]
    arguments = map(typed, [export.cls, *kinds.values()], defined.arguments)
    cx.code.attempt(lambda: cx.code.finish(cx.call(function, *arguments).word))
    return lifted(defined)


def _run_pass(unit: Unit, exports: Sequence[Export], examined: Sequence[Export]) -> list[Function]:
    definitions, unit.refusals = [], {}
    for export in (*exports, *examined):
        if export in exports or unit.refusals:
            try:
                definitions += _define(unit, export)
            except RecursionError:
                raise
            except Exception as error:
                unit.facts.has_refused = True
                if not unit.refusals:  # or else it may only follow from those
                    unit.refusals[_site_of(error)] = None
    return definitions


def translate(unit: Unit, exports: Sequence[Export], examined: Sequence[Export] = ()) -> list[Function]:
    """If anything is refused, `examined` are looked through for more."""
    facts, parameters, place = unit.facts, unit.parameters, None
    for _ in range(_MAX_PASSES):
        definitions: list[Function] = []
        if unit.work > _MUCH_WORK:
            gc.collect(1)  # the IR of the last pass has cycles, and the caller may have paused the collector
        facts.begin_pass()
        quirks, built, text_bits = set(parameters.quirks), facts.what_is_built, parameters.text_bits
        unit.layout.rebuild()
        try:
            definitions = _run_pass(unit, exports, examined)
        except RecursionError as error:
            place = vars(error).get("place")
            break
        facts.end_pass()
        if text_bits != parameters.text_bits:
            unit.reader.forget()
        if (built, text_bits) != (facts.what_is_built, parameters.text_bits):
            facts.forget_types()
        if not facts.stale and quirks == parameters.quirks:
            if unit.refusals:
                break
            if os.environ.get("STATESEARCH_PRINT_IR"):
                print(*definitions, sep="\n\n", file=sys.stderr)
            return definitions
    if unit.refusals:
        raise _report(unit.refusals)
    raise cannot_compile(place, "their types never settle, as when a list or tuple is put inside itself")


def with_constants(functions: Sequence[Function], numbers: Mapping[int, float]) -> list[Function]:
    return [replace(function, constants=numbers) for function in functions]
