#include "common.hlsli"

int segments;

[maxvertexcount(32)]
void GS(triangle Corner c[3], inout TriangleStream<Pixel> stream) {
    float3 side = (c[1].place - c[0].place) * 0.3;
    [loop] for (int i = 0; i <= segments; i++) {
        float t = (float)i / segments;
        float3 spine = c[0].place + c[0].direction * 0.4 * t + float3(0.2 * t * t, 0, 0);
        emit(stream, spine - side * (1.1 - t), float3(t, 0.8, 0.2));
        emit(stream, spine + side * (1.1 - t), float3(t, 0.8, 0.2));
    }
}
