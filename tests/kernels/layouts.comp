// build: --target-env=vulkan1.2 | optimized: --target-env=vulkan1.2 -O
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;

struct Item { vec3 position; float weights[2]; };

// Word n of the input holds n, so each value read tells where it came from.
layout(binding = 0, std140) uniform Padded { float padded[2]; Item padded_item; layout(row_major) mat2x3 by_rows; mat2x3 by_columns; };
layout(binding = 1, scalar) readonly buffer Tight { float skipped; vec4 misaligned; Item items[]; };
layout(binding = 2, std430) buffer Results { vec3 triple; float after_triple; Item copied; layout(row_major) mat2 stored; float seen[]; };
layout(binding = 2, std430) buffer Punned { uint words[]; };
layout(push_constant) uniform Push { layout(offset = 8) uint picks[3]; };

void main() {
    uint one = picks[picks[0]];
    triple = items[one].position;
    copied = padded_item;
    stored = mat2(by_columns);
    mat2x3 whole = by_rows;
    seen[0] = padded[one];
    seen[1] = by_rows[one][2];
    seen[2] = whole[1].y + 100 * by_rows[one - 1].z;
    seen[3] = dot(misaligned, vec4(1, 10, 100, 1000));
    seen[4] = items.length();
    words[21] = 0x40400000u;
}
