import pytest
from support import THOROUGH

from statesearch.compiled.history import history_of


@pytest.fixture(autouse=True)
def nothing_learnt():
    """These tests run unlike rules through one class, and what is learnt of a class changes its code."""
    history_of.cache_clear()


@pytest.fixture(autouse=True)
def native_code_alone(monkeypatch):
    """Or else Python would stand in for what is under test."""
    monkeypatch.setenv("STATESEARCH_PYTHON_CALLS", "0")


@pytest.fixture(autouse=True)
def quick_code_alone(monkeypatch):
    """Optimizing these large programs takes most of their time."""
    if not THOROUGH:
        monkeypatch.setenv("STATESEARCH_TIER", "quick")
