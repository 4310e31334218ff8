#version 450
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Next { float next[]; };
layout(binding = 1) readonly buffer Field { float field[]; };

void main() {
    uint side = gl_NumWorkGroups.x * 32, x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, at = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
    next[at] = 0.5 * field[at] + 0.125 * (field[at - 1] + field[at + 1] + field[at - side] + field[at + side]);
}
