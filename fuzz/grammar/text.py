"""Strings and bytes that the rules read. A `string` may be empty, and a `blob` is bytes."""

from fuzz.grammar.notation import Grammar, library, lines, one_line_library, paragraphs, words

# fmt: off
PYTHON: Grammar = [
    one_line_library("definitions", """
        NAMES = ['ash', '', 'elm', 'a long name, with Spaces']
        NAMES = ('ab', 'ba', 'oak', 'AB')
        LEXICON = {'ab', 'ash', 'a', '', 'abab', 'a long name, with Spaces'}
        LEXICON = {'ab': 1, 'oak': 2, '#': 3, 'caf\\u00e9': 4}
        LEXICON = {'ab', 'ba', 'AB', '#a'}
        LEXICON = {'ash': 1, 'asi': 2, 'bsh': 3}
        LEXICON = {'a', 'b', '#'}
        SWAPS = str.maketrans('ab', 'ba', '#')
    """),
    library("definitions", """
        def string_digest(letters):
            return digest(ord(each) for each in letters)
    """),
    words("string", "'ab' '' 'ash' '-12' 'abab#abab#ba' s.phrase s.phrase"),
    lines("string", """
        <char>
        NAMES[<int> % 4]
        <string> + <string>
        <string> * (<int> % 4 - 1)
        <string>[<small>:<small>]
        <string>[<small>:]
        <string>[::<divisor>]
        <string> if <bool> else <string>
        <string> or <string>
        min(<string>, <string>)
        ''.join(sorted(<string>))
        <string>.join(<strings>)
        <string>.replace(<string>, <string>)[:30]
        <string>.replace(<char>, '', <small>)
        <string>.<recasing>()
        <string>.<stripping>(<string>)
        (' ' + <string> + '\\t').<stripping>()
        <string>.removeprefix(<string>).removesuffix(<string>)
        <string>.ljust(<small>, <char>)
        <string>.rjust(<digit>)
        <string>.zfill(<digit>)
        <string>.translate(SWAPS)
        str(<int>)
        str(<maybe>)
        str(<bool>)
        bin(<int>)
        (lambda $left, $right: f'{$left}:{$right}')(<string>, <int>)
        (lambda $int: f'{$int:0{<positive>}b}{$int:3}')(<int>)
        '{}-{}'.format(<string>, <int>)
        <colour>.name
        <suit>.value
    """, weight=2),
    words("recasing", "upper lower swapcase capitalize"),
    words("stripping", "strip lstrip rstrip"),
    lines("strings", """
        ['a', 'bc']
        NAMES
        list(<string>)
        [<string>, <string>]
        <string>.split()
        <string>.split(<char>)
        <string>.split('ab', <small>)
        <string>.rsplit('ab', <small>)
        (<string> + ' a ').rsplit(maxsplit=<small>)
        <string>.partition(<char>)
        <string>.rpartition('ab')
        <string>.replace('#', '\\n').splitlines()
        [str($int) for $int in <ints>]
        sorted(<strings>)
        sorted(set(<strings>), reverse=True)
        sorted(s.guests)
    """),
    lines("blob", """
        b'ab'
        s.packet
        bytes($int % 256 for $int in <ints>)
        <blob> + <blob>
        <blob>[<small>:]
        <blob>[::-1]
        bytes(bytearray(<blob>))
    """),
    words("finding", "find rfind count"),
    words("text_test", "isalpha isdigit isdecimal isnumeric isalnum isspace isupper islower"),
    lines("int", """
        string_digest(<string>)
        len(<string>)
        <string>.<finding>(<string>)
        <string>.<finding>(<string>, <small>, <small>)
        int(str(<int>))
        int(format(<int>, 'b'), 2)
        digest(map(string_digest, <strings>))
        len({<string>, <string>, <char>})
        Counter(<string>)[<char>]
        digest(<blob>)
    """, weight=3),
    lines("bool", """
        <string> <compare> <string>
        <string> in <string>
        <string> in <strings>
        <string> in LEXICON
        <string>.startswith(<string>)
        <string>.endswith((<string>, <char>), <small>)
        <string>.<text_test>()
        not <string>
        <string> == <int>
        <blob> <compare> <blob>
    """, weight=2),
    paragraphs("statement", """
        $string = <string>

        $blob = <blob>

        $string = ''
        for $int in <ints>:
            $string += <char $int>
            $string = $string[-12:]

        $string = <string>
        for $char in $string:
            $string = $string[1:] + $char.upper()

        $letters = list(<string> + 'x')
        $letters[<int> % len($letters)] = <char>
        $string = ''.join($letters)

        $string = <string> + '\\u00e9\\u4e2d'[<int> % 2]

        match <string>:
            case 'ab' | '':
                <block>
            case str($string):
                t.mark = mix(t.mark, len($string))
    """, weight=4),
    lines("risky", """
        ord(<string>)
        ord(<string>[<small>])
        int(<string>)
        <string>.index(<string>)
        len(<string>.split(<string>))
        len(<string> + <maybe>)
        len(''.join(<ints>))
        <string> < <int>
        <int> in <string>
        <string>.find(<pair>)
        len(<string>.ljust(5, <string>))
        len(bytes([<int>]))
    """, weight=0.4),
]
# fmt: on
