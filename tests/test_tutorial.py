"""Follows docs/tutorial.md as a reader would."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT, run

BLOCK = re.compile(r"(.*?)```(\w+)\n(.*?)```", re.DOTALL)


def edit(prose, code):
    if saved := re.search(r"Save this as `(.*?)`", prose):
        Path(saved[1]).write_text(code, encoding="utf-8")
        return
    text = Path("rink.py").read_text(encoding="utf-8")
    if "Replace the method:" in prose:
        text = text[: text.index(code.partition("\n")[0])]
    else:
        assert "Add to the class:" in prose
    Path("rink.py").write_text(f"{text}\n{code}", encoding="utf-8")


def type_in(command, shown):
    program, *arguments = shlex.split(command)
    if program == "python":
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
        code, output = done.returncode, done.stdout
    else:
        done = run(*arguments)
        code, output = done.exit_code, done.output
    assert code == ("1 fault" in shown or shown.startswith("error")), output
    for line in shown.splitlines():
        assert line in output


def test_every_block_of_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = 0
    for prose, language, code in BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        if language != "console":
            edit(prose, code)
            continue
        for step in code.split("$ ")[1:]:
            type_in(*step.split("\n", 1))
            commands += 1
    assert commands >= 8
    assert "skate right" in "".join(ElementTree.parse("rink.svg").getroot().itertext())
    assert "skate right" in Path("rink.html").read_text(encoding="utf-8")
