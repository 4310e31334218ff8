@group(0) @binding(0) var<storage, read_write> result: array<u32>;
@group(0) @binding(1) var<storage> frame: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let at = id.y * groups.x * 256u + id.x;
    result[at] = frame[at] ^ 0xffffffu;
}
