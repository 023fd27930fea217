"""Imports run one way between the packages, lazy ones included."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from support import ROOT

SOURCE = ROOT / "statesearch"
TOP_FIRST = {
    "statesearch": "__main__ __init__ cli api testing view tools solving analysis parallel run "
    "compiled compiler interpreted search spec language grid core",
    "statesearch.compiler": "__init__ llvm frontend stdlib operations lowering prelude data types "
    "passes ir machine refusals",
}


def imports_of(file):
    """The dotted names that a file imports, each with its line."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file}:{node.lineno}: a relative import would escape this test"
            yield from ((f"{node.module}.{alias.name}", node.lineno) for alias in node.names)


def module_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts)


def part_of(package, name):
    return name.removeprefix(f"{package}.").split(".")[0] if name.startswith(f"{package}.") else None


@pytest.mark.parametrize("package", TOP_FIRST)
def test_each_part_imports_only_those_below_it(package):
    order = TOP_FIRST[package].split()
    parts = {file: part for file in SOURCE.rglob("*.py") if (part := part_of(package, module_of(file)))}
    assert set(parts.values()) == set(order)
    upward = [
        f"{file.relative_to(ROOT)}:{line}: {name}"
        for file, part in parts.items()
        for name, line in imports_of(file)
        if part_of(package, name) not in (None, *order[order.index(part) :])
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    files = {module_of(file): file for file in SOURCE.rglob("*.py")}
    imports = {
        module: {
            found
            for name, _ in imports_of(file)
            for found in (name, name.rpartition(".")[0])
            if found in files
        }
        for module, file in files.items()
    }
    assert len(list(TopologicalSorter(imports).static_order())) == len(files)


def test_one_package_knows_of_llvm():
    knowing = [
        file
        for file in SOURCE.rglob("*.py")
        if re.search(r"import llvmlite|\b(icmp|alloca|getelementptr)\b", file.read_text("utf-8"))
    ]
    assert {file.parent.name for file in knowing} == {"llvm"}


def test_no_folder_of_tests_shadows_a_module():
    """tests/ is on the path, where only a folder with an __init__.py would win over a real module."""
    assert list((ROOT / "tests").rglob("__init__.py")) == []
