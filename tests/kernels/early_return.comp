#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };

shared uint mirror[64];

void main() {
    uint at = gl_LocalInvocationIndex, count = values.length();
    if (at >= count) return;
    mirror[count - 1 - at] = values[at];
    barrier();
    values[at] = mirror[at];
}
