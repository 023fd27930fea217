"""Every function that the compiler imitates, with its lowering."""

from statesearch.compiler.lowering import pointers
from statesearch.compiler.stdlib import functions, introspection, memos, modules, python_calls

FUNCTIONS = (
    functions.FUNCTIONS
    | introspection.FUNCTIONS
    | memos.FUNCTIONS
    | modules.FUNCTIONS
    | pointers.FUNCTIONS
    | python_calls.FUNCTIONS
)
