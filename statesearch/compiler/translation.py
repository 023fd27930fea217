"""Whole functions as LLVM IR. Passes over them repeat until the types settle."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, get_type_hints

from statesearch.compiler import recursion
from statesearch.compiler.calls import invoke
from statesearch.compiler.context import Site, Unit
from statesearch.compiler.frames import Frame, Lowerer
from statesearch.compiler.ir import PREAMBLE, Unsupported
from statesearch.compiler.machine import Bytes
from statesearch.compiler.pointers import typed
from statesearch.compiler.source import Scope
from statesearch.core.errors import CompileError, brief
from statesearch.core.places import Place

_MAX_PASSES, _MOST_REFUSALS = 40, 20
_USUAL_CURE = "work it out beforehand in `__init__`, or write it with what docs/compiled.md lists"


class Export(NamedTuple):
    """A method of a `Workspace`, to be called from outside. Its arguments are annotated, and it gives an int.

    It must not write where a `Bytes` argument points.
    """

    cls: type
    name: str


class Definition(NamedTuple):
    """A function in LLVM IR, less the lines that fetch its parameters."""

    heading: str
    body: str
    declarations: tuple[str, ...]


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
    """One reason a line, with its cure."""
    by_line = {site.place and (site.place.path, site.place.line): site for site in reversed(list(sites))}
    found = [
        (s.place, s.reason if "; " in s.reason else f"{s.reason}; {_USUAL_CURE}") for s in by_line.values()
    ]
    if len(found) == 1:
        return cannot_compile(*found[0])
    found.sort(key=lambda refused: (refused[0].path, refused[0].line) if refused[0] else ("", 0))
    lines = [_placed(*refused) for refused in found[:_MOST_REFUSALS]]
    return CompileError("\n".join([f"the rules cannot be compiled, for {len(found)} reasons:", *lines]))


def refusal(error: Exception) -> CompileError:
    return _report([_site_of(error)])


def _define(unit: Unit, export: Export) -> list[Definition]:
    function: Callable[..., Any] = getattr(export.cls, export.name)
    cx = Lowerer(unit, invoke)
    cx.site, cx.recursions, cx.copies = export.name, {}, Counter()
    cx.frame = cx.outermost = Frame(function, Scope(frozenset(), frozenset(), False), export.name)  # type: ignore[arg-type]
    kinds = {"self": export.cls} | get_type_hints(function)
    del kinds["return"]
    arguments = [typed(kind, f"%{name}") for name, kind in kinds.items()]
    cx.code.attempt(lambda: cx.code.finish(cx.call(function, *arguments).word))
    listed = (
        f"{value.type.words[0]}{' noalias' * (kind is Bytes)} {value.word}"
        for kind, value in zip(kinds.values(), arguments, strict=True)
    )
    heading = f"define i64 @{export.name}({', '.join(listed)}) alwaysinline nounwind"
    body, helpers = recursion.linked(cx, cx.code.function.body())
    return [Definition(*parts, tuple(cx.code.declarations)) for parts in ((heading, body), *helpers)]


def _run_pass(unit: Unit, exports: Sequence[Export], examined: Sequence[Export]) -> list[Definition]:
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


def translate(unit: Unit, exports: Sequence[Export], examined: Sequence[Export] = ()) -> list[Definition]:
    """If anything is refused, `examined` are looked through for more."""
    facts, parameters, place = unit.facts, unit.parameters, None
    for _ in range(_MAX_PASSES):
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
            return definitions
    if unit.refusals:
        raise _report(unit.refusals)
    raise cannot_compile(place, "their types never settle, as when a list or tuple is put inside itself")


def with_prologue(definitions: Sequence[Definition], prologue: str) -> list[Definition]:
    return [definition._replace(body=f"{prologue}\n{definition.body}") for definition in definitions]


def module_text(definitions: Sequence[Definition]) -> str:
    declarations = dict.fromkeys(line for definition in definitions for line in definition.declarations)
    functions = (f"{definition.heading} {{\nentry:\n{definition.body}\n}}" for definition in definitions)
    return "\n".join([PREAMBLE, *declarations, *functions])
