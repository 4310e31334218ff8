// Every body pulls on every other. A body is a place and a velocity in the plane, and all have one mass.

struct Body { place: vec2f, velocity: vec2f }

override side: u32;
override pull: f32;
const STEP = 0.01;
const SOFTENING = 0.002;

@group(0) @binding(0) var<storage> before: array<Body>;
@group(0) @binding(1) var<storage, read_write> after: array<Body>;
@group(0) @binding(2) var<storage, read_write> exposure: array<atomic<u32>>;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&before) {
        return;
    }
    var body = before[id.x];
    for (var other = 0u; other < arrayLength(&before); other++) {
        let toward = before[other].place - body.place;
        let nearness = inverseSqrt(dot(toward, toward) + SOFTENING);
        body.velocity += toward * (pull * STEP * nearness * nearness * nearness);
    }
    body.place += body.velocity * STEP;
    after[id.x] = body;

    let pixel = (body.place / 4 + 0.5) * f32(side);
    if all(pixel >= vec2f(0)) && all(pixel < vec2f(f32(side))) {
        atomicAdd(&exposure[u32(pixel.y) * side + u32(pixel.x)], 1u);
    }
}
