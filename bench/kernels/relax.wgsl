@group(0) @binding(0) var<storage, read_write> next: array<f32>;
@group(0) @binding(1) var<storage> field: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    next[id.x] = 0.4999 * (field[(id.x + 4095u) % 4096u] + field[(id.x + 1u) % 4096u]) + 1.0;
}
