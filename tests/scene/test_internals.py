"""Fails by name when pygfx moves something private that `gsnb/scene/internals.py` uses."""

import ast
import functools
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pygfx
import pytest
import wgpu
from pygfx.renderers.wgpu import engine, shaders

import gsnb
from gsnb.scene import internals

TEXTURE_USAGE = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST

# Each function's parameters, and the names that its body must still go through for the wrapping to work.
FUNCTIONS = {
    "renderer.WgpuRenderer.render": (None, ["self._render_recording(", "call_bake_functions", "_renders_since_last"]),
    "renderer.WgpuRenderer._render_recording": ("self renderstate flat physical_viewport", ["flat.shadow_objects"]),
    "renderer.WgpuRenderer._update_stdinfo_buffer": (None, ["self._shared.uniform_buffer", '"cam_transform_inv"']),
    "renderstate.CombinedRenderState.__init__": (None, ["self.light_renderstate"]),
    "renderstate.LightRenderState.prepare_for_draw": (
        None,
        ["self.directional_lights_buffer", "self.point_lights_buffer", "self.spot_lights_buffer"],
    ),
    "shadowutil.render_shadow_maps": (None, ["_gfx_matrix_buffer"]),
    "renderer.FlatScene.__init__": (None, ["_wobject_wrappers", "ambient_color", "spot_lights", "self.scene"]),
    "renderer.FlatScene.add_scene": (None, ["wobject._material", "wobject.geometry is not None"]),
    "renderer.FlatScene._iter_scene": (None, ["._children"]),
    "renderer.FlatScene.collect_pipelines_container_groups": (
        "self renderstate",
        ["get_pipeline_container_group(", "_compute_pipeline_containers", "render_containers", "bake_functions"],
    ),
    "renderer.FlatScene.call_bake_functions": (None, ["func(wobject, camera, logical_size)"]),
    "renderer.WobjectWrapper.__init__": ("self wobject sort_key pass_type", []),
    "renderer.WgpuRenderer.get_pick_info": (None, ["_wgpu_get_pick_info", "info.update(", "1048575"]),
    "pipeline.get_pipeline_container_group": ("wobject scene renderstate", []),
    "pipeline.RenderPipelineContainer.draw": ("self render_pass renderstate", []),
    "pipeline.get_cached_bind_group": (None, ["BINDING_CACHE"]),
    "utils.GpuCache.set": (None, ["self._enabled"]),
    "shadowutil.render_wobject_shadow": ("device light wobject shadow_pass", []),
    "shadowutil.render_shadow_map": (None, ["render_wobject_shadow(", "set_bind_group(0"]),
    "shadowutil.create_shadow_pipeline": (None, ["global_bind_group_layout", "depth32float"]),
    "blender.Blender.get_color_descriptors": ("self material_pick_write alpha_config", []),
    "blender.Blender.get_depth_descriptor": ("self depth_test depth_compare depth_write", []),
    "blender.Blender.get_texture_view": ("self name usage create_if_not_exist", ['texinfo["usage"]']),
    "blender.Blender.get_color_attachments": (None, ['texinfo["clear"]']),
    "blender.Blender.get_texture": ("self name", []),
    "update.ensure_wgpu_object": ("resource", ["_wgpu_object"]),
    "update.update_resource": ("resource", []),
    "mipmapsutil.generate_texture_mipmaps": ("target", []),
}


@pytest.mark.parametrize("path", FUNCTIONS)
def test_private_function(path):
    function = functools.reduce(getattr, path.split("."), engine)
    function = inspect.unwrap(function)
    parameters, names = FUNCTIONS[path]
    assert parameters in (None, " ".join(inspect.signature(function).parameters))
    assert [name for name in names if name not in inspect.getsource(function)] == []


def test_private_attributes():
    assert {"_data", "_wgpu_object"} <= vars(pygfx.Buffer(np.zeros(1, "f4"))).keys()
    assert "self._get_bounds_from_geometry()" in inspect.getsource(pygfx.WorldObject.get_bounding_box)
    assert {"world_transform", "world_transform_inv", "renderer_id"} <= pygfx.WorldObject.uniform_type.keys()
    assert "direction" in pygfx.DirectionalLight.uniform_type.keys() & pygfx.SpotLight.uniform_type.keys()
    source = inspect.getsource(shaders.lineshader.LineShader.__init__)
    assert all(name in source for name in ("line_loop_buffer", "line_distance_buffer", '"loop"'))
    formats = {name: target[0] for name, target in engine.blender.default_targets.items()}
    assert (formats["color"], formats["depth"], formats["pick"]) == ("rgba8unorm-srgb", "depth32float", "rgba16uint")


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
