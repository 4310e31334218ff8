#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Term { uint value; } terms[];
layout(push_constant) uniform Push { uint count; };

void main() {
    // Indexing by a variable leaves the array's length to the launch.
    uint last = count - 1;
    terms[last].value += 100 * count;
}
