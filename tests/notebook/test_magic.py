"""The magics, and running cells again, in an IPython shell inside this process."""

import asyncio
import sys

import ipywidgets
import numpy as np
import pytest
import traitlets
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

import gsnb
from gsnb.errors import describe
from gsnb.notebook.editor.drafts import find_place
from gsnb.notebook.reruns.cells import cells
from gsnb.notebook.widgets.holders import placeholder
from tests.notebook.samples import CONTROL, EVALUATION, PULSE, SHRINK, FrontEnd, effect_of

CELL = f"%%geometry_shader shrunk --size 96, 72\n{SHRINK}"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), colors="nocolor")
    shell.user_ns.update(gsnb=gsnb, effect_of=effect_of)
    shell.run_line_magic("load_ext", "gsnb")
    yield shell
    for viewer in open_viewers():
        viewer.close()
    cells.cache_clear()
    InteractiveShell.clear_instance()


def open_viewers():
    return [entry.close.__self__ for entry in cells()._figures.values()]


def run(shell, source, cell_id=None):
    with capture_output() as captured:
        shell.run_cell(source, store_history=True, cell_id=cell_id)
    return captured


def test_binds_an_effect_and_shows_one_figure_with_its_still(shell):
    outputs = run(shell, CELL).outputs
    assert [set(output.data) - {"text/plain"} for output in outputs] == [
        {"application/vnd.jupyter.widget-view+json"},
        {"image/jpeg"},
    ]
    assert open_viewers()[0].effects == [shell.user_ns["shrunk"]] and len(shell.user_ns["shrunk"].output) == 80


def test_options_and_sibling_magics(shell):
    run(shell, "%%vertex_shader plain\nin vec3 position;\nvoid main() { gl_Position = vec4(position, 1.0); }")
    run(shell, "%%fragment_shader red\nout vec4 color;\nvoid main() { color = vec4(1, 0, 0, 1); }")
    assert open_viewers() == []
    options = "--data gsnb.shapes.triangle(radius = 0.5) --vertex plain --fragment red --uniforms {'scale': 1} --editor"
    run(shell, CELL.replace("--size", f"{options} --size"))
    (viewer,) = open_viewers()
    assert len(viewer.effects[0].output) == viewer.controls["scale"].value == 1
    assert tuple(viewer.snapshot()[36, 48]) == (255, 0, 0, 255) and len(viewer.editor.sources) == 3


def test_the_tessellation_stages_have_magics_and_tabs(shell):
    run(shell, f"%%tess_control_shader levels\n{CONTROL}")
    assert open_viewers() == []
    run(shell, f"%%tess_evaluation_shader ball --tess-control levels --size 96, 72 --editor\n{EVALUATION}")
    ball, (viewer,) = shell.user_ns["ball"], open_viewers()
    assert len(ball.output) == 80 * 6 and list(viewer.editor.sources) == ["tess_evaluation", "tess_control"]
    viewer.editor.edit(tess_control=CONTROL.replace("2.0", "3.0"))
    assert len(ball.output) == 80 * 13
    run(shell, CELL.replace("--size", "--tess-control ball --tess-evaluation ball --size"))
    assert len(shell.user_ns["shrunk"].output) == 80 * 13
    run(shell, f"%%tess_control_shader --tess-evaluation ball --size 96, 72\n{CONTROL}")
    assert len(open_viewers()[-1].effects[0].output) == 80 * 6


def test_tessellation_stages_in_one_cell_share_a_tab(shell):
    text = f"#ifdef TESS_CONTROL_SHADER\n{CONTROL}#endif\n#ifdef TESS_EVALUATION_SHADER\n{EVALUATION}#endif\n"
    for magic in ("geometry", "tess_evaluation"):
        run(shell, f"%%{magic}_shader ball --size 96, 72 --editor\n{text}")
        editor = open_viewers()[-1].editor
        assert list(editor.sources) == ["tess_evaluation"]
        editor.edit(tess_evaluation=text.replace("2.0", "3.0"))
        assert len(shell.user_ns["ball"].output) == 80 * 13


def test_tessellation_stages_in_python_are_edited_and_given_to_magics(shell):
    cell = """
@gsnb.tess_control_shader
def levels(patch):
    return [2.0 for edge in patch.edges]

@gsnb.tess_evaluation_shader(level=levels)
def flat(patch, uv):
    return patch.at(uv).position

viewer = gsnb.show(flat(gsnb.shapes.triangle()), size=(96, 72), editor=True)"""
    run(shell, cell)
    editor = shell.user_ns["viewer"].editor
    editor.edit(tess_control=editor.sources["tess_control"].replace("2.0", "3.0"))
    assert len(editor.effect.output) == 13
    run(shell, CELL.replace("--size", "--tess-control levels --tess-evaluation flat --size"))
    assert len(shell.user_ns["shrunk"].output) == 80 * 6


@pytest.mark.parametrize("domain", ["quads", "isolines"])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 10, 16])
def test_the_default_patches_have_as_many_points_as_are_read(shell, domain, size):
    text = f"layout({domain}) in; void main() {{ gl_Position = gl_in[{size - 1}].gl_Position + gl_TessCoord.xyzz; }}"
    captured = run(shell, f"%%tess_evaluation_shader cut --no-show\n{text}")
    assert not captured.stdout + captured.stderr and len(shell.user_ns["cut"].output)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"%%tess_control_shader\n{CONTROL.replace('(level', '(lvl')}", "ShaderError: tess_control shader, line 6"),
        (CELL.replace("mix(", "mixx("), "ShaderError: geometry shader, line 8"),
        ("%%fragment_shader\nvoid main() {\n  int x = nothing;\n}", "ShaderError: fragment shader, line 3"),
        (f"gsnb.Program({SHRINK.replace('mix(', 'mixx(')!r})", "ShaderError: geometry shader, line 7"),
        (CELL.replace("--size", "--data teapot --size"), "--data teapot: NameError"),
        (CELL.replace("--size", "--colour 1 --size"), "unrecognized arguments: --colour"),
        (CELL.replace("shrunk", "3d"), "'3d' is not a name"),
        ("def f():\n    gsnb.show(size=0)\nf()", "In this cell, line 3:\nIn f, line 2:\nDataError: size must"),
    ],
)
def test_errors_are_short_and_give_the_users_line(shell, source, expected):
    captured = run(shell, source)
    text = captured.stdout + captured.stderr
    assert expected in text and "Traceback" not in text and ".py" not in text


@pytest.mark.parametrize("cell_id", ["one", None])
def test_running_again_keeps_camera_and_sliders_and_frees_the_figure(shell, cell_id):
    run(shell, CELL, cell_id)
    (old,) = open_viewers()
    old.controls["scale"].value = 0.5
    FrontEnd(old).drag(25, 10)
    picture = old.snapshot()
    run(shell, CELL.replace("mix(", "mixx("), cell_id)
    run(shell, f"{CELL}// edited", cell_id)
    (new,) = open_viewers()
    assert old.closed and new.controls["scale"].value == 0.5 and np.array_equal(new.snapshot(), picture)
    run(shell, CELL.replace("= 0.9", "= 0.7"), cell_id)
    assert open_viewers()[0].controls["scale"].value == 0.7


def test_plain_python_cells_do_the_same_for_each_of_their_figures(shell):
    source = "a, b = (gsnb.show(effect_of(data=gsnb.shapes.cube({})), size=(96, 72)) for _ in 'ab')"
    run(shell, source.format(1), "one")
    run(shell, "c = gsnb.show(size=(8, 8))", "two")
    shell.user_ns["b"].controls["scale"].value = 0.5
    FrontEnd(shell.user_ns["b"]).drag(25, 10)
    run(shell, source.format(1), "one")
    c, a, b = open_viewers()
    assert c is shell.user_ns["c"] and (a.controls["scale"].value, b.controls["scale"].value) == (0.9, 0.5)
    assert not np.allclose(a.camera.world.position, b.camera.world.position)
    # A camera that suited the old data would show nothing of these.
    run(shell, source.format(1000), "one")
    _, a, b = open_viewers()
    assert np.allclose(a.camera.world.position, b.camera.world.position)


@pytest.mark.parametrize(
    ("change", "redraws"),
    [
        ("1 + 1", False),
        ("effect.material.color = 'red'", True),
        ("effect.local.x = 0.5", True),
        ("effect.visible = False", True),
        ("effect.data = gsnb.shapes.cube()", True),
        ("viewer.camera.zoom = 2", True),
        ("viewer.scene.add(effect_of(data=gsnb.shapes.torus()))", True),
    ],
)
def test_a_later_cell_redraws_the_figure_only_if_it_changed_it(shell, change, redraws):
    run(shell, "effect = effect_of(); viewer = gsnb.show(effect, size=(96, 72)); draws = []")
    run(shell, "viewer.on_draw(lambda: draws.append(1))")
    run(shell, change)
    assert len(shell.user_ns["draws"]) == redraws


def test_origin_lets_a_shader_run_on_map_coordinates(shell):
    near = gsnb.shapes.icosphere(subdivisions=1)
    shell.user_ns["far"] = gsnb.Primitives({"positions": near.positions + np.array([4e5, 5.4e6, 0])}, near.indices)
    run(shell, CELL)
    run(shell, CELL.replace("shrunk", "mapped --data far --origin 'auto'", 1))
    near_picture, far_picture = (viewer.snapshot().astype(int) for viewer in open_viewers())
    assert np.abs(near_picture - far_picture).mean() < 0.5


def test_a_colour_bar_and_axes_are_those_that_show_gives(shell):
    bar, titles = {"colormap": "viridis", "clim": (0, 8), "title": "Heat"}, ("east", "up", "south")
    run(shell, CELL.replace("96, 72", f"480, 360 --colorbar {bar} --axes {titles}", 1))
    run(shell, f"gsnb.show(shrunk, size=(480, 360), colorbar={bar}, axes={titles})")
    by_magic, by_call = open_viewers()
    assert np.array_equal(by_magic.snapshot(), by_call.snapshot())
    assert {"Heat", "8", *titles} <= {label.text for label in by_magic._figure.stage.legend.marks((480, 360)).labels}


def test_drawing_options(shell):
    options = "--fragment 'out vec4 c; void main() { c = vec4(0.2); }' --space object --blend 'additive' --cull 'back'"
    run(shell, CELL.replace("--size", f"{options} --controls False --background '#000' --size"))
    (viewer,) = open_viewers()
    assert (
        viewer.effects[0].space == "object" and viewer.effects[0].cull == "back" and not viewer.controls.panel.children
    )
    assert viewer.effects[0].material.settings.blend and viewer.snapshot()[..., 0].any()


@pytest.mark.parametrize(
    "options",
    ["--background '#f00' # red", '--background "#f00"#it\'s --zoom 0', "--background ' --x #f00'[-4:] --editor # a"],
)
def test_a_comment_ends_the_options_but_not_inside_a_string(shell, options):
    run(shell, CELL.replace("72", f"72 {options}", 1))
    assert tuple(open_viewers()[0].snapshot()[0, 0]) == (255, 0, 0, 255)


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ("text = {0!r}", True),
        ('%time pass\ntext = """{0}"""', True),
        ("%%geometry_shader --no-show{0}", True),
        ("a, b = {0!r}, {0!r}", False),
        ("# {0!r}", False),
        ("%time text = {0!r}", False),
        ("text = f{0!r}", False),
        ("text = b{0!r}", False),
        ("text = {0!r}.replace('0.9', '0.5')[:1]; 'unclosed", True),
        ("%%geometry_shader --no-show{0}// more", False),
    ],
)
def test_a_text_has_a_place_only_as_a_whole_magic_or_as_one_plain_literal(shell, source, is_found):
    text = f"\n{SHRINK}"
    run(shell, source.format(text))
    assert (find_place(text) is not None) == is_found


def test_a_rerun_keeps_an_edit_until_the_code_gives_other_text(shell):
    cell, edited = CELL.replace("--size", "--editor --size"), SHRINK.replace("0.9;", "0.3;")
    run(shell, cell, "one")
    open_viewers()[0].editor.edit(geometry=edited)
    for source, scale in ((cell, 0.3), (cell, 0.3), (cell.replace("0.9;", "0.6;"), 0.6)):
        run(shell, source, "one")
        assert open_viewers()[0].controls["scale"].value == scale


def test_a_rerun_before_the_next_frame_survives_a_uniform_that_has_gone(shell):
    run(
        shell, CELL.replace("void main", "uniform float more;\nvoid main").replace(", scale)", ", scale + more)"), "one"
    )
    (old,), effect = open_viewers(), shell.user_ns["shrunk"]
    with old._figure.hold():
        effect.program = gsnb.Program(SHRINK)
        effect.uniforms["scale"] = 0.5
        run(shell, CELL, "one")
    assert old.closed and open_viewers()[0].controls["scale"].value == 0.5


def test_without_cell_ids_an_unchanged_cell_keeps_an_edit(shell):
    source = "viewer = gsnb.show(effect_of(), size=(96, 72), editor=True)"
    run(shell, source)
    shell.user_ns["viewer"].editor.edit(geometry=PULSE)
    run(shell, source)
    assert [viewer.editor.sources for viewer in open_viewers()] == [{"geometry": PULSE}]


def test_a_changed_size_play_or_camera_in_the_code_wins_over_the_users(shell):
    source = "viewer = gsnb.show(effect_of(PULSE), size=({}, 72), play={}, camera=camera({}))"
    shell.user_ns["PULSE"] = PULSE
    run(shell, "import pygfx\ndef camera(z): made = pygfx.PerspectiveCamera(); made.local.z = z; return made")
    run(shell, source.format(96, False, 5), "one")
    old = shell.user_ns["viewer"]
    FrontEnd(old).event("resize", width=50, height=40, ratio=1)
    old.toolbar.play.value, old.camera.local.x = True, 1
    for arguments, wanted in (((96, False, 5), ((50, 40), True, 1)), ((80, True, 6), ((80, 72), True, 0))):
        run(shell, source.format(*arguments), "one")
        new = shell.user_ns["viewer"]
        assert (new.size, new.toolbar.play.value, new.camera.local.x) == wanted


FIGURE = "effect = effect_of(); viewer = gsnb.show(effect, size=(96, 72))\n"
HALVE = "effect.uniforms['scale'] *= 0.5; viewer.camera.local.x += 1; effect.time += 1\n"


def state(shell):
    viewer, effect = shell.user_ns["viewer"], shell.user_ns["effect"]
    return viewer.controls["scale"].value, viewer.camera.local.x, effect.wireframe, effect.time


@pytest.mark.parametrize(
    ("own", "later"),
    [
        (HALVE + "viewer.toolbar.wireframe.value = True", "pass"),
        ("viewer.controls['scale'].value /= 2", "pass"),
        ("", HALVE),
        (f"def step(): {HALVE}viewer.on_draw(step)", "viewer.request_draw()"),
    ],
    ids=["own cell", "through a widget", "later cell", "each frame"],
)
def test_with_no_move_each_run_gives_what_the_first_did(shell, own, later):
    states = []
    for _ in range(3):
        run(shell, FIGURE + own, "one")
        states.append(state(shell))
        run(shell, later, "two")
        shell.user_ns["viewer"].request_draw()
    assert states == states[:1] * 3
    run(shell, FIGURE, "one")
    assert state(shell)[0] == 0.9


def test_a_task_or_a_thread_that_a_cell_starts_is_no_person(shell):
    run(shell, f"{FIGURE}import contextvars, threading\ncontext = contextvars.copy_context()\ndef step(): {HALVE}", "1")
    first, names = state(shell), shell.user_ns
    with names["viewer"]._figure.hold():
        names["context"].run(lambda: (names["step"](), names["viewer"].request_draw()))
    run(shell, FIGURE, "1")
    assert state(shell) == first
    with names["viewer"]._figure.hold():
        thread = names["threading"].Thread(target=lambda: names["effect"].uniforms.update(scale=0.1))
        thread.start()
        thread.join()
    run(shell, FIGURE, "1")
    assert state(shell) == first


def test_a_move_outlives_reruns_of_a_cell_that_sets_values_and_reset_returns_to_those(shell):
    source = FIGURE + HALVE + "twin = gsnb.show(effect, size=(8, 8)); picture = viewer.snapshot()"
    run(shell, source, "one")
    given, old = state(shell), shell.user_ns["viewer"]
    old.controls["scale"].value = 0.8
    FrontEnd(old).drag(25, 10)
    moved, picture = state(shell), old.snapshot()
    run(shell, "for value in (0.1, 0.8): effect.uniforms['scale'] = value", "two")
    for _ in range(2):
        run(shell, source, "one")
        assert state(shell) == moved and np.array_equal(shell.user_ns["picture"], picture)
    shell.user_ns["twin"].reset()
    assert state(shell)[0] == 0.45
    shell.user_ns["viewer"].reset()
    assert state(shell) == given


def test_a_new_line_after_show_wins_over_a_move(shell):
    run(shell, FIGURE + HALVE, "other")
    given = state(shell)
    run(shell, FIGURE, "one")
    shell.user_ns["viewer"].controls["scale"].value = 0.8
    FrontEnd(shell.user_ns["viewer"]).drag(25, 10)
    run(shell, FIGURE + HALVE, "one")
    assert state(shell) == given


@pytest.mark.parametrize("name", ["<module>", "<cell line: 1>"])
def test_an_error_names_the_cell_whatever_ipython_calls_its_frame(name):
    with pytest.raises(gsnb.DataError) as caught:
        exec(compile("gsnb.show(size=0)", "cell", "exec").replace(co_name=name), {"__name__": "__main__", "gsnb": gsnb})
    assert describe(caught.value).startswith("In this cell, line 1:\nDataError")


def test_an_edit_follows_its_figure_when_the_cell_gains_or_loses_an_earlier_one(shell):
    twins = "a, b = (gsnb.show(effect_of(), size=(96, 72), editor=True) for _ in 'ab')"
    run(shell, twins, "one")
    shell.user_ns["b"].editor.edit(geometry=PULSE)
    for source in (f"gsnb.show(size=(8, 8))\n{twins}", twins):
        run(shell, source, "one")
        assert [shell.user_ns[name].editor.sources["geometry"] for name in "ab"] == [SHRINK, PULSE]


@pytest.mark.parametrize("effect", ["effect_of()", "lasting"])
def test_a_callbacks_next_editor_goes_on_with_the_edit_and_no_other_does(shell, effect):
    run(shell, "lasting = effect_of()")
    run(shell, f"def make(): return gsnb.show({effect}, size=(16, 16), editor=True)\nfirst = make()", "a")
    run(shell, "def other(): return gsnb.show(effect_of(), size=(16, 16), editor=True)\nother();", "b")
    viewer = shell.user_ns["first"]
    for ending in ("// one", "// two"):
        viewer.editor.edit(geometry=SHRINK + ending)
        viewer.close()
        viewer = shell.user_ns["make"]()
        assert viewer.effects[0].program.sources["geometry"] == viewer.editor.sources["geometry"] == SHRINK + ending
        assert viewer.editor.remember().drafts["geometry"].original == SHRINK
        assert shell.user_ns["other"]().editor.sources["geometry"] == SHRINK


def test_figures_of_one_shader_under_two_keys_keep_their_own_edits(shell):
    run(shell, "def make(key): return gsnb.show(effect_of(), size=(16, 16), editor=True, key=key)\nmake(1), make(2)")
    for key in (1, 2):
        shell.user_ns["make"](key).editor.edit(geometry=f"{SHRINK}// {key}")
    assert [shell.user_ns["make"](key).editor.sources["geometry"][-1] for key in (1, 2)] == ["1", "2"]


def test_a_replaced_figure_leaves_its_box(shell):
    box = ipywidgets.HBox([label := ipywidgets.Label()])
    for _ in range(3):
        box.children += (last := gsnb.show(size=(8, 8), key="k"),)
        assert box.children == (label, last)
    last.close()
    assert box.children == (label,)
    assert ipywidgets.HBox([last]).get_state()["children"] == [f"IPY_MODEL_{placeholder().model_id}"]


def test_a_closed_figure_keeps_its_place_while_code_runs_and_then_takes_its_title_along(shell):
    async def close():
        tabs = ipywidgets.Tab([viewer := gsnb.show(size=(8, 8)), label := ipywidgets.Label()], titles=["a", "b"])
        viewer.close()
        assert tabs.children[1] is label
        await asyncio.sleep(0)
        assert (tabs.children, tabs.titles) == ((label,), ("b",))

    asyncio.run(close())


class Card(ipywidgets.DOMWidget):
    slots = traitlets.Dict().tag(sync=True, **ipywidgets.widget_serialization)


@pytest.mark.parametrize("draw", ["kernel", "browser"])
def test_no_widget_that_held_a_part_of_a_closed_figure_keeps_a_page_from_loading(show, draw):
    async def close():
        viewer, own = show(effect_of(), draw=draw), ipywidgets.FloatSlider()
        control = viewer.controls["scale"]
        links = [
            ipywidgets.jslink((own, "value"), (control, "value")),
            ipywidgets.jsdlink((viewer.toolbar.play, "value"), (own, "disabled")),
        ]
        box = ipywidgets.HBox([control, viewer.canvas, viewer.toolbar, own])
        card = Card(slots={"top": [viewer.status]})
        twin = ipywidgets.FloatSlider(layout=control.layout, style=control.style)
        viewer.close()
        assert box.children[3] is own and not any(link.comm for link in links)
        states = ipywidgets.Widget.get_manager_state()["state"]
        assert twin.layout.model_id in states and twin.style.model_id in states
        assert card.get_state()["slots"] == {"top": [f"IPY_MODEL_{placeholder().model_id}"]}
        await asyncio.sleep(0)
        assert box.children == (own,)

    asyncio.run(close())
