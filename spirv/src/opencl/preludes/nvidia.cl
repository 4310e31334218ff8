// NVIDIA's OpenCL lists neither subgroups nor halves, but takes them as inline PTX.

#define GP_PTX static inline __attribute__((always_inline, unused))
#define GP_UNROLL _Pragma("unroll")

#define GP_HAS_HALVES
GP_PTX float gp_from_half(ushort bits) {
    float value;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
GP_PTX ushort gp_to_half(float value) {
    ushort bits;
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#define GP_SUFFIX_float ".f32"
#define GP_SUFFIX_double ".f64"
#define GP_IN_float "f"
#define GP_IN_double "d"
#define GP_OUT_float "=f"
#define GP_OUT_double "=d"

// An instruction that names its rounding is never fused.
#define GP_EXACT(name, sign, type) \
    GP_PTX type gp_##name##_##type(type a, type b) { \
        type result; \
        __asm__(#name ".rn" GP_SUFFIX_##type " %0, %1, %2;" : GP_OUT_##type(result) : GP_IN_##type(a), GP_IN_##type(b)); \
        return result; \
    }

// Its mem_fence reaches only the workgroup.
#define GP_FENCE_DEVICE() __asm__ volatile("membar.gl;" ::: "memory")

#define GP_DEFINE_ATOMIC_ADD(name, space, type, ...) GP_ATOMIC_ADD_##space##_##type(name, space, type, __VA_ARGS__)
#define GP_ATOMIC_ADD_local_float GP_DEFINE_ATOMIC_LOOP
#define GP_ATOMIC_ADD_local_double GP_DEFINE_ATOMIC_LOOP
#define GP_ATOMIC_ADD_global_double GP_DEFINE_ATOMIC_LOOP
#define GP_ATOMIC_ADD_global_float(name, ...) \
    GP_PTX float name(volatile __global uint *address, float value) { \
        float old; \
        __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(address), "f"(value) : "memory"); \
        return old; \
    }

#define GP_LANES_RUN_TOGETHER 1
#define GP_REJOIN(lanes) __asm__ volatile("bar.warp.sync %0;" :: "r"(lanes) : "memory")
typedef uint gp_lanes;
typedef struct { uint lane; } gp_subgroup;

GP_PTX gp_lanes gp_active(gp_subgroup *subgroup) {
    gp_lanes lanes;
    __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}
GP_PTX gp_lanes gp_ballot(gp_subgroup *subgroup, uint holds) {
    gp_lanes lanes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }" : "=r"(lanes) : "r"(holds), "r"(gp_active(subgroup)));
    return lanes;
}
GP_PTX uint gp_read32(gp_subgroup *subgroup, gp_lanes active, uint bits, uint lane) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(bits) : "r"(lane), "r"(active));
    return bits;
}
GP_PTX ulong gp_read64(gp_subgroup *subgroup, gp_lanes active, ulong bits, uint lane) {
    return (ulong)gp_read32(subgroup, active, bits >> 32, lane) << 32 | gp_read32(subgroup, active, bits, lane);
}
