import pytest
from support import cases, from_text, many, public, run, run_json, solve_on_both

from statesearch import InputError, Source, load, solve
from statesearch_problems.rush_hour import RushHour

GRID = "DD..HH\n.CCG.J\n.AAGBJ\n....B.\n...FII\nEEEF..\n"
LINE = GRID.replace("\n", "").replace(".", "o")


def boards(text):
    return [str(i if isinstance(i, InputError) else i.data) for i in RushHour.read(Source(text))]


def test_known_answers_and_state_counts():
    known = cases(public("rush_hour.jsonl"))
    for case in known[: many(len(known))]:
        result = solve(problem := from_text(RushHour, case["input"]), engine="compiled")
        assert (result.status, problem.answer(result)) == ("optimal", str(case["answer"])), case["name"]
        (count,) = run_json("count", "rush_hour", "--input", "-", "--engine", "compiled", stdin=case["input"])
        assert count["states"] == case["states"], case["name"]


def test_the_database_is_a_batch():
    path = public("rush_hour_database.txt")
    results = run_json("run", "rush_hour", "--input", path, "--engine", "compiled")
    assert [r["value"] for r in results] == [int(row.split()[0]) for row in path.read_text().splitlines()]


def test_the_engines_agree_and_the_bound_changes_no_answer():
    assert solve_on_both(load("rush_hour")).value == solve(load("rush_hour"), strategy="bfs").value == 7


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        LINE,
        f"07 {LINE} 1234\n",
        f'moves,board,states\n7,"{LINE}",1234\n',
        f"Puzzle 1\n6 6\n{GRID}",
        f"LEVEL 1\n{GRID}",
        f"# A hard one\n{GRID}",
        GRID.replace("\n", "\n\n"),
        "\n".join(" ".join(row) for row in GRID.split()),
    ],
)
def test_forms_of_one_board(text):
    assert [board.replace("o", ".") for board in boards(text)] == [GRID.strip()]


def test_a_bad_board_stops_no_other():
    found = boards(f"{LINE}\n{LINE[1:]}\n{GRID}\n{GRID.replace('J', '?')}\n{GRID}")
    assert [text[:6] for text in found] == ["DDooHH", "line 2", "DD..HH", "line 1", "DD..HH"]


def test_other_sizes_walls_and_targets():
    result = solve(from_text(RushHour, "XX.B.\n...B.\nx....", target="X"))
    assert result.labels == ["B down 1", "X right 3"]
    for blocked in ("AA.x\n....", "AABB\n....", "AA.B\n...B"):
        assert solve(from_text(RushHour, blocked)).status == "infeasible"
    assert solve(from_text(RushHour, "..AA\n....")).value == 0


CARD = "AA....\n......\nXX..B.\n....B.\n......\n......\n"
LOWER = CARD.replace("A", ".").replace("X", "r")
FULL = "BBCCDDEE FFGGHHII JJKKLLMM AA...... NNOOPPQQ RRSSTTUU VVWWXX.. ........".replace(" ", "\n")


@pytest.mark.parametrize(
    ("text", "red", "value", "noted"),
    [
        (CARD, "X", 2, True),
        (CARD.replace("\n", ""), "X", 2, True),
        (CARD.replace("A", "."), "X", 2, True),
        (CARD.replace("A", ".").replace("B", "A"), "X", 2, True),
        (CARD.replace("X", "R"), "R", 2, True),
        (CARD.replace("X", "r"), "r", 2, True),
        (LOWER, "r", 2, True),
        (f"Four\n{LOWER}", "r", 2, True),
        (LOWER.replace("\n", ""), "r", 2, True),
        ("\n".join(" ".join(row) for row in LOWER.split()), "r", 2, True),
        ("\n".join(",".join(row) for row in LOWER.split()), "r", 2, True),
        (CARD.translate(str.maketrans("AX", "XA")), "A", 2, True),
        (CARD.replace("X", "x"), "A", 1, True),
        (CARD.replace("X", "Z"), "A", 1, True),
        (CARD.replace("X", "."), "A", 1, False),
        (GRID, "A", 7, False),
        (FULL, "A", 1, False),
    ],
    ids=range(17),
)
def test_the_red_car_is_found_and_any_doubt_is_noted(text, red, value, noted):
    result = solve(from_text(RushHour, text), engine="python")
    assert (result.status, result.value, result.labels[-1][0]) == ("optimal", value, red)
    assert (f"Took {red} for the red car" in result.note) == noted


@pytest.mark.parametrize(("target", "value"), [("A", 1), ("X", 2)])
def test_an_explicit_target_wins_and_needs_no_note(target, value):
    (result,) = run_json("run", "rush_hour", "--input", "-", "--set", f"target={target}", stdin=CARD)
    assert (result["value"], result["note"]) == (value, "")


def test_a_guessed_red_car_compiles():
    assert solve_on_both(from_text(RushHour, LOWER)).labels == ["B down 2", "r right 4"]


@pytest.mark.parametrize(
    "command", ["run", "run --answer", "replay", "compare --engine python --node-limit 200"]
)
def test_a_guess_is_told_once_in_every_form_of_output(command):
    done = run(*command.split(), "rush_hour", "--input", "-", stdin=CARD)
    assert (done.exit_code, done.output.count("Took X for the red car")) == (0, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("BB..\n....", "no red car 'A', 'X' or 'r'; name another"),
        ("AA..\n....\nXX..\n....", "line 3, column 1: the red car may be 'A' or 'X'; say with"),
        ("....\nAAXX\n....", "the red car may be 'A' or 'X'"),
        ("XX..\n....\n...r", "line 3, column 4: the piece 'r' has one cell"),
        ("X...\nX.BB", "the red car 'X' must lie across.*`target`"),
        ("b b . .\nA A . .\n. . . .", "line 1, column 1: 'b' is not a symbol"),
        ("A...\nA...", "must lie across"),
        ("AA.B\n....", "line 1, column 4: the piece 'B' has one cell"),
        ("AA.B\nB...", "line 2, column 1: the piece 'B' must be one straight line"),
        ("AA.A\n....", "line 1, column 4: the piece 'A' must be"),
        ("bbcc\nAA..\n....", "line 1, column 1: 'b' is not a symbol"),
        ("bc..\nAA..\n....", "line 1, column 1: 'b' is not a symbol"),
        ("1 " + LINE[:-1] + "Z", "line 1, column 38: the piece 'Z' has one cell"),
        (LINE + "o", "this board has 37 cells"),
        ("1 " + LINE.replace("J", "j"), "line 1, column 14: 'j' is not a symbol"),
        ("AA..\n" * 16, "from 1 to 15 rows"),
    ],
)
def test_bad_input(text, message):
    with pytest.raises(InputError, match=message):
        from_text(RushHour, text)
