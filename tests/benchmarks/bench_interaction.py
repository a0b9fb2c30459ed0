"""How quickly a figure answers, in Chromium on a real JupyterLab, beside pygfx on its stock Jupyter canvas.

Then `draw="browser"` beside `draw="kernel"`, and the size of a saved page.

Run as `python -m tests.benchmarks.bench_interaction`. The two sides take turns, and each figure is a median.
"""

import argparse
import compileall
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

import gsnb
from tests.browser.lab import CANVAS, PLAYER, browsing, serving
from tests.web.pages import WEBGPU

OURS = """
import gsnb
ball = gsnb.shapes.sphere(1, 64, 32, topology="quads")
effect = gsnb.effects.displace(ball, level=4, amplitude=0.2)
viewer = gsnb.show(effect, size=(640, 480), controls=["amplitude"])
assert len(effect.output) == 65536
viewer
"""

PEER = """
import ipywidgets, numpy as np, pygfx, trimesh
from rendercanvas.jupyter import RenderCanvas

def displaced(amplitude):
    points, faces = ball.positions, ball.assemble("triangles")
    for _ in range(2):
        points, faces = trimesh.remesh.subdivide(points, faces)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points *= 1 + amplitude * np.sin(5 * points).prod(axis=1, keepdims=True)
    a, b, c = points[faces.T]
    sums = [np.bincount(faces.T.ravel(), np.tile(part, 3), len(points)) for part in np.cross(b - a, c - a).T]
    normals = trimesh.util.unitize(np.stack(sums, axis=1))
    return pygfx.Geometry(positions=points.astype("f4"), normals=normals.astype("f4"), indices=faces.astype("i4"))

canvas = RenderCanvas(size=(640, 480), max_fps=240)
renderer = pygfx.WgpuRenderer(canvas, pixel_ratio=1, ppaa="none")
mesh = pygfx.Mesh(displaced(0.2), pygfx.MeshPhongMaterial())
camera = pygfx.PerspectiveCamera()
camera.set_state(viewer.camera.get_state())
scene = pygfx.Scene().add(mesh, pygfx.AmbientLight(), camera.add(pygfx.DirectionalLight()))
canvas.request_draw(lambda: renderer.render(scene, camera))

def moved(change):
    fresh = displaced(change["new"])
    mesh.geometry.positions.set_data(fresh.positions.data)
    mesh.geometry.normals.set_data(fresh.normals.data)
    canvas.request_draw()

slider = ipywidgets.FloatSlider(0.2, min=0, max=1, step=0.001)
slider.observe(moved, "value")
ipywidgets.HBox([canvas, slider])
"""

# Small enough that a software GPU is not the limit.
SMALL = """
import gsnb
effect = gsnb.effects.displace(gsnb.shapes.icosphere(subdivisions=0), level=2, amplitude=0.2)
gsnb.show(effect, size=(200, 150), controls=["amplitude"], draw={!r})
"""

# Moves the slider, and gives the milliseconds until the new picture has loaded, and until it is about to be painted.
MOVE = """async (cell, [canvas, values]) => {
    const image = cell.querySelector(canvas), slider = cell.querySelector('.noUi-target').noUiSlider
    const pen = image.getContext?.('2d')
    if (pen) pen.drawImage = (...parts) => {
        CanvasRenderingContext2D.prototype.drawImage.apply(pen, parts)
        image.dispatchEvent(new Event('load'))
    }
    const delays = []
    for (const value of values) {
        const start = performance.now()
        const loaded = new Promise((resume, fail) => {
            image.addEventListener('load', resume, {once: true})
            setTimeout(fail, 60000, 'no picture came')
        })
        slider.set(value)
        await loaded
        const ready = performance.now() - start
        await new Promise(requestAnimationFrame)
        delays.push([ready, performance.now() - start])
        await new Promise((resume) => setTimeout(resume, 20 + 17 * Math.random()))
    }
    return delays
}"""

# Runs an edited cell, and gives the milliseconds until its first picture and until its live one.
RERUN = """async (cell, [canvas, index, source]) => {
    const notebook = jupyterapp.shell.currentWidget.content
    notebook.widgets[index].model.sharedModel.setSource(source)
    notebook.activeCellIndex = index
    const old = new Set(cell.querySelectorAll('img'))
    const shows = (selector) => [...cell.querySelectorAll(selector)].some((image) => !old.has(image) && image.complete)
    const start = performance.now()
    jupyterapp.commands.execute('notebook:run-cell')
    const delays = []
    for (const selector of ['.jp-RenderedImage img', `${canvas}[src^="blob:"]`]) {
        while (!shows(selector)) {
            if (performance.now() - start > 60000) throw Error(cell.innerText)
            await new Promise(requestAnimationFrame)
        }
        delays.push(performance.now() - start)
    }
    return delays
}"""

FIRST_FIGURE = """
import gsnb
gsnb.show(gsnb.effects.displace(gsnb.shapes.sphere(), level=4, amplitude=0.2))
"""

FIRST_FRAME = """
import pygfx
from rendercanvas.jupyter import RenderCanvas
renderer = pygfx.WgpuRenderer(RenderCanvas(size=(640, 480)){settings})
scene = pygfx.Scene().add(pygfx.Mesh(pygfx.sphere_geometry(1, 128, 64), pygfx.MeshPhongMaterial()))
camera = pygfx.PerspectiveCamera(35)
camera.show_object(scene.add(pygfx.AmbientLight(), camera.add(pygfx.DirectionalLight())))
renderer.target._size_info.set_physical_size(640, 480, 1)
renderer.render(scene, camera)
assert renderer.snapshot().any()
"""


def long_shader(edit):
    """100 lines, with a constant that no earlier run has had, so that no cache of compiled shaders can help."""
    waves = [
        f"float wave{n}(vec3 p) {{\n    vec3 q = p.yzx * {n + 1}.0 + {edit:.6f};\n    float a = sin(q.x) * cos(q.y);\n"
        f"    return a / (2.0 + dot(q, q));\n}}"
        for n in range(14)
    ]
    sums = "\n".join(f"    height += wave{n}(p);" for n in range(14))
    return f"""%%geometry_shader edited
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
uniform float amplitude = 0.5; // [0, 1]
{chr(10).join(waves)}
float heightAt(vec3 p) {{
    float height = 0.0;
{sums}
    return height;
}}
void main() {{
    for (int i = 0; i < 3; i++) {{
        vec3 p = gl_in[i].gl_Position.xyz;
        gl_Position = vec4(p * (1.0 + amplitude * heightAt(p)), 1.0);
        EmitVertex();
    }}
    EndPrimitive();
}}"""


def report(label, ours, peer=None, target=""):
    ours = statistics.median(ours)
    beside = f"{statistics.median(peer):8.0f} {ours / statistics.median(peer):6.2f}x" if peer else " " * 16
    print(f"{label:<46}{ours:8.0f} {beside}   {target}", flush=True)


def move_sliders(notebook, cells, rounds, rest_milliseconds):
    """For each cell, the delays of moves during a drag, and of those after a pause."""
    canvas = f"{CANVAS}, {PLAYER}"
    rested, dragged = ([], []), ([], [])
    for turn in range(rounds + 1):
        for side, cell in enumerate(cells):
            cell.locator(canvas).scroll_into_view_if_needed()
            # Long enough for either side to send its last, sharper picture.
            notebook.page.wait_for_timeout(rest_milliseconds)
            first, *rest = cell.evaluate(MOVE, [canvas, [0.1 + 0.02 * step for step in range(8)]])
            if turn:
                rested[side].append(first)
                dragged[side].extend(rest)
    return dragged, rested


def painted(sides):
    return [[delay for _, delay in side] for side in sides]


def time_sliders(notebook, rounds):
    dragged, rested = move_sliders(notebook, (notebook.figure(0), notebook.figure(1)), rounds, 2000)
    report("slider to picture, during a drag", *painted(dragged), "target 0.40x")
    report("slider to picture, after a pause", *painted(rested), "target 0.40x")


def time_browser_drawing(lab, rounds):
    print(f"\n{'milliseconds, 200 x 150, 80 triangles':<46}{'browser':>8} {'kernel':>8}   ratio")
    with lab.open([SMALL.format("browser"), SMALL.format("kernel")]) as notebook:
        dragged, rested = move_sliders(notebook, (notebook.player(0), notebook.figure(1)), rounds, 800)
    report("slider to picture, during a drag", *painted(dragged), "target 0.25x")
    report("  without the wait for the screen's refresh", *([delay for delay, _ in side] for side in dragged))
    report("slider to picture, after a pause", *painted(rested), "target 0.25x")


def weigh_page(path):
    gsnb.show(gsnb.effects.displace(gsnb.shapes.sphere(), level=4, amplitude=0.2)).save(path)
    report("kilobytes in the README figure's saved page", [path.stat().st_size / 1000], target="target 150 kB")


def time_idling(notebook):
    notebook.run(1, "canvas.close()")
    notebook.cell(0).locator(CANVAS).scroll_into_view_if_needed()
    kernel = psutil.Process(notebook.evaluate("__import__('os').getpid()"))
    notebook.page.wait_for_timeout(3000)
    before = sum(kernel.cpu_times()[:2])
    notebook.page.wait_for_timeout(5000)
    report("kernel CPU time in each idle second", [(sum(kernel.cpu_times()[:2]) - before) * 1000 / 5])


def time_edits(notebook, rounds):
    notebook.run(1, "%load_ext gsnb")
    cell = notebook.figure(2, long_shader(0))
    delays = []
    for _ in range(rounds):
        notebook.page.wait_for_timeout(1500)
        delays.append(cell.evaluate(RERUN, [CANVAS, 2, long_shader(random.random())]))
    first, live = zip(*delays, strict=True)
    report("edited 100-line shader to its picture", first, target="target 500 ms")
    report("edited 100-line shader to a live figure", live)


def time_first_figures(rounds):
    # pip has compiled pygfx to bytecode, and would compile gsnb too if this were no editable install.
    compileall.compile_dir(Path(gsnb.__file__).parent, quiet=1)
    scripts = [FIRST_FIGURE, *(FIRST_FRAME.format(settings=text) for text in ("", ", pixel_ratio=1, ppaa='none'"))]
    times = [[] for _ in scripts]
    for _ in range(rounds + 1):
        for script, found in zip(scripts, times, strict=True):
            # A kernel has loaded IPython before the first cell runs.
            timed = (
                f"import IPython.display, time\nstart = time.perf_counter(){script}print(time.perf_counter() - start)"
            )
            output = subprocess.run([sys.executable, "-c", timed], capture_output=True, text=True, check=True).stdout
            found.append(1000 * float(output.split()[-1]))
    ours, default, fast = (found[1:] for found in times)
    report("first figure, imports included", ours, default)
    report("  beside pygfx with its fast settings", ours, fast, "target 1.00x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", choices=["kernel", "browser"], help="which side draws; by default each in turn")
    arguments = parser.parse_args()
    rounds = arguments.rounds
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server:
        if arguments.only != "browser":
            print(f"{'milliseconds, 640 x 480, 65,536 triangles':<46}{'gsnb':>8} {'pygfx':>8}   ratio")
            with browsing(*server) as lab, lab.open([OURS, PEER, ""]) as notebook:
                time_sliders(notebook, rounds)
                time_idling(notebook)
                time_edits(notebook, rounds)
            time_first_figures(rounds)
        if arguments.only != "kernel":
            # Otherwise SwiftShader also composites all of JupyterLab, which takes it far longer than the figure.
            with browsing(*server, (*WEBGPU, "--disable-gpu-compositing")) as lab:
                time_browser_drawing(lab, rounds)
            weigh_page(Path(folder) / "figure.html")


if __name__ == "__main__":
    main()
