#version 450
layout(local_size_x = 16, local_size_y = 16) in;
// The benchmark varies it, to get a kernel that no cache has seen.
layout(constant_id = 0) const float START = 0;
layout(binding = 0) writeonly buffer C { float c[]; };
layout(binding = 1) readonly buffer A { float a[]; };
layout(binding = 2) readonly buffer B { float b[]; };

shared float left[16][16], right[16][16];

void main() {
    uint side = gl_NumWorkGroups.x * 16, x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = START;
    for (uint tile = 0; tile < side; tile += 16) {
        left[y][x] = a[row * side + tile + x];
        right[y][x] = b[(tile + y) * side + column];
        barrier();
        for (uint step = 0; step < 16; step++) sum += left[y][step] * right[step][x];
        barrier();
    }
    c[row * side + column] = sum;
}
