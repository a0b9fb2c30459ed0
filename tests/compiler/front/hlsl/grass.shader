Shader "Tests/Meadow" {
    Properties {
        [Header(Colours)]
        _Root ("Root colour", Color) = (0.05, 0.3, 0.05, 1)
        [HDR] _Tip ("Tip colour", Color) = (.6, .9, .3)
        _Height ("Blade height", Range(0.05, 1)) = 0.4
        _Lean ("Lean", Range (-1, 1)) = -0.3
        [IntRange] _Joints ("Joints", Range(1, 5)) = 3
        _Gusts ("Wind (RG)", 2D) = "gray" {}
        _Drift ("Drift", Vector) = (0.1, 0.2, 0, 0)
    }

    CGINCLUDE
    #include "UnityCG.cginc"
    #include "AutoLight.cginc"

    sampler2D _Gusts;
    float4 _Gusts_ST;
    float _Height, _Lean, _Joints;
    float2 _Drift;

    struct Blade {
        float4 pos : SV_POSITION;
        float rise : TEXCOORD0;
        float3 world : TEXCOORD1;
        SHADOW_COORDS(2)
        UNITY_FOG_COORDS(3)
    };

    float scatter(float3 seed) { return frac(dot(seed, float3(17.3, 5.9, 41.7))); }

    float3x3 spin(float angle) {
        float s, c;
        sincos(angle, s, c);
        return float3x3(c, -s, 0, s, c, 0, 0, 0, 1);
    }

    Blade at(float3 place, float rise) {
        Blade o;
        UNITY_INITIALIZE_OUTPUT(Blade, o);
        o.pos = UnityObjectToClipPos(place);
        o.world = mul(unity_ObjectToWorld, float4(place, 1));
        o.rise = rise;
        UNITY_TRANSFER_FOG(o, o.pos);
        return o;
    }

    appdata_tan vert(appdata_tan v) { return v; }

    [maxvertexcount(11)]
    void geo(triangle appdata_tan IN[3], inout TriangleStream<Blade> blades) {
        float3 root = (IN[0].vertex + IN[1].vertex + IN[2].vertex) / 3;
        float3 up = IN[0].normal, across = cross(up, IN[0].tangent) * IN[0].tangent.w;
        float3x3 frame = mul(transpose(float3x3(IN[0].tangent.xyz, across, up)), spin(scatter(root) * UNITY_TWO_PI));
        float2 uv = TRANSFORM_TEX(root, _Gusts) + _Drift * _Time.y;
        float2 wind = tex2Dlod(_Gusts, float4(uv, 0, 0)).xy * 2 - 1;
        for (int i = 0; i < _Joints; i++) {
            float t = i / _Joints;
            float3 spine = float3(wind + float2(0, _Lean * t), 1) * t * _Height;
            blades.Append(at(root + mul(frame, spine + float3(0.03 * (1 - t), 0, 0)), t));
            blades.Append(at(root + mul(frame, spine - float3(0.03 * (1 - t), 0, 0)), t));
        }
        blades.Append(at(root + mul(frame, float3(wind + float2(0, _Lean), 1) * _Height), 1));
    }
    ENDCG

    SubShader {
        Cull Off
        Pass {
            Name "Ground"
            CGPROGRAM
            #pragma vertex ground
            #pragma fragment soil
            float4 ground(float4 p : POSITION) : SV_POSITION { return UnityObjectToClipPos(p); }
            fixed4 soil() : SV_Target { return 0.2; }
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma vertex vert
            #pragma geometry geo
            #pragma fragment frag
            #pragma target 4.6
            #pragma multi_compile_fwdbase
            #include "Lighting.cginc"

            fixed4 _Root, _Tip;

            fixed4 frag(Blade i, fixed facing : VFACE) : SV_Target {
                fixed4 colour = lerp(_Root, _Tip, i.rise) * _LightColor0 * SHADOW_ATTENUATION(i);
                colour.rgb *= facing > 0 ? 1 : 0.8;
                UNITY_APPLY_FOG(i.fogCoord, colour);
                return colour;
            }
            ENDCG
        }
    }
    Fallback "Diffuse"
}
