"""Frozensets, dicts, counters and heaps.

Nothing here depends on the order of a set. A `frozen` holds ints and `cells` holds pairs. A `mapping` is a
local dict from ints to ints, a `tally` a Counter of ints, and a `pile` a tuple of ints of any length.
"""

from fuzz.grammar.notation import Grammar, library, lines, one_line_library, paragraphs, words

# fmt: off
PYTHON: Grammar = [
    one_line_library("definitions", """
        import bisect
        import heapq
        import itertools
        ODDS = frozenset({1, 3, 5, -<positive>})
        ODDS = frozenset({1, 3, 5000, 7<digit>})
        ROADS = {'ash': {'elm': <digit>, 'oak': 2}, 'elm': {}, 'oak': {'ash': 7}}
        NEAR = {0: {1, 2}, 1: set(), 2: {0, <digit>}}
        NEAR = {0: frozenset({1, 2}), 1: frozenset(), 2: frozenset({<digit>})}
        STOCK = Counter([1, 1, 2, <digit>])
        SPARSE = {10**6: 1, -5: 2, 3: <digit>, 2**40: 4, 0: 5}
        SPARSE = {0.5: 1, 2.0: 2, True: <digit>, 'a': 4, None: 5, (0, 1): 6}
        FALLBACK = defaultdict(int, {1: 5, 2: <digit>})
        FALLBACK = defaultdict(lambda: 7, {0: <digit>})
    """),
    library("definitions", """
        def set_digest(members):
            return sum(mix(member, member * member % 89) for member in members) + len(members)

        def set_digest(members):
            return digest(sorted(members))

        def pairs_digest(pairs):
            return digest(first * 17 + second for first, second in pairs)

        def flood(start, allowed):
            seen, waiting = {start}, [start]
            while waiting:
                row, column = waiting.pop()
                for cell in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
                    if cell in allowed and cell not in seen:
                        seen.add(cell)
                        waiting.append(cell)
            return frozenset(seen)
    """),
    lines("pile", """
        ()
        s.stacked
        tuple(<ints>)
        <pile> + (<int>,)
        (*<pile>, <small>)
        <pile>[1:]
        <pile>[:-1]
        <pile>[::-1]
        <pair> * (<int> % 3)
        s.towers[<int> % 3]
        tuple(sorted(<frozen>))
        <pile> if <bool> else <pair>
    """),
    lines("frozen", """
        frozenset([1])
        frozenset()
        ODDS
        s.hand
        s.hand
        frozenset(<ints>)
        frozenset(<set>)
        <frozen> <set_operator> <frozen>
        <frozen> <set_operator> {<small>}
        <frozen> <set_operator> <set>
        <frozen>.union(<ints>, <pair>)
        <frozen>.intersection(<ints>)
        <frozen>.difference(<ints>)
        <frozen>.symmetric_difference(<ints>)
        frozenset($int // 2 for $int in <frozen> if $int != <small>)
        frozenset().union(*[{$int, 1} for $int in <ints>])
        <frozen> if <bool> else <frozen>
    """),
    words("set_operator", "| & - ^"),
    lines("cells", """
        frozenset([(0, 1)])
        WALLS
        s.boxes
        s.boxes
        frozenset(<pairs>)
        <cells> <set_operator> {<pair>}
        <cells> <set_operator> <cells>
        frozenset(($int2, $int + 1) for $int, $int2 in <cells>)
        flood(<pair>, <cells>)
    """),
    lines("set", """
        set(<frozen>)
        set(NEAR[<int> % 3])
        <mapping>.keys() <set_operator> <set>
        set.union(<set>, <frozen>)
    """, weight=0.3),
    lines("mapping", """
        dict([(1, 2)])
        {<int>: <int>, <small>: <int>}
        {$int % 5: <int $int> for $int in <ints>}
        dict(<pairs>)
        dict(SQUARES)
        dict(<tally>)
        dict.fromkeys(<ints>, <int>)
        {**<mapping>, <small>: <int>}
        <mapping> | <mapping>
        <mapping>.copy()
        {$int2: $int for $int, $int2 in <mapping>.items()}
    """),
    lines("tally", """
        Counter([1])
        Counter(<ints>)
        Counter($int % 3 for $int in <seq>)
        Counter(<mapping>)
        STOCK.copy()
        <tally> <tally_operator> <tally>
    """),
    words("tally_operator", "+ - | &"),
    lines("int", """
        digest(<pile>)
        set_digest(<frozen>)
        max(<frozen>, default=<int>)
        sum(<set>)
        sum($int * $int2 for $int, $int2 in <cells>)
        len(<cells>)
        len({<frozen>, <frozen>, ODDS})
        len({<pile>, <pair>, <pile>})
        len({<int>, <float>, <bool>, <maybe>})
        <mapping>.get(<small>, <int>)
        <tally>[<small>] + <tally>.total()
        ROADS[('ash', 'elm', 'oak')[<int> % 3]].get(<string>, <int>)
        sum(ROADS.get(<string>, {}).values())
        set_digest(NEAR[<int> % 3])
        SPARSE.get(<int>, 9) + SPARSE.get(<float>, 0) * 10 + SPARSE.get(<pair>, 0) * 100
        STOCK[<small>]
        FALLBACK[<small>]
        bisect.bisect_left(sorted(<ints>), <small>)
        bisect.bisect_right(sorted(<ints>), <small>)
        bisect.bisect(<seq>, <small>, key=abs)
    """, weight=4),
    lines("bool", """
        <int> in <frozen>
        <float> in <frozen>
        <pair> in <cells>
        <frozen> <compare> <frozen>
        <frozen> <compare> <set>
        <cells> <compare> <cells>
        <frozen>.isdisjoint(<ints>)
        <frozen>.issubset(<ints>)
        <frozen>.issuperset(<pile>)
        not <frozen>
        any($int > <small> for $int in <frozen>)
        <pile> <compare> <pile>
        <small> in <mapping>
        <small> in <mapping>.values()
        <pair> in <mapping>.items()
        <mapping> == <mapping>
        <tally> == <tally>
        <tally> <= <tally>
    """, weight=3),
    lines("ints", """
        <pile>
        <mapping>
        <mapping>.values()
        reversed(<mapping>)
        <tally>.elements()
        heapq.nsmallest(<small>, <ints>)
        heapq.nlargest(2, <seq>, key=abs)
        itertools.islice(itertools.count(<small>, 2), <digit>)
        itertools.islice(<ints>, 1, None, <positive>)
        itertools.islice(itertools.cycle(<ints>), <digit>)
        itertools.takewhile(lambda $int: <bool $int>, <ints>)
        itertools.dropwhile(lambda $int: <bool $int>, <ints>)
        itertools.compress(<seq>, <seq>)
        itertools.repeat(<int>, <small>)
        itertools.starmap(operator.sub, <pairs>)
    """, weight=0.5),
    lines("pairs", """
        <mapping>.items()
        <tally>.most_common()
        <tally>.most_common(<small>)
        sorted(<cells>)
        itertools.zip_longest(<seq>, <pile>, fillvalue=<int>)
        itertools.combinations_with_replacement(<seq>[:3], 2)
        [($int, len(list($run))) for $int, $run in itertools.groupby(<seq>, key=lambda $int2: $int2 % 2)]
    """, weight=0.5),
    paragraphs("statement", """
        $frozen = <frozen>
        $frozen2 = $frozen
        $frozen <update_set> <set>

        $cells = <cells>

        $pile = <pile>

        $mapping = <mapping>
        $mapping[<small>] = <int>
        $int = $mapping.pop(<small>, -1) + $mapping.setdefault(<small>, <int>)

        $mapping = <mapping>
        $mapping2 = $mapping
        $mapping2.update(list(<pairs>))
        $mapping |= <mapping>

        $mapping = <mapping>
        for $int in list($mapping):
            if <bool $int>:
                del $mapping[$int]
        $mapping[<small>] = 1
        $pair = $mapping.popitem()

        $mapping = <mapping>
        for $int, $int2 in $mapping.items():
            $mapping[$int] = $int2 + $int

        $mapping = {}
        for $int in range(<int> % 40):
            $mapping[$int * <positive> % 23] = $int
            $mapping.pop($int * 5 % 23, None)

        $tally = <tally>
        $tally[<small>] += <small>
        $tally.subtract(list(<ints>))
        $tally.update(<pair>)
        del $tally[<small>]

        $tally = <tally>
        $tally <tally_operator>= <tally>

        $groups = defaultdict(list)
        for $int in <ints>:
            $groups[$int % 3].append($int)
        $int2 = len($groups[<small>]) + digest($int + digest($list) for $int, $list in $groups.items())

        $groups = defaultdict(set)
        for $int, $int2 in <pairs>:
            $groups[$int % 2, 'k'].add($int2)
        $int3 = digest(map(set_digest, $groups.values()))

        $groups = defaultdict(lambda: defaultdict(int))
        $groups[<string>][<pair>] += <int>
        $groups['ab'][0, 1] += 1
        $int = digest(digest($inner.values()) for $inner in $groups.values())

        $set = <set>
        $set2 = set()
        while $set:
            $set2.add($set.pop() * 2)

        $set = <set>
        $set2 = $set
        $set.difference_update(<pile>)
        $set2.symmetric_difference_update(<frozen>)
        $set.intersection_update(range(-5, 60))

        $heap = list(<ints>)
        heapq.heapify($heap)
        heapq.heappush($heap, <int>)
        $int = heapq.heappushpop($heap, <small>) * 3 + heapq.heapreplace($heap, <small>)
        $int2 = heapq.heappop($heap) + digest($heap)

        $heap, $best = [(0, 'ash')], {}
        while $heap:
            $int, $town = heapq.heappop($heap)
            if $town not in $best:
                $best[$town] = $int
                for $other, $int2 in ROADS[$town].items():
                    heapq.heappush($heap, ($int + $int2 + <int> % 3, $other))
        $int3 = digest($best.values())

        $list = sorted(<seq>)
        bisect.insort($list, <small>)
        bisect.insort_right($list, <small>)
        bisect.insort_left($list, <small>, <digit> % 2)
    """, weight=7),
    paragraphs("statement", """
        $mapping = <mapping>
        for $int in $mapping:
            if <bool $int>:
                $mapping[$int + 1] = 0

        $mapping = <mapping>
        for $int in $mapping.values():
            $mapping.pop(<small>, 0)

        $mapping = <mapping>
        $seen = $mapping.keys()
        $mapping[<small>] = 1
        $int = digest($seen)

        $set = <set>
        for $int in $set:
            $set.discard(<small>)

        $set = <set>
        $set <update_set> $set

        $mapping = <mapping>
        $mapping.update(($int + 1, 0) for $int in $mapping)

        $tally = <tally>
        $tally.subtract($tally)

        $groups = defaultdict(int, <mapping>)
        $int = sum($groups[$int2 + <digit> % 2] for $int2 in $groups)

        $groups = dict.fromkeys(<seq>, [])
        $groups[next(iter($groups))].append(<int>)
        $int = digest(map(len, $groups.values()))

        $list = <list>
        $groups = {1: $list, <small>: $list}
        $groups.setdefault(<small>, []).append(3)
        $groups.copy()[1].append(4)

        $list = <list>
        for $int, $int2 in itertools.zip_longest($list, <pair>, fillvalue=0):
            $list[-1] += 1
            t.mark = mix(t.mark, $int)

        $list = <list>
        for $int, $run in itertools.groupby($list):
            $list[-1] = <digit>
            t.mark = mix(t.mark, $int)
    """, weight=10, theme="aliasing"),
    lines("risky", """
        <mapping>[<small>]
        <mapping>.pop(<small>)
        <mapping>.popitem()[0]
        len({<set>: 1})
        len({<mapping>})
        (<set>.remove(<small>) or 0)
        (<frozen>.add(1) or 0)
        len(<frozen> | <list>)
        <frozen>[0]
        min(<frozen>)
        <pile>[<small>]
        heapq.heappop(list(<ints>))
        len(dict([<seq>]))
        ROADS[<string>]['oak']
    """, weight=0.5),
]
# fmt: on
