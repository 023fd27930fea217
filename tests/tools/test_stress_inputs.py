"""`stress` with known answers and generator commands, and what its report claims."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stress_support import PYTHON, adder, scratch, stress  # noqa: F401
from support import ROOT, run

from statesearch.cli.shell import command_line
from statesearch.tools.stress import program, trials
from statesearch.tools.stress.generator import split_command

pytestmark = pytest.mark.usefixtures("scratch")
RIGHT, NO_SEVENS = adder("print(sum(ns))"), adder("print(sum(n for n in ns if n != 7))")
LAMPS = """
rules:
  grid:
    legend: {x: lit, o: dark}
  moves:
    - for: {c: range(width)}
      when: board[0][c] == lit
      do: board[0][c] = dark
  goal: count(lit) == 0
"""
COUNTS_TO_TWO = (*PYTHON, "-c", "print(min(2, input().count('x')))")


def generator(code):
    Path("my gen.py").write_text(f"import random, sys\nrandom.seed(seed := int(sys.argv[1]))\n{code}")
    return "--generator", command_line(*PYTHON, "my gen.py")


def known(*pairs):
    Path("known.jsonl").write_text("\n".join(json.dumps({"input": i, "answer": a}) for i, a in pairs))
    return "--known", "known.jsonl"


def shown(problem, command, *flags):
    return run("stress", problem, *flags, "--", *command).stdout


def test_known_inputs_come_before_the_generated_ones():
    flags = known(("1 2", 3), ("100", 100))
    assert "agrees on 2 known cases and 4 generated cases" in shown("total.py", RIGHT, *flags, "--cases", 4)
    assert "agrees on 2 known cases." in shown("total.py", NO_SEVENS, *flags, "--cases", 0)
    report = stress("total.py", adder("print(sum(ns) % 100)"), *flags, "--cases", 0)
    assert (report["cases"], report["known"], report["counterexample"]["known"]) == (2, 2, "known.jsonl:2")


def test_a_known_input_is_shrunk_and_few_inputs_make_a_mistake_only_likely():
    flags = known(("1 7 20", 28), ("7 7", 14), ("30 7", 37), ("5 5", 10))
    found = stress("total.py", NO_SEVENS, *flags, "--cases", 0)["counterexample"]
    assert (found["input"], found["shrunk"], found["known"], found["likely"]) == ("7", True, None, True)


def test_a_known_answer_needs_no_proof(monkeypatch):
    monkeypatch.setattr("statesearch.tools.stress.cases.PROOF_SECONDS", 0)
    assert stress("total.py", RIGHT, *known(("1 2", 3)), "--cases", 0)["cases"] == 1


@pytest.mark.parametrize("command", [RIGHT, NO_SEVENS])
def test_rules_that_contradict_a_known_answer_are_not_trusted(command):
    found = stress("total.py", command, *known(("1 7", 1)))["counterexample"]
    assert "known.jsonl:1, the known answer is 1, but the rules give 8" in found["hint"]
    assert (found["diagnosis"], found["shrunk"]) == (None, False)


def test_a_known_input_that_the_rules_cannot_read_still_tests_the_program():
    text = shown("total.py", (*PYTHON, "-c", "print(1)"), *known(("one two", 3)), "--cases", 0)
    assert "from known.jsonl:1, not shrunk:" in text and "replay" not in text


def test_a_generator_gets_other_numbers_under_another_seed():
    flags = generator("print(seed); print(seed, file=open('seeds', 'a'))")
    for seed in (0, 1, -5):
        assert stress("total.py", RIGHT, *flags, "--cases", 3, "--seed", seed)["cases"] == 3
    seeds = list(map(int, Path("seeds").read_text().split()))
    assert seeds[:3] == [1, 2, 3] and len(set(seeds)) == 9 and all(0 <= seed < 2**31 for seed in seeds)


def test_a_generator_that_ignores_its_seed_is_noticed(monkeypatch):
    monkeypatch.setattr("statesearch.tools.stress.cases._REPEATS", 3)
    text = shown("total.py", RIGHT, *generator("print(4)"))
    assert "agrees on 1 case" in text and "repeats itself" in text


@pytest.mark.parametrize(
    ("code", "message"),
    [("1 / 0", "ZeroDivisionError"), ("pass", "printed nothing"), ("print('x')", "an invalid input")],
)
def test_a_broken_generator_command_is_bad_input(code, message):
    done = run("stress", "total.py", *generator(code), "--", *RIGHT)
    assert (done.exit_code, done.stdout) == (2, "") and message in done.stderr and " 1`" in done.stderr


@pytest.mark.parametrize("command", ["", "'open", "no-such-generator"])
def test_a_generator_that_cannot_run(command):
    done = run("stress", "total.py", "--generator", command, "--", *RIGHT)
    assert done.exit_code == 2 and "--generator" in done.stderr


def test_a_windows_command_keeps_its_backslashes():
    assert split_command(r'"C:\My Py\py.exe" .\gen.py #1', windows=True) == [
        r"C:\My Py\py.exe",
        r".\gen.py",
        "#1",
    ]


def test_a_judge_does_not_shrink_a_board_that_is_not_in_its_format():
    found = stress("key_maze", (*PYTHON, "-c", "print(9)"), *known(("0..\n...\n...\n..1", 5)), "--cases", 0)
    assert found["counterexample"]["shrinking"] == "unavailable"


def test_a_yaml_puzzle_says_what_it_needs_and_works_with_each_source_of_inputs(monkeypatch):
    monkeypatch.setattr("statesearch.tools.stress.tester._FRESH_CASES", 3)
    Path("lamps.yaml").write_text(LAMPS)
    done = run("stress", "lamps.yaml", "--", *COUNTS_TO_TWO)
    assert done.exit_code == 2 and "--generator" in done.stderr and "lamps_judge.py" in done.stderr

    assert stress("lamps.yaml", COUNTS_TO_TWO, *known(("xox", 2)))["cases"] == 1
    text = shown("lamps.yaml", COUNTS_TO_TWO, *generator("print('o' + 'x' * seed)"))
    assert "A failing input, not shrunk:\n    oxxx\n" in text and "simplest" not in text
    assert run(*shlex.split(text.splitlines()[-1])[1:]).exit_code == 0

    Path("lamps_judge.py").write_text(
        "from statesearch.testing import Judge\nclass J(Judge):\n"
        "  def generate(self, random): return ''.join(random.choices('xo', k=7))\n"
        "  def shrink(self, text): return [text[:i] + text[i + 1 :] for i in range(len(text))]\n"
    )
    assert "The simplest failing input found:\n    xxx\n" in shown(
        "lamps.yaml", COUNTS_TO_TWO, "--judge", "lamps_judge.py"
    )


def test_without_a_file_format_an_input_gives_the_params(monkeypatch):
    monkeypatch.setattr("statesearch.tools.stress.tester._FRESH_CASES", 3)
    shutil.copy(ROOT / "problems" / "knapsack.yaml", ".")
    flags = generator("""print('{"capacity": %d, "weights": [2, 2], "worths": [5, 6]}' % seed)""")
    takes_one = (*PYTHON, "-c", "import json; print(6 * (json.loads(input())['capacity'] > 1))")
    found = stress("knapsack.yaml", takes_one, *flags)["counterexample"]
    assert (json.loads(found["input"])["capacity"], found["expected"]) == (4, "11")
    assert "11" in run(*shlex.split(found["replay"])[1:]).stdout


def test_the_korean_guides_own_puzzle(monkeypatch):
    monkeypatch.setattr("statesearch.tools.stress.tester._FRESH_CASES", 3)
    guide = (ROOT / "docs" / "guide.ko.md").read_text(encoding="utf-8")
    _, rules, generating = re.findall("```python\n(.*?)```", guide, re.DOTALL)
    Path("hide.py").write_text(rules)
    assert run("check", "hide.py", *known(("5 17", 4), ("9 2", 7))).exit_code == 0
    only_walks = adder("print(abs(ns[0] - ns[1]))")
    found = stress("hide.py", only_walks, *generator(generating))["counterexample"]
    assert int(found["expected"]) < int(found["got"]) and not found["shrunk"]
    assert run(*shlex.split(found["replay"])[1:]).exit_code == 0


def test_an_input_of_several_instances_has_a_line_for_each():
    Path("lamps.yaml").write_text(LAMPS)
    command = (*PYTHON, "-c", "for row in open(0).read().split(): print(min(2, row.count('x')))")
    found = stress("lamps.yaml", command, *known(("xo\n\nxxx\n\nx", "1\n3\n1")))["counterexample"]
    assert found["hint"] is None and "--pick 2" in found["replay"]


def test_an_input_is_called_simplest_only_after_shrinking_to_the_end(monkeypatch):
    flags = (*known(("1 7 2 3 4 5", 22)), "--cases", 0)
    assert "The simplest failing input found:\n    7\n" in shown("total.py", NO_SEVENS, *flags)
    assert "not shrunk; nothing simpler" in shown("total.py", adder("print(sum(ns[:5]))"), *flags)
    monkeypatch.setattr("statesearch.tools.stress.tester.SHRINK_RUNS", 1)
    assert "shrunk part of the way:\n    7 2 3 4 5\n" in shown("total.py", NO_SEVENS, *flags)


@pytest.mark.parametrize(
    ("code", "everything", "hint"),
    [
        ("1 / 0", True, None),
        ("print(sum(ns) + 1)", True, None),
        ("print(1000)", True, "same on every input"),
        ("print('answer:', sum(ns))", True, "right answer and more"),
        ("print(sum(ns) + (len(ns) != 8))", False, None),
    ],
)
def test_a_program_that_fails_on_everything(code, everything, hint):
    found = stress("total.py", adder(code))["counterexample"]
    assert found["fails_on_everything"] == everything
    assert hint in found["hint"] if hint else found["hint"] is None


def test_a_mistake_that_shows_only_sometimes_is_likely(monkeypatch):
    monkeypatch.setattr("statesearch.tools.stress.diagnosis.EVIDENCE_CASES", 20)
    text = shown("total.py", adder("print(sum(n for n in ns if n != 7 or len(ns) % 2))"))
    assert "your program likely behaves as if sevens do not count" in text and "of its wrong answers" in text


def interrupt_at(monkeypatch, run_number):
    runs = []

    def run_program(*arguments):
        runs.append(arguments)
        if len(runs) == run_number:
            raise KeyboardInterrupt
        return program.run_program(*arguments)

    monkeypatch.setattr(trials, "run_program", run_program)


def test_an_interruption_says_how_far_it_got(monkeypatch):
    interrupt_at(monkeypatch, 4)
    done = run("stress", "total.py", "--", *RIGHT)
    assert (done.exit_code, done.stdout) == (
        130,
        "interrupted: your program agrees on 3 cases (seed 0) so far.\n",
    )


def test_an_interruption_keeps_the_counterexample_so_far(monkeypatch):
    interrupt_at(monkeypatch, 3)
    done = run("stress", "total.py", *known(("1 7 2 3", 13)), "--cases", 0, "--json", "--", *NO_SEVENS)
    report = json.loads(done.stdout)
    found = report["counterexample"]
    assert (done.exit_code, report["interrupted"], report["runs"]) == (130, True, 2)
    assert (Path(found["file"]).read_text(), found["shrinking"]) == ("7 2 3", "stopped")


@pytest.mark.parametrize("encoding", ["cp949", "utf-8"])
@pytest.mark.parametrize("before", [0, 3000, 3001, 3002])
def test_standard_error_is_read_in_the_named_encoding(encoding, before):
    data = ("가" * before + " 배열 범위를 벗어났습니다").encode(encoding)
    Path("noisy.py").write_text(f"import sys; sys.stderr.buffer.write({data!r})")
    errors = program.run_program((*PYTHON, "noisy.py"), "", 60, encoding).errors
    assert errors.endswith("배열 범위를 벗어났습니다")


def test_output_loses_nothing_but_its_line_ends():
    Path("odd.py").write_text(r"import sys; sys.stdout.buffer.write('5\u200b\r\n'.encode())")
    assert program.run_program((*PYTHON, "odd.py"), "", 60).output == "5\u200b\n"


def test_a_windows_crash_is_named(monkeypatch):
    class Overflowing(subprocess.Popen):
        def wait(self, timeout=None):
            super().wait(timeout)
            self.returncode = 3221225725

    monkeypatch.setattr(subprocess, "Popen", Overflowing)
    reason = program.run_program((sys.executable, "-Sc", ""), "", 60).reason
    assert reason == "crashed with a stack overflow (0xC00000FD)"
