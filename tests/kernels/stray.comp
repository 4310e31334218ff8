#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Small { uint small[]; };
layout(binding = 1) writeonly buffer Seen { uint seen[]; };
layout(push_constant) uniform Push { uint first; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    seen[i] = small[first + i];
    small[first + i] = 7;
}
