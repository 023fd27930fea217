"""PuzzleScript, Stephen Lavelle's language for grid puzzles: each level of a game is an instance."""

from statesearch_problems.puzzlescript.problem import PuzzleScript

__all__ = ["PuzzleScript"]
