import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, ROOT, THOROUGH, cases, from_text, many, public, run, run_json, solve_on_both

from statesearch import solve
from statesearch_problems.young_shark import ARROWS, YoungShark

SAMPLE = "7 6 2 3 15 6 9 8\n3 1 1 8 14 7 10 1\n6 1 13 6 4 3 11 4\n16 1 8 7 5 2 12 2\n"


def test_the_sample_needs_no_heavy_library():
    script = (
        "import sys\nfrom statesearch.cli import main\n"
        "heavy = {'numba', 'numpy', 'networkx', 'llvmlite', 'rich', 'statesearch.api'}\n"
        "try: main()\n"
        "finally: print(heavy & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, "run", "problems/young_shark.yaml"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[0], lines[-1]) == (0, "young_shark: optimal, score 33 in 2 moves", "set()")
    assert "  2. eat fish 11 at (3, 3)  +11  33" in lines


@pytest.mark.parametrize("strategy", ["dfs", "best-score"])
@pytest.mark.parametrize("file", ["young_shark.jsonl", "young_shark_wide.jsonl", "public"])
def test_known_answers(file, strategy):
    for case in cases(public("young_shark.jsonl") if file == "public" else DATA / file)[
        :: 1 if THOROUGH else 3
    ]:
        problem = from_text(YoungShark, case["input"])
        result = solve_on_both(problem, strategy=strategy)
        assert (result.status, result.value) == ("optimal", case["answer"]), case["name"]
        if strategy == "dfs" and "tree_nodes" in case:
            assert result.expanded == case["tree_nodes"], case["name"]


def test_the_benchmark_board_in_constant_memory():
    problem = from_text(YoungShark, (DATA / "young_shark_7x7.txt").read_text())
    result = solve(problem, strategy="dfs", memory_limit="256K")
    assert (result.status, result.value, result.expanded, result.engine) == (
        "optimal",
        1225,
        5_893_954,
        "compiled",
    )


def simulate(board, start, reach, turn):
    """The rules again, on a dict of cells and with recursion."""
    steps = [None, (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1)]

    def hunt(sea, shark):
        sea = dict(sea)
        (meal, heading), sea[shark] = sea[shark], (0, 0)
        for fish in sorted(fish for fish, _ in sea.values() if fish):
            here = next(cell for cell in sea if sea[cell][0] == fish)
            for turns in range(8):
                way = (sea[here][1] - 1 + turns * (1 if turn == "anticlockwise" else -1)) % 8 + 1
                there = here[0] + steps[way][0], here[1] + steps[way][1]
                if there in sea and there != shark:
                    sea[here], sea[there] = sea[there], (fish, way)
                    break
        ray = [
            (shark[0] + steps[heading][0] * n, shark[1] + steps[heading][1] * n)
            for n in range(1, (reach or 9) + 1)
        ]
        return meal + max((hunt(sea, cell) for cell in ray if sea.get(cell, (0,))[0]), default=0)

    return hunt({(r, c): cell for r, row in enumerate(board) for c, cell in enumerate(row)}, start)


@st.composite
def games(draw):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(1, 5))
    fish = draw(st.permutations([*range(1, rows * columns + 3), 0, 0]).filter(lambda fish: fish[0]))
    cells = [(number, draw(st.integers(1, 8)) if number else 0) for number in fish[: rows * columns]]
    start = divmod(draw(st.sampled_from([at for at, cell in enumerate(cells) if cell[0]])), columns)
    board = [cells[row * columns : (row + 1) * columns] for row in range(rows)]
    return (
        board,
        start,
        draw(st.none() | st.integers(1, 3)),
        draw(st.sampled_from(["anticlockwise", "clockwise"])),
    )


@settings(max_examples=many(60))
@given(games(), st.sampled_from(["dfs", "best-score", "astar", "beam"]))
def test_engines_agree_with_a_separate_simulation(game, strategy):
    result = solve_on_both(YoungShark(*game), strategy=strategy)
    assert (result.status, result.value) == ("optimal", simulate(*game))


def with_arrows(gap):
    rows = [row.split() for row in SAMPLE.splitlines()]
    return "\n".join(
        " ".join(f"{row[i]}{gap}{ARROWS[int(row[i + 1]) - 1]}" for i in range(0, 8, 2)) for row in rows
    )


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace("\n", " ").encode(),
        with_arrows(" ").encode(),
        with_arrows("").encode(),
        with_arrows("").replace("↑", "⬆\ufe0f").encode(),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.replace("\n", "\r\n").encode("utf-16"),
        f"예제 입력 1\n\n{SAMPLE}".encode(),
        f"# 첫 번째 예제\n{SAMPLE}".encode(),
        SAMPLE.replace(" ", ", ").replace("\n", " \t\n\n").encode(),
        SAMPLE.replace(" ", "\xa0\u200b").strip().encode(),
    ],
)
def test_files_as_people_save_them(saved):
    assert run("run", "young_shark", "--input", "-", "--answer", stdin=saved).stdout == "33\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE.replace("14 7", "15 7"), ":2:9: duplicate fish 15"),
        (SAMPLE.replace("13 6", "13 9"), ":3:8: the direction of fish 13"),
        (SAMPLE.replace(" 10 1", ""), ":2:12: this row is short"),
        (SAMPLE.replace(" 10 1", " 10"), ":2:14: this row has 7 values"),
        (SAMPLE.replace("3 1 1 8", "0 1 1 8"), ":2:3: an empty cell is written `0 0`"),
        (SAMPLE.replace("13", "x"), ":3:5: a fish's number must be"),
        ("", ":1:1: the input is empty"),
        ("1 1 " * 10_001, "size limit of 10,000 cells"),
        ("1↑ " * 10_001, "size limit of 10,000 cells"),
    ],
    ids=range(9),
)
def test_bad_input_gets_one_line_with_its_place(text, message, tmp_path):
    (tmp_path / "board.txt").write_text(text, encoding="utf-8")
    result = run("run", "young_shark", "--input", tmp_path / "board.txt")
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert "board.txt:" in result.stderr
    assert message in result.stderr


THREE_ROWS = "".join(SAMPLE.splitlines(keepends=True)[:3])
THREE_COLUMNS = "\n".join(" ".join(row.split()[:6]) for row in SAMPLE.splitlines())


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        (THREE_ROWS, "This board is 3 x 4, but the judge's has 4 rows. Is a row missing?"),
        (THREE_COLUMNS, "This board is 4 x 3, but the judge's has 4 columns. Is a column missing?"),
        (SAMPLE, ""),
        (THREE_ROWS.replace("15", "17"), ""),
        (THREE_ROWS.replace("15 6", "0 0"), ""),
        ("1 7 2 7\n3 1 4 1", ""),
    ],
    ids=range(6),
)
def test_part_of_a_judges_board_is_solved_with_a_notice(text, notice):
    (result,) = run_json("run", "young_shark", "--input", "-", stdin=text)
    assert (result["status"], result["note"]) == ("optimal", notice)
    judged = run("run", "young_shark", "--input", "-", "--answer", stdin=text)
    assert (judged.exit_code, judged.stdout, judged.stderr.strip()) == (0, f"{result['value']}\n", notice)


@pytest.mark.parametrize("setting", ["start=[4, 0]", "start=3", "reach=0", "turn=left", "strat=[0, 0]"])
def test_bad_param_names_its_flag(setting):
    result = run("run", "young_shark", "--set", setting)
    assert result.exit_code == 2
    assert f"--set {setting.split('=')[0]}" in result.stderr


@pytest.mark.parametrize("target", ["young_shark", ROOT / "problems/young_shark.py:YoungShark"])
def test_json_has_the_promised_keys(target):
    (result,) = run_json("run", target)
    assert json.dumps(result["labels"]) == '["eat fish 15 at (2, 2)", "eat fish 11 at (3, 3)"]'
    assert " ".join(result) == (
        "name status stop_reason value bound labels note strategy engine expanded generated stored "
        "seconds compile_seconds"
        " assumes"
    )
