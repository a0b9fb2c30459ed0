#include "common.hlsli"

float3 toward;

bool faces(Corner a, Corner b, Corner c) {
    return dot(cross(b.place - a.place, c.place - a.place), toward) > 0;
}

void lift(inout TriangleStream<Pixel> stream, Corner corner, float reach = 0) {
    emit(stream, corner.place + corner.direction * reach, float3(1, reach * 3, 0.2));
}

[maxvertexcount(12)]
void GS(triangleadj Corner c[6], inout TriangleStream<Pixel> stream) {
    if (!faces(c[0], c[2], c[4])) return;
    for (int i = 0; i < 6; i += 2) {
        int next = (i + 2) % 6;
        if (faces(c[i], c[i + 1], c[next])) continue;
        lift(stream, c[i]);
        lift(stream, c[i], 0.3);
        lift(stream, c[next]);
        lift(stream, c[next], 0.3);
        stream.RestartStrip();
    }
}
