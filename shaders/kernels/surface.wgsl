// Blinn-Phong shading that gives the picture of pygfx's MeshPhongMaterial, from indexed vertex buffers.
// Positions are relative to the eye. All that is the same for every pixel is worked out on the CPU.

override directional_lights: u32;
override placed_lights: u32;  // point and spot lights, which follow the directional ones
override has_normals: bool;
override has_colors: bool;
override has_linear_colors: bool;  // as under pygfx's own materials
override is_opaque: bool;
override shows_front: bool;
override shows_back: bool;

struct Light {
    color: vec3f,
    decay: f32,
    toward: vec3f,  // against the direction in which it shines
    cone_cosine: f32,
    position: vec3f,
    penumbra_cosine: f32,
    inverse_range: f32,
}

struct Look {
    to_clip: mat4x4f,
    to_eye: mat4x4f,
    to_normal: mat3x3f,
    parallel_view: vec4f,  // toward an orthographic camera, and w = 0; or (0, 0, 0, 1)
    color: vec4f,
    specular: vec3f,
    shininess: f32,
    ambient: vec3f,
    emissive: vec3f,
    wire: vec3f,  // the viewport's size and a wire's thickness, in logical pixels
}

struct Given {
    look: Look,
    lights: array<Light, 16>,
}

@group(0) @binding(0) var<uniform> given: Given;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
}

fn place(look: Look, emitted: vec4f, normal: vec3f, color: vec4f) -> Corner {
    let position = vec4f(emitted.xyz / select(emitted.w, 1.0, emitted.w == 0.0), 1.0);
    var corner = Corner(look.to_clip * position, (look.to_eye * position).xyz, vec3f(), vec4f());
    if has_normals {
        let turned = look.to_normal * normal;
        corner.normal = turned * inverseSqrt(max(dot(turned, turned), 1e-36));
    }
    if has_colors {
        corner.color = select(vec4f(linear_from_srgb(color.rgb), color.a), color, has_linear_colors);
    }
    return corner;
}

fn reflected(look: Look, toward: vec3f, normal: vec3f, view: vec3f, albedo: vec3f) -> vec3f {
    let halfway = normalize(toward + view);
    let grazing = 1.0 - saturate(dot(view, halfway));
    let squared = grazing * grazing;
    let fresnel = mix(look.specular, vec3f(1.0), squared * squared * grazing);
    let highlight = (0.125 * look.shininess + 0.25) * pow(max(dot(normal, halfway), 1e-6), look.shininess);
    return saturate(dot(normal, toward)) * (albedo + fresnel * highlight);
}

fn toward_viewer(look: Look, corner: Corner) -> vec3f {
    return normalize(look.parallel_view.xyz - look.parallel_view.w * corner.position);
}

fn shade(look: Look, corner: Corner, normal: vec3f, view: vec3f) -> vec4f {
    var color = look.color;
    if has_colors {
        color *= corner.color;
    }
    var sum = look.emissive + look.ambient * color.rgb;
    for (var index = 0u; index < directional_lights; index++) {
        sum += given.lights[index].color * reflected(look, given.lights[index].toward, normal, view, color.rgb);
    }
    for (var index = directional_lights; index < directional_lights + placed_lights; index++) {
        let light = given.lights[index];
        let offset = light.position - corner.position;
        let reach = length(offset);
        let toward = offset / reach;
        let used = reach * reach * light.inverse_range * light.inverse_range;
        let window = saturate(1.0 - used * used);
        let cone = smoothstep(light.cone_cosine, light.penumbra_cosine, dot(toward, light.toward));
        let strength = cone * window * window / max(pow(reach, light.decay), 0.01);
        sum += light.color * strength * reflected(look, toward, normal, view, color.rgb);
    }
    return vec4f(sum, select(color.a, 1.0, is_opaque));
}

fn shade_pixel(corner: Corner, is_front: bool) -> vec4f {
    return shade_face(given.look, corner, cross(dpdx(corner.position), dpdy(corner.position)), is_front);
}

// `face` is across the triangle, to either side.
fn shade_face(look: Look, corner: Corner, face: vec3f, is_front: bool) -> vec4f {
    let view = toward_viewer(look, corner);
    // A normal of zero is what a program passes on from data that has none.
    let is_smooth = has_normals && any(corner.normal != vec3f());
    let normal = normalize(select(face, corner.normal, is_smooth));
    return shade(look, corner, select(-normal, normal, select(dot(face, view) > 0.0, is_front, is_smooth)), view);
}
