import compileall
import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell makes a background job ignore Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

if "STATESEARCH_CACHE" not in os.environ:  # test workers and subprocesses inherit the one folder
    _cache = tempfile.TemporaryDirectory(prefix="statesearch-tests-")
    os.environ["STATESEARCH_CACHE"] = _cache.name

OUTSIDE = (
    *("browser", "cluster", "survival", "packaging", "installed_plugins"),
    *("test_signals", "test_lifetimes", "test_process_limits", "test_main_jobs", "test_without_llvmlite"),
    *("test_fuzzer", "test_tutorial"),
)
"""Words in the names of the files, tests and fixtures that spend their time in other processes."""


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each command that a test starts would compile our source again."""
    if not hasattr(config, "workerinput"):
        for package in ("statesearch", "problems"):
            compileall.compile_dir(Path(__file__).parent.parent / package, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        names = [item.path.stem, item.name, *getattr(item, "fixturenames", ())]
        if any(word in name for name in names for word in OUTSIDE):
            item.add_marker("outside")


def pytest_collection_finish():
    """The collector would walk all the imported modules again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="module")
def _freeze_what_survives():
    """Likewise with the compiler's caches, which grow from file to file."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="module")
def short_turns():
    """So that `auto` shares the work even on a small graph."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"HEAD_START": 2, "LATE_START": 4, "_SHORTEST_TURN": 2}.items():
            patch.setattr(f"statesearch.search.anytime.{name}", value)
        yield


@pytest.fixture
def compile_at_once(monkeypatch):
    """`auto` waits for the compiler after its first expansion, so no race with Python decides a test."""
    from statesearch.run import compilation, driver, switcher

    class Awaited(compilation.Compilation):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.is_done(600)

    monkeypatch.setattr(switcher, "PATIENCE", -1)
    monkeypatch.setattr(driver, "WATCHED_SLICE", 1)
    monkeypatch.setattr(compilation, "Compilation", Awaited)
