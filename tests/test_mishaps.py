"""What goes wrong in a working day, across all layers: too much work, an interrupt, and threads."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from jupyter_client import KernelManager

import gsnb
from tests.notebook.samples import SHRINK, SIZE, effect_of

STRIPES = """layout(points) in; layout(triangle_strip, max_vertices = 52) out;
void main() {
    for (int i = 0; i < 52; i++) {
        vec2 place = vec2(gl_PrimitiveIDIn % 1000 * 26 + i / 2, gl_PrimitiveIDIn / 1000 + i % 2);
        gl_Position = vec4(place / vec2(13000.0, 200.0) - 1.0, 0.0, 1.0);
        EmitVertex();
    }
}"""
NUMBERED = "out vec4 c; void main() { c = vec4(float(gl_PrimitiveID) / 2e7, 1.0, 0.0, 1.0); }"
NUMBERING = """layout(triangles) in; layout(points, max_vertices = 1) out; out int number;
void main() {
    number = gl_PrimitiveIDIn;
    gl_Position = gl_in[2].gl_Position;
    if (number % 1000000 == 999999) EmitVertex();
}"""
SLOW = """layout(points) in; layout(points, max_vertices = 1) out; uniform int turns; out float sum;
void main() { sum = gl_PrimitiveIDIn; for (int i = 0; i < turns; i++) sum = sqrt(sum * sum + 1.0); EmitVertex(); }"""


def bare_points(count):
    return gsnb.Primitives({}, topology="points", count=count)


def test_twenty_million_triangles_through_a_chain_and_into_a_picture():
    output = gsnb.Program(STRIPES, vertex="void main() {}").run(bare_points(400_000))
    assert len(output) == 20_000_000 and len(output.parts) > 1
    picked = gsnb.Program(NUMBERING).run(output)
    assert picked["number"].tolist() == list(range(999_999, 20_000_000, 1_000_000))
    np.testing.assert_allclose(picked.positions[:, 1], np.arange(1, 21) / 10 - 1, atol=1e-6)
    shades = gsnb.Program(None, fragment=NUMBERED).render(output, size=(1, 20))[::-1, 0]
    np.testing.assert_allclose(shades[:, 0], (np.arange(20) + 0.5) / 20 * 255, atol=2)


def test_a_refused_run_keeps_the_figures_last_picture():
    source = SHRINK.replace("max_vertices = 3", "max_vertices = 9000").replace(
        "i < 3; i++) {", "i < (scale > 0.95 ? 9000 : 3); i++) {\n int k = i % 3;"
    )
    effect = effect_of(source.replace("gl_in[i].gl_Position,", "gl_in[k].gl_Position + float(i / 3),"))
    viewer, before = gsnb.show(effect, size=SIZE), gsnb.set_memory_limit(1 << 20)
    try:
        picture = viewer.snapshot()
        with pytest.raises(gsnb.LimitError, match="179,960 triangles"):
            viewer.controls["scale"].value = 1.0
        assert isinstance(effect.error, gsnb.LimitError) and np.array_equal(viewer.snapshot(), picture)
        viewer.controls["scale"].value = 0.5
        assert effect.error is None and not np.array_equal(viewer.snapshot(), picture)
    finally:
        gsnb.set_memory_limit(before)
        viewer.close()


def test_threads_that_share_programs_get_their_own_results():
    counted = SHRINK.replace("    for (int", "    if (centre.z > scale) return;\n    for (int")
    programs, sphere = [gsnb.Program(SHRINK), gsnb.Program(counted)], gsnb.shapes.icosphere()

    def work(number):
        program, uniforms = programs[number % 2], {"scale": 0.1 + number / 60}
        output = program.run(sphere, uniforms)
        picture = program.render(sphere, uniforms, size=(16, 16))
        return [np.asarray(part).tobytes() for part in (output.positions, output.source, output.bounds, picture)]

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(work, range(48)))
    assert together == [work(number) for number in range(48)]


@pytest.fixture
def kernel(tmp_path_factory):
    manager = KernelManager(transport="ipc", ip=str(tmp_path_factory.mktemp("k") / "kernel"))
    manager.start_kernel()
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_long_run_is_interrupted_in_a_real_kernel_and_the_next_works(kernel):
    manager, client = kernel

    def run(code, on_print=lambda: None):
        def hear(message):
            if message["msg_type"] == "stream":
                on_print()

        return client.execute_interactive(code, timeout=180, output_hook=hear, stop_on_error=False)["content"]

    def interrupt():
        time.sleep(1)
        manager.interrupt_kernel()

    prepare = f"""import gsnb
program = gsnb.Program({SLOW!r}, vertex="void main() {{}}")
data = gsnb.Primitives({{}}, topology="points", count=1_000_000)
check = lambda: program.run(data, {{"turns": 0}})["sum"].tolist() == list(range(1_000_000))
assert check()"""
    assert run(prepare)["status"] == "ok"
    # Hours of work on a CPU adapter.
    endless = "print(end='go', flush=True)\nwhile True: program.run(data, {'turns': 50_000}, instances=50).wait()"
    assert run(endless, interrupt)["ename"] == "KeyboardInterrupt"
    assert run("assert check()")["status"] == "ok"
