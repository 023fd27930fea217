"""An expression or more for each built-in that the compiler imitates.

`xs` and `ys` are lists of small ints, `fs` of floats, and `ms` of both.
`n` and `k` are small ints, `x` and `y` floats, and `s` and `t` strings.
`spy(items)` is a generator whose steps are counted, and `done(a, b)` gives `b`.
"""

PROBES = {
    "numbers": """
        abs(n), abs(x), abs(complex(n, k)) > 2, bool(n), bool(x), float(n), int(x), int(n > k)
        divmod(n, k)
        divmod(x, y)
        pow(n, abs(k))
        round(x), round(n), round(x, 1), round(n / 2), round(n / 8, 2)
        bin(n)[2:], n.bit_count(), n.bit_length(), bin(n).count('1'), bin(n).count('0')
        chr(n + 2), ord(s)
        isinstance(n > k, bool), isinstance(x, int | float), isinstance(n or None, str | tuple | None)
        isinstance(round(x), int), isinstance(n / 2, float), isinstance(math.floor(x), float)
        complex(n, x).conjugate(), complex(n, k) * 1j
        int(s)
        int(s, 2)
    """,
    "math": """
        math.ceil(x), math.floor(x), math.trunc(x), math.fabs(n), math.isfinite(x), math.isinf(x)
        math.isqrt(n), math.sqrt(n)
        math.gcd(n, k), math.lcm(n, k), math.gcd(n, k, 6), math.prod(xs), math.prod(fs, start=n)
        math.cos(x), math.sin(x), math.tan(x), math.exp(n)
        math.log(x), math.log2(x), math.log10(x), math.log(x, 3)
        math.pow(x, n)
        math.hypot(x, y)
        math.dist(xs, ys)
    """,
    "folds": """
        all(spy(xs)), any(spy(ys)), len(xs)
        sum(xs), sum(spy(xs), n), sum(fs), sum(fs, x), sum(v > 0 for v in xs)
        sum(ms)
        sum(fs, n)
        max(xs), min(spy(xs)), max(n, k), min(n, k, 0)
        max(enumerate(xs), key=second), min(enumerate(xs), key=second, default=(n, k))
        max(xs, key=abs, default=n), max(n, k, key=abs), min(n, k, key=abs)
        sorted(xs), sorted(spy(xs), key=abs), sorted(enumerate(xs), key=second, reverse=True)
        next(spy(xs)), next(iter(ys), n)
        functools.reduce(operator.sub, spy(xs))
        functools.reduce(lambda a, b: a * 2 + b, xs, n), functools.partial(max, n)(k)
    """,
    "iterators": """
        list(enumerate(spy(xs), n)), tuple(reversed(xs)), list(reversed(range(n, k)))
        list(range(n, 9, k))
        list(zip(xs, spy(ys))), list(zip(spy(xs), ys))
        list(zip(xs, ys, strict=True))
        next(filter(None, spy(xs)), n), list(filter(lambda v: v > n, xs))
        next(map(abs, spy(xs)), n), list(map(operator.mul, xs, ys))
        list(itertools.accumulate(spy(xs))), list(itertools.accumulate(xs, operator.mul, initial=n))
        next(itertools.chain(spy(xs), spy(ys)), n), list(itertools.chain.from_iterable([xs, ys]))
        list(itertools.pairwise(spy(xs)))
        list(itertools.islice(spy(xs), n))
        list(itertools.islice(itertools.count(n, k), 3))
        list(itertools.islice(spy(xs), abs(n), abs(k), 2))
        list(itertools.repeat(n, k))
    """,
    "selections": """
        [(key, list(group)) for key, group in itertools.groupby(xs, abs)]
        list(itertools.combinations(xs[:4], n)), list(itertools.combinations(spy(xs), 2))
        list(itertools.permutations(xs[:4], n)), list(itertools.permutations(xs[:3]))
        list(itertools.product(xs, spy(ys))), list(itertools.product(xs[:2], repeat=n % 4))
    """,
    "operators": """
        operator.add(n, x), operator.sub(n, k), operator.mul(xs, n), operator.neg(x), operator.not_(xs)
        operator.floordiv(n, k), operator.mod(n, k), operator.truediv(n, k)
        operator.pow(n, abs(k)), operator.and_(n, k), operator.or_(n, k), operator.xor(n, k)
        operator.lshift(n, k), operator.rshift(n, k)
        operator.eq(xs, ys), operator.ne(n, x), operator.lt(xs, ys), operator.le(s, t)
        operator.gt(n, x), operator.ge((n, x), (k, y)), operator.contains(xs, n)
        operator.getitem(xs, n), operator.itemgetter(0, k)(xs)
        operator.attrgetter('b')(Pair(n, k)), getattr(Pair(n, k), 'c', x), hasattr(Pair(n, k), 'a')
        dataclasses.replace(Pair(n, k), a=k).a, type(Pair(n, k)) is Pair, copy.copy(list(xs))
        functools.cache(lambda v: v + n)(k), functools.lru_cache(lambda v: v * n)(k)
    """,
    "heaps": """
        bisect.bisect_left(sorted(xs), n), bisect.bisect_right(sorted(xs), n, key=abs)
        bisect.bisect_left(xs, n, k)
        done(bisect.insort_left(a := list(xs), n, key=abs), a), done(bisect.insort_right(a, k, key=abs), a)
        done(heapq.heapify(a := list(xs)), a), done(heapq.heappush(a, n), a)
        heapq.heappop(a := list(xs)), heapq.heapreplace(a, n), a
    """,
    "lists": """
        done((a := list(xs)).append(n), a), done(a.insert(k, n), a), done(a.reverse(), a)
        list(xs).copy(), xs.count(n)
        (a := list(xs)).pop(), a.pop(n), a
        done((a := list(xs)).remove(n), a), done(a.clear(), a)
        xs.index(n), tuple(xs).index(n, k)
        done((a := list(xs)).extend(len(a) for _ in ys), a), done(a.sort(key=abs, reverse=n > 0), a)
        done((a := deque(xs)).rotate(n), list(a)), done(a.appendleft(k), a.popleft()), list(a)
        done((a := bytearray(2)).extend(len(a) for _ in xs), list(a))
        list(bytes(xs)), list(bytes(n))
    """,
    "sets": """
        set(xs) | set(ys), set(xs) & set(ys), frozenset(xs) - set(ys), frozenset(xs) ^ set(ys)
        set(xs).union(spy(ys)), set(xs).difference(spy(ys)), set(xs).symmetric_difference(spy(ys))
        set(xs).intersection(spy(ys))
        set(xs).isdisjoint(spy(ys))
        set(xs).issuperset(spy(ys))
        set(xs).issubset(spy(ys)), set(xs) < set(ys), set(xs) >= set(ys)
        done((a := set(xs)).difference_update(v for v in ys if v - 1 in a), a)
        done((a := set(xs)).update(v + 1 for v in ys if v in a), a)
        done((a := set(xs)).intersection_update(spy(ys)), a), done(a.symmetric_difference_update(ys), a)
        done((a := set(xs)).add(n), a.copy()), done(a.discard(k), a), done(a.remove(0), a), {n}.pop()
        sum(fs[at] for at in set(range(len(fs))))
    """,
    "dicts": """
        dict(zip(xs, ys)), dict.fromkeys(spy(xs), n), dict(enumerate(xs)) | dict(enumerate(ys))
        (a := dict(zip(xs, ys))).get(n, k), a.setdefault(k, n), [*a.keys()], [*a.items()]
        (a := dict(zip(xs, ys))).pop(n), a.popitem(), a
        done((a := dict(enumerate(xs))).update((v, len(a)) for v in ys), a)
        (a := defaultdict(int, {0: n}))[k], dict(a)
        Counter(spy(xs)).most_common(n), list(Counter(dict(zip(xs, ys))).elements()), Counter(xs).total()
        list(dict(zip(xs, ys)).values())
        dict(Counter(xs) + Counter(ys)), dict(Counter(xs) - Counter(ys)), Counter(xs) <= Counter(ys)
        dict(Counter(xs) | Counter(ys)), dict(Counter(xs) & Counter(ys))
        done((a := Counter(xs)).subtract(ys), dict(a)), done(a.update({n: k}), dict(a))
    """,
    "text": """
        s.find(t), s.rfind(t), s.count(t), s.find(t, n), s.count(t, n, k), t in s
        s.index(t)
        s.startswith(t), s.endswith(t), s.startswith(('a', t))
        s.split(), s.split(None, n)
        s.split(t), s.partition(t)
        s.strip(), s.lstrip(t), s.rstrip(t), s.strip(t)
        s.replace(t, 'x'), s.replace(t, '', n), t.join(s), s.translate(SWAP), s[n:k], s[::-1]
    """,
    "letters": """
        str(n), repr(n), format(n), str(n > k), str(abs(n > k)), str(round(n > k)), str(int(n > k))
        s.upper(), s.lower()
        s.isalpha(), s.isdigit(), s.isdecimal(), s.isnumeric()
        s.isupper(), s.islower(), s.zfill(n), s.ljust(n), s.rjust(n, '.')
    """,
}

HEAD = """
import bisect, copy, dataclasses, functools, heapq, itertools, math, operator
from collections import Counter, defaultdict, deque

SWAP = str.maketrans("ab", "ba")

@dataclasses.dataclass(frozen=True)
class Pair:
    a: int
    b: int

def second(pair): return pair[1]
def done(_, result): return result
"""

WRITER = """
def write{level}(out, value):
    if isinstance(value, str):
        out.append(-1.5)
        out.extend(float(ord(letter)) for letter in value)
    elif isinstance(value, complex):
        out.extend([value.real, value.imag])
    elif isinstance(value, (int, float)):
        out.append(float(value))
    elif isinstance(value, (set, frozenset)):
        out.extend([-2.5 - isinstance(value, set), *map(float, sorted(value))])
    else:
        out.append(-4.5 - isinstance(value, list) - 2 * isinstance(value, dict))
        for item in value.items() if isinstance(value, dict) else value:
            write{deeper}(out, item)
        out.append(-0.5)
"""
"""It spells a value out as floats, with the classes of its containers. There is one for each level."""
