enable f16;
enable wgpu_cooperative_matrix;

@group(0) @binding(0) var<storage, read> factors: array<f16>;
@group(0) @binding(1) var<storage, read_write> product: array<f32>;

@compute @workgroup_size(32)
fn main() {
    let left = coopLoad<coop_mat16x16<f16, A>>(&factors[0], 16u);
    let right = coopLoad<coop_mat16x16<f16, B>>(&factors[0], 16u);
    let sum = coopLoad<coop_mat16x16<f32, C>>(&product[0], 16u);
    coopStore(coopMultiplyAdd(left, right, sum), &product[0], 16u);
}
