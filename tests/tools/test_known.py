import json
from pathlib import Path

import pytest
from support import DATA, cases, run, run_json

from statesearch.tools.known import comparison
from statesearch.tools.known.files import read_known

ONE, THREE = "1 2\n01\n", "1 4\n0aA1\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(*pairs):
    return "".join(json.dumps({"input": given, "answer": answer}) + "\n" for given, answer in pairs)


def check(problem, text, *flags):
    Path("known.jsonl").write_text(text)
    return run("check", problem, "--known", "known.jsonl", *flags)


@pytest.mark.parametrize("name", ["young_shark", "marble_escape"])
def test_the_shipped_rules_give_the_known_answers(name):
    total = len(cases(DATA / f"{name}.jsonl"))
    done = run("check", name, "--known", DATA / f"{name}.jsonl", "--no-compiled")
    assert (done.exit_code, done.stdout) == (0, f"passed: the rules give {total} of {total} known answers.\n")


def test_every_failure_is_listed_with_its_place():
    done = check("key_maze", lines((ONE, 2), (THREE, 3), ("1 2\n0?\n", 1), (THREE, -1)))
    first, unreadable, last, summary = done.stdout.splitlines()
    assert first == "known.jsonl:1: the known answer is 2, but the rules give 1"
    assert unreadable.startswith("known.jsonl:3: the input:2:2: ") and last.startswith("known.jsonl:4: ")
    assert summary == "failed: the rules give 1 of 4 known answers; 2 with another answer; 1 unreadable."
    assert done.exit_code == 1
    found = run_json("check", "key_maze", "--known", "known.jsonl")
    assert [(case["ok"], case["got"]) for case in found] == [
        (False, "1"),
        (True, "3"),
        (False, None),
        (False, "3"),
    ]
    assert [run("check", "key_maze", "--known", "known.jsonl", "--pick", n).exit_code for n in (2, 3, 5)] == [
        0,
        2,
        2,
    ]


def test_settings_and_the_depth_are_part_of_the_question():
    assert check("key_maze", lines((THREE, -1)), "--max-depth", 2).exit_code == 0
    shark = (DATA / "young_shark.jsonl", "--set", "turn=clockwise", "--no-compiled")
    assert run("check", "young_shark", "--known", *shark).exit_code == 1


@pytest.mark.parametrize(("answer", "code"), [(9, 4), (-1, 4), (3, 1)])
def test_what_is_not_proved_does_not_pass_but_may_be_refuted(answer, code):
    assert check("key_maze", lines(("0........1", answer)), "--node-limit", 2).exit_code == code


def test_a_fault_in_the_rules_is_one_cases_failure():
    Path("p.yaml").write_text(
        "params: {n: 1}\nrules:\n  state: {a: 0}\n  moves: [{when: a < 3, do: a += 3 // n}]\n  goal: a == 3\n"
    )
    done = check("p.yaml", lines(({"n": 0}, 1), ({"n": 3}, 3)))
    assert done.exit_code == 1 and "give 1 of 2 known answers; 1 with a fault in the rules" in done.stdout


@pytest.mark.parametrize(
    "given",
    [
        {"capacity": 11, "weights": [5, 6], "worths": [1, 2]},
        '{\n "capacity": 11,\n "weights": [\n  5,\n  6\n ],\n "worths": [1, 2]\n}',
        "weights:\n  - 5\n  - 6\ncapacity: 11  # 용량\nworths:\n- 1\n- 2",
    ],
)
def test_without_a_file_format_an_input_gives_the_params(given):
    assert check("knapsack", lines((given, 3)), "--set", "capacity=1").exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '{"name": "예제", "input": "1 2\\r\\n01", "answer": 1.0}\r\n\r\n',
        '# 예제\n{"name": "예제", "input": "1 2\\n01\\n", "answer": "1\\n", "source": null}',
        '[\n  {\n    "name": "예제",\n    "input": ["1 2", "01"],\n    "answer": 1\n  }\n]\n',
    ],
)
def test_a_file_as_people_save_it(text, encoding):
    Path("known.json").write_bytes(text.encode(encoding))
    ((name, _, given, answer),) = read_known(Path("known.json"))
    assert (name, given, answer) == ("예제", ONE, "1")


def test_a_folder_is_read_in_counting_order_with_its_subfolders():
    files = {"10.in": THREE, "10.out": "3\r\n", "2.IN": ONE, "2.OUT": "1", "secret/a.b.in": ONE}
    for name, text in (
        files | {"secret/a.b.ans": "1\n", "a.out": "\0", "._2.in": "\0", "notes.txt": ""}
    ).items():
        Path("data", name).parent.mkdir(exist_ok=True)
        Path("data", name).write_bytes(text.encode())
    found = run_json("check", "key_maze", "--known", "data")
    assert [(case["name"], case["ok"]) for case in found] == [("2", True), ("10", True), ("secret/a.b", True)]


@pytest.mark.parametrize(
    ("name", "path", "message"),
    [
        ("1.in", ".", "1.in: its answer is missing"),
        ("1.out", ".", "1.out: its input is missing"),
        ("1.txt", ".", "no known answers"),
        ("1.in", "1.in", "give the folder"),
        ("1.in", "nowhere", "cannot read the file"),
    ],
)
def test_a_bad_folder(name, path, message):
    Path(name).write_text("1")
    done = run("check", "key_maze", "--known", path)
    assert done.exit_code == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no known answers"),
        (lines((ONE, 1)) + "{'input': 1}", "known.jsonl:2:2: this is not valid JSON"),
        ('\n{"input": "01", "output": 1}', "known.jsonl:2: this case has no `answer`"),
        ("4 4", "expected a line such as"),
        (lines((3, 1)), "`input` must be text"),
        (lines((ONE, None)), "-1 for no solution"),
        pytest.param('{"a":' * 200_000, "too deep", id="deep"),
    ],
)
def test_a_bad_file(text, message):
    done = check("key_maze", text)
    assert (done.exit_code, done.stdout) == (2, "") and message in done.stderr


@pytest.mark.parametrize("flags", [("--input", "x"), ("--hash-seeds", 2)])
def test_a_flag_is_not_ignored_in_silence(flags):
    assert f"{flags[0]} has no meaning" in check("key_maze", lines((ONE, 1)), *flags).stderr


@pytest.mark.parametrize(
    ("known", "got", "same"),
    [
        ("10.828", "10.82842712474619", True),
        ("10.829", "10.82842712474619", False),
        ("10", "10.4", False),
        ("3.00", "3", True),
        ("1e3", "1000", True),
        ("9007199254740993", "9007199254740992", False),
        ("1 2", "1\n2", True),
        ("1", "1 2", False),
        ("yes", "YES", False),
    ],
)
def test_same_answer(known, got, same):
    assert comparison.same_answer(known, got) == same


def test_an_interruption_says_how_far_it_got(monkeypatch):
    def compare(prover, case, compare=comparison.compare):
        if case.input == THREE:
            raise KeyboardInterrupt
        return compare(prover, case)

    monkeypatch.setattr(comparison, "compare", compare)
    done = check("key_maze", lines((ONE, 1), (THREE, 3)))
    assert done.exit_code == 130 and done.stdout.startswith("interrupted after 1 of 2: ")
