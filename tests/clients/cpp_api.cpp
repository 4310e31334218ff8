// Goes through every call of gpuproxy.hpp.
#include <atomic>
#include <gpuproxy.hpp>
#include <iostream>
#include <thread>

#define EXPECT(...) ((__VA_ARGS__) ? void() : throw std::logic_error("line " + std::to_string(__LINE__)))
#define FAILS(status, ...) EXPECT(status_of([&] { __VA_ARGS__; }) == (status))

using std::chrono::milliseconds;
using words = std::vector<uint32_t>;

template <class Call> static gp_status status_of(Call call) try {
    return call(), GP_OK;
} catch (const gp::error &failure) {
    return failure.status();
}

static const char *const source = R"(
    struct Terms { factor: u32, bias: f32 }
    override extra = 0u;
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @group(0) @binding(1) var<uniform> terms: Terms;
    @group(2) @binding(3) var<storage> table: array<u32>;
    @group(2) @binding(4) var picture: texture_2d<f32>;
    @group(2) @binding(5) var blend: sampler;
    @compute @workgroup_size(4) fn scale(@builtin(global_invocation_id) id: vec3u) {
        data[id.x] = data[id.x] * terms.factor + u32(terms.bias) + extra;
    }
    @compute @workgroup_size(1) fn look() {
        data[0] = table[1] + u32(round(textureSampleLevel(picture, blend, vec2f(0.5), 0).r * 25.5));
    })";

struct terms {
    uint32_t factor;
    float bias;
};

static void transfers(const gp::device &device, const gp::queue &queue) {
    const uint32_t plain[] = {1, 2, 3, 4, 5, 6};
    gp::buffer data(device, plain, "data");
    gp::buffer<uint32_t> zeros(device, 6), empty(device, words{});
    queue.write(data.sub(1), {20, 30});
    queue.fill(data.sub(4, 1), 0);
    queue.copy(zeros.sub(2), data.sub(1).sub(1, 2));
    EXPECT(queue.read(data) == words{1, 20, 30, 4, 0, 6} && queue.read(zeros) == words{0, 0, 30, 4, 0, 0} && queue.read(empty).empty());

    std::array<uint32_t, 2> pair{};
    queue.write_async(zeros, gp::span(plain + 4, 2));
    queue.read_async(zeros, pair);
    queue.finish();
    EXPECT(pair[0] == 5 && pair[1] == 6);
    queue.map(data.sub(5))[0] = 60;
    EXPECT(queue.map(data, gp::access::read)[5] == 60);
    gp::buffer<uint32_t> pinned(device, 6, gp::memory::host);
    queue.read(data, pinned.host());
    EXPECT(pinned.sub(2).host()[0] == 30 && gp::buffer<uint16_t>(data.get()).size() == 12);

    for (uint32_t word : gp::buffer<uint32_t>(device, {5}, {gp::memory::host, std::string("brief")}).host()) EXPECT(word == 5);
    {
        auto first = queue.map(data), second = std::move(first);
        EXPECT(gp::span<const uint32_t>(second).size() == 6);
    }

    FAILS(GP_ERROR_OUT_OF_RANGE, queue.write(data.sub(0, 2), plain));
    FAILS(GP_ERROR_OUT_OF_RANGE, queue.read(data.sub(5), pair));
    FAILS(GP_ERROR_OUT_OF_RANGE, queue.copy(data.sub(1), zeros));
    FAILS(GP_ERROR_OUT_OF_RANGE, data.sub(7));
    FAILS(GP_ERROR_OUT_OF_RANGE, data.sub(1, SIZE_MAX));
    FAILS(GP_ERROR_OUT_OF_RANGE, gp::buffer<double>(device, SIZE_MAX / 4 + 2));
    FAILS(GP_ERROR_NULL_HANDLE, gp::queue().finish());

    gp_buffer *raw = data.get();
    gp::buffer<uint32_t> copy = data, moved = std::move(data);
    moved = {};
    EXPECT(queue.read(copy)[0] == 1);
    copy = zeros;
    FAILS(GP_ERROR_RELEASED_HANDLE, gp::buffer<char>{raw});
}

static void launches(const gp::device &device, const gp::queue &queue) {
    const gp::program code = gp::program::wgsl(device, source);
    gp::kernel scale(code, "scale", {{"extra", 100}}), look(code, "look");
    gp::buffer data(device, words(70, 1));
    const auto tail = gp::at(0, data.sub(64));
    queue.launch(scale, scale.cover(5), std::cref(tail), terms{2, 1.5f});
    queue.launch(scale, gp::buffer(device, words{1, 1, 1}), gp::at(1, terms{3, 0}), gp::at(0, data));
    EXPECT(queue.read(data.sub(3, 2)) == words{103, 1} && queue.read(data.sub(63)) == words{1, 103, 103, 103, 103, 103, 103});
    FAILS(GP_ERROR_MISSING_ARGUMENT, queue.launch(scale, 1, data));
    FAILS(GP_ERROR_OUT_OF_RANGE, queue.launch(scale, {1, -1}, data, terms{}));
    FAILS(GP_ERROR_IO, gp::kernel(device, "absent.spv"));

    EXPECT(gp::image(device, gp::rgba32f, 2, 1).byte_size() == 32 && gp::image(device, gp::r32f, 2, 1).byte_size() == 8);
    gp::image picture(device, gp::rgba8, 2, 1), twin(device, gp::rgba8, 2, 1);
    const words texels{100, 200};
    words back(2);
    queue.fill(twin, {1, 1, 1, 1});
    queue.read(twin, back);
    queue.write(picture, texels);
    queue.copy(twin, picture);
    queue.launch(look, 1, data.get(), gp::at(GP_SLOT(2, 3), words{0, 1000}), twin, gp::linear);
    EXPECT(back[1] == UINT32_MAX && queue.read(data)[0] == 1015);
    FAILS(GP_ERROR_OUT_OF_RANGE, queue.read(twin, words(1)));

    gp::graph graph(device);
    graph.recorder().fill(data, 1);
    graph.recorder().launch(scale, 1, data, terms{2, 0});
    queue.replay(graph);
    EXPECT(queue.read(data)[0] == 102);
    graph.update(0, gp::at(1, terms{5, 0}));
    queue.replay(graph);
    EXPECT(queue.read(data)[0] == 105);

    const auto block = gp::push(true, uint8_t{2}, 0.5);
    const gp::sampled both(twin, gp::nearest);
    const gp::detail::arguments list(block, both, gp::local(9), nullptr, texels.data());
    const auto is = [&](size_t at, uint32_t slot, uint32_t kind) { return list.data()[at].slot == slot && list.data()[at].kind == kind; };
    EXPECT(sizeof block == 16 && block.bytes[4] == 2 && list.size() == 6 && is(0, GP_PUSH, GP_ARG_BYTES));
    EXPECT(is(1, 0, GP_ARG_IMAGE) && is(2, 0, GP_ARG_SAMPLER) && is(3, 1, GP_ARG_LOCAL) && is(4, 2, GP_ARG_NULL) && is(5, 3, GP_ARG_POINTER));
}

static void events(const gp::device &device, const gp::queue &queue) {
    const gp::event gate = gp::event::on_host();
    const gp::group tasks = gp::group::ordered();
    const gp::queue timed = gp::queue::timed(device);
    const auto calls = std::make_shared<std::atomic<int>>(0);
    gp::buffer<float> data(device, 4096);
    queue.schedule(1, 0, milliseconds(1000));
    tasks.add(gate);
    tasks.add(queue, [&] { queue.call([calls] { *calls += 1; }); });
    tasks.add(timed, [&] { timed.migrate(data); });
    tasks.record().on_complete([calls](gp_status status) { *calls += status == GP_OK ? 10 : 1000; });
    EXPECT(!tasks.record().wait_for(milliseconds(5)) && *calls == 0);
    gate.signal();
    tasks.finish();
    timed.suspend();
    timed.fill(data, 2);
    timed.resume();
    EXPECT(timed.record().elapsed() < std::chrono::minutes(1) && gate.wait_for({}) && timed.read(data)[4095] == 2);

    FAILS(GP_ERROR_INVALID_VALUE, queue.record().elapsed());
    queue.call([] { throw std::bad_alloc(); });
    status_of([&] { queue.call([calls] { *calls += 1000; }); });
    FAILS(1, queue.finish());
    // Every function is freed, whether it was called or not.
    while (calls.use_count() > 1) std::this_thread::sleep_for(milliseconds(1));
    EXPECT(*calls == 11);
}

int main() try {
    const gp::device device = gp::open();
    const gp::queue queue(device);
    EXPECT(!gp::devices().empty() && device.info().memory_size > 0);
    FAILS(GP_ERROR_NO_DEVICE, gp::open("nothing"));
    for (auto test : {transfers, launches, events}) test(device, queue);
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
