"""The examples, and the code and links in the docs."""

import re
import subprocess
import sys

import pytest
from support import ROOT, run_json, solve_on_both

from statesearch import load


def output_of(*arguments, **keywords):
    return subprocess.check_output([sys.executable, *map(str, arguments)], encoding="utf-8", **keywords)


def test_first_problem():
    assert output_of(ROOT / "examples/first_problem.py").startswith("optimal 6 ['fill large', ")


def test_pancakes():
    best = solve_on_both(load(ROOT / "examples/pancakes.py"), strategy="idastar").value
    assert output_of(ROOT / "examples/pancakes.py").splitlines()[-1].endswith(f" {best}")

    assert run_json("run", ROOT / "examples/pancakes.py", "--set", "stack=[4, 2, 3, 1]")[0]["value"] == 4


@pytest.mark.parametrize("language", ["python", "yaml"])
def test_readme_example(language, tmp_path):
    code = re.search(f"```{language}\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[
        1
    ]
    file = tmp_path / f"example.{language.replace('python', 'py')}"
    file.write_text(code, encoding="utf-8")
    assert solve_on_both(load(file)).value == 7


def test_the_korean_guides_example(tmp_path):
    guide = (ROOT / "docs/guide.ko.md").read_text(encoding="utf-8")
    (file := tmp_path / "hide.py").write_text(re.search("```python\n(.*?)```", guide, re.DOTALL)[1])
    assert run_json("run", file)[0]["value"] == 4


def test_links_in_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        for target, heading in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if heading else [""]
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert heading in anchors, f"{page.name}: {target}#{heading}"
