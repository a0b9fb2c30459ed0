"""Blending, culling, depth and stencil: by picture against the native driver, and bad values."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gsnb
from gsnb.runtime.draw import Settings
from tests import oracle
from tests.runtime.draw import pictures
from tests.runtime.draw.pictures import assert_alike, compare, scatter


@pytest.fixture
def gl():
    oracle.context()
    from tests.native.context import GL

    return GL


def constant(gl, name):
    return getattr(gl, f"GL_{name.upper()}")


@pytest.mark.parametrize(
    ("blend", "factors", "equation"),
    [
        (True, ("src_alpha", "one_minus_src_alpha") * 2, "func_add"),
        ("additive", ("src_alpha", "one") * 2, "func_add"),
        ("premultiplied", ("one", "one_minus_src_alpha") * 2, "func_add"),
        ("multiply", ("dst_color", "zero") * 2, "func_add"),
        (("GL_ONE", "GL_ONE", "max"), ("one", "one") * 2, "max"),
        (
            ("src_color", "constant_color", "reverse_subtract"),
            ("src_color", "constant_color") * 2,
            "func_reverse_subtract",
        ),
        (("alpha", ("one", "zero")), ("src_alpha", "one_minus_src_alpha", "one", "zero"), "func_add"),
    ],
)
def test_blending(gl, blend, factors, equation):
    def configure(_):
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendColor(0.9, 0.8, 0.7, 1)
        gl.glBlendFuncSeparate(*(constant(gl, factor) for factor in factors))
        gl.glBlendEquation(constant(gl, equation))

    compare(scatter(18), configure=configure, blend=blend, blend_color=(0.9, 0.8, 0.7, 1), depth_test=False)


@pytest.mark.parametrize("cull", ["back", "front"])
@pytest.mark.parametrize("front_face", ["ccw", "cw"])
def test_culling(gl, cull, front_face):
    def configure(_):
        gl.glEnable(gl.GL_CULL_FACE)
        gl.glCullFace(constant(gl, cull))
        gl.glFrontFace(constant(gl, front_face))

    compare(scatter(18), configure=configure, cull=cull, front_face=front_face)


def test_points_and_lines_are_never_culled():
    for topology in ("points", "lines"):
        wide = {"data": scatter(12, topology), "point_size": 4, "line_width": 4}
        for cull in ("back", "front"):
            assert_alike(pictures.render(**wide, cull=cull), pictures.render(**wide), stray=0)


def test_depth_comparison(gl):
    def configure(_):
        gl.glClearDepth(0.4)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        gl.glDepthFunc(gl.GL_GREATER)

    compare(scatter(30), configure=configure, depth_test="greater", clear_depth=0.4)


def test_without_the_depth_test_or_its_writes_the_last_primitive_wins(gl):
    compare(scatter(30), depth_test=False)
    compare(scatter(30), configure=lambda _: gl.glDepthMask(False), depth_write=False)


def test_depth_clamp(gl):
    def configure(_):
        gl.glEnable(gl.GL_DEPTH_CLAMP)
        gl.glDepthFunc(gl.GL_LEQUAL)

    compare(scatter(30, reach=2.5), configure=configure, depth_clamp=True, depth_test="less_equal")


@pytest.mark.parametrize("depth_clamp", [False, True])
def test_depth_bias_moves_triangles_toward_the_eye(depth_clamp):
    def drawn(units):
        return pictures.render(pictures.screen(), clear_depth=0.5, depth_bias=(0, units), depth_clamp=depth_clamp)

    assert len(np.unique(drawn(0).reshape(-1, 4), axis=0)) == 1
    assert_alike(drawn(-100), pictures.render(pictures.screen()), stray=0)


def test_depth_bias_by_slope_holds_while_depth_is_clamped(gl):
    def configure(_):
        gl.glEnable(gl.GL_DEPTH_CLAMP)
        gl.glEnable(gl.GL_POLYGON_OFFSET_FILL)
        gl.glPolygonOffset(6, 0)

    compare(scatter(30, reach=0.8), configure=configure, depth_clamp=True, depth_bias=(6, 0))


def test_color_mask(gl):
    compare(scatter(12), configure=lambda _: gl.glColorMask(True, False, True, False), color_write="rb")


def test_point_size_and_line_width(gl):
    compare(
        scatter(20, "points"),
        configure=lambda _: (gl.glDisable(gl.GL_PROGRAM_POINT_SIZE), gl.glPointSize(5)),
        point_size=5,
    )
    compare(scatter(12, "lines"), configure=lambda _: gl.glLineWidth(3), line_width=3, stray=0.05)


def test_a_stencil_lets_each_pixel_be_drawn_once():
    data = scatter(30)
    backwards = gsnb.Primitives(data.attributes, np.arange(30).reshape(-1, 3)[::-1])
    once = pictures.render(data, depth_test=False, stencil={"compare": "equal", "depth_pass": "increment"})
    assert_alike(once, pictures.native(backwards, depth_test=False))


def test_back_faces_have_their_own_stencil_test():
    stencil = {"compare": "less", "reference": 1, "back": {"compare": "greater"}}
    assert_alike(pictures.render(scatter(30), stencil=stencil), pictures.render(scatter(30), cull="front"), stray=0)


def test_multisampling_softens_only_edges():
    data = gsnb.Primitives({"position": [[-1, -1], [1, -0.7], [0, 1]], "color": np.ones((3, 4))})
    sharp, soft = (pictures.render(data, samples=samples)[..., 0] for samples in (1, 4))
    assert len(np.unique(sharp)) == 2
    assert len(np.unique(soft)) == 5
    assert soft.mean() == pytest.approx(sharp.mean(), abs=1)


FEATURES = {
    "vertex": ["gl_PointSize = 4;", "gl_ClipDistance[0] = 1;", "gl_CullDistance[0] = 1;"],
    "fragment": [
        "gl_FragDepth = 0.5;",
        "if (gl_PointCoord.x > 2) discard;",
        "if (gl_PrimitiveID < 0 || gl_Layer < 0 || gl_FragCoord.z < 0) discard;",
        "if (gl_FrontFacing && tint.r < -1) discard;",
        "for (float x = tint.r; x < 3; x += 1) {}",
    ],
}
HARMLESS = {
    "depth_test": st.sampled_from([True, False, "always"]),
    "depth_write": st.booleans(),
    "depth_clamp": st.booleans(),
    "depth_bias": st.just((1, 1)),
    "blend": st.sampled_from(["alpha", ("src_alpha_saturate", "src_alpha_saturate"), ("zero", "zero", "max")]),
    "stencil": st.just({"depth_pass": "invert"}),
    "line_width": st.just(3),
    "exact_lines": st.booleans(),
    "samples": st.just(4),
    "layers": st.just(2),
}


@settings(max_examples=40)
@given(
    st.sampled_from(["points", "lines", "triangles"]),
    st.fixed_dictionaries({stage: st.lists(st.sampled_from(lines), unique=True) for stage, lines in FEATURES.items()}),
    st.fixed_dictionaries({}, optional=HARMLESS),
    st.booleans(),
)
def test_any_mix_of_features_and_settings_draws(topology, features, keywords, default_shading):
    vertex = pictures.VERTEX.replace("tint =", " ".join(features["vertex"]) + " tint =")
    fragment = pictures.FRAGMENT.replace("result =", " ".join(features["fragment"]) + " result =")
    picture = pictures.render(
        scatter(60, topology), vertex=vertex, fragment=None if default_shading else fragment, **keywords
    )
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"blending": True}, "Did you mean 'blend'"),
        ({"blend": "soft"}, "blend must be one of 'alpha'"),
        ({"blend": ("one", "two")}, "A factor of blend"),
        ({"blend": (None, None)}, "blend must be"),
        ({"cull": "left"}, "cull must be one of"),
        ({"depth_test": 0.5}, "depth_test must be"),
        ({"depth_bias": 1}, "depth_bias must be 2 finite numbers"),
        ({"point_size": float("nan")}, "point_size"),
        ({"line_width": 0}, "line_width must be more than 0"),
        ({"color_write": "xyz"}, "color_write"),
        ({"stencil": {"reference": 256}}, r"stencil\['reference'\]"),
        ({"stencil": {"back": {"fail": "drop"}}}, r"stencil\['back'\]\['fail'\]"),
        ({"stencil": True}, "stencil must be a dict"),
    ],
)
def test_a_bad_setting_is_named(keywords, message):
    with pytest.raises(gsnb.DataError, match=message):
        Settings.of(**keywords)
