"""Set up a private environment in .venv on first use, then run a command in it.

python3 dev.py run problems/young_shark.yaml    any statesearch command
python3 dev.py test [PYTEST ARGUMENTS]
python3 dev.py test-outside [PYTEST ARGUMENTS]  the tests that drive browsers, Dask and other processes
python3 dev.py lint
python3 dev.py benchmark [NAMES]
python3 dev.py fuzz [--minutes M]               see --help
python3 dev.py wine [PYTEST ARGUMENTS]          a slice of the tests, on Windows Python under Wine
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTEST = ["-m", "pytest", "-n", "auto", "--dist", "loadgroup"]
TASKS = {
    "test": ("test", [[*PYTEST, "-m", "not outside"]]),
    "test-outside": ("test", [[*PYTEST, "-m", "outside"]]),
    "lint": (
        "test,lint",
        [["-m", "ruff", "check", "."], ["-m", "ruff", "format", "--check", "."], ["-m", "mypy"]],
    ),
    "benchmark": ("benchmark", [["-m", "benchmarks"]]),
    "fuzz": ("", [["-m", "fuzz"]]),
}


def install(extras: str) -> None:
    """Install the project, unless this version of pyproject.toml was installed here already."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()).hexdigest()
    stamp = HOME / f"installed-{wanted[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print("Installing statesearch and its dependencies into .venv ...", file=sys.stderr)
    if not PYTHON.exists() or not any(HOME.glob("installed-*")):
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-e", f".[{extras}]" if extras else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("statesearch needs Python 3.11 or later.")
    if arguments[:1] == ["wine"]:
        return subprocess.call([sys.executable, ROOT / ".ci" / "wine.py", *arguments[1:]])
    if not arguments or arguments[0] not in TASKS:
        install("")
        command = [str(PYTHON), "-m", "statesearch", *arguments]
        if os.name != "nt":
            os.execv(PYTHON, command)  # so that Ctrl-C reaches the search alone
        signal.signal(signal.SIGINT, lambda *_: None)  # the search hears it too, and needs time to report
        return subprocess.call(command)
    extras, commands = TASKS[arguments[0]]
    install(extras)
    return max(abs(subprocess.call([PYTHON, *command, *arguments[1:]], cwd=ROOT)) for command in commands)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
