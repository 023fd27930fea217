"""Writing one LLVM function as text. Operands are strings: `%v3`, `17`, `true`."""

import struct
import zlib
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass, field

MAX_INSTRUCTIONS = 100_000
ANYWHERE = "anywhere"
"""The zone of memory that may overlap any other."""
PROBE = "; probe"
"""The place for a coverage probe."""

PREAMBLE = """!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{!"statesearch"}
@frozen = internal constant i64 1"""


class Unsupported(Exception):
    """The rules use something that is not compiled. The message says what."""


class FollowsRefusal(Unsupported):
    """The code needs a value whose own code was refused, so there is nothing new to say of it."""


class Diverges(Exception):
    """The code being written can never run, because every way to it ends in a fault or a jump."""


@dataclass(eq=False)
class Block:
    name: str
    lines: list[str] = field(default_factory=list)
    sources: list["Block"] = field(default_factory=list)
    """The blocks that lead here."""
    leader: "Block | None" = None
    """An earlier block from which only a fault leads anywhere else."""
    is_probed: bool = False

    @property
    def reached(self) -> bool:
        return bool(self.sources)


def float_operand(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex()


@dataclass(eq=False)
class Function:
    """The blocks of one LLVM function. Its entry holds its variables."""

    entry: Block = field(default_factory=lambda: Block("entry"))
    blocks: list[Block] = field(default_factory=list)

    def body(self) -> str:
        lines = [*self.entry.lines, f"br label %{self.blocks[0].name}"]
        for block in self.blocks:
            if block.reached:
                lines += [f"{block.name}:", *block.lines[:-1], *[PROBE] * block.is_probed, *block.lines[-1:]]
        return "\n".join(lines)


class Code:
    def __init__(self, is_in_rules: Callable[[], bool]) -> None:
        self._is_in_rules = is_in_rules
        self.function = self.outermost = Function()
        self.declarations: dict[str, None] = {}
        self.words: dict[str, str] = {}
        """The types of the operands that a recursive function may capture."""
        self._names = self._blocks = 0
        self._dominated: dict[Block | None, set[Block | None]] = {}
        self.current: Block | None = self.block()
        self.current.sources.append(self.outermost.entry)

    def block(self) -> Block:
        self.function.blocks.append(Block(f"b{self._blocks}"))
        self._blocks += 1
        return self.function.blocks[-1]

    def checkpoint(self) -> Callable[[], None]:
        """A function that drops all that is written from here on."""
        block, blocks = self.current, self.function.blocks
        lines, count = len(block.lines) if block else 0, len(blocks)

        def roll_back() -> None:
            for later in blocks[count:]:
                later.sources.clear()
            if block:
                del block.lines[lines:]
            self.current = block

        return roll_back

    def enter(self, block: Block) -> None:
        self.current = block if block.reached else None

    def nearest(self, stops: Container[Block]) -> set[Block]:
        """The blocks on the ways here, back to the first of `stops` on each."""
        seen: set[Block] = set()
        waiting = [self.current] if self.current else []
        while waiting:
            if (at := waiting.pop()) not in seen:
                seen.add(at)
                waiting += [] if at in stops else at.sources
        return seen

    def has_passed(self, block: Block | None) -> bool:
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
        if not self.has_passed(block):
            raise Unsupported(f"{what} is used outside the `if` or loop that made it")

    def do(self, instruction: str) -> None:
        if self.current is None:
            raise Diverges
        self.current.lines.append(instruction)
        if self._is_in_rules():
            (self.current.leader or self.current).is_probed = True

    def op(self, instruction: str) -> str:
        name = self.new_name()
        self.do(f"{name} = {instruction}")
        return name

    def new_name(self) -> str:
        self._names += 1
        if self._names > MAX_INSTRUCTIONS:
            raise Unsupported("the rules are too large once their helpers are inlined")
        return f"%v{self._names}"

    def local(self, kind: str = "i64", function: Function | None = None) -> str:
        """A variable, which LLVM will keep in a register."""
        name = self.new_name()
        (function or self.function).entry.lines.append(f"{name} = alloca {kind}")
        return name

    def counter(self) -> str:
        """A variable that starts at 0."""
        name = self.local()
        self.function.entry.lines.append(f"store i64 0, ptr {name}")
        return name

    def variable(self, operand: str, kind: str = "i64") -> str:
        """A variable that is set here."""
        name = self.local(kind)
        self.store(kind, operand, name)
        return name

    def increase(self, variable: str) -> str:
        more = self.op(f"add i64 {self.load('i64', variable)}, 1")
        self.store("i64", more, variable)
        return more

    def intrinsic(self, kind: str, name: str, *arguments: str, zone: str | None = None) -> str:
        """Call a function of LLVM's. Each argument is `type operand`."""
        kinds = ", ".join(argument.split()[0] for argument in arguments)
        self.declarations[f"declare {kind} @llvm.{name}({kinds})"] = None
        call = f"call {kind} @llvm.{name}({', '.join(arguments)}){self._tag(zone)}"
        if kind == "void":
            self.do(call)
            return ""
        return self.op(call)

    def load(self, kind: str, address: str, zone: str | None = None) -> str:
        return self.op(f"load {kind}, ptr {address}{', align 1' if zone else ''}{self._tag(zone)}")

    def store(self, kind: str, operand: str, address: str, zone: str | None = None) -> None:
        self.do(f"store {kind} {operand}, ptr {address}{', align 1' if zone else ''}{self._tag(zone)}")

    def at(self, address: str, offset: str | int, scale: str | int = 1) -> str:
        """The address `offset * scale` bytes further on."""
        if str(offset) == "0":
            return address
        if str(scale) != "1":
            offset = self.op(f"mul nsw i64 {offset}, {scale}")
        return self.op(f"getelementptr i8, ptr {address}, i64 {offset}")

    def clear(self, target: str, size: str | int) -> None:
        self.intrinsic("void", "memset.p0.i64", f"ptr {target}", "i8 0", f"i64 {size}", "i1 false")

    def order_of_bytes(self, a: str, b: str, size: str) -> str:
        """`memcmp`, an i32."""
        self.declarations["declare i32 @memcmp(ptr, ptr, i64)"] = None
        return self.op(f"call i32 @memcmp(ptr {a}, ptr {b}, i64 {size})")

    def resized(self, operand: str, source: str, target: str, signed: bool = True) -> str:
        """An int as one of another width."""
        if source == target:
            return operand
        how = "trunc" if int(target[1:]) < int(source[1:]) else "sext" if signed else "zext"
        return self.op(f"{how} {source} {operand} to {target}")

    def both(self, a: str, b: str) -> str:
        return b if a == "true" else a if b == "true" else self.op(f"and i1 {a}, {b}")

    def either(self, a: str, b: str) -> str:
        return b if a == "false" else a if b == "false" else self.op(f"or i1 {a}, {b}")

    def copy(self, target: str, source: str, size: str | int, zone: str = ANYWHERE) -> None:
        arguments = f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false"
        self.intrinsic("void", "memcpy.p0.p0.i64", *arguments, zone=zone)

    def compare(self, relation: str, a: str, b: str | int, kind: str = "i64") -> str:
        return self.op(f"icmp {relation} {kind} {a}, {b}")

    def select(self, condition: str, a: str, b: str, kind: str = "i64") -> str:
        return self.op(f"select i1 {condition}, {kind} {a}, {kind} {b}")

    def negate(self, condition: str) -> str:
        return {"true": "false", "false": "true"}.get(condition) or self.op(f"xor i1 {condition}, true")

    def jump(self, target: Block) -> None:
        if self.current is not None:
            self.do(f"br label %{target.name}")
            target.sources.append(self.current)
            self.current = None

    def branch(self, condition: str, yes: Block, no: Block, likely: bool = False) -> None:
        if condition in ("true", "false"):
            return self.jump(yes if condition == "true" else no)
        self.do(f"br i1 {condition}, label %{yes.name}, label %{no.name}{', !prof !0' if likely else ''}")
        assert self.current
        yes.sources.append(self.current)
        no.sources.append(self.current)
        self.current = None

    def go_on_if(self, condition: str, otherwise: Block, likely: bool = False) -> None:
        if condition != "true":
            onward = self.block()
            if likely and self.current and otherwise.lines and otherwise.lines[-1].startswith("ret "):
                onward.leader = self.current.leader or self.current
            self.branch(condition, onward, otherwise, likely)
            self.enter(onward)
        if self.current is None:
            raise Diverges

    def attempt(self, write: Callable[[], object] | None) -> None:
        """Write code that may turn out never to finish."""
        if write and self.current is not None:
            with suppress(Diverges):
                write()

    def when(
        self,
        condition: str,
        then: Callable[[], object] | None,
        otherwise: Callable[[], object] | None = None,
        likely: bool = False,
    ) -> None:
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

    def exit_block(self, result: int | str, *lines: str) -> Block:
        block = self.block()
        block.lines += [*lines, f"ret i64 {result}"]
        return block

    def finish(self, result: str) -> None:
        if self.current is not None:
            self.do(f"ret i64 {result}")
            self.current = None

    def _tag(self, zone: str | None) -> str:
        """A zone is a kind of memory that overlaps no other. Told so, LLVM keeps more in registers."""
        if not zone or zone == ANYWHERE:
            return ""
        kind = 2 + 2 * (zlib.crc32(zone.encode()) >> 2)
        self.declarations[
            f'!{kind} = !{{!"{zone}", !1, i64 0}}\n!{kind + 1} = !{{!{kind}, !{kind}, i64 0}}'
        ] = None
        return f", !tbaa !{kind + 1}"
