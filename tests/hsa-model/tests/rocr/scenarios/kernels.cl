// Workgroups have 64 work-items.
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * 64 + LOCAL_ID)

kernel void append_digit(global uint *data, uint digit) { data[GLOBAL_ID] = data[GLOBAL_ID] * 10 + digit; }

// Reverses each workgroup's values, by way of scratch and local memory.
kernel void reverse(global uint *data, uint slot) {
    volatile uint spilled[64];
    local uint exchanged[64];
    spilled[slot] = data[GLOBAL_ID];
    exchanged[LOCAL_ID] = spilled[slot];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    data[GLOBAL_ID] = exchanged[63 - LOCAL_ID];
}

// Says that it has started, and runs until the host sets the second word.
kernel void spin(volatile global uint *data, uint unused) {
    data[0] = 1;
    while (data[1] != 1) {}
}

kernel void trap(global uint *data, uint unused) { __builtin_trap(); }

kernel void nonsense(global uint *data, uint unused) { __asm volatile(".long 0xffffffff, 0xffffffff"); }
