"""Damaged files end in a located error and never a traceback, and rules mean what Python would mean."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, many
from yaml_support import children, with_do, write

from statesearch import InputError, RuleError, load_all, solve

FILES = ["water_jugs", "river_crossing", "hanoi", "lights_out", "peg_solitaire", "knapsack", "young_shark"]
TEXTS = [(ROOT / "problems" / f"{name}.yaml").read_text(encoding="utf-8") for name in FILES]
TEXTS.append((ROOT / "examples" / "pushing_boxes.yaml").read_text(encoding="utf-8"))
SCRAPS = [
    *"[]{}():,#&*!|>'\"%@`?-=._/\\ \t\n\r\0\x1b\x85é한",
    *[
        "",
        "- ",
        ": ",
        "\n  ",
        "&a ",
        "*a",
        "? ",
        "~",
        "null",
        "no",
        "1e999",
        "-1",
        "0",
        "9" * 30,
        "---\n",
        "!!str ",
    ],
    *[
        "[]",
        "{}",
        "[[1]]",
        "{a: 1}",
        "{[1]: 2}",
        "''",
        "|\n",
        ">\n",
        " -> ",
        " if ",
        " for ",
        "lambda ",
        "None",
    ],
    *[
        "board",
        "row",
        "range(9)",
        "DEAD_END",
        "return ",
        "pass",
        ":=",
        "**",
        '"\\ud800"',
        '"\\0"',
        '"#"',
        "[#",
    ],
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged")


def survives(path):
    """Load, search and draw. Our own errors are fine, if they say where."""
    try:
        for problem in load_all(path):
            for state in solve(problem, engine="python", node_limit=8, workers=1).states or [problem.initial]:
                str(problem.picture(state))
    except InputError as error:
        assert "\n" not in str(error)
        assert error.line or re.search(
            "needs an instance|use the strategy|cannot read the file", error.message
        )
    except RuleError as error:
        assert re.match(rf"{re.escape(str(path))}:\d+:\d+: |the bound is wrong|a cycle gains", str(error))


@st.composite
def damaged(draw):
    pieces = re.findall(r"\w+|\s+|.", draw(st.sampled_from(TEXTS)).partition("\n")[2])
    chance = draw(st.randoms(use_true_random=True))
    for _ in range(chance.choice([1, 1, 2, 3])):
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.choice([0, 1, 1, 3])] = [chance.choice(chance.choice([SCRAPS, pieces]))]
    return "".join(pieces)


@settings(max_examples=many(500))
@given(damaged())
def test_a_file_damaged_in_its_words(folder, text):
    (folder / "words.yaml").write_bytes(text.encode())
    survives(folder / "words.yaml")


@settings(max_examples=many(300))
@given(st.sampled_from(TEXTS), st.randoms(use_true_random=True))
def test_a_file_with_one_value_replaced(folder, text, chance):
    lines = text.split("\n")
    at = chance.choice([n for n, line in enumerate(lines) if re.match(r"[ -]*\S+:", line)])
    indent = len(lines[at]) - len(lines[at].lstrip(" -"))
    end = next(n for n in range(at + 1, len(lines)) if not lines[n].startswith(" " * (indent + 1)))
    lines[at:end] = [f"{lines[at].partition(':')[0]}: {chance.choice(SCRAPS)}"]
    (folder / "value.yaml").write_bytes("\n".join(lines).encode())
    survives(folder / "value.yaml")


@settings(max_examples=many(100))
@given(st.sampled_from(TEXTS), st.integers(0, 900), st.binary(max_size=4), st.booleans())
def test_a_file_damaged_in_its_bytes(folder, text, at, noise, truncated):
    data = text.encode()
    (folder / "bytes.yaml").write_bytes(data[:at] + noise + (b"" if truncated else data[at:]))
    survives(folder / "bytes.yaml")


NUMBERS = [
    *[
        "n",
        "total",
        "x",
        "0",
        "1",
        "2",
        "-3",
        "True",
        "len(L)",
        "sum(L)",
        "L[N]",
        "L.count(N)",
        "cells.pop()",
    ],
    *[f"(N {op} N)" for op in ("+", "-", "*", "//", "%", "&", "|", "^", "<", "==", "and", "or")],
    *["(N ** 2)", "(N << 3)", "(-N)", "(not N)", "(N if N else N)", "(N < N <= N)", "(N in L)", "(L < L)"],
    *["min(N, N)", "max(L, default=N)", "min(L, key=lambda k: -k)", "max(L, key=abs)", "divmod(N, 3)[1]"],
    *[
        "any(k > N for k in L)",
        "next((k for k in L if k), N)",
        "sum(a * b for a, b in zip(L, L))",
        "(x := N)",
    ],
]
LISTS = [
    *[
        "cells",
        "y",
        "table[:]",
        "[N, N]",
        "(L + L)",
        "(L * 2)",
        "L[N:]",
        "L[::-1]",
        "sorted(L, reverse=True)",
    ],
    *[
        "[k + n for k in L if k != 1]",
        "list(range(N % 5))",
        "list(reversed(L))",
        "[i for i, _ in enumerate(L)]",
    ],
]
STATEMENTS = [
    *[
        "total = N",
        "x = N",
        "total += N",
        "x -= N",
        "total *= N",
        "cells[N] = N",
        "cells[N] += N",
        "y = L[:]",
    ],
    *["cells = L[:]", "cells += L", "y += L", "y *= 2", "y.append(N)", "cells.sort()", "cells[1:] = L"],
    *["total, cells[0] = N, N", "if N:\n  S\nelse:\n  S", "for i in L[:3]:\n  S\n  if i: break"],
]


def write_code(chance, forms, depth):
    form = chance.choice(forms if depth else [f for f in forms if not re.search(r"\b[NLS]\b", f)])
    if depth == 1 and forms is STATEMENTS and "S" in form:
        return "pass"

    def fill(match):
        inner = write_code(chance, {"N": NUMBERS, "L": LISTS, "S": STATEMENTS}[match[0]], depth - 1)
        return inner.replace("\n", "\n  ")

    return re.sub(r"\b[NLS]\b", fill, form)


@settings(max_examples=many(200))
@given(st.randoms(use_true_random=True))
def test_code_that_mixes_up_its_types(folder, chance):
    odd = [
        "None",
        "'ab'",
        "1e308",
        "inf",
        "[]",
        "[cells]",
        "(1, [2])",
        "names",
        "range(3)",
        "table",
        "10**299",
        "{1, 'a'}",
        "set()",
    ]
    code = "\n".join(write_code(chance, STATEMENTS, chance.choice([2, 3])) for _ in range(2))
    code = re.sub(r"\b(n|\d|True)\b", lambda m: chance.choice([m[0], chance.choice(odd)]), code)
    code = f"x = 5\ny = [4]\n{code}\ncells = [x, y] if total else cells"
    survives(
        write(
            folder,
            with_do(code, f"      value: {chance.choice([*odd, *'1' * 20])}\n  define: {{names: {{a: 1}}}}"),
        )
    )


def outcome(work):
    try:
        return work()
    except (ArithmeticError, LookupError, ValueError) as error:
        return type(error)


@settings(max_examples=many(250))
@given(st.randoms(use_true_random=True))
def test_both_versions_of_the_rules_do_what_python_does(folder, chance):
    lines = [write_code(chance, STATEMENTS, chance.choice([1, 2, 3])) for _ in range(3)]
    code = "\n".join(["x = 5", "y = [4, -1]", *lines, "total = total + x + sum(y)"])
    names = {"n": 3, "table": [1, 2, 3], "total": 0, "cells": [0, 0, 0]}
    try:
        compiled = compile(code, "<python>", "exec")
    except SyntaxError:  # such as := where a comprehension does not allow it
        return survives(write(folder, with_do(code)))
    expected = outcome(lambda: exec(compiled, names) or (names["total"], names["cells"]))
    (problem,) = load_all(write(folder, with_do(code)))
    lean = problem.transitions.compiles_as
    for moves in (lambda: children(problem), lambda: list(lean(problem, problem.initial))):
        assert outcome(lambda moves=moves: tuple(vars(moves()[0].state).values())) == expected, code
