"""Every module that the tests before these have generated, held to the compilers of machines that are not here."""

import re

import numpy as np
import pytest

import gsnb
from tests.compiler import probes
from tests.portability import patterns, recorder
from tests.web.pages import browsing

COMPILE = """async (modules) => {
    window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
    device.pushErrorScope("validation");
    const faults = await Promise.all(modules.map(async (code) => {
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        const errors = messages.filter(({ type }) => type === "error");
        return errors.map(({ message, lineNum }) => `${message}: ${code.split("\\n")[lineNum - 1]?.trim()}`);
    }));
    await device.popErrorScope();
    return faults.flat();
}"""
AWKWARD = [
    "ivec3 v = ivec3(7, -7, 9); mat3 m = mat3(1); vec2 pairs[2] = vec2[](vec2(1), vec2(2));",
    "bvec2 flags = bvec2(false);",
    "v[id] %= -4; m[id] = vec3(2, 3, 4); m[id][2 - id] += 5.0; m[1][id] = 6.0; m[id].yx = vec2(8, 9); m[id].z *= 2.0;",
    "pairs[id % 2][id / 2]++; flags[id % 2] = true;",
    "bits = uvec4(v, dot(vec2(flags), vec2(1, 2))); EmitVertex();",
    "for (int i = 0; i < 3; i++) { bits = uvec4(m[i], pairs[i % 2][i / 2]); EmitVertex(); }",
]


@pytest.fixture(scope="module")
def modules():
    """With some of this file's own, so that it can run alone."""
    probes.ours(probes.shader(AWKWARD), count=3)
    fragment = """uniform sampler2D image; out vec4 color; void main() {
        if (gl_FragCoord.x > 1.0) color = texture(image, gl_FragCoord.xy) + dFdx(gl_FragCoord.y); }"""
    gsnb.Program(fragment=fragment).render(probes.SCREEN, {"image": np.ones((2, 2))}, size=(4, 4))
    return recorder.recorded()


@pytest.fixture(scope="module")
def tint(tmp_path_factory):
    """A function that gives the errors of Chromium's compiler."""
    blank = tmp_path_factory.mktemp("tint") / "blank.html"
    blank.write_text("")
    with browsing() as browser:
        page = browser.new_page()
        page.goto(blank.as_uri())
        yield lambda modules: page.evaluate(COMPILE, modules)


def test_every_module_compiles_in_tint(modules, tint):
    assert tint(["fn broken() { return 1; }"])
    # Only a native device is given 64-bit integers, to store vertices and to fill a visibility buffer.
    narrow = (code.replace(" << 32u", "") if "u64" in code else code for code in modules)
    modules = [re.sub(r"\b([ui])64\b", r"\g<1>32", code) for code in narrow]
    assert not sorted({fault for start in range(0, len(modules), 50) for fault in tint(modules[start : start + 50])})


def test_no_module_takes_a_signed_remainder(modules):
    assert patterns.has_signed_remainder("fn f(a: i32) -> i32 { return a % 3; }")
    assert not [re.findall(r".*%.*", code) for code in modules if patterns.has_signed_remainder(code)]


def test_no_module_stores_to_a_component_through_a_run_time_index(modules):
    lines = ["var v: vec2f;", "var a: array<mat2x2f, 2>;", "v[i] = 1;", "a[i][0].x = 1;", "a[0][i].x += 1;"]
    example = "\n".join(["fn f(i: i32) {", *lines, "}"])
    assert patterns.run_time_component_stores(example) == ["v[i] = 1;", "a[0][i].x += 1;"]
    assert not [line for code in modules for line in patterns.run_time_component_stores(code)]


def test_no_table_has_an_optional_storage_format(modules):
    """A user's texture is bound as storage only on a software device."""
    formats = {name for code in modules for name in re.findall(r"var gsnb_\w+: texture_storage_\w+<(\w+)", code)}
    assert "r32uint" in formats and formats <= {"r32uint", "rgba16uint", "rgba32uint"}


def test_the_portable_spellings_give_what_opengl_gives():
    source = probes.shader([line.replace("%= -4", "%= 4").replace("-7", "11") for line in AWKWARD])
    np.testing.assert_array_equal(probes.ours(source, count=3), probes.native(source, count=3))
    signed = probes.shader(["bits = uvec4(ivec4(-7, 7, -7, 7) % (ivec4(4, -4, -4, 0) + id)); EmitVertex();"])
    assert probes.ours(signed).view("i4").ravel().tolist() == [-3, 3, -3, 0]
