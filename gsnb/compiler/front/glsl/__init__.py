"""GLSL: its names, its interface variables and its legacy dialect."""
