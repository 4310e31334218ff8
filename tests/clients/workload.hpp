// Pieces of work that check their own results, and between them use most of the library.
#include <gpuproxy.hpp>
#include <numeric>

using words = std::vector<uint32_t>;

inline void expect(bool holds, const char *what) {
    if (!holds) throw std::logic_error(what);
}

inline words counting(size_t count, uint32_t first) {
    words all(count);
    std::iota(all.begin(), all.end(), first);
    return all;
}

inline gp::kernel kernel_named(const gp::device &device, const char *entry) {
    return gp::kernel(gp::program::wgsl(device, R"(
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @group(0) @binding(1) var picture: texture_2d<f32>;
        @group(0) @binding(2) var blend: sampler;
        @compute @workgroup_size(64) fn increment(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; }
        @compute @workgroup_size(1) fn look() { data[0] = u32(round(textureSampleLevel(picture, blend, vec2f(0.5), 0).r * 255)); })"),
                      entry);
}

// Each takes a number that its data depends on.
inline void (*const workload[])(const gp::device &, uint32_t) = {
    [](const gp::device &device, uint32_t seed) {
        const gp::queue queue(device);
        for (size_t count : {3, 5000, 150000}) {
            gp::buffer<uint32_t> first(device, count + 1), second(device, count);
            words values = counting(count, seed);
            queue.write(first.sub(1), values);
            queue.copy(second, first.sub(1));
            queue.fill(second.sub(count / 2), 7);
            std::fill(values.begin() + long(count / 2), values.end(), 7);
            expect(queue.read(second) == values, "a transfer went wrong");
        }
    },
    [](const gp::device &device, uint32_t seed) {
        const gp::queue queue(device), background(device, -1), timed = gp::queue::timed(device);
        const gp::kernel increment = kernel_named(device, "increment");
        const gp::buffer data(device, counting(64, seed));
        const gp::graph twice(device);
        for (int round = 0; round < 2; round++) twice.recorder().launch(increment, 1, data);
        queue.replay(twice);
        background.wait(queue.call([] {}));
        background.launch(increment, 1, data);
        timed.wait(background.record());
        timed.launch(increment, 1, data);
        timed.record().wait();
        expect(queue.read(data) == counting(64, seed + 4), "a launch was lost");
    },
    [](const gp::device &device, uint32_t seed) {
        const gp::queue queue(device);
        const gp::image picture(device, gp::rgba8, 8, 8);
        const gp::buffer<uint32_t> seen(device, 1, gp::memory::host);
        queue.write(picture, words(64, seed % 256));
        queue.launch(kernel_named(device, "look"), 1, seen, picture, gp::nearest);
        expect(queue.map(seen, gp::access::read)[0] == seed % 256, "a sample was wrong");
    },
    [](const gp::device &device, uint32_t seed) {
        const gp::queue queue(device);
        const gp::buffer<uint32_t> spaced(device, 4000), pinned(device, 100000, gp::memory::host), large(device, 100000);
        const words rows = counting(2000, seed);
        const gp_layout layout{{0, 0, 0}, 16, 0};
        const uint64_t extent[] = {8, 1000, 1};
        gp::check(gp_write_rect(queue.get(), spaced.get(), &layout, rows.data(), nullptr, extent));
        expect(queue.read(spaced.sub(3996)) == words{seed + 1998, seed + 1999, 0, 0}, "a rect was wrong");
        pinned.host()[99999] = seed;
        queue.write(large, pinned.host());
        expect(queue.read(large.sub(99999)) == words{seed}, "a pinned transfer was wrong");
    },
};
