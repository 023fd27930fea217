"""The IR checks its types, can be printed, and knows which exception each check stands for."""

import re

import pytest

from statesearch import RuleError, define, solve
from statesearch.compiled.program import Program
from statesearch.compiler.ir.builder import Code
from statesearch.compiler.ir.functions import Function
from statesearch.compiler.ir.operands import DOUBLE, I64, Argument

ROW, TABLE = [1, 2], {"a": 1, "b": 2}


def test_a_function_is_printed_with_its_types():
    code = Code(Function("twice", "exported", [n := Argument(I64, "n")]))
    code.finish(code.op("mul", n, 2))
    assert (
        str(code.function)
        == "exported function twice(n: i64)\nentry:\nb0:\n    v1: i64 = mul n, 2\n    return v1"
    )


def test_operands_of_unlike_types_are_not_combined():
    with pytest.raises(AssertionError, match="i64 meets double"):
        Code(Function("f", "exported")).op("add", Argument(I64, "n"), Argument(DOUBLE, "x"))


def test_the_rules_are_printed_on_request(monkeypatch, capsys):
    monkeypatch.setenv("STATESEARCH_PRINT_IR", "1")
    solve(define(1, successors=lambda n: [7 // n], goal=7), engine="compiled")
    assert re.search(r"return -\d+  \[ZeroDivisionError", capsys.readouterr().err)


@pytest.mark.parametrize(
    ("rule", "exception"),
    [
        (lambda n: ROW[n], IndexError),
        (lambda n: [n][:0].pop(), IndexError),
        (lambda n: TABLE["abc"[n]], KeyError),
        (lambda n: 1 // (n - 2), ZeroDivisionError),
        (lambda n: int(1 / (n - 2)), ZeroDivisionError),
        (lambda n: 1 << 1 - n, ValueError),
        (lambda n: ROW.index(n + 1), ValueError),
        (lambda n: max(x for x in ROW if x > n), ValueError),
        (lambda n: next(x for x in ROW if x > n), StopIteration),
    ],
)
def test_a_check_names_the_exception_that_python_raises(rule, exception, monkeypatch):
    with pytest.raises(exception):
        rule(2)
    failed, site = [], Program.site
    monkeypatch.setattr(Program, "site", lambda *given: failed.append(site(*given)) or failed[-1])
    with pytest.raises(RuleError):
        solve(define(2, successors=lambda n: [rule(n)], goal=-1), engine="compiled")
    assert failed[-1].raises is exception
