"""Controls in a real JupyterLab: nothing but a person changes a value, and nothing forgets what a person set."""

import pytest
from playwright.sync_api import expect

from tests.browser.lab import CANVAS, differs, handle, readout
from tests.notebook.samples import PULSE, SHRINK

BETWEEN_STEPS = {"scale": 0.004, "fine": 1.5, "coarse": 0.3, "third": 0.33333334, "count": 7, "wind": [0.123, -0.0004]}
MANY = SHRINK.replace(
    "void main",
    """uniform float fine; // [0.25, 16, log]
uniform float coarse; // [0, 1, 0.25]
uniform float third;
uniform int count; // [0, 100, 5]
uniform vec2 wind;
void main""",
).replace(", scale)", ", 0.5 + scale + 0.01 * (fine + coarse + third + float(count) + wind.x + wind.y))")
VALUES = "{name: knob.value for name, knob in viewer.controls.knobs.items()}"


def make(source=SHRINK, uniforms=None):
    return f"effect = gsnb.Effect(gsnb.Program({source!r}), gsnb.shapes.icosphere(1, 0), {uniforms!r})\n"


def show(options=""):
    return f"viewer = gsnb.show(effect, size=(320, 240), {options})\ndisplay(viewer)\n"


def test_showing_and_setting_leave_values_between_steps_alone(notebook):
    cell = notebook.figure(1, make(MANY, BETWEEN_STEPS) + show())
    expect(readout(cell, "scale")).to_have_text("0.004")
    notebook.settle()
    assert notebook.evaluate(VALUES) == BETWEEN_STEPS
    notebook.run(2, "for value in (0.3, 0.57, 0.0123, 0.5): effect.uniforms.update(scale=value, fine=value, count=13)")
    notebook.figure(3, "viewer")
    notebook.settle()
    assert notebook.evaluate(VALUES) == BETWEEN_STEPS | {"scale": 0.5, "fine": 0.5, "count": 13}
    expect(readout(cell, "fine")).to_have_text("0.5")


def test_a_move_goes_to_a_true_step_and_a_typed_number_is_kept(notebook):
    notebook.run(1, "pass")
    cell = notebook.figure(2, make(MANY, BETWEEN_STEPS | {"scale": 0.003}) + show("key='moves'"))
    handle(cell, "third").click()
    for name, wanted in (("scale", 0.01), ("scale", 0.02), ("coarse", 0.5), ("count", 10), ("count", 15)):
        handle(cell, name).press("ArrowRight")
        notebook.wait_for_value(f"viewer.controls[{name!r}].value", wanted)
        notebook.settle()
    for text in ("0.0007", "0.2468"):
        readout(cell, "scale").fill(text)
        readout(cell, "scale").press("Enter")
        notebook.wait_for_value("viewer.controls['scale'].value", float(text))
        notebook.settle()
    moved = {"scale": 0.2468, "coarse": 0.5, "count": 15}
    assert notebook.evaluate(VALUES) == BETWEEN_STEPS | moved

    # The value follows the handle while the button is still down.
    handle(cell, "scale").hover()
    notebook.page.mouse.down()
    box = handle(cell, "scale").bounding_box()
    notebook.page.mouse.move(box["x"] + 80, box["y"], steps=8)
    notebook.wait_for_value("viewer.controls['scale'].value > 0.3", True)
    notebook.page.mouse.up()
    notebook.settle()
    hundredths = 100 * notebook.evaluate("viewer.controls['scale'].value")
    assert hundredths == pytest.approx(round(hundredths))


def test_editing_a_default_or_a_comment(notebook):
    link = "box = ipywidgets.FloatText()\nlink = ipywidgets.link((viewer.controls['scale'], 'value'), (box, 'value'))"
    cell = notebook.figure(1, make() + show("editor=True") + link)
    text, edited = cell.locator(".gsnb-editor textarea"), SHRINK.replace("0.9;", "0.6;")
    handle(cell, "scale").press("Home")
    text.fill(edited)
    expect(readout(cell, "scale")).to_have_text("0.60")
    for comment, top in (("[0, 2]", 2), ("[0.1, 10, log]", 10), ("[0, 3]", 3)):
        text.fill(edited.replace("[0, 1] Size", f"{comment} Up to {top}"))
        expect(cell.get_by_title(f"Up to {top}")).to_be_visible()
        notebook.settle()
        notebook.drag(handle(cell, "scale"), 2000)
        notebook.wait_for_value("round(box.value, 4)", top)
        cell.get_by_title("Reset").click()
        notebook.wait_for_value("box.value", 0.6)
    text.fill(edited.replace("[0, 1]", "[0 5]"))
    expect(cell.locator(".gsnb-note")).to_contain_text("scale ignores [0 5]")


def test_a_refused_value_shows_its_error_and_the_slider_goes_back(notebook):
    effect = "effect = gsnb.effects.displace(gsnb.shapes.icosphere(1, 0), level=3)\n"
    cell = notebook.figure(1, effect + show() + "viewer.controls['level'].min = -5")
    notebook.settle()
    readout(cell, "level").fill("-2")
    readout(cell, "level").press("Enter")
    expect(cell.locator(".gsnb-error")).to_contain_text("level")
    expect(readout(cell, "level")).to_have_text("3")
    notebook.settle()
    assert notebook.evaluate("[effect.uniforms['level'], bool(viewer.error)]") == [3, True]


@pytest.mark.parametrize("made_in", [1, 2])
def test_a_rerun_keeps_the_users_changes_and_reset_undoes_them(notebook, made_in):
    effect = make(PULSE, {"scale": 0.7 + made_in / 10})
    notebook.run(1, effect if made_in == 1 else "pass")
    cell = notebook.figure(2, (effect if made_in == 2 else "") + show(f"key={made_in}"))
    cell.get_by_title("Pause").click()
    cell.get_by_title("Wireframe").click()
    handle(cell, "scale").press("End")
    notebook.drag(cell.locator(".renderview-resizer"), 60, -40)
    state = "[*viewer.size, effect.wireframe, viewer.toolbar.play.value, viewer.controls['scale'].value]"
    notebook.wait_for_value(state, [380, 200, True, False, 1])
    notebook.settle()
    time = notebook.evaluate("effect.time")

    notebook.figure(2)
    assert notebook.evaluate(state) == [380, 200, True, False, 1] and notebook.evaluate("effect.time") == time > 0
    expect(cell.locator(".mod-active")).to_have_attribute("title", "Wireframe")
    expect(cell.locator(CANVAS)).to_have_js_property("offsetHeight", 200)
    cell.get_by_title("Reset").click()
    notebook.wait_for_value(state, [320, 240, False, False, round(0.7 + made_in / 10, 1)])
    expect(cell.locator(".mod-active")).to_have_count(0)
    expect(cell.locator(CANVAS)).to_have_js_property("offsetWidth", 320)


@pytest.mark.parametrize("option", ["--view 0, 1, 0.1", "--zoom 2"])
def test_a_changed_view_or_zoom_wins_over_a_moved_camera(notebook, option):
    plain, changed = (f"%%geometry_shader --size 320, 240 {options}\n{SHRINK}" for options in ("", option))
    wanted = notebook.picture(notebook.figure(3, changed))
    cell = notebook.figure(1, plain)
    home = notebook.picture(cell)
    notebook.drag(cell.locator(CANVAS), 60, 30, button="right")
    notebook.wait_for_change(cell, home)
    assert not differs(notebook.picture(notebook.figure(1, changed)), wanted)


def test_reruns_log_nothing_and_a_comment_may_follow_the_options(notebook):
    log = notebook.lab.folder / "server.log"
    earlier = log.read_text()
    notebook.page.evaluate(
        """() => {
            window.logged = []
            jupyterapp.shell.currentWidget.sessionContext.iopubMessage.connect((_, { content }) => {
                if (content.name === 'stderr') logged.push(content.text)
            })
        }"""
    )
    for _ in range(3):
        cell = notebook.figure(1, f"%%geometry_shader --size 160, 120 --editor # it's --zoom that I want\n{PULSE}")
        expect(cell.locator(".gsnb-editor")).to_be_visible()
    notebook.run(1, "pass")
    notebook.settle()
    assert notebook.page.evaluate("logged") == []
    assert "No such comm" not in log.read_text().removeprefix(earlier)


def test_a_rerun_keeps_a_linked_widgets_move_and_nothing_that_code_did(notebook):
    after = """effect.uniforms['scale'] *= 0.5
box = ipywidgets.FloatSlider(0.45, max=1, step=0.05, description='linked')
link = ipywidgets.dlink((box, 'value'), (viewer.controls['scale'], 'value'))
async def later(viewer):
    await asyncio.sleep(0.1)
    viewer.camera.zoom *= 2
    viewer.request_draw()
task = asyncio.create_task(later(viewer))
box"""
    state = "[viewer.controls['scale'].value, viewer.camera.zoom]"
    for wanted in (0.45, 1, 1):
        cell = notebook.figure(3, f"import asyncio\n{make()}{show('key=7')}{after}")
        notebook.wait_for_value("task.done()", True)
        assert notebook.evaluate(state) == [wanted, 2]
        if wanted != 1:
            handle(cell, "linked").press("End")
            notebook.wait_for_value(state, [1, 2])
    cell.get_by_title("Reset").click()
    notebook.wait_for_value(state, [0.45, 1])
