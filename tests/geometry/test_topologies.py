import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gsnb import Primitives
from gsnb.geometry import topologies
from gsnb.geometry.topologies import DRAW_MODES
from tests import oracle

VERTEX = "#version 330\nflat out int id; void main() { id = gl_VertexID; }"
GEOMETRY = """
    #version 330
    layout(INPUT) in; layout(points, max_vertices = 6) out;
    flat in int id[]; flat out int seen;
    void main() { for (int i = 0; i < gl_in.length(); i++) { seen = id[i]; EmitVertex(); } }
"""


def assert_assembled_as_natively(data):
    if data.topology in ("quads", "quad_strip", "polygon"):  # no geometry stage takes these, but they can be captured
        native = oracle.capture(None, VERTEX, data, {}, ["id"])["id"]
    else:
        native = oracle.capture(GEOMETRY, VERTEX, data, {}, ["seen"], defines={"INPUT": data.primitive})["seen"]
    assert data.assemble(data.primitive).ravel().tolist() == native.ravel().tolist()
    assert len(data) * data.assemble(data.primitive).shape[1] == native.size


@pytest.mark.parametrize("topology", DRAW_MODES)
def test_every_length_of_run_matches_the_native_driver(topology):
    runs = np.concatenate([[*range(20 * length, 21 * length), -1] for length in range(15)])
    assert_assembled_as_natively(Primitives({}, runs, topology))
    assert_assembled_as_natively(Primitives({}, None, topology, count=25))


@settings(max_examples=60)
@given(st.sampled_from(list(DRAW_MODES)), st.lists(st.integers(-1, 9), max_size=40))
def test_random_indices_match_the_native_driver(topology, indices):
    assert_assembled_as_natively(Primitives({}, indices, topology, count=10))


def test_each_row_is_a_strip():
    data = Primitives({}, [[0, 1, 2, -1], [3, 4, 5, 6]], "line_strip")
    assert data.assemble("lines").tolist() == [[0, 1], [1, 2], [3, 4], [4, 5], [5, 6]]


def test_adjacency_is_dropped_for_a_plain_shader():
    assert Primitives({}, None, "triangles_adjacency", count=6).assemble("triangles").tolist() == [[0, 2, 4]]
    assert Primitives({}, None, "line_strip_adjacency", count=5).assemble("lines").tolist() == [[1, 2], [2, 3]]


@pytest.mark.parametrize("topology", DRAW_MODES)
def test_runs_are_assembled_alike_wherever_the_pieces_end(topology, monkeypatch):
    stream = np.delete(np.insert(np.arange(60), [0, 1, 9, 9, 9, 30, 32, 60], -1), 20).astype(np.uint32)
    whole = topologies.assemble(topology, stream)
    monkeypatch.setattr(topologies, "_ROWS_IN_CACHE", 3)
    assert np.array_equal(topologies.assemble(topology, stream), whole)
