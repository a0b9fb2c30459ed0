"""Python shaders among the rest of gsnb: data, parameters, other stages, effects and cells."""

import inspect
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, NamedTuple

import numpy as np
import pytest
from IPython.core.inputtransformer2 import TransformerManager

import gsnb
from gsnb import lang
from gsnb.lang import Color, Range, emit, end_strip, mat4, mix, texture, vec2, vec3, vec4
from tests.compiler.front.python.cells import emitted, points, run_cell

TRIANGLE = gsnb.Primitives(
    {"positions": [(-1, -1, 0), (1, -1, 0), (0, 1, 0)], "normals": [(0, 0, 1)] * 3, "colors": np.eye(3)}
)
on_points = gsnb.geometry_shader(input="points", output="points")


@gsnb.geometry_shader(input="triangles", output="triangle_strip")
def shrink(triangle, scale: Annotated[float, Range(0, 1), "How much is left"] = 0.8):
    centre = (triangle[0].position + triangle[1].position + triangle[2].position) / 3
    for corner in triangle:
        emit(mix(centre, corner.position, scale), color=corner.normal * 0.5 + 0.5)


@on_points
def echo(point):
    emit(point.position, value=2 * point[0].value)


def test_a_shader_runs_and_makes_an_effect():
    centre = TRIANGLE.positions.mean(axis=0)
    expected = np.column_stack([(TRIANGLE.positions + centre) / 2, np.ones(3)])
    effect = shrink(TRIANGLE, scale=0.5)
    for output in (
        shrink.run(TRIANGLE, {"scale": 0.5}),
        effect.output,
        gsnb.Program(shrink).run(TRIANGLE, effect.values),
    ):
        np.testing.assert_allclose(emitted(output, "gl_Position"), expected, atol=1e-6)
    control = effect.tunable["scale"].control
    assert (effect.name, control.range, control.description) == ("shrink", (0, 1), "How much is left")
    assert shrink.plan.kind == "fixed" and shrink.sources["geometry"].startswith("@gsnb.geometry_shader(")
    with pytest.raises(gsnb.DataError, match=r"no parameter 'scael'\. Did you mean 'scale'"):
        shrink(TRIANGLE, scael=1)


@pytest.mark.parametrize("shape", [(), (2,), (4,), (3, 3)])
@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_an_attribute_is_typed_by_the_data(shape, dtype):
    values = np.arange(2 * np.prod(shape, dtype=int), dtype=dtype).reshape(2, *shape)
    found = emitted(echo.run(points(value=values)), "value")
    np.testing.assert_array_equal(found, 2 * values)
    assert found.dtype == (np.float32 if len(shape) == 2 else dtype)  # a GPU's matrices hold floats


def test_each_format_is_compiled_once():
    first, second, other = points(value=[1.0]), points(value=[2.0, 3.0], more=[1, 2]), points(value=[1])
    assert echo.for_data(first) is echo.for_data(second) is not echo.for_data(other)


def test_a_program_whose_types_cannot_be_guessed_waits_for_data():
    @on_points
    def offset(point):
        emit(point.position + point.shift.zyx)

    assert "from its data" in repr(offset)
    with pytest.raises(gsnb.DataError, match="for_data"):
        _ = offset.uniforms
    assert emitted(offset.run(points(shift=[(1, 2, 3)])), "gl_Position").tolist() == [[3, 2, 1, 1]]


def test_an_effect_follows_data_of_another_format_and_reads_other_effects():
    effect = echo(points(value=[1.5]))
    effect.data = points(value=[(1, 2)])
    assert emitted(echo(effect).output, "value").tolist() == [[4, 8]]
    with pytest.raises(gsnb.ShaderError, match="It has positions, other"):
        effect.data = points(other=[1])
    assert emitted(effect.output, "value").tolist() == [[2, 4]]


def test_numbers_of_the_primitive_its_instance_and_its_invocation():
    @gsnb.geometry_shader(input="points", output="points", invocations=2)
    def numbered(point):
        emit((point.index, point.instance, point.invocation), weight=point.weight)

    data = gsnb.Primitives({}, topology="points", count=2, per_instance={"weight": [5.0, 7.0]})
    output = numbered.run(data, instances=2)
    assert emitted(output, "gl_Position")[:, :3].tolist() == [[p, n, v] for n in (0, 1) for p in (0, 1) for v in (0, 1)]
    assert emitted(output, "weight").tolist() == [5] * 4 + [7] * 4


def test_parameters_are_typed_by_annotation_default_or_value():
    @on_points
    def typed(point, given, view: mat4, ink: Annotated[vec3, Color] = (1, 0, 0), *, on=True, n=2, way=(0, 1), time=0.0):
        emit(view @ vec4(ink, 1), total=given * n + on + way.y + time)

    effect = typed(points(), vec2(1, 2), n=0.5)
    types = {name: str(uniform.type) for name, uniform in effect.program.uniforms.items()}
    assert list(types.values()) == ["vec2", "mat4", "vec3", "bool", "float", "vec2", "float"]
    assert effect.roles == {"view": "view", "time": "time"} and effect.tunable["ink"].control.color
    assert emitted(effect.output, "total").tolist() == [[2.5, 3]]
    with pytest.raises(gsnb.ShaderError, match="'given' needs a value"):
        typed.run(points())
    with pytest.raises(gsnb.DataError, match=r"uniforms\['way'\] \(vec2\) takes"):
        typed.run(points(), {"given": 1, "way": (1, 2, 3)})


class Wind(NamedTuple):
    way: vec3 = (1, 0, 0)
    speed: float = 2


@dataclass
class Weather:
    wind: Wind
    rain: Annotated[float, Range(0, 9)] = 1.0


def test_records_are_parameters_field_by_field():
    calm = Weather(Wind(speed=0.5))

    @on_points
    def blown(point, weather=calm):
        emit(weather.wind.way * weather.wind.speed + weather.rain)

    assert emitted(blown.run(points()), "gl_Position").tolist() == [[1.5, 1, 1, 1]]
    effect = blown(points(), Weather(Wind((0, 1, 0), 3), 0))
    assert emitted(effect.output, "gl_Position").tolist() == [[0, 3, 0, 1]]
    assert effect.tunable["weather.rain"].control.range == (0, 9)


@pytest.mark.parametrize("shape", [(1,), (3,), (7,), (2, 2), (5, 3), (4, 3), (6, 5), (3, 5, 2), (5, 3, 3)])
@pytest.mark.parametrize("dtype", [float, np.uint8])
def test_an_array_parameter_is_indexed_as_in_numpy(shape, dtype):
    @on_points
    def last(point, table):
        entry = table[point.index - 1]
        for _ in table.shape[1:]:
            entry = entry[-1]
        emit(point.position, entry=entry, rows=len(table), total=np.sum(table))

    table = np.arange(np.prod(shape), dtype=dtype).reshape(shape)
    output = last.run(points(n=[0, 0]), {"table": table})
    assert emitted(output, "entry").tolist() == [table[-1].max(), table[0].max()]
    assert (output["rows"][0], output["total"][0]) == (len(table), table.sum())


def test_an_effect_takes_an_array_of_another_length_and_keeps_a_default():
    ramp = np.arange(6.0)

    @on_points
    def counted(point, table=ramp):
        emit(point.position, total=sum(table))

    ramp[:] = 0
    effect = counted(points())
    program = effect.program
    assert effect.output["total"][0] == counted.run(points())["total"][0] == 15
    effect.uniforms["table"] = np.ones(50)
    assert effect.output["total"][0] == 50 and program.for_data(effect.data, effect.values) is program


@pytest.mark.parametrize("wrap", [np.asarray, gsnb.Texture])
@pytest.mark.parametrize("scale", [np.float32(1), np.uint8(1)])
def test_an_array_is_sampled_and_indexed(wrap, scale):
    image = np.array([[0, 10, 20], [30, 40, 50]], np.uint8) * scale

    @on_points
    def sampled(point, heights):
        between, constant = texture(heights, (1 / 3, 0.25)).r, texture(image, (0.5, 0.75)).r
        emit((between, constant, heights[-1, 0]), shape=heights.shape)

    output, unit = sampled.run(points(), {"heights": wrap(image)}), 255 if image.dtype == np.uint8 else 1
    np.testing.assert_allclose(output["gl_Position"][0], (5 / unit, 40 / unit, 30, 1), atol=0.6 / unit)
    assert output["shape"][0].tolist() == [2, 3]


def test_the_includes_give_what_they_give_in_glsl():
    @on_points
    def noisy(point):
        p = point.position
        emit(lang.valueNoise(p, 3), a=lang.random3(lang.hash(point.index, 2)), b=lang.colorAt(p.x), c=lang.noise(p))

    glsl = """#include "noise.glsl"\n#include "hash.glsl"\n#include "colormap.glsl"
        layout(points) in; layout(points) out; out vec3 a, b; out float c;
        void main() {
            vec3 p = gl_in[0].gl_Position.xyz;
            gl_Position = valueNoise(p, 3); a = random3(hash(uint(gl_PrimitiveIDIn), 2)); b = colorAt(p.x);
            c = fractalNoise(p, 0).w; EmitVertex();
        }"""
    data = points(positions=np.random.default_rng(0).random((9, 3)))
    ours, theirs = noisy.run(data), gsnb.Program(glsl).run(data)
    for name in theirs.keys():  # noqa: SIM118
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-6)


def test_tessellation_leaves_no_cracks_and_shares_vertices():
    @gsnb.geometry_shader
    def bumpy(triangle, level=3):
        a, b, c = triangle
        for weights in lang.tessellate(level):
            p = lang.blend(a.position, b.position, c.position, weights)
            emit(p * (1 + 0.3 * lang.noise(3 * p)))

    output = bumpy.run(gsnb.shapes.icosphere(subdivisions=0))
    assert (len(output), output.vertex_count, bumpy.plan.form) == (20 * 9, 20 * 10, "table")
    assert len(np.unique(output["gl_Position"], axis=0)) == 2 + len(output) // 2


@gsnb.vertex_shader
def halved(vertex, size=0.5):
    emit(vertex.position * size, tint=vertex.color.zyx)


@gsnb.vertex_shader
def returning(vertex, size=0.5):
    return vertex.position * size, {"tint": vertex.color.zyx}


@gsnb.geometry_shader
def passing(triangle):
    for corner in triangle:
        emit(corner.gl_Position, shade=corner.tint)
    end_strip()


@gsnb.fragment_shader
def shaded(fragment, level=1.0):
    if fragment.gl_FragCoord.x < 16:
        lang.discard()
    return fragment.shade * level


GLSL = {
    "vertex": "in vec3 position, color; out vec3 tint;"
    "void main() { gl_Position = vec4(position * 0.5, 1); tint = color.zyx; }",
    "geometry": "layout(triangles) in; layout(triangle_strip) out; in vec3 tint[]; out vec3 shade; void main() {"
    "for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; shade = tint[i]; EmitVertex(); } }",
    "fragment": "in vec3 shade; void main() { if (gl_FragCoord.x < 16.0) discard; gl_FragColor = vec4(shade, 1); }",
}


@pytest.mark.parametrize(
    "stages",
    [
        {"vertex": halved},
        {"geometry": passing},
        {"fragment": shaded},
        {"vertex": returning, "geometry": passing, "fragment": shaded},
    ],
)
def test_stages_in_python_and_glsl_link(stages):
    expected = gsnb.Program(**GLSL).render(TRIANGLE, size=(32, 32))
    assert len(np.unique(expected.reshape(-1, 4), axis=0)) > 20
    np.testing.assert_array_equal(gsnb.Program(**GLSL | stages).render(TRIANGLE, size=(32, 32)), expected)


def test_a_fragment_shader_alone_reads_the_data_and_a_default_texture():
    ramp = np.array([[(0, 1, 0)] * 2] * 2, float)
    program = gsnb.Program(
        fragment=gsnb.fragment_shader(lambda at, image=ramp: texture(image, at.color.xy) + at.color.z)
    )
    assert program.render(TRIANGLE, size=(9, 9))[7, 4, 1] == 255


def test_a_redefinition_takes_effect_when_the_shaders_cell_is_run_again():
    shader = '@gsnb.geometry_shader(input="points", output="points")\ndef shader(v):\n    emit(v.position, n=f(v.n))'
    cell = run_cell("import types\nA = np.array([1, 2])\nsettings = types.SimpleNamespace(b=10)")
    run_cell("def f(n):\n    return n + A[0] + settings.b", cell)
    old = run_cell(shader, cell)["shader"]
    run_cell("A[0], settings.b = 2, 20\ndef f(n):\n    return -(n + A[0] + settings.b)", cell)
    assert [old.run(points(n=[n]))["n"][0] for n in (100, 0.5)] == [111, 11.5]
    assert run_cell(shader, cell)["shader"].run(points(n=[100]))["n"][0] == -122


def test_a_helper_may_be_defined_after_the_shader():
    cell = run_cell(
        "@gsnb.geometry_shader\ndef shader(t):\n    later(t)\ndef later(t):\n    [emit(v.position) for v in t]"
    )
    assert len(cell["shader"].run(TRIANGLE)) == 1


def test_a_timed_cell_has_its_source():
    cell = {"gsnb": gsnb, "emit": emit, "__name__": "__main__"}

    def run_cell_magic(_name, _line, body):  # as IPython's %%time does
        exec(compile(TransformerManager().transform_cell(body), "<timed exec>", "exec"), cell)

    cell["get_ipython"] = lambda: SimpleNamespace(run_cell_magic=run_cell_magic)
    shader = '@gsnb.geometry_shader(input="points", output="points")\ndef shader(v):\n    emit(v.position, n=f())'
    for body in ("def f():\n    return 1", "g = f\ndef f():\n    return 2", "def f():\n    return 3", "f = g", shader):
        run_cell(TransformerManager().transform_cell(f"%%time\n{body}"), cell)
    assert cell["shader"].run(points())["n"].tolist() == [1]


def test_a_point_has_attributes_by_name_and_a_tuple_can_count():
    @on_points
    def grid(point, shape=(2, 3), way=(1, 0)):
        for row in range(shape[0] * shape[1]):
            emit((row, point["wind speed"], way[0]))

    output = grid.run(points(**{"wind speed": [4.0]}), {"shape": (1, 2), "way": (0.5, 0)})
    assert emitted(output, "gl_Position")[:, :3].tolist() == [[0, 4, 0.5], [1, 4, 0.5]]


def test_postponed_annotations_are_read():
    text = "from __future__ import annotations\n@gsnb.geometry_shader\n"
    text += "def shader(t, n: Annotated[float, Range(1, 2)] = 1): pass"
    assert run_cell(text)["shader"].uniforms["n"].control.range == (1, 2)


@pytest.mark.parametrize("start", ["", "from __future__ import annotations\n"], ids=["evaluated", "postponed"])
@pytest.mark.parametrize(
    "record",
    [
        "class Lamp(NamedTuple):\n    {power}\n    kind: int = 3",
        "@dataclass\nclass Light:\n    {power}\n@dataclass\nclass Lamp(Light):\n    kind: int = 3",
    ],
    ids=["named tuple", "subclass"],
)
def test_the_fields_of_a_record_keep_their_annotations(start, record):
    text = start + record.format(power="power: Annotated[float, Range(0, 5)] = 2")
    text += "\n@gsnb.geometry_shader(input='points', output='points')\n"
    shader = run_cell(text + "def shader(point, lamp=Lamp()): emit(vec3(lamp.power * lamp.kind))")["shader"]
    assert shader.uniforms["lamp.power"].control.range == (0, 5)
    assert emitted(shader.run(points(), {"lamp.power": 0.5}), "gl_Position").tolist() == [[1.5, 1.5, 1.5, 1]]


@pytest.mark.parametrize("change", ["+= 2", "-= 2", "*= 2", "/= 2", "//= 2", "%= 2", "**= 2", "@= mat3(2)"])
def test_no_operator_changes_a_vector_in_place_outside_a_shader(change):
    cell = run_cell(f"start = point = vec3(1, 2, 3)\npoint {change}\nmade = start {change.replace('=', '', 1)}")
    assert (cell["start"].tolist(), cell["point"].tolist()) == ([1, 2, 3], cell["made"].tolist())


@pytest.mark.parametrize("annotation", ["", ": float", ": float | None"])
def test_a_parameter_is_none_until_it_is_given_a_value(annotation):
    shader = run_cell(f"""
        @gsnb.geometry_shader(input="points", output="points")
        def shader(point, gain{annotation} = None):
            emit(point.position, gain=-1 if gain is None else gain)
    """)["shader"]
    for given, expected in [({}, -1), ({"gain": 0.5}, 0.5), ({"gain": None}, -1)]:
        assert emitted(shader.run(points(), given), "gain").tolist() == [expected]
        assert emitted(shader(points(), **given).output, "gain").tolist() == [expected]


def test_a_swizzle_can_be_assigned_outside_a_shader():
    vector = vec3(1, 2, 3)
    vector.x, vector.zy = 7, (8, 9)
    assert vector.tolist() == [7, 9, 8]


def test_edited_text_replaces_the_function_and_is_never_executed(tmp_path):
    text = shrink.sources["geometry"].replace("= 0.8", "= 1 / 4").replace("triangle_strip", "line_strip")
    edited = shrink.replace(geometry=text)
    assert (edited.uniforms["scale"].default, edited.layout.output, edited.sources) == (
        0.25,
        "line_strip",
        {"geometry": text},
    )
    touch = f"open({str(tmp_path / 'made')!r}, 'w')"
    for wrong in (f"{touch}\n{text}", text.replace("1 / 4", touch), text.replace("in triangle:", "in triangle")):
        with pytest.raises(gsnb.ShaderError):
            shrink.replace(geometry=wrong).check(TRIANGLE)
    assert not list(tmp_path.iterdir())


def test_lang_is_documented_and_works_outside_shaders():
    assert all(inspect.getdoc(getattr(lang, name)) for name in lang.__all__)
    assert not set(lang.__all__) & set(dir(__import__("builtins")))
    assert list(inspect.signature(mix).parameters) == ["x", "y", "share"]
    start = point = vec3(vec2(3, 0), 4)
    point += mix(vec3(0), (2, 4, 6), 0.5)
    assert (lang.length(start), point.zy.tolist(), (lang.mat2(1, 2, 3, 4) @ vec2(1, 0)).y) == (5, [7, 2], 2)
