KERNEL void increment(GLOBAL uint *counters) {
    counters[GLOBAL_ID(0)] += 1;
}
