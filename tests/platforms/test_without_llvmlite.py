"""Where llvmlite is missing or broken, everything runs in Python, and says so once."""

import json
import os

import pytest
from support import run_process

ABSENT = "raise ModuleNotFoundError(name='llvmlite')"


@pytest.fixture
def without(tmp_path):
    def run(*arguments, package=ABSENT, binding="", **keywords):
        (tmp_path / "llvmlite").mkdir(exist_ok=True)
        (tmp_path / "llvmlite" / "__init__.py").write_text(package)
        (tmp_path / "llvmlite" / "binding.py").write_text(binding)
        (tmp_path / "sitecustomize.py").write_text(  # so that a search is long on any machine
            "from statesearch.run import driver, switcher\n"
            "switcher.PATIENCE, switcher.HEAD_START, driver.WATCHED_SLICE = 0, 60, 1"
        )
        path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
        return run_process(*arguments, env=os.environ | {"PYTHONPATH": path}, **keywords)

    return run


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ("run hanoi", "optimal, cost 15"),
        ("run young_shark --workers 2", "optimal, score 33"),
        ("run sliding_tiles --set heuristic=pdb", "optimal, cost 31"),
        ("count hanoi", "81 states"),
        ("analyze hanoi", "81 states"),
        ("compare hanoi --time-limit 0.1", "on the python engine"),
    ],
)
def test_a_command_runs_in_python_with_one_notice(without, arguments, wanted):
    done = without(*arguments.split())
    assert done.returncode == 0 and wanted in done.stdout
    assert (done.stdout + done.stderr).count("llvmlite is not installed") == 1


@pytest.mark.parametrize("workers", [1, 2])
def test_a_batch_has_one_notice(without, workers):
    done = without(
        "run",
        "sliding_tiles",
        "--set=goal=blank-first",
        "--input=-",
        "--answer",
        f"--workers={workers}",
        input="120345678\n" * 3,
    )
    assert (done.stdout, done.stderr.count("llvmlite")) == ("2\n" * 3, 1)


def test_check_does_not_blame_the_rules(without):
    report = json.loads(without("check", "young_shark", "--hash-seeds=0", "--json").stdout)
    assert report["ok"] and "llvmlite" in report["warnings"][0]


@pytest.mark.parametrize(
    ("package", "binding", "words"),
    [
        (ABSENT, "", "is not installed"),
        ("", "raise OSError('no shared library')", "cannot be loaded"),
        ("__version__ = '0.43.0'", "llvm_version_info = (14, 0, 6)", "0.43.0 is too old"),
    ],
)
def test_asking_for_the_compiled_engine_is_a_one_line_error(without, package, binding, words):
    done = without("run", "young_shark", "--engine=compiled", package=package, binding=binding)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and words in done.stderr
