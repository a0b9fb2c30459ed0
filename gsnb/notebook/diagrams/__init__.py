"""Labelled drawings of primitives, for the inspector and the puzzles."""
