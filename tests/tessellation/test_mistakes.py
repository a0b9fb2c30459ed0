"""What a learner is told about the usual mistakes."""

import numpy as np
import pytest

import gsnb
from tests.tessellation.patches import BALL, SPINES

TRIANGLES = gsnb.shapes.icosphere(subdivisions=0)
CONTROL, EVALUATION = "tess_control", "tess_evaluation"
OUTER = "gl_TessLevelOuter = float[](detail, detail, detail, 1.0);"
COPY = "gl_out[gl_InvocationID].gl_Position ="


@pytest.mark.parametrize(
    ("stage", "old", "new", "message"),
    [
        (CONTROL, OUTER, "", r"never writes gl_TessLevelOuter, and a patch .* is dropped"),
        (CONTROL, OUTER, "gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = 2.0;", r"never writes gl_TessLevelOuter\[2\]"),
        (CONTROL, "vertices = 3) out;", "vertices = 3) out; layout(triangles) in;", "a geometry or tess_evaluation"),
        (CONTROL, COPY, "gl_out[0].gl_Position =", r"line 5: each invocation .* write gl_out\[gl_InvocationID\]"),
        (CONTROL, COPY, "for (int i = 0; i < 3; i++) gl_out[i].gl_Position =", "only its own control point"),
        (CONTROL, COPY, "gl_Position =", r"write gl_out\[gl_InvocationID\].gl_Position"),
        (CONTROL, OUTER, f"{OUTER} if (detail > 1.0) barrier();", "outside branches and loops"),
        (CONTROL, OUTER, f"{OUTER} if (detail > 1.0) return; barrier();", "before any return"),
        (CONTROL, "layout(vertices = 3) out;", "", r"Add a line such as `layout\(vertices = 3\) out;`"),
        (CONTROL, "vertices = 3", "vertices = 33", "from 1 to 32"),
        (CONTROL, "vertices = 3", "vertices = 2", "control point 2, but the control shader gives only 2"),
        (CONTROL, "vertices = 3) out;", "vertices = 3) out; out float size;", r"write size\[\]. Put 'patch' in front"),
        (CONTROL, "vertices = 3) out;", "vertices = 3) out; layout(quads) in;", "belongs in a tess_evaluation shader"),
        (EVALUATION, "layout(triangles) in;", "", "the domain is not declared"),
        (EVALUATION, "(triangles)", "(triangles, equal_spaceing)", "Did you mean 'equal_spacing'"),
        (EVALUATION, "(triangles)", "(triangles, cw, ccw)", "the winding was declared as cw before"),
        (EVALUATION, "out vec3 normal;", "patch out vec3 normal;", "an evaluation shader takes 'patch in'"),
        (EVALUATION, "normal = normalize(p);", "gl_TessLevelInner[0] = 2.0;", "is an input"),
        (EVALUATION, "normal = normalize(p);", "EmitVertex();", "only in a geometry shader"),
        (EVALUATION, "(triangles)", "(isolines)", "takes triangles, but the tessellation stages make lines"),
    ],
)
def test_a_mistake_in_a_shader(stage, old, new, message):
    assert old in BALL[stage]
    with pytest.raises(gsnb.ShaderError, match=message):
        gsnb.Program(SPINES, **BALL | {stage: BALL[stage].replace(old, new)}).run(TRIANGLES)


def test_stages_that_do_not_fit():
    with pytest.raises(gsnb.ShaderError, match="Pass one as tess_evaluation="):
        gsnb.Program(tess_control=BALL[CONTROL])
    control = BALL[CONTROL].replace("void main() {", "patch out float size; void main() { size = 1.0;")
    evaluation = BALL[EVALUATION].replace("void main() {", "in float size[]; void main() { gl_PointSize = size[0];")
    with pytest.raises(gsnb.ShaderError, match="Say 'patch' in both stages, or in neither"):
        gsnb.Program(tess_control=control, tess_evaluation=evaluation)


def test_a_wrong_patch_size():
    with pytest.raises(gsnb.DataError, match=r"tess_control shader reads .* patch size is 2. .* patch_size=3"):
        gsnb.Program(**BALL).run(TRIANGLES.edges())
    with pytest.raises(gsnb.DataError, match=r"tess_evaluation shader reads .* patch size is 1"):
        gsnb.Program(tess_evaluation=BALL[EVALUATION]).run(TRIANGLES.points())


@pytest.mark.parametrize(
    "use",
    [
        lambda data: gsnb.Program(SPINES).run(data),
        lambda data: gsnb.Program().run(data),
        lambda data: gsnb.Program().render(data, size=(8, 8)),
        lambda data: gsnb.Program().trace(data),
        gsnb.show,
    ],
)
def test_patches_need_an_evaluation_stage(use):
    with pytest.raises(gsnb.DataError, match=r"only a program with a tess_evaluation stage.*data.points\(\)"):
        use(gsnb.Primitives(TRIANGLES.attributes, TRIANGLES.indices, "patches"))


def test_three_invocations_leave_a_quads_fourth_level_unwritten():
    control = BALL[CONTROL].replace(OUTER, "gl_TessLevelOuter[gl_InvocationID] = detail;")
    assert len(gsnb.Program(**BALL | {CONTROL: control}).run(TRIANGLES)) == 120
    with pytest.raises(gsnb.ShaderError, match=r"never writes gl_TessLevelOuter\[3\]"):
        gsnb.Program(tess_control=control, tess_evaluation=BALL[EVALUATION].replace("triangles", "quads"))


@pytest.mark.parametrize("stage", [CONTROL, EVALUATION])
def test_a_stage_that_is_passed_without_its_keyword(stage):
    with pytest.raises(gsnb.ShaderError, match=f"pass it as {stage}="):
        gsnb.Program(BALL[stage])


@pytest.mark.parametrize(
    ("indices", "options", "message"),
    [
        (None, {"topology": "patches"}, "Patches need patch_size="),
        (None, {"topology": "patches", "patch_size": 33}, "patch_size must be .* 32"),
        (None, {"patch_size": 3}, "patch_size goes with topology='patches'"),
        ([[0, 1, 2]], {"topology": "patches", "patch_size": 4}, "3 columns, but patch_size is 4"),
    ],
)
def test_a_mistake_in_the_data(indices, options, message):
    with pytest.raises(gsnb.DataError, match=message):
        gsnb.Primitives({"positions": np.eye(3)}, indices, **options)


def test_what_drivers_forgive_runs():
    named = BALL[CONTROL].replace(COPY, "uint id = gl_InvocationID; gl_out[id].gl_Position =")
    assert len(gsnb.Program(**BALL | {CONTROL: named}).run(TRIANGLES)) == 120
    bounded = BALL[CONTROL].replace(OUTER, f"{OUTER} gl_BoundingBox[0] = gl_BoundingBox[1] = vec4(0.0);")
    assert len(gsnb.Program(**BALL | {CONTROL: bounded}).run(TRIANGLES)) == 120
    # A point that the patch lacks is read only in a branch that is not taken, or goes nowhere.
    optional = BALL[EVALUATION].replace(
        "normal = normalize(p);", "normal = p; if (fourth) normal += gl_in[3].gl_Position.xyz;"
    )
    optional = optional.replace("void main", "uniform bool fourth; void main")
    assert len(gsnb.Program(tess_evaluation=optional).run(TRIANGLES)) == 20
    assert len(gsnb.Program(**BALL | {CONTROL: BALL[CONTROL].replace("= 3", "= 4")}).run(TRIANGLES)) == 120


def test_too_much_is_refused_and_the_next_run_works():
    program, many = gsnb.Program(**BALL), gsnb.shapes.icosphere(subdivisions=7)
    with pytest.raises(gsnb.LimitError, match="triangles from"):
        program.run(many, {"detail": 64.0}, instances=4)
    assert len(program.run(TRIANGLES)) == 120


BARE = "layout(triangles) in; void main() { gl_Position = gl_in[0].gl_Position * gl_TessCoord.x; }"


def test_a_wrong_number_of_levels_is_told_how_many_the_domain_uses():
    with pytest.raises(gsnb.DataError, match=r"one number, or one for each of the 3 levels.*but got 2"):
        gsnb.Program(tess_evaluation=BARE).run(gsnb.shapes.icosphere(1, 0), {"gl_TessLevelOuter": (2, 3)})


def test_a_count_past_32_bits_is_not_given_as_exact():
    levels = {"gl_TessLevelOuter": 64, "gl_TessLevelInner": 64}
    with pytest.raises(gsnb.LimitError, match="for over 4,294,967,295 triangles from 800,000 primitives"):
        gsnb.Program(tess_evaluation=BARE).run(gsnb.shapes.icosphere(1, 0), levels, instances=40_000)
