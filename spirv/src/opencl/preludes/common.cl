// What every translation uses. A target's own prelude comes first, and what it defines is left out here.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

#define GP_INLINE static inline __attribute__((always_inline, unused))
#ifndef GP_FUNCTION
#define GP_FUNCTION GP_INLINE
#endif
#ifndef GP_UNROLL
#define GP_UNROLL
#endif

#define GP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GP_ONES(bits) (~0ul >> (64 - (bits)))

// The grid. Bounding the local id lets the compiler drop most clamps on indices into shared memory.

#ifndef GP_LOCAL_ID
#define GP_LOCAL_ID get_local_id
#define GP_GROUP_ID get_group_id
#define GP_GROUP_COUNT get_num_groups
#endif
#define GP_INVOCATIONS (GP_WIDTH * GP_HEIGHT * GP_DEPTH)
#define GP_WORKGROUP_SIZE ((uint3)(GP_WIDTH, GP_HEIGHT, GP_DEPTH))
#define GP_AXES(query) ((uint3)((uint)query(0), (uint)query(1), (uint)query(2)))
#define GP_BELOW(id, size) (((size) & ((size) - 1)) == 0 ? (uint)(id) & ((size) - 1) : GP_MIN((uint)(id), (size) - 1))
#define GP_LOCAL_IDS ((uint3)(GP_BELOW(GP_LOCAL_ID(0), GP_WIDTH), GP_BELOW(GP_LOCAL_ID(1), GP_HEIGHT), GP_BELOW(GP_LOCAL_ID(2), GP_DEPTH)))
#define GP_IDS_OF(index) ((uint3)((index) % GP_WIDTH, (index) / GP_WIDTH % GP_HEIGHT, (index) / GP_WIDTH / GP_HEIGHT))
#define GP_SET_UP(ids) \
    uint3 local_id = ids; \
    uint index = (local_id.z * GP_HEIGHT + local_id.y) * GP_WIDTH + local_id.x; \
    c->subgroup.lane = index % GP_LANES, c->waits = 1, c->push = (uchar *)arguments.push

// Buffers. Outside its buffer a load gives zero and a store does nothing.

#define GP_ANY(type) \
    typedef type __attribute__((may_alias)) any_##type; \
    typedef type##2 __attribute__((may_alias)) any_##type##2; \
    typedef type##4 __attribute__((may_alias)) any_##type##4;
GP_ANY(uchar) GP_ANY(ushort) GP_ANY(uint) GP_ANY(ulong) GP_ANY(float)

#define GP_REST(size, used) ((size) - GP_MIN((size), (uint)(used)))
#define GP_FITS(space, type, base, size, offset) (!GP_CONFINED || (offset) < GP_REST(size, sizeof(type) - 1))
#define GP_ADDRESS(space, type, base, size, offset) ((space any_##type *)((base) + (offset)))
#define GP_LOAD(space, type, base, size, offset) \
    (GP_FITS(space, type, base, size, offset) ? *GP_ADDRESS(space, type, base, size, offset) : (type)0)
#define GP_STORE(space, type, base, size, offset, value) \
    if (GP_FITS(space, type, base, size, offset)) *GP_ADDRESS(space, type, base, size, offset) = (value)
#define GP_CLEAR(space, object, first, step) \
    for (uint byte = first; byte < sizeof(object); byte += step) ((space uchar *)&(object))[byte] = 0

typedef struct { __global uchar *base; uint size, offset; } gp_reference;
GP_INLINE gp_reference gp_refer(__global uchar *base, uint size, uint offset) {
    gp_reference reference = {base, size, offset};
    return reference;
}
GP_INLINE gp_reference gp_no_reference(void) { return gp_refer(0, 0, 0); }

// Integers. Division never traps.

#define GP_INTEGERS(bits, type) \
    GP_INLINE u##type gp_sdiv##bits(type a, type b) { return b == 0 ? 0 : b == -1 ? -(u##type)a : (u##type)(a / b); } \
    GP_INLINE u##type gp_srem##bits(type a, type b) { return b == 0 || b == -1 ? 0 : a % b; } \
    GP_INLINE u##type gp_smod##bits(type a, type b) { \
        type rest = gp_srem##bits(a, b); \
        return rest != 0 && (rest ^ b) < 0 ? rest + b : rest; \
    } \
    GP_INLINE u##type gp_low##bits(uint count) { return count >= bits ? ~(u##type)0 : ((u##type)1 << count) - 1; } \
    GP_INLINE u##type gp_extract##bits(u##type from, uint offset, uint count) { return from >> offset & gp_low##bits(count); } \
    GP_INLINE u##type gp_extract_signed##bits(u##type from, uint offset, uint count) { \
        return count ? (type)(from << (bits - offset - count)) >> (bits - count) : 0; \
    } \
    GP_INLINE u##type gp_insert##bits(u##type into, u##type field, uint offset, uint count) { \
        return (into & ~(gp_low##bits(count) << offset)) | (field & gp_low##bits(count)) << offset; \
    } \
    GP_INLINE u##type gp_highest##bits(u##type value) { return bits - 1 - clz(value); } \
    GP_INLINE u##type gp_reverse##bits(u##type value) { \
        u##type mask = ~(u##type)0; \
        for (uint span = bits / 2; span; span /= 2) { \
            mask ^= mask << span; \
            value = (value >> span & mask) | (value << span & ~mask); \
        } \
        return value; \
    }
GP_INTEGERS(32, int) GP_INTEGERS(64, long)

// Floats. A half is computed as a float, which rounds to the same result.

#ifndef GP_HAS_HALVES
GP_INLINE float gp_from_half(ushort bits) { return vload_half(0, (const half *)&bits); }
GP_INLINE ushort gp_to_half(float value) {
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}
#endif
GP_INLINE ushort gp_to_half_towards_zero(float value) {
    ushort bits = gp_to_half(value);
    return bits - (fabs(gp_from_half(bits)) > fabs(value));
}
GP_INLINE float gp_quantize(float value) {
    ushort bits = gp_to_half(value);
    return gp_from_half(bits & 0x7c00 ? bits : bits & 0x8000);
}

// These may not be fused with one another.
#ifndef GP_EXACT
#define GP_EXACT(name, sign, type) \
    GP_INLINE type gp_##name##_##type(type a, type b) { \
        volatile type left = a, right = b, result = left sign right; \
        return result; \
    }
#endif
#define GP_EXACTS(type) GP_EXACT(add, +, type) GP_EXACT(sub, -, type) GP_EXACT(mul, *, type)
GP_EXACTS(float)

#ifdef cl_khr_fp64
GP_ANY(double) GP_EXACTS(double)
// Rounding to odd on the way keeps the second rounding right.
GP_INLINE ushort gp_double_to_half(double value) {
    float near = (float)value;
    uint towards_zero = as_uint(near) - (fabs((double)near) > fabs(value));
    return gp_to_half(as_float(towards_zero | (near < value || near > value)));
}
GP_INLINE ushort gp_double_to_half_towards_zero(double value) {
    ushort bits = gp_double_to_half(value);
    return bits - (fabs((double)gp_from_half(bits)) > fabs(value));
}
#endif

#define GP_PI(type) GP_PI_##type
#define GP_PI_float 3.14159265358979f
#define GP_PI_double 3.14159265358979323846
#define GP_SMOOTH(t) ((t) * (t) * (3 - 2 * (t)))
#define GP_EXPONENT(x) ((x) != 0 && fabs(x) < INFINITY ? ilogb(x) + 1 : 0)

// Atomics and barriers.

#ifndef GP_ATOMIC32
#define GP_ATOMIC32(name, ...) atomic_##name(__VA_ARGS__)
#define GP_ATOMIC64(name, ...) atom_##name(__VA_ARGS__)
#endif
#ifndef GP_BARRIER
#define GP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#ifndef GP_FENCE_WORKGROUP
#define GP_FENCE_WORKGROUP() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#if !defined(GP_FENCE_DEVICE) && defined(__AMDGCN__)
#define GP_FENCE_DEVICE() __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent")
#elif !defined(GP_FENCE_DEVICE)
// OpenCL 1.2 has nothing wider.
#define GP_FENCE_DEVICE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

#define GP_DEFINE_ATOMIC_LOOP(name, space, type, raw, bits, combined) \
    GP_INLINE type name(volatile __##space raw *address, type value) { \
        for (raw seen = *address;;) { \
            type old = as_##type(seen); \
            raw found = GP_ATOMIC##bits(cmpxchg, address, seen, as_##raw(combined)); \
            if (found == seen) return old; \
            seen = found; \
        } \
    }
#define GP_DEFINE_ATOMIC_MIN GP_DEFINE_ATOMIC_LOOP
#define GP_DEFINE_ATOMIC_MAX GP_DEFINE_ATOMIC_LOOP
#ifndef GP_DEFINE_ATOMIC_ADD
#define GP_DEFINE_ATOMIC_ADD GP_DEFINE_ATOMIC_LOOP
#endif

// Subgroups. A target that has none gets subgroups of one invocation.

#ifndef GP_LANES_RUN_TOGETHER
#define GP_LANES_RUN_TOGETHER 0
typedef uint gp_lanes;
typedef struct { uint lane; } gp_subgroup;
#define gp_active(subgroup) 1u
#define gp_ballot(subgroup, holds) (uint)((holds) != 0)
#define gp_read32(subgroup, active, bits, lane) (uint)(bits)
#define gp_read64(subgroup, active, bits, lane) (ulong)(bits)
#endif
#ifndef GP_REJOIN
#define GP_REJOIN(lanes)
#endif

#define GP_ALL_LANES ((gp_lanes)GP_ONES(GP_LANES))
GP_INLINE gp_lanes gp_lanes_below(uint end) { return end >= GP_LANES ? GP_ALL_LANES : ((gp_lanes)1 << end) - 1; }
GP_INLINE uint gp_lowest(gp_lanes lanes) { return popcount((gp_lanes)((lanes & -lanes) - 1)); }
GP_INLINE uint4 gp_vector_of(gp_lanes lanes) { return (uint4)((uint)lanes, (uint)((ulong)lanes >> 32), 0u, 0u); }
GP_INLINE gp_lanes gp_mask_of(uint4 vector) { return ((ulong)vector.y << 32 | vector.x) & GP_ALL_LANES; }

// Combines the active lanes of a cluster, or with a cluster of 0 those below `end`.
#define GP_DEFINE_FOLD(name, type, bits, identity, combined) \
    GP_INLINE type name##_combine(type a, type b) { return combined; } \
    GP_FUNCTION type name(gp_subgroup *subgroup, type value, uint cluster, uint end) { \
        gp_lanes active = gp_active(subgroup); \
        uint own = subgroup->lane; \
        if (GP_LANES_RUN_TOGETHER && active == GP_ALL_LANES) { \
            for (uint span = 1; span < (cluster ? cluster : GP_LANES); span *= 2) { \
                type other = gp_read##bits(subgroup, active, value, (cluster ? own ^ span : own - span) % GP_LANES); \
                if (cluster || own >= span) value = name##_combine(other, value); \
            } \
            if (cluster || end != own) return value; \
            value = gp_read##bits(subgroup, active, value, (own - 1) % GP_LANES); \
            return own ? value : identity; \
        } \
        type total = identity; \
        for (gp_lanes rest = active; rest; rest &= rest - 1) { \
            uint lane = gp_lowest(rest); \
            type other = gp_read##bits(subgroup, active, value, lane); \
            if (cluster ? (lane ^ own) < cluster : lane < end) total = name##_combine(total, other); \
        } \
        return total; \
    }
