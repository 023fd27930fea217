"""Several `--input` files, and files that hold too much."""

import tracemalloc
from pathlib import Path

import pytest
from support import THOROUGH, run, run_json

from statesearch import InputError, Source
from statesearch.core import source
from statesearch.spec import loading
from statesearch.spec.loading import Loader, Request
from statesearch.spec.problem_file import Input

FILES = {
    "a.txt": "1 0 2 3\n",
    "b.txt": "120345678\n1 1 2 0\n0 1 2 3\n",
    "other/a.txt": "1 3 2 0\n",
    "one.xsb": "; Start\n#####\n#@$.#\n#####\n",
    "two.xsb": "; Start\n######\n#@$ .#\n######\n",
    "car.txt": "AA..\n....\n",
    "card.txt": "XX..\n....\n",
    "stub.txt": "AA..\n...B\n",
}
BOTH = ("sliding_tiles", "--set=goal=blank-first", "--input", "a.txt", "--input", "b.txt")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("other").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)


def inputs(*names):
    return [word for name in names for word in ("--input", name)]


@pytest.mark.parametrize("workers", [1, 2])
def test_every_instance_of_every_file_runs_in_order(workers):
    results = run_json("run", *BOTH, "--input", "-", "--workers", workers, stdin="1 3 2 0")
    assert [(result["name"], result.get("value")) for result in results] == [
        ("a", 1),
        ("b #1", 2),
        ("b #2", None),
        ("b #3", 0),
        ("input", 2),
    ]
    assert results[2]["error"].startswith("b.txt:2:3: duplicate tile 1")


@pytest.mark.parametrize(
    "command", ["count --max-depth 2", "check --no-compiled --hash-seeds 0 --node-limit 9"]
)
def test_other_commands_take_every_file(command):
    assert [result["name"] for result in run_json(*command.split(), *BOTH)] == ["a", "b #1", "b #2", "b #3"]


def test_pick_counts_through_the_files():
    assert [run("run", *BOTH, "--pick", n, "--answer").stdout for n in (1, 2, 4)] == ["1\n", "2\n", "0\n"]
    assert "numbered from 1 to 4" in run("run", *BOTH, "--pick", 5).stderr
    (report,) = run_json("check", *BOTH, "--pick", 4, "--no-compiled", "--hash-seeds", 2)
    assert (report["name"], report["faults"], report["warnings"]) == ("b #3", [], [])


@pytest.mark.parametrize("command", ["replay", "compare --engine python --node-limit 99"])
def test_commands_for_one_instance_ask_which(command):
    assert "4 instances; choose one with --pick" in run(*command.split(), *BOTH).stderr
    picked = run(*command.split(), *BOTH, "--pick", 2)
    assert picked.exit_code == 0 and "optimal" in picked.stdout


def test_names_tell_the_files_apart():
    def names(problem, *files):
        return [result["name"] for result in run_json("run", problem, *inputs(*files))]

    assert names("sliding_tiles", "a.txt", "other/a.txt") == ["a.txt", str(Path("other/a.txt"))]
    assert names("sokoban", "one.xsb", "two.xsb") == ["one: Start", "two: Start"]
    assert names("sokoban", "one.xsb") == ["Start"]


@pytest.mark.parametrize("workers", [1, 2])
def test_errors_and_notices_name_their_own_file(workers):
    done = run(
        "run", "rush_hour", *inputs("car.txt", "stub.txt", "card.txt"), "--answer", "--workers", workers
    )
    assert (done.exit_code, done.stdout.split()) == (2, ["1", "?", "1"])
    error, notice = done.stderr.splitlines()
    assert error.startswith("error: stub: stub.txt:2:4: the piece 'B'")
    assert notice.startswith("card: Took X")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input - --input -", "only once"),
        ("--input a.txt --input none.txt", "none.txt: cannot read the file"),
        ("--input a.txt --input b.json --pick 1 --tree b.json", "would replace a file"),
    ],
)
def test_refusals_come_before_any_search(flags, message):
    Path("b.json").write_text("0 1 2 3")
    done = run("run", "sliding_tiles", "--set=goal=blank-first", *flags.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def with_little_memory(problem, text, pick=None):
    """The instances, or the error. Reading them may take no more memory than a few copies of the text."""
    loader = Loader(Request(problem, Input(Source(text), "big"), pick=pick))
    tracemalloc.start()
    try:
        try:
            found = [entry.instance for entry in loader.entries()]
        except InputError as error:
            found = [error]
        assert tracemalloc.get_traced_memory()[1] < 3 * len(text)
    finally:
        tracemalloc.stop()
    return found


@pytest.mark.parametrize(
    ("problem", "head", "unit"),
    [
        ("sliding_tiles", "", "1 0 2 3\n"),
        ("rush_hour", "", "1 AAoooooooooooooo 3\n"),
        ("grid_path", "version 1\n", "0 a.map 1 1 0 0 0 0 0\n"),
        ("sokoban", "<SokobanLevels>", "<Level/>"),
        ("peg_solitaire", "", "oo.\n\n"),
    ],
)
def test_too_many_instances_are_refused_unparsed(problem, head, unit, monkeypatch):
    if not THOROUGH:
        for module in (source, loading):
            monkeypatch.setattr(module, "MAX_INSTANCES", 50_000)
    limit = 1_000_000 if THOROUGH else 50_000
    (error,) = with_little_memory(problem, head + unit * (limit + 1))
    line = 1 + (head + unit * limit).count("\n")
    assert str(error).startswith(f"big:{line}: more than the limit of {limit:,} instances")


def test_pick_reaches_into_a_file_of_too_many():
    (instance,) = with_little_memory("sliding_tiles", "1 0 2 3\n" * 1_000_001, pick=7)
    assert instance.data == [[1, 0], [2, 3]]


def test_the_limit_is_on_all_the_files_together(monkeypatch):
    monkeypatch.setattr(loading, "MAX_INSTANCES", 4)
    assert len(run_json("run", *BOTH)) == 4
    for problem, names in [("sliding_tiles", ["b.txt"] * 2), ("sokoban", ["one.xsb"] * 5)]:
        done = run("run", problem, *inputs(*names))
        assert (done.exit_code, done.stdout) == (2, "")
        assert "more than the limit" in done.stderr


@pytest.mark.parametrize("unit", ["10 ", "10 11\n"])
@pytest.mark.parametrize(
    ("problem", "limit"),
    [("sliding_tiles", "1024 cells"), ("young_shark", "10,000 cells"), ("game_2048", "100 x 100 tiles")],
)
def test_a_huge_board_is_refused_with_the_limit(problem, limit, unit):
    (error,) = with_little_memory(problem, unit * 2_000_000)
    assert f"limit of {limit}" in str(error)
