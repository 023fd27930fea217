"""`statesearch replay`: the best solution, the user's own moves, and what each choice could reach."""

import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, ROOT, cases, many, run
from tree_problems import AWKWARD, Awkward, Chain, Edges, Field, Mirror

from statesearch import InputError, Move, solve
from statesearch.cli import cli
from statesearch.core.options import Options
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.tools.replay.prospects import MoveEvaluator
from statesearch.tools.replay.typed_moves import TypedMoves
from statesearch.tools.replay.walk import Walk, along
from statesearch.view.pictures.strip import Snapshot, to_svg

PROBLEMS = ROOT / "tests" / "tree_problems.py"


def replay(*arguments, **keywords):
    return run("replay", *arguments, "--engine", "python", **keywords)


def field(side, *arguments):
    return replay(f"{PROBLEMS}:Field", "--set", f"side={side}", *arguments)


def lines(done):
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def walked(problem, choose):
    walk = Walk(Rules(problem))
    while move := choose(walk, walk.choices()):
        walk.take(move)
    return walk.path


def svg_words(markup):
    return [text.text for text in ElementTree.fromstring(markup).findall(".//{*}text")]


def test_the_best_solution_is_shown_board_by_board():
    done = replay("young_shark")
    assert done.exit_code == 0
    shown = lines(done)
    assert shown[:2] == ["Start score 7", "S↘ 2↙ 9← 10↑"]
    assert shown[6] == "1. eat fish 15 at (2, 2) +15 score 22"
    assert shown[-3:] == ["5↓ 4→ · S→", "", "young_shark: optimal, score 33"]
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(("terminal", "red"), [("truecolor", "48;2;229;83;75m"), ("", "48;5;167m")])
def test_a_terminal_gets_colours_that_it_has(terminal, red):
    def coloured(**more):
        return CliRunner().invoke(
            cli, ["replay", "young_shark"], color=True, env={"COLORTERM": terminal} | more
        )

    assert red in coloured(NO_COLOR="").stdout
    assert "\x1b" not in coloured(NO_COLOR="1").stdout


def test_detail_shows_the_meal_and_then_each_fish():
    words = [line for line in lines(replay("young_shark", "--detail")) if re.match("the |fish ", line)]
    assert words[:2] == ["the board as given", "the shark eats fish 7 and now faces ↘"]
    assert [int(line.split()[1]) for line in words[2:17]] == [fish for fish in range(1, 17) if fish != 7]
    assert len(words) == 1 + 16 + 15 + 14
    assert "no steps inside" in field(2, "--detail").stderr


@pytest.mark.parametrize(
    "moves",
    ["eat fish 12 at (1, 1), eat fish 6 at (0, 0)", "5,0", "5 0", "@1 @1", "Fish 12; fish 6", "(1,1),(0, 0)"],
)
def test_own_moves_may_be_spelt_in_many_ways(moves):
    done = replay("young_shark", "--moves", moves)
    assert done.exit_code == 0
    assert lines(done)[-1] == "young_shark: these moves are a solution: score 25 in 2 moves; no move is left"


@pytest.mark.parametrize("moves", ["RDD", "R D D", "r, d, d", "R,D\nD,"])
def test_one_letter_moves_may_run_together(moves):
    assert walked(Field(3), TypedMoves(moves)).states[-1] == (2, 1)


def test_moves_may_come_from_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "moves.txt").write_bytes("R\r\nD\r\n".encode("utf-16"))
    assert "a solution: cost 2 in 2 moves" in field(2, "--moves-file", tmp_path / "moves.txt").stdout
    assert "not a solution: cost 1 after 1 move" in field(2, "--moves", "R").stdout


@pytest.mark.parametrize("moves", ["fish 9", "12", "1", "@4", "@0", "fish 1"])
def test_an_illegal_move_is_refused_with_the_legal_ones(moves):
    done = replay("young_shark", "--moves", moves)
    assert done.exit_code == 2
    assert f"move 1, '{moves}', is not legal" in done.stderr
    assert re.findall(r"@\d  eat fish (\d+)", done.stderr) == ["12", "15", "8"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--moves", "eat fish"], "could be any of these"),
        (["--moves", "@3 @1"], "move 2, '@1', is not legal: there are no moves here"),
        (["--moves", "@1 @1", "--max-depth", "1"], "past the depth limit of 1"),
        (["--moves", "@1", "--moves-file", "x"], "not both"),
        (["--svg", "strip.png"], "must end in .svg"),
        (["--svg", "no/such/folder.svg"], "its folder does not exist"),
    ],
)
def test_bad_requests_are_refused(arguments, message):
    done = replay("young_shark", *arguments)
    assert done.exit_code == 2
    assert message in done.stderr


def test_moves_with_one_label_are_told_apart():
    problem = Edges([("S", "G", 5), ("S", "G", 2)])
    with pytest.raises(InputError, match="could be any of these"):
        walked(problem, TypedMoves("G"))
    assert walked(problem, TypedMoves("@1")).totals == [0, 5]
    assert walked(problem, along(solve(problem))).totals == [0, 2]


def test_any_label_can_be_typed_back():
    assert walked(Awkward(), TypedMoves(", ".join(AWKWARD))).actions == list(AWKWARD)


def test_a_replay_under_canonical_is_of_real_states():
    result = solve(Mirror(), engine="python")
    assert walked(Mirror(), along(result)).states == result.states == [-1, -2, -3, -4]


def test_no_solution_gives_the_exit_code_of_run():
    done = field(3, "--max-depth", "3", "--why")
    assert done.exit_code == 3
    assert "Field: infeasible within 3 moves" in lines(done)
    assert [line for line in lines(done) if "no solution" in line] == ["@1 R no solution", "@2 D no solution"]
    assert field(3, "--node-limit", "1").exit_code == 4


def test_why_answers_why_not_that_fish():
    assert lines(replay("young_shark", "--why"))[7:11] == [
        "@1 eat fish 12 at (1, 1) 25",
        "> @2 eat fish 15 at (2, 2) 33 best",
        "@3 eat fish 8 at (3, 3) 15",
        "stop here 7",
    ]


@pytest.mark.parametrize("case", cases(DATA / "young_shark.jsonl")[:10], ids=lambda case: case["name"])
def test_why_agrees_with_the_known_answer(case):
    done = replay("young_shark", "--input", "-", "--moves", "", "--why", stdin=case["input"])
    totals = re.findall(r"(\d+)  best", done.stdout) or re.findall(r"a solution: score (\d+)", done.stdout)
    assert set(map(int, totals)) == {case["answer"]}


def test_why_counts_the_moves_already_made_against_the_depth_limit():
    shown = lines(field(2, "--moves", "R", "--why", "--max-depth", "3"))
    assert shown[-4:-2] == ["@1 D 2 best", "@2 L no solution"]
    assert "@2 L 4" in lines(field(2, "--moves", "R", "--why", "--max-depth", "4"))


def test_why_does_not_claim_what_it_did_not_prove():
    claims = [
        line for line in lines(field(9, "--moves", "", "--why", "--node-limit", "3")) if line[:2] == "@1"
    ]
    assert claims == ["@1 R not proved: none found, the best is at least 2 (stopped at the node limit)"]


def test_why_proves_its_totals_even_when_the_solution_is_a_quick_one():
    shown = lines(replay("young_shark", "--why", "--first"))
    assert "@2 eat fish 15 at (2, 2) 33 best" in shown
    assert "> stop here 7" in shown


def test_why_leaves_the_problem_its_own_start():
    class RoundTrip(Chain):
        initial = (0, False)

        def transitions(self, state):
            yield Move("on", ((state[0] + 1) % self.length, True))

        def is_goal(self, state):
            return state == (self.initial[0], True)

    walk = Walk(Rules(RoundTrip(5)))
    (prospect,) = MoveEvaluator(walk.rules, Options(), Session()).prospects(walk, walk.choices())
    assert prospect.value == 5


def brute_force(problem, state, moves_left):
    totals = [0] if problem.is_goal(state) else []
    for _, child, value in problem.transitions(state) if moves_left else ():
        if (rest := brute_force(problem, child, moves_left - 1)) is not None:
            totals.append(value + rest)
    return (max if problem.sense == "maximize" else min)(totals, default=None)


@settings(max_examples=many(80))
@given(
    edges=st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 6)), min_size=6, max_size=12
    ),
    maximize=st.booleans(),
    max_depth=st.integers(1, 4),
    node_limit=st.none() | st.integers(0, 3),
    picks=st.lists(st.integers(0, 11), min_size=4, max_size=4),
)
def test_prospects_match_brute_force(edges, maximize, max_depth, node_limit, picks):
    problem = Edges([(a, b, value - 2 * maximize) for a, b, value in edges], 0, (3, 4), maximize)
    walk = Walk(Rules(problem, max_depth))
    evaluator = MoveEvaluator(walk.rules, Options(engine="python", node_limit=node_limit), Session())
    evaluator.learn(solve(problem, engine="python", max_depth=max_depth))
    sign = walk.rules.sign
    for pick in picks:
        choices, total = walk.choices(), walk.step.total
        here = brute_force(problem, walk.step.state, walk.moves_left)
        for prospect in evaluator.prospects(walk, choices):
            move = prospect.move
            rest = brute_force(problem, move.state, walk.moves_left - 1) if move else 0
            truth = None if rest is None else total + rest + (move.value if move else 0)
            if node_limit is None or prospect.status in ("optimal", "infeasible"):
                assert (prospect.value, prospect.status) == (
                    truth,
                    "infeasible" if truth is None else "optimal",
                )
            assert prospect.value is None or sign * prospect.value >= sign * truth
            assert None in (prospect.bound, truth) or sign * prospect.bound <= sign * truth
            is_best = prospect.value is not None and prospect.value == total + here
            assert prospect.best == is_best if node_limit is None else prospect.best <= is_best
        if choices:
            walk.take(choices[pick % len(choices)])


def test_svg_is_a_strip_of_boards(tmp_path):
    assert replay("young_shark", "--svg", tmp_path / "strip.svg").exit_code == 0
    words = svg_words((tmp_path / "strip.svg").read_bytes())
    assert [word for word in words if word.startswith("score")] == ["score 7", "score 22", "score 33"]
    assert [word for word in words if re.fullmatch("S.", word)] == ["S↘", "S↘", "S→"]
    replay("young_shark", "--detail", "--svg", tmp_path / "strip.svg")
    assert "the board as given" in svg_words((tmp_path / "strip.svg").read_bytes())


def test_a_long_strip_leaves_out_its_middle():
    words = svg_words(to_svg(Chain(0), [Snapshot("", "", state) for state in range(100_000)], most=4))
    assert words == ["0", "1", "… 99,996 more …", "99998", "99999"]


def test_awkward_text_stays_text(tmp_path):
    done = replay(f"{PROBLEMS}:Awkward", "--svg", tmp_path / "strip.svg")
    words = "".join(svg_words((tmp_path / "strip.svg").read_bytes())).replace(" ", "")
    for text in AWKWARD:
        assert text in done.stdout
        assert text.replace(" ", "") in words


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    (tmp_path / "bell.py").write_text(
        "from statesearch import Problem\n"
        "class Bell(Problem):\n"
        "    initial, sense, max_depth = '\\a', 'maximize', 1\n"
        "    def transitions(self, state): yield '\\a', state * 2, 1\n"
    )
    for arguments in (["--why"], ["--moves", "x"]):
        output = replay(f"{tmp_path / 'bell.py'}:Bell", *arguments).output
        assert "\a" not in output
        assert "\\x07" in output


def test_a_fault_in_detail_shows_its_line(tmp_path):
    (tmp_path / "broken.py").write_text(
        "from statesearch_problems.young_shark import YoungShark\n"
        "class Broken(YoungShark):\n"
        "    def detail(self, state, action):\n"
        "        yield 1 / 0\n"
    )
    done = replay(f"{tmp_path / 'broken.py'}:Broken", "--input", "-", "--detail", stdin="1 7 2 7")
    assert done.exit_code == 1
    assert "broken.py:4: ZeroDivisionError" in done.stderr


def test_a_huge_board_shows_the_place_of_the_move():
    shown = lines(field(200, "--set", "start=198"))
    assert shown.count("rows 179-199, columns 179-199") == 3
    assert sum("@" in line for line in shown) == 3


@pytest.mark.parametrize("problem", ["young_shark", "marble_escape", "sokoban"])
def test_why_is_the_same_on_both_engines(problem):
    arguments = (problem, "--moves", "@1", "--why")
    compiled = run("replay", *arguments, "--engine", "compiled")
    assert compiled.exit_code == 0
    assert "best" in compiled.stdout
    assert compiled.stdout == replay(*arguments).stdout
