"""Fixed-function state that OpenGL derives from other state, against the native driver."""

import numpy as np
import pytest

import gsnb
from tests import oracle

POINT = gsnb.shapes.point_cloud(1)
PARTS = ("ambient", "diffuse", "specular")
DERIVED = [
    "gl_LightSource[2].halfVector",
    "vec4(gl_LightSource[2].spotCosCutoff, gl_Fog.scale, gl_NormalScale, gl_DepthRange.diff)",
    *(f"gl_{side}LightProduct[2].{part}" for side in ("Front", "Back") for part in PARTS),
    *(f"gl_{side}LightModelProduct.sceneColor" for side in ("Front", "Back")),
    *(f"gl_TextureMatrix{form}[1] * vec4(1, 2, 3, 4)" for form in ("Inverse", "Transpose", "InverseTranspose")),
]


def reading(*expressions):
    body = "".join(f"values[{place}] = {expression};" for place, expression in enumerate(expressions))
    return f"#version 330 compatibility\nout vec4 values[{len(expressions)}]; void main() {{ {body} }}"


def random_state(seed):
    """Sets it on the driver, and gives the same as gsnb's uniforms."""
    from tests.native.context import GL

    random, state = np.random.default_rng(seed), {}

    def value(key, *shape, low=0.0, high=1.0):
        state[key] = random.uniform(low, high, shape)
        return state[key].astype("f4")

    GL.glMatrixMode(GL.GL_MODELVIEW)
    GL.glLoadIdentity()  # so that the light's position is kept as it is given
    GL.glLightfv(GL.GL_LIGHT2, GL.GL_POSITION, value("gl_LightSource[2].position", 4, low=-2, high=2))
    GL.glLightf(GL.GL_LIGHT2, GL.GL_SPOT_CUTOFF, value("gl_LightSource[2].spotCutoff", high=90))
    for part in PARTS:
        GL.glLightfv(GL.GL_LIGHT2, getattr(GL, f"GL_{part.upper()}"), value(f"gl_LightSource[2].{part}", 4))
    for side, face in (("Front", GL.GL_FRONT), ("Back", GL.GL_BACK)):
        for part in (*PARTS, "emission"):
            GL.glMaterialfv(face, getattr(GL, f"GL_{part.upper()}"), value(f"gl_{side}Material.{part}", 4))
    GL.glLightModelfv(GL.GL_LIGHT_MODEL_AMBIENT, value("gl_LightModel.ambient", 4))
    GL.glFogf(GL.GL_FOG_START, value("gl_Fog.start"))
    GL.glFogf(GL.GL_FOG_END, value("gl_Fog.end", low=2, high=9))
    GL.glDepthRange(float(value("gl_DepthRange.near")), float(value("gl_DepthRange.far")))
    GL.glActiveTexture(GL.GL_TEXTURE1)
    GL.glMatrixMode(GL.GL_TEXTURE)
    GL.glLoadTransposeMatrixf(value("gl_TextureMatrix[1]", 4, 4, low=-1))
    GL.glActiveTexture(GL.GL_TEXTURE0)
    state["gl_ModelViewMatrix"] = np.vstack([random.uniform(-2, 2, (3, 4)), (0, 0, 0, 1)])
    return state


@pytest.fixture
def driver():
    oracle.context()
    from tests.native.context import GL

    GL.glPushAttrib(GL.GL_LIGHTING_BIT | GL.GL_FOG_BIT | GL.GL_VIEWPORT_BIT)
    yield
    GL.glPopAttrib()
    GL.glActiveTexture(GL.GL_TEXTURE1)
    GL.glMatrixMode(GL.GL_TEXTURE)
    GL.glLoadIdentity()
    GL.glActiveTexture(GL.GL_TEXTURE0)


@pytest.mark.parametrize("seed", range(4))
def test_derived_state_follows_its_sources(driver, seed):
    state, vertex = random_state(seed), reading(*DERIVED)
    expected = oracle.capture(None, vertex, POINT, {"gl_ModelViewMatrix": state["gl_ModelViewMatrix"]}, ["values"])
    oracle.assert_same(gsnb.Program(vertex=vertex).run(POINT, state), expected, rtol=1e-3)


def test_derived_state_starts_as_the_drivers():
    # Until a light is changed, Mesa gives zeros for its half vector and its cosine.
    vertex = reading(*(expression.replace("spotCosCutoff", "spotCutoff") for expression in DERIVED[1:]))
    oracle.assert_same(gsnb.Program(vertex=vertex).run(POINT), oracle.capture(None, vertex, POINT, names=["values"]))


def test_a_derived_value_that_is_given_wins_in_either_order():
    program = gsnb.Program(vertex=reading("vec4(gl_Fog.scale)"))
    for state, scale in (
        ({"gl_Fog.end": 4.0}, 0.25),
        ({"gl_Fog.scale": 1.0, "gl_Fog.end": 4.0}, 1),
        ({"gl_Fog": {"end": 4.0, "scale": 3.0}}, 3),
        ({"gl_Fog.end": 0.0}, 1),
    ):
        assert program.run(POINT, state)["values"][0, 0, 0] == scale


def test_an_effect_runs_again_when_a_source_changes():
    vertex = "void main() { gl_Position = gl_FrontLightProduct[0].diffuse; }"
    effect = gsnb.Effect(gsnb.Program(vertex=vertex), POINT)
    np.testing.assert_allclose(effect.output.positions, 0.8)
    effect.uniforms["gl_LightSource[0].diffuse"] = (0.5, 0.5, 0.5, 1)
    np.testing.assert_allclose(effect.output.positions, 0.4)
