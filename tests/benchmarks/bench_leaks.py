"""Memory and object counts over a long day's work in a notebook. It fails if they grow."""

import gc
import os
import sys
import tempfile

import ipywidgets
import psutil
import wgpu
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from tests.notebook.samples import SHRINK, FrontEnd
from tests.notebook.test_magic import open_viewers

CELL = f"%%geometry_shader shrunk --size 160, 120\n{SHRINK}"
# The allocator and the driver keep some of what is freed.
SLACK_MIB = 16


def measure():
    gc.collect()
    objects = wgpu.diagnostics.object_counts.get_dict()["total"]["count"]
    return psutil.Process().memory_info().rss >> 20, objects, len(ipywidgets.widgets.widget._instances)


def is_flat(label, step, count):
    """Bounded caches first fill up, over a fifth as many steps."""
    for number in range(count // 5):
        step(count + number)
    before = measure()
    for number in range(count):
        step(number)
    after = measure()
    changes = (
        f"{a} -> {b} {unit}" for a, b, unit in zip(before, after, ("MiB", "wgpu objects", "widgets"), strict=True)
    )
    print(f"{count:,} {label}: {', '.join(changes)}", flush=True)
    return after[0] <= before[0] + SLACK_MIB and after[1] <= before[1] and after[2] <= before[2]


def main():
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.run_line_magic("load_ext", "gsnb")

    def run(cell_id, source):
        with capture_output():
            shell.run_cell(source, cell_id=cell_id).raise_error()

    def slide(number):
        viewer.controls["scale"].value = number * 0.618 % 1
        browser.frames[-1] = None

    flat = is_flat("edits of a cell", lambda number: run("one", CELL.replace("3.0", f"3.{number:04}")), 200)
    (viewer,) = open_viewers()
    browser = FrontEnd(viewer)
    flat &= is_flat("slider moves", slide, 5000)
    print(f"{len(browser.frames):,} frames were sent")
    before = measure()
    for number in range(20):
        run(f"figure {number}", CELL.replace("160, 120", "640, 480"))
    print(f"20 figures: {(measure()[0] - before[0]) / 20:.1f} MiB each")
    return not flat


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["IPYTHONDIR"]:
        sys.exit(main())
