"""Whole error messages. In mistakes.txt each case is `=== stage: title`, its source, `---` and the message.

A geometry shader takes triangles and gives points, unless its title mentions the layout.
"""

import re
from pathlib import Path

import pytest

from tests.compiler.front.snippets import refusal

TEXT = (Path(__file__).parent / "mistakes.txt").read_text(encoding="utf-8")
CASES = re.findall(r"(?s)=== (\w+): (.*?)\n(.*?)\n---\n(.*?)\n(?=\n===|\Z)", TEXT)


@pytest.mark.parametrize(("stage", "title", "source", "message"), CASES, ids=[case[1] for case in CASES])
def test_message(stage, title, source, message):
    host = {} if "layout" in title else {"input": "triangles", "output": "points"}
    assert str(refusal(source, stage, language="glsl", **host)) == message


def test_every_case_is_read():
    assert len(CASES) == TEXT.count("=== ")
