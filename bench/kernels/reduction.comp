#version 450
layout(local_size_x = 256) in;
layout(binding = 0) writeonly buffer Sums { float sums[]; };
layout(binding = 1) readonly buffer Values { float values[]; };

shared float partial[256];

void main() {
    uint own = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 4096 + own;
    float sum = 0;
    for (uint step = 0; step < 16; step++) sum += values[first + step * 256];
    partial[own] = sum;
    barrier();
    for (uint span = 128; span > 0; span /= 2) {
        if (own < span) partial[own] += partial[own + span];
        barrier();
    }
    if (own == 0) sums[gl_WorkGroupID.x] = partial[0];
}
