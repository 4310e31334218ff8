#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(push_constant) uniform Push { uint factor; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < target.length()) target[i] = target[i] * factor + source[i];
}
