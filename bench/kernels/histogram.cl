KERNEL void histogram(GLOBAL uint *totals, GLOBAL const uint *words) {
    SHARED uint counts[256];
    uint own = LOCAL_ID(0), first = GROUP_ID(0) * 16384 + own;
    counts[own] = 0;
    BARRIER();
    for (uint step = 0; step < 64; step++) {
        uint word = words[first + step * 256];
        for (uint shift = 0; shift < 32; shift += 8) ATOMIC_ADD(&counts[word >> shift & 255], 1u);
    }
    BARRIER();
    ATOMIC_ADD(&totals[own], counts[own]);
}
