// Unity's common names, for shaders that were written for it. It stands in for UnityCG.cginc and the engine's others.
// The scene that it describes has one directional light and an even ambient one, and no fog, shadows or instancing.
// Each uniform, struct and function here exists only if a shader uses it, and gives way to one of the same name.
#pragma once
#define UNITY_CG_INCLUDED
#define UNITY_VERSION 202230
#define UNITY_NEAR_CLIP_VALUE 0.0

float4x4 unity_ObjectToWorld, unity_WorldToObject, UNITY_MATRIX_M, UNITY_MATRIX_I_M;
float4x4 UNITY_MATRIX_V, UNITY_MATRIX_I_V, UNITY_MATRIX_P, UNITY_MATRIX_I_P, UNITY_MATRIX_VP, UNITY_MATRIX_I_VP;
float4x4 UNITY_MATRIX_MV, UNITY_MATRIX_T_MV, UNITY_MATRIX_IT_MV, UNITY_MATRIX_MVP;
float3 _WorldSpaceCameraPos;
float4 _Time, _ScreenParams;
float unity_CameraNear = 0.3, unity_CameraFar = 1000;
float4 _WorldSpaceLightPos0 = float4(0.36, 0.8, 0.48, 0); // [-1, 1] Direction to the light
float4 _LightColor0 = 1; // [color] Light
float4 unity_AmbientSky = float4(0.2, 0.2, 0.2, 1); // [color] Ambient light

static const float4x4 _Object2World = unity_ObjectToWorld, _World2Object = unity_WorldToObject;
static const float4x4 unity_MatrixV = UNITY_MATRIX_V, unity_MatrixInvV = UNITY_MATRIX_I_V;
static const float4x4 unity_MatrixVP = UNITY_MATRIX_VP, unity_CameraProjection = UNITY_MATRIX_P;
// Camera space looks down +z, unlike view space.
static const float4x4 gsnb_FlipZ = float4x4((float4)1, (float4)1, (float4)-1, (float4)1);
static const float4x4 unity_WorldToCamera = UNITY_MATRIX_V * gsnb_FlipZ;
static const float4x4 unity_CameraToWorld = UNITY_MATRIX_I_V * transpose(gsnb_FlipZ);
static const float4 unity_AmbientEquator = unity_AmbientSky, unity_AmbientGround = unity_AmbientSky;
static const float4 _TimeParameters = float4(_Time.y, sin(_Time.y), cos(_Time.y), 0);
static const float4 _SinTime = sin(_Time.y / float4(8, 4, 2, 1)), _CosTime = cos(_Time.y / float4(8, 4, 2, 1));
static const float4 _ProjectionParams = float4(1, unity_CameraNear, unity_CameraFar, 1 / unity_CameraFar);
static const float4 unity_WorldTransformParams = float4(0, 0, 0, 1), UNITY_LIGHTMODEL_AMBIENT = unity_AmbientSky;
static const float4 _MainLightPosition = _WorldSpaceLightPos0, _MainLightColor = _LightColor0;
static const float PI = radians(180), TWO_PI = 2 * PI, HALF_PI = PI / 2, UNITY_INV_PI = 1 / PI;
static const float UNITY_PI = radians(180), UNITY_TWO_PI = radians(360), UNITY_HALF_PI = radians(90);

struct appdata_img { float4 vertex : POSITION; float2 texcoord : TEXCOORD0; };
struct appdata_base { float4 vertex : POSITION; float3 normal : NORMAL; float4 texcoord : TEXCOORD0; };
struct appdata_tan : appdata_base { float4 tangent : TANGENT; };
struct appdata_full : appdata_tan {
    float4 texcoord1 : TEXCOORD1, texcoord2 : TEXCOORD2, texcoord3 : TEXCOORD3, color : COLOR;
};

float4 UnityObjectToClipPos(float3 p) { return mul(UNITY_MATRIX_MVP, float4(p, 1)); }
float3 UnityObjectToViewPos(float3 p) { return mul(UNITY_MATRIX_MV, float4(p, 1)).xyz; }
float4 UnityWorldToClipPos(float3 p) { return mul(UNITY_MATRIX_VP, float4(p, 1)); }
float3 UnityWorldToViewPos(float3 p) { return mul(UNITY_MATRIX_V, float4(p, 1)).xyz; }
float4 UnityViewToClipPos(float3 p) { return mul(UNITY_MATRIX_P, float4(p, 1)); }
float3 UnityObjectToWorldDir(float3 d) { return normalize(mul((float3x3)unity_ObjectToWorld, d)); }
float3 UnityWorldToObjectDir(float3 d) { return normalize(mul((float3x3)unity_WorldToObject, d)); }
float3 UnityObjectToWorldNormal(float3 n) { return normalize(mul(n, (float3x3)unity_WorldToObject)); }
float3 UnityWorldSpaceViewDir(float3 p) { return _WorldSpaceCameraPos - p; }
float3 UnityWorldSpaceLightDir(float3 p) { return _WorldSpaceLightPos0.xyz - p * _WorldSpaceLightPos0.w; }
float3 WorldSpaceViewDir(float4 p) { return UnityWorldSpaceViewDir(mul(unity_ObjectToWorld, p).xyz); }
float3 WorldSpaceLightDir(float4 p) { return UnityWorldSpaceLightDir(mul(unity_ObjectToWorld, p).xyz); }
float3 ObjSpaceViewDir(float4 p) { return TransformWorldToObject(_WorldSpaceCameraPos) - p.xyz; }
float3 ObjSpaceLightDir(float4 p) { return mul((float3x3)unity_WorldToObject, WorldSpaceLightDir(p)); }
float2 TransformViewToProjection(float2 d) { return mul((float2x2)UNITY_MATRIX_P, d); }
float3 TransformViewToProjection(float3 d) { return mul((float3x3)UNITY_MATRIX_P, d); }
float4 ComputeScreenPos(float4 p) { return float4((p.xy + p.w) / 2, p.zw); }
float3 ShadeSH9(float4 n) { return unity_AmbientSky.rgb; }
float3 UnpackNormal(float4 texel) { return texel.xyz * 2 - 1; }
float DotClamped(float3 a, float3 b) { return saturate(dot(a, b)); }
float Luminance(float3 color) { return dot(color, float3(0.2126, 0.7152, 0.0722)); }
float3 GammaToLinearSpace(float3 color) { return pow(max(color, 0), 2.2); }
float3 LinearToGammaSpace(float3 color) { return pow(max(color, 0), 1 / 2.2); }
float4 UnityApplyLinearShadowBias(float4 p) { return p; }

// The scriptable pipelines' names for the same things.
float4 TransformObjectToHClip(float3 p) { return UnityObjectToClipPos(p); }
float4 TransformWorldToHClip(float3 p) { return UnityWorldToClipPos(p); }
float4 TransformWViewToHClip(float3 p) { return UnityViewToClipPos(p); }
float3 TransformWorldToView(float3 p) { return UnityWorldToViewPos(p); }
float3 TransformObjectToWorld(float3 p) { return mul(unity_ObjectToWorld, float4(p, 1)).xyz; }
float3 TransformWorldToObject(float3 p) { return mul(unity_WorldToObject, float4(p, 1)).xyz; }
float3 TransformObjectToWorldDir(float3 d) { return UnityObjectToWorldDir(d); }
float3 TransformObjectToWorldNormal(float3 n) { return UnityObjectToWorldNormal(n); }
float3 TransformWorldToObjectDir(float3 d) { return UnityWorldToObjectDir(d); }
float3 GetWorldSpaceViewDir(float3 p) { return UnityWorldSpaceViewDir(p); }
float3 GetWorldSpaceNormalizeViewDir(float3 p) { return normalize(UnityWorldSpaceViewDir(p)); }
float3 SafeNormalize(float3 d) { return d * rsqrt(max(dot(d, d), 1e-30)); }
float4x4 GetObjectToWorldMatrix() { return unity_ObjectToWorld; }
float4x4 GetWorldToObjectMatrix() { return unity_WorldToObject; }
float4x4 GetWorldToViewMatrix() { return UNITY_MATRIX_V; }
float4x4 GetWorldToHClipMatrix() { return UNITY_MATRIX_VP; }
float3 GetCameraPositionWS() { return _WorldSpaceCameraPos; }

struct VertexPositionInputs { float3 positionWS, positionVS; float4 positionCS, positionNDC; };
VertexPositionInputs GetVertexPositionInputs(float3 p) {
    float4 place = UnityObjectToClipPos(p);
    return VertexPositionInputs(TransformObjectToWorld(p), UnityObjectToViewPos(p), place, ComputeScreenPos(place));
}
struct VertexNormalInputs { float3 tangentWS, bitangentWS, normalWS; };
VertexNormalInputs GetVertexNormalInputs(float3 n, float4 t = float4(1, 0, 0, 1)) {
    float3 normal = UnityObjectToWorldNormal(n), tangent = UnityObjectToWorldDir(t.xyz);
    return VertexNormalInputs(tangent, cross(normal, tangent) * t.w, normal);
}

struct Light { float3 direction, color; float distanceAttenuation, shadowAttenuation; };
Light GetMainLight(float4 shadowCoord = 0) { return Light(_WorldSpaceLightPos0.xyz, _LightColor0.rgb, 1, 1); }
int GetAdditionalLightsCount() { return 0; }
float3 LightingLambert(float3 color, float3 toLight, float3 n) { return color * saturate(dot(n, toLight)); }
float3 SampleSH(float3 n) { return unity_AmbientSky.rgb; }
float4 TransformWorldToShadowCoord(float3 p) { return 0; }
float MainLightRealtimeShadow(float4 shadowCoord) { return 1; }
float ComputeFogFactor(float z) { return 0; }
float3 MixFog(float3 color, float fog) { return color; }

typedef float real;
#define real2 float2
#define real3 float3
#define real4 float4
#define real3x3 float3x3
#define real4x4 float4x4
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define TEXTURE2D(name) Texture2D name
#define SAMPLER(name) SamplerState name
#define SAMPLE_TEXTURE2D(name, state, uv) name.Sample(state, uv)
#define SAMPLE_TEXTURE2D_LOD(name, state, uv, level) name.SampleLevel(state, uv, level)
#define UNITY_DECLARE_TEX2D(name) sampler2D name
#define UNITY_SAMPLE_TEX2D(name, uv) tex2D(name, uv)
#define UNITY_DECLARE_TEX2DARRAY(name) Texture2DArray name; SamplerState sampler##name
#define UNITY_SAMPLE_TEX2DARRAY(name, uv) name.Sample(sampler##name, uv)
#define TRANSFORM_TEX(uv, name) ((uv).xy * name##_ST.xy + name##_ST.zw)
#define UNITY_INITIALIZE_OUTPUT(type, name) name = (type)0;
#define UNITY_VPOS_TYPE float4
#define UNITY_UNROLL
#define UNITY_LOOP
#define UNITY_BRANCH
#define UNITY_FLATTEN

// Fog, shadows, instancing and stereo are all switched off.
#define UNITY_FOG_COORDS(slot)
#define UNITY_TRANSFER_FOG(vertex, position)
#define UNITY_APPLY_FOG(coordinate, color)
#define UNITY_APPLY_FOG_COLOR(coordinate, color, fog)
#define unityShadowCoord4 float4
#define SHADOW_COORDS(slot)
#define UNITY_SHADOW_COORDS(slot)
#define LIGHTING_COORDS(first, second)
#define TRANSFER_SHADOW(vertex)
#define TRANSFER_VERTEX_TO_FRAGMENT(vertex)
#define UNITY_TRANSFER_SHADOW(vertex, uv)
#define UNITY_LIGHTING_COORDS(first, second)
#define UNITY_TRANSFER_LIGHTING(vertex, uv)
#define UNITY_LIGHT_ATTENUATION(name, vertex, place) float name = 1;
#define UNITY_SHADOW_ATTENUATION(vertex, place) 1.0
#define SHADOW_ATTENUATION(vertex) 1.0
#define LIGHT_ATTENUATION(vertex) 1.0
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_INSTANCING_BUFFER_START(name)
#define UNITY_INSTANCING_BUFFER_END(name)
#define UNITY_DEFINE_INSTANCED_PROP(type, name) type name;
#define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
#define UNITY_SETUP_INSTANCE_ID(vertex)
#define UNITY_TRANSFER_INSTANCE_ID(source, target)
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX
#define UNITY_INITIALIZE_OUTPUT_STEREO_EYE_INDEX(vertex)
#define DEFAULT_UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(vertex)
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(vertex)
#define UNITY_TRANSFER_VERTEX_OUTPUT_STEREO(source, target)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(vertex)
