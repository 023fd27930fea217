"""The sdist, and the wheel that is built from it, are whole."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from email import message_from_string
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from support import ROOT

from statesearch import Problem

pytestmark = pytest.mark.xdist_group("packaging")
FOLDERS = ("benchmarks", "docs", "examples", "fuzz", "problems", "statesearch", "tests")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def build(kind, source, into):
    code = f"from setuptools import build_meta; build_meta.build_{kind}({str(into)!r})"
    done = subprocess.run([sys.executable, "-c", code], cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (built,) = into.iterdir()
    return built


def files_in(*folders):
    return {
        path.relative_to(folder.parent) for folder in folders for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = tmp_path_factory.mktemp("packaging")
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, home / "source" / folder, ignore=litter)
    for name in ("CHANGELOG.md", "MANIFEST.in", "README.md", "dev.py", "pyproject.toml", "setup.py"):
        shutil.copy(ROOT / name, home / "source")
    with tarfile.open(build("sdist", home / "source", home / "sdist")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(home)
    next(home.glob("statesearch-*")).rename(home / "unpacked")
    with zipfile.ZipFile(build("wheel", home / "unpacked", home / "wheel")) as archive:
        archive.extractall(home / "site")
    return home


def test_the_sdist_has_every_file_that_the_tests_and_docs_need(built):
    source, unpacked = (files_in(*(built / top / name for name in FOLDERS)) for top in ("source", "unpacked"))
    assert source - unpacked == set() and Path("tests/support.py") in unpacked


def test_the_wheel_has_every_file_of_the_packages_and_runs(built):
    assert files_in(built / "site" / "statesearch") == files_in(built / "source" / "statesearch")
    shipped, written = built / "site" / "statesearch_problems", built / "source" / "problems"
    assert {path.name for path in shipped.iterdir()} == {path.name for path in written.iterdir()}
    code = "import statesearch as s; print(s.solve(s.load('hanoi')).value, s.__file__)"
    environment = os.environ | {"PYTHONPATH": str(built / "site")}
    output = subprocess.check_output([sys.executable, "-Bc", code], cwd=built, env=environment, text=True)
    assert output.startswith(f"15 {built / 'site'}")


@pytest.mark.parametrize("file", ["unpacked/PKG-INFO", "site/*.dist-info/METADATA"])
def test_the_description_stands_alone(built, file):
    metadata = message_from_string(next(built.glob(file)).read_text(encoding="utf-8"))
    assert all(metadata[key] for key in ("Summary", "Keywords", "Classifier", "Requires-Python"))
    assert metadata["Description-Content-Type"] == "text/markdown"
    assert "`docs/tutorial.md`" in metadata.get_payload()
    assert re.findall(r"\]\((?!https?:|#)[\w./-]+[#)]", metadata.get_payload()) == []


def test_any_tool_can_load_the_entry_points():
    for name, value in PROJECT["entry-points"]["statesearch.problems"].items():
        found = EntryPoint(name, value, "statesearch.problems").load()
        assert (
            found.is_file() and found.stem == name if isinstance(found, Path) else issubclass(found, Problem)
        )


def test_the_docs_name_each_shipped_class():
    text = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    for value in PROJECT["entry-points"]["statesearch.problems"].values():
        module, _, name = value.partition(":")
        assert "." not in module or f"from {module} import {name}\n" in text
