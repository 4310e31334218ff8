#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { uint64_t wide; double precise_; float16_t half_; int16_t short_; int8_t bytes[4]; };

void main() {
    wide = wide * 3ul + 1ul;
    precise_ = precise_ + 1e-12lf;
    half_ = half_ * float16_t(1.5);
    short_ = short_ * int16_t(300);
    bytes[1] = bytes[0] >> 1;
}
