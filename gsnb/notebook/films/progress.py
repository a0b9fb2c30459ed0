"""A progress bar that leaves nothing in a saved notebook."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from IPython.display import DisplayHandle
from tqdm import tqdm

from gsnb.notebook.reruns.cells import is_in_kernel, is_interactive

# stills.js leaves an output with this metadata out of the saved file.
_UNSAVED = {"gsnb": {"version": 1, "unsaved": True}}


class _OutputLine:
    """A file for tqdm that rewrites one output of the cell. A stream's text would stay, as would a widget's output."""

    def __init__(self) -> None:
        self._handle = DisplayHandle()
        self._handle.display({"text/plain": ""}, raw=True, metadata=_UNSAVED)

    def write(self, text: str) -> None:
        self._handle.update({"text/plain": text.strip()}, raw=True, metadata=_UNSAVED)


@contextlib.contextmanager
def counting_frames(count: int, title: str) -> Iterator[Iterable[int]]:
    """The numbers below `count`. tqdm wipes its line on the way out, also after an error."""
    if is_in_kernel() and not is_interactive():
        yield range(count)
        return
    place = {"file": _OutputLine(), "ascii": False, "ncols": 80} if is_in_kernel() else {}
    with tqdm(range(count), title, unit="frame", leave=False, **place) as numbers:
        yield numbers
