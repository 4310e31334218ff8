// Calls through gpuproxy.hpp, beside the same in C. The first grid is empty, so that no driver's time hides either.
#include <algorithm>
#include <cstdio>
#include <gpuproxy.hpp>

template <class Call> static double nanoseconds_for(int calls, Call call) {
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; done < calls; done++) call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / calls;
}

template <class InC, class InCpp> static void compare(const char *work, int calls, InC in_c, InCpp in_cpp) {
    std::array<double, 21> c, cpp;
    for (size_t run = 0; run < c.size(); run++) c[run] = nanoseconds_for(calls, in_c), cpp[run] = nanoseconds_for(calls, in_cpp);
    std::sort(c.begin(), c.end());
    std::sort(cpp.begin(), cpp.end());
    std::printf("| %s, ns | %.0f | %.0f |\n", work, c[c.size() / 2], cpp[c.size() / 2]);
}

int main() {
    const gp::device device = gp::open();
    const gp::queue queue(device);
    const gp::kernel add(gp::program::wgsl(device, R"(
        @group(0) @binding(0) var<storage> a: array<f32>;
        @group(0) @binding(1) var<storage, read_write> b: array<f32>;
        @compute @workgroup_size(1) fn main() { b[0] += a[0]; })"));
    const gp::buffer<float> a(device, 64), b(device, 64);
    const std::vector<float> values(64, 1);
    const auto launch = [&](uint32_t groups) {
        const gp_arg args[] = {gp_arg_buffer(0, a.get()), gp_arg_buffer(1, b.get())};
        gp::check(gp_launch(queue.get(), add.get(), groups, 1, 1, args, 2));
    };
    std::puts("| Work | C | C++ |\n|---|--:|--:|");
    compare("check a launch with two buffers", 10000, [&] { launch(0); }, [&] { queue.launch(add, 0, a, b); });
    compare("write 256 B", 10000, [&] { gp::check(gp_write(queue.get(), a.get(), 0, values.data(), 256)); }, [&] { queue.write(a, values); });
    const auto finish = [&] { gp::check(gp_queue_finish(queue.get())); };
    compare("launch and wait", 200, [&] { launch(1), finish(); }, [&] { queue.launch(add, 1, a, b), queue.finish(); });
    const std::vector<float> many(25000000, 2);
    std::vector<float> back(many.size());
    const gp::buffer<float> large(device, many.size());
    const size_t bytes = many.size() * sizeof many[0];
    compare("write 100 MB", 1, [&] { gp::check(gp_write(queue.get(), large.get(), 0, many.data(), bytes)), finish(); },
            [&] { queue.write(large, many), queue.finish(); });
    compare("read 100 MB", 1, [&] { gp::check(gp_read(queue.get(), large.get(), 0, back.data(), bytes)); }, [&] { queue.read(large, back); });
    return queue.read(a) != values || back != many;
}
