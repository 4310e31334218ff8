@group(0) @binding(0) var<storage, read_write> data: array<i32>;

var<workgroup> scratch: array<i32, 64>;
var<workgroup> total: atomic<i32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    let packed = bitcast<u32>(data[id.x]);
    scratch[index] += dot4I8Packed(packed, 0x01ff0201u) + i32(dot4U8Packed(packed, 1u));
    atomicAdd(&total, 1);
    workgroupBarrier();
    data[id.x] = scratch[63 - index] + 1000 * atomicLoad(&total);
}
