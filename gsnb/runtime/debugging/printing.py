"""The text that `printf` and `print` give for a value."""

from __future__ import annotations

from typing import Any

import numpy as np


def c_text(value: Any, spec: str) -> str:
    """As Vulkan's debugPrintfEXT does, the components of a vector are each converted, and joined with commas."""
    if isinstance(value, dict | list | np.ndarray):
        parts = value.values() if isinstance(value, dict) else value
        return ", ".join(c_text(part, spec) if np.isscalar(part) else f"({c_text(part, spec)})" for part in parts)
    if isinstance(value, str):
        return value
    start, letter = spec[:-1], spec[-1]
    if letter in "aA":
        return float(value).hex()
    if letter not in "diuoxX":
        return spec % float(value)
    # C would read a float's bits as an integer. To see the float is of more use.
    if isinstance(value, float | np.floating):
        return f"{start}g" % value
    return spec % (int(value) if letter in "di" else int(value) % 2**32)


def python_text(value: Any, spec: str = "") -> str:
    """A float has the fewest digits that tell it from other 32-bit floats. `spec` applies to each number."""

    def item(part: Any) -> str:
        return repr(part) if isinstance(part, str) else python_text(part, spec)

    match value:
        case dict():
            return "{" + ", ".join(f"{key!r}: {item(part)}" for key, part in value.items()) + "}"
        case tuple():
            return f"({', '.join(map(item, value))}{',' if len(value) == 1 else ''})"
        case list() | np.ndarray():
            return f"[{', '.join(map(item, value))}]"
        case float() | np.floating():
            with np.errstate(over="ignore"):
                value = float(str(np.float32(value)))
    try:
        return format(value, spec)
    except (TypeError, ValueError):  # such as "d" for what has become a float on the GPU
        return str(value)
