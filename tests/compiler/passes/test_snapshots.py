"""What each pass makes of small shaders. After a deliberate change, `pytest --update-snapshots` writes them anew."""

from pathlib import Path

import pytest

import gsnb
from gsnb.compiler.ir.printer import printed
from gsnb.compiler.passes.dependence import Dependences, sliced
from gsnb.compiler.passes.pairs import StagePair
from gsnb.compiler.passes.recipes import find_recipes
from gsnb.compiler.plan import fuse_stream, per_primitive

FOLDER = Path(__file__).with_name("snapshots")
VERTEX = "in vec3 position; uniform float size; void main() { gl_Position = vec4(position * size, 1); }"
SHADERS = {
    "unrolled": """layout(lines) in; layout(line_strip, max_vertices = 2) out; uniform vec4 shift;
        void main() { for (int i = 0; i < 2; i++) {
            gl_Position = gl_in[i].gl_Position + shift * 2.0; EmitVertex(); } }""",
    "culled": """layout(points) in; layout(points, max_vertices = 1) out; uniform float cut, gain; out float wave;
        void put(vec4 place) { if (place.x < cut) return;
            gl_Position = place; wave = sin(place.y) * gain; EmitVertex(); }
        void main() { put(gl_in[0].gl_Position); }""",
    "divided": """layout(lines) in; layout(line_strip, max_vertices = 65) out; uniform int steps;
        void main() { for (int i = 0; i <= steps; i++) {
            gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, float(i) / float(steps));
            EmitVertex(); } }""",
    "walked": """layout(points) in; layout(line_strip, max_vertices = 65) out; uniform int steps;
        void main() { vec4 p = gl_in[0].gl_Position;
            for (int i = 0; i < steps; i++) { p += p.yxzw; gl_Position = p; EmitVertex(); } }""",
}


def stages_of(source):
    linked = gsnb.Program(source, vertex=VERTEX).compiled.linked
    pair = StagePair.of(linked, linked.geometry)
    fused, _ = fuse_stream(pair, 0, None)
    simplified = per_primitive(fused.block, fused, pair)
    deciding = Dependences(sliced(simplified)).deciding_emits()
    recipes = find_recipes(fused, {v for v in deciding if v not in fused.sources}, pair.resources.guarded)
    names = ", ".join(sorted(variable.name for variable in deciding)) or "nothing"
    return {
        "fuse": printed(fused.block),
        "simplify": printed(simplified),
        "dependence": f"The emits depend on {names}.\n{printed(sliced(simplified))}",
        "recipes": f"{printed(recipes.block)}The probe:\n{printed(recipes.probe)}" if recipes else "There are none.\n",
    }


@pytest.mark.parametrize("name", SHADERS)
def test_each_pass_gives_its_snapshot(name, pytestconfig):
    text = "\n".join(f"== {title}\n{listing}" for title, listing in stages_of(SHADERS[name]).items())
    if pytestconfig.getoption("update_snapshots"):
        (FOLDER / f"{name}.txt").write_text(text)
    assert text == (FOLDER / f"{name}.txt").read_text()
