"""`range`, `enumerate`, `zip` and `reversed`."""

from statesearch.compiler.ir.operands import ONE, ZERO, Operand
from statesearch.compiler.lowering.choices import has_options
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.lowering.loads import opened
from statesearch.compiler.operations.integers import checked
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.operations.sequences import (
    Indexed,
    as_iterable,
    class_of,
    each,
    indexed,
    indexed_iterator,
    is_generator,
    iterator,
    require_iterable,
)
from statesearch.compiler.prelude import py_builtins
from statesearch.compiler.refusals import OTHER_ARGUMENTS, Unsupported
from statesearch.compiler.types.kinds import SETS, Range
from statesearch.compiler.types.values import Body, Value, group, integer


def make_range(cx: Context, *bounds: Value) -> Value:
    code, words = cx.code, [as_int(cx, bound) for bound in bounds]
    if not 1 <= len(words) <= 3:
        raise Unsupported(OTHER_ARGUMENTS)
    start, stop, step = (ZERO, words[0], ONE) if len(words) == 1 else (*words, ONE)[:3]
    cx.check(code.compare("ne", step, 0), "a range has a step of zero", raises=ValueError)
    rising = code.compare("sgt", step, 0)
    span = checked(cx, "sub", code.select(rising, stop, start), code.select(rising, start, stop))
    if step.value not in (1, -1):
        stride = code.select(rising, step, code.op("sub", 0, step))
        reach = code.op("add", span, -1)
        steps = code.op("add", code.op("udiv", reach, stride), 1)
        span = code.select(code.compare("sgt", span, 0), steps, 0)
    return Value(Range(), (start, step, code.function_of("smax", span, 0)))


def numbered(cx: Context, items: Value, /, start: Value = integer(0)) -> Value:  # noqa: B008
    code, first, items = cx.code, as_int(cx, start), as_iterable(cx, items)
    if not is_generator(items):
        source = indexed(cx, items)
        return indexed_iterator(
            cx,
            Indexed(source.length, lambda i: group([integer(checked(cx, "add", i, first)), source.item(i)])),
        )

    def feed(body: Body) -> None:
        counter = code.local()
        counter.set(first)

        def count(item: Value) -> None:
            number = counter.get()
            counter.set(checked(cx, "add", number, 1))
            body(group([integer(number), item]))

        each(cx, items, count)

    return iterator(cx, feed)


def zipped(cx: Context, *sequences: Value, strict: Value = integer(0)) -> Value:  # noqa: B008
    code, sequences = cx.code, tuple(as_iterable(cx, sequence) for sequence in sequences)
    generators = list(map(is_generator, sequences))
    if strict.literal is None or not sequences or sum(generators) > 1:
        raise Unsupported("this form of `zip` is not compiled; make lists of its generators")
    if any(generators):
        at, sequences = generators.index(True), tuple(require_iterable(cx, s) for s in sequences)
        return cx.call(
            py_builtins.zip_generator,
            group([*sequences[:at]]),
            sequences[at],
            group([*sequences[at + 1 :]]),
            strict,
        )
    sources = [indexed(cx, sequence) for sequence in sequences]

    def length() -> Operand:
        shortest = sources[0].length()
        for source in sources[1:]:
            if strict.literal:
                cx.check(
                    code.compare("eq", shortest, source.length()),
                    "a strict `zip` has unequal lengths",
                )
            shortest = code.function_of("smin", shortest, source.length())
        return shortest

    return indexed_iterator(cx, Indexed(length, lambda i: group([source.item(i) for source in sources])))


def backwards(cx: Context, sequence: Value) -> Value:
    if class_of(sequence := opened(cx, present(cx, sequence))) in (None, *SETS) and not has_options(sequence):
        raise Unsupported(f"{sequence.type} is reversed")
    source = indexed(cx, sequence)
    count = source.length()

    def item(index: Operand) -> Value:
        position = cx.code.minus(cx.code.plus(count, -1), index)
        cx.check(cx.code.compare("slt", position, source.length()), "a list shrinks while it is reversed")
        return source.item(position)

    def length() -> Operand:
        source.length()  # which checks that a dict has not changed, even after its last item
        return count

    return indexed_iterator(cx, Indexed(length, item))
