cbuffer Camera : register(b0) {
    float4x4 mvp : packoffset(c0);
};

struct Corner {
    float3 place : POSITION;
    float3 direction : NORMAL;
    float2 uv : TEXCOORD;
};

struct Pixel {
    float4 position : SV_Position;
    float4 tint : COLOR;
};

Corner VS(Corner corner) {
    corner.direction = normalize(corner.direction);
    return corner;
}

float4 PS(Pixel pixel) : SV_Target {
    return float4(sqrt(clamp(pixel.tint.rgb, 0.01, 1)), pixel.tint.a);
}

void emit(inout TriangleStream<Pixel> stream, float3 place, float3 tint) {
    Pixel pixel = {mul(mvp, float4(place, 1)), tint, 1};
    stream.Append(pixel);
}
