"""A codec's table, compiled into its code. LLVM then drops most of the shifts that stand in for PEXT."""

from statesearch.compiled.program import Program, own_source
from statesearch.compiled.states.codec import Codec, Segment
from statesearch.compiler import native
from statesearch.compiler.machine import Bytes
from statesearch.compiler.translation import module_text
from statesearch.core.cache import key_of

_MOST_WORDS = 8  # of a state; a longer loop is not unrolled
_ROUTINES = ("pack_by_table", "unpack_by_table")


def tailor(codec: Codec, program: Program) -> None:
    """It only saves time, so it never waits for another compilation."""
    if codec.packer or codec.state_words > _MOST_WORDS or native.gathers_bits_quickly() or native.is_busy():
        return
    table = Bytes.at(codec.segments).read(codec.state_words * Segment.size)

    def write() -> str:
        known = {"has_pext": False, "segments": "@table", "state_words": codec.state_words}
        fixed = {vars(Codec)[name]: value for name, value in known.items()}
        items = ", ".join(f"i8 {byte}" for byte in table)
        constant = f"@table = internal constant [{len(table)} x i8] [{items}]"
        return f"{constant}\n{module_text(program.translate_kernel(Codec, _ROUTINES, fixed))}"

    module = native.Module("rules", key_of(own_source(), table), write, vectorize=True)
    codec.packer, codec.unpacker = module.load(_ROUTINES).values()
