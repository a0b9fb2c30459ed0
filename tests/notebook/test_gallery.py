"""The gallery with no browser."""

import ipywidgets
import pytest

import gsnb
from gsnb.effects.examples import EXAMPLES
from gsnb.scene.effect import Effect
from tests.notebook.samples import SIZE, covered, read_html


def test_browsing_keeps_one_figure_alive():
    widgets = len(ipywidgets.widgets.widget._instances)
    gallery = gsnb.gallery(size=SIZE)
    assert set(EXAMPLES) <= set(read_html(gallery.index.html).split())
    first = gallery.viewer
    (effect,) = first.effects
    gallery.index._handle_custom_msg({"part": "tubes"}, [])
    assert first.closed and "closed" in repr(effect)
    assert gallery.name == gallery.index.lit == "tubes"
    assert covered(gallery.viewer.snapshot(antialias=False)).any() and "radius" in gallery.viewer.controls
    assert "effects.tubes(" in read_html(gallery.call.html)
    shader = gallery.source.html
    gallery.files._handle_custom_msg({"part": EXAMPLES["tubes"].files[-1]}, [])
    assert "EmitVertex" in shader and gallery.source.html != shader
    with pytest.raises(gsnb.DataError, match="Did you mean 'grass'"):
        gallery.name = "gras"
    assert not gallery.viewer.closed
    gallery.close()
    assert len(ipywidgets.widgets.widget._instances) == widgets
    with pytest.raises(gsnb.Error, match="closed"):
        gallery.name = "tubes"


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_the_code_on_show_makes_the_example(example, monkeypatch):
    def outline(built):
        links = [link for item in built.iter() if isinstance(item, Effect) for link in item.chain]
        return [(link.program.sources, link.chain[0].data.vertex_count, str(dict(link.uniforms))) for link in links]

    calls = []
    monkeypatch.setattr(gsnb, "show", lambda built, **view: calls.append((outline(built), view)))
    exec(example.cell, {})
    assert calls == [(outline(example.build()), dict(example.view))]
