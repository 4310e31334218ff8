#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer State { uint state[]; };
layout(push_constant) uniform Push { uint rounds; };

void main() {
    uint value = state[gl_GlobalInvocationID.x];
    for (uint round = 0; round < rounds; round++) value = (value ^ (value >> 7)) * 1664525u + 1013904223u;
    state[gl_GlobalInvocationID.x] = value;
}
