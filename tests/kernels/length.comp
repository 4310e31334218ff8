// build: | bytes: -DBYTES
#version 450
#extension GL_EXT_shader_8bit_storage : enable
layout(local_size_x = 1) in;
#ifdef BYTES
layout(binding = 0) readonly buffer Items { uint8_t items[]; };
#else
layout(binding = 0) readonly buffer Items { uint items[]; };
#endif
layout(binding = 1) writeonly buffer Length { uint count; };

void main() {
    count = items.length();
}
