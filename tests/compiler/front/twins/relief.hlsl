#include "common.hlsli"

Texture2D<float4> heights : register(t0);
SamplerState smooth : register(s0);

[maxvertexcount(3)]
void GS(triangle Corner c[3], inout TriangleStream<Pixel> stream) {
    for (int i = 0; i < 3; i++) {
        float4 texel = heights.SampleLevel(smooth, c[i].uv, 0);
        emit(stream, c[i].place + c[i].direction * texel.r * 0.3, texel);
    }
}
