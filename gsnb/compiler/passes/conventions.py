"""The conventions of a whole program, from those of its stages and from what it does with the camera's matrices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gsnb.compiler.ir.fold import fold
from gsnb.compiler.ir.nodes import Apply, Assign, Constant, Expression, Index, Load, Statement, Swizzle
from gsnb.compiler.ir.shader import Conventions, Shader
from gsnb.compiler.ir.walk import reachable_statements
from gsnb.compiler.passes.varyings import varying_of
from gsnb.compiler.uniforms import Uniform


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
