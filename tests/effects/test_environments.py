import numpy as np
import pygfx
import pylinalg
import pytest
import wgpu
from pygfx.utils.cube_camera import CubeCamera

import gsnb
from gsnb import effects, shapes
from gsnb.runtime.draw.rendered import read_layers
from gsnb.scene import internals
from tests.devices import is_swiftshader
from tests.effects.on_driver import assert_same_picture
from tests.scene.studio import assert_alike

SIDE = 32


def room():
    """Each wall has 16 tiles of random pure colours, so that no turn or mirroring of it looks the same."""
    cube = shapes.cube(8, 4)
    positions = cube.positions[cube.assemble("triangles")].reshape(-1, 3)
    colors = np.random.default_rng(0).integers(0, 2, (len(cube) // 2, 3)).repeat(6, axis=0).astype("f4")
    return gsnb.Primitives({"positions": positions, "colors": colors})


def by_cube_camera(mesh, place, matrix):
    usage = wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.TEXTURE_BINDING
    texture = pygfx.Texture(dim=2, size=(SIDE, SIDE, 6), format="4xu1", generate_mipmaps=True, usage=usage)
    geometry = pygfx.Geometry(
        positions=mesh.positions.copy(),
        colors=mesh.attributes["colors"].copy(),
        indices=mesh.assemble("triangles").copy(),
    )
    walls = pygfx.Mesh(geometry, pygfx.MeshBasicMaterial(color_mode="vertex"))
    walls.local.matrix = matrix
    camera = CubeCamera(texture)
    camera.renderer.pixel_ratio, camera.renderer.ppaa, camera.renderer.pixel_filter = 1, "none", "nearest"
    camera.local.position = place
    camera.render(pygfx.Scene().add(walls))
    return texture


@pytest.mark.parametrize("turn", [0, 0.7])
def test_the_faces_are_those_of_pygfxs_cube_camera(studio, turn):
    center = (0.5, -0.3, 0.9)
    effect = effects.cubemap(room(), center, SIDE, lit=False)
    effect.local.euler, effect.local.x = (turn, 2 * turn, 0), 3 * turn
    expected = by_cube_camera(room(), pylinalg.vec_transform(center, effect.local.matrix), effect.local.matrix)
    faces = read_layers(internals.gpu_texture(expected)).astype(int)
    assert (np.abs(effect.faces.data - faces).max(axis=-1) > 2).mean(axis=(1, 2)).max() < 0.02

    def mirror(texture):
        material = pygfx.MeshStandardMaterial(metalness=1, roughness=0.1, env_map=texture)
        return studio.draw(pygfx.Mesh(pygfx.sphere_geometry(1.2), material))

    assert_alike(mirror(effect.texture), mirror(expected), levels=60, pixels=60)


def test_each_triangle_goes_only_to_the_faces_that_see_it():
    mesh = shapes.cube(2, 2)
    output = effects.cubemap(mesh, size=4).output
    is_mesh = output["paint"][output.indices[:, 0], 3] == 1
    assert np.bincount(output["gl_Layer"][output.indices[is_mesh, 0]]).tolist() == [len(mesh) // 6] * 6
    clip = output["gl_Position"][output.indices[is_mesh]]
    sides = np.diff(clip[..., :2] / clip[..., 3:], axis=1)
    assert np.abs(np.linalg.det(sides)).sum() / 2 == pytest.approx(6 * 4)


def test_without_mirroring_a_sampler_cube_finds_each_direction():
    if is_swiftshader():
        pytest.skip("SwiftShader filters wrongly across the edges of a cube map, in plain wgpu too")
    ball = shapes.sphere()
    effect = effects.cubemap(ball.with_attributes(colors=ball.positions / 2 + 0.5), size=SIDE, lit=False)
    effect.uniforms["mirrored"] = False
    look_up = gsnb.Program(
        "layout(points) in; layout(points, max_vertices = 1) out; uniform samplerCube map; out vec3 found;"
        "void main() { found = textureLod(map, gl_in[0].gl_Position.xyz, 0.0).rgb; EmitVertex(); }"
    )
    np.testing.assert_allclose(
        look_up.run(ball.points(), {"map": effect.faces})["found"], ball.positions / 2 + 0.5, atol=0.03
    )


def test_the_sky_is_above_and_the_ground_below(studio):
    effect = effects.cubemap(shapes.triangle(0.01), (0, 0, 5), 9, background=["#f00", "#0f0", "#00f"])
    middles = effect.faces.data[:, 4, 4, :3].astype(int)
    np.testing.assert_allclose(middles[[2, 3, 0]], [(0, 0, 255), (255, 0, 0), (0, 255, 0)], atol=6)
    assert_same_picture(effects.cubemap(shapes.torus(), (0, 0.2, 0), 4), studio.camera)


def test_one_texture_follows_its_data_and_is_drawn_only_when_that_changes(studio):
    bumpy = effects.displace(shapes.torus(segments=12, rings=6), 2)
    effect = effects.cubemap(bumpy, size=SIDE)
    texture, faces, before = effect.texture, effect.faces, studio.draw(effect)
    studio.look_from((2, 1, 4))
    studio.draw(effect)
    assert effect.runs == 1
    assert effect.faces is faces
    studio.look_from((1, 1.5, 4))
    effect.uniforms["sky"] = (1, 0, 0)
    assert (studio.draw(effect) != before).any(axis=-1).sum() > 20
    assert effect.runs == 1
    faces = effect.faces
    bumpy.uniforms["amplitude"] = 0
    assert (effect.faces.data != faces.data).any()
    assert effect.texture is texture
