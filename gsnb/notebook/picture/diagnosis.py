"""Why a picture is blank or has parts missing. This reads geometry back, so it runs only while a figure rests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import pygfx

from gsnb.effects.building import BundledEffect
from gsnb.errors import Error
from gsnb.geometry.arrays import finite_rows
from gsnb.geometry.primitives import Primitives
from gsnb.notebook.picture.arrays import Floats, Image, difference, is_blank
from gsnb.notebook.picture.stage import Stage
from gsnb.runtime.output import Output
from gsnb.runtime.words import numeric_form
from gsnb.scene.effect import Effect
from gsnb.scene.fragment import FragmentMaterial
from gsnb.schedule.types import Array, Matrix, Struct, Type, holds
from gsnb.summary import count_of
from gsnb.variants import patch_size_of

# The most vertices to read back when there is a picture, and when there is none.
_CHEAP_VERTICES, _MOST_VERTICES = 60_000, 2_000_000
# The most primitives to look at for the reason behind a blank picture.
_SAMPLE = 20_000
# The most input primitives to search unasked for the line at fault.
_MOST_DIAGNOSED = 100_000
_NO_INPUT = "Nothing to draw: the input has no primitives."
EMIT_AND_END = {
    "glsl": ("EmitVertex()", "EndPrimitive()"),
    "hlsl": ("Append()", "RestartStrip()"),
    "cg": ("emitVertex()", "restartStrip()"),
    "wgsl": ("emit()", "end_strip()"),
    "python": ("emit()", "end_strip()"),
}


def gives_no_color(effect: Effect) -> bool:
    """Whether its fragment shader writes no colour, as in a depth pass."""
    if not isinstance(effect.material, FragmentMaterial) or effect.program.interface.source("fragment") is None:
        return False
    return not effect.program.interface.writes_color


def diagnose(effects: Sequence[Effect], stage: Stage, image: Image, *, searches: bool) -> list[str]:
    """With `searches`, it also looks in the shaders for the line at fault."""
    effects = [effect for effect in effects if effect.visible]
    links = list(dict.fromkeys(link for effect in effects for link in effect.chain))
    blank = bool(effects) and is_blank(image) and not _hides_backdrop(stage, image)
    notes = []
    for link in links:
        if (output := link.last_output) is None:
            continue
        found = list(
            _bundled_notes(link, output, is_shown=link in effects) if link.is_bundled else _emit_notes(link, output)
        )
        broken = 0
        if link in effects and len(output):
            positions = _read_positions(output, _MOST_VERTICES if blank else _CHEAP_VERTICES)
            broken = 0 if positions is None else int((~finite_rows(positions)).sum())
            if broken:
                found.append(_broken_note(link, broken, output.vertex_count))
            elif blank:
                found.append(_blank_note(link, output, positions, stage.camera, image))
        if searches and found and output.input_count and not link.is_bundled and (blank or broken):
            found[-1] += _guilty_line(link, _first_broken(output) if broken else (0, 0))
        if not found and link in effects and _is_black_by_mistake(link, stage, image):
            found.append(f"All that is drawn is black.{_zero_hint(link)}")
        if not found and any(holds(declared, Matrix) for declared in _unset(link).values()):
            found.append(_zero_hint(link).strip())
        notes += [f"{link.name}: {note}" if link.name and len(links) > 1 else note for note in found]
    return notes


def _first_broken(output: Output) -> tuple[int, int]:
    """The input primitive and the instance of the first output primitive with a corner that is not finite."""
    assert output.position_field
    first = np.argmin(finite_rows(output[output.position_field.name])[output.indices].all(axis=1))
    return int(output.source[first]), int(output.source_instance[first])


def _invitation(effect: Effect, primitive: int, instance: int) -> str:
    name = effect.name if effect.name.isidentifier() else "effect"
    return f"Step through it with gsnb.inspect({name}, {primitive}{f', instance={instance}' if instance else ''})."


def _guilty_line(effect: Effect, suspect: tuple[int, int]) -> str:
    """What `Program.diagnose` finds first in the effect, or upstream of it. Failing that, offers the `suspect`."""
    offer = " effect.program.diagnose(effect.data, effect.values) looks for bad indices, unset variables and NaNs."
    for link in (each for each in effect.chain if each.program.sources and not each.is_bundled):
        try:
            run = effect.present_run(link)
            if run.output.input_count > _MOST_DIAGNOSED:
                return offer
            findings = run.program.diagnose(run.data, run.values, instances=run.instances)
        except Error:
            return offer
        if findings:
            first = findings[0]
            return f" diagnose finds: {first.summary.rstrip('.')}. {_invitation(link, first.primitive, first.instance)}"
    if not effect.program.sources:
        return ""
    return f" diagnose finds no bad index, unset variable or NaN. {_invitation(effect, *suspect)}"


def _drawn_pixels(stage: Stage, image: Image) -> Image | None:
    """The brightness of those that differ from the stage's backdrop. None if it cannot be told which they are."""
    if stage.objects(pygfx.Background) or image.shape != stage.backdrop.shape or stage.backdrop[..., 3].min() < 255:
        return None
    return difference(image)[difference(image, stage.backdrop) > 2]


def _hides_backdrop(stage: Stage, image: Image) -> bool:
    return (drawn := _drawn_pixels(stage, image)) is not None and len(drawn) > 0


def _is_black_by_mistake(effect: Effect, stage: Stage, image: Image) -> bool:
    """On a light backdrop, black may well be meant."""
    if effect.is_bundled or not effect.program.sources or not (stage.backdrop[0, 0, :3].max() < 80 or _unset(effect)):
        return False
    return (drawn := _drawn_pixels(stage, image)) is not None and len(drawn) > 0 and drawn.max() < 8


def _bundled_notes(effect: Effect, output: Output, *, is_shown: bool) -> Iterator[str]:
    """An effect may be made from hidden ones, which have no controls. It then speaks for them."""
    if output.input_count == 0 and not isinstance(effect.data, Effect):
        yield _NO_INPUT
    elif not len(output) and (is_shown or effect.tunable):
        reason = effect.why_empty if isinstance(effect, BundledEffect) else ""
        yield reason or f"Nothing is made of this data at these values. {_advice(effect, '')}"


def _emit_notes(effect: Effect, output: Output) -> Iterator[str]:
    shader, layout = effect.program.interface.source("geometry"), effect.program.layout
    if output.input_count == 0:
        if not isinstance(effect.data, Effect):
            yield _NO_INPUT + _short_patch_hint(effect.data)
        return
    if effect.program.tessellation:
        if not len(output) and (note := _dropped_patch_note(effect)):
            yield note
            return
        yield from _patch_notes(effect)
    if shader is None or layout is None:
        return
    emit, end = EMIT_AND_END[shader.language]
    if output.dropped:
        yield (
            f"{count_of(output.dropped, 'vertices')} emitted past max_vertices = {layout.max_vertices} "
            f"{'was' if output.dropped == 1 else 'were'} dropped. Raise max_vertices, or emit fewer."
        )
    if output.stranded:
        cause = "max_vertices is too low" if output.dropped else f"{end} may come too early"
        if shader.language == "python" and output.stranded <= output.input_count:
            cause = 'To draw single vertices, give @geometry_shader output="points"'
        yield (
            f"Strips were too short: {count_of(output.stranded, 'vertices')} made no {layout.topology[:-1]}, "
            f"which takes {layout.corners} in one strip. {cause}."
        )
    if not (len(output) or output.stranded or output.dropped):
        yield f"Nothing was emitted: {emit} is never reached for any input primitive.{_zero_hint(effect)}"


def _short_patch_hint(data: object) -> str:
    if isinstance(data, Primitives) and data.patch_size and data.vertex_count:
        return f" It has too few points for one patch of {data.patch_size}."
    return ""


def _dropped_patch_note(effect: Effect) -> str | None:
    run = effect.present_run()
    patch = run.program.trace(run.data, run.values).patch
    if patch is None or (patch.outer > 0).all():
        return None
    return (
        f"Nothing is made. An outer level that is zero, negative or NaN drops its patch, and those of patch 0 are "
        f"{', '.join(f'{level:g}' for level in patch.outer)}.{_zero_hint(effect)}"
    )


def _patch_notes(effect: Effect) -> Iterator[str]:
    """What OpenGL allows, but is seldom meant."""
    layout = effect.program.tessellation
    assert layout
    if layout.unwritten_inner is not None:
        name = f"gl_TessLevelInner[{layout.unwritten_inner}]"
        yield f"The control stage never writes {name}, so the inside of a patch is cut as little as can be."
    # A stage that reads a single point may well grow something from one corner of each face.
    size = patch_size_of(effect.data) if isinstance(effect.data, Primitives) else 0
    if layout.points_read and 1 < layout.points_read < size:
        yield (
            f"The data's patches have {size} points, but the shaders read only the first {layout.points_read}. "
            "Check the patch size, the domain and the control stage's number of vertices."
        )


def _only_tessellates(effect: Effect) -> bool:
    return effect.program.tessellation is not None and effect.program.interface.source("geometry") is None


def _placing_advice(effect: Effect, for_emits: str) -> str:
    for_patches = "Pass the control points on from the control stage, and place each vertex by its point in the domain."
    return _advice(effect, for_patches if _only_tessellates(effect) else for_emits)


def _read_positions(output: Output, most: int) -> Floats | None:
    """None if there are none, or more than `most`."""
    field = output.position_field
    return None if field is None or output.vertex_count > most else output[field.name]


def _broken_note(effect: Effect, broken: int, total: int) -> str:
    return (
        f"{broken:,} of {total:,} positions are NaN or infinite, so their primitives are not drawn. "
        f"{_advice(effect, 'Look for a division by zero, or normalize() of a zero vector.')}"
    )


def _blank_note(effect: Effect, output: Output, positions: Floats | None, camera: pygfx.Camera, image: Image) -> str:
    if positions is None:
        return "Nothing shows." if output.position_field else "Nothing shows: the shader never writes gl_Position."
    corners = positions[output.indices[:: -(-len(output) // _SAMPLE)]].astype(float)
    if effect.space == "object":
        matrix = camera.camera_matrix @ effect.world.matrix
        corners = corners[..., :3] @ matrix[:, :3].T + matrix[:, 3]
    return _why_blank(effect, corners, (image.shape[1], image.shape[0]))


def _why_blank(effect: Effect, corners: Floats, size: tuple[int, int]) -> str:
    """`corners` are in clip space: (primitives, corners, 4)."""
    in_clip_space = effect.space == "clip"
    xyz, w = corners[..., :3], corners[..., 3:]
    if not corners.any():
        return f"Every position is zero. {_placing_advice(effect, 'Write gl_Position before each emit.')}"
    if in_clip_space and not w.any():
        return "Every position has w = 0, which is a direction and not a point. Write vec4(position, 1.0)."
    from_zero = not in_clip_space or effect.program.interface.conventions.clip_depth_from_zero
    above, below = xyz > w, xyz < w * (-1, -1, 0 if from_zero else -1)
    outside = np.any(np.concatenate([above, below], axis=2).all(axis=1), axis=1)
    if outside.all():
        if in_clip_space and not any("projection" in role for role in effect.roles.values()):
            cause = "no projection matrix is filled in, so positions must lie between -1 and 1"
        else:
            cause = "reset the camera, or check the positions and the order of any matrices"
        return f"Everything is off screen: {cause}.{_zero_hint(effect)}"
    in_front = ~outside & (w > 0).all(axis=(1, 2))
    pixels = xyz[in_front, :, :2] / w[in_front] * size / 2
    if in_clip_space and effect.program.interface.conventions.clip_y_down:
        pixels[..., 1] *= -1
    sides = pixels[:, 1:] - pixels[:, :1]
    if sides.size and (note := _why_no_pixels(effect, sides)):
        return note
    if effect.is_bundled:
        return f"The geometry is in view but leaves no mark. {_advice(effect, '')}"
    if gives_no_color(effect):
        return "The geometry is in view, but the fragment shader writes no colour."
    if effect.program.interface.source("fragment") is not None:
        is_blended = isinstance(effect.material, FragmentMaterial) and effect.material.settings.blend
        cause = "discards it, or its colour blends to nothing" if is_blended else "discards it"
        return f"The geometry is in view, so the fragment shader {cause}.{_zero_hint(effect)}"
    return "The geometry is in view but leaves no mark. Check its material's colour, opacity and size."


def _why_no_pixels(effect: Effect, sides: Floats) -> str | None:
    """`sides` run, in pixels, from each primitive's first corner to its others."""
    is_triangle = sides.shape[1] == 2
    measures = np.linalg.det(sides) / 2 if is_triangle else np.linalg.norm(sides[:, 0], axis=1)
    if np.abs(measures).max() < 1e-4:
        cause = "corners coincide or lie in a line, or they are seen edge on" if is_triangle else "ends coincide"
        shape = "triangle has any area" if is_triangle else "line has any length"
        return f"No {shape}: their {cause}. {_placing_advice(effect, 'Change gl_Position between emits.')}"
    if is_triangle and effect.cull and (measures * (1 if effect.cull == "back" else -1) <= 0).all():
        cure = "change the winding between cw and ccw" if _only_tessellates(effect) else "swap two emits"
        return (
            f"Every triangle is {effect.cull}-facing, and those are culled. "
            f"A triangle faces front when its vertices run anticlockwise: {cure}."
        )
    if np.abs(measures).sum() < 20:
        return f"Everything is too small to see. Zoom in, or make it larger.{_zero_hint(effect)}"
    return None


def _unset(effect: Effect) -> dict[str, Type]:
    """The uniforms, and the members of structs, that are read and are zero though the source gives them no value."""
    uniforms, roles = effect.program.uniforms, effect.roles
    names = (name for name, each in uniforms.items() if each.stages and not (each.has_initializer or each.buffer))
    parts = (part for name in names if name not in roles for part in _numeric_parts(name, uniforms[name].type))
    return {key: declared for key, declared in parts if not np.any(effect.uniforms[key])}


def _numeric_parts(key: str, declared: Type) -> Iterator[tuple[str, Type]]:
    """Of an array of structs, only the first is looked at."""
    if numeric_form(declared):
        yield key, declared
    elif isinstance(declared, Array):
        yield from _numeric_parts(f"{key}[0]", declared.element)
    elif isinstance(declared, Struct):
        for name, member in declared.members:
            yield from _numeric_parts(f"{key}.{name}", member)


def _advice(effect: Effect, for_authors: str) -> str:
    """The user of a bundled effect has no shader to change, only its controls."""
    if not effect.is_bundled:
        return for_authors + _zero_hint(effect)
    sliders = [name for name, each in effect.tunable.items() if not each.control.color]
    return f"Try the sliders: {', '.join(sliders[:5])}." if sliders else "Check the data."


def _zero_hint(effect: Effect) -> str:
    """Names the uniforms that are zero for want of a value: the commonest cause of all."""
    if not (unset := _unset(effect)):
        return ""
    names = ", ".join(list(unset)[:5])
    hint = f" The uniforms {names} are zero." if len(unset) > 1 else f" The uniform {names} is zero."
    if any(holds(declared, Matrix) and key in effect.program.uniforms for key, declared in unset.items()):
        hint += " To have the camera fill a matrix, pass bind=."
    return hint
