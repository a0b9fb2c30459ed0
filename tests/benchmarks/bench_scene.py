"""One frame of an Effect beside one of the same data uploaded to a pygfx object: 640 x 480, three lights."""

import statistics
import time

import numpy as np
import PIL.Image
import pygfx

import gsnb
from gsnb.geometry.images import ModelImages, SurfaceImage
from gsnb.runtime.device import get_device
from gsnb.scene import SurfaceMaterial

SOURCE = """
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in vec3 normals[];
out vec3 normal;
void main() {
    for (int i = 0; i < 3; i++) { normal = normals[i]; gl_Position = gl_in[i].gl_Position; EmitVertex(); }
}
"""
SPHERES = ((64, 33), (256, 129), (1024, 513))
REPEATS = 7


def surfaces(data):
    program = gsnb.Program(SOURCE)
    output = program.run(data)
    arrays = {"positions": output.positions, "normals": output["normal"], "indices": output.indices}
    geometry = pygfx.Geometry(**{name: np.array(array) for name, array in arrays.items()})
    return {
        "pygfx mesh": pygfx.Mesh(geometry, pygfx.MeshPhongMaterial()),
        "Effect, MeshPhongMaterial": gsnb.Effect(program, data, material=pygfx.MeshPhongMaterial()),
        "Effect, default": gsnb.Effect(program, data),
        "Effect, default, side='front'": gsnb.Effect(program, data, material=SurfaceMaterial(side="front")),
    }


def textured(data):
    pixels = np.random.default_rng(0).integers(0, 256, (1024, 1024, 3), np.uint8)
    images = ModelImages((SurfaceImage.uncompressed(PIL.Image.fromarray(pixels)),))
    arrays = {name: np.array(array) for name, array in data.attributes.items()}
    geometry = pygfx.Geometry(indices=np.array(data.assemble("triangles")), **arrays)
    material = pygfx.MeshPhongMaterial(map=pygfx.Texture(pixels, dim=2, generate_mipmaps=True))
    return {"pygfx mesh": pygfx.Mesh(geometry, material), "Effect, default": plain(data.with_images(images))}


def lines(data):
    geometry = pygfx.Geometry(positions=data.positions[data.assemble("lines").ravel()])
    return {"pygfx line": pygfx.Line(geometry, pygfx.LineSegmentMaterial(thickness=2)), "Effect, default": plain(data)}


def points(data):
    geometry = pygfx.Geometry(positions=np.array(data.positions))
    return {"pygfx points": pygfx.Points(geometry, pygfx.PointsMaterial(size=5)), "Effect, default": plain(data)}


def plain(data):
    return gsnb.Effect(gsnb.Program(None), data)


def jobs():
    for segments, rings in SPHERES:
        sphere = gsnb.shapes.sphere(1, segments, rings)
        yield f"{len(sphere):,} triangles", surfaces(sphere)
        yield f"{len(sphere):,} triangles with an image", textured(sphere)
        yield f"{len(edges := sphere.edges()):,} lines", lines(edges)
        yield f"{sphere.vertex_count:,} points", points(sphere.points())


def main():
    print(get_device().adapter.summary)
    renderer = pygfx.WgpuRenderer(pygfx.Texture(dim=2, size=(640, 480, 1), format="4xu1"), pixel_ratio=1, ppaa="none")
    camera = pygfx.PerspectiveCamera(40, 4 / 3)
    camera.local.z = 3.5
    scene = pygfx.Scene().add(pygfx.AmbientLight())
    for position in ((2, 3, 4), (-3, 0, 2), (0, 2, -4)):
        light = pygfx.DirectionalLight()
        light.local.position = position
        scene.add(light)

    def frame_seconds(wobject):
        scene.add(wobject)
        start = time.perf_counter()
        renderer.render(scene, camera, clear=True, flush=False)
        renderer.snapshot()
        scene.remove(wobject)
        return time.perf_counter() - start

    for job, objects in jobs():
        rounds = [[frame_seconds(wobject) for wobject in objects.values()] for _ in range(REPEATS + 1)][1:]
        medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
        print(job)
        for name, seconds in zip(objects, medians, strict=True):
            print(f"  {name:32}{1000 * seconds:8.1f} ms{medians[0] / seconds:7.2f}x")


if __name__ == "__main__":
    main()
