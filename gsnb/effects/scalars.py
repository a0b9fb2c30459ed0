"""How a figure shows a PyVista mesh that has active scalars."""

from __future__ import annotations

from typing import Any

import numpy as np

from gsnb.effects.building import build, ready_made
from gsnb.effects.per_vertex import colored, painted
from gsnb.effects.programs import bundled
from gsnb.effects.subject import Subject
from gsnb.geometry.primitives import Primitives
from gsnb.geometry.vtk_data import active_scalars
from gsnb.scene.effect import Effect


@ready_made
def scalars(data: Any, *, colormap: Any = None, clim: Any = None, **options: Any) -> Effect:
    """The mesh as it is, with its active scalars through a colour map. One that has none to map stays plain."""
    subject, name = Subject.of(data), active_scalars(data)
    arrays = subject.data.attributes if isinstance(subject.data, Primitives) else {}
    if name and name in arrays and not np.isinf(arrays[name]).any():
        subject, _ = colored(subject, name, colormap, options, clim)
    return painted(build(bundled(), subject.data, {}, options), subject)
