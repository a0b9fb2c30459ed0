import copy
import gc
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb import DataError, effects
from gsnb.runtime import texels, volume_texture
from tests.effects.meshes import agreement, face_normals, is_closed, volume
from tests.effects.on_driver import assert_same_geometry

DISTANCE = np.linalg.norm(np.indices((30, 35, 41)) - np.reshape((14.3, 17.1, 20.6), (3, 1, 1, 1)), axis=0)


@pytest.mark.parametrize("sign", [1, -1, 1e-25])
def test_a_ball_follows_the_level_and_faces_outward(sign):
    effect = effects.isosurface(sign * DISTANCE, sign * 5, spacing=(1, 2, 0.5), origin=(100, 0, -7))
    for radius in (8, 12):
        effect.uniforms["level"] = sign * radius
        output = effect.output
        away = (output.positions - (100, 0, -7)) / (1, 2, 0.5) - (14.3, 17.1, 20.6)
        np.testing.assert_allclose(np.linalg.norm(away, axis=1), radius, atol=0.03)
        assert is_closed(output) and volume(output) == pytest.approx(4 / 3 * np.pi * radius**3, rel=0.015)
        assert np.median(agreement(output)) > 0.995
    assert [name for link in effect.chain for name in link.tunable] == ["level"]


def test_every_case_of_the_cube_closes():
    values = np.zeros((49, 49, 4))
    for case in range(256):
        x, y = 3 * np.array(divmod(case, 16)) + 1
        values[x : x + 2, y : y + 2, 1:3] = (case >> np.arange(8) & 1).reshape(2, 2, 2)
    assert is_closed(effects.isosurface(values, 0.5).output)


@settings(max_examples=15, deadline=None)
@given(shape=st.tuples(*[st.integers(2, 11)] * 3), seed=st.integers(0, 1000))
def test_noise_closes_with_a_vertex_on_each_crossed_edge(shape, seed):
    values = np.pad(np.random.default_rng(seed).integers(0, 4, shape, np.uint8), 1)
    values[1, 1, 1] = 3
    output = effects.isosurface(values, 1).output
    crossed = sum(np.diff(values > 1, axis=axis).sum() for axis in range(3))
    assert is_closed(output) and volume(output) > 0 and len(np.unique(output.positions, axis=0)) == crossed


def test_a_plane_reaches_the_sides():
    output = effects.isosurface(np.indices((6, 7, 10))[1], 2.25, inside="below").output
    np.testing.assert_allclose(face_normals(output).sum(axis=0), (0, 45, 0), atol=1e-4)
    np.testing.assert_allclose(output["normal"], [(0, 1, 0)] * output.vertex_count, atol=1e-6)


@pytest.mark.parametrize("missing", [0, 0.05])
def test_normals_follow_differences_that_stop_at_the_sides_and_at_holes(missing):
    random = np.random.default_rng(0)
    values = np.where(random.random((9, 6, 11)) < missing, np.nan, random.integers(0, 4, (9, 6, 11)))
    output = effects.isosurface(values, 1.25, inside="below").output
    padded, at = np.pad(values, 1, constant_values=np.nan), output.positions + 1
    start, end, share = np.floor(at).astype(int), np.ceil(at).astype(int), (at % 1).sum(axis=1)

    def value_at(step):
        return (1 - share) * padded[tuple((start + step).T)] + share * padded[tuple((end + step).T)]

    sides = np.array([[value_at(step) - 1.25, 1.25 - value_at(-step)] for step in np.eye(3, dtype=int)])
    slopes = np.ma.masked_invalid(sides).mean(axis=1).filled(0)
    rise = padded[tuple(end.T)] - padded[tuple(start.T)]
    gradients = np.where(start < end, rise[:, None], slopes.T)
    np.testing.assert_allclose(output["normal"], gradients / np.linalg.norm(gradients, axis=1)[:, None], atol=1e-4)
    # The cells around an edge agree to the last bit, and on the sign of a zero.
    bits = np.hstack([output.positions, output["normal"]]).view(np.uint32)
    assert len(np.unique(bits, axis=0)) == len(np.unique(output.positions, axis=0))


def test_a_level_outside_the_values_gives_nothing():
    assert len(effects.isosurface(DISTANCE, -1).output) == len(effects.isosurface(np.ones((3, 3, 3))).output) == 0


@pytest.mark.parametrize("highest", [np.inf, 1.8])
def test_agrees_with_the_native_driver(highest):
    values = np.ma.masked_greater(np.random.default_rng(0).normal(size=(7, 10, 6)), highest)
    for step in effects.isosurface(values, spacing=(1, 2, 3)).chain:
        assert_same_geometry(step)


@pytest.mark.parametrize("order", [("volume", "level"), ("level", "volume")])
@pytest.mark.parametrize("shift", [-100, 100])
def test_a_new_volume_and_level_face_outward_in_either_order(order, shift):
    ball = np.linalg.norm(np.indices((12, 12, 12)) - 5.5, axis=0)
    for sign in (1, -1):
        effect, new = effects.isosurface(ball + shift, 4 + shift), {"volume": sign * ball, "level": sign * 4}
        effect.uniforms.update({name: new[name] for name in order})
        np.testing.assert_array_equal(effect.output.positions, effects.isosurface(**new).output.positions)
        assert effect.output.to_trimesh().volume > 200


def test_lobes_of_both_signs_face_outward_as_the_level_moves():
    x, y, z = np.mgrid[-3:3:16j, -3:3:16j, -3:3:16j]
    lobes = x * np.exp(-(x * x + y * y + z * z))
    guessed, told = effects.isosurface(lobes, 0.1), effects.isosurface(lobes, 0.1, inside="above")
    guessed.uniforms["level"] = told.uniforms["level"] = -0.1
    assert guessed.output.to_trimesh().volume > 0 > told.output.to_trimesh().volume


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_a_volume_of_several_slabs_gives_one_surface_however_it_lies_in_memory(dtype, monkeypatch):
    x, y, z = np.ogrid[-1:1:83j, -1:1:90j, -1:1:150j]
    volume = (1000 * (x * x + y * y + z * z)).astype(dtype)
    expected = effects.isosurface(volume, 900.5).output
    assert is_closed(expected)
    for module in (texels, volume_texture):
        monkeypatch.setattr(module, "SLAB_BYTES", 1 << 18)
    for axes in ((0, 1, 2), (2, 1, 0), (1, 0, 2)):
        same = np.ascontiguousarray(volume.transpose(axes)).transpose(axes)
        np.testing.assert_array_equal(effects.isosurface(same, 900.5).output.positions, expected.positions)


@settings(max_examples=15, deadline=None)
@given(shape=st.tuples(*[st.integers(2, 70)] * 3), order=st.permutations(range(3)), seed=st.integers(0, 1000))
def test_the_volume_reads_back_as_it_was_given(shape, order, seed):
    values = np.random.default_rng(seed).normal(size=shape).astype(np.float32).transpose(order)
    expected, texture = values.copy(), effects.isosurface(values).uniforms["volume"]
    values[:] = 0
    np.testing.assert_array_equal(texture.data, expected)


def test_a_volume_in_use_is_not_recycled_for_the_next():
    first = effects.isosurface(DISTANCE, 8)
    expected = first.output.positions
    others = effects.isosurface(DISTANCE, 8)
    for scale in (2, 3, 4):
        others.uniforms["volume"] = scale * DISTANCE
        assert volume(others.output) == pytest.approx(4 / 3 * np.pi * (8 / scale) ** 3, rel=0.2)
        gc.collect()
    first.uniforms["level"] = 9
    assert len(first.output.positions) > len(expected)
    first.uniforms["level"] = 8
    np.testing.assert_array_equal(first.output.positions, expected)


def test_closing_frees_the_volume():
    effect = effects.isosurface(np.where(DISTANCE < 2, np.nan, DISTANCE), 8)
    assert len(effect.output)
    texture = weakref.ref(copy.deepcopy(effect.uniforms["volume"]))
    assert texture() is effect.uniforms["volume"]
    effect.close()
    gc.collect()
    assert texture() is None


def test_a_volume_that_is_too_long_is_named_by_its_shape():
    with pytest.raises(DataError, match="volume is 70000 x 2 x 3, but"):
        effects.isosurface(np.zeros((70_000, 2, 3)))


def test_a_collected_effect_frees_its_volume():
    effect = effects.isosurface(DISTANCE, 8)
    count, ranges = len(effect.output), weakref.ref(effect.uniforms["volume"].ranges)
    del effect
    gc.collect()
    assert ranges() is None
    assert len(effects.isosurface(DISTANCE, 8).output) == count
