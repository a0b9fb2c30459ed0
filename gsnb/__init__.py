"""Geometry shaders in a Jupyter notebook, on any GPU."""
