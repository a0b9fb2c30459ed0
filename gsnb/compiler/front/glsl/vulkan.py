"""Telling GLSL for Vulkan from GLSL for OpenGL, by the things in it that an OpenGL driver refuses."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gsnb.compiler.front.text import syntax
from gsnb.compiler.front.text.tokens import Token
from gsnb.schedule.stages import Conventions

VULKAN = Conventions(clip_depth_from_zero=True, first_vertex_provokes=True, origin_upper_left=True, clip_y_down=True)

_LAYOUTS = ("set", "push_constant", "constant_id", "input_attachment_index")
_VARIABLES = ("gl_VertexIndex", "gl_InstanceIndex")
_SEPARATE_TYPE = re.compile(r"sampler(Shadow)?|[iu]?texture([123]D|Cube|Buffer|2DRect)(Array)?")


def needs_vulkan(unit: Sequence[syntax.Node], tokens: Sequence[Token]) -> bool:
    declarations = [node for node in unit if isinstance(node, syntax.Declaration | syntax.InterfaceBlock)]
    types = [node.type for node in declarations if isinstance(node, syntax.Declaration)]
    built_in = {named.token.value for named in types} - {named.token.value for named in types if named.members}
    return (
        any(name in node.qualifiers.layout for node in declarations for name in _LAYOUTS)
        or any(map(_SEPARATE_TYPE.fullmatch, built_in))
        or any(token.value in _VARIABLES for token in tokens)
    )
