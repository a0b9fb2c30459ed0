"""Writing pictures and films of a figure."""

from __future__ import annotations

import contextlib
import itertools
import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import PIL.Image
from IPython.display import DisplayHandle
from tqdm import tqdm

from gsnb.errors import DataError
from gsnb.geometry.checks import positive
from gsnb.geometry.formats.gltf_writer import write_glb, write_gltf
from gsnb.notebook.films.sweeps import Director
from gsnb.notebook.picture.arrays import Image, is_opaque, on_white
from gsnb.notebook.picture.figure import Figure
from gsnb.notebook.picture.stills import tags
from gsnb.notebook.reruns.cells import is_in_kernel, is_interactive
from gsnb.paths import checked_path, replacing
from gsnb.scene.meshes import scene_meshes
from gsnb.web.page import page_html

_SCENE_WRITERS = {"glb": write_glb, "gltf": write_gltf}
_MOST_FRAMES = 100_000
# Pillow holds all of a GIF's frames until it has the last.
_MOST_GIF_PIXELS = 10**9
# A GIF counts time in hundredths of a second, and browsers slow down any frame shorter than two.
_FASTEST_GIF = 50


def save_figure(figure: Figure, path: str | Path, live_figure: Callable[[], str], scale: float) -> None:
    target, file_type = checked_path(path, ("png", "jpg", "jpeg", "webp", "html", *_SCENE_WRITERS))
    if scale != 1 and file_type in ("html", *_SCENE_WRITERS):
        raise DataError(f"scale is for pictures, but {target.name} has no pixels.")
    with replacing(target) as partial:
        if file_type in _SCENE_WRITERS:
            figure.snapshot(antialias=False, strict=True)  # so that every effect has seen the camera
            with partial.open("wb") as stream:
                stream.writelines(_SCENE_WRITERS[file_type](*scene_meshes(figure.stage.roots)))
            return
        if file_type == "html":
            partial.write_text(page_html(target.stem, live_figure()), "utf-8")
            return
        image = figure.snapshot(strict=True, scale=scale)
        keeps_alpha = not is_opaque(image) and file_type in ("png", "webp")
        PIL.Image.fromarray(image if keeps_alpha else on_white(image)[..., :3]).save(partial, quality=95)


def _with_palette(frame: Image) -> PIL.Image.Image:
    """A GIF's pixel is clear or it is not. The last of its 256 colours stands for clear."""
    if is_opaque(frame):
        return PIL.Image.fromarray(frame[..., :3]).quantize()
    image = PIL.Image.fromarray(frame[..., :3]).quantize(255)
    image.putpalette(bytes(image.getpalette() or ()).ljust(3 * 256, b"\0"))
    image.paste(255, mask=PIL.Image.fromarray(frame[..., 3] < 128))
    image.info["transparency"] = 255
    return image


def _write_gif(frames: Iterator[Image], path: Path, fps: float) -> None:
    images = list(map(_with_palette, frames))
    # Each frame starts at the hundredth of a second nearest its true time, so that rounding does not add up.
    starts = [10 * round(100 * number / fps) for number in range(len(images) + 1)]
    durations = [end - start for start, end in itertools.pairwise(starts)]
    # Unless it is wiped, the last frame shows through clear pixels.
    disposal = 2 if any("transparency" in image.info for image in images) else 0
    images[0].save(path, save_all=True, append_images=images[1:], duration=durations, loop=0, disposal=disposal)


def _write_mp4(frames: Iterator[Image], path: Path, fps: float, size: tuple[int, int]) -> None:
    # Players need even sides. Cropping a pixel keeps the rest sharp, where ffmpeg would scale the whole picture.
    width, height = (max(side // 2 * 2, 1) for side in size)
    writer = imageio_ffmpeg.write_frames(
        str(path.absolute()), (width, height), pix_fmt_in="rgba", fps=float(fps), quality=7, macro_block_size=2
    )
    with contextlib.closing(writer):
        writer.send(None)
        for frame in frames:
            writer.send(on_white(frame)[:height, :width].tobytes())


def _write_pngs(frames: Iterator[Image], pattern: Path, count: int) -> None:
    """No file is replaced until all are written."""
    try:
        pattern.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"path: the folder {pattern.parent} cannot be made: {error.strerror or error}.") from None
    with contextlib.ExitStack() as drafts:
        for number, frame in enumerate(frames):
            draft = drafts.enter_context(replacing(_numbered(pattern, number, count)))
            PIL.Image.fromarray(frame[..., :3] if is_opaque(frame) else frame).save(draft)
    if (after := _numbered(pattern, count, count)).exists():
        warnings.warn(f"{after.name} is left from a longer film, and may be taken for part of this one.", stacklevel=4)


def _numbered(pattern: Path, number: int, count: int) -> Path:
    """The number goes in place of `%03d` or `{:03d}` in the name, or else at its end."""
    if place := re.search(r"%(\d{0,2})d|\{(?::(\d{0,2})d?)?\}", pattern.stem):
        before, after, digits = (
            pattern.stem[: place.start()],
            pattern.stem[place.end() :],
            int(place[1] or place[2] or 0),
        )
    else:
        before, after, digits = pattern.stem, "", max(len(str(count - 1)), 4)
    return pattern.with_stem(f"{before}{number:0{digits}d}{after}")


def frame_count(seconds: float, fps: float) -> int:
    if positive(seconds, "seconds") * positive(fps, "fps") > _MOST_FRAMES:
        raise DataError(f"seconds={seconds} at fps={fps} is more than {_MOST_FRAMES:,} frames")
    return max(round(seconds * fps), 1)


def record(
    figure: Figure,
    path: str | Path,
    director: Director,
    frames: list[Callable[[], None]],
    fps: float,
    *,
    antialias: bool,
) -> None:
    """Writes a picture after each of `frames` has set it up, and leaves the figure as it was."""
    target, file_type = checked_path(path, ("gif", "mp4", "png"))
    most = _MOST_GIF_PIXELS // math.prod(figure.size)
    if file_type == "gif" and (fps > _FASTEST_GIF or len(frames) > most):
        raise DataError(f"a GIF of this size takes at most fps={_FASTEST_GIF} and {most:,} frames; record an .mp4")

    def picture(set_up: Callable[[], None]) -> Image:
        set_up()
        return figure.snapshot(antialias=antialias, strict=True)

    with figure.at_exact_size(), contextlib.ExitStack() as stack:
        stack.callback(figure.request_draw)
        stack.enter_context(director.filming())
        pictures = map(picture, stack.enter_context(_with_progress(frames, target.name)))
        if file_type == "png":
            _write_pngs(pictures, target, len(frames))
        elif file_type == "gif":
            _write_gif(pictures, stack.enter_context(replacing(target)), fps)
        else:
            _write_mp4(pictures, stack.enter_context(replacing(target)), fps, figure.size)


class _OutputLine:
    """A file for tqdm that rewrites one output of the cell. A stream's text would stay, as would a widget's output."""

    def __init__(self) -> None:
        self._handle = DisplayHandle()
        self._handle.display({"text/plain": ""}, raw=True, metadata=tags(unsaved=True))

    def write(self, text: str) -> None:
        self._handle.update({"text/plain": text.strip()}, raw=True, metadata=tags(unsaved=True))


def _with_progress(frames: list[Any], title: str) -> contextlib.AbstractContextManager[Iterable[Any]]:
    """Gives the frames back, with a bar that leaves nothing in a saved notebook: tqdm wipes it, also after an error."""
    if is_in_kernel() and not is_interactive():
        return contextlib.nullcontext(frames)
    place = {"file": _OutputLine(), "ascii": False, "ncols": 80} if is_in_kernel() else {}
    return contextlib.closing(tqdm(frames, title, unit="frame", leave=False, **place))
