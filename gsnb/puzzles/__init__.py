"""Exercises in writing geometry shaders, and a checker that says what is wrong with an answer."""

from gsnb.puzzles.catalogue import PUZZLES, Puzzle
from gsnb.puzzles.checker import Result, check

__all__ = ["PUZZLES", "Puzzle", "Result", "check"]
