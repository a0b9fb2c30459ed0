"""The conventions and settings of a whole program, from its stages and from its use of the camera's matrices."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from gsnb.compiler.ir.shader import Shader
from gsnb.schedule.interface import Uniform
from gsnb.schedule.stages import Conventions
from gsnb.schedule.types import Matrix


def program_conventions(shaders: Sequence[Shader]) -> Conventions:
    """Clip space is up to the stage that places vertices, and window coordinates to the fragment stage."""
    if not shaders:
        return Conventions()
    placing = [shader for shader in shaders if shader.stage != "fragment"]
    clip, window = (placing or shaders)[-1].conventions, shaders[-1].conventions
    return replace(clip, origin_upper_left=window.origin_upper_left, pixel_center_integer=window.pixel_center_integer)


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
