"""Exceptions that are caught, and what the compiler leaves to Python: calls, lookups and whole states."""

from fuzz.grammar.notation import Grammar, library, lines, one_line_library, paragraphs, words

# fmt: off
PYTHON: Grammar = [
    one_line_library("definitions", """
        import contextlib
        import functools
        import hashlib
        import queue
        import re
        import statistics
        import textwrap
        from collections import OrderedDict
        from fractions import Fraction
    """),
    library("definitions", """
        class Illegal(ValueError):
            pass

        def vetted(number):
            if number % 3 == 0:
                raise Illegal(f'{number} is not allowed')
            return number

        def vetted_items(numbers):
            for number in numbers:
                try:
                    yield 12 // vetted(number)
                except ZeroDivisionError:
                    yield -1

        class Sparse(dict):
            def __missing__(self, key):
                return [key, 0]

        PLACES = Sparse({1: [<digit>], 3: [], 4: [1, 2, <digit>]})

        RANKED = OrderedDict(ab=1, a=(2, 3), oak=None)

        def guarded_sum(numbers):
            with contextlib.nullcontext(1) as start:
                return sum(numbers, start), [start]

        def guarded_append(numbers, number):
            with contextlib.nullcontext():
                numbers.append(number)
    """),
    words("caught", "IndexError KeyError LookupError ValueError ZeroDivisionError TypeError AttributeError"),
    lines("failing", """
        <risky>
        <risky>
        <risky>
        vetted(<int>)
        digest(vetted_items(<pile>))
        int(<string>)
        next(number for number in <pile> if number > 3)
        Fraction(1, <small>).denominator
        re.match('a+', <string>).end()
        statistics.median_low(<pile>)
    """),
    paragraphs("statement", """
        try:
            $int = <failing>
        except <caught>:
            $int = -1
        except (IndexError, StopIteration):
            $int = -2
        except Exception:
            $int = -3

        $list = [<int>]
        try:
            $list.append(<failing>)
            <block>
        except (LookupError, ValueError):
            $list[0] += 1
        except Exception as $error:
            $list[0] += 2
        else:
            $list.append(7)
        finally:
            $list.append(8)

        $counter = 0
        for $int in <pile>:
            try:
                try:
                    $counter += <failing $int>
                except <caught>:
                    continue
                $counter += 1
            except Exception:
                break

        $counter = 0
        try:
            for $int in vetted_items(<pile>):
                $counter += 10 // $int
        except Illegal:
            $counter += 100
        except ZeroDivisionError:
            $counter += 1000

        $list = [<int>]
        with contextlib.suppress(Exception):
            $list.append(<failing>)
    """, weight=14, theme="exceptions"),
    lines("int", """
        int(hashlib.md5(<string>.encode()).hexdigest()[:4], 16)
        len(re.findall('[ab]', <string>))
        string_digest(re.sub('a', 'é', <string>))
        sum(found.start() for found in re.finditer('a', <string>))
        digest(PLACES[<small>])
        (<string> in RANKED) + len(str(RANKED.get(<string>)))
        (Fraction(<small>, 6) + 1).denominator
        guarded_sum(<pile>)[0]
        string_digest(f'{<int> / 7:.2f}')
        string_digest(<string>.title().center(7, '*'))
        digest(map(len, textwrap.wrap(<string>, 2)))
        digest(sorted(<pile>, key=functools.cmp_to_key(lambda a, b: b % 3 - a % 3)))
        string_digest(repr((<pile>, [<bool>, None], {<char>: <small>}, <colour>.name)))
        len(str(vars(<animal>)))
    """, weight=12, theme="calls"),
    paragraphs("statement", """
        $found = re.search('(a+)(b?)', <string>)
        $int = len($found.group(1)) + 2 * len($found[2]) if $found else -1

        $table = OrderedDict.fromkeys(<pile>, 0)
        $table[<small>] = <int>
        $table.move_to_end(next(iter($table)))
        $int = digest($table) + digest($table.values())

        $list = <list>
        guarded_append($list, <small>)

        $int, $list = guarded_sum(<list>)
        $list.append(<small>)

        $counter = <small>
        if <bool>:
            with contextlib.nullcontext():
                $counter += 1

        $numpy_row = __import__('numpy').zeros(3, int)
        $numpy_row[<int> % 3] += <small>
        $numpy_row += 1
        $int = int($numpy_row.sum()) + int($numpy_row[0])

        $waiting = queue.PriorityQueue()
        $waiting.put(<small>)
        $waiting.put(<small>)
        $int = $waiting.get() + $waiting.qsize()

        $share = Fraction(<small>, 4)
        $share += <small>
        $int = ($share > 1) + int($share * 8)
    """, weight=12, theme="calls"),
]
# fmt: on
