"""A file of rules is data: each forbidden construct and each limit is refused, with its place."""

from textwrap import indent

import pytest
from support import run_process
from yaml_support import assert_faults, assert_refused, children, loaded, with_do, write

from statesearch import InputError, load, solve
from statesearch.language.syntax import FUNCTIONS

FORBIDDEN = [
    ("import os", "import", "`import` is not allowed"),
    ("from os import path", "from", "`import` is not allowed"),
    ("total = __import__('os')", "__import__", "cannot start with _"),
    ("total = cells.__class__", "cells.__", "attributes such as .__class__"),
    ("total = n.real", "n.real", "attributes such as .real"),
    ("cells.size = 1", "cells.size", "attributes"),
    ("total = cells.__len__()", "cells.__", "the method .__len__() is not allowed"),
    ("total = '{0.real}'.format(n)", "'{0", "the method .format() is not allowed"),
    ("total = math.sqrt(4)", "math", "write sqrt(...)"),
    *[(f"total = {name}(n)", name, "not a function that rules can call") for name in
      ("eval", "exec", "open", "getattr", "type", "globals", "print", "repr", "hash", "map", "iter")],
    ("total = n(1)", "n(1)", "not a function that rules can call"),
    ("total = cells[0]()", "cells[0]()", "only a listed function"),
    ("total = len", "len", "is a function"),
    ("total = _self", "_self", "cannot start with _"),
    ("_meter = 0", "_meter", "cannot start with _"),
    ("total = sum(1 for _state in cells)", "_state", "cannot start with _"),
    ("total = \uff3fself", "\uff3f", "invalid"),
    ("total = (lambda: 1)", "lambda", "`lambda` is only allowed as key="),
    ("total = min(cells, key=lambda x=n: x)", "lambda", "exactly one plain argument"),
    ("total = min(cells, key=cells.count)", "cells.count", "attributes"),
    ("def f(): pass", "def f", "`def` is not allowed"),
    ("class C: pass", "class", "`class` is not allowed"),
    ("global total", "global", "`global`"),
    ("try: total = 1\nfinally: pass", "try", "`try`"),
    ("raise n", "raise", "`raise`"),
    ("with n: pass", "with", "`with`"),
    ("del cells[0]", "del", "`del`"),
    ("total = yield", "yield", "`yield`"),
    ("total = await n", "await", "`await`"),
    ("total = [x async for x in cells]", "[x async", "`async`"),
    ("match n:\n  case 1: pass", "match", "`match`"),
    ("total: int = 1", "total: int", "annotations"),
    ("total = f'{n}'", "f'{", "f-strings"),
    ("total = max(*cells)", "*cells", "unpacking with *"),
    ("total = max(cells, **n)", "max", "unpacking with **"),
    ("total = 'a'.center(10**9)", "'a'", "the method .center() is not allowed"),
    ("total = {1: 2}[1]", "{1: 2}", "only be built in a constant"),
    ("total = b'x'", "b'x'", "not allowed"),
    ("total = 1j", "1j", "not allowed"),
    ("total = '\\x1b[2J'", "'\\x1b", "control characters"),
    ("total = cells @ cells", "cells @", "operator @"),
    ("total = cells is table", "cells is", "only compare with None"),
    ("total = cells[1:, 2]", "1:, 2", "one list at a time"),
    ("x = zip(cells, cells)\ntotal = len(x)", "zip", "put list(...) around it"),
    ("x = [(c for c in cells)]\ntotal = len(x)", "(c for", "put list(...) around it"),
    ("total = max([], default=reversed(cells))", "reversed", "put list(...) around it"),
    ("for cells[0] in table: pass", "for cells", "must be a name"),
    ("total = round(n, -10**9)", "round", "takes 1 argument"),
    ("total = sum(cells, start=[])", "start", "takes no start="),
    ("break", "break", "inside a loop"),
    ("for x in cells: pass\nelse: continue", "continue", "inside a loop"),
    ("return", "return", "use `when` or `ensure`"),
    ("n = 4", "n = 4", "'n' is a param"),
    ("table[0] = 4", "table[0]", "cannot be changed"),
    ("table.sort()", "table.sort", "cannot be changed"),
    ("total = 0x" + "f" * 300, "0xf", "limit of 1,000 bits"),
    ("total = '" + "x" * 10_001 + "'", "'xx", "limit of 10,000 characters"),
]  # fmt: skip


@pytest.mark.parametrize(("code", "marker", "words"), FORBIDDEN, ids=[case[0][:40] for case in FORBIDDEN])
def test_forbidden_construct(tmp_path, code, marker, words):
    assert_refused(tmp_path, with_do(code), marker, words)


@pytest.mark.parametrize(
    "rule",
    [
        "define: {x: BAD}",
        "define: {'x(y)': BAD}",
        "require: BAD",
        "always: BAD",
        "bound: BAD",
        "final_value: BAD",
        "initial_value: BAD",
        "max_depth: BAD",
        "canonical: total = BAD",
        "picture: BAD",
        "    when: BAD",
        "    ensure: BAD",
        "    value: BAD",
        "    for: {i: BAD}",
        "    name: a {BAD}",
    ],
)
def test_every_key_that_holds_code_is_checked(tmp_path, rule):
    text = with_do("total = 1", f"  {rule}".replace("BAD", "n.__class__"))
    assert_refused(tmp_path, text, "n.__", "attributes such as")


DOUBLE = "x = [0]\nfor _ in range(7):\n    x = [x] * 100\n"
SAME = "same = [k * (2**61 - 1) for k in range(10**4)]\n"  # they all have the hash 0
PAST_A_LIMIT = [
    ("while True: pass", "while", "1,000,000 steps"),
    ("for i in range(10**4):\n    for j in range(10**6): pass", "for j", "1,000,000 steps"),
    ("x = [0] * 900_000\nfor i in x: x.append(i)", "x.append", "1,000,000 items"),
    ("total = sum(1 for i in range(10**6) for j in range(10**6))", "(1 for", "steps"),
    ("x = [0] * 10**6\nwhile True: total = 1 in x", "x\n", "steps"),
    ("x = [0] * 10**6\nwhile True: total = len(x[:])", "x[:]", "steps"),
    ("for i in range(10**18): pass", "range", "1,000,000 items"),
    ("total = sum(range(10**99))", "range", "1,000,000 items"),
    ("total = 9 ** 9 ** 9", "9 ** 9 ** 9", "1,000 bits"),
    ("total = pow(2, 10**12)", "pow", "1,000 bits"),
    ("total = 2\ntotal **= 10**12", "total **=", "1,000 bits"),
    ("total = 1 << 10**12", "1 <<", "1,000 bits"),
    ("total = 3\nwhile True: total *= total", "total *=", "1,000 bits"),
    ("total = 3\nwhile True: total += total", "total +=", "1,000 bits"),
    ("total = 3\nwhile True: total = total - -total", "total - -", "1,000 bits"),
    ("total = int('9' * 4000)", "int", "1,000 bits"),
    ("cells = [0] * 10**12", "[0] *", "1,000,000 items"),
    ("cells = 10**12 * (0,)", "10**12", "1,000,000 items"),
    ("cells *= 10**12", "cells *=", "1,000,000 items"),
    ("cells = [[0] * 10**5] * 10**5", "[[0]", "1,000,000 items"),
    ("while True: cells[0] = len(x := [0]) + len(x * 10**7)", "x * 10", "1,000,000 items"),
    ("x = [0]\nwhile True: x = x + x", "x + x", "1,000,000 items"),
    ("x = [0]\nwhile True: x.extend(x)", "x.extend", "1,000,000 items"),
    ("x = [0]\nwhile True: x[:0] = x", "x\n", "1,000,000 items"),
    (DOUBLE + "total = x == x[:]", "x == ", "1,000,000 items"),
    (DOUBLE + "total = [x].index(x[:])", "[x].index", "1,000,000 items"),
    (DOUBLE + "total = len(sorted(table, key=lambda _: x))", "x))", "1,000,000 items"),
    ("cells = ['x' * 10000] * 10000", "['x'", "1,000,000 items"),
    ("x = ()\nfor _ in range(10**5): x = (x,)\ncells = x", "x\n", "8 levels"),
    ("x = []\nx.append(x)\ntotal = x < x", "x < x", "8 levels"),
    ("total = 'ab' * 10**9", "'ab'", "10,000 characters"),
    ("x = 'a' * 10**4\ntotal = x.replace('a', x)", "x.replace", "10,000 characters"),
    ("x = 'a' * 10**4\ntotal = x.replace('', x, -1)", "x.replace", "10,000 characters"),
    ("x = 'a' * 10**4\ntotal = x.join([''] * 10**6)", "x.join", "10,000 characters"),
    ("total = ('\u00df' * 6000).upper()", "('\u00df", "10,000 characters"),
    ("x = 'a' * 10**4\ny = 'ab' + x[:5000]\nwhile True: total = x.rfind(y)", "x.rfind", "steps"),
    ("total = chr(27)", "chr", "control characters"),
    ("total = chr(0xD800)", "chr", "control characters"),
    ("total = set(range(10**5))", "set", "10,000 items"),
    ("total = set(range(10**4)) | {-1}", "set", "10,000 items"),
    ("total = {(0,) * 10**5 + (k,) for k in range(20)}", "{(0", "1,000,000 items"),
    ("x = 0\nfor _ in range(99): x = {x}", "{x}", "8 levels"),
    *[
        (f"x = set(range(10**4))\nwhile True: total = x {op} x", f"x {op}", "steps")
        for op in ("&", "-", "<=")
    ],
    (SAME + "total = set(same)", "set(same", "64 items with the same hash"),
    (SAME + "total = set()\nfor k in same: total ^= {k}", "total ^=", "64 items with the same hash"),
    (SAME + "total = {set(same[k : k + 9]) for k in range(9)}", "{set", "64 items with the same hash"),
    (SAME + "total = {(0, set(same[:40]))} | {(0, set(same[1:41]))}", "{(0", "64 items with the same hash"),
    ("total = '%9999999999d' % 1", "'%9", "does not format"),
    ("total = sum([[1]] * 1000, [])", "sum", "numbers only"),
    ("total = (-8) ** 0.5", "(-8)", "fractional power"),
    ("x = table\nx[0] = 9", "x[0]", "cannot be changed"),
    ("x = table\nx += [9]\ntotal = x[0]", "x +=", "cannot be changed"),
]


@pytest.mark.parametrize(
    ("code", "marker", "words"), PAST_A_LIMIT, ids=[case[0][-40:] for case in PAST_A_LIMIT]
)
def test_limit_in_a_move(tmp_path, code, marker, words):
    assert_faults(tmp_path, with_do(code), marker, words)


@pytest.mark.parametrize(
    ("rule", "marker", "words"),
    [
        ("define: {big: 10 ** 10 ** 10}", "10 **", "1,000 bits"),
        ("define: {big: '[0] * n ** 30'}", "[0] *", "1,000,000 items"),
        ("define: {big: '{i: i for i in range(10**5)}'}", "{i: i", "10,000 entries"),
        ("define: {'f(k)': 1 << k, big: f(10**9)}", "1 <<", "1,000 bits"),
        ("define: {big: 'sum(len([0] * 10**6) for i in range(99))'}", "[0] *", "5,000,000 steps"),
        ("require: 2 ** 2 ** 99", "2 **", "1,000 bits"),
        ("max_depth: n << 10 ** 9", "n <<", "1,000 bits"),
        ("define: {f(k): f(k - 1)}", "f(k - 1)", "no recursion"),
    ],
)
def test_limit_at_load(tmp_path, rule, marker, words):
    assert_refused(tmp_path, with_do("total = 1", f"  {rule}"), marker, words)


def test_a_param_is_held_to_the_limits(tmp_path):
    text = with_do("total = n").replace("n: 3", "n: " + "9" * 400)
    assert_refused(tmp_path, text, "n: 9", "1,000 bits")


def helpers(count, calls):
    lines = [f"    f{i}(k): {' + '.join([f'f{i - 1}(k)'] * calls)}" for i in range(1, count + 1)]
    return with_do(f"total = f{count}(1)", "\n".join(["  define:", "    f0(k): k", *lines]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (helpers(18, 3), "100,000 terms"),
        (helpers(30, 1), "deeper than the limit of 20"),
        (with_do("total = " + "-" * 60 + "1"), "limit of 50 levels"),
        (with_do("total = " + "-" * 9000 + "1"), "limit of 50 levels"),
        (with_do("total = " + "1+" * 20_000 + "1"), "limit of 50 levels"),
        (with_do("total = " + "(" * 5000), "too many nested"),
        (with_do("total = 1\n" * 20_000), "100,000 characters"),
        (with_do("".join(" " * i + "while n:\n" for i in range(25)) + " " * 25 + "pass"), "nested blocks"),
        (with_do("total = 1", "      for: {" + ", ".join(f"v{i}: table" for i in range(150)) + "}"), "loops"),
        (with_do("total = 1", "      when: [" + "n, " * 3000 + "]\n      ensure: n." + "n." * 99), "syntax"),
        (with_do("total = len([0 " + "for i in cells " * 2000 + "])"), "loops"),
    ],
    ids=lambda value: value[-20:],
)
def test_oversized_code_is_refused_with_a_place(tmp_path, text, words):
    with pytest.raises(InputError, match=words) as caught:
        load(write(tmp_path, text))
    assert caught.value.line >= 8
    assert caught.value.column


def test_aliases_count_towards_the_size_of_the_rules(tmp_path):
    text = with_do("total = 1", "    - &m {do: total = " + "1 + " * 30 + "1}\n" + "    - *m\n" * 2000)
    with pytest.raises(InputError, match="100,000 characters"):
        load(write(tmp_path, text))


def test_endless_moves_meet_the_step_limit(tmp_path):
    text = with_do("total = i + j", "      for: {i: range(10**6), j: range(10**6)}")
    assert_faults(tmp_path, text, "do: |", "1,000,000 steps")


def test_the_generated_code_has_no_builtins(tmp_path):
    problem = loaded(tmp_path, with_do("total = 1"))
    for function in (type(problem).transitions, problem.transitions.compiles_as):
        assert function.__globals__["__builtins__"] == {}


def test_values_just_inside_the_limits_are_allowed(tmp_path):
    problem = loaded(
        tmp_path, with_do("total = (2**999 >> 998) + len([0] * 10**6) + 1 ** 10**99 + (0 << 10**9)")
    )
    assert children(problem)[0].state.total == 2 + 10**6 + 1


@pytest.mark.parametrize("name", ["../secret.txt", "link.txt", "{outside}"])
def test_rules_cannot_read_a_file_outside_their_folder(tmp_path, name):
    (tmp_path / "secret.txt").write_text("o.")
    folder = tmp_path / "inner"
    folder.mkdir()
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    name = name.format(outside=tmp_path / "secret.txt")
    text = (
        f"input_file: {name}\nrules: {{grid: {{legend: {{o: a, .: b}}}}, moves: [{{do: pass}}], goal: true}}"
    )
    assert_refused(folder, text, name, "must be in this file's folder")


def test_rules_cannot_also_name_python(tmp_path):
    (tmp_path / "mark.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert_refused(tmp_path, "problem: mark.py:X\n" + with_do("pass"), "rules", "either problem or rules")
    assert not (tmp_path / "ran").exists()


COUNTER = "rules:\n  state: {a: 0}\n  moves: [{when: a < 3, do: a += 1}]\n  goal: a == 3\n"
SAME_HASH = 2**61 - 1


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "t, x = (), 2**999\nwhile True:\n  t = (t, -x, -x, -x, -x, -x, -x, -x, -x)\nreturn 1",
            "limit of 200 MB",
        ),
        ("t = []\nwhile True:\n  t = [t, list(range(2**900, 2**900 + 99999))]\nreturn 1", "limit of 200 MB"),
        (f"list(zip({', '.join(['range(1000, 400000)'] * 100)}))", "limit of 1,000,000 items"),
        (f"{{i * {SAME_HASH}: 0 for i in range(10000)}}", "64 keys with the same hash"),
    ],
)
def test_a_constant_cannot_take_the_machine(tmp_path, body, words):
    (path := tmp_path / "greedy.yaml").write_text(f"{COUNTER}  define:\n    k: |\n{indent(body, ' ' * 6)}\n")
    done = run_process("run", path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ("".join(f"  p{i}: 0\n" for i in range(10_001)), "limit of 10,000 params"),
        ("  d:\n" + "".join(f"    {i * SAME_HASH}: 0\n" for i in range(99)), "64 keys with the same hash"),
    ],
    ids=["many", "same hash"],
)
def test_params_cannot_take_the_machine(tmp_path, params, words):
    (path := tmp_path / "greedy.yaml").write_text(f"params:\n{params}{COUNTER}")
    with pytest.raises(InputError, match=words):
        load(path)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_helper_may_shadow_any_built_in(tmp_path, name):
    rules = COUNTER.replace("a += 1", f"'a = {name}(a)'") + f"  define:\n    {name}(x): x + 1\n"
    (path := tmp_path / "shadow.yaml").write_text(rules)
    assert solve(load(path)).value == 3
