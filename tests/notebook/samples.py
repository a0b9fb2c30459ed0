"""Small effects and helpers for the notebook tests."""

from html.parser import HTMLParser

import numpy as np

import gsnb

SIZE = (96, 72)

HOSTILE = """</div></td><img src=x onerror="alert('&amp;')"><script>alert(1)</script>"""

SHRINK = """layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
uniform float scale = 0.9; // [0, 1] Size of each triangle
void main() {
    vec4 centre = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3.0;
    for (int i = 0; i < 3; i++) {
        gl_Position = mix(centre, gl_in[i].gl_Position, scale);
        EmitVertex();
    }
}
"""

# Runs for ever once `scale` is above 1.
RUNAWAY = SHRINK.replace("    for (int", "    while (scale > 1.0 && centre.w > 0.0) centre.w += 1.0;\n    for (int")
PYTHON_SHRINK = """\
@gsnb.geometry_shader(input="triangles", output="triangle_strip")
def shrink(triangle, scale=0.9):
    for corner in triangle:
        emit(mix(middle(triangle), corner.position, scale))
"""
PULSE = SHRINK.replace("void main", "uniform float time;\nvoid main").replace(", scale)", ", scale * cos(time))")
# With feedback, each step shrinks the last one's triangles a little more.
DRIFT = SHRINK.replace("void main", "uniform float dt;\nvoid main").replace(", scale)", ", 1.0 - 0.2 * scale * dt)")


def effect_of(source=SHRINK, data=None, uniforms=None, **options):
    data = gsnb.shapes.icosphere(subdivisions=0) if data is None else data
    return gsnb.Effect(gsnb.Program(source), data, uniforms, **options)


def covered(image):
    """Which pixels differ from the backdrop, which the left edge shows."""
    return np.abs(image.astype(int) - image[:, :1]).max(axis=-1) > 6


def read_html(html):
    """The words that a browser would show. Any of HOSTILE's tags fails the test."""
    words = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("img", "script") and not any(name.startswith("on") for name, _ in attributes)

        def handle_data(self, data):
            words.extend(data.split())

    Reader().feed(html)
    return " ".join(words)


def send(widget, **state):
    """Changes a widget as the browser does."""
    widget._handle_msg({"content": {"data": {"method": "update", "state": state}}, "buffers": []})


class FrontEnd:
    """Speaks jupyter_rfb's protocol to a viewer's canvas, and keeps the frames that it is sent."""

    def __init__(self, viewer, local=False):
        self.canvas, self.frames, self.confirming = viewer.canvas, [], True
        self.canvas.send = self._receive
        self.event("attach", local=local)
        send(self.canvas, _has_visible_views=True)

    def event(self, kind, **fields):
        self.canvas._handle_custom_msg({"type": kind, **fields}, [])

    def drag(self, across, down, button=1):
        for kind, x, y in (("down", 40, 30), ("move", 40 + across, 30 + down), ("up", 40 + across, 30 + down)):
            self.event(f"pointer_{kind}", x=x, y=y, buttons=[button] * (kind != "up"), modifiers=[])

    def confirm(self):
        send(self.canvas, _frame_feedback={"index": len(self.frames), "timestamp": 0, "localtime": 0})

    def _receive(self, message, buffers=None):
        if message["type"] == "framebufferdata":
            self.frames.append(buffers[0])
            if self.confirming and not message["trusted"]:
                self.confirm()


CONTROL = """layout(vertices = 3) out;
uniform float level = 2.0; // [1, 8]
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelOuter = float[](level, level, level, level);
    gl_TessLevelInner[0] = level;
}
"""
EVALUATION = """layout(triangles) in;
void main() {
    mat3 corners = mat3(gl_in[0].gl_Position.xyz, gl_in[1].gl_Position.xyz, gl_in[2].gl_Position.xyz);
    gl_Position = vec4(normalize(corners * gl_TessCoord), 1.0);
}
"""
