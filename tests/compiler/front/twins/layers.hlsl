#include "common.hlsli"

float level;

[maxvertexcount(12)]
void GS(triangle Corner c[3], inout TriangleStream<Pixel> stream) {
    [branch] if (c[0].place.y < level) return;
    int layers = c[0].place.x > 0.1 ? 3 : 1;
    for (int layer = 0; layer < layers; layer++) {
        for (uint i = 0; i < 3; ++i)
            emit(stream, c[i].place + c[i].direction * 0.15 * layer, float3(c[i].uv, layer * 0.5));
        stream.RestartStrip();
    }
}
