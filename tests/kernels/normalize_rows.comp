// build: | optimized: -O | debug: -gV
#version 450
// The shape of real soft-max kernels: barriers in loops, in a function that is called several times and
// under a condition, with a return before them. PoCL gets such kernels wrong when left to itself.
layout(local_size_x = 32, local_size_y = 2) in;
layout(binding = 0) buffer Rows { float values[]; };
layout(push_constant) uniform Push { uint rows, columns; };

shared float partial[64];

float across_the_group(float own, bool largest) {
    uint at = gl_LocalInvocationIndex;
    partial[at] = own;
    barrier();
    for (uint span = 32; span > 0; span /= 2) {
        if (at < span) partial[at] = largest ? max(partial[at], partial[at + span]) : partial[at] + partial[at + span];
        barrier();
    }
    float result = partial[0];
    barrier();
    return result;
}

void soft_max(uint steps) {
    if (gl_WorkGroupID.x >= rows) return;
    uint first = gl_WorkGroupID.x * columns;
    float kept[8], largest = -1e30, sum = 0;
    for (uint step = 0, column = gl_LocalInvocationIndex; step < steps; step++, column += 64) {
        kept[step] = column < columns ? values[first + column] : -1e30;
        largest = max(largest, kept[step]);
    }
    largest = across_the_group(largest, true);
    for (uint step = 0; step < steps; step++) sum += kept[step] = exp(kept[step] - largest);
    sum = across_the_group(sum, false);
    for (uint step = 0, column = gl_LocalInvocationIndex; step < steps && column < columns; step++, column += 64) {
        values[first + column] = kept[step] / sum;
    }
}

void main() {
    if (columns > 128) soft_max(8);
    else if (columns > 64) soft_max(2);
    else soft_max(1);
}
