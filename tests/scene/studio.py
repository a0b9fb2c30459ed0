"""A small pygfx scene to draw effects in, and the programs that the tests draw."""

import functools

import numpy as np
import pygfx
from rendercanvas.offscreen import RenderCanvas

import gsnb
from gsnb.runtime.device import get_device

SIZE = (96, 64)

# Keeps the first `count` triangles, and pushes them out along their normals.
PUSH = """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in vec3 normals[];
in vec2 texcoords[];
uniform float push = 0.0; // [0, 1] How far
uniform int count = 100000;
out vec3 normal;
out vec2 uv;
#ifdef COLOR
COLOR out vec4 color;
#endif
void main() {
    if (gl_PrimitiveIDIn >= count) return;
    for (int i = 0; i < 3; i++) {
        normal = normals[i];
        uv = texcoords[i];
#ifdef COLOR
        color = vec4(abs(normals[i]), 1.0);
#endif
        gl_Position = gl_in[i].gl_Position + vec4(push * normals[i], 0.0);
        EmitVertex();
    }
}
"""
BARE = """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
uniform vec3 shift = vec3(0.0);
void main() {
    for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position + vec4(shift, 0.0); EmitVertex(); }
}
"""
SPIKES = """
layout(points) in;
layout(line_strip, max_vertices = 2) out;
in vec3 normals[];
uniform int count = 100000;
out vec3 color;
void main() {
    if (gl_PrimitiveIDIn >= count) return;
    color = abs(normals[0]);
    gl_Position = gl_in[0].gl_Position; EmitVertex();
    gl_Position.xyz += 0.4 * normals[0]; EmitVertex();
}
"""
DOTS = """
layout(points) in;
layout(points, max_vertices = 1) out;
in vec3 normals[];
uniform int count = 100000;
out vec3 color;
void main() {
    if (gl_PrimitiveIDIn >= count) return;
    color = abs(normals[0]);
    gl_PointSize = 6.0 + 4.0 * normals[0].x;
    gl_Position = gl_in[0].gl_Position;
    EmitVertex();
}
"""
TINT = "uniform vec4 tint = vec4(1.0, 0.4, 0.2, 1.0); out vec4 result; void main() { result = tint; }"


@functools.cache
def program(geometry=None, vertex=None, fragment=None, **defines):
    return gsnb.Program(geometry, vertex=vertex, fragment=fragment, defines=defines)


def placing(declarations, matrix):
    return f"in vec3 position; {declarations} void main() {{ gl_Position = {matrix} * vec4(position, 1.0); }}"


MVP = placing("uniform mat4 MVP;", "MVP")


def ball():
    return gsnb.shapes.sphere(1, 12, 8)


def square(z=0.0, half=1.0):
    corners = [[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]]
    return gsnb.Primitives({"positions": np.array(corners, float)}, [[0, 1, 2], [0, 2, 3]])


def uploaded(output, **names):
    """An ordinary pygfx geometry with the output's values. `names` map pygfx's attributes to the outputs."""
    arrays = {attribute: np.array(output[name]) for attribute, name in names.items()}
    arrays["positions"] = np.array(output.positions)
    if output.topology == "triangles":
        return pygfx.Geometry(indices=np.array(output.indices), **arrays)
    return pygfx.Geometry(**{name: array[output.indices.ravel()] for name, array in arrays.items()})


class Studio:
    def __init__(self):
        get_device()
        self.canvas = RenderCanvas(size=SIZE, pixel_ratio=1)
        self.renderer = pygfx.WgpuRenderer(self.canvas, pixel_ratio=1, ppaa="none")
        self.camera = pygfx.PerspectiveCamera(45, SIZE[0] / SIZE[1], depth_range=(0.5, 20))
        self.look_from((1, 1.5, 4))
        self.sun = pygfx.DirectionalLight("#ffe8d0", 2.5)
        self.sun.local.position = (2, 4, 3)
        self.scene = pygfx.Scene().add(pygfx.AmbientLight(intensity=0.4), self.sun)

    def look_from(self, position):
        self.camera.local.position = position
        self.camera.look_at((0, 0, 0))

    def draw(self, *objects):
        """One frame of the scene, with these objects in it for that frame alone."""
        self.scene.add(*objects)
        self.renderer.render(self.scene, self.camera, flush=False, clear=True)
        self.scene.remove(*objects)
        return self.renderer.snapshot().astype(int)


def covered(image):
    return image[..., 3] > 0


def assert_alike(image, expected, *, levels=3, pixels=6):
    """A few pixels may differ: edges fall either way when matrices are multiplied in another order."""
    assert covered(expected).sum() > 10 * max(pixels, 1)
    assert (np.abs(image - expected).max(axis=-1) > levels).sum() <= pixels
