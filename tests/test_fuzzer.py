"""A quick slice of the fuzzer, and that the fuzzer itself can be trusted."""

import ast
import os
import re
import subprocess
import sys
from contextlib import closing
from itertools import islice

import pytest
from support import ROOT, many

from fuzz import find_failures
from fuzz.__main__ import main
from fuzz.campaign import Tally, run_campaign, seeds_from
from fuzz.oracle import judge
from fuzz.programs import GRAMMARS, Program, all_productions, generate
from fuzz.shrinking import shrink
from fuzz.worker import Worker, WorkerError
from statesearch import CompileError, InputError, RuleError
from statesearch.compiler.stdlib.registry import FUNCTIONS

COUNTING = "rules: {state: {n: 0}, moves: [{when: n < 3, do: n += 1}], goal: n == 3}\n"
SOLVED = Program("yaml", COUNTING)
COUNTED = Program("yaml", '# run: {"call": "count"}\n' + COUNTING)


def worker(prepare, **options):
    return closing(Worker(os.environ["STATESEARCH_CACHE"], prepare, **options))


@pytest.mark.parametrize(("language", "programs"), [("python", many(35)), ("yaml", many(12))])
def test_the_engines_agree_on_a_slice(language, programs):
    tally = Tally()
    run_campaign(islice(seeds_from(0, language), programs), tally, shrinks=False)
    assert not [f"--replay {failure.seed}: {failure.outcome}" for failure in tally.failures]
    assert tally.outcomes["compiled"] > programs / 2


def test_a_seed_gives_one_program_under_any_hash_seed():
    script = "from fuzz.programs import generate; print([generate(n).program.text for n in range(25)])"
    texts = [generate(seed).program.text for seed in range(25)]
    assert len(set(texts)) == 25
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT, env=environment, text=True
        )
        assert ast.literal_eval(printed) == texts


def test_python_programs_are_well_formed():
    for seed in islice(seeds_from(1000, "python"), 100):
        ast.parse(generate(seed).program.text)


@pytest.mark.parametrize("language", GRAMMARS)
def test_every_hole_can_be_filled(language):
    holes = {hole for production in all_productions(language) for hole in production.holes}
    assert holes <= {each.kind for each in (*GRAMMARS[language], *all_productions(language))} | {"block"}


@pytest.mark.parametrize(
    ("python", "compiled", "kind"),
    [
        ({"value": 1}, {"value": 1}, "compiled"),
        ({"value": 1}, {"value": 2}, "wrong-answer"),
        ({"value": 1}, RuleError("a fault"), "wrong-answer"),
        ({"value": 1}, CompileError("no recursion"), "refused"),
        ({"value": 1}, CompileError("LLVM refused them"), "raw-llvm-message"),
        ({"value": 1}, CompileError("Python and the compiled code disagree on a move"), "witness"),
        ({"value": 1}, CompileError("the compiler cannot follow this code"), "unforeseen"),
        ({"value": 1}, KeyError(), "stray-KeyError"),
        (KeyError(), KeyError(), "stray-KeyError"),
        (RuleError("a fault"), RuleError("a fault"), "raised"),
        (RuleError("a fault"), CompileError("no recursion"), "raised"),
        (RuleError("a fault"), CompileError("LLVM refused them"), "raw-llvm-message"),
        (RuleError("a fault"), {"value": 1}, "swallowed-error"),
        (InputError("a typo"), None, "invalid"),
    ],
)
def test_the_oracle(python, compiled, kind):
    outcome = judge({"python": python, "compiled": compiled}.get)
    assert outcome.kind == kind
    assert outcome.failed == (kind not in ("compiled", "refused", "raised", "invalid"))


FORK = """
# run: {"call": "solve", "strategy": "dfs"%s}
from statesearch import Move, Problem
class Fuzzed(Problem):
    initial = 0
    def transitions(self, n):
        for step in {n + 3, n + 2, n + 1} if n == 0 else ():
            yield Move(step, step, 1)
    def is_goal(self, n):
        return n > 0
"""


def test_only_the_order_of_a_sets_moves_may_differ():
    strict, lenient = (Program("python", FORK % option) for option in ("", ', "any_order": true'))
    with worker(None) as honest:
        assert honest.judge(strict).detail.startswith("labels")
        assert honest.judge(lenient).kind == "compiled"
    with worker("sabotage:overcharge") as overcharging:
        assert overcharging.judge(lenient).detail.startswith("value")


def test_the_grammar_makes_plain_states_and_moves_in_any_order():
    drafts = [generate(seed) for seed in islice(seeds_from(0, "python"), 60)]
    assert {draft.root.kind for draft in drafts} == {"program", "plain_program", "mutable_program"}
    assert {draft.searches[0].get("any_order") for draft in drafts} == {None, True}


def test_a_crash_is_a_failure_and_the_worker_starts_again():
    with worker("sabotage:crash") as crashing:
        outcome = crashing.judge(SOLVED)
        assert (outcome.kind, outcome.failed) == ("crash", True)
        assert "70" in outcome.detail
        assert crashing.judge(COUNTED).kind == "compiled"


def test_it_finds_a_bug_in_the_compiler_without_the_witness():
    (found,) = find_failures(60, prepare="sabotage:unwitnessed_bug", stop_at_first=True)
    assert found.outcome.kind not in ("crash", "hang")


def test_a_hang_is_a_failure():
    with worker("sabotage:hang", hang_seconds=0.2) as hanging:
        outcome = hanging.judge(SOLVED)
    assert (outcome.kind, outcome.failed) == ("hang", True)


def test_a_preparation_that_is_missing_is_an_error_and_not_a_finding():
    with pytest.raises(WorkerError, match="absent"):
        find_failures(1, prepare="sabotage:absent")


def test_shrinking_keeps_the_failure_and_drops_the_rest():
    def still_fails(program):
        return "sorted(" in program.text

    drafts = (generate(seed) for seed in seeds_from(0, "python"))
    draft = next(each for each in drafts if still_fails(each.program))
    small = shrink(draft, still_fails)
    assert still_fails(small)
    assert len(small.text) < len(draft.program.text) / 3


def test_a_failure_is_shrunk_and_saved_as_a_file_that_fails_again(tmp_path, capsys):
    prepare = ["--prepare", "sabotage:miscount"]
    (found,) = find_failures(20, prepare="sabotage:miscount", only="yaml", stop_at_first=True)
    assert main(["--replay", str(found.seed), "--out", str(tmp_path), *prepare]) == 1
    (saved,) = tmp_path.iterdir()
    assert saved.read_text().startswith(f"# seed {found.seed}: wrong-answer\n# expanded")
    assert len(saved.read_text()) < len(found.program.text)
    capsys.readouterr()
    assert main(["--replay", str(saved), *prepare]) == 1
    assert capsys.readouterr().out.startswith("wrong-answer")


def test_the_grammar_names_every_function_that_the_compiler_imitates():
    words = {
        word for file in (ROOT / "fuzz/grammar").glob("*.py") for word in re.findall(r"\w+", file.read_text())
    }
    theirs = (it for it in FUNCTIONS if not str(getattr(it, "__module__", "")).startswith("statesearch"))
    assert {it.__name__ for it in theirs if hasattr(it, "__name__")} - words == set()
