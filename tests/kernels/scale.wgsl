// Scales a picture, with a texture and a sampler of their own.
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var scaled: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(scaled));
    textureStore(scaled, id.xy, textureSampleLevel(picture, smoothly, place, 0.0));
}
