"""Forcing a draw through a visibility buffer, or around it, whatever that would cost."""

import contextlib
import math

import pytest

from gsnb.runtime.device import WIDE_ATOMICS, get_device, is_cpu_adapter
from gsnb.runtime.draw import deferred, visibility


def skip_without_kernels():
    if not (is_cpu_adapter() and WIDE_ATOMICS in get_device().features):
        pytest.skip("this device always rasterises for itself")


@contextlib.contextmanager
def deferring(always=None):
    """Gives a list that gains, for each search, whether it went through. None leaves the choice to gsnb."""
    searches, find = [], visibility.find_visible

    def noted(*job):
        searches.append(bool(found := find(*job)))
        return found

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(visibility, "find_visible", noted)
        if always is not None:
            patch.setattr(deferred, "USUAL_GAINS", dict.fromkeys(deferred.USUAL_GAINS, math.inf if always else 0))
        if always:
            patch.setattr(deferred, "FEWEST", {})
            patch.setattr(visibility, "_COPYING_COST", -1e20)
            patch.setattr(visibility, "_BEARABLE_LOSS", 1e20)
        yield searches
