"""The IR as LLVM's assembly language."""

import struct
import zlib
from collections.abc import Iterable, Sequence

from statesearch.compiler.ir.builder import ANYWHERE, VOLATILE
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import (
    DOUBLE,
    I1,
    I32,
    PTR,
    Const,
    Instruction,
    Operand,
    Parameter,
    Symbol,
    constant,
    vector_word,
)

_PREAMBLE = (
    '!0 = !{!"branch_weights", i32 100000, i32 1}',
    '!1 = !{!"statesearch"}',
    # The unroller reads only the name. The `false` keeps LLVM from warning, on stderr, where it gives up.
    '!2 = distinct !{!2, !{!"llvm.loop.unroll.full", i1 false}}',
)
CALLS_ITSELF = '"may-recurse"'
_HEADINGS = {
    "exported": ("", "alwaysinline"),
    "called": ("internal ", CALLS_ITSELF),
    "shared": ("internal ", ""),
    "inlined": ("internal ", "alwaysinline"),
    "rare": ("internal ", "cold noinline"),
    "unseen": (
        "internal preserve_mostcc ",
        "cold noinline optnone willreturn memory(inaccessiblemem: readwrite)",
    ),
}
_ON_INTS = {"plus": "add nsw", "minus": "sub nsw", "times": "mul nsw"} | {
    name: name
    for name in (
        "add",
        "sub",
        "mul",
        "and",
        "or",
        "xor",
        "shl",
        "lshr",
        "ashr",
        "sdiv",
        "udiv",
        "srem",
        "div",
        "rem",
    )
}
_CASTS = frozenset(("bitcast", "fptosi", "inttoptr", "ptrtoint", "sext", "sitofp", "trunc", "zext"))
_X86 = {"pext": "x86.bmi.pext.64", "pdep": "x86.bmi.pdep.64"}
_FLAGS = {"abs": ["i1 false"], "ctlz": ["i1 false"], "cttz": ["i1 true"]}  # is the edge case undefined?


def module_text(functions: Sequence[Function]) -> str:
    writer = _Writer()
    bodies = [writer.function(function) for function in functions]
    return "\n".join([*_PREAMBLE, *writer.declarations, *bodies])


class _Writer:
    def __init__(self) -> None:
        self.declarations: dict[str, None] = {}
        self._tags: dict[str | None, str] = {None: "", ANYWHERE: "", VOLATILE: ""}

    def function(self, function: Function) -> str:
        self._constants, self._parameters = function.constants, dict[Parameter, None]()
        blocks, line = function.reached(), self.instruction
        lines = [*map(line, function.entry.instructions), f"br label %{blocks[0].name}"]
        for block in blocks:
            lines.append(f"{block.name}:")
            lines += map(line, block.instructions)
        loads = ["%parameters = load ptr, ptr %self, !invariant.load !{}"] * bool(self._parameters)
        for it in self._parameters:
            loads.append(f"%a{it.slot} = getelementptr i64, ptr %parameters, i64 {it.slot}")
            loads.append(f"%{it.name} = load {it.type}, ptr %a{it.slot}, !invariant.load !{{}}")
        listed = [
            f"{it.type}{' noalias' * getattr(it, 'is_read_only', False)} %{it.name}"
            for it in function.arguments
        ]
        listed += self.typed(function.captured)
        linkage, attributes = _HEADINGS[function.use]
        heading = f"define {linkage}i64 @{function.name}({', '.join(listed)}) {attributes} nounwind {{"
        return "\n".join([heading, "entry:", *loads, *lines, "}"])

    def name(self, operand: Operand) -> str:
        if isinstance(operand, Instruction):
            return "%" + operand.name
        if isinstance(operand, Const):
            if operand.type is DOUBLE:
                return "0x" + struct.pack(">d", operand.value).hex()
            return (
                "null"
                if operand.type is PTR
                else ("false", "true")[operand.value]
                if operand.type is I1
                else operand.name
            )
        if isinstance(operand, Symbol):
            if (data := operand.data) is not None:
                items = "".join(f"\\{byte:02x}" for byte in data)
                self.declarations[
                    f'@{operand.name} = internal constant [{len(data)} x i8] c"{items}", align 8'
                ] = None
            return "@" + operand.name
        if isinstance(operand, Parameter):
            if operand.slot in self._constants:
                return self.name(constant(self._constants[operand.slot], operand.type))
            self._parameters[operand] = None
        return "%" + operand.name

    def typed(self, operands: Iterable[Operand]) -> list[str]:
        return [f"{operand.type.name} {self.name(operand)}" for operand in operands]

    def instruction(self, it: Instruction) -> str:
        op, word, detail, name = it.op, it.type.name, it.detail, self.name
        if op == "load":
            how = "load volatile" if detail == VOLATILE else "load"
            return f"%{it.name} = {how} {word}, ptr {name(it.operands[0])}{self._access(detail)}"
        if op == "store":
            value, address = it.operands
            return f"store {value.type.name} {name(value)}, ptr {name(address)}{self._access(detail)}"
        if op == "jump":
            return f"br label %{detail.name}{', !llvm.loop !2' * detail.is_unrolled}"
        if op in _ON_INTS:
            how = f"f{op}" if it.type is DOUBLE else _ON_INTS[op]
            return f"%{it.name} = {how} {word} {name(it.operands[0])}, {name(it.operands[1])}"
        if op == "compare":
            a, b = it.operands
            how = "fcmp" if a.type is DOUBLE else "icmp"
            return f"%{it.name} = {how} {detail} {a.type.name} {name(a)}, {name(b)}"
        if op == "with_item":
            return self._with_item(it)
        if op == "compare_and_swap":
            swap = f"%{it.name}.pair = cmpxchg {', '.join(self.typed(it.operands))} seq_cst seq_cst"
            return f"{swap}\n%{it.name} = extractvalue {{i64, i1}} %{it.name}.pair, 1"
        text = self._other(it, self.typed(it.operands))
        return f"%{it.name} = {text}" if it.type.bits else text

    def _other(self, it: Instruction, typed: list[str]) -> str:
        word, detail, listed = it.type.name, it.detail, ", ".join(typed)
        match it.op:
            case "offset":
                return f"getelementptr i8, {listed}"
            case "branch" | "branch_likely":
                return f"br {listed}, label %{detail[0].name}, label %{detail[1].name}" + ", !prof !0" * (
                    it.op != "branch"
                )
            case "stack":
                return f"alloca {detail[0]}" if detail[1] == 1 else f"alloca [{detail[1]} x {detail[0]}]"
            case "load_shared":
                return f"load atomic i64, {listed} seq_cst, align 8"
            case "return":
                return f"ret {listed}"
            case "phi":
                ways = zip(it.operands, detail, strict=True)
                return f"phi {word} " + ", ".join(
                    f"[{self.name(value)}, %{block.name}]" for value, block in ways
                )
            case "member":
                return f"extractvalue {listed}, {detail}"
            case "with_overflow":
                return self._call(word, f"llvm.s{detail}.with.overflow.{it.type.items[0]}", typed)
            case "intrinsic":
                name = _X86.get(detail) or f"{detail}.{'f64' if it.type is DOUBLE else word}"
                return self._call(word, f"llvm.{name}", typed + _FLAGS.get(detail, []))
            case "copy" | "move":
                name = f"llvm.{'memcpy' if it.op == 'copy' else 'memmove'}.p0.p0.i64"
                return self._call(word, name, [*typed, "i1 false"]) + self._tag(detail)
            case "clear":
                return self._call(word, "llvm.memset.p0.i64", [typed[0], "i8 0", typed[1], "i1 false"])
            case "prefetch":
                return self._call(word, "llvm.prefetch.p0", [*typed, "i32 1", "i32 3", "i32 1"])
            case "call_c":  # `nobuiltin` keeps the C library's own rounding, which is Python's
                return self._call(word, detail, typed) + " nobuiltin" * (it.type is DOUBLE)
            case "call":
                convention = "preserve_mostcc " * (detail.use == "unseen")
                return (
                    f"call {convention}i64 @{detail.name}({', '.join(typed + self.typed(detail.captured))})"
                )
            case "call_at":
                return f"call i64 {self.name(it.operands[0])}({', '.join(typed[1:])})"
            case "unknown":
                return f"freeze {word} poison"
        return f"{it.op} {listed} to {word}" if it.op in _CASTS else f"{it.op} {listed}"

    def _call(self, result: str, name: str, typed: list[str]) -> str:
        self.declarations[f"declare {result} @{name}({', '.join(it.split()[0] for it in typed)})"] = None
        return f"call {result} @{name}({', '.join(typed)})"

    def _with_item(self, it: Instruction) -> str:
        """By a mask, since `insertelement` at a computed index goes through memory."""
        (vector, index, item), own = self.typed(it.operands), f"%{it.name}"
        word, count, lines = it.type, len(it.type.items), []
        for part, operand in (("index", index), ("item", item)):
            lines.append(f"{own}.{part}1 = insertelement {word} poison, {operand}, i64 0")
            mask = f"{vector_word(I32, count)} zeroinitializer"
            lines.append(f"{own}.{part} = shufflevector {word} {own}.{part}1, {word} poison, {mask}")
        positions = ", ".join(f"{word.items[0]} {position}" for position in range(count))
        lines.append(f"{own}.is = icmp eq {word} {own}.index, <{positions}>")
        return "\n".join(
            [*lines, f"{own} = select {vector_word(I1, count)} {own}.is, {word} {own}.item, {vector}"]
        )

    def _access(self, zone: str | None) -> str:
        return "" if zone is None or zone == VOLATILE else ", align 1" + self._tag(zone)

    def _tag(self, zone: str | None) -> str:
        """Told that zones do not overlap, LLVM keeps more in registers."""
        if zone not in self._tags:
            kind = 4 + 2 * (zlib.crc32(str(zone).encode()) >> 2)
            self.declarations[f'!{kind} = !{{!"{zone}", !1, i64 0}}'] = None
            self.declarations[f"!{kind + 1} = !{{!{kind}, !{kind}, i64 0}}"] = None
            self._tags[zone] = f", !tbaa !{kind + 1}"
        return self._tags[zone]
