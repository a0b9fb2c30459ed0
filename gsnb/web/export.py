"""`Program.export`: a program as files for an application that has no Python. docs/export.md describes them."""

from __future__ import annotations

import json
import os
import re
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gsnb.errors import DataError
from gsnb.graph.role_values import usual_space
from gsnb.paths import replacing
from gsnb.program import Program
from gsnb.runtime.draw import RenderTarget, Settings
from gsnb.runtime.draw.drawer import draw_block
from gsnb.runtime.output import Output
from gsnb.runtime.uniforms import UniformPacker
from gsnb.schedule.drawing import DRAW_BLOCK_FORMAT
from gsnb.schedule.interface import Attribute
from gsnb.schedule.modules import Module, compute_layout, kernel_source
from gsnb.schedule.storing import as_plain, from_plain
from gsnb.schedule.tables import InputFormat, index_layout
from gsnb.schedule.types import first_kind, innermost, scalar_count
from gsnb.schedule.vertex_layout import Field, VertexLayout
from gsnb.web.example import Example
from gsnb.web.portable import COLOR_FORMAT, numeric_parts, portable_draw, portable_schedule, uniforms_layout
from gsnb.web.scripts import asset, joined

_GATHER = Module(kernel_source("gather"), (compute_layout("read", "read", "write"),))
# The line break tells a list from brackets in a string, such as a line of the shader in a watchdog's error.
_NUMBERS_IN_A_LIST = re.compile(r"\[\n[\s\d.,e+-]+\]")


def export(program: Program, folder: str | os.PathLike[str], data: object, uniforms: Mapping[str, Any] | None) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise DataError(f"folder must be a str or a Path, but got {type(folder).__name__}.")
    example = Example(program, data, uniforms)
    schedule = _schedule(program, example, uniforms)
    files = {"gsnb.js": joined("host/expander.js", "host/gatherer.js", "host/drawer.js")}
    modules = schedule["modules"] | ({"draw": schedule["draw"]["module"]} if "draw" in schedule else {})
    for name, module in modules.items():
        module["file"] = f"{name}.wgsl"
        files[module["file"]] = module.pop("code")
    text = json.dumps(schedule, indent=1, allow_nan=False)
    files["schedule.json"] = _NUMBERS_IN_A_LIST.sub(lambda numbers: json.dumps(json.loads(numbers[0])), text) + "\n"
    files |= {"example.html": asset("example.html"), "example.json": json.dumps(example.described())}
    target = Path(folder).expanduser()
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"folder: {target} cannot be made: {error.strerror}.") from None
    for name, contents in files.items():
        with replacing(target / name) as draft:
            draft.write_text(contents, "utf-8")
    return target


def _schedule(program: Program, example: Example, uniforms: Mapping[str, Any] | None) -> dict[str, Any]:
    primitive, corners = example.primitive, example.corners.shape[1]
    per_instance = [each for each, name in example.matches.items() if name in example.data.per_instance]
    vertices = _layout(each for each in example.matches if each not in per_instance)
    format_ = InputFormat(vertices, _layout(per_instance), indices := index_layout(corners))
    schedule = portable_schedule(
        program, format_, primitive, primitive, corners, instanced=True, uniforms=program.interface.layout
    )
    schedule["modules"]["gather"] = as_plain(_GATHER)
    schedule["input"] = {"primitive": primitive, "corners": corners, "index_stride": indices.stride}
    schedule["input"] |= {
        "vertices": _spelt(program, format_.vertices),
        "instances": _spelt(program, format_.instances),
    }
    schedule["uniforms"] = _uniforms(program, example, uniforms)

    section = from_plain({name: value for name, value in schedule["streams"]["0"].items() if name != "corners"})
    if section.layout.find_system("gl_Position"):
        nothing = Output(section.geometry.topology, section.layout, (), 0, 1, 0, 0, lambda: np.arange(0))
        settings, is_placed = Settings.of(**program.interface.settings), usual_space(program.interface) == "object"
        depth = "depth24plus-stencil8" if settings.stencil else "depth24plus"
        target = RenderTarget(COLOR_FORMAT, depth, opaque=settings.blend is None)
        block = draw_block(nothing, settings, np.eye(4), (0, 0, 0, 0), (0, 0, 1, 1), (0, 0, 1, 1), 1)
        words = np.frombuffer(struct.pack(DRAW_BLOCK_FORMAT, *block), np.uint32).tolist()
        schedule["draw"] = {
            **portable_draw(program.compiled, nothing, target, settings, transformed=is_placed),
            "block": words,
        }
    return schedule


def _uniforms(program: Program, example: Example, given: Mapping[str, Any] | None) -> dict[str, Any]:
    packer = UniformPacker(program.interface)
    layout = uniforms_layout(program, bytes(packer.pack(given).slots))
    for name, uniform in program.uniforms.items():
        for part in numeric_parts(packer, name):
            words = part.places[: scalar_count(part.type)].tolist()
            about = {"group": scalar_count(innermost(part.type)), "role": uniform.role, "range": uniform.control.range}
            layout["places"][part.key] = {"kind": first_kind(part.type), "words": words, **about}
        if uniform.buffer and uniform.buffer.empty_slot is not None:
            layout["places"][f"{name}.empty"] = {"kind": "bool", "words": [4 * uniform.buffer.empty_slot]}
    for sampler in program.interface.textures:
        if sampler.settings_slot is not None:
            words = [4 * sampler.settings_slot + word for word in range(4)]
            layout["places"][f"{sampler.key}.settings"] = {"kind": "uint", "words": words}
            layout["words"][words[0] : words[-1] + 1] = example.uploaded(sampler).settings
    return layout


def _layout(attributes: Iterable[Attribute]) -> VertexLayout:
    return VertexLayout.pack((each.name, each.type, None) for each in attributes)


def _spelt(program: Program, layout: VertexLayout) -> dict[str, Any]:
    def attribute(field: Field) -> dict[str, Any]:
        role = program.inputs[field.name].role if field.name in program.inputs else None
        return {"offset": field.offset, "words": field.words, "kind": first_kind(field.type), "role": role}

    return {"stride": layout.stride, "attributes": {field.name: attribute(field) for field in layout.fields}}
