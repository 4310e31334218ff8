// build: | optimized: -O
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
#include "check.glsl"

void main() {
    int largest = I(0x7fffffff), smallest = I(0x80000000);
    TRUE(largest + 1 < largest);
    SAME(-smallest, 0x80000000u);
    SAME(abs(smallest), 0x80000000u);
    SAME(I(-7) / 2, -3);
    SAME(I(-8) >> 1, -4);
    SAME(uint(I(-8)) >> 1, 0x7ffffffcu);
    // Any value will do, but no trap.
    unused = uint(I(5) / I(0) + I(5) % I(0) + smallest / I(-1) + smallest % I(-1)) + U(5) / U(0) + U(5) % U(0);

    SAME(uint8_t(U(200)) + uint8_t(U(100)), 44);
    SAME((uint8_t(U(200)) + uint8_t(U(100))) / uint8_t(U(2)), 22);
    SAME(uint16_t(U(65535)) * uint16_t(U(65535)), 1);
    SAME(int8_t(I(-128)) >> 7, -1);
    SAME(int16_t(I(-300)) / int16_t(I(7)), -42);
    TRUE(int8_t(I(200)) < int8_t(I(1)));
    SAME(max(int16_t(I(-1)), int16_t(I(1))), 1);
    SAME(~uint8_t(U(15)), 240);
    SAME(pack32(u8vec4(U(1), U(2), U(3), U(4))), 0x04030201u);
    SAME(unpack16(U(0x12345678)).y, 0x1234);
    SAME(unpack8(I(0x00800000)).z, -128);

    uint64_t wide = uint64_t(U(0xffffffffu)) * uint64_t(U(0xfffffffeu));
    SAME(wide >> 32, 0xfffffffdu);
    SAME(int64_t(I(-5)) >> 40, -1);
    SAME(int64_t(wide) / int64_t(I(-65536)) >> 16, 2);
    SAME(unpackUint2x32(wide).x, 2);

    uint carry, high, low;
    SAME(uaddCarry(U(0xffffffffu), U(2), carry), 1); SAME(carry, 1);
    SAME(usubBorrow(U(1), U(2), carry), -1); SAME(carry, 1);
    umulExtended(U(0x80000000u), U(6), high, low); SAME(high, 3); SAME(low, 0);
    int signed_high, signed_low;
    imulExtended(I(-2), largest, signed_high, signed_low); SAME(signed_high, -1); SAME(signed_low, 2);

    SAME(bitfieldExtract(U(0xabcd1234u), I(0), I(32)), 0xabcd1234u);
    SAME(bitfieldExtract(I(0xf0), I(4), I(4)), -1);
    SAME(bitfieldExtract(I(0xf0), I(4), I(0)), 0);
    SAME(bitfieldInsert(U(0xffff), U(0), I(4), I(8)), 0xf00f);
    SAME(findMSB(U(0)), -1); SAME(findLSB(U(0)), -1); SAME(findMSB(I(-1)), -1); SAME(findMSB(I(-9)), 3);
    SAME(sign(I(-9)), -1); SAME(clamp(I(-9), -2, 5), -2); SAME(clamp(U(-9), 2u, 5u), 5);

    bvec3 less = lessThan(ivec3(I(1), I(5), I(-1)), ivec3(2));
    TRUE(uvec3(less) == uvec3(1, 0, 1));
    TRUE(any(less) && !all(less) && not(less) == bvec3(false, true, false));
    TRUE(mix(uvec3(7), uvec3(U(9)), less) == uvec3(9, 7, 9));
    uvec4 lanes = uvec4(U(10), 11, 12, 13);
    lanes[U(2)] = 99;
    SAME(lanes.wzyx[U(1)], 99);
}
