import struct

import numpy as np
import pytest

from gsnb import DataError
from tests.geometry.formats.samples import corners, loaded

TRIANGLE = [[0, 0, 0], [1.5, 0, 0], [0, 1, 0]]
FACET = "facet normal 0 0 0\n outer loop\n  vertex 0 0 0\n  vertex 1.5e+000 0 0\n  vertex 0 1 0\n endloop\nendfacet\n"
TEXT = f"solid vertex 1\n{FACET * 2}endsolid vertex 1\n"


def binary(header=b"", count=2, words=(0, 0)):
    facets = (struct.pack("<12fH", 0, 0, 0, *np.ravel(TRIANGLE), word) for word in words)
    return struct.pack("<80sI", header, count) + b"".join(facets)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.upper().replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", " "),
        TEXT.replace("vertex 1\n", "é\n").encode("latin-1"),
        TEXT.encode("utf-16"),
        TEXT.replace("end", "end "),
        f"solid\n{FACET}endsolid\n" * 2,
        binary(),
        binary(b"solid part, from a CAD program\nfacet"),
        binary(b"solid part") + b"\r\n",
        binary() + bytes(128),
        binary(count=0),
        binary(words=(0x2020, 0x2020)),
    ],
)
def test_the_same_triangles_as_programs_write_them(content, tmp_path):
    data = loaded(tmp_path / "a.stl", content)
    assert corners(data).tolist() == [TRIANGLE] * 2
    assert data.attributes["normals"].tolist() == [[0, 0, 1]] * 6
    assert "colors" not in data.attributes


@pytest.mark.parametrize(
    ("header", "words", "expected"),
    [
        (b"", (0x8000 | 31 << 10, 0), [[1, 0, 0], [1, 1, 1]]),
        (b"COLOR=\0\xff\0\xff", (31, 0x8000), [[1, 0, 0], [0, 1, 0]]),
        (b"COLOR=\0\xff\0\xff", (0, 0), [[0, 1, 0], [0, 1, 0]]),
    ],
)
def test_colours(header, words, expected, tmp_path):
    assert corners(loaded(tmp_path / "a.stl", binary(header, 2, words)), "colors")[:, 0, :3].tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"solid\n{FACET}", "cut short"),
        (TEXT[:-60], "cut short"),
        (TEXT.replace(" endloop", "vertex 1 1 1\nendloop", 1), "not a loop of three"),
        (TEXT.replace("1.5", "1,5"), "facet 1 has '1,5e"),
        (binary(count=3), "promises 3 triangles, but it has room for 2"),
        (binary(count=1), "promises 1 triangles, but it has room for 2"),
    ],
)
def test_faults_are_named(content, message, tmp_path):
    with pytest.raises(DataError, match=message):
        loaded(tmp_path / "a.stl", content)
