#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Totals { uint64_t sum; int64_t lowest; };

void main() {
    atomicAdd(sum, 0x100000001ul);
    atomicMin(lowest, -int64_t(gl_GlobalInvocationID.x) << 33);
}
