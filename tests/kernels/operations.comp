// build: -O
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) writeonly buffer Results { uint results[][16]; };

void main() {
    uint at = gl_GlobalInvocationID.x, a = inputs[at].x, b = inputs[at].y, divisor = (b >> (a & 31)) | 2;
    int signed_divisor = int(b) >> (a & 31) << 1 | (b == 0 ? 2 : 0) | 4;
    results[at] = uint[](
        a / divisor, a % divisor, uint(int(a) / signed_divisor), uint(int(a) >> (b & 31)),
        bitfieldReverse(a), uint(bitCount(a)), uint(findLSB(a)), uint(findMSB(int(a))),
        uint(bitfieldExtract(int(a), int(b & 15), int(b >> 4 & 15))), uint(int(int8_t(a) * int8_t(b))),
        uint(uint16_t(a) - uint16_t(b)), uint(int(min(int16_t(a), int16_t(b)))), uint(int64_t(int(a)) * int64_t(b) >> 32),
        floatBitsToUint(float(int(a) >> 8)), uint(int(float(int(a) >> 8) * 0.25)),
        uint(float16BitsToUint16(float16_t(int(a & 63) - 32) * float16_t(int(b & 31) + 1))));
}
