"""The live shader editor, and where its text is kept."""
