"""A live figure on an event loop, with a stand-in for the browser."""

import asyncio
import functools
import threading

import numpy as np
import pytest
import simplejpeg

import gsnb
from gsnb.notebook.picture import figure, pacing
from gsnb.notebook.picture.canvas import encode
from gsnb.notebook.picture.sharpening import OFFSETS, smooth_edges
from tests.notebook.samples import PULSE, RUNAWAY, FrontEnd, effect_of, send


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(pacing, "QUIET", 0)
    monkeypatch.setattr(pacing, "REST", 0)
    monkeypatch.setattr(figure, "_LONGEST_SLICE", 1000)


def on_a_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


async def turns(count=60):
    for _ in range(count):
        await asyncio.sleep(0)


def watch_draws(viewer, monkeypatch):
    """The offsets of all later draws."""
    stage, offsets = viewer._figure.stage, []
    draw = stage.draw
    monkeypatch.setattr(stage, "draw", lambda offset=None: offsets.append(offset) or draw(offset or (0, 0)))
    return offsets


def error_of(jpeg, image):
    return np.abs(simplejpeg.decode_jpeg(jpeg).astype(int) - image[..., :3]).mean()


@on_a_loop
async def test_a_figure_sharpens_and_then_leaves_nothing_running(show):
    viewer = show(effect_of())
    front = FrontEnd(viewer)
    await turns()
    assert len(front.frames) == 2
    assert not [timer for timer in asyncio.get_running_loop()._scheduled if not timer.cancelled()]
    assert error_of(front.frames[1], viewer.snapshot()) < error_of(front.frames[0], viewer.snapshot()) / 2


@on_a_loop
async def test_a_drag_queues_no_stale_frames_and_neither_sharpens_nor_diagnoses(show, monkeypatch):
    viewer = show(effect_of())
    front = FrontEnd(viewer)
    await turns()
    front.event("hold", held=True)
    front.confirming, draws = False, watch_draws(viewer, monkeypatch)
    monkeypatch.setattr(figure, "diagnose", lambda *_: draws.append("diagnosis"))
    for value in (0.8, 0.7, 0.6, 0.5, 0.3):
        send(viewer.controls["scale"], value=value)
        await turns()
    assert draws == [None]
    front.confirm()
    await turns()
    assert draws == [None, None]
    assert front.frames[-1] == encode(viewer.snapshot(antialias=False), figure._QUICK_QUALITY)


@on_a_loop
async def test_a_local_browser_confirms_no_answer_to_a_control_until_a_status_line_is_due(show, monkeypatch):
    viewer = show(effect_of())
    front = FrontEnd(viewer, local=True)
    await turns()
    front.event("hold", held=True)
    front.confirming, draws = False, watch_draws(viewer, monkeypatch)
    for interval, value, drawn in ((1e9, 0.8, 1), (1e9, 0.7, 2), (0, 0.6, 3), (0, 0.5, 3), (1e9, 0.4, 3)):
        monkeypatch.setattr(pacing, "_CAPTION_INTERVAL", interval)
        send(viewer.controls["scale"], value=value)
        await turns()
        assert len(draws) == drawn
    front.confirm()
    await turns()
    assert front.frames[-1] == encode(viewer.snapshot(antialias=False), figure._QUICK_QUALITY)


@on_a_loop
async def test_a_local_browser_confirms_each_frame_of_a_camera_drag(show, monkeypatch):
    monkeypatch.setattr(pacing, "_CAPTION_INTERVAL", 1e9)
    viewer = show(effect_of())
    front = FrontEnd(viewer, local=True)
    front.event("hold", held=True)
    send(viewer.controls["scale"], value=0.8)
    await turns()
    front.confirming, draws = False, watch_draws(viewer, monkeypatch)
    for _ in range(3):
        front.drag(20, 5)
        await turns()
    assert len(draws) == 1


@on_a_loop
async def test_the_status_line_catches_up_while_a_slider_is_held_still(show, monkeypatch):
    monkeypatch.setattr(pacing, "_CAPTION_INTERVAL", 1e9)
    viewer = show(gsnb.effects.displace(gsnb.shapes.icosphere(subdivisions=0), 2))
    front = FrontEnd(viewer, local=True)
    await turns()
    front.event("hold", held=True)
    send(viewer.controls["level"], value=5)
    await turns()
    assert "500 triangles" in viewer.status.value


@on_a_loop
async def test_input_cuts_sharpening_short(show, monkeypatch):
    viewer = show(effect_of())
    FrontEnd(viewer)
    draws = watch_draws(viewer, monkeypatch)
    while not any(draws):
        await asyncio.sleep(0)
    draws.clear()
    send(viewer.controls["scale"], value=0.5)
    await turns()
    assert draws == [None, *OFFSETS[1:]]


@on_a_loop
async def test_a_slow_figure_is_smoothed_without_more_samples(show, monkeypatch):
    monkeypatch.setattr(figure, "_LONGEST_SLICE", 0)
    viewer = show(effect_of())
    front, draws = FrontEnd(viewer), watch_draws(viewer, monkeypatch)
    await turns()
    assert not any(draws) and len(front.frames) == 2
    plain, sharp = viewer.snapshot(antialias=False), viewer.snapshot().astype(int)
    assert np.square(smooth_edges(plain) - sharp).sum() < 0.9 * np.square(plain - sharp).sum()


@on_a_loop
async def test_a_reloaded_page_gets_a_frame_though_the_last_was_lost(show):
    front = FrontEnd(show(effect_of()))
    front.confirming = False
    await turns()
    count = len(front.frames)
    front.event("attach")
    await turns()
    assert len(front.frames) == count + 1


@on_a_loop
async def test_time_runs_only_while_playing_and_in_sight(show, monkeypatch):
    monkeypatch.setattr(pacing, "FRAME_INTERVAL", 0)
    effect = effect_of(PULSE)
    viewer = show(effect)
    front = FrontEnd(viewer)

    async def moves():
        await turns(6)
        before = effect.time
        await turns(12)
        return effect.time > before

    assert viewer.toolbar.play.value and await moves()
    send(front.canvas, _has_visible_views=False)
    assert not await moves()
    send(front.canvas, _has_visible_views=True)
    assert await moves()
    send(viewer.toolbar.play, value=False)
    assert not await moves()


@on_a_loop
async def test_a_failed_draw_shows_its_error_until_the_next_good_one(show):
    viewer = show(effect_of(RUNAWAY))
    FrontEnd(viewer)
    await turns()
    send(viewer.controls["scale"], value=2)
    await turns()
    assert "line 6" in viewer._figure.messages.value and "Traceback" not in viewer._figure.messages.value
    send(viewer.controls["scale"], value=0.5)
    await turns()
    assert viewer._figure.messages.value == ""


@on_a_loop
async def test_resizing(show):
    front = FrontEnd(show(effect_of()))
    front.event("resize", width=120, height=50, ratio=1)
    await turns()
    assert simplejpeg.decode_jpeg(front.frames[-1]).shape == (50, 120, 3)


@on_a_loop
async def test_a_message_on_another_thread_is_handled_on_the_figures_own(show):
    viewer, threads = show(effect_of()), []
    front = FrontEnd(viewer)
    await turns()
    viewer.effects[0].uniforms.observe(lambda *_: threads.append(threading.current_thread()))
    await asyncio.to_thread(send, viewer.controls["scale"], value=0.5)
    await turns()
    assert threads == [threading.current_thread()] and len(front.frames) == 4
