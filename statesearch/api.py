"""The public names. Import them from `statesearch` itself."""

from statesearch.analysis.all_solutions import all_solutions
from statesearch.analysis.analyze import analyze
from statesearch.analysis.answers import Analysis
from statesearch.analysis.count import Census, count
from statesearch.analysis.distances import Distances, distances
from statesearch.analysis.pattern_database import pattern_database
from statesearch.core.adapt import adapt
from statesearch.core.define import define
from statesearch.core.dominance import Dominance
from statesearch.core.errors import CompileError, InputError, RuleError, StateSearchError
from statesearch.core.gesture import Gesture
from statesearch.core.picture import Cell, Picture
from statesearch.core.problem import DEAD_END, Move, Problem, State, Transition
from statesearch.core.record import Record
from statesearch.core.result import Result
from statesearch.core.source import Instance, Notice, Source, Word, doubt
from statesearch.solving.solve import solutions, solve
from statesearch.spec.loading import load, load_all
from statesearch.tools.compare import Comparison, compare
from statesearch.view.graph_files import write_graph
from statesearch.view.tree_files import write_tree

__all__ = [
    "DEAD_END",
    "Analysis",
    "Cell",
    "Census",
    "Comparison",
    "CompileError",
    "Distances",
    "Dominance",
    "Gesture",
    "InputError",
    "Instance",
    "Move",
    "Notice",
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
    "adapt",
    "all_solutions",
    "analyze",
    "compare",
    "count",
    "define",
    "distances",
    "doubt",
    "load",
    "load_all",
    "pattern_database",
    "solutions",
    "solve",
    "write_graph",
    "write_tree",
]
