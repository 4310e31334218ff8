// The kernels of `gpuproxy check` and `gpuproxy bench`.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> reals: array<f32>;
@group(0) @binding(3) var picture: texture_2d<f32>;
@group(0) @binding(4) var smooth_filter: sampler;

var<workgroup> partial: array<u32, 256>;

@compute @workgroup_size(64)
fn increment(@builtin(global_invocation_id) id: vec3u) {
    words[id.x] += 1u;
}

// The table is indexed by the data, so that it has to be in scratch memory.
@compute @workgroup_size(64)
fn scramble(@builtin(global_invocation_id) id: vec3u) {
    var table: array<u32, 64>;
    var word = words[id.x];
    for (var at = 0u; at < 64u; at++) {
        word = (word ^ (word >> 7u)) * 1664525u + countOneBits(word);
        table[at] = word;
    }
    words[id.x] = table[word % 64u] / (table[(word >> 8u) % 64u] % 1000u + 1u);
}

@compute @workgroup_size(64)
fn curve(@builtin(global_invocation_id) id: vec3u) {
    let x = reals[id.x];
    reals[id.x] = sqrt(x) + sin(x) * exp(-x) + log(x + 1.0) / (x + 2.0);
}

@compute @workgroup_size(256)
fn reduce(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    partial[local] = words[id.x];
    for (var step = 128u; step > 0u; step /= 2u) {
        workgroupBarrier();
        if local < step {
            partial[local] += partial[local + step];
        }
    }
    if local == 0u {
        atomicAdd(&total, partial[0]);
    }
}

@compute @workgroup_size(256)
fn reduce_by_subgroups(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_invocation_id) lane: u32) {
    let sum = subgroupAdd(words[id.x]);
    if lane == 0u {
        atomicAdd(&total, sum);
    }
}

@compute @workgroup_size(2, 2, 2)
fn locate(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let size = groups * 2u;
    words[(id.z * size.y + id.y) * size.x + id.x] = id.x | (id.y << 10u) | (id.z << 20u);
}

// Halfway between each texel of the first row and the next.
@compute @workgroup_size(64)
fn blend(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2f(f32(id.x) + 1.0, 0.5) / vec2f(textureDimensions(picture));
    reals[id.x] = textureSampleLevel(picture, smooth_filter, place, 0.0).r;
}
