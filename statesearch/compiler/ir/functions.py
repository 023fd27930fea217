"""Blocks and functions. `str` prints one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from statesearch.compiler.ir.operands import VOID, Argument, Instruction, Operand


@dataclass(eq=False, repr=False)
class Block:
    name: str
    instructions: list[Instruction] = field(default_factory=list)
    sources: list[Block] = field(default_factory=list)
    """The blocks that lead here."""
    leader: Block | None = None
    """An earlier block from which only a fault leads anywhere else."""
    is_probed: bool = False
    """It holds code of the rules, which the witness must see run."""
    is_unrolled: bool = False
    """It is the head of a short loop, which optimized code should write out."""

    def __repr__(self) -> str:
        return self.name


@dataclass(eq=False, repr=False)
class Function:
    """A function that gives an i64. Its entry holds its variables, and goes on to the first block."""

    name: str
    use: Literal["exported", "called", "shared", "inlined", "rare", "unseen"]
    """A `called` one may be recursive. An `unseen` one is rare, and touches no memory that callers read."""
    arguments: list[Argument] = field(default_factory=list)
    entry: Block = field(default_factory=lambda: Block("entry"))
    blocks: list[Block] = field(default_factory=list)
    captured: list[Operand] = field(default_factory=list)
    """Operands of other functions, which every call passes after the arguments."""
    constants: Mapping[int, float] = field(default_factory=dict)
    """The parameters that are built into the code, by their slots."""

    def reached(self) -> list[Block]:
        return [block for block in self.blocks if block.sources]

    def instructions(self) -> Iterator[Instruction]:
        return (instruction for block in self.reached() for instruction in block.instructions)

    def __repr__(self) -> str:
        return self.name

    def __str__(self) -> str:
        listed = ", ".join(f"{operand}: {operand.type}" for operand in [*self.arguments, *self.captured])
        lines = [f"{self.use} function {self.name}({listed})"]
        for block in [self.entry, *self.reached()]:
            lines += [f"{block}:", *(f"    {_printed(instruction)}" for instruction in block.instructions)]
        return "\n".join(lines)


def _printed(instruction: Instruction) -> str:
    result = "" if instruction.type is VOID else f"{instruction}: {instruction.type} = "
    detail = "" if instruction.detail is None else f"  [{instruction.detail!r}]"
    return f"{result}{instruction.op} {', '.join(map(repr, instruction.operands))}".rstrip() + detail
