"""The scripts and style sheets that the widgets send to the browser."""

from functools import cache
from importlib.resources import files


@cache
def asset(name: str) -> str:
    return (files("gsnb.notebook") / "static" / name).read_text(encoding="utf-8")
