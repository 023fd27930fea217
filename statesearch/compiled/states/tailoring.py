"""A codec's table, compiled into its code. LLVM then drops most of the shifts that stand in for PEXT."""

from statesearch.compiled.own_code import kernel_functions, own_source
from statesearch.compiled.states.codec import Codec, Segment
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import Symbol
from statesearch.compiler.llvm import native
from statesearch.compiler.llvm.text import module_text
from statesearch.compiler.machine import Bytes
from statesearch.core.cache import key_of

_WORTH_LOADING, _WORTH_COMPILING = 10_000, 150_000  # nodes, which take about as long to find
_MOST_WORDS = 8  # of a state; a longer loop is not unrolled
_ROUTINES = ("pack_by_table", "unpack_by_table")


def tailor(codec: Codec, nodes: int) -> None:
    """Give the codec code of its own. That only saves time, so it never waits for another compilation."""
    is_of_use = nodes >= _WORTH_LOADING and codec.state_words <= _MOST_WORDS and not codec.packer
    if not is_of_use or native.gathers_bits_quickly() or native.is_busy():
        return
    table = Bytes.at(codec.segments).read(codec.state_words * Segment.size)
    identity = key_of(own_source(), table)
    if nodes >= _WORTH_COMPILING or native.is_cached("rules", identity):
        module = native.Module("rules", identity, lambda: module_text(_functions(table)), "rules")
        codec.packer, codec.unpacker = module.load(_ROUTINES).values()


def _functions(table: bytes) -> list[Function]:
    known = {"has_pext": False, "segments": Symbol("table", table), "state_words": len(table) // Segment.size}
    return kernel_functions(Codec, _ROUTINES, {vars(Codec)[name]: value for name, value in known.items()})
