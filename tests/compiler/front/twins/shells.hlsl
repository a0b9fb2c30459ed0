#include "common.hlsli"

float gap;

[instance(2)]
[maxvertexcount(3)]
void GS(triangle Corner c[3], uint shell : SV_GSInstanceID, uint face : SV_PrimitiveID, inout TriangleStream<Pixel> s) {
    float3 normal = normalize(cross(c[1].place - c[0].place, c[2].place - c[0].place));
    float3 middle = (c[0].place + c[1].place + c[2].place) / 3;
    [unroll] for (int i = 0; i < 3; i++)
        emit(s, lerp(middle, c[i].place, 0.7) + normal * gap * shell, float3(c[i].direction.xy / 2 + 0.5, face % 4 / 3.0));
}
