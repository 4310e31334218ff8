#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Total { uint total; };

void main() {
    uint sum = subgroupAdd(gl_GlobalInvocationID.x);
    if (subgroupElect()) atomicAdd(total, sum);
}
