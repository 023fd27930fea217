"""No command loses a file, ignores an instance, or runs or shows what a data file has no right to."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run, run_process

MAZE = "1 2\n01\n"
PLANTED = "open('ran', 'w').close()\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rules():
    """A file of rules with a grid, and so with a reader."""
    Path("p.yaml").write_text((ROOT / "problems" / "lights_out.yaml").read_text())
    return Path("p.yaml")


def test_an_answer_is_for_the_instance_on_standard_input():
    Path("maze.txt").write_text(MAZE)
    Path("bare.yaml").write_text("problem: key_maze")
    assert run_process("run", "key_maze", "--answer", input=MAZE).stdout == "1\n"
    with open("maze.txt") as file:
        assert run_process("run", "bare.yaml", "--answer", stdin=file).stdout == "1\n"
    done = run_process("run", "key_maze", "--answer", input="")
    assert done.stdout == "11\n" and "sample" in done.stderr


@pytest.mark.parametrize(
    "text",
    ["problem: key_maze\ninput: 0.1", "problem: graph\nparams: {edges: [[a, b, 2]], start: a, goals: b}"],
)
def test_a_problem_file_keeps_its_own_instance(text):
    Path("own.yaml").write_text(text)
    assert run("run", "own.yaml", "--answer", stdin=MAZE).stdout == "2\n"


@pytest.mark.parametrize("target", ["sol.py", "./gen.py", "known.jsonl", "maze.yaml", "link"])
def test_stress_saves_over_nothing_that_it_uses(target):
    files = {"sol.py": "print(7)", "gen.py": "print('01')", "known.jsonl": '{"input": "01", "answer": 1}'}
    for name, text in (files | {"maze.yaml": "problem: key_maze"}).items():
        Path(name).write_text(text)
    os.link("sol.py", "link")
    before = Path(target).read_text()
    flags = "--known", "known.jsonl", "--generator", f"{sys.executable} gen.py", "--save", target
    done = run("stress", "maze.yaml", *flags, "--", sys.executable, "sol.py")
    assert done.exit_code == 2 and "would replace" in done.stderr and Path(target).read_text() == before


def test_no_picture_replaces_standard_input_or_the_moves():
    Path("g.json").write_text(MAZE)
    with open("g.json") as file:
        assert run_process("run", "key_maze", "--input", "-", "--tree", "g.json", stdin=file).returncode == 2
    Path("m.svg").write_text("@1")
    assert run("replay", "key_maze", "--moves-file", "m.svg", "--svg", "m.svg").exit_code == 2
    assert (Path("g.json").read_text(), Path("m.svg").read_text()) == (MAZE, "@1")


@pytest.mark.skipif(sys.platform == "win32", reason="no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode):
    (path := Path("tree.json")).touch()
    path.chmod(mode)
    assert run("run", "graph", "--tree", path).exit_code == 0
    assert stat.S_IMODE(path.stat().st_mode) == mode and path.stat().st_size


@pytest.mark.parametrize(
    "flags",
    [
        ("run", "--workers=2"),
        pytest.param(("run", "--cluster=local", "--workers=1"), id="cluster"),
        ("check", "--no-compiled", "--hash-seeds=2"),
    ],
)
def test_nothing_is_imported_from_the_current_folder(rules, flags):
    for name in ("selectors", "signal", "pickle", "yaml"):
        Path(f"{name}.py").write_text(PLANTED)
    Path("a.txt").write_text("OO\nO.\n")
    script = Path(sys.executable).with_name("statesearch")
    done = subprocess.run(
        [script, *flags, rules, "--input=a.txt", "--input=a.txt"], capture_output=True, text=True
    )
    assert done.returncode == 0 and not Path("ran").exists(), done.stderr


def test_a_judge_beside_rules_runs_only_when_named(rules):
    Path("p_judge.py").write_text(PLANTED)
    done = run("stress", rules, "--", "true")
    assert done.exit_code == 2 and "--judge" in done.stderr and not Path("ran").exists()
    run("stress", rules, "--judge", "p_judge.py", "--", "true")
    assert Path("ran").exists()


@pytest.mark.parametrize("name", [".private/token", "../.netrc", "link"])
def test_a_hidden_input_is_refused_until_the_user_names_it(name, rules):
    Path("job/.private").mkdir(parents=True)
    for secret in ("job/.private/token", ".netrc"):
        Path(secret).write_text("from,to\nsecret,b\n")
    Path("job/link").symlink_to("../.netrc")
    for head in ("problem: graph\nparams: {start: secret, goals: b}", rules.read_text()):
        Path("job/p.yaml").write_text(f"{head}\ninput_file: {name}\n")
        done = run("run", "job/p.yaml")
        assert done.exit_code == 2 and "input_file" in done.stderr and "secret" not in done.stderr
    Path("job/p.yaml").write_text("problem: graph\nparams: {start: secret, goals: b}")
    assert run("run", "job/p.yaml", "--input", f"job/{name}", "--answer").stdout == "1\n"


def test_an_input_may_be_in_a_neighbouring_folder_of_a_hidden_one():
    for name in (".work/job", ".work/data"):
        Path(name).mkdir(parents=True)
    Path(".work/data/roads.csv").write_text("a,b,4\n")
    Path(".work/job/p.yaml").write_text(
        "problem: graph\nparams: {start: a, goals: b}\ninput_file: ../data/roads.csv"
    )
    assert run("run", ".work/job/p.yaml", "--answer").stdout == "4\n"


def test_a_local_cluster_admits_only_its_own_run():
    distributed, psutil = pytest.importorskip("distributed"), pytest.importorskip("psutil")
    from statesearch.core.options import Options
    from statesearch.parallel.cluster import Cluster

    def ports():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {c.laddr.port for p in processes for c in p.net_connections() if c.status == "LISTEN"}

    before, cluster = ports(), Cluster(Options(cluster="local", workers=2))
    try:
        address = cluster.client.scheduler.address
        assert cluster.submit(abs, -3).result() == 3 and address.startswith("tls://127.0.0.1")
        assert len(ports() - before) == 5  # the scheduler's, and each worker's and its nanny's
        with pytest.raises(OSError):
            distributed.Client(address, security=distributed.Security.temporary(), timeout=1)
    finally:
        cluster.close()


@pytest.mark.parametrize(
    ("command", "flag", "name"),
    [("run", "--tree", "t.dot"), ("analyze", "--graph", "g.dot"), ("replay", "--svg", "s.svg")],
)
def test_a_file_is_written_though_nobody_reads_the_output(command, flag, name, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as unread:
        arguments = [sys.executable, "-m", "statesearch", command, "water_jugs", flag, tmp_path / name]
        assert subprocess.run(arguments, stdin=subprocess.DEVNULL, stdout=unread).returncode == 0
    assert (tmp_path / name).stat().st_size > 500
