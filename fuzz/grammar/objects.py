"""Ordinary classes, copies, and globals as scratch space."""

from fuzz.grammar.notation import Grammar, library, lines, one_line_library, paragraphs

# fmt: off
PYTHON: Grammar = [
    one_line_library("definitions", """
        import copy
        import dataclasses
        from types import SimpleNamespace
        MARKS = [[0] * 3 for _ in range(2)]
        LEVELS = [0] * 5
        PENDING = []
        TRAIL = set()
        latest = 0
    """),
    library("definitions", """
        class Animal:
            legs = 4
            def __init__(self, size, tricks=None):
                self.size = size
                self.tricks = tricks or []
            def grow(self, by):
                self.size = (self.size + by) % 100
                return self
            @property
            def worth(self):
                return self.size * self.legs
            @worth.setter
            def worth(self, value):
                self.size = value % 9

        class Animal:
            __slots__ = ('size', 'tricks')
            legs = 3
            def __init__(self, size, tricks=()):
                self.size, self.tricks = size, list(tricks)
            def grow(self, by):
                self.tricks = [*self.tricks[-2:], by]
                return self
            worth = property(lambda self: self.size, lambda self, value: setattr(self, 'size', value % 7))

        class Bird(Animal):
            legs = 2
            def __init__(self, size):
                super().__init__(size + 1, [size])
                self.wings = size % 2 == 0
            def grow(self, by):
                self.wings = not self.wings
                return super().grow(2 * by)

        def animal_digest(animal):
            if animal is None:
                return 0
            return animal.worth + digest(animal.tricks) + (isinstance(animal, Bird) and animal.wings)

        @dataclasses.dataclass
        class Parcel:
            weight: int
            stamps: list = dataclasses.field(default_factory=list)

        @dataclasses.dataclass(order=True)
        class Parcel:
            weight: int
            stamps: list = dataclasses.field(default_factory=lambda: [1])
            def __post_init__(self):
                self.weight = abs(self.weight)

        class Token:
            def __init__(self, rank):
                self.rank = rank
            def __eq__(self, other):
                if not isinstance(other, Token):
                    return NotImplemented
                return self.rank == other.rank
            def __hash__(self):
                return hash(self.rank)
            def __lt__(self, other):
                return self.rank < other.rank

        class Shelf:
            def __init__(self, *things):
                self.things = list(things)
            def __len__(self):
                return len(self.things)
            def __iter__(self):
                yield from self.things
            def __getitem__(self, at):
                return self.things[at]
            def __setitem__(self, at, thing):
                self.things[at] = thing
            def __iadd__(self, thing):
                self.things.append(thing)
                return self

        class Inner(Record):
            size: int
            cells: list

        class Outer(Record):
            one: Inner
            more: list

        class Town:
            def __init__(self, number):
                self.number, self.roads = number, []
            def toll(self):
                return self.number % 5 + len(self.roads)

        def built_towns():
            towns = [Town(number) for number in range(<positive>3)]
            for town in towns:
                town.roads += [(towns[town.number * k % 13], k) for k in range(1, 2 + town.number % 3)]
            return towns

        TOWNS = built_towns()

        TOLLS = {town: town.number ** 2 for town in TOWNS}

        def note_latest(number):
            global latest
            latest = number % 50

        def twice_latest():
            return 2 * latest
    """),
    lines("animal", """
        Animal(<small>)
        Animal(<small>, [<small>])
        Bird(<small>)
        Bird(<small>).grow(<small>)
        copy.deepcopy(<animal>)
        Animal(1) if <bool> else Bird(2)
    """),
    lines("parcel", """
        Parcel(<small>)
        Parcel(<small>, [<small>])
        Parcel(stamps=[], weight=<small>)
        dataclasses.replace(Parcel(1), weight=<small>)
    """),
    lines("int", """
        animal_digest(<animal>)
        <animal>.legs
        <parcel>.weight
        (<parcel> == <parcel>) + 1
        (Token(<small>) in [Token(1), Token(<small>), 3]) + (Token(1) != <small>)
        len({Token(<small>), Token(<small>), Token(2)})
        max(Token(<small>), Token(<small>)).rank
        digest(Shelf(<int>, <small>)) + bool(Shelf(*<pile>[:1]))
        digest(copy.deepcopy(TABLE)[<int> % 2])
        hasattr(<animal>, 'wings') + 1
        TOWNS[<int> % 13].toll()
        sum(TOLLS[town] * length for town, length in TOWNS[<int> % 13].roads)
        (TOWNS[<int> % 13].roads[0][0] is TOWNS[<small> % 13]) + 1
    """, weight=2),
    paragraphs("statement", """
        $one = <animal>
        $other = $one if <bool> else copy.copy($one)
        $other.grow(<small>).tricks.append(<small>)
        $other.worth += <small>
        $int = animal_digest($one) + 3 * ($one is $other) + 5 * ($one == $other)

        $one = <animal>
        $many = copy.deepcopy([$one, <animal>, {'same': $one}, ($one, 1)])
        $many[0].grow(<small>)
        $int = digest(map(animal_digest, [$one, $many[1], $many[2]['same'], $many[3][0]]))

        $list = <list>
        $rows = copy.deepcopy([$list, $list if <bool> else [<int>]])
        $rows[0][0] += 1

        $many = {<small>: {<small>}, 9: set()}
        $other = copy.deepcopy($many)
        $other[9].add(<small>)
        $int = len($many[9]) + 2 * len($other[9]) + 4 * len($other)

        $one = Shelf(<small>, <small>)
        $one[1] = <int>
        $one += <small>
        $int = digest($one) + $one[-1]

        $one = SimpleNamespace(size=<small>)
        if <bool>:
            $one.more = <small>
        $int = getattr($one, 'more', -1) + $one.size

        $one, $other = <animal>, <animal>
        $int = {$one: 1, $other: 2}[$one] + [$other, $one].index($one)

        $rows = [<list>, <list>]
        $int = sum(a is not b for a in $rows for b in $rows)
    """, weight=5),
    paragraphs("statement", """
        note_latest(<int>)
        $int = twice_latest()

        self.spare_list = [<int>, <small>]
        self.spare_list[0] += 1
        $int = digest(self.spare_list)

        for $at in range(6):
            MARKS[$at // 3][$at % 3] = $at
        MARKS[1][<int> % 3] += <small>
        $int = digest(MARKS[0] + MARKS[1])

        $at = <int> % 5
        LEVELS[$at] += 1
        $int = digest(LEVELS)
        LEVELS[$at] -= 1

        PENDING.clear()
        PENDING.extend(<pile>)
        $int = digest(PENDING)

        TRAIL.clear()
        TRAIL.add(<small>)
        $int = set_digest(TRAIL)
    """, weight=12, theme="scratch"),
]
# fmt: on
