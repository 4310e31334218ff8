KERNEL void stencil(GLOBAL float *next, GLOBAL const float *field) {
    uint side = GROUP_COUNT(0) * 32, x = GLOBAL_ID(0), y = GLOBAL_ID(1), at = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
    next[at] = 0.5f * field[at] + 0.125f * (field[at - 1] + field[at + 1] + field[at - side] + field[at + side]);
}
