typedef struct { float scale; int bias; char tag; } Settings;

__kernel void everything(__global int *out, __global const int *optional, __constant int *table, __local int *scratch,
                         Settings settings, uchar small, float4 wide) {
    size_t own = get_local_id(0), size = get_local_size(0);
    scratch[own] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scratch[size - 1 - own] * settings.scale + settings.bias + table[1] + small + wide.w + (optional ? *optional : 0);
}

__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(__global int *out) {
    out[get_global_id(0)] = FACTOR * get_local_id(0);
}
