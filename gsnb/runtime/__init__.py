"""Carries out a compiled program on the wgpu device."""
