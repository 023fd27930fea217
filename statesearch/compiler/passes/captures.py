"""Lambda lifting: what a function uses of the code around it becomes further arguments."""

from statesearch.compiler.ir.functions import Function


def lifted(export: Function) -> list[Function]:
    """An exported function and all that it calls, each with its `captured` operands."""
    functions, callees = [export], {}
    for function in functions:
        callees[function] = list(
            dict.fromkeys(it.detail for it in function.instructions() if it.op == "call")
        )
        functions += [callee for callee in callees[function] if callee not in functions]
    used = {f: [o for it in f.instructions() for o in it.operands] for f in functions[1:]}
    while used:
        before = [len(function.captured) for function in used]
        for function, operands in used.items():
            needed = [*operands, *(operand for callee in callees[function] for operand in callee.captured)]
            foreign = (operand for operand in needed if operand.function not in (None, function))
            function.captured = list(dict.fromkeys(foreign))
        if before == [len(function.captured) for function in used]:
            break
    return functions
