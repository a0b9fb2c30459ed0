"""From characters to a syntax tree: sources, tokens, the preprocessor and the grammar of the C family."""
