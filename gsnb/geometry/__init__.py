"""Input data on the CPU: vertices, draw modes, adjacency, shapes and mesh files."""
