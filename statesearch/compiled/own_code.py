"""Our own structs as machine code: the kernels and the store."""

import sys
from collections.abc import Callable
from functools import cache
from glob import glob
from typing import Any

from statesearch.compiled.rule_calls import INTRINSICS
from statesearch.compiled.states.codec import Codec
from statesearch.compiler.data.constants import Reader
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.parameters import Parameters
from statesearch.compiler.frontend.translation import (
    Export,
    translate,
    with_constants,
)
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.llvm import native
from statesearch.compiler.llvm.text import module_text
from statesearch.compiler.lowering.context import Unit
from statesearch.compiler.machine import Field
from statesearch.compiler.types.facts import (
    Facts,
)
from statesearch.core.cache import key_of
from statesearch.core.places import PACKAGE
from statesearch.core.problem import Move
from statesearch.core.record import Record
from statesearch.search import transpositions


@cache
def own_source() -> str:
    """A kernel's code depends on nothing else, so a warm start need not translate it."""
    patterns = "compile[dr]/*.py", "compile[dr]/*/*.py", "core/values.py", "search/*.py"
    files = sorted(file for pattern in patterns for file in glob(pattern, root_dir=PACKAGE))
    contents = []
    for name in files:
        with open(PACKAGE + name, "rb", buffering=0) as file:  # twice as quick as `Path.read_bytes`
            contents.append(file.read())
    return key_of(sys.version, *contents)


def unit_for(subject: object, layout: Layout, fixed: dict[Field, Any], on_work: Callable[[], None]) -> Unit:
    reader = Reader(subject, layout.parameters)
    trusted = f"{__package__}.", transpositions.__name__
    return Unit(reader, layout, Facts(), trusted, fixed, INTRINSICS, on_work, Move)


def kernel_functions(
    cls: type,
    names: tuple[str, ...],
    fixed: dict[Field, Any],
    fused: bool = False,
    on_work: Callable[[], None] = lambda: None,
) -> list[Function]:
    """Methods of one of our own structs in the IR, with some of its fields as constants."""
    unit = unit_for(None, Layout([Record()], Parameters({}), fused), fixed, on_work)
    functions = translate(unit, [Export(cls, name) for name in names])
    assert not unit.sites, unit.sites
    return with_constants(functions, unit.parameters.numbers())


def identity_of(cls: type, names: tuple[str, ...], fixed: dict[Field, Any]) -> str:
    return key_of(own_source(), repr((cls.__name__, names, [(k.name, v) for k, v in fixed.items()])))


def kernel_module(
    cls: type, names: tuple[str, ...], fixed: dict[Field, Any], on_work: Callable[[], None] = lambda: None
) -> native.Module:
    def write() -> str:
        return module_text(kernel_functions(cls, names, fixed, on_work=on_work))

    return native.Module("kernel", identity_of(cls, names, fixed), write, "kernel")


def codec_constants(dominates: bool) -> dict[Field, Any]:
    return {vars(Codec)["has_pext"]: native.gathers_bits_quickly(), vars(Codec)["dominates"]: dominates}
