"""The conventions and settings of a whole program, from its stages and from its use of the camera's matrices."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from gsnb.compiler.ir.fold import fold
from gsnb.compiler.ir.nodes import Apply, Assign, Constant, Expression, Index, Load, Statement, Swizzle
from gsnb.compiler.ir.shader import Shader
from gsnb.compiler.ir.walk import reachable_statements
from gsnb.compiler.passes.varyings import varying_of
from gsnb.schedule.interface import Uniform
from gsnb.schedule.stages import Conventions
from gsnb.schedule.types import Matrix


def program_conventions(shaders: Sequence[Shader], uniforms: Iterable[Uniform]) -> Conventions:
    """Clip space is up to the stage that places vertices, and window coordinates to the fragment stage."""
    if not shaders:
        return Conventions()
    placing = [shader for shader in shaders if shader.stage != "fragment"]
    clip, window = (placing or shaders)[-1].conventions, shaders[-1].conventions
    return replace(
        clip,
        origin_upper_left=window.origin_upper_left,
        pixel_center_integer=window.pixel_center_integer,
        negates_y=clip.clip_y_down and _negates_projected_y(placing, uniforms),
    )


def program_settings(shaders: Sequence[Shader], uniforms: Collection[Uniform]) -> dict[str, object]:
    """The drawing settings that the source gives, with its culling carried over to a right-handed world.

    Unity and Direct3D take clockwise faces as the front, in a left-handed world. A scene here is the mirror image of
    that, so what is built in the world winds the other way, while what is built on the screen stays clockwise.
    """
    settings = {name: value for shader in shaders for name, value in shader.settings.items()}
    engine = next((shader.engine for shader in shaders if shader.engine), None)
    if engine is None or "front_face" in settings:
        return settings
    layout = next((shader.layout for shader in shaders if shader.layout), None)
    makes_faces = layout is not None and not layout.input.startswith("triangles")
    matrices = [uniform for uniform in uniforms if isinstance(uniform.type, Matrix) and uniform.stages]
    roles = [uniform.role or "" for uniform in matrices if "geometry" in uniform.stages]
    if (makes_faces and not roles) or (engine == "direct3d" and not matrices):
        return {"cull": "back", "front_face": "cw"} | settings
    # With the view or the projection by itself, faces may be built in either. They must show, so none are culled.
    if any(("view" in role) != ("projection" in role) for role in roles):
        return settings | {"cull": None} if makes_faces and settings.get("cull") == "back" else settings
    return {"cull": "back"} | settings


def _negates_projected_y(placing: Sequence[Shader], uniforms: Iterable[Uniform]) -> bool:
    projecting = {stage for uniform in uniforms if "projection" in (uniform.role or "") for stage in uniform.stages}
    first = max((place for place, shader in enumerate(placing) if shader.stage in projecting), default=len(placing))
    return sum(any(map(_negates_y, reachable_statements(shader.entry))) for shader in placing[first:]) == 1


def _negates_y(statement: Statement) -> bool:
    """Whether it is `gl_Position.y = -gl_Position.y`, or multiplies the position's y alone by -1."""
    if not isinstance(statement, Assign):
        return False
    match statement.target:
        case Swizzle(_, Load(variable), (1,)) | Index(_, Load(variable), Constant(_, 1)):
            flip: object = -1
        case Load(variable):
            flip = 1, -1, 1, 1
        case _:
            return False
    return varying_of(variable).system == "gl_Position" and _is_scaled_by(statement.value, flip)


def _is_scaled_by(value: Expression, factor: object) -> bool:
    if not isinstance(value, Apply):
        return False
    known = [part.value for part in map(fold, value.arguments) if isinstance(part, Constant)]
    return (value.operation == "negate" and factor == -1) or (value.operation == "*" and factor in known)
