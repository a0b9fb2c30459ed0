import pytest

from gsnb.geometry.roles import attribute_role, match_attribute

NAMES = {
    "positions": "aPos in_position gl_Vertex POSITION POSITION0 SV_Position gl_Position inPos a_vertex in_vert "
    "vertexPosition_modelspace Position_VS_in ciPosition vertices mcVertex",
    "normals": "aNormal in_norm gl_Normal NORMAL vNormal vertexNormal geo_normal gs_in.normal worldNormal",
    "texcoords": "aTexCoords in_texcoord_0 gl_MultiTexCoord0 gl_TexCoord[0] TEXCOORD0 uv inUV vertexUV aTex",
    "colors": "aColor colour gl_Color gl_FrontColor COLOR0 in_col rgba ex_Color theColor mColor",
    None: "size velocity tangent texcoord1 TEXCOORD2 gl_SecondaryColor offset gl_VertexID pointSize first cost list "
    "lightPos instancePosition binormal",
}


@pytest.mark.parametrize("role", NAMES)
def test_roles(role):
    assert {name: attribute_role(name) for name in NAMES[role].split()} == dict.fromkeys(NAMES[role].split(), role)


def test_an_exact_name_comes_before_a_role():
    assert match_attribute(["aPos"], ["positions", "aPos"]) == "aPos"
    assert match_attribute(["aPos"], ["vPos", "positions"]) == "positions"
    assert match_attribute(["p", "POSITION"], ["vPos", "gl_Position"]) == "gl_Position"
    assert match_attribute(["size"], ["age", "positions"]) is None


def test_a_name_with_no_role_finds_the_same_without_its_prefix():
    for name in ("vBirthTime", "aBirthTime", "in_birthTime", "v_birthTime"):
        assert match_attribute([name], ["positions", "birthTime"]) == "birthTime"
    assert match_attribute(["vAge"], ["age", "vAge"]) == "vAge"
    assert match_attribute(["vage"], ["age"]) is match_attribute(["inner"], ["ner"]) is None
