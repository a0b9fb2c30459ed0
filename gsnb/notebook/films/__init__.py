"""Pictures and films that a figure writes to files."""
