"""Figures in Jupyter: the viewer, its controls, live editing and the cell magics."""
