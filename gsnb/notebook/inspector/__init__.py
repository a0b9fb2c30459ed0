"""`inspect`: a debugger for the geometry stage."""

from gsnb.notebook.inspector.widget import Inspector, inspect

__all__ = ["Inspector", "inspect"]
