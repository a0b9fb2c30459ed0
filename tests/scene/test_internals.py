"""What `gsnb/scene/internals.py` needs of pygfx's private parts, tested by what it does.

Stock materials, picking, shadows and far origins rest on it too, and have test files of their own.
"""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pygfx
import pytest
import wgpu

import gsnb
from gsnb.runtime.device import get_device
from gsnb.scene import internals
from gsnb.scene.frame import PreparedDraw
from tests.scene.studio import BARE, MVP, SIZE, TINT, covered, program, square

TEXTURE_USAGE = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST


class Witness(internals.Guest):
    """Draws nothing, and notes each call that it gets."""

    origin = np.zeros(3)

    def __init__(self, calls, **options):
        super().__init__(**options)
        self._set_material(pygfx.Material())
        self.calls = calls

    def _prepare(self, frame):
        self.frame = frame
        self.calls.append(f"prepare {self.name}")
        return PreparedDraw(
            lambda render_pass: self.calls.append(f"draw {self.name}"),
            lambda shadow_pass, cull_mode: self.calls.append(f"shadow {self.name} {cull_mode}"),
        )


def test_all_guests_prepare_and_then_cast_shadows_and_draw_in_pygfxs_order(studio):
    calls, studio.sun.cast_shadow, studio.sun.shadow.cull_mode = [], True, "back"
    late, early = Witness(calls, name="late", render_order=1), Witness(calls, name="early")
    late.cast_shadow = True
    studio.draw(late, early, Witness(calls, name="hidden", visible=False))
    assert calls == ["prepare early", "prepare late", "shadow late back", "draw early", "draw late"]


def test_a_guest_is_told_of_the_frame(studio):
    witness, bulb = Witness([]), pygfx.PointLight()
    studio.scene.add(witness, bulb)
    studio.renderer.render(studio.scene, studio.camera, rect=(8, 4, 40, 30), flush=False)
    frame = witness.frame
    assert (frame.scene, frame.camera) == (studio.scene, studio.camera)
    assert [lamp.light for lamp in frame.lamps] == [studio.sun, bulb]
    assert (frame.viewport, frame.target_size, frame.viewpoint.pixel_ratio) == ((8, 4, 40, 30), SIZE, 1)
    assert frame.ambient == pytest.approx((0.4,) * 3)
    formats = [frame.formats[name] for name in ("color", "depth", "pick")]
    assert formats == ["rgba8unorm-srgb", "depth32float", "rgba16uint"]


@pytest.mark.parametrize("alpha_mode", ["solid", "blend", "weighted_blend"])
def test_a_guest_changes_nothing_in_the_picture_of_other_objects(studio, alpha_mode):
    box = pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshPhongMaterial(opacity=0.6, alpha_mode=alpha_mode))
    alone = studio.draw(box)
    assert covered(alone).any()
    assert np.array_equal(studio.draw(box, Witness([])), alone)


@pytest.mark.parametrize("direct_bytes", [0, 1 << 24])
def test_a_sample_shows_guests_over_its_backdrop_and_at_its_offset(studio, direct_bytes, monkeypatch):
    monkeypatch.setattr(internals, "_DIRECT_BACKDROP_BYTES", direct_bytes)
    renderer, backdrop = internals.SampleRenderer(SIZE), np.full((*SIZE[::-1], 4), (9, 99, 199, 255), np.uint8)
    home, effect = pygfx.Group(), gsnb.Effect(program(BARE), square(half=0.5))
    home.add(effect)
    still, moved = (renderer.sample(studio.scene, [effect], studio.camera, backdrop, (x, 0)) for x in (0, 3))
    assert effect.parent is home
    assert (still[0, 0] == backdrop[0, 0]).all()
    assert (still != backdrop).any(axis=-1).sum() > 100
    assert np.abs(np.roll(still, 3, axis=1).astype(int) - moved).max() <= 1


def test_targets_that_find_no_memory_are_errors_and_can_be_tried_again(studio, monkeypatch):
    def refuse(*arguments, **keywords):
        raise wgpu.GPUOutOfMemoryError("no room")

    effect = gsnb.Effect(program(BARE, MVP, TINT), square(), blend=True)
    renderer, backdrop = internals.SampleRenderer(SIZE), np.zeros((*SIZE[::-1], 4), np.uint8)
    studio.draw(gsnb.Effect(program(BARE, MVP, TINT), effect.data))
    _ = effect.output
    with monkeypatch.context() as patch:
        patch.setattr(type(get_device()), "create_texture", refuse)
        assert not covered(studio.draw(effect)).any()
        assert isinstance(effect.error, gsnb.LimitError)
        assert "96 x 64" in str(effect.error)
        with pytest.raises(gsnb.LimitError, match="96 x 64"):
            renderer.sample(pygfx.Scene(), [], studio.camera, backdrop, (0, 0))
    assert covered(studio.draw(effect)).any()
    assert covered(renderer.sample(studio.scene, [effect], studio.camera, backdrop, (0, 0))).any()


def test_a_light_is_aimed_at_its_target_or_where_its_camera_looks():
    light = pygfx.DirectionalLight()
    light.target.local.position = 1, 2, 3
    np.testing.assert_allclose(internals.light_target(light), (1, 2, 3))
    camera = pygfx.PerspectiveCamera().add(light)
    camera.look_at((5, 0, 0))
    np.testing.assert_allclose(internals.light_target(light), (1, 0, 0), atol=1e-6)


def test_no_other_module_imports_pygfxs_insides():
    importers = set()
    for path in Path(gsnb.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            module = node.module if isinstance(node, ast.ImportFrom) else None
            if module and module.startswith("pygfx.") and module != "pygfx.renderers.wgpu":
                importers.add(path.name)
    # The runtime lies below the scene, and reads pygfx's buffers and textures itself.
    assert importers - {"pygfx_resources.py", "textures.py"} == {"internals.py"}


def test_importing_leaves_pygfx_alone():
    code = "import gsnb.scene, pygfx; print(pygfx.WgpuRenderer._render_recording.__module__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).startswith("pygfx.")


def test_a_texture_filled_on_the_gpu_serves_as_an_environment_map(studio):
    cube = pygfx.Texture(dim=2, size=(8, 8, 6), format="4xu1", generate_mipmaps=True, usage=TEXTURE_USAGE)
    red = np.tile(np.array([255, 0, 0, 255], np.uint8), (6, 8, 8, 1))
    layout = {"bytes_per_row": 32, "rows_per_image": 8}
    studio.renderer.device.queue.write_texture({"texture": internals.gpu_texture(cube)}, red, layout, cube.size)
    internals.generate_mipmaps(cube)
    studio.scene.clear()
    mirror = pygfx.Mesh(pygfx.sphere_geometry(), pygfx.MeshStandardMaterial(metalness=1, roughness=0.8, env_map=cube))
    red_part, green_part = studio.draw(mirror)[32, 48, :2]
    assert red_part > 200 > 10 > green_part
