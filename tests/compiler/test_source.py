"""Finding the syntax tree of a running function."""

import ast

import pytest

from statesearch.compiler.frontend import source
from statesearch.compiler.refusals import Unsupported


def test_constant_lambdas_on_one_line_are_told_apart():
    lambdas = (lambda s: 1), (lambda s: -2), (lambda s: s + 3)
    assert [ast.unparse(source.syntax_of(each.__code__).body) for each in lambdas] == ["1", "-2", "s + 3"]


def test_a_file_of_ours_that_changed_after_its_import_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "PACKAGE", str(tmp_path))
    (file := tmp_path / "kernel.py").write_text("def top():\n    return 2\n")
    exec(compile("def top():\n    return 1\n", str(file), "exec"), names := {})
    with pytest.raises(Unsupported, match="has changed"):
        source.syntax_of(names["top"].__code__)
