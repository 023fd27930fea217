"""Expressions, by the kind of their value.

A `list` is a local one, which may change its length. A `row` may be changed in place, and a `seq` only read.
All three hold ints and are never empty. `ints` is anything to loop over once, and may be empty. A `counter`
is an int that may be assigned to.
"""

from fuzz.grammar.notation import Grammar, lines, words

# fmt: off
SHARED: Grammar = [
    words("digit", "0 1 2 3 4 5 6 7 8 9"),
    words("positive", "1 2 3 4 5 7 8"),
    words("compare", "== != < <= > >="),
    words("int", "0 1 2 3 -1 -2 -7 10 64 127 -128 255 1000", weight=2),
    lines("int", """
        s.FIELD1
        s.FIELD2
        s.step
        s.mark % 19 - 9
        s.mark % 5
        <counter>
        <small>
    """, weight=5),
    lines("small", """
        <digit>
        <int> % 4
        <int> % 7
        <int> % 9 - 4
        s.mark % 7 - 3
    """),
    lines("divisor", """
        <positive>
        -<positive>
        <int> or 3
        <int> % 5 + 1
        -1 - <int> % 4
    """),
    words("counter", "t.FIELD1 t.FIELD2"),
    lines("int", """
        <int> + <int>
        <int> - <int>
        <int> * <small>
        <int> // <divisor>
        <int> % <divisor>
        <small> ** (<int> % 4)
        -<int>
        +<int>
        ~<int>
        <int> & <int>
        <int> | <int>
        <int> ^ <int>
        <int> << <int> % 9
        <int> >> <int> % 70
        <int> if <bool> else <int>
        <int> and <int>
        <int> or <int>
        <bool> + <int>
        abs(<int>)
        min(<int>, <int>)
        max(<int>, <int>, <int>)
    """, weight=10),
    lines("int", """
        pow(<small>, <digit>)
        (<int>).bit_count()
        (<int>).bit_length()
        gcd(<int>, <int>)
        isqrt(abs(<int>))
        int(<float>)
        round(<float>)
        floor(<float>)
        ceil(<float>)
        int(<bool>)
        ord(<char>)
        <maybe> or <int>
        <pair>[<int> % 2]
        <pair>[0]
        len(<seq>)
        <seq>[0]
        <seq>[-1]
        pick(<seq>, <int>)
        s.slots[<int> % 4]
        s.slots[<int> % 8 - 4]
        s.rows[<int> % 2][<int> % 3]
        <seq>.count(<int>)
        (list(<seq>) + [3]).index(3)
        digest(<ints>)
        sum(<ints>)
        min(<seq>)
        max(<seq>)
        max(<ints>, default=<int>)
        min(<seq>, key=lambda $int: <int $int>)
        max(<seq>, key=abs)
        next(($int for $int in <ints> if <bool $int>), <int>)
        sum($int * 3 - $int2 for $int, $int2 in <pairs>)
        TABLE[<int> % 2][<int> % 3]
        sum(RAGGED[<int> % 3])
        SQUARES[<int> % 4]
        SQUARES.get(<int>, <int>)
        len(SQUARES)
    """, weight=11),
    words("bool", "False True s.flag"),
    lines("bool", """
        <int> <compare> <int>
        <int> % 2 == 0
        <int> <compare> <int> <compare> <int>
        not <bool>
        <bool> and <bool>
        <bool> or <bool>
    """, weight=6),
    lines("bool", """
        <bool> ^ <bool>
        <bool> & <bool> | <bool>
        not <int>
        bool(<int>)
        bool(<float>)
        not list(<ints>)
        <float> <compare> <float>
        <int> <compare> <float>
        <char> <compare> <char>
        <pair> <compare> <pair>
        <row> <compare> <row>
        <seq> == <seq>
        <int> in <seq>
        <int> not in <seq>
        <int> in {1, 2, <digit>}
        <int> in range(<small>, <digit>, <divisor>)
        <int> in SQUARES
        <pair> in STEPS
        <char> in 'ab#'
        <maybe> is None
        <maybe> is not None
        <maybe> == <int>
        any(<bool $int> for $int in <ints>)
        all(<bool $int> for $int in <ints>)
        all(<ints>)
    """, weight=6),
    words("float", "0.5 -1.5 2.0 0.1 -0.0 2.5 1e-3 s.ratio"),
    lines("float", """
        s.mark % 13 / 4
        <int> / <divisor>
        <float> + <float>
        <float> - <int>
        <float> * <float>
        <float> / <divisor>
        <float> // <divisor>
        <float> % <divisor>
        <int> % -1.5
        <int> // 2.5
        <float> ** 2
        abs(<float>) ** 0.5
        -<float>
        float(<int>)
        sqrt(abs(<int>))
        hypot(<float>, <int>)
        min(<float>, <float>)
        max(<float>, <int>)
        min(inf, <float>)
        <float> if <bool> else <int>
        sum(<float $int> for $int in <ints>)
        WEIGHTS[<int> % 3]
    """, weight=4),
    words("char", "'a' 'B' '#' '7' s.letter"),
    lines("char", """
        'aB#7z'[<int> % 5]
        <char> if <bool> else <char>
        max(<char>, <char>)
        s.letters[<int> % 3]
    """),
    lines("maybe", """
        None
        s.last
        <int> if <bool> else None
        SQUARES.get(<int>)
        min(<ints>, default=None)
    """),
    lines("pair", """
        (0, 1)
        s.pair
        (<int>, <int>)
        divmod(<int>, <divisor>)
        STEPS[<int> % 4]
        <pair>[::-1]
        max(<pair>, <pair>)
        <pair> if <bool> else <pair>
        min(<pairs>, default=(1, 2))
    """),
    lines("list", """
        [1, 2]
        [<digit>, s.mark % 7, <digit>]
        [<int>, <int>, <int>]
        [<int>] * <positive>
        [<int $int> for $int in <seq>]
        [$int for $int in <ints> if <bool $int>] + [<int>]
        [<int $int $int2> for $int in <pair> for $int2 in <seq $int>]
        list(<seq>)
        <row>.copy()
        <row>[:]
        <row>[::-1]
        <row> + <row>
        <list> if <bool> else <list>
        sorted(<seq>)
        sorted(<seq>, key=lambda $int: <int $int>, reverse=<bool>)
    """),
    lines("row", "<list>"),
    lines("rows", """
        [[1, 2], [3, 4]]
        [<list>, <list>]
        [<list>] * 2
        [[<int $int $int2> for $int in range(3)] for $int2 in range(2)]
        [list($seq) for $seq in s.rows]
    """),
    lines("seq", """
        (1, 2)
        <row>
        s.slots
        s.slots
        s.rows[<int> % 2]
        TABLE[<int> % 2]
        <pair>
        (<int>, <int>, <int>)
        tuple(<seq>)
        <seq>[:<positive>]
    """),
    lines("ints", "<seq>", weight=0.6),
    lines("ints", """
        range(<small>)
        range(<small>, <small>)
        range(<small>, <small>, <divisor>)
        <seq>[<small>:<small>]
        <seq>[<small>::<divisor>]
        RAGGED[<int> % 3]
        [<int $int> for $int in <ints> if <bool $int>]
        [$int for $int in reversed(<seq>)]
        [$int - $int2 for $int, $int2 in <pairs>]
        sorted(<ints>)
        list(SQUARES.values())
        list(SQUARES.keys())
    """),
    lines("pairs", """
        STEPS
        enumerate(<ints>)
        enumerate(<seq>, start=<small>)
        zip(<seq>, <seq>)
        zip(<ints>, reversed(<seq>))
        SQUARES.items()
        [(<int $int>, $int) for $int in <ints>]
        sorted(($int % 3, -$int) for $int in <seq>)
    """),
]

PYTHON: Grammar = [
    lines("int", """
        pow(<int>, <digit>, <divisor>)
        math.lcm(<small>, <int>)
        math.factorial(<int> % 8)
        math.prod($int % 3 + 1 for $int in <pair>)
        reduce(lambda $int, $int2: <int $int $int2> % 99, <ints>, <int>)
        reduce(<operator>, <pair>)
        <operator>(<small>, <int>)
        operator.itemgetter(1)(<pair>)
        operator.attrgetter('x')(<point>)
        operator.getitem(<pair>, <int> % 2)
        operator.<dividing>(<int>, <divisor>)
        operator.<shifting>(<small>, <digit>)
        math.trunc(<float>)
        next(iter(<seq>))
        sum(<ints>, <int>)
        len(<set>)
        min(<set>, default=-1)
        max(<set> | {0})
        bin(<int>).count('1')
        int('0123'[<int> % 4])
        'aB#7z'.count(<char>)
        BYTES[<int> % 4]
        {1: 5, 2: <digit>}.get(<int>, 0)
        <func>(<int>)
        (lambda $int, $int2=<int>: <int $int $int2>)(<int>)
        clamp(<int>, high=<int>)
        clamp(*<pair>)
        spread(<int>, *<pair>, scale=<small>)
        triangle(<small>)
        passed_on(<int>, high=<int>)
    """, weight=6),
    words("dividing", "floordiv mod"),
    words("shifting", "lshift rshift"),
    words("relating", "eq ne lt le gt ge"),
    words("of_an_angle", "cos sin tan exp fabs"),
    words("logarithm", "log2 log10"),
    words("operator", "operator.add operator.sub operator.mul operator.and_ operator.or_ operator.xor"),
    lines("func", """
        abs
        triangle
        clamp
        lambda $int: <int $int>
        self.scale
        self.twice
    """),
    lines("bool", """
        isinstance(<int>, int)
        isinstance(<maybe>, int)
        isinstance(<seq>, tuple)
        isinstance(<maybe>, str | float | None)
        isinstance(<seq>, int | tuple)
        math.isclose(<float>, <float>, abs_tol=0.5)
        math.isfinite(<float>)
        math.isinf(<float>)
        operator.<relating>(<int>, <small>)
        operator.contains(<seq>, <small>)
        operator.not_(<int>)
        <int> in <set>
        <set> <compare> <set>
        bool(<set>)
        <pair> in WALLS
        <int> in PRIMES
        <int> in <ints>
        <letter>.isupper()
        <letter>.islower()
        <letter>.isalpha()
        <letter>.isdigit()
        ''.join([<char>, <char>]) == 'a#'
        s == s.copy()
        t == self.initial
        s != t
    """, weight=4),
    lines("float", """
        math.dist(<pair>, <pair>)
        math.hypot(<int>, <float>, <float>)
        math.<of_an_angle>(<small> / 4)
        math.<logarithm>(abs(<int>) + 1)
        operator.truediv(<small>, <divisor>)
        pow(<float>, 3)
        max(float('-inf'), <float>)
        divmod(<float>, <divisor>)[<int> % 2]
    """, weight=0.6),
    lines("char", """
        chr(97 + <int> % 26)
        <letter>.upper()
        <letter>.lower()
        MAP[<int> % 2][<int> % 2]
    """),
    lines("letter", """
        s.letter
        'aB#7z'[<int> % 5]
        chr(48 + <int> % 75)
    """),
    lines("list", """
        [*<ints>, <int>]
        list(map(<func>, <seq>))
        list(accumulate(<seq>))
        list(deque(<seq>))
    """, weight=0.25),
    lines("row", """
        t.slots
        t.rows[<int> % 2]
    """, weight=0.6),
    lines("seq", "(*<pair>, <int>)", weight=0.05),
    lines("ints", """
        (<int $int> for $int in <ints>)
        reversed(<seq>)
        iter(<seq>)
        map(<func>, <ints>)
        map(<operator>, <pair>, <seq>)
        filter(None, <ints>)
        filter(lambda $int: <bool $int>, <ints>)
        sorted(<set>)
        chain(<ints>, <ints>)
        chain.from_iterable(s.rows)
        accumulate(<ints>, max, initial=<int>)
        around(<int>)
        SQUARES
        SQUARES.values()
        PRIMES
        BYTES
    """),
    lines("pairs", """
        pairwise(<ints>)
        product(<pair>, <ints>)
        product(<pair>, repeat=2)
        combinations(<seq>[:4], 2)
        permutations(<seq>[:3], 2)
        zip(*s.rows)
        zip(<pair>, <pair>, strict=True)
    """, weight=0.7),
    lines("set", """
        set([1])
        {<digit>, s.mark % 5}
        {<int>, <int>}
        set(<ints>)
        {<int $int> for $int in <ints>}
        <set> | <set>
        <set> & <set>
        <set> - <set>
        <set> ^ <set>
        <set>.copy()
        <set>.union(<seq>)
    """),
]
# fmt: on
