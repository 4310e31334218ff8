#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Counts { uint groups, never; };

void main() {
    uint value = gl_GlobalInvocationID.x | 1u;
    for (uint round = 0; round < 500; round++) value = (value ^ (value >> 7)) * 1664525u;
    if (value == 0) never = 1;
    if (gl_LocalInvocationID.x == 0) atomicAdd(groups, 1);
}
