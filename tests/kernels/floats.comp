// build: | optimized: -O
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
#include "check.glsl"

void rounding() {
    NEAR(roundEven(F(2.5)), 2.0); NEAR(round(F(2.6)), 3.0); NEAR(trunc(F(-2.7)), -2.0);
    NEAR(floor(F(-2.2)), -3.0); NEAR(ceil(F(2.2)), 3.0); NEAR(fract(F(-2.25)), 0.75);
    NEAR(mod(F(-1.0), F(3.0)), 2.0); NEAR(sign(F(-3.0)), -1.0); NEAR(abs(F(-3.0)), 3.0);
    float whole;
    NEAR(modf(F(-2.25), whole), -0.25); NEAR(whole, -2.0);
    NEAR(modf(uintBitsToFloat(U(0x7f800000)), whole), 0.0);
    int exponent;
    NEAR(frexp(F(24.0), exponent), 0.75); SAME(exponent, 5); NEAR(ldexp(F(0.75), I(5)), 24.0);
    SAME(int(F(-2.9)), -2); SAME(uint(F(3e9)), 3000000000u); NEAR(float(I(-3)), -3.0); NEAR(float(U(-1)), 4294967296.0);
}

void functions() {
    float x = F(0.5);
    NEAR(sin(x), 0.479426); NEAR(cos(x), 0.877583); NEAR(tan(x), 0.546302);
    NEAR(asin(x), 0.523599); NEAR(acos(x), 1.047198); NEAR(atan(x), 0.463648); NEAR(atan(x, F(-1.0)), 2.677945);
    NEAR(sinh(x), 0.521095); NEAR(cosh(x), 1.127626); NEAR(tanh(x), 0.462117);
    NEAR(asinh(x), 0.481212); NEAR(acosh(x + 1), 0.962424); NEAR(atanh(x), 0.549306);
    NEAR(exp(x), 1.648721); NEAR(exp2(x), 1.414214); NEAR(log(x), -0.693147); NEAR(log2(x), -1.0);
    NEAR(pow(x, F(3.0)), 0.125); NEAR(sqrt(x), 0.707107); NEAR(inversesqrt(x), 1.414214);
    NEAR(degrees(x), 28.64789); NEAR(radians(F(90.0)), 1.570796); NEAR(fma(x, x, x), 0.75);
    NEAR(mix(2.0, 4.0, x), 3.0); NEAR(step(0.5, x), 1.0); NEAR(step(0.6, x), 0.0); NEAR(smoothstep(0.0, 2.0, x), 0.15625);
    NEAR(clamp(x, 0.7, 0.9), 0.7); NEAR(min(x, 0.1), 0.1); NEAR(max(x, 0.1), 0.5);
}

void geometry() {
    vec3 a = vec3(F(3.0), 0, 4), up = vec3(0, 0, F(1.0));
    NEAR(length(a), 5.0); NEAR(distance(a, up), 4.242641); NEAR(dot(a, up), 4.0); NEAR(normalize(a).x, 0.6);
    NEAR(cross(a, up).y, -3.0); NEAR(reflect(a, up).z, -4.0); NEAR(faceforward(a, up, up).x, -3.0);
    NEAR(refract(-normalize(a), up, 0.5).z, -0.953939); NEAR(refract(-normalize(a), up, 2.0).z, 0.0);
}

void matrices() {
    mat3x2 wide = mat3x2(F(1.0), 2, 3, 4, 5, 6);
    NEAR((wide * vec3(1, 10, 100)).y, 642.0); NEAR((vec2(1, 10) * wide).z, 65.0);
    NEAR((wide * transpose(wide))[1][0], 44.0); NEAR((wide * F(2.0))[U(2)][U(0)], 10.0);
    NEAR(outerProduct(wide[0], vec3(7, 8, 9))[2][1], 18.0);
    mat4 square = mat4(F(2.0), 0, 1, 0, 1, 3, 0, 0, 0, 1, 4, 2, 5, 0, 0, 1);
    NEAR(determinant(mat2(square)), 6.0); NEAR(determinant(mat3(square)), 25.0); NEAR(determinant(square), 55.0);
    mat4 identity = inverse(square) * square;
    for (int at = 0; at < 16; at++) NEAR(identity[at / 4][at % 4], at % 5 == 0 ? 1.0 : 0.0);
}

void packing() {
    SAME(packUnorm4x8(vec4(F(0.2), 2, -1, 1)), 0xff00ff33u); SAME(packSnorm4x8(vec4(F(-1.0), 2, 0, 0.2)), 0x19007f81u);
    SAME(packUnorm2x16(vec2(F(0.2), 1)), 0xffff3333u); SAME(packSnorm2x16(vec2(F(-2.0), 1)), 0x7fff8001u);
    SAME(packHalf2x16(vec2(F(1.0), -2)), 0xc0003c00u); NEAR(unpackHalf2x16(U(0xc0003c00u)).y, -2.0);
    NEAR(unpackUnorm4x8(U(0x3300)).y, 0.2); NEAR(unpackSnorm4x8(U(0x80)).x, -1.0);
    NEAR(unpackUnorm2x16(U(0x33330000)).y, 0.2); NEAR(unpackSnorm2x16(U(0xc000)).x, -0.5);
    NEAR(packDouble2x32(uvec2(U(0), 0x40080000u)), 3.0); SAME(unpackDouble2x32(double(F(3.0))).y, 0x40080000u);
}

void precision_() {
    float nan = uintBitsToFloat(U(0x7fc00000)), infinity = uintBitsToFloat(U(0x7f800000));
    TRUE(isnan(nan) && !isnan(infinity) && isinf(-infinity));
    const float LIMITS[2] = {-1.0 / 0.0, 0.0 / 0.0};
    TRUE(LIMITS[U(0)] == -infinity && isnan(LIMITS[U(1)]));
    // Fused, these would keep the 2^-24 that the product's rounding drops.
    float a = F(1.000244140625), b = F(1.00048828125);
    precise float unfused = a * a - b;
    SAME(floatBitsToUint(unfused), 0);
    TRUE(double(a) * double(a) - double(b) > 0);

    float16_t large = float16_t(F(2048.0)), one = float16_t(F(1.0));
    precise float16_t rounded = (large + one) - large;
    NEAR(rounded, 0.0);
    NEAR(sqrt(float16_t(F(6.25))), 2.5); TRUE(-large < one); SAME(int(-large), -2048); NEAR(float16_t(I(-7)), -7.0);
    NEAR(dot(f16vec2(one, one + one), f16vec2(3, 4)), 11.0); SAME(float16BitsToUint16(one), 0x3c00);
}

void main() {
    rounding();
    functions();
    geometry();
    matrices();
    packing();
    precision_();
}
