"""Boards, legends and rewrite patterns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, cases, many, public, run, run_json
from yaml_support import assert_refused, built, children, loaded, write

from statesearch import Picture, Source, load, solve
from statesearch.spec.problem_file import Input

BOXES = ROOT / "examples" / "pushing_boxes.yaml"


def grid(board, move, legend="{a: apple, b: ~, .: hole, '#': wall}"):
    return (
        f"rules:\n  grid:\n    legend: {legend}\n    board: {board}\n  goal: false\n  moves:\n    - {move}\n"
    )


def boards(problem):
    return ["/".join(map("".join, move.state.board)) for move in children(problem)]


@pytest.mark.parametrize(
    ("board", "move", "expected"),
    [
        (
            "[..., .a., ...]",
            "pattern: a. -> .a",
            [".a./.../...", ".../.../.a.", ".../a../...", ".../..a/..."],
        ),
        ("[a., ..]", "{pattern: a.->.a, directions: [right, diagonal]}", [".a/..", "../.a"]),
        ("[aba]", "pattern: a -> b", ["bba", "abb"]),
        ("[ab., a.a]", "{pattern: 'a ? ? -> . ? b', directions: right}", [".bb/a.a", "ab./..b"]),
        ("['a a', '..b']", "{pattern: 'a? -> b?', directions: horizontal}", []),
        ("[ab.]", "pattern: '[ab] -> [ba]'", ["bb.", "aa."]),
        ("[ab, ..]", "pattern: ab / .. -> .. / ba", ["../ba"]),
        ("[.a, .b]", "pattern: ab / .. -> .. / ba", ["b./a."]),
        ("[aaa]", "{pattern: a -> b, when: column == 1, do: 'board[row][0] = hole'}", [".ba"]),
        ("['a#']", "pattern: '?# -> #?'", ["##"]),
    ],
)
def test_pattern(tmp_path, board, move, expected):
    assert boards(loaded(tmp_path, grid(board, move))) == expected


def test_pattern_syntax_can_be_a_cell(tmp_path):
    text = grid("['?-/]']", r"pattern: '[?] - \/ \] -> > > > [?]'", "{'?': ~, '-': ~, '>': ~, /: ~, ']': ~}")
    assert boards(loaded(tmp_path, text)) == [">>>?"]


def test_a_wall_that_code_removes_is_matched_afterwards(tmp_path):
    text = grid("['a#']", "pattern: a. -> .a") + "    - do: board[0][1] = hole\n"
    text = text.replace("goal: false", "goal: at(0, 1) == apple")
    assert solve(loaded(tmp_path, text), engine="python").value == 2


def test_board_functions_and_pattern_variables(tmp_path):
    name = "{count('ab')} {find(hole)} {cells(apple)} [{at(-1, 0)}] "
    name += "{height}x{width} {(row, column, dr, dc)} {direction}"
    text = grid("[a.b, bba]", f'{{name: "{name}", pattern: a. -> .a}}')
    assert (
        children(loaded(tmp_path, text))[0].action == "5 (0, 1) [(0, 0), (1, 2)] [ ] 2x3 (0, 0, 0, 1) right"
    )
    assert (
        children(loaded(tmp_path, grid("[a.]", "pattern: a. -> .a")))[0].action == "a. -> .a at (0, 0) right"
    )


def test_the_board_is_drawn_from_its_legend(tmp_path):
    legend = "{a: {text: A, fill: red, also: x}, .: hole}"
    problem = loaded(tmp_path, grid("['x.', ' a']", "do: pass", legend) + "  state: {turn: 1}")
    picture = problem.picture(problem.initial)
    assert isinstance(picture, Picture)
    assert str(picture) == "A.\n A\nturn=1"
    assert [cell.fill for cell in picture.rows[1]] == ["", "#e5534b"]


@pytest.mark.parametrize(
    ("text", "marker", "words"),
    [
        (grid("[a., .x]", "do: pass"), "x]", "'x' is not in the legend"),
        (grid("|\n      a.\n      .x", "do: pass"), "x\n", "'x' is not in the legend"),
        (grid("|\n      a . a\n       . a", "do: pass"), "a . a", "side by side"),
        (grid("|\n        ####\n      ###..#\n      #a...#", "do: pass"), "###..#", "`|2`"),
        (grid(">\n      aa\n      ..", "do: pass"), ">", "joins these rows"),
        (grid("[" + "a" * 10_001 + "]", "do: pass"), "aaa", "10,000 cells"),
        (grid("[a.]", "pattern: az -> .a"), "z ->", "'z' is not in the legend"),
        (grid("[a.]", "pattern: a. -> .aa"), "a. ->", "same cells"),
        (grid("[a.]", "pattern: a. #b -> .a"), "a. #", "put it in quotes"),
        (grid("[a.]", "pattern: a. -> [ab]."), "[ab]", "same length"),
        (grid("[a.]", f"pattern: {'a' * 36}b -> {'a' * 37}"), "b ->", "limit of 36"),
        (grid("[a.]", "{pattern: a/. -> ./a, directions: all}"), "a/.", "diagonally"),
        (grid("[a.]", "{pattern: a. -> .a, directions: rigth}"), "rigth", "did you mean 'right'?"),
        (grid("[a.]", "{do: pass, directions: up}"), "up", "belongs to a move with a `pattern`"),
        (grid("[a.]", "pattern: a. -> .a") + "  state: {row: 0}", "pattern", "also a field"),
        (grid("[a.]", "do: pass", "{a: {fill: rde}, .: b}"), "a: {", "did you mean 'red'?"),
        (grid("[a.]", "do: pass", "{ab: x}"), "ab:", "one character"),
        (grid("[a.]", "do: pass", "{a: {also: .}, .: x}"), ".: x", "twice"),
    ],
    ids=lambda value: value[-16:],
)
def test_mistake(tmp_path, text, marker, words):
    assert_refused(tmp_path, text, marker, words)


@pytest.mark.parametrize(
    "saved",
    [
        b"oo.o\n..o.\n",
        b"\xef\xbb\xbfoo.o  \r\n..o.",
        "\n\n예제 입력 1\n  oo.o\n  ..o.\n\n".encode(),
        "; level 1\noo.\u200bo\xa0\n..o.\t\n".encode("utf-16"),
        b"2 4\noo.o\n..o.\n",
        b"```\noo.o\n..o.\n```\n",
    ],
)
def test_input_replaces_the_board_however_it_was_saved(tmp_path, saved):
    (tmp_path / "board.txt").write_bytes(saved)
    problem = built("peg_solitaire", input=tmp_path / "board.txt")
    assert problem.initial.board == [list("oo.o"), list("..o.")]


def test_one_bad_board_stops_no_other():
    text = "First board\noo.\n\noxo\no..\n\n; third\no.o\n"
    results = run_json("run", "peg_solitaire", "--input", "-", stdin=text)
    assert [(r["name"], r.get("status")) for r in results] == [
        ("First board", "optimal"),
        ("input #2", None),
        ("third", "infeasible"),
    ]
    assert results[1]["error"].startswith("<stdin>:4:2: 'x' is not in the legend")


def test_a_grid_without_a_board_asks_for_one(tmp_path):
    path = write(tmp_path, grid("", "do: pass").replace("    board: \n", ""))
    assert "needs an instance" in run("run", path).stderr


def jumps(rows):
    """Peg solitaire's moves, worked out on a set of cells."""
    cells = {(r, c): char for r, row in enumerate(rows) for c, char in enumerate(row)}
    for r, c in cells:
        for dr, dc in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            line = [(r + dr * k, c + dc * k) for k in range(3)]
            if [cells.get(cell) for cell in line] == list("oo."):
                after = cells | dict(zip(line, "..o", strict=True))
                yield "/".join("".join(after[i, j] for j in range(len(row))) for i, row in enumerate(rows))


PEGS = type(load("peg_solitaire"))


@settings(max_examples=many(60))
@given(
    st.integers(1, 6).flatmap(
        lambda n: st.lists(st.text("oo. ", min_size=n, max_size=n), min_size=1, max_size=6)
    )
)
def test_a_pattern_matches_exactly_where_it_should(rows):
    assert boards(PEGS([list(row) for row in rows])) == list(jumps(rows))


def test_sokoban_in_two_patterns_finds_the_published_optima():
    for case in cases(public("microban.jsonl"))[:3]:
        problem = built(BOXES, input=Input(Source(case["input"]), case["name"]))
        assert solve(problem, strategy="bfs", engine="python").value == case["moves"]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ('count("peg") == 0', "write peg without quotes"),
        ('board[0][0] == "peg"', "write peg without quotes"),
        ("find(peg) == [0, 2]", "never equals a list"),
    ],
)
def test_a_test_of_the_board_that_can_never_hold_is_refused(goal, message, tmp_path):
    grid = "grid: {legend: {o: peg, .: hole}, board: oo.}"
    (tmp_path / "pegs.yaml").write_text(
        f"rules:\n  {grid}\n  moves:\n    - pattern: oo. -> ..o\n  goal: {goal}\n"
    )
    result = run("run", tmp_path / "pegs.yaml")
    assert result.exit_code == 2
    assert "pegs.yaml:5:" in result.stderr
    assert message in result.stderr
