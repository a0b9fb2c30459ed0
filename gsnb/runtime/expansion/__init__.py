"""Carries out a plan: input tables, the passes, and how their work is shared out."""
