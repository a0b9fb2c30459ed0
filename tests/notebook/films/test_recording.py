import io

import imageio_ffmpeg
import numpy as np
import PIL.Image
import PIL.ImageSequence
import pygfx
import pytest

import gsnb
from gsnb.notebook.picture import stage
from tests.notebook.samples import DRIFT, PULSE, RUNAWAY, FrontEnd, covered, effect_of


def gif_frames(path):
    with PIL.Image.open(path) as film:
        return [np.array(frame.convert("RGB")) for frame in PIL.ImageSequence.Iterator(film)]


def test_a_png_holds_the_snapshot(show, tmp_path):
    viewer = show(effect_of())
    viewer.save(tmp_path / "a picture.PNG")
    assert np.array_equal(PIL.Image.open(tmp_path / "a picture.PNG"), viewer.snapshot()[..., :3])


@pytest.mark.parametrize(("over", "ends"), [("scale", {"start": 0.9, "stop": 0.3}), (None, {"stop": 1.6})])
def test_a_gif_over_a_uniform_or_time(show, tmp_path, over, ends):
    viewer = show(effect_of(PULSE), background="#000")
    before = viewer.snapshot()
    viewer.record(tmp_path / "a.gif", over, **ends, seconds=1, fps=4)
    areas = [covered(frame).sum() for frame in gif_frames(tmp_path / "a.gif")]
    assert len(areas) == 4 and (np.diff(areas) < 0).all()
    assert np.array_equal(viewer.snapshot(), before)


@pytest.mark.parametrize(("seconds", "fps"), [(1, 30), (0.5, 24), (1, 7), (0.2, 45), (0.1, 10)])
def test_a_gif_lasts_as_long_as_asked(show, tmp_path, seconds, fps):
    show(gsnb.shapes.cube(), size=(24, 24)).record(tmp_path / "a.gif", seconds=seconds, fps=fps, antialias=False)
    with PIL.Image.open(tmp_path / "a.gif") as film:
        assert sum(frame.info["duration"] for frame in PIL.ImageSequence.Iterator(film)) == 1000 * seconds


@pytest.mark.parametrize(("over", "start"), [("time", None), ("time", 0), ("orbit", None), ("scale", None)])
def test_feedback_goes_on_as_if_nothing_had_been_recorded(show, tmp_path, over, start):
    recorded, other = (show(effect_of(DRIFT, feedback=True), play=False) for _ in range(2))
    for time in (1, 2, 3):
        if time == 3:
            recorded.record(tmp_path / "a.gif", over, start=start, seconds=1, fps=3, antialias=False)
            assert np.array_equal(recorded.snapshot(), other.snapshot())
        for viewer in (recorded, other):
            viewer.effects[0].time = time
            viewer.request_draw()
    assert np.array_equal(recorded.effects[0].output.positions, other.effects[0].output.positions)


@pytest.mark.parametrize("density", [1.25, 2])
def test_a_dense_screen_changes_no_picture_or_film(show, tmp_path, monkeypatch, density):
    monkeypatch.setattr(stage, "is_cpu_adapter", lambda: False)
    viewer = show(effect_of())
    before, front = viewer.snapshot(), FrontEnd(viewer)
    front.event("resize", width=96, height=72, ratio=density)
    assert np.array_equal(viewer.snapshot(), before)
    viewer.record(tmp_path / "a.mp4", seconds=0.2, fps=10, antialias=False)
    assert next(imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4")))["size"] == (96, 72)
    assert PIL.Image.open(io.BytesIO(front.frames[-1])).size == (96 * density, 72 * density)


def test_a_clear_background_stays_clear_where_the_format_can_hold_that(show, tmp_path):
    box = pygfx.Mesh(pygfx.box_geometry(), pygfx.MeshBasicMaterial(color="#f80"))
    viewer = show(box, background=(0, 0, 0, 0))
    image, alpha = viewer.snapshot(), viewer.snapshot()[..., 3]
    assert set(np.unique(alpha)) == set(np.rint(np.linspace(0, 255, 8)))
    # Edges fade out, and do not darken.
    assert np.abs(image[alpha > 0][:, :3] - np.array([255, 136, 0])).max() <= 1
    for name in ("a.png", "a.webp", "a.jpg"):
        viewer.save(tmp_path / name)
    assert np.array_equal(PIL.Image.open(tmp_path / "a.png"), image)
    assert np.array_equal(np.array(PIL.Image.open(tmp_path / "a.webp"))[..., 3], alpha)
    for picture in (tmp_path / "a.jpg", io.BytesIO(FrontEnd(viewer).frames[-1])):
        assert PIL.Image.open(picture).getpixel((0, 0)) == (255, 255, 255)


def test_a_gif_with_a_clear_background_leaves_no_trail(show, tmp_path):
    viewer = show(effect_of(), background=(0, 0, 0, 0))
    viewer.record(tmp_path / "a.gif", "scale", start=0.9, stop=0.3, seconds=1, fps=2)
    viewer.controls["scale"].value = 0.3
    with PIL.Image.open(tmp_path / "a.gif") as film:
        film.seek(1)
        assert np.array_equal(np.array(film.convert("RGBA"))[..., 3] > 0, viewer.snapshot()[..., 3] > 127)


def test_an_mp4_of_an_orbit(show, tmp_path):
    viewer = show(gsnb.shapes.cube(), size=(97, 73))
    before = viewer.snapshot()
    viewer.record(tmp_path / "a.mp4", seconds=0.5, fps=10, antialias=False)
    about, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    first, second = (np.frombuffer(frame, np.uint8).reshape(72, 96, 3).astype(int) for frame in frames[:2])
    assert (about["size"], about["fps"], len(frames)) == ((96, 72), 10, 5)
    assert np.abs(first - before[:72, :96, :3]).mean() < 3 < np.abs(first - second).mean()
    assert np.array_equal(viewer.snapshot(), before)


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_a_failed_recording_leaves_the_file_and_the_figure_whole(show, tmp_path, name):
    viewer = show(effect_of(RUNAWAY))
    (tmp_path / name).write_text("precious")
    with pytest.raises(gsnb.ShaderError):
        viewer.record(tmp_path / name, "scale", stop=2, seconds=1, fps=3)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
    assert viewer.controls["scale"].value == 0.9 and viewer.error is None


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.avi", {}, "path must end in one of .gif, .mp4"),
        ("no/folder.gif", {}, "folder"),
        ("a.gif", {"over": "scal"}, "Did you mean 'scale'"),
        ("a.gif", {"over": "time"}, "reads the time"),
        ("a.gif", {"fps": 0}, "fps must be"),
        ("a.gif", {"fps": 60}, "at most fps=50"),
        ("a.mp4", {"seconds": 1e9}, "more than"),
        ("a.gif", {"start": "low"}, "start and stop"),
        ("a.gif", {"over": []}, "over must be"),
        ("a.gif", {"over": {"scale": 1}}, "must be .start, stop."),
        ("a.gif", {"over": ["scale", "orbit"], "stop": 1}, "give each its ends"),
    ],
)
def test_bad_arguments(show, tmp_path, name, options, message):
    with pytest.raises(gsnb.DataError, match=message):
        show(effect_of()).record(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def png_frames(folder):
    return [np.array(PIL.Image.open(path)) for path in sorted(folder.iterdir())]


def test_several_things_at_once_and_a_function(show, tmp_path):
    viewer, seen = show(effect := effect_of(PULSE)), []
    before = viewer.snapshot()

    def note(seconds):
        seen.append((seconds, effect.time, round(effect.uniforms["scale"], 4), round(viewer.camera.world.x, 4)))

    viewer.record(
        tmp_path / "a.gif", {"scale": (0.8, 0.2), "time": (4, 8), "orbit": None, note: None}, seconds=1, fps=4
    )
    seconds, times, scales, places = zip(*seen, strict=True)
    assert (seconds, times, scales) == ((0, 0.25, 0.5, 0.75), (4, 5, 6, 7), (0.8, 0.6, 0.4, 0.2))
    assert len(set(places)) == 4 and np.array_equal(viewer.snapshot(), before)


@pytest.mark.parametrize(
    ("name", "first"), [("a.png", "a0000.png"), ("a_%02d_b.png", "a_00_b.png"), ("{:03d}.png", "000.png")]
)
def test_png_files_of_what_a_function_sets(show, tmp_path, name, first):
    viewer = show(effect := effect_of())
    before = viewer.snapshot()
    viewer.record(
        tmp_path / "new" / name, lambda s: effect.uniforms.update(scale=s), start=0.9, stop=0.3, seconds=1, fps=2
    )
    assert np.array_equal(viewer.snapshot(), before) and (tmp_path / "new" / first).exists()
    effect.uniforms["scale"] = 0.3
    assert np.array_equal(png_frames(tmp_path / "new"), [before[..., :3], viewer.snapshot()[..., :3]])


def test_png_files_are_replaced_all_or_none(show, tmp_path):
    viewer = show(effect_of())
    viewer.record(tmp_path / "a.png", seconds=1, fps=3, antialias=False)
    earlier = png_frames(tmp_path)
    with pytest.raises(ZeroDivisionError):
        viewer.record(tmp_path / "a.png", ["scale", lambda seconds: 1 / (seconds - 0.5)], seconds=1, fps=2)
    assert np.array_equal(png_frames(tmp_path), earlier)
    with pytest.warns(UserWarning, match="a0002.png is left from a longer film"):
        viewer.record(tmp_path / "a.png", seconds=1, fps=2, antialias=False)


def test_a_control_that_loops_goes_there_and_back(show, tmp_path):
    viewer, seen = show(effect := effect_of()), []
    over = {"scale": (0.2, 0.8), lambda _: seen.append(effect.uniforms["scale"]): None}
    viewer.record(tmp_path / "a.gif", over, seconds=1, fps=4, loop=True, antialias=False)
    np.testing.assert_allclose(seen, [0.2, 0.5, 0.8, 0.5], atol=1e-6)


@pytest.mark.parametrize(
    ("stop", "loop", "expected"),
    [(90, False, [0, 30, 60, 90]), (90, True, [0, 45, 90, 45]), (360, True, [0, 90, 180, 270])],
)
def test_an_orbit_reaches_its_end_unless_it_comes_round(show, tmp_path, stop, loop, expected):
    viewer, seen = show(effect_of(), view=(0, 0, 1)), []
    over = {"orbit": (0, stop), lambda _: seen.append(viewer.camera.world.forward[[0, 2]]): None}
    viewer.record(tmp_path / "a.gif", over, seconds=1, fps=4, loop=loop, antialias=False)
    np.testing.assert_allclose(np.array(seen) @ seen[0], np.cos(np.radians(expected)), atol=1e-4)


@pytest.mark.parametrize(("loop", "expected"), [(False, [0, 2, 4, 6]), (True, [0, 3, 6, 3])])
def test_a_function_reaches_its_stop(show, tmp_path, loop, expected):
    seen = []
    show(effect_of()).record(tmp_path / "a.gif", seen.append, stop=6, seconds=1, fps=4, loop=loop, antialias=False)
    np.testing.assert_allclose(seen, expected, atol=1e-9)


@pytest.mark.parametrize(
    "make",
    [
        lambda: gsnb.effects.grass(gsnb.shapes.plane(segments=2), 50),
        lambda: gsnb.effects.lightning((0, 1, 0), (0, 0, 0), flicker=3.3),
        lambda: gsnb.effects.particles(count=200),
    ],
)
def test_a_bundled_animation_comes_round(show, tmp_path, make):
    viewer, seen = show(effect := make(), play=False), []
    before = viewer.snapshot()
    # Time runs for two lengths of the loop, so the second half must repeat the first.
    over = {"time": (0.1, 2.7), lambda _: seen.append(np.sort(effect.output.positions, axis=0)): None}
    viewer.record(tmp_path / "a.gif", over, seconds=1.3, fps=4 / 1.3, loop=True, antialias=False)
    for first, again in zip(seen[:2], seen[2:], strict=True):
        np.testing.assert_allclose(first, again, atol=1e-4)
    assert seen[0].shape != seen[1].shape or np.abs(seen[0] - seen[1]).max() > 0.01
    assert "loopSeconds" not in viewer.controls and np.array_equal(viewer.snapshot(), before)


def test_a_film_over_time_starts_from_the_picture_on_show(show, tmp_path):
    still, early, late = effect_of(), effect_of(PULSE), effect_of(PULSE)
    early.local.x, late.local.x = -2, 2
    viewer = show(still, early, late)
    early.time, late.time = 0.6, 1.2
    viewer.record(tmp_path / "a.png", "time", seconds=1, fps=5)
    assert np.array_equal(PIL.Image.open(tmp_path / "a0000.png"), viewer.snapshot()[..., :3])
    early.time, late.time = 0.8, 1.4
    assert np.abs(PIL.Image.open(tmp_path / "a0001.png") - viewer.snapshot()[..., :3].astype(int)).mean() < 0.01
