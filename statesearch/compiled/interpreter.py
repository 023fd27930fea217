"""The rules in Python, for the states that compiled code cannot get past. States come and go as bytes."""

from typing import Any

from statesearch.compiler.data.layout import Layout
from statesearch.core.problem import DEAD_END
from statesearch.core.values import INFINITY
from statesearch.search.rules import Rules


def packed_or_empty(layout: Layout, state: Any) -> bytes:
    """Empty if the state does not fit."""
    try:
        data = layout.pack(state)
        return data if len(data) == layout.padded.value and layout.unpack(data) == state else b""
    except Exception:
        return b""


class Interpreter:
    layout: Layout

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def run(self, member: str, data: bytes) -> Any:
        rules, state = self.rules, self.layout.unpack(data)
        if member in ("transitions", "predecessors"):
            moves = rules.children(state, backward=member == "predecessors")
            return [(None, packed_or_empty(self.layout, child), value) for _, child, value in moves]
        if member == "is_goal":
            return bool(rules.is_goal(state))
        if member == "table_index":
            return int(rules.table_index(state))
        if member == "final_value":
            return rules.sign * rules.ending(state)
        estimate = rules.guess(state) if member == "guide" else rules.estimate(state)
        return DEAD_END if estimate == INFINITY else estimate * (1 if member == "guide" else rules.sign)


EXAMPLES: dict[str, list[Any]] = {
    **{member: [[(None, b"\0", 1)]] for member in ("transitions", "predecessors")},
    "is_goal": [True],
    "bound": [0, DEAD_END],
    "guide": [0.0, DEAD_END],
}
"""What each rule is expected to give, if that is not an int."""
