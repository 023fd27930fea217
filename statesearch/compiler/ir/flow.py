"""Writing the blocks of a function, and the jumps between them."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from statesearch.compiler.ir.functions import Block, Function
from statesearch.compiler.ir.operands import FALSE, TRUE, VOID, Instruction, Number, Operand, Word, constant
from statesearch.compiler.refusals import Diverges, Unsafe, Unsupported

MAX_INSTRUCTIONS = 150_000
Write = Callable[[], object] | None


class Flow:
    def __init__(self, function: Function) -> None:
        self.function = self.outermost = function
        self.in_rules = False
        """Is what is written now code of the rules, and not of a kernel?"""
        self._instructions = self._blocks = 0
        self._dominated: dict[Block | None, set[Block | None]] = {}
        self.current: Block | None = self.block()
        self.current.sources.append(function.entry)

    def new(self, op: str, word: Word, operands: tuple[Operand, ...], detail: Any = None) -> Instruction:
        """An instruction that is in no block yet."""
        self._instructions += 1
        if self._instructions > MAX_INSTRUCTIONS:
            raise Unsafe("the rules are too large once their helpers are inlined")
        return Instruction(op, word, operands, detail, self._instructions, self.function)

    def emit(self, op: str, word: Word, operands: tuple[Operand, ...], detail: Any = None) -> Instruction:
        if (block := self.current) is None:
            raise Diverges
        block.instructions.append(instruction := self.new(op, word, operands, detail))
        if self.in_rules:
            (block.leader or block).is_probed = True
        return instruction

    def block(self) -> Block:
        self.function.blocks.append(block := Block(f"b{self._blocks}"))
        self._blocks += 1
        return block

    def enter(self, block: Block) -> None:
        self.current = block if block.sources else None

    @contextmanager
    def inside(self, function: Function) -> Iterator[Block]:
        """Write another function, which may use the operands that are good here."""
        outer, caller = self.function, self.current
        self.function = function
        self.current = first = self.block()
        first.sources.append(caller or function.entry)
        try:
            yield first
        finally:
            self.function, self.current = outer, caller

    def checkpoint(self) -> Callable[[], None]:
        """A function that drops all that is written from here on."""
        block, blocks = self.current, self.function.blocks
        length, count = len(block.instructions) if block else 0, len(blocks)

        def roll_back() -> None:
            for later in blocks[count:]:
                later.sources.clear()
            if block:
                del block.instructions[length:]
            self.current = block

        return roll_back

    def nearest(self, stops: Container[Block]) -> set[Block]:
        """The blocks on the ways here, back to the first of `stops` on each."""
        seen: set[Block] = set()
        waiting = [self.current] if self.current else []
        while waiting:
            if (at := waiting.pop()) not in seen:
                seen.add(at)
                waiting += [] if at in stops else at.sources
        return seen

    def is_dominated_by(self, block: Block | None) -> bool:
        """Has every way here led through this block? Only then can its operands be used."""
        seen = self._dominated.setdefault(block, {block})  # a later jump to one of them closes a loop
        waiting = [self.current] if block and self.current else []
        while waiting:
            if (at := waiting.pop()) is self.outermost.entry:
                del self._dominated[block]
                return False
            if at not in seen:
                seen.add(at)
                waiting += at.sources
        return True

    def require_passed(self, block: Block | None, what: str) -> None:
        if not self.is_dominated_by(block):
            raise Unsupported(f"{what} is used outside the `if` or loop that made it")

    def jump(self, target: Block) -> None:
        if self.current is not None:
            self.emit("jump", VOID, (), target)
            target.sources.append(self.current)
            self.current = None

    def branch(self, condition: Operand, yes: Block, no: Block, likely: bool = False) -> None:
        if condition is TRUE or condition is FALSE:
            return self.jump(yes if condition is TRUE else no)
        self.emit("branch_likely" if likely else "branch", VOID, (condition,), (yes, no))
        assert self.current
        yes.sources.append(self.current)
        no.sources.append(self.current)
        self.current = None

    def phi(self, operands: Sequence[Operand], sources: Sequence[Block]) -> Operand:
        return self.emit("phi", operands[0].type, tuple(operands), sources)

    def go_on_if(self, condition: Operand, otherwise: Block, likely: bool = False) -> None:
        if condition is not TRUE:
            onward, ending = self.block(), otherwise.instructions
            if likely and self.current and ending and ending[-1].op == "return":
                onward.leader = self.current.leader or self.current
            self.branch(condition, onward, otherwise, likely)
            self.enter(onward)
        if self.current is None:
            raise Diverges

    def attempt(self, write: Write) -> None:
        """Write code that may turn out never to finish."""
        if write and self.current is not None:
            with suppress(Diverges):
                write()

    def when(self, condition: Operand, then: Write, otherwise: Write = None, likely: bool = False) -> None:
        """An `if`. An arm that a constant condition rules out is not written at all."""
        yes, no, after = self.block(), self.block(), self.block()
        self.branch(condition, yes, no, likely)
        for block, write in ((yes, then), (no, otherwise)):
            self.enter(block)
            self.attempt(write)
            self.jump(after)
        self.enter(after)

    def until(self, write: Callable[[Block], object]) -> None:
        """A short loop, which `write` leaves by the block that it is given."""
        head, after = self.block(), self.block()
        self.jump(head)
        self.enter(head)
        self.attempt(lambda: write(after))
        self.jump(head)
        self.enter(after)

    def exit_block(self, result: Number, why: object = None) -> Block:
        """A block that returns. `why` is printed with it."""
        block = self.block()
        block.instructions.append(self.new("return", VOID, (constant(result),), why))
        return block

    def finish(self, result: Number) -> None:
        if self.current is not None:
            self.emit("return", VOID, (constant(result),))
            self.current = None
