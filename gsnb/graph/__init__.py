"""A figure as a graph of passes: programs, their data and uniforms, chains, feedback and time. It draws nothing."""
