"""Colours, colour maps and their limits, from the forms in which an effect takes them."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pygfx
from numpy.typing import NDArray

from gsnb.errors import DataError, suggestion
from gsnb.geometry.arrays import Array, columns, frozen
from gsnb.geometry.checks import numeric
from gsnb.runtime.textures import texture_source

STOPS = 256  # COLORMAP_STOPS in the bundled shaders
_SHARES = frozen(np.linspace(0, 1, STOPS))
VERTEX_ORDER = "vertex number"  # the name of the quantity that colours lines and points which are given none
Limits = tuple[float, float]

_OWN = {
    "lagoon": ("#141a5e", "#1f4fa8", "#1b9ac4", "#5fdcc6", "#f7efb2", "#ffffff"),
    "sunset": ("#2a1a66", "#7a2a9c", "#d8407c", "#ff8a4d", "#ffe08a"),
    "land": ("#4c9160", "#6ba552", "#a7b565", "#bfa374", "#a08b7b", "#b9b3b0", "#ffffff", "#ffffff"),
    "ember": ("#fff6d0", "#ffc24a", "#ff7420", "#f0402a", "#a81c50"),
    "aurora": ("#6f4cff", "#2e9bff", "#24dcc0", "#ffd84d", "#ff5c8a", "#6f4cff"),
}
_FROM_PYGFX = ("viridis", "plasma", "inferno", "magma", "cividis")  # which spares loading the catalogue


@dataclass(frozen=True, eq=False)
class ColorScale:
    """What an effect's colours stand for, as a colour bar shows it."""

    table: Array  # evenly spaced colours
    limits: Limits  # the values at its two ends, in the data's units. They are equal if the data is constant
    name: str = ""
    is_time: bool = False  # whether the values are dates, as seconds since 1970

    def colors_of(self, values: Array) -> NDArray[np.float32]:
        low, high = self.limits
        return colors_at(self.table, (values.astype(np.float64) - low) / (high - low or 1))


def rgb(value: Any, label: str) -> tuple[float, float, float] | None:
    """A colour in any form that pygfx takes, such as "#f80", "gold" or (1, 0.5, 0). None stays None."""
    if value is None:
        return None
    try:
        red, green, blue = map(float, pygfx.Color(value).rgb)
    except (TypeError, ValueError):
        red = green = blue = math.nan
    if not math.isfinite(red + green + blue):
        raise DataError(f"{label} must be a colour such as '#ff8800', 'gold' or (1, 0.5, 0), but got {value!r}.")
    return red, green, blue


def color_limits(clim: Any) -> Limits | None:
    """None stays None, and leaves the limits to the data."""
    if clim is None:
        return None
    ends = quantities(clim, "clim").astype(np.float64)
    if ends.shape != (2,) or not 0 < ends[1] - ends[0] < math.inf:
        raise DataError(
            f"clim must be (low, high), two finite numbers with the lower first, but got {clim!r}. To turn a colour "
            "map round, add '_r' to its name."
        )
    return float(ends[0]), float(ends[1])


def quantities(value: Any, label: str) -> Array:
    """As `numeric`, but dates and durations count as seconds."""
    if (kind := time_kind(value)) is not None:
        times = np.asanyarray(value)
        value = (times - np.datetime64(0, "s") if kind == "M" else times) / np.timedelta64(1, "s")
    return numeric(value, label)


def time_kind(value: Any) -> str | None:
    """numpy's "M" for dates and "m" for durations, which may come in a list."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    kind = np.asarray(first).dtype.kind if hasattr(first, "__array__") else None
    return kind if kind in ("M", "m") else None


def name_of(values: Any) -> str:
    """What a pandas or xarray array calls itself, with its units."""
    attributes = getattr(values, "attrs", {})
    name, units = attributes.get("long_name") or getattr(values, "name", None), attributes.get("units")
    return "" if not isinstance(name, str) else f"{name} ({units})" if units else name


def color_stops(colormap: Any) -> NDArray[np.float32]:
    """What `include/colormap.glsl` reads."""
    return colors_at(color_table(colormap), _SHARES)


def color_table(colormap: Any) -> Array:
    """Evenly spaced colours from a name, a list of colours, an `(n, 3)` array, a pygfx map or a function of 0..1."""
    if isinstance(colormap, str):
        return _named(colormap)
    if callable(colormap):
        colormap = colormap(_SHARES.copy())
    if isinstance(colormap, list | tuple):
        colormap = np.array([rgb(color, "each item of colormap") for color in colormap if color is not None])
    table = numeric(texture_source(colormap, "colormap")[0], "colormap")
    if table.shape[1:] not in ((3,), (4,)) or not len(table) or not np.isfinite(table).all():
        raise DataError(f"colormap must be a name, or finite colours shaped (n, 3), but its shape is {table.shape}.")
    return columns(table, (0, 0, 0)) / (255 if table.dtype == np.uint8 else 1)


def colors_at(stops: Array, shares: Array) -> NDArray[np.float32]:
    """The colour for each number from 0 to 1."""
    # The stops are evenly spaced, which spares the search that np.interp would make for each number and channel.
    places = np.clip(shares, 0, 1) * (len(stops) - 1)
    below, slopes = np.nan_to_num(places).astype(np.intp), np.diff(stops, axis=0, append=stops[-1:])
    return np.asarray(stops.take(below, 0) + slopes.take(below, 0) * (places - below)[:, None], np.float32)


@functools.lru_cache(maxsize=64)
def _named(name: str) -> Array:
    plain = name.removesuffix("_r")
    table = color_table(getattr(pygfx.cm, plain) if plain in _FROM_PYGFX else _OWN.get(plain) or _from_catalogue(plain))
    return frozen(table if plain == name else table[::-1].copy())


def _from_catalogue(name: str) -> Any:
    # Imported late, since the default maps do without it.
    import cmap

    catalogue = cmap.Colormap.catalog()
    try:
        # Where collections share a name, matplotlib's map wins. Asking by the full name avoids a warning about that.
        return cmap.Colormap(catalogue.resolve(name))
    except (KeyError, ValueError):
        hint = suggestion(name, [*_OWN, *catalogue])
        raise DataError(
            f"colormap must be a name such as 'viridis', 'RdBu_r' or 'cmocean:balance', but got {name!r}.{hint}"
        ) from None
