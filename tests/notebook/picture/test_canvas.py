"""The private parts of jupyter_rfb that `Canvas` relies on. If one fails, a new version has moved it."""

import inspect

import pytest
from jupyter_rfb import RemoteFrameBuffer

from gsnb.notebook.picture.canvas import Canvas


@pytest.mark.parametrize("name", ["_frame_feedback", "_has_visible_views"])
def test_the_browser_still_reports_in_this_trait(name):
    assert RemoteFrameBuffer.class_traits()[name].metadata["sync"]
    assert name in str(RemoteFrameBuffer._esm)


def test_the_browser_still_takes_frames_as_they_are_sent():
    assert all(word in str(RemoteFrameBuffer._esm) for word in ("framebufferdata", "mimetype", "index", "timestamp"))


def test_events_and_the_log_area_are_still_set_up_by_these_names():
    assert "self._event_compatibility" in inspect.getsource(RemoteFrameBuffer)
    canvas = Canvas((8, 8))
    canvas.close()
    assert canvas._output_context.comm is None and str(RemoteFrameBuffer._css) in canvas._css
