import pytest

from statesearch.compiled.program import history_of


@pytest.fixture(autouse=True)
def nothing_learnt():
    """These tests run unlike rules through one class, and what is learnt of a class changes its code."""
    history_of.cache_clear()
