import pytest

from gsnb.compiler.controls import Control, read_control
from gsnb.compiler.ir.nodes import Storage, Variable
from gsnb.compiler.ir.types import FLOAT, INT, VEC3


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
