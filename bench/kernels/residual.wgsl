@group(0) @binding(0) var<storage, read_write> largest: array<f32>;
@group(0) @binding(1) var<storage> next: array<f32>;
@group(0) @binding(2) var<storage> field: array<f32>;
var<workgroup> partial: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) own: u32) {
    var most = 0.0;
    for (var at = own; at < 4096u; at += 256u) {
        most = max(most, abs(next[at] - field[at]));
    }
    partial[own] = most;
    for (var span = 128u; span > 0u; span /= 2u) {
        workgroupBarrier();
        if own < span {
            partial[own] = max(partial[own], partial[own + span]);
        }
    }
    if own == 0u {
        largest[0] = partial[0];
    }
}
