"""The frame of a Python program whose state is an ordinary object, alone or inside a list, dict or record.

It has the fields of a record, and mutable ones of every kind. A child is a deep copy, or the state itself
with its changes undone after the `yield`.
"""

import re
from dataclasses import replace

from fuzz.grammar.notation import Grammar, Library, Table, one_line_library, paragraphs

_NEEDS_A_RECORD = re.compile(r"\bState\(|self\.initial|replace\([st]\b")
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
    paragraphs("mutable_program", """
        from copy import deepcopy as copied
        from statesearch import Move, Problem, Record
        <definitions>
        class Defaults:
            step: int = 0
            mark: int = <positive>00<digit>
            <fields>
        class State:
            <state_methods>
            def copy(self):
                return copied(self)
        def first_state():
            state = State()
            vars(state).update({name: copied(getattr(Defaults, name)) for name in Defaults.__annotations__})
            return state
        <holder>
        class Base(Problem):
            def scale(self, n):
                return n + 1
            def twice(self, n):
                return self.scale(self.scale(n))
        class Fuzzed(Base):
            sense = 'SENSE'
            <setting>
            def __init__(self):
                self.initial = held(first_state())
                <attributes>
            <methods>
            def transitions(self, state):
                s = inside(state)
                if s.step == DEPTH or s.mark % 29 == 3:
                    return
                <write_to_parent>
                for $int in range(BRANCHES):
                    t = s.copy()
                    t.step += 1
                    t.mark = mix(t.mark, $int)
                    <field_folds>
                    <block s t self $int>
                    <moves s t self $int>
            def is_goal(self, state):
                s = inside(state)
                return <goal s self>
            <bound_method>
            def index(self, state):
                return inside(state).mark % 251
    """),
    paragraphs("holder", """
        def held(s):
            return s
        inside = held

        def held(s):
            return [s.step, s]
        def inside(state):
            return state[1]

        def held(s):
            return {'step': s.step, 'rest': s}
        def inside(state):
            return state['rest']

        def held(s):
            return ({s.mark % 3: s}, s.step)
        def inside(state):
            (s,) = state[0].values()
            return s
    """),
    paragraphs("write_to_parent", """
        pass

        s.mark = s.mark + 29
    """),
    paragraphs("moves", """
        yield Move(<action>, held(t), WORTH)

        if t.mark % 16 or <bool>:
            yield <action>, held(t), WORTH

        yield Move(<action>, held(t), WORTH)
        t.mark += 1

        s.mark, s.step, $before = t.mark, t.step, s.mark
        yield Move(<action>, held(s), WORTH)
        s.mark, s.step = $before, s.step - 1
    """),
    paragraphs("bound_method", """
        bound = None

        def bound(self, state):
            s = inside(state)
            s.mark += 29 * 7
            return <estimate s self>
    """),
    one_line_library("fields", """
        stock: dict = {'ab': <digit>, '#': 1}
        stock: dict = {}
        kit: dict = {'fuel': <digit>, 'at': (0, 1), 'bag': [1], 'lit': False, 'share': 0.5}
        seen: set = set()
        seen: set = {1, <digit>}
        line: deque = deque([1, <digit>])
        counts: Counter = Counter('aab')
        groups: dict = defaultdict(list, {1: [<digit>]})
        pet: object = Animal(<digit>)
        pet: object = None
        herd: list = [Animal(1), None, Bird(<digit>)]
        parcel: object = Parcel(<digit>)
        tokens: list = [Token(1), Token(<digit>)]
        raw: bytearray = bytearray(b'ab')
        nested: object = Outer(Inner(1, [<digit>]), [Inner(2, [0])])
    """),
    one_line_library("field_folds", """
        t.mark = mix(t.mark, sum(string_digest(key) * count for key, count in s.stock.items()))
        t.mark = mix(t.mark, s.kit['fuel'] + digest(s.kit['at']) + digest(s.kit['bag']) + s.kit['lit'])
        t.mark = mix(t.mark, set_digest(s.seen))
        t.mark = mix(t.mark, digest(s.line))
        t.mark = mix(t.mark, s.counts['a'] + 7 * s.counts['b'] + 49 * s.counts.total())
        t.mark = mix(t.mark, sum(key * digest(group) for key, group in s.groups.items()))
        t.mark = mix(t.mark, animal_digest(s.pet))
        t.mark = mix(t.mark, digest(map(animal_digest, s.herd)))
        t.mark = mix(t.mark, s.parcel.weight + digest(s.parcel.stamps))
        t.mark = mix(t.mark, digest(token.rank for token in s.tokens))
        t.mark = mix(t.mark, digest(s.raw))
        t.mark = mix(t.mark, digest(i.size + sum(i.cells) for i in [s.nested.one, *s.nested.more]))
    """, name_pattern=r"\bs\.(\w+)"),
    paragraphs("statement", """
        t.stock[<string>[:3]] = <small>

        t.stock['ab'] = t.stock.pop('#', <small>)

        t.kit['fuel'] = <int> % 50

        t.kit['bag'].append(<small>)

        t.kit = {**t.kit, 'at': <pair>, 'lit': <bool>}

        t.kit = dict(t.kit, share=t.kit['share'] / 2)

        t.seen.add(<int> % 12)

        t.seen ^= {<small>, t.mark % 700}

        t.line.append(<small>)

        t.line.rotate(<small>)

        t.counts[<char>] += 1

        t.counts -= Counter(<string>)

        t.groups[<small>].append(<small>)

        t.pet = <animal>

        t.herd[<int> % 3] = <animal> if <bool> else None

        t.herd.reverse()

        for $creature in t.herd:
            if $creature:
                $creature.grow(<small>)

        t.parcel.stamps.append(<small>)

        t.parcel = <parcel>

        t.tokens = sorted([*t.tokens[1:], Token(<small>)])

        t.raw[<int> % 2] = <int> % 256

        t.nested = t.nested.copy()
        t.nested.one.size += <small>
        t.nested.one.cells.append(<small>)

        t.nested = t.nested.copy()
        t.nested.more.append(t.nested.one)
        t.nested.one.size = <small>
    """, weight=25),
]
# fmt: on


def _for_mutable_states(entry: Table | Library) -> Table | Library | None:
    if isinstance(entry, Library):
        return replace(entry, templates=tuple(t for t in entry.templates if not _NEEDS_A_RECORD.search(t)))
    kept = tuple(each for each in entry.productions if not _NEEDS_A_RECORD.search(each.template))
    return replace(entry, productions=kept) if kept and entry.kind not in _REPLACED_KINDS else None


def grammar_from(of_records: Grammar) -> Grammar:
    return [*filter(None, map(_for_mutable_states, of_records)), *_FRAME]
