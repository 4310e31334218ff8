#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counts { uint groups_done, never; };
layout(push_constant) uniform Push { uint rounds; };

void main() {
    uint value = gl_GlobalInvocationID.x | 1u;
    for (uint round = 0; round < rounds; round++) value = (value ^ (value >> 7)) * 1664525u;
    if (value == 0) never = 1;
    if (gl_LocalInvocationIndex == 0) atomicAdd(groups_done, 1);
}
