// Depth as a light sees it. Positions keep their w, so clip-space output can be taken back to the world.

@group(0) @binding(0) var<uniform> world_to_light: mat4x4f;
@group(1) @binding(0) var<uniform> to_world: mat4x4f;  // the first member of the Drawer's block

@vertex
fn gsnb_vertex(@location(0) position: vec4f) -> @builtin(position) vec4f {
    return world_to_light * (to_world * vec4f(position.xyz, select(position.w, 1.0, position.w == 0.0)));
}
