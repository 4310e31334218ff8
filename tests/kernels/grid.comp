// build: | v15: --target-env=vulkan1.2 -O | debug: -g -O0
#version 450
layout(local_size_x = 2, local_size_y = 1, local_size_z = 1) in;
layout(binding = 0) writeonly buffer Places { uvec4 places[]; };

uint group_number() {
    return (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

void main() {
    uint total = gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_NumWorkGroups.z;
    places[group_number() * 2 + gl_LocalInvocationIndex] = uvec4(gl_GlobalInvocationID, total);
}
