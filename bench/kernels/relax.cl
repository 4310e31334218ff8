KERNEL void relax(GLOBAL float *next, GLOBAL const float *field) {
    uint at = GLOBAL_ID(0);
    next[at] = 0.4999f * (field[(at + 4095) % 4096] + field[(at + 1) % 4096]) + 1.0f;
}
