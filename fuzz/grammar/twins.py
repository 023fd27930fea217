"""Values that are equal and yet of different classes, and built-ins that differ only in ties or laziness."""

from fuzz.grammar.notation import Grammar, library, lines, one_line_library, paragraphs

# fmt: off
PYTHON: Grammar = [
    library("definitions", """
        class Pawn(NamedTuple):
            file: int
            rank: int

        class Queen(NamedTuple):
            file: int
            rank: int

        class ByFile(NamedTuple):
            file: int
            rank: int
            def __lt__(self, other): return self.file < other.file

        class Metal(enum.IntEnum):
            TIN = 1

        class Wood(enum.IntEnum):
            WALNUT = 1

        class Tone(str, enum.Enum):
            LOW = 'low'

        @lru_cache(maxsize=None, typed=True)
        def name_length(member):
            return len(member.name)

        class Stock(dict):
            def copy(self): return {key: count for key, count in self.items() if count}

        class Stock(dict):
            def __or__(self, other): return {0: 9, 1: 9}

        class Stock(Counter):
            pass

        class Stock(OrderedDict):
            pass

        SHELF = Stock({0: 0, 1: 2})

        LEDGERS = [Counter({1: 2}), {1: 5}]

        LEDGERS = [OrderedDict({0: 1, 1: 2}), OrderedDict({1: 2, 0: 1})]

        TENTHS = [0.1, 0.2, 0.3, 0.7, 0.6, 0.4, 1e-3, 0.9, 1.1]

        TENTHS = [0.1, 3, 0.3, 1, 0.6, 10**15, 1e-3, 0.9, 2]

        TENTHS = __import__("numpy").array([0.1, 0.2, 0.3, 0.7, 0.6, 0.4, 1e-3, 0.9, 1.1])

        def rung7(a, b):
            return a // b if a % 3 else b > 2

        def rung7(a, b):
            return sum(range(a % 4)) + b / 2

        def rung6(a, b):
            return rung7(a, b + 1) + rung7(a > 1, 2)

        def rung5(a, b):
            return int(rung6(a + 5, b)) - int(rung6(b, a)) % 7

        def rung4(a, b):
            return int(rung5(a + 4, b)) - int(rung5(b, a)) % 7

        def rung3(a, b):
            return int(rung4(a + 3, b)) - int(rung4(b, a)) % 7

        def rung2(a, b):
            return int(rung3(a + 2, b)) - int(rung3(b, a)) % 7

        def rung1(a, b):
            return int(rung2(a + 1, b)) - int(rung2(b, a)) % 7

        def rung0(a, b):
            return int(rung1(a + 0, b)) - int(rung1(b, a)) % 7

        def last_bits(number):
            return int(number * 2**50) % 997 if number < 8 else int(number * 8) % 997
    """),
    one_line_library("fields", """
        army: frozenset = frozenset({Pawn(0, 0), Pawn(1, 1)})
        ones: frozenset = frozenset({Metal.TIN})
        ones: frozenset = frozenset({True, False})
        tone: str = 'low'
    """),
    lines("twin", """
        rung0(t.mark % 5, 2) % 97
        len(SHELF.copy())
        (SHELF | {1: <small>})[1]
        LEDGERS[t.mark % 2] == LEDGERS[0]
        name_length(Metal.TIN) * 10 + name_length(Wood.WALNUT)
        heapq.nsmallest(3, [ByFile($int * t.mark % 3, -$int) for $int in range(9)])[0].rank
        heapq.nlargest(2, [ByFile($int * t.mark % 3, $int) for $int in range(9)])[0].rank
        len(str(Counter({1: <bool>})[1]))
        last_bits(sum(TENTHS[$int] for $int in range(t.mark % 9)))
        last_bits(sum(TENTHS[$int] for $int in {8, t.mark % 7, 2, t.mark % 5, 0}))
        last_bits(sum([TENTHS[$int] for $int in {7, t.mark % 8, 1, t.mark % 3}]))
    """),
    paragraphs("statement", "$int = <twin>", weight=5, theme="twins"),
    paragraphs("statement", """
        $int = sum(isinstance($piece, Queen) for $piece in s.army)
        t.army = frozenset({Queen(1, 1)}) if t.mark % 2 else t.army

        $int = sum(isinstance($piece, Queen) for $piece in s.army)
        t.army = t.army - {Pawn(0, 0)} | {Queen(0, 0)}

        $int = sum(isinstance($piece, Queen) for $piece in s.army & {Queen(0, 0)})

        $int = sum(len(str($one)) + isinstance($one, Metal) for $one in s.ones)
        t.ones = frozenset({Wood.WALNUT}) if t.mark % 2 else frozenset({1})

        $int = len(str(s.tone)) + isinstance(s.tone, enum.Enum)
        t.tone = Tone.LOW

        $shelf = SHELF.copy()
        $shelf.update({1: 1})
        $int = $shelf[1]

        $shelf = LEDGERS[t.mark % 2].copy()
        $shelf.update({1: 1})
        $int = $shelf[1]

        $kept = set(range(t.mark % 9))
        $kept.difference_update($each for $each in range(1, 8) if $each - 1 in $kept)
        $int = len($kept)

        $kept = bytearray([1, 2])
        $kept.extend(len($kept) for _ in range(t.mark % 4))
        $int = $kept[-1]

        $log = []
        $int = {1, 2}.isdisjoint($log.append(0) or $each for $each in range(t.mark % 5)) + 2 * len($log)
    """, weight=5, theme="twins"),
]
# fmt: on
