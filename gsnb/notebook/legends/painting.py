"""Painting marks on the kernel's pictures. `web/player/marks.js` does the same in a browser."""

from __future__ import annotations

import math

import numpy as np
import PIL.Image
from PIL import ImageDraw

from gsnb.notebook.legends.lettering import text_mask
from gsnb.notebook.picture.arrays import Image
from gsnb.web.marks import Box, Label, Marks


def with_lines(backdrop: Image, marks: Marks) -> Image:
    """The backdrop has premultiplied alpha. The scene is drawn over the result, and so hides the grid behind it."""
    picture = PIL.Image.fromarray(backdrop)
    density = picture.width / marks.size[0]
    finer = 3 if marks.line_width * density < 2 else 2
    mask = PIL.Image.new("L", (picture.width * finer, picture.height * finer))
    pen, width = ImageDraw.Draw(mask), max(round(marks.line_width * density * finer), 1)
    for *ends, opacity in sorted(marks.lines, key=lambda line: line.opacity):
        pen.line([round(each * density * finer - 0.5) for each in ends], round(255 * opacity), width)
    picture = picture.copy()
    picture.paste((*marks.ink, 255), mask=mask.reduce(finer))
    return np.asarray(picture)


def with_labels(image: Image, marks: Marks, width: int) -> Image:
    """A copy that is `width` pixels wide, with the patches and the labels over it."""
    density = width / marks.size[0]
    picture = PIL.Image.fromarray(image)
    picture = picture.resize((width, round(picture.height * width / picture.width)), PIL.Image.Resampling.BICUBIC)
    for box, colors in marks.patches:
        left, top, right, bottom = (math.floor(each * density + 0.5) for each in box)
        size = max(right - left, 1), max(bottom - top, 1)
        column = PIL.Image.fromarray(np.array(colors, np.uint8)[:, None])
        picture.paste(column.resize(size, PIL.Image.Resampling.BILINEAR), (left, top))
    labels = legible(marks)
    for color, spread, opacity in ((marks.halo, marks.font_size / 8, 0.6), (marks.ink, 0, 1)):
        for label in labels:
            degrees = round(2 * math.degrees(math.atan2(label.sin, label.cos))) / 2
            mask = text_mask(label.text, marks.font_size * density, degrees, spread * density)
            letters = PIL.Image.new("RGBA", mask.size, color)
            letters.putalpha(PIL.Image.fromarray((np.asarray(mask) * opacity).astype(np.uint8)))
            corner = round(label.x * density - mask.width / 2), round(label.y * density - mask.height / 2)
            picture.alpha_composite(letters, corner)
    return np.asarray(picture)


def legible(marks: Marks) -> list[Label]:
    """The labels that are wholly in the picture, and lie on nothing of another group that comes before them."""
    taken, kept = [(patch.box, 0) for patch in marks.patches], []
    for label in marks.labels:
        left, top, right, bottom = box = label.box
        is_inside = left >= 0 and top >= 0 and right <= marks.size[0] and bottom <= marks.size[1]
        if is_inside and not any(group != label.group and _overlap(box, other) for other, group in taken):
            taken.append((box, label.group))
            kept.append(label)
    return kept


def _overlap(first: Box, second: Box) -> bool:
    return all(first[side] < second[side + 2] and second[side] < first[side + 2] for side in (0, 1))
