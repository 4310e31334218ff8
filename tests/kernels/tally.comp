// build: | v15: --target-env=vulkan1.2 -g | chained: -DCHAINED
// Each group works for a while, and then counts itself. Chained, it first waits for the group that started before it.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counts { uint done, started, never; };
layout(binding = 1) buffer Marks { uint marks[]; };
layout(push_constant) uniform Push { uint rounds; };

void main() {
    uint value = gl_GlobalInvocationID.x | 1u;
    for (uint round = 0; round < rounds; round++) value = (value ^ (value >> 7)) * 1664525u;
    if (value == 0) never = 1;
    if (gl_LocalInvocationIndex == 0) {
#ifdef CHAINED
        uint ticket = atomicAdd(started, 1);
        while (atomicAdd(done, 0) < ticket) {}
#endif
        uvec3 id = gl_WorkGroupID, size = gl_NumWorkGroups;
        uint group = (id.z * size.y + id.y) * size.x + id.x;
        marks[group] += group + size.x * size.y * size.z;
        atomicAdd(done, 1);
    }
}
