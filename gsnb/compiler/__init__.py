"""Shader text in; WGSL, an interface and a plan out. Nothing here needs a GPU."""
