"""Long code that would be written many times becomes a function. LLVM inlines it again where that pays."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Literal

from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import I8, PTR, SELF, Argument, Operand, Word
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.refusals import Diverges
from statesearch.compiler.types.kinds import bytes_of, is_transient
from statesearch.compiler.types.values import Value


def outlined(
    cx: Context,
    name: Hashable,
    write: Callable[..., tuple[Operand, ...] | None],
    *values: Value,
    gives: tuple[Word, ...] = (),
    use: Literal["shared", "rare"] = "shared",
) -> list[Operand]:
    """`write(*values)`, which may use no other operands. It is written once for each name and types."""
    code, key = cx.code, (name, cx.region, cx.unchecked, cx.is_tolerant, *(value.type for value in values))
    if any(is_transient(value.type) for value in values):
        return list(write(*values) or ())
    if key not in cx.outlines:
        function = Function(f"{code.outermost.name}.part{next(cx.numbers)}", use, [SELF])

        def argument(word: Word) -> Argument:
            function.arguments.append(Argument(word, f"{function.name}.{len(function.arguments)}", function))
            return function.arguments[-1]

        results, given = argument(PTR), [Value(v.type, tuple(map(argument, v.type.words))) for v in values]
        with code.inside(function), cx.within(cx.around._replace(handlers=())), suppress(Diverges):
            for at, result in enumerate(write(*given) or ()):
                code.store(result, code.at(results, bytes_of(*gives[:at])), "item")
            code.finish(0)
        cx.outlines[key] = function
    room = code.stack(I8, bytes_of(*gives))
    status = code.call(cx.outlines[key], SELF, room, *(part for value in values for part in value.parts))
    code.go_on_if(code.compare("eq", status, 0), code.exit_block(status), likely=True)
    return [code.load(word, code.at(room, bytes_of(*gives[:at])), "item") for at, word in enumerate(gives)]
