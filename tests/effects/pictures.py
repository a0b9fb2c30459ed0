"""`make pictures`: draws each example, or the named ones, into docs/images."""

import sys
from pathlib import Path

from PIL import Image

import gsnb
from gsnb.effects.examples import EXAMPLES

FOLDER = Path(__file__).parents[2] / "docs" / "images"


def main(names):
    FOLDER.mkdir(exist_ok=True)
    for name in names or EXAMPLES:
        example = EXAMPLES[name]
        built = example.build()
        example.effect_in(built).time = 1.0
        viewer = gsnb.show(built, size=(640, 420), play=False, **example.view)
        Image.fromarray(viewer.snapshot()[..., :3]).save(FOLDER / f"{name}.jpg", quality=86, optimize=True)
        viewer.close()


if __name__ == "__main__":
    main(sys.argv[1:])
