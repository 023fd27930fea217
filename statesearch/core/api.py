"""The part of the API that a problem's own file needs. It loads without the analyses and the views."""

# ruff: noqa: F401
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
