import pytest

from gsnb.compiler.controls import read_control
from gsnb.compiler.ir.nodes import Storage, Variable
from gsnb.schedule.interface import Control
from gsnb.schedule.types import FLOAT, INT, VEC3


@pytest.mark.parametrize(
    ("name", "value_type", "comment", "control"),
    [
        ("k", FLOAT, "[0, 1] Height of the noise", Control((0, 1), description="Height of the noise")),
        ("k", FLOAT, "[0.01, 100, log]", Control((0.01, 100), log=True)),
        ("k", FLOAT, "[-1, 1, 0.05]", Control((-1, 1), step=0.05)),
        ("k", FLOAT, "[0, 1, log]", Control((0, 1))),
        ("k", VEC3, "[color] Of the tips", Control(color=True, description="Of the tips")),
        ("k", INT, "[flat, smooth, wire]", Control(choices=("flat", "smooth", "wire"))),
        ("baseColour", VEC3, "", Control(color=True)),
        ("baseColour", VEC3, "[0, 4]", Control((0, 4))),
        ("colorMix", FLOAT, "", Control()),
        ("column", VEC3, "", Control()),
        ("k", FLOAT, "[m/s] speed", Control(description="[m/s] speed")),
        ("k", FLOAT, "[1, 0]", Control(description="[1, 0]")),
        ("k", FLOAT, "[0, inf]", Control(description="[0, inf]")),
    ],
)
def test_comments(name, value_type, comment, control):
    assert read_control(Variable(name, value_type, Storage.UNIFORM, comment=comment)) == control


@pytest.mark.parametrize(
    ("value_type", "comment", "advice"),
    [
        *(
            (FLOAT, f"[{inside}] Size", "Write a range")
            for inside in ("0 5", "0..5", "0-5", "0;5", "-1.5:.5", "1e-3 1")
        ),
        *((FLOAT, f"[{inside}]", "Write a range") for inside in ("5, 0", "0, inf", "1, 9, lgo", "0, 1, 0", "0,, 1")),
        (FLOAT, "[0, 1", "Write a range"),
        (FLOAT, "[0, 1) Share", "Write a range"),
        (FLOAT, "[0, 1, log]", "above 0"),
        (VEC3, "[colr]", "Write [color]"),
        (FLOAT, "[color]", "Write [color]"),
        (FLOAT, "[flat, smooth]", "after an int"),
        (INT, "[flat; smooth]", "commas"),
    ],
)
def test_a_mistyped_control_is_named(value_type, comment, advice):
    mistake = read_control(Variable("k", value_type, Storage.UNIFORM, comment=comment)).mistake
    assert advice in mistake and f"of k ignores {comment[:4]}" in mistake


@pytest.mark.parametrize(
    "comment",
    [
        "",
        "Size",
        "[0, 1]",
        "[1, 9, log]",
        "[a, b]",
        "[m/s] Speed",
        "[1/s]",
        "[12] Knuth",
        "[0.25]",
        "[1e-3]",
        "[in px]",
    ],
)
def test_other_comments_are_no_mistake(comment):
    assert read_control(Variable("k", INT, Storage.UNIFORM, comment=comment)).mistake == ""
