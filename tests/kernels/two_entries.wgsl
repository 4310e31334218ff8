@id(7) override step: u32 = 1;
override width: u32 = 4;

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(width)
fn add(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] += step;
}

@compute @workgroup_size(4)
fn square(@builtin(global_invocation_id) id: vec3u) {
    data[id.x] *= data[id.x];
}
