"""Sets, and text of any length, in `rules:`."""

import textwrap

import pytest
from support import ROOT
from yaml_support import assert_faults, assert_refused, both_versions, children, loaded, with_do

from statesearch import RuleError, count, load, solve
from statesearch.testing import check_problem


def with_set(initial, code="pass", extra=""):
    body = textwrap.indent(code, " " * 8)
    return f"rules:\n  state:\n    seen: {initial}\n  goal: false\n  moves:\n    - do: |\n{body}\n{extra}"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("{1, n, 1}", {1, 3}),
        ("set()", set()),
        ("frozenset(table)", {1, 2, 3}),
        ("set('abba')", {"a", "b"}),
        ("set(zip(table, cells))", {(1, 0), (2, 0), (3, 0)}),
        ("{k % 2 for k in table if k > 1}", {0, 1}),
        ("{{k, -k} for k in range(2)}", {frozenset({0}), frozenset({1, -1})}),
        ("[{1, 2} | {3}, {1, 2} & {2, 3}, {1, 2} - {2}, {1, 2} ^ {2, 3}]", [{1, 2, 3}, {2}, {1}, {1, 3}]),
        ("[{1} < {1, 2}, {1} >= {2}, {2, 1} == {1, 2}, not set()]", [True, False, True, True]),
        ("[n in set(table), (0, 1) not in {(0, k) for k in table}]", [True, False]),
        ("[len({7, 7}), min({9, 4}), max({9, 4}, key=lambda k: -k), sum({9, 4})]", [1, 4, 4, 13]),
        ("sorted({9, 4, 1}, reverse=True)", [9, 4, 1]),
        ("[n | n + 1, n & n - 1, n ^ n, n - n]", [7, 2, 0, 0]),
        ("'-'.join(str(k) for k in table)", "1-2-3"),
        ("''.join(reversed('abc')) + chr(97 + n) * 2", "cbadd"),
        ("['aXbX'.replace('X', 'yy'), 'aaa'.replace('a', '', 2)]", ["ayybyy", "a"]),
        ("' a  b '.split() + 'c,d,e'.split(',', 1)", ["a", "b", "c", "d,e"]),
        ("[' a '.strip(), 'xax'.lstrip('x'), 'xax'.rstrip('x')]", ["a", "ax", "xa"]),
        ("['aB'.upper(), 'aB'.lower(), str(-1.5), chr(10)]", ["AB", "ab", "-1.5", "\n"]),
        ("['abab'.find('b'), 'abab'.rfind('b'), 'abab'.find('a', 3)]", [1, 3, -1]),
        ("['ab'.startswith(('x', 'a')), 'ab'.endswith('a')]", [True, False]),
        ("['12'.isdigit(), 'a1'.isalpha(), 'a'.islower(), 'a'.isupper()]", [True, False, True, False]),
        ("len(('a' * 5000).replace('a', 'bb')) + len(('a' * 9000).replace('a', 'bb', 1000))", 20_000),
        ("len(set(range(10**4)) | {0}) + len(set([0] * 10**5))", 10_001),
        ("len({(a, b, c, d) for a in (-1, -2) for b in (-1, -2) for c in (-1, -2) for d in (-1, -2)})", 16),
        ("len({1 << k for k in range(999)})", 999),
    ],
)
def test_an_expression_has_pythons_value(tmp_path, expression, value):
    problem = loaded(tmp_path, with_do(f"total = {expression}"))
    assert [fields["total"] for fields in both_versions(problem)] == [value, value]


@pytest.mark.parametrize(
    ("initial", "value"),
    [
        ("set()", set()),
        ('"{1, 2}"', {1, 2}),
        ("set(range(2))", {0, 1}),
        ("[{1, 2}, set()]", [{1, 2}, set()]),
        ("({(0, 1)}, 'ab')", ({(0, 1)}, "ab")),
    ],
)
def test_a_field_starts_as_a_set(tmp_path, initial, value):
    assert loaded(tmp_path, with_set(initial)).initial.seen == value


def test_an_operator_changes_only_the_name_that_it_assigns(tmp_path):
    code = "old = seen[0]\nseen[0] |= {3, 4}\nseen[0] -= {1}\nseen[1] ^= old\nseen[1] &= {2, 9}"
    problem = loaded(tmp_path, with_set("[{1, 2}, {9}]", code))
    assert both_versions(problem) == [{"seen": [{2, 3, 4}, {2, 9}]}] * 2
    assert problem.initial.seen == [{1, 2}, {9}]


@pytest.mark.parametrize(
    ("text", "marker", "words"),
    [
        (with_set("{1, 2}"), "1, 2", "put the whole value in quotes"),
        (with_set("{k for k in range(3)}"), "k for", "put the whole value in quotes"),
        (with_set("{}"), "seen", "the empty set is set()"),
        (with_set("[{}, {}]"), "seen", "the empty set is set()"),
        (with_set("set()", "seen = {}"), "{}", "the empty set is set()"),
        (with_set("set()", "seen.add(1)"), "seen.add", "write s |= {x}"),
        (with_set("set()", "seen.discard(1)"), "seen.discard", "write s -= {x}"),
        (with_set("set()", "seen = seen.union({1})"), "seen.union", "write s | t"),
        (with_set("set()", "seen = {k for k in seen} | {k}"), "k}", "unknown name 'k'"),
        (with_set("set()", "seen = {k.real for k in seen}"), "k.real", "attributes"),
        (with_set("set()", "seen = {zip(seen)}"), "zip", "put list(...) around it"),
        (with_set("0", "seen = set(zip(seen))", "  define: {set(x): x}"), "zip", "put list(...) around"),
        (
            with_set("set()", "seen = join(zip(seen))", "  define: {join(x): x}"),
            "zip",
            "put list(...) around",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_mistake_at_load(tmp_path, text, marker, words):
    assert_refused(tmp_path, text, marker, words)


@pytest.mark.parametrize(
    ("text", "marker", "words"),
    [
        (with_set('"{1}"', "seen.remove(1)"), "seen.remove", "a set has no method .remove(); write s -= {x}"),
        (with_do("total = {1} | n"), "{1} |", "| needs a set on both sides, not 3"),
        (with_do("total = table - {1}"), "table -", "not a list"),
        (with_do("total = set(n)"), "set(n)", "a set of one item is {x}"),
        (with_do("total = {(1, cells)}"), "{(1", "for a list, write tuple(...)"),
        (with_do("pass", "      when: len({cells})"), "{cells}", "for a list, write tuple(...)"),
        (with_do("total = str({1})"), "str", "str takes a number or text, not a set"),
        (with_do("total = cells.upper()"), "cells.upper", "a list has no method .upper()"),
        (with_do("total = ''.join(cells)"), "''.join", "TypeError"),
        (with_do("total = 'a'.replace('a')"), "'a'.replace", "TypeError"),
        (with_do("total = chr(-1)"), "chr", "ValueError"),
    ],
    ids=lambda value: value[-20:],
)
def test_fault_during_search(tmp_path, text, marker, words):
    assert_faults(tmp_path, text, marker, words)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("total = set(range(10**4 + 1))", "set is too large"),
        ("total = {k for k in range(10**4 + 1)}", "set is too large"),
        ("total = ('a' * 5001).replace('a', 'bb')", "text is too long"),
        ("total = ','.join('a' * 5001)", "text is too long"),
        ("total = chr(27)", "control characters"),
    ],
)
def test_the_rules_for_the_compiler_have_guards_too(tmp_path, code, words):
    problem = loaded(tmp_path, with_do(code))
    with pytest.raises(RuleError, match=words):
        list(problem.transitions.compiles_as(problem, problem.initial))


def test_a_file_keeps_its_own_use_of_the_names(tmp_path):
    text = """
    params: {chr: 5}
    rules:
      define:
        set(frozenset): frozenset + len({frozenset, chr})
        join(a): a in {[1], [2]}
      state: {str: [2], total: 0}
      moves:
        - for: {frozenset: [7]}
          do: total = set(frozenset) + join(str) + len({str(chr), chr(65)})
      goal: false
    """
    assert both_versions(loaded(tmp_path, text)) == [{"str": [2], "total": 9 + 1 + 2}] * 2


def test_a_set_from_python_becomes_a_constant(tmp_path):
    cls = type(loaded(tmp_path, with_do("x = table\nx |= {9}\ntotal = x")))
    given = {1, 2}
    assert (children(cls(table=given))[0].state.total, given) == ({1, 2, 9}, {1, 2})


def test_pictures_and_labels_show_sets_sorted(tmp_path):
    mixed = "\"{'b', 10, (2, 'x'), None, 'a', {8, 1}, 9.5, (2, 1), set(), -1}\""
    shown = "{None, -1, 9.5, 10, a, b, (2, 1), (2, x), {}, {1, 8}}"
    problem = loaded(tmp_path, with_set(mixed, extra="      name: keep {seen}"))
    assert (problem.picture(problem.initial), children(problem)[0].action) == (
        f"seen={shown}",
        f"keep {shown}",
    )
    problem = loaded(tmp_path, with_set('"{16, 8, 0}"', extra="  picture: seen"))
    assert problem.picture(problem.initial) == "{0, 8, 16}"


def test_bridge_and_torch():
    result = solve(load(ROOT / "examples" / "bridge_and_torch.yaml"), engine="python")
    assert (result.status, result.value, result.labels[0]) == ("optimal", 17, "{1, 2} over")


def test_sets_built_in_any_order_are_one_state(tmp_path):
    text = with_set("set()", "seen |= {k}", "      for: {k: [0, 8, 16, 24]}")
    assert count(loaded(tmp_path, text), engine="python").per_depth == [1, 4, 6, 4, 1]


def test_a_word_grows_and_shrinks(tmp_path):
    text = """
    rules:
      state: {word: "'MI'"}
      moves:
        - {name: add U, when: word.endswith('I'), do: word += 'U'}
        - {name: double, do: "word += word[1:]"}
        - {name: III to U, when: "'III' in word", do: "word = word.replace('III', 'U', 1)"}
      always: len(word) < 10
      goal: word == 'MUIU'
    """
    result = solve(loaded(tmp_path, text), engine="python")
    assert (result.value, [state.word for state in result.states[:3]]) == (4, ["MI", "MII", "MIIII"])


def test_moves_from_a_set_of_names_pass_check(tmp_path):
    text = with_set("set('abcd')", "seen -= {k}", "      for: {k: seen}")
    loaded(tmp_path, text)
    with pytest.warns(UserWarning, match="no reachable state is a goal"):
        (report,) = check_problem(tmp_path / "puzzle.yaml", hash_seeds=2, compiled=False)
    assert report.checks["move_order"] == "16 states; 16 under 2 hash seeds"
