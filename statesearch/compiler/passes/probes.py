"""Coverage probes: compiled code logs each state that is the first to reach a block of the rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from statesearch.compiler.ir.builder import ANYWHERE, VOLATILE, Code
from statesearch.compiler.ir.functions import Block, Function
from statesearch.compiler.ir.operands import I8, I64, PTR, SELF, Argument, Const, Instruction, Operand
from statesearch.compiler.machine import Workspace

_CLEAR = Const(I8, 0)


def _field(code: Code, name: str) -> Operand:
    return code.at(SELF, getattr(Workspace, name).offset)


def _reach() -> Function:
    """Unseen, so that a probe takes no register from the code around it, and keeps no load inside a loop."""
    code = Code(Function("probe.reach", "unseen", [SELF, mark := Argument(PTR, "mark")]))
    is_first, is_new = code.load(I8, mark), _field(code, "is_new")
    code.store(_CLEAR, mark)
    code.store(code.op("or", code.load(I8, is_new), is_first), is_new)
    code.finish(0)
    return code.function


def _probe(reach: Function) -> Function:
    code = Code(Function("probe.block", "inlined", [SELF, block := Argument(I64, "block")]))
    mark = code.at(code.load(PTR, _field(code, "unreached")), block)
    code.when(code.compare("eq", code.load(I8, mark), 0), None, lambda: code.call(reach, SELF, mark), True)
    code.finish(0)
    return code.function


def _log() -> Function:
    state, entry_point = Argument(PTR, "state"), Argument(I64, "entry_point")
    code = Code(Function("log.state", "rare", [SELF, state, entry_point]))
    code.store(_CLEAR, _field(code, "is_new"))
    top, size = code.load(PTR, _field(code, "log_top")), code.load(I64, _field(code, "state_bytes"))
    code.store(entry_point, top, ANYWHERE)
    code.copy(copy := code.at(top, 8), state, size)
    fits = code.compare("ule", after := code.at(copy, size), code.load(PTR, _field(code, "log_end")))
    code.store(code.select(fits, after, top), _field(code, "log_top"))
    code.finish(0)
    return code.function


@cache
def _helpers() -> tuple[Function, Function, Function]:
    return _probe(reach := _reach()), _log(), reach


def _logging(name: str, rules: Function, number: int) -> Function:
    """An entry point around its rules. Its second argument is its state."""
    code = Code(Function(name, "exported", rules.arguments))
    result = code.call(rules, *rules.arguments)
    is_known = code.compare("eq", code.load(I8, _field(code, "is_new"), VOLATILE), 0)
    code.when(is_known, None, lambda: code.call(_helpers()[1], *rules.arguments[:2], number), likely=True)
    code.finish(result)
    return code.function


def _probed_blocks(functions: Sequence[Function]) -> list[Block]:
    return [block for function in functions for block in function.reached() if block.is_probed]


def count_blocks(functions: Sequence[Function]) -> int:
    return len(_probed_blocks(functions))


def with_probes(
    functions: Sequence[Function], entry_points: Sequence[str], unreached: bytes
) -> list[Function]:
    """Copies, with a probe in each block whose byte is 1."""
    if not any(unreached):
        return list(functions)
    probed, copies = list(_helpers()), {}
    for number, block in enumerate(_probed_blocks(functions)):
        if unreached[number]:
            probe = Instruction("call", I64, (SELF, Const(I64, number)), probed[0], -1 - number, None)
            copies[block] = Block(
                block.name, [*block.instructions[:-1], probe, block.instructions[-1]], block.sources
            )
    for function in functions:
        probed.append(
            copy := replace(function, blocks=[copies.get(block, block) for block in function.blocks])
        )
        if function.use == "exported":
            copy.name, copy.use = f"{function.name}.rules", "inlined"
            probed.append(_logging(function.name, copy, entry_points.index(function.name)))
    return probed
