// build: | optimized: -O | lines: -g | v16: --target-env=vulkan1.3 | v10: --target-env=vulkan1.0
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 1) in;
#include "check.glsl"

struct Pair { uint first; uint rest[2]; };

const uint PRIMES[6] = {2, 3, 5, 7, 11, 13};
const Pair PAIRS[2] = {Pair(1, uint[](2, 3)), Pair(4, uint[](5, 6))};
uint calls = 100;

Pair bumped(inout uint counter, Pair pair) {
    calls++;
    counter += 2;
    pair.rest[counter % 2] += 10;
    return pair;
}

uint first_factor(uint number) {
    for (uint at = 0; at < 6; at++) {
        if (number % PRIMES[at] == 0) return PRIMES[at];
    }
    return number;
}

uint falls_through(uint selector) {
    uint sum = 0;
    switch (selector) {
    case 1: sum += 1;
    case 2: sum += 10; break;
    case 3: return 77;
    default: sum += 100;
    case 4: sum += 1000;
    }
    return sum;
}

void main() {
    uint a = U(1), b = U(2), c = U(3), before = 0;
    for (uint round = 0; round < U(4); round++) {
        before = a;
        uint held = a;
        a = b, b = c, c = held;
    }
    SAME(a * 1000 + b * 100 + c * 10 + before, 2311);

    uint sum = 0, outer = 0;
    do {
        for (uint inner = 0;; inner++) {
            if (inner == outer) break;
            if (inner % 2 == 1) continue;
            sum += inner + 1;
        }
    } while (++outer < U(5) && sum < 100);
    SAME(sum, 10);

    SAME(first_factor(U(77)), 7); SAME(first_factor(U(17)), 17);
    SAME(falls_through(U(1)), 11); SAME(falls_through(U(2)), 10); SAME(falls_through(U(3)), 77); SAME(falls_through(U(9)), 1100);

    uint counter = U(1);
    Pair pair = bumped(counter, bumped(counter, PAIRS[U(1)]));
    SAME(pair.first + pair.rest[0] + pair.rest[1], 35); SAME(counter, 5); SAME(calls, 102); SAME(PAIRS[1].rest[U(1)], 6);
}
