"""The frame of a Python program whose state is no record.

The rules work on a named tuple or a frozen dataclass. That may itself be the state, or else `to_state` makes
a tuple, an int, a string or another bare value of it. Statements are written as for a record, and each
assignment to a field then becomes a replacement.
"""

import re
from dataclasses import replace

from fuzz.grammar.notation import Grammar, Library, Table, paragraphs

_NEEDS_A_RECORD = re.compile(
    r"<counter>|\bt\.(slots|rows|letters|spare|FIELD\d$)|\b[st]\.copy|copy\([st]\)|self\.initial|replace\(t\b"
)
_REPLACED_KINDS = (
    "program",
    "moves",
    "moves_in_any_order",
    "bound_method",
    "final_method",
    "canonical_method",
)

# fmt: off
_FRAME: Grammar = [
    paragraphs("plain_program", """
        from statesearch import Move, Problem, Record
        <definitions>
        <state_class>
            step: int = 0
            mark: int = <positive>00<digit>
            <fields>
            <state_methods>
        <conversions>
        class Base(Problem):
            def scale(self, n):
                return n + 1
            def twice(self, n):
                return self.scale(self.scale(n))
        class Fuzzed(Base):
            sense = 'SENSE'
            <setting>
            def __init__(self):
                self.initial = to_state(State())
                <attributes>
            <methods>
            def transitions(self, state):
                s = of_state(state)
                if s.step == DEPTH or s.mark % 29 == 3:
                    return
                for $int in range(BRANCHES):
                    t = changed(s, step=s.step + 1, mark=mix(s.mark, $int))
                    <field_folds>
                    <block s t self $int>
                    <moves s t self $int>
            def is_goal(self, state):
                s = of_state(state)
                return <goal s self>
            <bound_method>
            <final_method>
            def index(self, state):
                return of_state(state).mark % 251
    """),
    paragraphs("state_class", """
        changed = replace
        @dataclass(frozen=True)
        class State:

        def changed(state, /, **changes):
            return state._replace(**changes)
        class State(NamedTuple):
    """),
    paragraphs("conversions", """
        def to_state(s):
            return s
        of_state = to_state
    """, weight=2),
    paragraphs("conversions", """
        def to_state(s):
            return s.step, (changed(s, step=0),)
        def of_state(state):
            step, (rest,) = state
            return changed(rest, step=step)

        def to_state(s):
            return (s.mark << <digit>0) * 10 + s.step
        def of_state(state):
            return State(state % 10, state // 10 % 9973)

        def to_state(s):
            return f'{s.step},{s.mark}'
        def of_state(state):
            return State(*map(int, state.split(',')))

        def to_state(s):
            return frozenset({-1 - s.step, *(bit for bit in range(14) if s.mark >> bit & 1)})
        def of_state(state):
            return State(-1 - min(state), sum(1 << bit for bit in state if bit >= 0))

        def to_state(s):
            return (s.mark,) + (0,) * s.step
        def of_state(state):
            return State(len(state) - 1, state[0])

        def to_state(s):
            return bytes([s.step, *divmod(s.mark, 256)])
        def of_state(state):
            return State(state[0], state[1] * 256 + state[2])

        def to_state(s):
            return complex(s.step, s.mark)
        def of_state(state):
            return State(int(state.real), int(state.imag))

        def to_state(s):
            return s.mark + s.step / 16 if s.step else None
        def of_state(state):
            return State() if state is None else State(int(state * 16) % 16, int(state))
    """),
    paragraphs("moves", """
        yield Move(<action>, to_state(t), WORTH)

        yield <action>, to_state(t), WORTH

        if t.mark % 16 or <bool>:
            yield Move(<action>, to_state(t), WORTH)
    """),
    paragraphs("moves", "<moves_in_any_order>", weight=0.25),
    paragraphs("moves_in_any_order", """
        for $int in frozenset(sorted(<frozen>)[:2]) | {8}:
            yield Move($int, to_state(changed(t, mark=mix(t.mark, $int))), 10 + (t.mark + $int) % 97)

        for $int in s.hand if len(s.hand) in (1, 2, 3) else {0}:
            yield Move($int, to_state(changed(t, hand=t.hand - {$int})), 10 + (t.mark + $int) % 97)
    """),
    paragraphs("bound_method", """
        bound = None

        def bound(self, state):
            s = of_state(state)
            return <estimate s self>
    """),
    paragraphs("final_method", """
        pass

        def final_value(self, state):
            s = of_state(state)
            return <final s self>
    """),
]
# fmt: on


def _with_tuples(field: str) -> str:
    name, _, default = field.partition(" = ")
    return f"{name} = {default.replace('[', '(').replace(']', ')')}"


def _for_plain_states(entry: Table | Library) -> Table | Library | None:
    if isinstance(entry, Library):
        is_fields = entry.kind == "fields"
        return replace(entry, templates=tuple(map(_with_tuples, entry.templates))) if is_fields else entry
    kept = tuple(each for each in entry.productions if not _NEEDS_A_RECORD.search(each.template))
    return replace(entry, productions=kept) if kept and entry.kind not in _REPLACED_KINDS else None


def grammar_from(of_records: Grammar) -> Grammar:
    return [*filter(None, map(_for_plain_states, of_records)), *_FRAME]


def without_assignments(source: str) -> str:
    return re.sub(r"(?m)^( *)t\.(\w+) = (.*)$", r"\1t = changed(t, \2=\3)", source)
