"""Floats that are added up in the order of a set.

That order is not Python's, and rounding depends on it. So a running total must stay exact if it is carried by
a loop over a set, or over a list that such a loop has filled.
"""

from collections.abc import Iterable

from statesearch.compiler.ir.builder import Code
from statesearch.compiler.ir.functions import Block
from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.types.facts import Facts
from statesearch.compiler.types.kinds import Items

REASON = (
    "floats are added up in the order of a set, which changes their rounding; loop over `sorted(...)` of it"
)
Loops = frozenset[Block]


class SetOrder:
    """Where the order of a set reaches, in the code that is being written."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.matters = True
        """False in a bound or a guide, whose rounding changes no verdict."""
        self.loops: set[Block] = set()
        self.births: dict[Items, Loops] = {}
        """The loops that were open where each list was made."""
        self.sorted: set[Items] = set()
        self.reads: dict[Operand, frozenset[object]] = {}
        """The variable of each float that was read from one that such a loop carries."""
        self.totals: dict[Operand, frozenset[object]] = {}
        """The variables behind each result of arithmetic on such floats."""

    def began_since(self, earlier: Loops, now: Loops) -> bool:
        return self.matters and not self.loops.isdisjoint(now - earlier)

    def note_write(self, items: Items, now: Loops) -> None:
        if self.began_since(self.births.get(items.root, now), now):
            self.facts.learn(("is in the order of a set", items.root))

    def reaches(self, items: Items) -> bool:
        return items.root not in self.sorted and self.facts.holds(("is in the order of a set", items.root))

    def note_arithmetic(self, operands: Iterable[Operand], result: Operand) -> None:
        for word in operands:
            if sources := self.reads.get(word) or self.totals.get(word):
                self.totals[result] = self.totals.get(result, frozenset()) | sources

    def note_choice(self, options: Iterable[Operand], result: Operand) -> None:
        self.note_arithmetic(filter(self.totals.__contains__, options), result)


def is_exact(code: Code, total: Operand) -> Operand:
    """Whole numbers, and small ones with few binary places, add up alike in any order."""

    def is_whole(scale: float) -> Operand:
        scaled = code.op("mul", total, scale)
        whole, size = (code.function_of(f, scaled) for f in ("trunc", "fabs"))
        is_small = code.compare("olt", size, 2.0**48)
        is_infinite = code.compare("oeq", size, float("inf"))
        return code.both(code.either(is_small, is_infinite), code.compare("oeq", whole, scaled))

    return code.either(is_whole(1), is_whole(1024))
