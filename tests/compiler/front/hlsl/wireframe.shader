HLSLPROGRAM
#pragma vertex Place
#pragma geometry Measure
#pragma fragment Ink
#pragma multi_compile_local FILLED HOLLOW
#pragma shader_feature _RED
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"

CBUFFER_START(UnityPerMaterial)
    half _Width;
CBUFFER_END

struct Attributes {
    float4 positionOS : POSITION;
    half4 color : COLOR;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct Varyings {
    float4 positionCS : SV_POSITION;
    half4 color : COLOR;
    noperspective float3 weights : TEXCOORD9;
    UNITY_VERTEX_OUTPUT_STEREO
};

Varyings Place(Attributes input) {
    Varyings output = (Varyings)0;
    UNITY_SETUP_INSTANCE_ID(input);
    output.positionCS = TransformObjectToHClip(input.positionOS.xyz);
    output.color = input.color;
    return output;
}

[maxvertexcount(3)]
void Measure(triangle Varyings corners[3], inout TriangleStream<Varyings> stream) {
    [unroll(3)] for (uint i = 0; i < 3; i++) {
        corners[i].weights = uint3(0, 1, 2) == i;
        stream.Append(corners[i]);
    }
}

half4 Ink(Varyings input) : SV_Target {
    float3 pixels = input.weights / fwidth(input.weights);
    float inside = step(_Width, min(pixels.x, min(pixels.y, pixels.z)));
#if defined(HOLLOW)
    clip(0.5 - inside);
#elif !FILLED || defined(_RED)
#error wrong variant
#endif
    return half4(input.color.rgb * inside, 1);
}
ENDHLSL
