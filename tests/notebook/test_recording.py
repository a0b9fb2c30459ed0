import imageio_ffmpeg
import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest

import gsnb
from tests.notebook.samples import PULSE, RUNAWAY, covered, effect_of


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
    ],
)
def test_bad_arguments(show, tmp_path, name, options, message):
    with pytest.raises(gsnb.DataError, match=message):
        show(effect_of()).record(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
