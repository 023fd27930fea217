"""Runs of cells, `settle` and `from_board`."""

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from support import ENGINES, ROOT, many, solve_on_both
from yaml_support import assert_faults, assert_refused, children, loaded

from statesearch import InputError, count, load
from statesearch.spec.schema import problem_file_schema

CRATES = ROOT / "examples" / "crates.yaml"
FLOOR = "{a: ~, .: ~, x: {becomes: .}, A: {becomes: a, over: x}}"


def grid(board, *moves, legend="{a: ~, b: ~, .: ~, '#': ~}", more="", goal="false"):
    listed = "".join(f"    - {move}\n" for move in moves)
    return (
        f"rules:\n  grid:\n    legend: {legend}\n    board: {board}\n  goal: {goal}\n  moves:\n{listed}{more}"
    )


def text_of(state):
    return "/".join(map("".join, state.board))


def boards(problem):
    return [text_of(move.state) for move in children(problem)]


@pytest.mark.parametrize(
    ("board", "pattern", "expected"),
    [
        ("['abb.', 'a...']", "a {b} . -> . a {b}", [".abb/a..."]),
        ("['a..#']", "a {.} # -> {.} a #", ["..a#"]),
        ("['.a..']", "a {.} -> {.} a", ["a...", "..a.", "...a"]),
        ("['#aba.']", "# {ab} . -> . # {?}", [".#aba"]),
        ("['#ab#']", "# {ab} # -> . {ba} ?", [".ba#", "#ba."]),
        ("['ab']", "a {b} ? -> . {b} ?", []),
    ],
)
def test_a_run(tmp_path, board, pattern, expected):
    assert boards(loaded(tmp_path, grid(board, f'pattern: "{pattern}"'))) == expected


def test_runs_compile(tmp_path):
    patterns = ["{a}.->.{a}", "a{.}->{.}a", "b{a.}->?{.a}", "{ab}.->.{?}", "a{?}a->{?}..", "{?}->{b}"]
    text = grid("[aab., .a.a]", *(f"{{pattern: '{pattern}', directions: all}}" for pattern in patterns))
    solve_on_both(loaded(tmp_path, text), node_limit=150)


@st.composite
def run_patterns(draw):
    size = draw(st.integers(1, 3))
    cells = st.lists(st.sampled_from(["a", "b", ".", "ab", "b.", "?"]), min_size=size, max_size=size)
    return [(draw(cells), draw(st.integers(0, size - 1))) for _ in range(2)]


@settings(max_examples=many(60), deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(run_patterns(), st.lists(st.text("ab.", min_size=4, max_size=4), min_size=1, max_size=3))
def test_a_run_means_its_cell_written_out(tmp_path, sides, board):
    assume(sides[1][0][sides[1][1]] != "?" or sides[0][1] == sides[1][1])

    def move(repeats):
        def token(chars, is_run):
            cell = chars if chars == "?" else f"[{chars}]"
            return cell if not is_run else cell * repeats if repeats else f"{{{chars}}}"

        texts = ("".join(token(chars, at == run) for at, chars in enumerate(cells)) for cells, run in sides)
        name = f"{{row}} {{column}} {{direction}} {repeats or '{repeats}'}"
        return f"{{pattern: '{' -> '.join(texts)}', directions: all, name: '{name}'}}"

    def outcome(*moves):
        try:
            problem = loaded(tmp_path, grid(board, *moves))
        except InputError:
            return None
        made = sorted((move.action, text_of(move.state)) for move in children(problem))
        return made, count(problem, engine="python", max_depth=2).states

    assert outcome(move(0)) == outcome(*map(move, range(1, 5)))


def test_braces_in_the_legend_are_cells_as_ever(tmp_path):
    text = grid("['{a}']", "pattern: '{a} -> a{}'", legend="{a: ~, '{': ~, '}': ~}")
    assert boards(loaded(tmp_path, text)) == ["a{}"]


def test_repeats_is_a_free_name_without_a_run(tmp_path):
    text = grid("[a.]", "{pattern: a. -> .a, value: repeats}", more="  define: {repeats: 7}\n")
    assert children(loaded(tmp_path, text))[0].value == 7


def test_earlier_rules_settle_first_and_conditions_see_the_end(tmp_path):
    settle = "  settle:\n    - {pattern: a. -> .a, directions: down}\n"
    settle += "    - {pattern: aa -> .., directions: right}\n"
    move = "{pattern: b -> a, ensure: count('a') == 0}"
    problem = loaded(tmp_path, grid("[ab, .., ..]", move, more=settle))
    assert (text_of(problem.initial), boards(problem)) == (".b/../a.", ["../../.."])
    ledge = loaded(tmp_path, grid("[aa, '#.']", move, more=settle))
    assert text_of(ledge.initial) == "a./#a"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("rule", "words"),
    [("pattern: a. -> .a", "`settle` never ends"), ("when: n", "past the limit of 1,000 rounds")],
)
def test_rules_that_never_settle_are_named(tmp_path, engine, rule, words):
    more = f"  state: {{n: 0}}\n  settle:\n    - pattern: '## -> ..'\n    - {rule}\n"
    more += "      do: n += 1\n" * (rule == "when: n")
    text = grid("[b..]", "{pattern: b -> a, do: n = 1}", more=more)
    assert_faults(tmp_path, text, rule, words, engine=engine)


def test_the_floor_is_drawn_and_not_stored(tmp_path):
    more = "  from_board: {marks: cells('xA')}\n"
    text = grid("[A.x]", "pattern: a. -> .a", legend=FLOOR, more=more, goal="find('a') == marks[1]")
    result = solve_on_both(problem := loaded(tmp_path, text))
    assert list(map(text_of, result.states)) == ["a..", ".a.", "..a"]
    assert [str(problem.picture(state)) for state in result.states] == ["A.x", "xax", "x.A"]


@pytest.mark.parametrize(
    ("move", "more", "marker", "words"),
    [
        ("pattern: a{.} -> .a", "", "a{.}", "one {run} on each side"),
        ("pattern: a{.}{a} -> a{.}a", "", "{a} ->", "one {run} on each side"),
        ("pattern: a{.} -> {.}", "", "a{.}", "the same cells"),
        ("pattern: a/{.} -> a/{.}", "", "a/{", "only one row"),
        ("pattern: a{. -> a.", "", "{. ", "in braces"),
        ("pattern: a{a.}. -> .a{a.}", "", "{a.}\n", "{?} moves"),
        ("pattern: ax -> .a", "", "x ->", "no state holds it"),
        ("do: pass", "  define: {n: count('x')}\n", "count(", "under `from_board`"),
        ("do: pass", "  state: {m: 0}\n  from_board: {n: count('x') + m}\n", "m}", "the field 'm'"),
        ("do: pass", "  settle: [{pattern: a -> ., value: 2}]\n", "value", "value"),
        ("do: pass", "  settle: [{pattern: a. -> .a}]\n", "pattern", "never ends"),
    ],
)
def test_refusals(tmp_path, move, more, marker, words):
    text = grid("[a.x]", move, legend=FLOOR, more=more)
    assert_refused(tmp_path, text, "{pattern" if marker == "pattern" else marker, words)


@pytest.mark.parametrize("entry", ["{becomes: z}", "{becomes: x}", "{over: a}", "{becomes: a, over: a}"])
def test_a_bad_floor_is_refused(tmp_path, entry):
    assert_refused(tmp_path, grid("[a]", "do: pass", legend=f"{{a: ~, x: {entry}}}"), "x:", "`becomes`")


def crates_by_plain_search(rows):
    """The game written again without patterns: its number of states, and its fewest moves."""

    def places(chars):
        return {r * 1j + c for r, row in enumerate(rows) for c, char in enumerate(row) if char in chars}

    walls, ladders, marks = places("#"), places("H"), places("x*")

    def fallen(player, crates):
        for crate in crates:
            if crate + 1j not in walls | crates | {player}:
                return fallen(player, crates - {crate} | {crate + 1j})
        if player + 1j in walls | crates | ladders or player in ladders:
            return player, frozenset(crates)
        return fallen(player + 1j, crates)

    start = fallen(*places("@"), places("o*"))
    depths, queue = {start: 0}, [start]
    for player, crates in queue:
        for step in (1, -1, 1j, *[-1j] * (player in ladders)):
            end = player + step
            while end in crates and step.real:
                end += step
            if end not in walls | crates:
                after = fallen(player + step, (crates | {end}) - {player + step})
                if after not in depths:
                    depths[after] = depths[player, crates] + 1
                    queue.append(after)
    return len(depths), min(depth for (_, crates), depth in depths.items() if marks <= crates)


def test_the_crates_game():
    text = CRATES.read_text(encoding="utf-8")
    assert "do:" not in text
    jsonschema.validate(file := yaml.safe_load(text), problem_file_schema())
    states, best = crates_by_plain_search(file["rules"]["grid"]["board"])
    assert (count(load(CRATES), engine="compiled").states, solve_on_both(load(CRATES)).value) == (
        states,
        best,
    )
