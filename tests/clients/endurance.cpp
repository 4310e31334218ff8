// Memory, descriptors and threads stay flat. Usage: endurance soak SECONDS, or endurance reopen COUNT
#include "workload.hpp"
#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <malloc.h>

struct usage {
    long mebibytes, heap_kibibytes, descriptors, threads;
};

static usage measure() {
    const auto entries = [](const char *folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); };
    // Each stretch has new threads, and so new arenas of the C library, whose free pages would count.
    malloc_trim(0);
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    const usage now{pages / 256, long(mallinfo2().uordblks >> 10), entries("/proc/self/fd"), entries("/proc/self/task")};
    std::cout << now.mebibytes << " MiB resident, " << now.heap_kibibytes << " KiB in use on the heap, " << now.descriptors << " descriptors, " << now.threads << " threads" << std::endl;
    return now;
}

// Over three stretches that follow a first one. Threads for host functions come and go.
template <class Stretch> static void expect_flat(Stretch stretch) {
    stretch();
    const usage before = measure();
    for (int round = 0; round < 3; round++) {
        stretch();
        const usage now = measure();
        expect(now.mebibytes < before.mebibytes + 96 && now.heap_kibibytes < before.heap_kibibytes + (96 << 10), "memory grows");
        expect(now.descriptors <= before.descriptors + 8 && now.threads <= before.threads + 16, "descriptors or threads grow");
    }
}

static void soak(std::chrono::milliseconds length) {
    const gp::device device = gp::open();
    std::atomic<uint32_t> rounds = 0;
    expect_flat([&] {
        const auto work = [&, end = std::chrono::steady_clock::now() + length / 4] {
            for (uint32_t round; round = rounds++, round < 32 || std::chrono::steady_clock::now() < end;) workload[round % std::size(workload)](device, round);
        };
        std::vector<std::future<void>> threads;
        while (threads.size() < 8) threads.push_back(std::async(std::launch::async, work));
        for (auto &thread : threads) thread.get();
    });
    std::cout << rounds << " rounds\n";
}

int main(int argc, char **argv) try {
    expect(argc == 3, "usage: endurance soak SECONDS, or endurance reopen COUNT");
    const auto amount = uint32_t(std::stoul(argv[2]));
    if (argv[1] == std::string("soak")) return soak(std::chrono::seconds(amount)), 0;
    expect_flat([&] {
        for (uint32_t round = 0; round < amount / 4; round++) workload[round % 8 == 0 ? round / 8 % std::size(workload) : 0](gp::open(), round);
    });
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
