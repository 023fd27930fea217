"""Write a puzzle's rules once; get every search strategy, an honest verdict and a picture of the search."""

from statesearch.core.errors import CompileError, InputError, RuleError, StateSearchError
from statesearch.core.picture import Cell, Picture
from statesearch.core.problem import DEAD_END, Move, Problem, State, Transition
from statesearch.core.record import Record
from statesearch.core.result import Result
from statesearch.core.source import Instance, Source, Word
from statesearch.core.version import VERSION
from statesearch.run.solve import solutions, solve
from statesearch.spec.loading import load, load_all

__version__ = VERSION
__all__ = [
    "DEAD_END",
    "Cell",
    "CompileError",
    "InputError",
    "Instance",
    "Move",
    "Picture",
    "Problem",
    "Record",
    "Result",
    "RuleError",
    "Source",
    "State",
    "StateSearchError",
    "Transition",
    "Word",
    "load",
    "load_all",
    "solutions",
    "solve",
]
