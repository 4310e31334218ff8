#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Totals { uint totals[]; };
layout(binding = 1) readonly buffer Words { uint words[]; };

shared uint counts[256];

void main() {
    uint own = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 16384 + own;
    counts[own] = 0;
    barrier();
    for (uint step = 0; step < 64; step++) {
        uint word = words[first + step * 256];
        for (uint shift = 0; shift < 32; shift += 8) atomicAdd(counts[word >> shift & 255], 1);
    }
    barrier();
    atomicAdd(totals[own], counts[own]);
}
