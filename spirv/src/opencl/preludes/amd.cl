// For AMD's code-object manager, not all builds of which can add the OpenCL header. What the translation uses
// of that header is declared here, on clang's built-ins and ROCm's device libraries.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define GP_OVERLOAD static inline __attribute__((always_inline, overloadable, unused))
#define GP_UNROLL _Pragma("unroll")

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define GP_VECTORS(type) \
    typedef type type##2 __attribute__((ext_vector_type(2))); \
    typedef type type##3 __attribute__((ext_vector_type(3))); \
    typedef type type##4 __attribute__((ext_vector_type(4)));
GP_VECTORS(uchar) GP_VECTORS(ushort) GP_VECTORS(uint) GP_VECTORS(ulong) GP_VECTORS(float) GP_VECTORS(double)

#define INFINITY __builtin_inff()
#define as_uint(value) __builtin_astype((value), uint)
#define as_ulong(value) __builtin_astype((value), ulong)
#define as_float(value) __builtin_astype((value), float)
#define as_double(value) __builtin_astype((value), double)

#define GP_MATH(name, type, suffix, parameters, arguments) \
    type __ocml_##name##_##suffix parameters; \
    GP_OVERLOAD type name parameters { return __ocml_##name##_##suffix arguments; }
#define GP_MATH1(name) GP_MATH(name, float, f32, (float x), (x)) GP_MATH(name, double, f64, (double x), (x))
#define GP_MATH2(name) GP_MATH(name, float, f32, (float x, float y), (x, y)) GP_MATH(name, double, f64, (double x, double y), (x, y))
GP_MATH1(rint) GP_MATH1(trunc) GP_MATH1(floor) GP_MATH1(ceil) GP_MATH1(fabs) GP_MATH1(sqrt) GP_MATH1(rsqrt)
GP_MATH1(sin) GP_MATH1(cos) GP_MATH1(tan) GP_MATH1(asin) GP_MATH1(acos) GP_MATH1(atan)
GP_MATH1(sinh) GP_MATH1(cosh) GP_MATH1(tanh) GP_MATH1(asinh) GP_MATH1(acosh) GP_MATH1(atanh)
GP_MATH1(exp) GP_MATH1(exp2) GP_MATH1(log) GP_MATH1(log2)
GP_MATH2(atan2) GP_MATH2(pow) GP_MATH2(fmod) GP_MATH2(fmin) GP_MATH2(fmax)

#define GP_SATURATE(to, type, lowest, past_highest, highest) \
    GP_OVERLOAD to convert_##to##_sat(type x) { return x != x ? 0 : x <= lowest ? (to)lowest : x >= past_highest ? highest : (to)x; }
#define GP_FLOATS(type, suffix) \
    GP_MATH(fma, type, suffix, (type x, type y, type z), (x, y, z)) \
    GP_MATH(ldexp, type, suffix, (type x, int exponent), (x, exponent)) \
    int __ocml_ilogb_##suffix(type); \
    GP_OVERLOAD int ilogb(type x) { return __ocml_ilogb_##suffix(x); } \
    GP_SATURATE(uint, type, 0.0f, 0x1p32f, ~0u) GP_SATURATE(int, type, -0x1p31f, 0x1p31f, ~0u >> 1) \
    GP_SATURATE(ulong, type, 0.0f, 0x1p64f, ~0ul) GP_SATURATE(long, type, -0x1p63f, 0x1p63f, ~0ul >> 1)
GP_FLOATS(float, f32) GP_FLOATS(double, f64)

GP_OVERLOAD uint popcount(uint value) { return __builtin_popcount(value); }
GP_OVERLOAD ulong popcount(ulong value) { return __builtin_popcountl(value); }
GP_OVERLOAD uint clz(uint value) { return value ? __builtin_clz(value) : 32; }
GP_OVERLOAD ulong clz(ulong value) { return value ? __builtin_clzl(value) : 64; }
#define GP_MUL_HI(type, wide) GP_OVERLOAD type mul_hi(type a, type b) { return (wide)a * b >> 8 * sizeof(type); }
GP_MUL_HI(uint, ulong) GP_MUL_HI(int, long) GP_MUL_HI(ulong, unsigned __int128) GP_MUL_HI(long, __int128)
#define GP_ADD_SAT(type) \
    GP_OVERLOAD u##type add_sat(u##type a, u##type b) { return __builtin_add_overflow(a, b, &a) ? (u##type)-1 : a; } \
    GP_OVERLOAD type add_sat(type a, type b) { return __builtin_add_overflow(a, b, &a) ? (type)(((u##type)-1 >> 1) + (b < 0)) : a; }
GP_ADD_SAT(char) GP_ADD_SAT(short) GP_ADD_SAT(int) GP_ADD_SAT(long)

#define GP_HAS_HALVES
GP_OVERLOAD float gp_from_half(ushort bits) { return __builtin_astype(bits, half); }
GP_OVERLOAD ushort gp_to_half(float value) { return __builtin_astype((half)value, ushort); }

ulong __ockl_get_local_id(uint), __ockl_get_group_id(uint), __ockl_get_num_groups(uint);
#define GP_LOCAL_ID __ockl_get_local_id
#define GP_GROUP_ID __ockl_get_group_id
#define GP_GROUP_COUNT __ockl_get_num_groups

#define GP_FENCE_WORKGROUP() __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup")
#define GP_BARRIER() (GP_FENCE_WORKGROUP(), __builtin_amdgcn_s_barrier(), GP_FENCE_WORKGROUP())

#define GP_ATOMIC32(name, ...) GP_ATOMIC_##name(name, __VA_ARGS__)
#define GP_ATOMIC64 GP_ATOMIC32
#if __has_builtin(__scoped_atomic_fetch_add)
// At the system's scope, some are loops of compare-and-swap.
#define GP_FETCH(name, address, value) __scoped_atomic_fetch_##name(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#else
#define GP_FETCH(name, address, value) __atomic_fetch_##name(address, value, __ATOMIC_RELAXED)
#endif
#define GP_ATOMIC_add GP_FETCH
#define GP_ATOMIC_sub GP_FETCH
#define GP_ATOMIC_min GP_FETCH
#define GP_ATOMIC_max GP_FETCH
#define GP_ATOMIC_and GP_FETCH
#define GP_ATOMIC_or GP_FETCH
#define GP_ATOMIC_xor GP_FETCH
#define GP_ATOMIC_xchg(name, address, value) __atomic_exchange_n(address, value, __ATOMIC_RELAXED)
#define GP_ATOMIC_cmpxchg(name, address, expected, value) __sync_val_compare_and_swap(address, expected, value)

#define GP_LANES_RUN_TOGETHER 1
#define GP_REJOIN(lanes) __builtin_amdgcn_wave_barrier()
typedef ulong gp_lanes;
typedef struct { uint lane; } gp_subgroup;
static inline __attribute__((always_inline)) gp_lanes gp_ballot(gp_subgroup *subgroup, uint holds) {
    // LLVM 15 would otherwise reuse an earlier ballot of the same value, taken when other lanes were active.
    __asm__ volatile("" : "+v"(holds));
    // 33 is LLVM's "not equal".
    return __builtin_amdgcn_uicmp(holds, 0u, 33) & ~0ul >> (64 - GP_LANES);
}
#define gp_active(subgroup) gp_ballot(subgroup, 1)
#if GP_LANES == 64 && __has_builtin(__builtin_amdgcn_permlane16)
// From gfx10 on, a permute reaches only its own half of a wave of 64.
static inline uint gp_read32(gp_subgroup *subgroup, gp_lanes active, uint bits, uint lane) {
    uint found = 0;
    for (gp_lanes rest = active; rest; rest &= rest - 1) {
        uint source = __builtin_ctzl(rest), offered = __builtin_amdgcn_readlane(bits, source);
        found = source == lane ? offered : found;
    }
    return found;
}
#else
#define gp_read32(subgroup, active, bits, lane) (uint)__builtin_amdgcn_ds_bpermute((lane) * 4, (uint)(bits))
#endif
#define gp_read64(subgroup, active, bits, lane) \
    ((ulong)gp_read32(subgroup, active, (bits) >> 32, lane) << 32 | gp_read32(subgroup, active, bits, lane))
