// For kernels that check themselves. U, I and F hide a value from the compiler, so that the operation runs.
layout(binding = 0) buffer Report { uint zero, made, failed, unused; uvec4 failures[]; };

void report(bool holds, int line, uint found, uint expected) {
    atomicAdd(made, 1u);
    if (!holds) failures[atomicAdd(failed, 1u) % 255u] = uvec4(line, found, expected, gl_LocalInvocationIndex);
}
void same(int line, uint found, uint expected) { report(found == expected, line, found, expected); }
void near(int line, float found, float expected) {
    report(abs(found - expected) <= 1e-3 * max(1.0, abs(expected)), line, floatBitsToUint(found), floatBitsToUint(expected));
}

#define SAME(found, expected) same(__LINE__, uint(found), uint(expected))
#define TRUE(condition) SAME(condition, true)
#define NEAR(found, expected) near(__LINE__, float(found), expected)
#define U(value) (uint(value) + zero)
#define I(value) (int(value) + int(zero))
#define F(value) uintBitsToFloat(floatBitsToUint(float(value)) + zero)
