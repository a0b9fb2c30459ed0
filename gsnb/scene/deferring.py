"""When an effect in a scene is drawn through a visibility buffer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pygfx
import wgpu

from gsnb.geometry.primitives import Primitives
from gsnb.graph.matrices import Matrix
from gsnb.graph.node import PassNode
from gsnb.runtime.draw import DeferredDrawer
from gsnb.runtime.output import Output
from gsnb.scene.frame import PaintJob
from gsnb.scene.internals import Guest

_KINDS = {"triangles": pygfx.Mesh, "lines": pygfx.Line, "points": pygfx.Points}


def deferred_draw(
    drawer: DeferredDrawer, job: PaintJob, *arguments: Any, **options: Any
) -> Callable[[wgpu.GPURenderPassEncoder], None] | None:
    """`arguments` and `options` are those of `DeferredDrawer.prepare` that the job does not give."""
    if job.output.topology != "triangles" and not options.get("stroke"):
        return None
    options |= {"size": job.frame.target_size, "viewport": job.frame.viewport, "is_safe": partial(_is_alone, job)}
    return drawer.prepare(job.output, *arguments, builds_ahead=bool(job.node.program.sources), **options)


def _is_alone(job: PaintJob) -> bool:
    """Another object may draw some of the very same primitives, and only the rasteriser would round their depths alike.

    That is taken to be so if both are in one place, and the boxes around their data meet.
    """
    own, topology = _first_data(job.node), job.output.topology
    for other in job.frame.objects:
        is_alike = other.node.topology == topology if isinstance(other, Guest) else isinstance(other, _KINDS[topology])
        if other is job.owner or not is_alike or not np.array_equal(other.world.matrix, job.owner.world.matrix):
            continue
        if _is_spared(job.owner, other) or _is_spared(other, job.owner):
            continue
        data = _first_data(other.node) if isinstance(other, Guest) else None
        # An Output does not say what it was made from.
        if data is own or isinstance(data, Output) or isinstance(own, Output):
            return False
        if _meet(own.bounds, other.get_geometry_bounding_box() if data is None else data.bounds):
            return False
    return True


def _is_spared(one: pygfx.WorldObject, by: pygfx.WorldObject) -> bool:
    return isinstance(one, Guest) and one.is_uncoated and one.parent in (by, by.parent)


def _first_data(node: PassNode) -> Primitives | Output:
    return _first_data(node.source) if isinstance(node.source, PassNode) else node.source


def _meet(box: Matrix | None, other: Matrix | None) -> bool:
    return box is not None and other is not None and bool((box[0] <= other[1]).all() and (other[0] <= box[1]).all())
